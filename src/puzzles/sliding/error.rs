//! Why a setup is no puzzle, and why a search has no answer.

use super::{MAX_BLOCKS, MAX_LABEL_BYTES, MAX_SIDE, Progress};
use crate::Square;

/// Why a [`Setup`](super::Setup) is no puzzle. Labels are cut short and escaped.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("the board has {rows} rows and {columns} columns, but each must be 1 to {MAX_SIDE}")]
    Size { rows: u32, columns: u32 },
    #[error("there are {0} blocks, but there must be 1 to {MAX_BLOCKS}")]
    BlockCount(usize),
    #[error("the label '{0}' must have 1 to {MAX_LABEL_BYTES} bytes")]
    LabelLength(String),
    #[error("two blocks have the label '{0}'")]
    SameLabel(String),
    #[error("block '{0}' has no cells")]
    NoCells(String),
    #[error("{what} is off the board at {square}")]
    OffBoard { what: String, square: Square },
    #[error("{what} and {other} are both on {square}")]
    Overlap { what: String, other: String, square: Square },
    #[error("block '{label}' is on the gate at {square}, which only a block that the goal names may enter")]
    OnGate { label: String, square: Square },
    #[error("blocks '{0}' and '{1}' are of one kind, so they must have the same shape and axis")]
    MixedKind(String, String),
    #[error("there is no goal: after the start, write a blank line and a grid that shows where some blocks must end")]
    NoGoal,
}

/// A search needed more memory than it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the search outgrew its memory at depth {depth}, after {positions} positions")]
pub struct OutOfMemory {
    /// In solving, no solution is this short or shorter. In exploring, all positions up to this distance were seen.
    pub depth: u32,
    /// How many positions it had seen.
    pub positions: u64,
}

impl From<Progress> for OutOfMemory {
    fn from(Progress { depth, positions }: Progress) -> Self {
        Self { depth, positions }
    }
}
