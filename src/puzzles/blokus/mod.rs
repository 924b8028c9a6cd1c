//! Blokus: one player's pieces on a board, a board of several colours, and whole [`game`]s.
//!
//! The first of the 21 pieces covers a start cell. Each later one touches an earlier one corner to corner,
//! and none along an edge. So every edge-connected region must be one piece, and a board is valid when no
//! region is too large, no piece is repeated, all are joined through corners, and one covers a start cell.
//!
//! ```
//! use puzzled::blokus::Board;
//!
//! let board = Board::new(&["X....", ".XX..", ".....", ".....", "....O"], &[])?;
//! let verdict = board.validate();
//! assert!(verdict.is_valid());
//! assert_eq!(verdict.pieces.iter().map(|piece| piece.name()).collect::<Vec<_>>(), ["1", "2"]);
//! assert!(board.placements()?.all(|next| next.cells().len() > 2));
//! # Ok::<(), puzzled::blokus::Error>(())
//! ```

mod colours;
pub mod game;
mod pieces;
mod placements;
mod read;
mod rules;

pub use colours::ColouredBoard;
pub use pieces::Placement;
pub use rules::{Rule, Verdict, Violation};

use super::Square;

/// The longest side of a board.
pub const MAX_SIDE: usize = 256;

/// Why a board is refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the board has {0} rows, but must have 1 to {MAX_SIDE}")]
    Side(usize),
    #[error("row {row} has {cells} cells, but the board must be square and has {side} rows")]
    NotSquare { row: usize, cells: usize, side: usize },
    #[error("row {row} has {found:?} in column {column}, but a cell is X (occupied), O (another player's) or . (free)")]
    UnknownCell { row: usize, column: usize, found: char },
    #[error("the start cell {square} is off the {side}×{side} board")]
    StartOffBoard { square: Square, side: usize },
    #[error(
        "there are {starts} start cells, but the board needs one for each of its colours 1 to {colours}, and at most 4"
    )]
    StartCount { starts: usize, colours: usize },
    #[error("only a valid board has next placements, and here {0}")]
    Invalid(String),
}

const FREE: u8 = b'.';
const OWN: u8 = b'X';
const OTHER: u8 = b'O';

/// A square board, with the cells of one player and of the others.
#[derive(Clone, Debug)]
pub struct Board {
    side: usize,
    /// Row by row, inside a border of `OTHER`, so that every square has eight neighbours.
    cells: Vec<u8>,
    /// In row-major order.
    starts: Vec<Square>,
}

impl Board {
    /// Reads rows of `X` (the player's), `O` (another player's) and `.` (free), in either case. With no
    /// start cells, the four corners are.
    pub fn new(rows: &[impl AsRef<str>], start_cells: &[Square]) -> Result<Self, Error> {
        let side = rows.len();
        if !(1..=MAX_SIDE).contains(&side) {
            return Err(Error::Side(side));
        }
        let mut cells = vec![OTHER; (side + 2) * (side + 2)];
        let is_cell = |byte: u8| (byte == FREE) | (byte | 0x20 == b'x') | (byte | 0x20 == b'o');
        for (row, (text, cells)) in rows.iter().map(AsRef::as_ref).zip(cells.chunks_mut(side + 2).skip(1)).enumerate() {
            // No early exit, so that the check runs in vectors.
            if !text.bytes().fold(true, |all, byte| all & is_cell(byte)) {
                let unknown = text.char_indices().find(|&(column, _)| !is_cell(text.as_bytes()[column]));
                let (column, found) = unknown.expect("a byte is no cell");
                return Err(Error::UnknownCell { row, column, found });
            }
            if text.len() != side {
                return Err(Error::NotSquare { row, cells: text.len(), side });
            }
            cells[1..=side].copy_from_slice(text.as_bytes());
        }
        cells.make_ascii_uppercase();

        if let Some(&square) = start_cells.iter().find(|square| !square.is_within(side as u32, side as u32)) {
            return Err(Error::StartOffBoard { square, side });
        }
        let last = side as u32 - 1;
        let corners = [(0, 0), (0, last), (last, 0), (last, last)].map(|(row, column)| Square::new(row, column));
        let mut starts = if start_cells.is_empty() { corners.to_vec() } else { start_cells.to_vec() };
        starts.sort_unstable();
        starts.dedup();
        Ok(Self { side, cells, starts })
    }

    fn stride(&self) -> usize {
        self.side + 2
    }

    fn index(&self, square: Square) -> usize {
        (square.row as usize + 1) * self.stride() + square.column as usize + 1
    }

    fn square(&self, index: usize) -> Square {
        let index = index as u32;
        let stride = self.stride() as u32;
        Square::new(index / stride - 1, index % stride - 1)
    }

    fn along_edges(&self, index: usize) -> [usize; 4] {
        [index - self.stride(), index - 1, index + 1, index + self.stride()]
    }

    fn at_corners(&self, index: usize) -> [usize; 4] {
        let above = index - self.stride();
        let below = index + self.stride();
        [above - 1, above + 1, below - 1, below + 1]
    }
}
