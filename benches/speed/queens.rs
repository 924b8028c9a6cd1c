//! The queens rows.

use puzzled::api;

use crate::{
    common::{
        Sample,
        client::{Client, LIST_SOLUTIONS, packed},
        command,
    },
    on_warm_worker,
    peers::{QUEENS_BACKTRACKER, QUEENS_COUNTER},
    row::Row,
};

/// OEIS A000170.
pub fn solutions(n: u32) -> u64 {
    [14_772_512, 95_815_104, 666_090_624, 4_968_057_848, 39_029_188_884][n as usize - 16]
}

pub fn rows() -> Vec<Row> {
    let count = |(n, runs): (u32, usize)| {
        let ours = move || command::report(&mut command::puzzled(["queens", "count", &n.to_string()]), "");
        let row = QUEENS_COUNTER.row(n.to_string(), String::new, 1);
        row.runs(runs).answer(solutions(n)).line(format!("Queens count n={n}"), 2.0, ours)
    };
    let list = QUEENS_BACKTRACKER.row("16".into(), String::new, 1).answer(solutions(16));
    let list = list.line("Queens list n=16, packed", 2.0, || on_warm_worker(&[], list_16));
    [(16, 5), (17, 5), (18, 5), (19, 1), (20, 1)].map(count).into_iter().chain([list]).collect()
}

fn list_16(client: &Client) -> Sample {
    let request = api::ListSolutionsRequest { n: 16, options: Some(packed()), ..Default::default() };
    Sample::of(|| {
        client.sum(LIST_SOLUTIONS, &request, |page: api::ListSolutionsResponse| page.packed_solutions.len() / 16)
    })
}
