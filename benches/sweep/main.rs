//! Looks for slow paths: times each line of `cases.txt` through every interface, and prints the worst first.
//!
//! ```text
//! cargo bench --bench sweep                           everything
//! cargo bench --bench sweep -- "queens list" jsonl    the timings whose `case: interface` holds one of these
//! ```
//!
//! A time is the median of some runs. It is divided by the time that is accounted for, which is the sum of:
//!
//! - the library's, on one thread: in a new process for a command with its own worker, otherwise warm;
//! - the bytes sent and received, at the rate of the transport ceiling, or for a command of a pipe;
//! - for a one-answer method, what prost takes over its messages, and for `puzzled batch` serde too;
//! - one call to that ceiling, or one start of `puzzled --version`.
//!
//! The gRPC client decodes nothing while it is timed. The AVX2 path is divided by the widest.

mod boards;
#[path = "../common/mod.rs"]
mod common;
mod feature;
mod interfaces;
mod klotski;
mod line;

use common::{Filter, Process, Sample, ceiling::Ceiling, client::Client, command, duration, rounded};
use feature::Feature;
use interfaces::{Bench, Timing};
use line::Line;

/// A shared machine may slow down between a time and its yardstick.
/// So the whole is run several times, and each timing's middle ratio counts.
const ROUNDS: usize = 3;

fn main() {
    common::main(sweep, |text| {
        let line = Line::all().find(|line| line.0 == text).expect("the line is one of cases.txt");
        command::print_report(Sample::of(feature(line).library));
    });
}

fn feature(line: Line) -> Feature {
    match line.arguments().collect::<Vec<_>>()[..] {
        ["moves", ..] => boards::moves(line),
        ["queens", ..] => boards::queens(line),
        ["blokus", ..] => boards::blokus(line),
        ["safe-squares", ..] => boards::safe_squares(line),
        ["klotski", "cases", ..] => klotski::cases(line),
        ["klotski", "types"] => klotski::types(),
        ["klotski", "groups", ..] => klotski::groups(line),
        ["klotski", "describe", ..] => klotski::describe(line),
        ["klotski", "convert"] => klotski::convert(line),
        ["klotski", "solve", ..] => klotski::solve(line),
        ["klotski", "explore", ..] => klotski::explore(line),
        _ => panic!("{}: no such feature", line.0),
    }
}

fn sweep(filter: &Filter) {
    let worker = Process::start(&[("klotski.preload", "true")]);
    worker.wait_for_tables();
    let bench = Bench { ceiling: Ceiling::start(), worker: worker.address, client: Client::connect(worker.address) };
    let mut rounds = [(); ROUNDS].map(|()| round(&bench, filter).into_iter());
    let by_ratio = |a: &Timing, b: &Timing| b.ratio().unwrap_or(0.0).total_cmp(&a.ratio().unwrap_or(0.0));
    let middle = || {
        let mut takes: Vec<_> = rounds.iter_mut().map(Iterator::next).collect::<Option<_>>()?;
        takes.sort_by(by_ratio);
        Some(takes.swap_remove(ROUNDS / 2))
    };
    let mut timings: Vec<_> = std::iter::from_fn(middle).collect();
    timings.sort_by(by_ratio);

    common::print_header(&["Ratio", "Time", "Accounted for", "Records", "Bytes", "Interface", "Case"]);
    for timing @ Timing { line, interface, sample, records, accounted } in &timings {
        let ratio = timing.ratio().map_or("–".into(), |ratio| rounded(ratio) + "×");
        let (time, accounted) = (duration(sample.seconds), accounted.map_or("–".into(), duration));
        println!("| {ratio} | {time} | {accounted} | {records} | {} | {interface} | `{}` |", sample.bytes, line.name());
    }
}

fn round(bench: &Bench, filter: &Filter) -> Vec<Timing> {
    let time = |line: Line| {
        let (only, name) = (line.list("only"), line.name());
        let is_wanted = |interface: &str| {
            (only.is_empty() || only.iter().any(|part| interface.contains(part)))
                && filter.keeps(&format!("{name}: {interface}"))
        };
        let start = std::time::Instant::now();
        let taken = bench.time(line, &feature(line), &is_wanted);
        if !taken.is_empty() {
            eprintln!("{:>8}  {name}", duration(start.elapsed().as_secs_f64()));
        }
        taken
    };
    Line::all().flat_map(time).collect()
}
