//! Reads boards that are drawn in text, with a character for each cell.

use std::path::Path;

use super::{error::Result, input::Lines};
use crate::api::Square;

/// What a puzzle's drawn boards may look like.
pub(super) struct BoardSyntax<const CELLS: usize> {
    /// The characters of cells, in upper case.
    pub cells: [u8; CELLS],
    /// What they mean, for an error.
    pub legend: &'static str,
    pub is_square: bool,
    pub max_side: usize,
}

impl<const CELLS: usize> BoardSyntax<CELLS> {
    /// Gives `take_row` each row's index and cells, in upper case. Returns the numbers of rows and columns.
    pub fn read(&self, path: &Path, mut take_row: impl FnMut(u32, &str) -> Result) -> Result<(u32, u32)> {
        let mut lines = Lines::open(path)?;
        let mut rows = 0;
        let mut columns = 0;
        let mut last_line = 0;
        while let Some(row) = self.next_row(&mut lines)? {
            columns = if rows == 0 { row.len() } else { columns };
            if row.len() != columns {
                return Err(lines.refuse(format_args!("this row has {} cells, but the first has {columns}", row.len())));
            }
            if columns.max(rows + 1) > self.max_side {
                let limit = self.max_side;
                return Err(lines.refuse(format_args!("the board is larger than the limit of {limit} cells a side")));
            }
            // Where a board need not be square, nothing else tells one board from two.
            if !self.is_square && rows > 0 && lines.number() > last_line + 1 {
                return Err(lines.refuse("a blank line comes before this row; a file holds one board, without gaps"));
            }
            if self.is_square && rows == columns {
                return Err(lines.refuse(format_args!("the board must be square, and its {columns} rows have ended")));
            }
            take_row(rows as u32, &row).map_err(|error| error.at(lines.location()))?;
            rows += 1;
            last_line = lines.number();
        }
        if rows == 0 {
            return Err(lines.refuse("there is no board in it"));
        }
        if self.is_square && rows < columns {
            let size = format!("{rows} rows of {columns} cells");
            return Err(lines.refuse(format_args!("the board must be square, but it ends with {size}")));
        }
        Ok((rows as u32, columns as u32))
    }

    fn next_row(&self, lines: &mut Lines) -> Result<Option<String>> {
        // These folds have no branch, so long rows are checked a vector at a time.
        let is_cell = |byte: u8| self.cells.iter().fold(false, |found, &cell| found | (byte == cell));
        let is_plain = |row: &str| row.bytes().fold(true, |all, byte| all & is_cell(byte));
        let Some(mut row) = lines.next()? else { return Ok(None) };
        row.make_ascii_uppercase();
        if !is_plain(&row) {
            row.retain(|character| !character.is_whitespace());
            if let Some(found) = row.chars().find(|&character| !character.is_ascii() || !is_cell(character as u8)) {
                return Err(lines.refuse(format_args!("{found:?} is no cell: use {}", self.legend)));
            }
        }
        Ok(Some(row))
    }
}

/// The squares of a row that hold a character.
pub(super) fn squares_with(cell: u8, row: u32, cells: &str) -> impl Iterator<Item = Square> {
    memchr::memchr_iter(cell, cells.as_bytes()).map(move |column| Square { row, column: column as u32 })
}
