//! Sliding-block puzzles: blocks of any shape on any board, with walls, gates and goals for several blocks.
//!
//! ```
//! use puzzled::{Resources, sliding::{Metric, Puzzle, Setup}};
//!
//! let pennant = "AABB/AACC/DE../FGHH/FGII\n\n..../..../..../AA../AA..";
//! let puzzle = Puzzle::new(Setup::read(pennant)?)?;
//! let moves = puzzle.solve(Metric::Moves, Resources::default())?.expect("it has a solution");
//! assert_eq!(moves.len(), 59);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Every search is breadth-first. A position is packed into a key of a few words (`key.rs`), and the positions at one
//! distance are a level (`level.rs`). `moves/` finds the neighbours of a few hundred positions at a time, and
//! `breadth_first.rs` makes them into the next level on all threads.

mod bits;
mod breadth_first;
mod classes;
mod error;
mod explore;
mod key;
mod key_set;
mod level;
mod moves;
mod outbox;
mod positions;
mod puzzle;
mod read;
mod replay;
mod solve;

pub(crate) use self::{
    breadth_first::{Progress, Run},
    explore::Exploration,
    positions::Positions,
};
pub use self::{
    error::{Error, OutOfMemory},
    explore::{Extent, Keep},
    positions::Position,
    puzzle::{Axis, Block, Puzzle, Setup},
    replay::Move,
};
pub use super::klotski::{MAX_LABEL_BYTES, Metric};

/// The most rows, and the most columns.
pub const MAX_SIDE: u32 = 32;
/// The most blocks on a board.
pub const MAX_BLOCKS: usize = 255;
/// The longest text of a puzzle. The largest board with the longest labels fits it.
pub const MAX_TEXT_BYTES: usize = 256 * 1024;
