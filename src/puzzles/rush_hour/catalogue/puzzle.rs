//! A record of the catalogue.

use std::fmt;

use super::judge::Hardest;
use crate::puzzles::rush_hour::{Board, MAX_SIDE, layout::RED};

/// Besides its board, a packed record has a byte for the moves and four for the positions.
pub(super) const NUMBER_BYTES: usize = 5;

/// A puzzle of the catalogue. It displays as a line of Fogleman's database: `20 BBCooDoCEEDAAFoGGoFHIIJJH 299`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Puzzle {
    /// The length of its shortest solution.
    pub moves: u32,
    /// The number of positions that it can reach, itself among them.
    pub positions: u32,
    cells: [u8; (MAX_SIDE * MAX_SIDE) as usize],
    len: u8,
}

impl Puzzle {
    /// The moves, the board and the positions of a packed record.
    pub(crate) fn split(record: &[u8]) -> (u8, &[u8], [u8; 4]) {
        let (rest, &positions) = record.split_last_chunk().expect("a record ends with its positions");
        (rest[0], &rest[1..], positions)
    }

    pub(crate) fn from_record(record: &[u8]) -> Self {
        let (moves, board, positions) = Self::split(record);
        let mut cells = [0; _];
        cells[..board.len()].copy_from_slice(board);
        Self { moves: moves.into(), positions: u32::from_le_bytes(positions), cells, len: board.len() as u8 }
    }

    /// The board as a character for each cell. The cars after `A` are lettered in reading order.
    pub fn text(&self) -> &str {
        str::from_utf8(&self.cells[..self.len.into()]).expect("the catalogue writes letters")
    }

    /// The board, to solve or to draw.
    pub fn board(&self) -> Board {
        self.text().parse().expect("the catalogue writes valid boards")
    }
}

impl fmt::Display for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:02} {} {}", self.moves, self.text(), self.positions)
    }
}

impl fmt::Debug for Puzzle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Puzzle({self})")
    }
}

pub(super) fn write_record(puzzle: &Hardest, output: &mut Vec<u8>) {
    let mut layout = puzzle.layout;
    layout.cars_mut()[RED + 1..].sort_unstable_by_key(|car| car.start);
    let letters = ('A'..).take(layout.cars().len());
    let board = Board::new(layout, letters.map(String::from).collect());
    output.push(puzzle.moves as u8);
    output.extend(board.to_string().bytes());
    output.extend(puzzle.positions.to_le_bytes());
}
