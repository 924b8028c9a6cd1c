//! Grids whose cells come from a fixed alphabet, one character each.
//!
//! No cell is longer than a character, so a row can be split without knowing the others, and a grid of lines is
//! read as a stream.

use std::io::BufRead;

use super::{
    Error, Marks, ROW_SEPARATOR, excerpt, is_comment, is_list, list,
    row::{fields, unquoted},
};
use crate::{
    Square,
    input::{Lines, ReadError},
};

/// One thing that a cell can hold.
pub(crate) struct Meaning<T> {
    /// Its name, such as "a queen".
    pub name: &'static str,
    /// The ASCII characters that stand for it, in upper case, with the usual one first. A space is a blank field
    /// or a null in a list.
    pub marks: &'static str,
    /// `None` for a cell that the puzzle need not hear of.
    pub value: Option<T>,
}

/// What a puzzle's grids may look like.
pub(crate) struct Alphabet<T: 'static> {
    pub meanings: &'static [Meaning<T>],
    pub is_square: bool,
    pub max_side: u32,
    /// Forms that would work, to end a refusal with.
    pub example: &'static str,
}

impl<T: Copy> Alphabet<T> {
    /// Reads from the current line on, and gives `take` each cell that has a value, in reading order. Returns the
    /// numbers of rows and columns.
    pub fn read(
        &self,
        mut lines: Lines<impl BufRead>,
        take: impl FnMut(Square, T) -> Result<(), String>,
    ) -> Result<(u32, u32), ReadError> {
        let mut scan = Scan {
            alphabet: self,
            marks: Marks::new(self),
            take,
            next: Square::new(0, 0),
            columns: 0,
            has_gaps: false,
        };
        if is_list(lines.line()) {
            scan.list(&lines.into_text()?)?;
            return scan.size().map_err(ReadError::new);
        }
        let indent = |line: &str| line.len() - line.trim_start().len();
        let first_indent = indent(lines.untrimmed());
        loop {
            let number = lines.number();
            if !scan.marks.has_empty_mark() {
                let line = lines.untrimmed();
                scan.has_gaps |= indent(line) != first_indent || line.contains("\t\t") || line.ends_with('\t');
            }
            scan.line(lines.line()).map_err(|reason| scan.refuse(number, reason))?;
            if !lines.advance()? {
                return scan.size().map_err(|reason| scan.refuse(number, reason));
            }
            // Where a board need not be square, nothing else tells one board from two.
            if !self.is_square && lines.number() > number + 1 {
                let reason = "a blank line comes before this row; a file holds one board, without gaps";
                return Err(ReadError::at(lines.number(), reason));
            }
        }
    }

    pub(super) fn unknown(&self, label: &str, square: Square) -> String {
        let entry = |Meaning { name, marks, .. }: &Meaning<T>| {
            let marks: Vec<_> = marks.trim().chars().map(String::from).collect();
            format!("{} ({name})", marks.join(" or "))
        };
        let legend = self.meanings.iter().map(entry).collect::<Vec<_>>().join(", ");
        format!("'{}' is no cell, at {square}: use {legend}; write it like {}", excerpt(label), self.example)
    }

    fn too_large(&self) -> String {
        format!("the board is larger than the limit of {} cells a side", self.max_side)
    }
}

/// One pass over a grid.
struct Scan<'a, T: 'static, F> {
    alphabet: &'a Alphabet<T>,
    marks: Marks<'a, T>,
    take: F,
    next: Square,
    /// The length of the first row.
    columns: u32,
    /// Whether white space seems to hold the place of a cell, as in rows that were copied from a spreadsheet.
    has_gaps: bool,
}

