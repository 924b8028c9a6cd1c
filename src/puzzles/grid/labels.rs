//! Grids whose labels are the user's own, and may be longer than a character.

use std::collections::HashSet;

use super::{BLANK, Error, ROW_SEPARATOR, excerpt, is_comment, is_list, list, row::fields};
use crate::input::without_fence;

/// What the reader must know of a puzzle.
pub(crate) struct Reader {
    /// A character that separates rows as `/` does.
    pub row_separator: Option<char>,
    /// The number of cells in a row. Blanks after these are padding.
    pub columns: usize,
    /// Reading stops at this many cells, which bounds its memory.
    pub max_cells: usize,
}

/// The ways in which the text of a row divides into cells.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    /// At commas or semicolons, or at white space if the row has neither.
    Separated,
    /// Each character is a cell, and white space is only layout.
    Characters,
    /// Each character is a cell, and white space is a blank one.
    CharactersAndBlanks,
}

impl Reader {
    /// Reads a grid whose size passes `check`.
    ///
    /// The size settles what the text alone cannot, such as whether `10 11` is two cells, four, or five.
    /// If no way of splitting passes, the error is that of the way which the text looks most like.
    pub fn read<E: From<Error>>(&self, text: &str, check: impl Fn(&Grid) -> Result<(), E>) -> Result<Grid, E> {
        let text = without_fence(text.strip_prefix('\u{FEFF}').unwrap_or(text));
        let grid = self.read_rows(text, check).map_err(|error| stray_syntax(text).map_or(error, E::from))?;
        grid.check_widths()?;
        Ok(grid)
    }

    fn read_rows<E: From<Error>>(&self, text: &str, check: impl Fn(&Grid) -> Result<(), E>) -> Result<Grid, E> {
        let from_lines = || {
            let lines = text.split(|c| matches!(c, '\n' | '\r' | ROW_SEPARATOR) || Some(c) == self.row_separator);
            self.split(lines.filter(|line| !line.is_empty()), &check)
        };
        if !is_list(text) {
            return from_lines();
        }
        let from_list = || match list::parse(text.trim(), self.max_cells)? {
            list::Rows::Strings(rows) => self.split(rows.iter().map(String::as_str), &check),
            list::Rows::Cells(grid) => check(&grid).map(|()| grid),
        };
        // A bracket can also be the label of the first cell.
        from_list().or_else(|error| from_lines().or(Err(error)))
    }

    fn split<'a, E: From<Error>>(
        &self,
        rows: impl Iterator<Item = &'a str> + Clone,
        check: impl Fn(&Grid) -> Result<(), E>,
    ) -> Result<Grid, E> {
        let cells = |split| {
            let mut grid = Grid::new(self.max_cells);
            rows.clone().try_for_each(|row| grid.push_row(row, split)).map(|()| grid)
        };
        let checked = |grid| check(&grid).map(|()| grid);
        let attempt = |split| checked(cells(split)?);
        let unpadded = |split| checked(cells(split).ok()?.without_padding(self.columns)?).ok();
        let side_by_side =
            || attempt(Split::Characters).or_else(|error| attempt(Split::CharactersAndBlanks).or(Err(error)));
        let has_separator =
            |row: &str| row.is_empty() || row.contains(|c: char| matches!(c, ',' | ';') || c.is_whitespace());
        let as_written = if rows.clone().map(str::trim).all(has_separator) {
            attempt(Split::Separated).or_else(|error| side_by_side().or(Err(error)))
        } else {
            side_by_side()
        };
        as_written
            .or_else(|error| [Split::Separated, Split::CharactersAndBlanks].into_iter().find_map(unpadded).ok_or(error))
    }
}

/// A comment, code or a field like `n/a` makes rows of the wrong length, which would be a poor way to say so.
fn stray_syntax(text: &str) -> Option<Error> {
    let mut lines = text.trim().lines();
    if lines.clone().any(is_comment) {
        return Some(Error::Comment);
    }
    if !is_list(text) && text.contains("[[") {
        return Some(Error::Code);
    }
    if is_list(text) || lines.clone().count() == 1 {
        return None;
    }
    let has_slash = |field: &&str| field.trim_matches(ROW_SEPARATOR).contains(ROW_SEPARATOR);
    lines.find_map(|line| fields(line)?.find(has_slash)).map(|field| Error::Label(excerpt(field)))
}

/// The ASCII character, if this is its full-width form, as East Asian keyboards type it.
fn narrow(character: char) -> char {
    match character {
        '！'..='～' => char::from((u32::from(character) - u32::from('！')) as u8 + b'!'),
        _ => character,
    }
}

