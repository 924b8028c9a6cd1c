//! The Klotski rows.

use puzzled::{
    api,
    klotski::{CaseInfo, Tables},
};

use crate::{
    common::{
        Sample,
        client::{LIST_CASES, packed},
        command,
        inputs::{ALL_CASES, CLASSIC, api_case, random_cases},
        questions::{Question, ask, ask_all},
    },
    engine::ids,
    on_new_worker,
    peers::KLOTSKI,
    row::Row,
};

const CONVERTED: usize = 1_000_000;
const SOLVED: usize = 100_000;
/// The peer would take twenty minutes over them all, so it solves the first few.
const SOLVED_BY_PEER: usize = 1000;
const SOLVED_AGAIN: usize = 200;

pub fn rows() -> Vec<Row> {
    let peer = |task: &str, input: fn() -> String, items| KLOTSKI.row(task.into(), input, items);
    let library = |task, input: fn() -> String, items| {
        move || command::report(&mut command::this("--child", task), &input()).per(items)
    };
    let converted = || lines(CONVERTED);
    vec![
        peer("cases", String::new, 1)
            .line("All Klotski cases, in process, in pieces", 20.0, library("cases in pieces", String::new, 1))
            .line("All Klotski cases, packed, from a new worker", 4.0, || receive_all(false)),
        peer("infos", String::new, 1)
            .runs(3)
            .memory(2.0)
            .line("Every case's info, in process, in pieces, from nothing", 10.0, library("infos", String::new, 1))
            .line("Every case's info, packed, from a new worker", 10.0, || receive_all(true)),
        peer("identify", converted, CONVERTED).runs(3).line(
            "Code to info, warm, in bulk",
            4.0,
            library("identify in bulk", converted, CONVERTED),
        ),
        peer("locate", converted, CONVERTED).runs(3).line(
            "Info to code, warm, in bulk",
            1.0,
            library("locate in bulk", converted, CONVERTED),
        ),
        peer("solve", || format!("{CLASSIC}\n").repeat(SOLVED_AGAIN), SOLVED_AGAIN)
            .answer(81 * SOLVED_AGAIN as u64)
            .line("Solve the classic layout, first call on a new worker", 2.0, || solve_classic(0, 1))
            .line("Solve the classic layout again, through gRPC", 10.0, || solve_classic(SOLVED_AGAIN, SOLVED_AGAIN)),
        peer("solve", || lines(SOLVED_BY_PEER), SOLVED_BY_PEER).runs(3).line(
            "Solve 100,000 random cases through `RunBatch`, from cold, each",
            100.0,
            solve_batch,
        ),
        peer("distances", largest_group, 1).line(
            "Every distance from a case of `58-0x`, from nothing",
            5.0,
            library("distances", largest_group, 1),
        ),
    ]
}

fn lines(count: usize) -> String {
    random_cases(count).iter().map(|code| format!("{code}\n")).collect()
}

fn largest_group() -> String {
    format!("{}\n", Tables::default().code("58-0x-0".parse().unwrap()).unwrap())
}

/// The timed call's records are only counted. The checksum is of a second call.
fn receive_all(with_info: bool) -> Sample {
    let request = api::ListCasesRequest { with_info, options: Some(packed()), ..Default::default() };
    on_new_worker(&[], |client| {
        let receive = |figure| client.sum::<api::ListCasesResponse>(LIST_CASES, &request, figure);
        let timed = Sample::of(|| receive(|page| page.packed_codes.len() / 8));
        assert_eq!(timed.answer, ALL_CASES);
        Sample { answer: receive(if with_info { id_sum } else { code_sum }), ..timed }
    })
}

fn code_sum(page: api::ListCasesResponse) -> usize {
    page.packed_codes.as_chunks().0.iter().map(|&code| u64::from_le_bytes(code) as usize).sum()
}

fn id_sum(page: api::ListCasesResponse) -> usize {
    page.packed_infos.as_chunks().0.iter().map(|&info| ids(&CaseInfo::from_le_bytes(info).unwrap()) as usize).sum()
}

fn solve(code: impl ToString) -> Question {
    Question::Solve(api::SolveRequest { start: Some(api_case(code)), ..Default::default() })
}

fn solve_classic(earlier_calls: usize, timed_calls: usize) -> Sample {
    let question = solve(CLASSIC);
    let sample = on_new_worker(&[], |client| {
        (0..earlier_calls).for_each(|_| _ = ask(client, &question));
        Sample::mean_of(timed_calls, || ask(client, &question))
    });
    // The peer's answer is the sum over its repeats.
    Sample { answer: sample.answer * SOLVED_AGAIN as u64, ..sample }
}

fn solve_batch() -> Sample {
    let questions = random_cases(SOLVED).into_iter().map(solve).collect();
    on_new_worker(&[], |client| Sample::of(|| ask_all(client, questions)[..SOLVED_BY_PEER].iter().sum()).per(SOLVED))
}
