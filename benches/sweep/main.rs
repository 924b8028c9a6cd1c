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

use common::{Filter, Process, Sample, client::Client, command, duration, rounded};
use feature::Feature;
use interfaces::{Bench, Costs, Timing};
use line::Line;

/// A time and its yardstick are taken at different moments, and a shared machine's speed drifts between them.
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
    let mut rounds = [(); ROUNDS].map(|()| round(&worker, filter).into_iter());
    let by_ratio = |a: &Timing, b: &Timing| b.ratio().unwrap_or(0.0).total_cmp(&a.ratio().unwrap_or(0.0));
    let middle = || {
        let mut takes: Vec<_> = rounds.iter_mut().map(Iterator::next).collect::<Option<_>>()?;
        takes.sort_by(by_ratio);
        Some(takes.swap_remove(ROUNDS / 2))
    };
    let mut timings: Vec<_> = std::iter::from_fn(middle).collect();
    timings.sort_by(by_ratio);

    println!();
    common::print_header(&["Ratio", "Time", "Accounted for", "Records", "Bytes", "Interface", "Case"]);
    for timing @ Timing { line, interface, sample, records, accounted } in &timings {
        let ratio = timing.ratio().map_or("–".into(), |ratio| rounded(ratio) + "×");
        let (time, accounted) = (duration(sample.seconds), accounted.map_or("–".into(), duration));
        println!("| {ratio} | {time} | {accounted} | {records} | {} | {interface} | `{}` |", sample.bytes, line.name());
    }
}

fn round(worker: &Process, filter: &Filter) -> Vec<Timing> {
    let costs @ Costs { call, byte, piped_byte, process } = Costs::measure();
    let [call, megabyte, piped, process] = [call, byte * 1e6, piped_byte * 1e6, process].map(duration);
    println!("A call costs {call}, a megabyte {megabyte}, through a pipe {piped}, a process {process}.");
    let bench = Bench { costs, worker: worker.address, client: Client::connect(worker.address) };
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
