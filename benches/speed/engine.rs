//! The library as a Klotski peer of its own: the same tasks, input and report, in a new process.

use std::hint::black_box;

use puzzled::{
    Job,
    klotski::{CaseInfo, CommonCode, Exploration, Extent, Metric, Selection, Tables},
};

use crate::common::{Sample, command};

/// The records of one of a worker's messages.
const PIECE: u64 = 65_536;
/// The cases that a worker converts at a time.
const STRETCH: usize = 2048;

pub fn ids(info: &CaseInfo) -> u64 {
    u64::from(info.group.type_id().value()) + u64::from(info.group.pattern_id()) + u64::from(info.case_id)
}

fn code_sum(codes: &[CommonCode]) -> u64 {
    codes.iter().map(|code| code.value()).sum()
}

fn id_sum(infos: &[CaseInfo]) -> u64 {
    infos.iter().map(ids).sum()
}

fn second_pass(pass: impl Fn() -> u64) -> Sample {
    black_box(pass());
    Sample::of(pass)
}

/// Times the making alone, as the peer does.
fn checked_afterwards<T>(make: impl FnOnce() -> T, answer: fn(T) -> u64) -> Sample {
    let start = std::time::Instant::now();
    let made = black_box(make());
    Sample { seconds: start.elapsed().as_secs_f64(), answer: answer(made), bytes: 0 }
}

pub fn run(task: &str) {
    // Reading a code may build tables that the tasks from nothing have to pay for.
    let lines: Vec<_> = std::io::stdin().lines().map(Result::unwrap).collect();
    let read = || lines.iter().map(|line| line.parse().unwrap()).collect::<Vec<CommonCode>>();
    let tables = Tables::default();
    let list = |with_info| tables.list(Selection { with_info, ..Selection::default() }).unwrap();

    command::print_report(match task {
        "cases in pieces" => Sample::of(|| list(false).pieces(PIECE).map(|cases| code_sum(&cases.codes)).sum()),
        "infos" => Sample::of(|| list(true).pieces(PIECE).map(|cases| id_sum(&cases.infos)).sum()),
        "distances" => checked_afterwards(
            || Exploration::new(read()[0], Metric::Moves, Extent::default()).whole(),
            |reached| reached.distances.into_iter().map(u64::from).sum(),
        ),
        _ => convert(task, &tables, &read()),
    });
}

fn convert(task: &str, tables: &Tables, codes: &[CommonCode]) -> Sample {
    let infos = tables.infos(codes);
    match task {
        "identify in bulk" => second_pass(|| codes.chunks(STRETCH).map(|some| id_sum(&tables.infos(some))).sum()),
        "locate in bulk" => {
            second_pass(|| infos.chunks(STRETCH).map(|some| code_sum(&tables.codes(some).unwrap())).sum())
        }
        _ => panic!("there is no task {task:?}"),
    }
}
