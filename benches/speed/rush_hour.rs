//! The Rush Hour rows. Ours is the whole command, and both sides use all cores.

use puzzled::rush_hour::Catalogue;

use crate::{
    common::{Sample, command},
    peers::RUSH_HOUR,
    row::Row,
};

/// Names a file of lines from Fogleman's database.
const BOARDS_VARIABLE: &str = "RUSH_HOUR_BOARDS";
/// We time one shard of so many, for the catalogue of side 6.
const SHARDS: u32 = 50;

pub fn rows() -> Vec<Row> {
    let side_5 = RUSH_HOUR.row("catalogue 5".into(), String::new, 1).answer(1730);
    let side_5 = side_5.line("Rush Hour catalogue of side 5", 10.0, || sum_of_lines("list --side 5", "", |_| 1));

    // The two sides search different parts, so they have no answer to compare.
    let side_6 = RUSH_HOUR.row("estimate 6".into(), String::new, 1).runs(1);
    let side_6 = side_6.line("Rush Hour catalogue of side 6, going by a part", 10.0, || {
        let shard = sum_of_lines(&format!("list --shard 0/{SHARDS}"), "", |_| 0);
        Sample { seconds: shard.seconds * f64::from(SHARDS), ..shard }
    });
    vec![solve(), side_5, side_6]
}

fn solve() -> Row {
    let (name, boards) = match std::env::var(BOARDS_VARIABLE) {
        Ok(path) => (BOARDS_VARIABLE, std::fs::read_to_string(path).expect("the file of boards can be read")),
        Err(_) => {
            let puzzles = Catalogue::new(6, 2).unwrap().puzzles().take(100);
            ("the catalogue's start", puzzles.map(|puzzle| format!("{puzzle}\n")).collect())
        }
    };
    let count = boards.lines().count();
    let input = boards.clone();
    let row =
        RUSH_HOUR.row("solve".into(), move || input.clone(), count).runs(3).answer(boards.lines().map(moves).sum());
    let name = format!("Rush Hour: solve the {count} boards of {name} in a batch, each");
    row.line(name, 50.0, move || sum_of_lines("solve --input -", &boards, moves).per(count))
}

/// A line of the database and a solution both start with their number of moves.
fn moves(line: &str) -> u64 {
    line.split(' ').next().and_then(|moves| moves.parse().ok()).expect("the line starts with a number")
}

/// Times a command. The answer is the sum of a figure for each line that it prints.
fn sum_of_lines(arguments: &str, input: &str, figure: fn(&str) -> u64) -> Sample {
    let mut output = Vec::new();
    let mut command = command::puzzled(["rush-hour"].into_iter().chain(arguments.split(' ')));
    let sample = command::run(&mut command, input.as_bytes(), |bytes| output.extend(bytes));
    assert_eq!(sample.answer, 0, "{command:?} failed");
    Sample { answer: String::from_utf8_lossy(&output).lines().map(figure).sum(), ..sample }
}
