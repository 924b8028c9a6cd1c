//! Boards written as a grid, or as a line of columns.

use std::io::BufRead;

use super::{Board, Error, MAX_LIST_SIDE};
use crate::{
    Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, BLANK, Meaning, excerpt, is_list, only_row},
};

#[derive(Clone, Copy)]
enum Cell {
    Queen,
    Forbidden,
}

const ALPHABET: Alphabet<Cell> = Alphabet {
    meanings: &[
        Meaning { name: "a queen", marks: "Q1", value: Some(Cell::Queen) },
        Meaning { name: "forbidden", marks: "#", value: Some(Cell::Forbidden) },
        Meaning { name: "free", marks: "._-0 ", value: None },
    ],
    is_square: true,
    max_side: MAX_LIST_SIDE,
    example: ".Q../..../..../.... or as one line of columns, 1 ? ? ?",
};

/// A board as it was given, not yet checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The side of the board.
    pub n: u32,
    /// The queens that every solution includes.
    pub placed: Vec<Square>,
    /// The squares where no queen may stand.
    pub forbidden: Vec<Square>,
}

impl Setup {
    /// The board to complete, as [`Board::new`] checks it.
    pub fn board(&self) -> Result<Board, Error> {
        Board::new(self.n, &self.placed, &self.forbidden)
    }

    /// Reads a valid board: a square grid in which `Q` or `1` is a queen, `#` is forbidden, and `.`, `_`, `-` or `0`
    /// is free; or one line with the column of each row's queen, counted from 0, and `?` for a row without one.
    ///
    /// ```
    /// use puzzled::queens::Setup;
    ///
    /// let setup = Setup::read("1 ? ? ?".as_bytes())?;
    /// assert_eq!(setup, Setup::read(".Q../..../..../....".as_bytes())?);
    /// assert_eq!(setup.board()?.solution_count()?, 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(input: impl BufRead) -> Result<Self, ReadError> {
        let is_column = |first: char| first.is_ascii_digit() || first == '?';
        let lines = Lines::of_board(input)?;
        if !lines.line().contains(is_column) && !is_list(lines.line()) {
            return Self::from_grid(lines);
        }
        let text = lines.into_text()?;
        // A grid of one row is square only if it has one cell, so a longer row can only be columns.
        match only_row(&text, MAX_LIST_SIDE as usize + 1) {
            Some(labels) if labels == ["?"] || labels.len() > 1 => Self::from_columns(&labels)
                .map_err(|reason| ReadError::new(format_args!("as a line of columns, {reason}"))),
            _ => Self::from_grid(Lines::of_board(text.as_bytes())?),
        }
    }

    fn from_grid(lines: Lines<impl BufRead>) -> Result<Self, ReadError> {
        let mut setup = Self { n: MAX_LIST_SIDE, ..Self::default() };
        let (n, _) = ALPHABET.read(lines, |square, cell| {
            match cell {
                Cell::Queen => setup.placed.push(square),
                Cell::Forbidden => setup.forbidden.push(square),
            }
            // The queens are checked as they come, so that an attack is reported with its line.
            Board::new(setup.n, &setup.placed, &[]).map(drop).map_err(|error| error.to_string())
        })?;
        Ok(Self { n, ..setup })
    }

    fn from_columns(labels: &[String]) -> Result<Self, String> {
        if labels.len() > MAX_LIST_SIDE as usize {
            return Err(format!("it has more than the limit of {MAX_LIST_SIDE} rows"));
        }
        let example = "write each row's column from 0, or ? for an open row, like 1 ? 0 2";
        let mut setup = Self { n: labels.len() as u32, ..Self::default() };
        for (row, label) in (0..).zip(labels).filter(|(_, label)| !matches!(label.as_str(), "?" | BLANK)) {
            let column =
                label.parse().map_err(|_| format!("row {row} (from 0) has '{}'; {example}", excerpt(label)))?;
            setup.placed.push(Square::new(row, column));
        }
        match setup.board() {
            Ok(_) => Ok(setup),
            Err(error @ Error::QueenOffBoard { .. }) => Err(format!("{error}; {example}")),
            Err(error) => Err(error.to_string()),
        }
    }
}
