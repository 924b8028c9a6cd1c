//! How evenly jobs divide. Shards run one after another, and are timed by the worker's pool.

use puzzled::api::{self, Encoding::Packed};

use crate::{
    common::Process,
    report::Report,
    support::{
        calls,
        wire::{Call, Wire},
    },
};

const SHARDS: u32 = 64;

pub async fn of_counts(report: &mut Report, n: u32, pieces: u32) {
    let options = |shard| Some(api::CountOptions { shard, ..Default::default() });
    let queens = |shard| {
        Call::new(
            "QueensService/CountSolutions",
            api::CountSolutionsRequest { n, options: options(shard), ..Default::default() },
        )
    };
    let moves = |shard| {
        Call::new(
            "MovesService/CountCombinations",
            api::CountCombinationsRequest { pieces: calls::pieces(pieces), side: None, options: options(shard) },
        )
    };
    for (name, (seconds, _)) in
        [(format!("{n} queens"), run(queens).await), (format!("moves of {pieces} pieces"), run(moves).await)]
    {
        let what = format!("{name}, slowest / mean ({:.1} s of pool time in all)", seconds.iter().sum::<f64>());
        report.at_most(&what, skew(&seconds), 1.25, "×");
    }
}

pub async fn of_lists(report: &Report) {
    let options = |shard| Some(api::ListOptions { shard, encoding: Packed.into(), ..Default::default() });
    let cases = |shard| {
        Call::new("KlotskiService/ListCases", api::ListCasesRequest { options: options(shard), ..Default::default() })
    };
    let queens = |shard| {
        Call::new(
            "QueensService/ListSolutions",
            api::ListSolutionsRequest { n: 16, options: options(shard), ..Default::default() },
        )
    };
    let moves = |shard| {
        Call::new(
            "MovesService/ListCombinations",
            api::ListCombinationsRequest { pieces: calls::pieces(6), side: None, options: options(shard) },
        )
    };
    for (name, (seconds, bytes)) in [
        ("all Klotski cases", run(cases).await),
        ("16 queens", run(queens).await),
        ("moves of 6 pieces", run(moves).await),
    ] {
        report.note(
            &format!("{name}, largest / mean"),
            format_args!("{:>8.2} × in size, {:.2} × in time", skew(&bytes), skew(&seconds)),
        );
    }
}

/// The pool's seconds and the response's bytes for each shard.
async fn run(call: impl Fn(Option<api::Shard>) -> Call) -> (Vec<f64>, Vec<f64>) {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let mut seconds = vec![f64::MAX; SHARDS as usize];
    let mut bytes = vec![0.0; SHARDS as usize];
    // The best of three rounds, since a machine's speed drifts by as much as the shards differ.
    for index in (0..3).flat_map(|_| 0..SHARDS as usize) {
        let before = worker.busy_seconds();
        bytes[index] = wire.run(&call(Some(api::Shard { index: index as u32, count: SHARDS }))).await.unwrap() as f64;
        worker.until_empty().await;
        seconds[index] = seconds[index].min(worker.busy_seconds() - before);
    }
    (seconds, bytes)
}

fn skew(values: &[f64]) -> f64 {
    values.iter().copied().fold(0.0, f64::max) * values.len() as f64 / values.iter().sum::<f64>()
}
