//! Boards of moves, queens, Blokus and safe squares, as people write them.

use std::io::{self, BufReader, Read};

use proptest::prelude::*;
use puzzled::{
    ReadError, Square, blokus,
    moves::{Kind, Piece, Position},
    queens, safe_squares,
};

use crate::reference::{self, any_squares, safe_squares::any_board, seeded};

fn square((row, column): reference::Square) -> Square {
    Square::new(row as u32, column as u32)
}

fn sorted(squares: &[reference::Square]) -> Vec<Square> {
    let mut squares: Vec<_> = squares.iter().copied().map(square).collect();
    squares.sort();
    squares
}

/// A square grid of `empty`, with some other cells.
fn draw(side: i32, empty: char, cells: impl IntoIterator<Item = (reference::Square, char)>) -> Vec<Vec<char>> {
    let mut grid = vec![vec![empty; side as usize]; side as usize];
    cells.into_iter().for_each(|((row, column), mark)| grid[row as usize][column as usize] = mark);
    grid
}

/// Every way to write a grid down, each with and without a fence.
fn texts(grid: &[Vec<char>]) -> Vec<String> {
    let rows = |within: &str, between: &str| {
        let row = |cells: &Vec<char>| cells.iter().map(char::to_string).collect::<Vec<_>>().join(within);
        grid.iter().map(row).collect::<Vec<_>>().join(between)
    };
    fenced([
        rows("", "\n"),
        rows("", "/").to_lowercase(),
        rows(" ", "\r\n") + "\r\n",
        rows(",", "\n"),
        rows("; ", " / "),
        format!("\"{}\"", rows("\",\"", "\"\n\"")),
        format!("['{}']", rows("", "', '")),
        format!("[\n  [\"{}\"]\n]", rows("\", \"", "\"],\n  [\"")),
        format!("[[{}]]", rows(" ", "]\n [")),
        format!("(({},),)", rows(", ", ",), (")),
        format!("['{}']", rows("', '", "']\n['")),
    ])
}

fn fenced(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    texts.into_iter().flat_map(|text| [format!("\u{FEFF}```python\n{text}\n```\n"), text]).collect()
}

