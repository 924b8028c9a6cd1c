//! Boards written as a grid.

use std::io::BufRead;

use super::{Board, FREE, MAX_SIDE, OTHER, OWN};
use crate::{
    Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, Meaning},
};

const ALPHABET: Alphabet<u8> = Alphabet {
    meanings: &[
        Meaning { name: "occupied", marks: "X#1", value: Some(OWN) },
        Meaning { name: "another player's", marks: "O", value: Some(OTHER) },
        Meaning { name: "free", marks: ".0 ", value: None },
    ],
    is_square: true,
    max_side: MAX_SIDE as u32,
    example: "X../.XX/... or [[1,0,0],[0,1,1],[0,0,0]]",
};

impl Board {
    /// Reads a square grid in which `X`, `#` or `1` is the player's, `O` another player's, and `.` or `0` free.
    /// With no start cells, the four corners are.
    ///
    /// ```
    /// use puzzled::blokus::Board;
    ///
    /// let board = Board::read("[[1, 0, 0], [0, 1, 1], [0, 0, 0]]".as_bytes(), &[])?;
    /// assert!(board.rows().eq(["X..", ".XX", "..."]));
    /// # Ok::<(), puzzled::ReadError>(())
    /// ```
    pub fn read(input: impl BufRead, start_cells: &[Square]) -> Result<Self, ReadError> {
        let mut cells = vec![[FREE; MAX_SIDE]; MAX_SIDE];
        let (side, _) = ALPHABET.read(Lines::of_board(input)?, |square, cell| {
            cells[square.row as usize][square.column as usize] = cell;
            Ok(())
        })?;
        let side = side as usize;
        let rows: Vec<_> = cells[..side].iter().map(|row| as_text(&row[..side])).collect();
        Self::new(&rows, start_cells).map_err(ReadError::new)
    }

    /// The rows from the top, as [`Board::new`] and the API take them.
    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.cells.chunks(self.stride()).skip(1).take(self.side).map(|row| as_text(&row[1..=self.side]))
    }
}

fn as_text(cells: &[u8]) -> &str {
    str::from_utf8(cells).expect("cells are ASCII")
}
