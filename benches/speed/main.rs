//! Times us and a peer side by side for each speed target, and prints a Markdown table.
//!
//! ```text
//! cargo bench --bench speed                                 every line
//! cargo bench --bench speed -- n=17 solve                   the lines whose names hold one of these
//! cargo bench --bench speed -- --ceiling 127.0.0.1:50052    only serve the transport ceiling
//! ```
//!
//! [`peers`] says how to supply the peers, and [`row`] how a figure is taken.

mod batch;
mod blokus;
#[path = "../common/mod.rs"]
mod common;
mod engine;
mod klotski;
mod moves;
mod peers;
mod queens;
mod queens_solving;
mod row;
mod rush_hour;
mod shortcuts;
mod sliding;
mod threads;

use common::{Filter, Process, Sample, client::Client};

fn main() {
    common::main(benchmark, engine::run);
}

fn benchmark(filter: &Filter) {
    row::print_header();
    let sections = [
        klotski::rows,
        sliding::rows,
        rush_hour::rows,
        queens::rows,
        queens_solving::rows,
        moves::rows,
        blokus::rows,
        batch::rows,
        shortcuts::rows,
        threads::rows,
    ];
    sections.into_iter().flat_map(|rows| rows()).for_each(|row| row.measure(filter));
}

/// Runs something twice against a new worker, and takes the second.
fn on_warm_worker(settings: &[(&str, &str)], work: impl Fn(&Client) -> Sample) -> Sample {
    on_new_worker(settings, |client| {
        work(client);
        work(client)
    })
}

/// Runs something against a `puzzled serve` that has had no call yet. The bytes are the worker's peak memory.
fn on_new_worker(settings: &[(&str, &str)], work: impl FnOnce(&Client) -> Sample) -> Sample {
    let worker = Process::start(settings);
    let sample = work(&Client::connect(worker.address));
    Sample { bytes: worker.memory("VmHWM") as u64, ..sample }
}
