//! Long jobs on a worker with two threads, against one with a single thread.

use puzzled::api;

use crate::{
    common::{
        Sample,
        client::Client,
        inputs::pieces,
        questions::{Question, ask},
    },
    on_new_worker, queens,
    row::Row,
};

pub fn rows() -> Vec<Row> {
    vec![
        row("queens count n=18", count_queens).answer(queens::solutions(18)),
        row("moves count, nine pieces", count_moves),
    ]
}

fn row(name: &str, job: fn(&Client) -> Sample) -> Row {
    let with = |threads| move || on_new_worker(&[("server.threads", threads)], job);
    Row::against("one thread", with("1")).runs(3).line(format!("Two threads: {name}"), 1.8, with("2"))
}

fn count_queens(client: &Client) -> Sample {
    Sample::of(|| ask(client, &Question::CountSolutions(api::CountSolutionsRequest { n: 18, ..Default::default() })))
}

fn count_moves(client: &Client) -> Sample {
    let (_, pieces) = pieces(8, "Qa1 Qc2 Qe3 Qg5 Qb6 Qd7 Rh8 Bf4 Ba4".split(' '));
    let question = Question::CountCombinations(api::CountCombinationsRequest { pieces, ..Default::default() });
    Sample::of(|| ask(client, &question))
}
