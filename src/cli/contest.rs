//! Reads the contest format of safe squares: many boards, with rows and columns from 1.

use std::path::Path;

use super::{
    failure::{Outcome, refused},
    input::{self, Lines},
};
use crate::{
    api::{self, ChessBoard},
    safe_squares::{MAX_PIECES, MAX_SIDE},
};

/// The numbers of a contest file, however they are spread over lines.
struct Numbers {
    lines: Lines,
    ahead: std::vec::IntoIter<u32>,
}

impl Numbers {
    fn next(&mut self) -> Outcome<Option<u32>> {
        if let Some(number) = self.ahead.next() {
            return Ok(Some(number));
        }
        let Some(line) = self.lines.next()? else { return Ok(None) };
        let number = |word: &str| {
            word.parse().map_err(|_| self.lines.refuse(format_args!("{word:.20} is not a count, row or column")))
        };
        self.ahead = line.split_whitespace().map(number).collect::<Outcome<Vec<_>>>()?.into_iter();
        self.next()
    }

    fn within(&mut self, what: &str, least: u32, most: u32) -> Outcome<u32> {
        match self.next()? {
            Some(number) if (least..=most).contains(&number) => Ok(number),
            Some(number) => Err(self.lines.refuse(format_args!("{what} is {number}, but must be {least} to {most}"))),
            None => Err(self.lines.refuse(format_args!("the file ends where {what} should be"))),
        }
    }

    fn board(&mut self, rows: u32) -> Outcome<ChessBoard> {
        if rows > MAX_SIDE {
            return Err(self.lines.refuse(format_args!("the number of rows is {rows}, but must be 1 to {MAX_SIDE}")));
        }
        let columns = self.within("the number of columns", 1, MAX_SIDE)?;
        let mut taken = rustc_hash::FxHashSet::default();
        let mut squares = |what: &str| -> Outcome<Vec<api::Square>> {
            let count = self.within(what, 0, (MAX_PIECES - taken.len()) as u32)?;
            taken.reserve(count as usize);
            let square = |_| {
                let (row, column) =
                    (self.within("a piece's row", 1, rows)?, self.within("a piece's column", 1, columns)?);
                match taken.insert(row << 16 | column) {
                    true => Ok(api::Square { row: row - 1, column: column - 1 }),
                    false => Err(self.lines.refuse(format_args!("two pieces stand on row {row}, column {column}"))),
                }
            };
            (0..count).map(square).collect()
        };
        Ok(ChessBoard {
            rows,
            columns,
            queens: squares("the number of queens")?,
            knights: squares("the number of knights")?,
            pawns: squares("the number of pawns")?,
        })
    }
}

/// The closing `0 0` may be left out.
pub(super) fn boards(path: &Path) -> Outcome<Vec<ChessBoard>> {
    let (mut numbers, mut boards) = (Numbers { lines: Lines::open(path)?, ahead: Vec::new().into_iter() }, Vec::new());
    loop {
        match numbers.next()? {
            None if boards.is_empty() => return Err(refused("there is no board in it").at(input::name(path))),
            None => return Ok(boards),
            Some(0) if numbers.next()? != Some(0) => {
                return Err(numbers.lines.refuse("a board has no rows; only 0 0 ends the file"));
            }
            Some(0) if numbers.next()?.is_some() => {
                return Err(numbers.lines.refuse("the file goes on after the 0 0 that ends it"));
            }
            Some(0) => return Ok(boards),
            Some(rows) => boards.push(numbers.board(rows)?),
        }
    }
}
