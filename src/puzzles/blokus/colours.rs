//! A board of several colours, which is checked colour by colour.

use std::io::BufRead;

use super::{
    Board, Error, FREE, OTHER, OWN, Verdict,
    game::{self, MAX_COLOURS, Variant},
    pieces::PIECES,
};
use crate::{
    Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, Meaning},
};

const ALPHABET: Alphabet<u8> = Alphabet {
    meanings: &[
        Meaning { name: "blue", marks: "1B", value: Some(b'1') },
        Meaning { name: "yellow or white", marks: "2YW", value: Some(b'2') },
        Meaning { name: "red", marks: "3R", value: Some(b'3') },
        Meaning { name: "green", marks: "4G", value: Some(b'4') },
        Meaning { name: "free", marks: ".0 ", value: None },
    ],
    is_square: true,
    max_side: game::MAX_SIDE,
    example: "1.2/.../4.3 or B.Y/.../G.R",
};

/// A square board with the cells of up to four colours.
///
/// ```
/// use puzzled::blokus::ColouredBoard;
///
/// let board = ColouredBoard::read("BB.Y/..../..../R...".as_bytes())?;
/// let verdicts = board.validate(&[])?;
/// // Red starts at the bottom right.
/// assert_eq!(verdicts.iter().map(|verdict| verdict.is_valid()).collect::<Vec<_>>(), [true, true, false, true]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ColouredBoard {
    rows: Vec<String>,
}

impl ColouredBoard {
    /// Reads a grid of `1` to `4`, or of `B`, `Y` (or `W`), `R` and `G`, in which `.` or `0` is free.
    pub fn read(input: impl BufRead) -> Result<Self, ReadError> {
        const SIDE: usize = game::MAX_SIDE as usize;
        let mut cells = [[FREE; SIDE]; SIDE];
        let (side, _) = ALPHABET.read(Lines::of_board(input)?, |square, cell| {
            cells[square.row as usize][square.column as usize] = cell;
            Ok(())
        })?;
        let text = |row: &[u8; SIDE]| row[..side as usize].iter().copied().map(char::from).collect();
        Ok(Self { rows: cells[..side as usize].iter().map(text).collect() })
    }

    /// The rows from the top, in `.` and `1` to `4`.
    pub fn rows(&self) -> &[String] {
        &self.rows
    }

    /// The highest colour on the board, from 1.
    fn colours(&self) -> usize {
        self.rows.iter().flat_map(|row| row.bytes()).map(|cell| cell.saturating_sub(b'0').into()).max().unwrap_or(0)
    }

    /// The start cell of each colour, unless others are named: those of Duo for two colours on its board, and otherwise
    /// the corners, clockwise from the top left.
    pub fn usual_starts(&self) -> Vec<Square> {
        let side = self.rows.len() as u32;
        let is_duo = side == Variant::DUO.side() && self.colours() <= 2;
        if is_duo { Variant::DUO } else { Variant::with_corners(side) }.start_cells().into()
    }

    /// A verdict for each colour. `start_cells` has one cell for each, or none for the usual ones.
    pub fn validate(&self, start_cells: &[Square]) -> Result<Vec<Verdict>, Error> {
        let starts = if start_cells.is_empty() { self.usual_starts() } else { start_cells.into() };
        if !(self.colours()..=MAX_COLOURS).contains(&starts.len()) {
            return Err(Error::StartCount { starts: starts.len(), colours: self.colours() });
        }
        let validate = |(start, colour): (Square, u8)| {
            let mark = |cell: u8| match cell {
                FREE => char::from(FREE),
                _ => char::from(if cell == colour { OWN } else { OTHER }),
            };
            let rows: Vec<String> = self.rows.iter().map(|row| row.bytes().map(mark).collect()).collect();
            Ok(Board::new(&rows, &[start])?.validate())
        };
        starts.into_iter().zip(b'1'..).map(validate).collect()
    }
}

impl Verdict {
    /// What the pieces score. A board does not show whether the single came last, so that bonus is left out.
    pub fn score(&self) -> u32 {
        let cells = self.pieces.iter().map(|piece| piece.outline.count_ones()).sum();
        game::score(cells, self.is_valid() && self.pieces.len() == PIECES, false)
    }
}
