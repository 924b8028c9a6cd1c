//! Boards written as a grid, as a line of columns, or as CSPLib writes them.

use std::io::BufRead;

use rustc_hash::FxHashMap;

use super::{Board, Error, MAX_LIST_SIDE, MAX_REGION_SIDE, MAX_SOLVE_SIDE, Puzzle, Regions, csplib};
use crate::{
    Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, BLANK, Meaning, excerpt, is_list, only_row},
};

/// The most queens and forbidden squares that a grid may have, which is several times what a request holds.
const MAX_SQUARES: usize = 1 << 22;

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

    /// The board to solve, as [`Puzzle::new`] checks it.
    pub fn puzzle(&self) -> Result<Puzzle, Error> {
        Puzzle::new(self.n, &self.placed, &self.forbidden)
    }

    /// Reads a valid board of side up to [`MAX_LIST_SIDE`]: a square grid in which `Q` or `1` is a queen, `#` is forbidden, and `.`, `_`, `-` or `0`
    /// is free; or one line with the column of each row's queen, counted from 0, and `?` for a row without one; or
    /// a parameter file of CSPLib, which starts `letting n = 28`.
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
        Reader { max_side: MAX_LIST_SIDE, checks_attacks: true }.read(input)
    }

    /// The same as [`read`](Self::read), for a side up to [`MAX_SOLVE_SIDE`].
    pub fn read_to_solve(input: impl BufRead) -> Result<Self, ReadError> {
        Reader { max_side: MAX_SOLVE_SIDE, checks_attacks: true }.read(input)
    }

    /// Reads a valid board with regions: a grid of labels, as [`Regions`] reads it. After a blank line may come the
    /// placed queens and forbidden squares, in any form that [`read`](Self::read) takes.
    ///
    /// ```
    /// use puzzled::queens::{RegionBoard, Setup};
    ///
    /// let (regions, setup) = Setup::read_with_regions("AABB/AABB/CCDD/CCDD\n\n? 0 ? ?".as_bytes())?;
    /// assert_eq!(RegionBoard::new(regions, &setup.placed, &setup.forbidden)?.solution_count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read_with_regions(input: impl BufRead) -> Result<(Regions, Self), ReadError> {
        let text = Lines::of_board(input)?.into_text()?;
        // Blank lines may also stand between the rows of the regions alone.
        let whole = match text.parse::<Regions>() {
            Ok(regions) => return Ok((regions.clone(), Self { n: regions.side(), ..Self::default() })),
            Err(error) => error,
        };
        let (first, second) = match text.trim_start_matches('\n').split_once("\n\n") {
            Some((first, second)) if !second.trim_start().contains("\n\n") => (first, second),
            _ => return Err(whole),
        };
        let regions: Regions = first.parse()?;
        // Blank lines in place of the regions keep the line numbers true.
        let second = "\n".repeat(text[..text.len() - second.len()].matches('\n').count()) + second;
        let setup = Reader { max_side: MAX_REGION_SIDE, checks_attacks: false }.read(second.as_bytes())?;
        if setup.n != regions.side() {
            let sides = format!("the regions have {} rows, but the board after them has {}", regions.side(), setup.n);
            return Err(ReadError::new(sides));
        }
        Puzzle::with_regions(regions.clone(), &setup.placed, &setup.forbidden).map_err(ReadError::new)?;
        Ok((regions, setup))
    }
}

struct Reader {
    max_side: u32,
    /// False on a board with regions, whose rules differ.
    checks_attacks: bool,
}

impl Reader {
    fn read(&self, input: impl BufRead) -> Result<Setup, ReadError> {
        let is_column = |first: char| first.is_ascii_digit() || first == '?';
        let lines = Lines::of_board(input)?;
        if csplib::is_first_line(lines.line()) {
            let setup = csplib::read(&lines.into_text()?, self.max_side)?;
            return self.check(&setup).map(|()| setup).map_err(|error| ReadError::new(csplib::explain(&error)));
        }
        if !lines.line().contains(is_column) && !is_list(lines.line()) {
            return self.grid(lines);
        }
        let text = lines.into_text()?;
        // A grid of one row is square only if it has one cell, so a longer row can only be columns.
        match only_row(&text, self.max_side as usize + 1) {
            Some(labels) if labels == ["?"] || labels.len() > 1 => {
                self.columns(&labels).map_err(|reason| ReadError::new(format_args!("as a line of columns, {reason}")))
            }
            _ => self.grid(Lines::of_board(text.as_bytes())?),
        }
    }

    fn check(&self, setup: &Setup) -> Result<(), Error> {
        if self.checks_attacks { setup.puzzle().map(drop) } else { Ok(()) }
    }

    fn grid(&self, lines: Lines<impl BufRead>) -> Result<Setup, ReadError> {
        let mut setup = Setup::default();
        let mut lines_taken = FxHashMap::default();
        let (n, _) = Alphabet { max_side: self.max_side, ..ALPHABET }.read(lines, |square, cell| {
            if setup.placed.len() + setup.forbidden.len() == MAX_SQUARES {
                return Err(format!("the board has more than the limit of {MAX_SQUARES} queens and forbidden squares"));
            }
            match cell {
                Cell::Queen => setup.placed.push(square),
                Cell::Forbidden => setup.forbidden.push(square),
            }
            // The queens are checked as they come, so that an attack is reported with its line.
            if matches!(cell, Cell::Queen) && self.checks_attacks {
                let Square { row, column } = square;
                let lines = [row, column, row + column, row.wrapping_sub(column)].into_iter().enumerate();
                if let Some(other) = lines.filter_map(|line| lines_taken.insert(line, square)).min() {
                    return Err(Error::Attack(other, square).to_string());
                }
            }
            Ok(())
        })?;
        Ok(Setup { n, ..setup })
    }

    fn columns(&self, labels: &[String]) -> Result<Setup, String> {
        if labels.len() > self.max_side as usize {
            return Err(format!("it has more than the limit of {} rows", self.max_side));
        }
        let example = "write each row's column from 0, or ? for an open row, like 1 ? 0 2";
        let mut setup = Setup { n: labels.len() as u32, ..Setup::default() };
        for (row, label) in (0..).zip(labels).filter(|(_, label)| !matches!(label.as_str(), "?" | BLANK)) {
            let column =
                label.parse().map_err(|_| format!("row {row} (from 0) has '{}'; {example}", excerpt(label)))?;
            setup.placed.push(Square::new(row, column));
        }
        match self.check(&setup) {
            Ok(()) => Ok(setup),
            Err(error @ Error::QueenOffBoard { .. }) => Err(format!("{error}; {example}")),
            Err(error) => Err(error.to_string()),
        }
    }
}
