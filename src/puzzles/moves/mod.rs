//! Chess move combinations.
//!
//! Each rook, bishop and queen picks a destination on one of its lines, or stays. All set off together
//! and advance one square a second. A combination is valid if no square ever holds two pieces at a
//! whole second.
//!
//! Validity is pairwise, and a piece has at most 60 moves. So each move has a bit set of every other
//! piece's compatible moves, and the search is a series of ANDs.
//!
//! ```
//! use puzzled::Square;
//! use puzzled::moves::{Kind, Piece, Position};
//!
//! let queen = Piece { kind: Kind::Queen, square: Square::new(4, 6) };
//! let bishop = Piece { kind: Kind::Bishop, square: Square::new(2, 3) };
//! let position = Position::new(8, vec![queen, bishop])?;
//! assert_eq!(position.combination_count(), 281);
//!
//! let first = position.combinations().next().unwrap();
//! assert!(first.destinations().eq([Square::new(0, 2), Square::new(0, 1)]));
//! # Ok::<(), puzzled::moves::Error>(())
//! ```

mod count;
mod list;
mod pairs;
mod read;

use std::fmt;

use fearless_simd::Level;

use super::Square;
use crate::work::{
    Divisible, Drawable, Job, ListJob, Sampler, Shard,
    job::{self, Counted, Listed},
    tree,
};

/// The most pieces in a position.
pub const MAX_PIECES: usize = 10;
/// The longest side of a board.
pub const MAX_SIDE: u32 = 16;
/// The side of a chess board.
pub const DEFAULT_SIDE: u32 = 8;
/// Names the way that counts divide into shards and tokens. Any change to their tree or its units needs a new name.
pub(crate) const COUNT_PLAN: &str = "twin classes 1";

/// How a piece moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Rook,
    Bishop,
    Queen,
}

/// A piece on its starting square.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Piece {
    pub kind: Kind,
    pub square: Square,
}

/// Why pieces make no position.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the side is {0}, but must be 1 to {MAX_SIDE}")]
    Side(u32),
    #[error("there are {0} pieces, but must be 1 to {MAX_PIECES}")]
    PieceCount(usize),
    #[error("{square} is off the {side}×{side} board")]
    OffBoard { index: usize, square: Square, side: u32 },
    #[error("two pieces stand on {square}")]
    SharedSquare { index: usize, square: Square },
}

/// Pieces on distinct squares of a square board.
#[derive(Clone, Debug)]
pub struct Position {
    side: u32,
    pieces: Vec<Piece>,
    level: Level,
}

impl Position {
    /// These pieces on a board of this side. They must be on distinct squares of it.
    pub fn new(side: u32, pieces: Vec<Piece>) -> Result<Self, Error> {
        if !(1..=MAX_SIDE).contains(&side) {
            return Err(Error::Side(side));
        }
        if !(1..=MAX_PIECES).contains(&pieces.len()) {
            return Err(Error::PieceCount(pieces.len()));
        }
        for (index, &Piece { square, .. }) in pieces.iter().enumerate() {
            if !square.is_within(side, side) {
                return Err(Error::OffBoard { index, square, side });
            }
            if pieces[..index].iter().any(|earlier| earlier.square == square) {
                return Err(Error::SharedSquare { index, square });
            }
        }
        Ok(Self { side, pieces, level: Level::new() })
    }

    /// Uses these vector instructions instead of the processor's best, to test or time them.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The side of the board.
    pub fn side(&self) -> u32 {
        self.side
    }

    /// The pieces, in the order given.
    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// The number of valid combinations.
    pub fn combination_count(&self) -> u64 {
        self.count(Shard::WHOLE).whole()
    }

    /// The valid combinations, by the first piece's destination in row-major order, then the second's, and so
    /// on. They are found as they are taken.
    pub fn combinations(&self) -> impl Iterator<Item = Combination> + use<> {
        self.combinations_of(self.divisible_list())
    }

    /// `size` different combinations chosen uniformly at random, in order, or all if there are no more. The same
    /// seed gives the same ones.
    pub fn sample(&self, size: u64, seed: u64) -> impl Iterator<Item = Combination> + use<> {
        self.combinations_of(Sampler::new(self.divisible_list(), size, seed).take_on_this_thread())
    }

    fn combinations_of<L: Divisible<Output = Vec<u8>>>(&self, list: L) -> impl Iterator<Item = Combination> + use<L> {
        let side = self.side as u8;
        job::records(list, self.pieces.len(), move |record| Combination::from_record(record, side))
    }

    /// The job that counts one shard of the valid combinations. The counts of all shards add up to the whole count.
    pub fn count(&self, shard: Shard) -> impl Job<Output = u64> + use<> {
        Counted { count: self.divisible_count(shard), answer: |combinations| combinations }
    }

    /// The job that lists the [combinations](Self::combinations). A record is one byte a piece: its destination
    /// as `row * side + column`.
    pub fn list(&self) -> impl ListJob<Output = Vec<u8>> + use<> {
        Listed(self.divisible_list())
    }

    pub(crate) fn divisible_count(&self, shard: Shard) -> impl Divisible<Output = u64> + use<> {
        tree::Count::new(count::Counter::new(self), shard)
    }

    pub(crate) fn divisible_list(&self) -> impl Drawable<Output = Vec<u8>> + use<> {
        tree::List(list::Lister::new(self))
    }
}

/// A destination for each piece, such that no two pieces collide.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Combination {
    record: [u8; MAX_PIECES],
    pieces: u8,
    side: u8,
}

impl Combination {
    fn from_record(bytes: &[u8], side: u8) -> Self {
        let mut record = [0; _];
        record[..bytes.len()].copy_from_slice(bytes);
        Self { record, pieces: bytes.len() as u8, side }
    }

    /// Where each piece goes, in the order of [`Position::pieces`].
    pub fn destinations(&self) -> impl ExactSizeIterator<Item = Square> + use<> {
        let Self { record, pieces, side } = *self;
        record.into_iter().take(pieces.into()).map(move |byte| Square::new((byte / side).into(), (byte % side).into()))
    }
}

impl fmt::Debug for Combination {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.destinations()).finish()
    }
}
