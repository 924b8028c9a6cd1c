//! Text from a user: its lines, and why it is refused.

mod lines;

use std::{fmt::Display, io};

pub(crate) use lines::{Lines, MAX_BYTES, is_fence, without_fence};

/// Why no board was read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The input itself failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The text shows no board, or could show more than one.
    #[error("{}{reason}", line.map(|line| format!("line {line}: ")).unwrap_or_default())]
    Invalid {
        /// The line at fault, from 1, if one is.
        line: Option<usize>,
        /// What is wrong, in words for whoever wrote the text.
        reason: String,
    },
}

impl ReadError {
    pub(crate) fn new(reason: impl Display) -> Self {
        Self::Invalid { line: None, reason: reason.to_string() }
    }

    pub(crate) fn at(line: usize, reason: impl Display) -> Self {
        Self::Invalid { line: Some(line), reason: reason.to_string() }
    }
}

/// Serde's own words for bad syntax, like "expected ident", do not say what was wanted.
pub(crate) fn json_error(error: &serde_json::Error) -> String {
    if error.is_data() { error.to_string() } else { format!("this is not valid JSON: {error}") }
}
