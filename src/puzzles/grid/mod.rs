//! Splits the text of a board into rows of labelled cells. Each puzzle says what the labels mean.
//!
//! - Rows are separated by line ends or `/`.
//! - Cells stand side by side, one character each. Or they are separated by spaces, commas or semicolons,
//!   and then a label may be longer, like `10`.
//! - The grid may be a JSON or Python list of rows, each a string or a list.
//! - Any of these may stand in a Markdown fence.
//!
//! A puzzle whose cells have fixed meanings lists them in an [`Alphabet`]. One whose labels are the user's own
//! gets them from a [`Reader`].

mod alphabet;
mod labels;
mod list;
mod literal;
mod marks;
mod row;

pub(crate) use alphabet::{Alphabet, Meaning};
pub(crate) use labels::{Grid, Reader};
pub(crate) use literal::Parser;
pub(crate) use marks::Marks;
pub(crate) use row::only_row;

use crate::input::ReadError;

const ROW_SEPARATOR: char = '/';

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
    #[error("'{0}' is no label: a label longer than one character may hold only letters, digits, '-' and '.'")]
    Label(String),
    /// A label is what a program writes in place of a number, such as `NaN`.
    #[error("'{0}' stands for a missing or broken number, and is no label")]
    NotANumber(String),
    /// One label is the full-width form of another.
    #[error("'{0}' and '{1}' may be one label or two: write both alike, or change one")]
    MixedWidths(String, String),
    /// The text has a line that starts with `//`.
    #[error("a line that starts with // is no row: remove the comment")]
    Comment,
    /// The list of rows is part of a program, as in `board = [[…]]` or `array([[…]])`.
    #[error("there is code around the list of rows: give only the list, from [[ to ]]")]
    Code,
}

impl Error {
    /// Gives the line and the character of an error in `text`, and a form that would work.
    pub(crate) fn in_text(self, text: &str, example: &str) -> ReadError {
        let Self::List { expected, position } = self else {
            return ReadError::new(format_args!("{self}; write it like {example}"));
        };
        let rest = text.char_indices().nth(position).map_or("", |(offset, _)| &text[offset..]).trim_start();
        let before = &text[..text.len() - rest.len()];
        let character = before.chars().rev().take_while(|&character| character != '\n').count() + 1;
        let found = rest.lines().next().map_or("ends".into(), |rest| format!("has \"{}\"", excerpt(rest)));
        let reason =
            format!("the text needs {expected} at character {character}, but {found}; write it like {example}");
        ReadError::at(before.matches('\n').count() + 1, reason)
    }
}

/// The start of some text from the caller, made safe to print.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(20).flat_map(char::escape_debug).collect()
}

pub(crate) fn is_list(text: &str) -> bool {
    text.trim_start().starts_with(['[', '('])
}

fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with("//")
}
