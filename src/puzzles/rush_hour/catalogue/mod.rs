//! Every puzzle worth playing.
//!
//! `order.rs` divides the boards by the cars that each line holds, and `seeds.rs` finds positions from which to
//! search each cluster. `judge.rs` finds a cluster's hardest position, and whether it needs all its cars and walls.

mod judge;
mod list;
mod order;
mod puzzle;
mod seeds;

use std::ops::RangeInclusive;

use fearless_simd::Level;
pub use puzzle::Puzzle;

use super::{Error, MAX_SIDE, MAX_WALLS, MIN_SIDE};
use crate::work::{
    ListJob,
    job::{Listed, records},
};

/// The puzzles worth playing on boards of one side, as Michael Fogleman's database defines them: the hardest position
/// of each cluster, if taking away any one car or wall would shorten its solution.
///
/// ```
/// use puzzled::rush_hour::Catalogue;
///
/// let hardest = Catalogue::new(5, 0)?.puzzles().map(|puzzle| puzzle.moves).max();
/// assert_eq!(hardest, Some(20));
/// # Ok::<(), puzzled::rush_hour::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Catalogue {
    side: usize,
    walls: usize,
    moves: RangeInclusive<u32>,
    level: Level,
}

impl Catalogue {
    /// The catalogue of boards with this side, and at most this many walls.
    pub fn new(side: u32, walls: u32) -> Result<Self, Error> {
        if !(MIN_SIDE..=MAX_SIDE).contains(&side) {
            return Err(Error::Side(side));
        }
        if walls > MAX_WALLS {
            return Err(Error::Walls(walls));
        }
        Ok(Self { side: side as usize, walls: walls as usize, moves: 0..=u32::MAX, level: Level::new() })
    }

    /// Only the puzzles whose shortest solution has this many moves. They keep their order and their shards.
    pub fn with_moves(self, moves: RangeInclusive<u32>) -> Self {
        Self { moves, ..self }
    }

    /// The same catalogue, searched with these vector instructions, so that tests can try each width.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The puzzles, in the catalogue's order. Each is found when it is taken.
    pub fn puzzles(&self) -> impl Iterator<Item = Puzzle> + use<> {
        records(self.divisible_list(), self.record_bytes(), Puzzle::from_record)
    }

    /// The puzzles as packed records: a byte for the moves, one for each cell, and four for the positions, little-endian.
    pub fn list(&self) -> impl ListJob<Output = Vec<u8>> + use<> {
        Listed(self.divisible_list())
    }

    /// The size of a packed record.
    pub fn record_bytes(&self) -> usize {
        puzzle::NUMBER_BYTES + self.side * self.side
    }

    pub(crate) fn divisible_list(&self) -> list::List {
        list::List::new(self.clone())
    }

    /// What tells this catalogue from others, for its tokens.
    pub(crate) fn identity(&self) -> impl Iterator<Item = u32> + use<> {
        [self.side as u32, self.walls as u32, *self.moves.start(), *self.moves.end()].into_iter()
    }
}