impl<T: Copy, F: FnMut(Square, T) -> Result<(), String>> Scan<'_, T, F> {
    fn list(&mut self, text: &str) -> Result<(), ReadError> {
        let max_cells = (self.alphabet.max_side as usize).pow(2);
        let rows = list::parse(text, max_cells).map_err(|error| match error {
            Error::TooLarge(_) => ReadError::new(self.alphabet.too_large()),
            error => error.in_text(text, self.alphabet.example),
        })?;
        let outcome = match rows {
            list::Rows::Strings(rows) => rows.iter().try_for_each(|row| self.row(row, false)),
            list::Rows::Cells(grid) => grid.rows().try_for_each(|row| {
                row.iter().try_for_each(|label| self.label(label))?;
                self.end_row(false)
            }),
        };
        outcome.map_err(ReadError::new)
    }

    fn line(&mut self, line: &str) -> Result<(), String> {
        match memchr::memchr(ROW_SEPARATOR as u8, line.as_bytes()) {
            None => self.row(line, true),
            Some(_) if is_comment(line) => Err(Error::Comment.to_string()),
            Some(_) => line.split_terminator(ROW_SEPARATOR).try_for_each(|row| self.row(row, false)),
        }
    }

    fn row(&mut self, row: &str, is_line: bool) -> Result<(), String> {
        match fields(row) {
            Some(mut fields) => fields.try_for_each(|field| self.field(field))?,
            None => self.characters(unquoted(row))?,
        }
        self.end_row(is_line)
    }

    fn characters(&mut self, mut rest: &str) -> Result<(), String> {
        while !rest.is_empty() {
            let skipped = self.marks.background_len(rest.as_bytes());
            self.next.column += skipped as u32;
            let mut marks = rest[skipped..].chars();
            if let Some(mark) = marks.find(|mark| !mark.is_whitespace()) {
                let value = self.marks.of(mark, self.next)?;
                self.cell(value)?;
            }
            rest = marks.as_str();
        }
        Ok(())
    }

    fn field(&mut self, field: &str) -> Result<(), String> {
        // Spreadsheets add and drop blank fields at the edges, which only a square board would show.
        if field.is_empty() && !self.alphabet.is_square {
            return Err(format!(
                "the blank field at {} may be an empty cell or a stray separator: write '.' there, or remove the separator",
                self.next
            ));
        }
        self.label(field)
    }

    fn label(&mut self, label: &str) -> Result<(), String> {
        let value = self.marks.of_label(label, self.next)?;
        self.cell(value)
    }

    #[inline(always)]
    fn cell(&mut self, value: Option<T>) -> Result<(), String> {
        // A cell past the limit is refused with its row.
        if let Some(value) = value
            && self.next.is_within(self.alphabet.max_side, self.alphabet.max_side)
        {
            (self.take)(self.next, value)?;
        }
        self.next.column += 1;
        Ok(())
    }

    fn end_row(&mut self, is_line: bool) -> Result<(), String> {
        let Square { row, column: cells } = self.next;
        if row == 0 {
            self.columns = cells;
        }
        let name = || if is_line { "this row".into() } else { format!("row {row} (from 0)") };
        if cells == 0 {
            return Err(self.with_example(format!("{} has no cells", name())));
        }
        if cells != self.columns {
            return Err(self.with_example(format!("{} has {cells} cells, but the first has {}", name(), self.columns)));
        }
        if cells.max(row + 1) > self.alphabet.max_side {
            return Err(self.alphabet.too_large());
        }
        if self.alphabet.is_square && row == cells {
            return Err(self.with_example(format!("the board must be square, and its {cells} rows have ended")));
        }
        self.next = Square::new(row + 1, 0);
        Ok(())
    }

    fn size(&self) -> Result<(u32, u32), String> {
        let Self { next: Square { row: rows, .. }, columns, .. } = *self;
        if rows == 0 {
            return Err(self.with_example("there is no board in it".into()));
        }
        if self.alphabet.is_square && rows < columns {
            let reason = format!("the board must be square, but it ends with {rows} rows of {columns} cells");
            return Err(self.with_example(reason));
        }
        if self.may_have_blank_cells() {
            return Err(format!("the board may be {rows}×{columns} and full, or larger"));
        }
        Ok((rows, columns))
    }

    fn may_have_blank_cells(&self) -> bool {
        self.has_gaps && !self.marks.has_empty_mark()
    }

    fn refuse(&self, line: usize, mut reason: String) -> ReadError {
        if self.may_have_blank_cells() {
            reason.push_str("; white space is no cell: write '.' for each empty cell, or line the rows up");
        }
        ReadError::at(line, reason)
    }

    fn with_example(&self, reason: String) -> String {
        format!("{reason}; write it like {}", self.alphabet.example)
    }
}
