//! Samples and hints, against the longer answers that they save.

use puzzled::api;

use crate::{
    common::{
        Sample,
        client::{LIST_CASES, packed},
        inputs::{api_case, packed_cases, random_cases},
        questions::{Question, ask_all},
    },
    on_warm_worker,
    row::Row,
};

const SOLVABLE_CASES: u64 = 28_913_089;
const BATCH: usize = 100_000;

pub fn rows() -> Vec<Row> {
    let solve = |start| Question::Solve(api::SolveRequest { start, ..Default::default() });
    let hint = |start| Question::Hint(api::HintRequest { start, ..Default::default() });
    vec![
        Row::against("listing them all", || solvable_cases(None)).line(
            "A sample of 10,000 solvable cases, packed, warm",
            10.0,
            || solvable_cases(Some(10_000)),
        ),
        Row::against("their solutions", move || batch(solve))
            .line("Hints for 100,000 random cases through `RunBatch`, warm, each", 5.0, move || batch(hint))
            .line("The same hints, packed, as `HintCases` items of 2,000, each", 5.0, packed_hints),
    ]
}

/// The two sides give different records, so each is held to its own number of them.
fn solvable_cases(sample: Option<u64>) -> Sample {
    let request = api::ListCasesRequest {
        difficulty: Some(api::Difficulty { solvable: Some(true), ..Default::default() }),
        options: Some(api::ListOptions { sample, ..packed() }),
        ..Default::default()
    };
    let cases = |page: api::ListCasesResponse| page.packed_codes.len() / 8;
    let timed = on_warm_worker(&[], |client| Sample::of(|| client.sum(LIST_CASES, &request, cases)));
    assert_eq!(timed.answer, sample.unwrap_or(SOLVABLE_CASES));
    Sample { answer: 0, ..timed }
}

fn batch(question: fn(Option<api::Case>) -> Question) -> Sample {
    for_each_case(random_cases(BATCH).into_iter().map(|code| question(Some(api_case(code)))).collect())
}

fn packed_hints() -> Sample {
    let question = |codes| api::HintCasesRequest { packed_cases: packed_cases(codes), ..Default::default() };
    for_each_case(random_cases(BATCH).chunks(2000).map(question).map(Question::HintCases).collect())
}

/// The answer is the sum of the lengths.
fn for_each_case(questions: Vec<Question>) -> Sample {
    on_warm_worker(&[], |client| {
        let questions = questions.clone();
        Sample::of(|| ask_all(client, questions).iter().sum()).per(BATCH)
    })
}
