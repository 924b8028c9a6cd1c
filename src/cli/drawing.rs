//! Reads boards that are drawn in text, a character a cell.

use std::path::Path;

use super::{
    failure::{Outcome, refused},
    input::{Lines, name},
};

/// What a drawn board may look like.
pub(super) struct Drawing<const CELLS: usize> {
    /// The characters of cells, in upper case.
    pub cells: [u8; CELLS],
    /// Those in words.
    pub legend: &'static str,
    pub is_square: bool,
    pub max_side: usize,
}

impl<const CELLS: usize> Drawing<CELLS> {
    /// Gives each row, in upper case and without spaces, with its number. Returns the rows and columns.
    pub fn read(&self, path: &Path, mut take_row: impl FnMut(u32, &[u8]) -> Outcome) -> Outcome<(u32, u32)> {
        let mut lines = Lines::open(path)?;
        let (mut rows, mut columns, mut last_line) = (0, 0, 0);
        let mut row = Vec::new();
        while self.next_row(&mut lines, &mut row)? {
            columns = if rows == 0 { row.len() } else { columns };
            if row.len() != columns {
                return Err(lines.refuse(format_args!("this row has {} cells, but the first has {columns}", row.len())));
            }
            if columns.max(rows + 1) > self.max_side {
                return Err(
                    lines.refuse(format_args!("the board is larger than the limit of {} cells a side", self.max_side))
                );
            }
            // Where a board need not be square, nothing else tells one board from two.
            if !self.is_square && rows > 0 && lines.number() > last_line + 1 {
                return Err(lines.refuse("a blank line comes before this row; a file holds one board, without gaps"));
            }
            if self.is_square && rows == columns {
                return Err(lines.refuse(format_args!("the board must be square, and its {columns} rows have ended")));
            }
            take_row(rows as u32, &row).map_err(|failure| failure.at(lines.place()))?;
            (rows, last_line) = (rows + 1, lines.number());
        }
        match rows {
            0 => Err(refused("there is no board in it").at(name(path))),
            _ if self.is_square && rows < columns => {
                Err(lines
                    .refuse(format_args!("the board must be square, but it ends with {rows} rows of {columns} cells")))
            }
            _ => Ok((rows as u32, columns as u32)),
        }
    }

    /// Reads the next row over the last, and says whether there was one.
    fn next_row(&self, lines: &mut Lines, cells: &mut Vec<u8>) -> Outcome<bool> {
        // No branch, so that long rows are checked a vector at a time.
        let is_cell = |byte: u8| self.cells.iter().fold(false, |found, &cell| found | (byte == cell));
        let are_cells = |bytes: &[u8]| bytes.iter().fold(true, |all, &byte| all & is_cell(byte));
        if lines.next_like(cells, are_cells) {
            return Ok(true);
        }
        let Some(mut row) = lines.next()? else { return Ok(false) };
        row.make_ascii_uppercase();
        if !are_cells(row.as_bytes()) {
            row.retain(|character| !character.is_whitespace());
            if let Some(found) = row.chars().find(|&character| !character.is_ascii() || !is_cell(character as u8)) {
                return Err(lines.refuse(format_args!("{found:?} is no cell: use {}", self.legend)));
            }
        }
        *cells = row.into_bytes();
        Ok(true)
    }
}

/// The squares of a row that hold a character.
pub(super) fn squares_with(cell: u8, row: u32, cells: &[u8]) -> impl Iterator<Item = crate::api::Square> {
    memchr::memchr_iter(cell, cells).map(move |column| crate::api::Square { row, column: column as u32 })
}
