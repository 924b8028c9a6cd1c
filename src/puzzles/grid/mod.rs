//! Splits the text of a board into rows of labelled cells. Each puzzle says what the labels mean.
//!
//! - Rows are separated by line ends or `/`.
//! - Cells stand side by side, one character each. Or they are separated by spaces or commas, and then
//!   a label may be longer, like `10`.
//! - The grid may be a JSON or Python list of rows, each a string or a list.
//! - Any of these may stand in a Markdown fence.

mod list;

/// The label of a cell that holds only white space, or nothing at all.
pub(crate) const BLANK: &str = " ";

/// Why some text is no grid of any puzzle.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The text has far more cells than the puzzle's largest board.
    #[error("the grid has more than {0} cells")]
    TooLarge(usize),
    /// The text starts as a list, but is not a list of rows.
    #[error("the list of rows needs {expected} at character {position} (from 0), like [\"AB\", \"CD\"]")]
    List {
        /// What should have come next.
        expected: &'static str,
        /// Where, in characters from the list's first bracket.
        position: usize,
    },
    /// A label of several characters has punctuation, which is more likely what is left of some other syntax.
    #[error("'{0}' is no label: one of several characters has only letters, digits, '-' and '.'")]
    Label(String),
}

/// What the reader must know of a puzzle.
pub(crate) struct Reader {
    /// A character that separates rows as `/` does.
    pub row_separator: Option<char>,
    /// Reading stops at this many cells, which bounds its memory.
    pub max_cells: usize,
}

/// The ways in which the text of a row divides into cells.
#[derive(Clone, Copy, PartialEq)]
enum Split {
    /// At commas, or at white space if the row has no comma.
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
        let from_lines = || {
            let lines = text.split(|c| matches!(c, '\n' | '\r' | '/') || Some(c) == self.row_separator);
            self.split(lines.filter(|line| !line.is_empty()), &check)
        };
        if !text.trim_start().starts_with(['[', '(']) {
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
        let attempt = |split| {
            let mut grid = Grid::new(self.max_cells);
            rows.clone().try_for_each(|row| grid.push_row(row, split))?;
            check(&grid).map(|()| grid)
        };
        let side_by_side =
            || attempt(Split::Characters).or_else(|error| attempt(Split::CharactersAndBlanks).or(Err(error)));
        let has_separator = |row: &str| row.is_empty() || row.contains(|c: char| c == ',' || c.is_whitespace());
        if rows.clone().map(str::trim).all(has_separator) {
            attempt(Split::Separated).or_else(|error| side_by_side().or(Err(error)))
        } else {
            side_by_side()
        }
    }
}

/// The start of some text from the caller, made safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(20).flat_map(char::escape_debug).collect()
}

/// The text inside a Markdown fence, or all of it if there is none.
fn without_fence(text: &str) -> &str {
    let inside = |fence| {
        let inner = text.trim().strip_prefix(fence)?.strip_suffix(fence)?.trim_matches(['`', '~']);
        // The rest of the opening line names a language.
        Some(inner.split_once(['\n', '\r']).map_or(inner, |(_, rows)| rows))
    };
    inside("```").or_else(|| inside("~~~")).unwrap_or(text)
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
    fn new(max_cells: usize) -> Self {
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

    fn push_row(&mut self, row: &str, split: Split) -> Result<(), Error> {
        let before = self.cells();
        match split {
            Split::Separated if row.contains(',') => row.split(',').try_for_each(|label| self.push_label(label))?,
            Split::Separated => row.split_whitespace().try_for_each(|label| self.push_label(label))?,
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

    fn push_label(&mut self, label: &str) -> Result<(), Error> {
        let label = label.trim();
        let is_syntax = |c: char| c.is_whitespace() || c.is_ascii_punctuation() && !matches!(c, '-' | '.');
        if label.len() > 1 && label.contains(is_syntax) {
            return Err(Error::Label(excerpt(label)));
        }
        self.text.push_str(if label.is_empty() { BLANK } else { label });
        self.end_cell()
    }

    fn end_cell(&mut self) -> Result<(), Error> {
        self.label_edges.push(self.text.len());
        if self.cells() > self.max_cells { Err(Error::TooLarge(self.max_cells)) } else { Ok(()) }
    }

    fn end_row(&mut self) -> Result<(), Error> {
        self.row_ends.push(self.cells());
        if self.row_ends.len() > self.max_cells { Err(Error::TooLarge(self.max_cells)) } else { Ok(()) }
    }
}
