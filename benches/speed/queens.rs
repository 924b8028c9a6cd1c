//! The rows of counting and listing queens.

use std::{ffi::OsString, process::Command};

use puzzled::api;

use crate::{
    common::{
        PUZZLED, Sample,
        client::{Client, LIST_SOLUTIONS, packed},
        command,
    },
    on_warm_worker,
    peers::{QUEENS_BACKTRACKER, QUEENS_COUNTER},
    row::Row,
};

/// For each side from 23, the number of shards that makes one take some seconds.
const SHARDS: [(u32, u32); 6] = [(23, 600), (24, 4000), (25, 25_000), (26, 150_000), (27, 1_000_000), (28, 6_000_000)];
/// The most that one more row and column may multiply the time by.
const MOST_GROWTH: f64 = 15.0;

/// OEIS A000170.
pub fn solutions(n: u32) -> u64 {
    [14_772_512, 95_815_104, 666_090_624, 4_968_057_848, 39_029_188_884][n as usize - 16]
}

pub fn rows() -> Vec<Row> {
    let against_peer = |(n, runs): (u32, usize)| {
        let row = QUEENS_COUNTER.row(n.to_string(), String::new, 1).runs(runs).answer(solutions(n));
        row.line(format!("Queens count n={n}"), 2.0, move || count(&PUZZLED.into(), n, &[]))
    };
    let list = QUEENS_BACKTRACKER.row("16".into(), String::new, 1).answer(solutions(16));
    let list = list.line("Queens list n=16, packed", 2.0, || on_warm_worker(&[], list_16));
    let counts = [(16, 5), (17, 5), (18, 5), (19, 1), (20, 1)].map(against_peer);
    let releases = [(19, 1), (20, 1), (21, 32), (22, 256)].map(against_first_release);
    counts.into_iter().chain(releases).chain(SHARDS.array_windows().copied().map(growth)).chain([list]).collect()
}

fn count(program: &OsString, n: u32, options: &[&str]) -> Sample {
    command::report(Command::new(program).args(["queens", "count", &n.to_string()]).args(options), "")
}

/// The time of a whole count, going by its first shard. Builds differ in that shard's sum, so there is no answer.
fn by_shard(program: &OsString, n: u32, shards: u32, options: &[&str]) -> Sample {
    let shard = count(program, n, &[options, &["--shard", &format!("0/{shards}")]].concat());
    Sample { answer: 0, seconds: shard.seconds * f64::from(shards), ..shard }
}

/// The same for this build, by the plan that it takes for a whole count.
fn ours_by_shard(n: u32, shards: u32) -> Sample {
    let estimate = command::puzzled(["queens", "count", &n.to_string(), "--estimate"]).output().unwrap();
    let estimate = String::from_utf8(estimate.stdout).unwrap();
    by_shard(&PUZZLED.into(), n, shards, &["--plan", estimate.split_whitespace().last().unwrap()])
}

fn against_first_release((n, shards): (u32, u32)) -> Row {
    let row = match std::env::var_os("BASELINE") {
        None => Row::without_peer("absent: set `BASELINE`".into()),
        Some(old) if shards == 1 => Row::against("release 0.1.0", move || count(&old, n, &[])),
        Some(old) => Row::against("release 0.1.0", move || by_shard(&old, n, shards, &[])),
    };
    let ours = move || if shards == 1 { count(&PUZZLED.into(), n, &[]) } else { ours_by_shard(n, shards) };
    row.runs(if n == 19 { 5 } else { 1 }).line(format!("Queens n={n} against 0.1.0"), 2.0, ours)
}

fn growth([(before, its_shards), (n, shards)]: [(u32, u32); 2]) -> Row {
    let allowed = move || {
        let sample = ours_by_shard(before, its_shards);
        Sample { seconds: MOST_GROWTH * sample.seconds, ..sample }
    };
    let row = Row::against(&format!("{MOST_GROWTH} times n={before}"), allowed).runs(1);
    row.line(format!("Queens n={n}, by shards"), 1.0, move || ours_by_shard(n, shards))
}

fn list_16(client: &Client) -> Sample {
    let request = api::ListSolutionsRequest { n: 16, options: Some(packed()), ..Default::default() };
    Sample::of(|| {
        client.sum(LIST_SOLUTIONS, &request, |page: api::ListSolutionsResponse| page.packed_solutions.len() / 16)
    })
}
