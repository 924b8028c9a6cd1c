//! The rows for solving queens.
//!
//! `QUEENS_BLOCKED_BOARDS` and `QUEENS_REGION_BOARDS` each name a file with a grid on each line, its rows parted by
//! `/`. Two more rows have boards of the same kinds that are drawn here, from a fixed seed.

use fastrand::Rng;
use puzzled::queens::{Puzzle, RegionBoard, Setup};

use crate::{
    common::{
        Sample, command,
        reference::{
            queens::{is_solution, random_regions},
            random_squares,
        },
    },
    peers::{QUEENS_CONSTRAINT_SOLVER, QUEENS_LOCAL_SEARCH, QUEENS_SAT_SOLVER},
    row::Row,
};

/// The sides of the competition's boards, and their numbers of free squares.
const BLOCKED: [(i32, usize); 2] = [(48, 342), (56, 402)];
const LARGEST: usize = 10_000_000;

pub fn rows() -> Vec<Row> {
    let mut rng = Rng::with_seed(80);
    let drawn_blocked = BLOCKED.into_iter().flat_map(|board| [board; 8]).map(|board| blocked_board(&mut rng, board));
    let drawn_blocked = drawn_blocked.collect();
    let drawn_regions = (0..480).map(|index| region_board(&mut rng, 6 + index % 5)).collect();
    vec![
        from_file("QUEENS_BLOCKED_BOARDS", "Queens solve: blocked boards of a file", blocked),
        blocked("Queens solve: blocked boards drawn at random", drawn_blocked),
        from_file("QUEENS_REGION_BOARDS", "Queens with regions: count the boards of a file", regions),
        regions("Queens with regions: count boards drawn at random", drawn_regions),
        QUEENS_LOCAL_SEARCH.row(LARGEST.to_string(), String::new, 1).runs(3).line(
            "Queens solve n=10,000,000, by the command",
            3.0,
            largest,
        ),
    ]
}

fn from_file(variable: &str, name: &str, row: fn(&str, Vec<String>) -> Row) -> Row {
    let Some(path) = std::env::var_os(variable).filter(|path| !path.is_empty()) else {
        return Row::without_peer(format!("no boards: set `{variable}`")).runs(1).line(name, 200.0, Sample::default);
    };
    let text = std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{variable}: {error}"));
    row(name, text.split_whitespace().map(String::from).collect())
}

fn blocked_board(rng: &mut Rng, (n, free): (i32, usize)) -> String {
    let mut rows = vec![vec![b'#'; n as usize]; n as usize];
    for (row, column) in random_squares(rng, n, n, free) {
        rows[row as usize][column as usize] = b'.';
    }
    String::from_utf8(rows.join(&b'/')).unwrap()
}

/// Its regions grow from the queens of a solution, so it has at least that one.
fn region_board(rng: &mut Rng, n: i32) -> String {
    let solution = Puzzle::new(n as u32, &[], &[]).unwrap().solve(rng.u64(..)).unwrap();
    let letters = |row: &Vec<u8>| row.iter().map(|&region| char::from(b'A' + region)).collect::<String>();
    random_regions(rng, n, Some(&solution)).iter().map(letters).collect::<Vec<_>>().join("/")
}

/// The answer has a bit for each board, from the lowest, which is set if the board can be solved.
fn blocked(name: &str, boards: Vec<String>) -> Row {
    assert!(boards.len() <= 64, "{name}: an answer has room for 64 boards");
    let input = boards.join("\n");
    let verdicts = move |is_solvable: fn(&str) -> bool| {
        Sample::of(|| boards.iter().rev().fold(0, |bits, board| bits << 1 | u64::from(is_solvable(board))))
    };
    let by_library = |board: &str| Setup::read_to_solve(board.as_bytes()).unwrap().puzzle().unwrap().solve(0).is_some();
    let by_command = |board: &str| {
        let mut solve = command::puzzled(["queens", "solve", "--threads", "1", "--input", "-"]);
        let status = command::run(&mut solve, board.as_bytes(), |_| {}).answer;
        assert!(status <= 1, "the command failed");
        status == 0
    };
    let same = verdicts.clone();
    QUEENS_SAT_SOLVER
        .row(String::new(), move || input.clone(), 1)
        .runs(1)
        .line(format!("{name}, in process"), 200.0, move || verdicts(by_library))
        .line(format!("{name}, by a command for each"), 200.0, move || same(by_command))
}

/// The answer is the sum of the counts.
fn regions(name: &str, boards: Vec<String>) -> Row {
    let input = boards.join("\n");
    let item = |board| serde_json::json!({"countSolutions": {"regions": board}}).to_string() + "\n";
    let items: String = boards.iter().map(item).collect();
    let count = |board: &String| RegionBoard::new(board.parse().unwrap(), &[], &[]).unwrap().solution_count();
    let by_command = move || {
        let mut output = Vec::new();
        let mut batch = command::puzzled(["batch", "--threads", "1", "--input", "-"]);
        let timed = command::run(&mut batch, items.as_bytes(), |bytes| output.extend(bytes));
        let answers =
            serde_json::Deserializer::from_slice(&output).into_iter::<serde_json::Value>().map(Result::unwrap);
        let count = |answer: serde_json::Value| answer["countSolutions"]["count"].as_str()?.parse::<u64>().ok();
        Sample { answer: answers.map(count).sum::<Option<_>>().expect("every board is counted"), ..timed }
    };
    QUEENS_CONSTRAINT_SOLVER
        .row(String::new(), move || input.clone(), 1)
        .runs(3)
        .line(format!("{name}, in process"), 200.0, move || Sample::of(|| boards.iter().map(count).sum()))
        .line(format!("{name}, by the command `batch`"), 200.0, by_command)
}

/// The time includes printing the solution, which is checked afterwards. The answer is its number of queens.
fn largest() -> Sample {
    let mut output = Vec::with_capacity(8 * LARGEST);
    let mut solve = command::puzzled(["queens", "solve", &LARGEST.to_string(), "--seed", "1"]);
    let timed = command::run(&mut solve, b"", |bytes| output.extend_from_slice(bytes));
    let columns = str::from_utf8(&output).unwrap().split_ascii_whitespace().map(|column| column.parse().unwrap());
    let columns: Vec<u32> = columns.collect();
    assert!(is_solution(&columns));
    Sample { answer: columns.len() as u64, ..timed }
}