/// Rows of labelled cells. The rows may differ in length.
pub(crate) struct Grid {
    /// Every label, back to back.
    text: String,
    /// Where each label starts in `text`, and where the last one ends.
    label_edges: Vec<usize>,
    /// The number of cells up to the end of each row.
    row_ends: Vec<usize>,
    max_cells: usize,
}

impl Grid {
    pub(super) fn new(max_cells: usize) -> Self {
        // Small boards are read in bulk, and should not pay for growing.
        let mut label_edges = Vec::with_capacity(32);
        label_edges.push(0);
        Self { text: String::with_capacity(64), label_edges, row_ends: Vec::with_capacity(8), max_cells }
    }

    /// The number of cells in all rows.
    pub fn cells(&self) -> usize {
        self.label_edges.len() - 1
    }

    /// The number of cells in each row.
    pub fn row_lengths(&self) -> impl ExactSizeIterator<Item = usize> {
        let start = |row: usize| row.checked_sub(1).map_or(0, |above| self.row_ends[above]);
        self.row_ends.iter().enumerate().map(move |(row, end)| end - start(row))
    }

    /// The label of a cell, counted from 0 in reading order.
    pub fn label(&self, cell: usize) -> &str {
        &self.text[self.label_edges[cell]..self.label_edges[cell + 1]]
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Vec<&str>> {
        let mut labels = (0..self.cells()).map(|cell| self.label(cell));
        self.row_lengths().map(move |len| labels.by_ref().take(len).collect())
    }

    /// The grid without its blank rows, and without the blanks that editors and spreadsheets leave after a row.
    /// `None` if all rows start with a blank, since the padding may then be on that side.
    fn without_padding(&self, columns: usize) -> Option<Self> {
        self.rows().find(|row| row[0] != BLANK)?;
        let mut grid = Self::new(self.max_cells);
        for row in self.rows() {
            let Some(last) = row.iter().rposition(|&label| label != BLANK) else { continue };
            row.iter().take(columns.max(last + 1)).try_for_each(|label| grid.push_label(label)).ok()?;
            grid.end_row().ok()?;
        }
        Some(grid)
    }

    fn check_widths(&self) -> Result<(), Error> {
        if self.text.is_ascii() {
            return Ok(());
        }
        let labels = || (0..self.cells()).map(|cell| self.label(cell));
        let all: HashSet<_> = labels().collect();
        for wide in labels().filter(|label| label.chars().any(|character| narrow(character) != character)) {
            if let Some(twin) = all.get(wide.chars().map(narrow).collect::<String>().as_str()) {
                return Err(Error::MixedWidths(excerpt(wide), excerpt(twin)));
            }
        }
        Ok(())
    }

    fn push_row(&mut self, row: &str, split: Split) -> Result<(), Error> {
        let before = self.cells();
        match split {
            Split::Separated => match fields(row) {
                Some(mut labels) => labels.try_for_each(|label| self.push_label(label))?,
                None => row.split_whitespace().try_for_each(|label| self.push_label(label))?,
            },
            Split::Characters | Split::CharactersAndBlanks => {
                for character in row.chars() {
                    if !character.is_whitespace() {
                        self.text.push(character);
                        self.end_cell()?;
                    } else if split == Split::CharactersAndBlanks {
                        self.push_label(BLANK)?;
                    }
                }
            }
        }
        if self.cells() > before { self.end_row() } else { Ok(()) }
    }

    pub(super) fn push_label(&mut self, label: &str) -> Result<(), Error> {
        let label = label.trim();
        let is_syntax = |c: char| c.is_whitespace() || c.is_ascii_punctuation() && !matches!(c, '-' | '.');
        if label.len() > 1 && label.contains(is_syntax) {
            return Err(Error::Label(excerpt(label)));
        }
        if matches!(label, "NaN" | "nan" | "inf" | "-inf" | "Infinity" | "-Infinity") {
            return Err(Error::NotANumber(label.into()));
        }
        self.text.push_str(if label.is_empty() { BLANK } else { label });
        self.end_cell()
    }

    fn end_cell(&mut self) -> Result<(), Error> {
        self.label_edges.push(self.text.len());
        if self.cells() > self.max_cells { Err(Error::TooLarge(self.max_cells)) } else { Ok(()) }
    }

    pub(super) fn end_row(&mut self) -> Result<(), Error> {
        self.row_ends.push(self.cells());
        if self.row_ends.len() > self.max_cells { Err(Error::TooLarge(self.max_cells)) } else { Ok(()) }
    }
}