#[track_caller]
fn read<'a, T>(text: &'a str, reader: impl Fn(&'a [u8]) -> Result<T, ReadError>) -> T {
    reader(text.as_bytes()).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn with_side_and_squares(
    sides: std::ops::RangeInclusive<i32>,
    most: usize,
) -> impl Strategy<Value = (i32, Vec<reference::Square>)> {
    sides.prop_flat_map(move |side| (Just(side), any_squares(side, side, most)))
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_position_reads_back((side, mut squares) in with_side_and_squares(2..=16, 10), kinds in prop::array::uniform10(0..3usize)) {
        prop_assume!(!squares.is_empty());
        squares.sort();
        let written = || squares.iter().copied().zip(kinds);
        let letter = |kind: usize| ['R', 'B', 'Q'][kind];
        let piece = |(at, kind): (_, usize)| Piece { kind: [Kind::Rook, Kind::Bishop, Kind::Queen][kind], square: square(at) };
        let pieces: Vec<_> = written().map(piece).collect();
        let names: Vec<_> = written().map(|(_, kind)| ["rook", "bishop", "queen"][kind]).collect();
        let tuples: Vec<_> = squares.iter().map(|(row, column)| (row + 1, column + 1)).collect();
        let lists: Vec<_> = tuples.iter().map(|&(row, column)| [row, column]).collect();
        let floats: Vec<_> = lists.iter().map(|list| list.map(f64::from)).collect();
        let chess = |((row, column), kind)| format!("{}{}{} ", letter(kind), char::from(b'a' + column as u8), side - row);

        let without_side = [
            written().map(chess).collect(),
            format!("pieces = {names:?}, positions = {lists:?}"),
            format!("pieces =\n{names:?}\npositions =\n{lists:?}"),
            format!("{names:?}\n{lists:?}\n"),
            format!("{names:?}, {tuples:?}").replace('"', "'"),
            format!("{{\"pieces\": {names:?}, \"positions\": {floats:?}}}"),
        ];
        for text in fenced(without_side) {
            let position = read(&text, |bytes| Position::read(bytes, Some(side as u32)));
            prop_assert_eq!((position.side(), position.pieces()), (side as u32, &pieces[..]), "{}", text);
        }

        let grid = draw(side, '.', written().map(|(at, kind)| (at, letter(kind))));
        let board = grid.iter().map(String::from_iter).collect::<Vec<_>>().join("/");
        let fen = (1..=16).rev().fold(board, |fen, empty| fen.replace(&".".repeat(empty), &empty.to_string()));
        let with_side = [
            format!("{} w KQ - 0 1", fen.replace('R', "r")),
            fen,
            format!("pieces = {names:?}, positions = {lists:?}, side = {side}"),
            format!("{{\"pieces\": {names:?}, \"positions\": {lists:?}, \"side\": {side}}}"),
        ];
        for text in texts(&grid).into_iter().chain(fenced(with_side)) {
            let position = read(&text, |bytes| Position::read(bytes, None));
            prop_assert_eq!((position.side(), position.pieces()), (side as u32, &pieces[..]), "{}", text);
        }
    }

    #[test]
    fn a_board_of_queens_reads_back(
        (side, squares) in with_side_and_squares(1..=32, 40),
        queen in prop::sample::select(&['Q', '1'][..]),
        free in prop::sample::select(&['.', '_', '-', '0'][..]),
    ) {
        let mut placed: Vec<reference::Square> = Vec::new();
        let mut forbidden = Vec::new();
        for (row, column) in squares {
            let attacks = |&(r, c): &reference::Square| r == row || c == column || (r - row).abs() == (c - column).abs();
            if placed.iter().any(attacks) { forbidden.push((row, column)) } else { placed.push((row, column)) }
        }
        let setup = queens::Setup { n: side as u32, placed: sorted(&placed), forbidden: sorted(&forbidden) };
        let cells = placed.iter().map(|&at| (at, queen)).chain(forbidden.iter().map(|&at| (at, '#')));
        for text in texts(&draw(side, free, cells)) {
            prop_assert_eq!(&read(&text, queens::Setup::read), &setup, "{}", text);
        }

        // A lone 0 is a free board of one cell, which has the same solution.
        if side > 1 {
            let columns = |open: &str, between| {
                let column = |row| placed.iter().find(|at| at.0 == row).map_or(open.into(), |at| at.1.to_string());
                (0..side).map(column).collect::<Vec<_>>().join(between)
            };
            let setup = queens::Setup { forbidden: Vec::new(), ..setup };
            for text in fenced([columns("?", " "), columns("?", ","), format!("[{}]", columns("None", ", ")), format!("[{}]", columns("\"?\"", ",\n"))]) {
                prop_assert_eq!(&read(&text, queens::Setup::read), &setup, "{}", text);
            }
        }
    }

    #[test]
    fn a_blokus_board_reads_back(
        (side, squares) in with_side_and_squares(1..=24, 200),
        own in prop::sample::select(&['X', '#', '1'][..]),
        free in prop::sample::select(&['.', '0'][..]),
    ) {
        let grid = |own, free| draw(side, free, squares.iter().copied().zip([own, own, 'O'].into_iter().cycle()));
        let rows: Vec<_> = grid('X', '.').iter().map(String::from_iter).collect();
        for text in texts(&grid(own, free)) {
            prop_assert!(read(&text, |bytes| blokus::Board::read(bytes, &[])).rows().eq(&rows), "{}", text);
        }
    }

    #[test]
    fn a_board_of_safe_squares_reads_back_and_matches_the_walk(
        board in (1..8, 1..200).prop_flat_map(|(rows, columns)| any_board(rows, columns, 12)),
        knight in prop::sample::select(&['K', 'N'][..]),
        is_marked in any::<bool>(),
    ) {
        let by_kind = [&board.queens, &board.knights, &board.pawns, &board.rooks, &board.bishops].map(|squares| sorted(squares));
        let tuples = |(letter, squares): (char, &Vec<Square>)| {
            squares.iter().map(|at| format!("('{letter}', {}, {}), ", at.row, at.column)).collect::<String>()
        };
        let pieces: String = ['Q', knight, 'P', 'R', 'B'].into_iter().zip(&by_kind).map(tuples).collect();
        let arguments = format!("{}, {}, ({pieces})", board.rows, board.columns);
        let json = format!("({arguments})").replace('(', "[").replace(')', "]").replace('\'', "\"").replace(", ]", "]");

        let [queens, knights, pawns, rooks, bishops] = by_kind;
        let setup = safe_squares::Setup { rows: board.rows as u32, columns: board.columns as u32, queens, knights, pawns, rooks, bishops };
        prop_assert_eq!(setup.board()?.count(), board.safe_squares());
        let mark = |&cell: &u8| if cell == b'K' { knight } else { cell.into() };
        let grid = if is_marked { board.marked() } else { board.plain() };
        let grid: Vec<_> = grid.iter().map(|row| row.iter().map(mark).collect()).collect();
        let mut grids = texts(&grid);
        // One list of strings is a list of rows, however short they are.
        grids.truncate(grids.len() - if board.rows == 1 { 2 } else { 0 });
        for text in grids.into_iter().chain(fenced([arguments, json])) {
            prop_assert_eq!(&read(&text, safe_squares::Setup::read), &setup, "{}", text);
        }
    }
}

#[track_caller]
#[test]
fn an_example_may_be_copied_with_its_answer() {
    let text = "Input: pieces = [\"rook\"], positions = [[1,1]]\nOutput: 15\nExplanation: one for each square.";
    assert_eq!(read(text, |bytes| Position::read(bytes, None)).combination_count(), 15);
}

fn assert_refused<T: std::fmt::Debug>(
    reader: impl Fn(&'static [u8]) -> Result<T, ReadError>,
    faults: &[(&'static str, &str)],
) {
    for (text, cause) in faults {
        let error = reader(text.as_bytes()).expect_err(text).to_string();
        assert!(error.contains(cause), "{text}: {error}");
    }
}

#[test]
fn two_marks_for_one_thing_are_refused_with_both_readings() {
    let both =
        "line 2: 'N' at (1,1) and 'K' before it may both be a knight, or one may be something else: write 'K' for both";
    assert_refused(
        safe_squares::Setup::read,
        &[("K.\n.N", both), ("2, 2, [('K', 0, 0), ('N', 1, 1)]", "may both be a knight")],
    );
    assert_refused(
        |bytes| blokus::Board::read(bytes, &[]),
        &[
            ("X./.0", "'0' at (1,1) and '.'"),
            ("X./.#", "may both be occupied"),
            ("X,.,\n.,.,", "a blank field at (0,2) and '.'"),
        ],
    );
    assert_refused(queens::Setup::read, &[("Q-/..", "may both be free")]);
}

#[test]
fn blanks_that_leave_the_size_in_doubt_are_refused_with_both_readings() {
    assert_refused(
        safe_squares::Setup::read,
        &[
            ("Q,K,\nP,P,", "the blank field at (0,2) may be an empty cell or a stray separator"),
            ("Q\t\n\tK", "may be 2×1 and full, or larger; white space is no cell: write '.' for each empty cell"),
            ("Q  \n  K", "may be 2×1 and full, or larger"),
        ],
    );
    assert_refused(
        queens::Setup::read,
        &[("\tQ\t\t\n\t\t\t\n", "may be 1×1 and full"), (" Q\n   Q\nQ\n  Q", "write '.' for each empty cell")],
    );
    assert_eq!(read("  Q K \n  P P ", safe_squares::Setup::read), read("QK/PP", safe_squares::Setup::read));
    assert_eq!(read("[['Q', None], ['', 'K']]", safe_squares::Setup::read), read("Q./.K", safe_squares::Setup::read));
}

#[test]
fn a_refusal_names_the_place_and_a_form_that_works() {
    assert_refused(
        |bytes| Position::read(bytes, None),
        &[
            ("4k3/8/8/8/8/8/8/R7 w - - 0 1", "'K' is no cell, at (0,4): use R (a rook)"),
            ("R7/8/7/8/8/8/8/8", "row 2 (from 0) has 7 cells, but the first has 8; write it like R../"),
            ("R7/8/8", "must be square"),
            ("R07/8/8/8/8/8/8/8", "'0' is no cell"),
            ("RRRR/RRRR/RRRR/4", "the piece on (2,2) is one piece too many"),
            (
                "\npieces = ['rook'],\npositions = [[1, 1.5]]",
                "line 3: the text needs a whole number that is not negative at character 18",
            ),
            ("['rook']", "but ends; write it like pieces = "),
            (r#"{"pieces": ["rook"], "positions": [[1, 1.5]]}"#, "1.5 is no row, column or side"),
            ("pieces = ['rook'], positions = [[0, 0]]", "the rook at [0, 0] (counted from 1) is off the 8×8 board"),
        ],
    );
    assert_refused(
        |bytes| Position::read(bytes, Some(8)),
        &[("R2/3/3", "the board's side is 3, but a side of 8 is asked for")],
    );
    assert_refused(
        queens::Setup::read,
        &[
            ("2 4 1 3", "the queen on (1,4) is off the 4×4 board; write each row's column from 0"),
            ("0 2 1", "as a line of columns, the queens on (1,2) and (2,1) attack each other"),
            ("1,3,0,2,", "row 4 (from 0) has ''"),
            ("1 -1 -1 2", "row 1 (from 0) has '-1'"),
            ("1 3 0 2\n2 0 3 1", "line 1: '3' is no cell"),
            ("[[0, 1],\n [0, 0]", "line 2: the text needs a closing bracket at character 8"),
            ("```\n..\n..\n", "the Markdown fence is never closed"),
            ("```\n.\n```\n.", "line 4: the text goes on after"),
        ],
    );
    assert_refused(
        |bytes| blokus::Board::read(bytes, &[]),
        &[("[[0, 1], [2, 0]]", "'2' is no cell, at (1,0)"), ("X.,..", "'X.' is no cell"), ("[]", "has no cells")],
    );
    assert_refused(
        safe_squares::Setup::read,
        &[
            (
                "2, 2, (('Q', 2, 2),)",
                "(2,2) is off the 2×2 board; a square is its row and then its column, counted from 0",
            ),
            ("8/8/3b4/8/6Q1/8/8/8", "'8' is no cell, at (0,0): use Q (a queen)"),
            ("2, 2, (('Z', 0, 0),)", "'Z' is no cell"),
            ("2, 2, (('.', 0, 0),)", "needs a letter"),
            ("2, 2, (('Q', 0, 0, 0),)", "needs a closing bracket"),
            ("// saved today\n['Q.', '..']", "line 1: a line that starts with // is no row"),
            ("Q.//..", "row 1 (from 0) has no cells"),
        ],
    );
}

/// Text without end, of which no more than `budget` bytes may be read.
struct Endless {
    pattern: Vec<u8>,
    position: usize,
    budget: usize,
}

impl Read for Endless {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        assert!(self.position < self.budget, "the reader went on past its limits");
        let len = (&self.pattern[self.position % self.pattern.len()..]).read(buffer)?;
        self.position += len;
        Ok(len)
    }
}

fn endless(pattern: &str, budget: usize) -> BufReader<Endless> {
    BufReader::new(Endless { pattern: pattern.into(), position: 0, budget })
}

#[test]
fn the_largest_drawing_is_read_in_little_memory() {
    let row = format!("{}R{}\n", ".".repeat(20_000), "*".repeat(12_767));
    let drawing = b"```\n".chain(endless(&row, usize::MAX).take(32_768 * 32_769)).chain(&b"```"[..]);
    let memory = allocation_counter::measure(|| {
        let setup = safe_squares::Setup::read(drawing).unwrap();
        assert_eq!((setup.rows, setup.columns), (32_768, 32_768));
        assert!(setup.rooks.into_iter().eq((0..32_768).map(|row| Square::new(row, 20_000))));
    });
    assert!(memory.bytes_max < 1 << 20, "{memory:?}");
}

#[test]
fn input_past_a_limit_is_refused_before_the_rest_is_read() {
    let refusal = |pattern: &str, budget| safe_squares::Setup::read(endless(pattern, budget)).unwrap_err().to_string();
    assert!(refusal("..\n", 1 << 17).starts_with("line 32769: the board is larger than the limit of 32768"));
    assert!(refusal(&(".".repeat(32_769) + "\n"), 1 << 17).starts_with("line 1: the board is larger"));
    assert!(refusal("PPPPPPPPPP\n", 1 << 17).starts_with("line 10001: the board has more than 100000 pieces"));
    assert!(refusal(&".".repeat(4096), 17 << 20).contains("longer than 16 MiB"));
    assert!(refusal(&("[".repeat(4096) + "\n"), 17 << 20).contains("larger than 16 MiB"));
    assert!(blokus::Board::read(endless("0\n", 1 << 10), &[]).unwrap_err().to_string().contains("must be square"));
}
