//! N queens.
//!
//! Place n queens on an n×n board with no two on a row, column or diagonal. Some may stand already, and
//! some squares may be forbidden.
//!
//! The search goes row by row, and advances many partial boards at once in vector lanes. A free board of
//! side 14 or more is counted many times faster, by joining the queens on black squares with those on white ones.
//!
//! That is a [`Board`]. To find a solution of one that is too large to list, make a [`Puzzle`]. With [`Regions`] the
//! rules are those of LinkedIn's Queens, and a [`RegionBoard`] counts and lists.
//!
//! ```
//! use puzzled::Square;
//! use puzzled::queens::Board;
//!
//! assert_eq!(Board::free(8)?.solution_count()?, 92);
//! assert_eq!(Board::unique(8)?.solution_count()?, 12);
//!
//! let nauck = Board::new(8, &[Square::new(4, 1), Square::new(3, 3)], &[])?;
//! let solutions: Vec<_> = nauck.solutions().map(|solution| solution.to_string()).collect();
//! assert_eq!(solutions, ["4 0 7 3 1 6 2 5", "4 6 0 3 1 7 5 2"]);
//! # Ok::<(), puzzled::queens::Error>(())
//! ```

mod answers;
mod count;
mod cover;
mod csplib;
mod exact;
mod find;
mod lanes;
mod list;
mod meet;
mod partial;
mod plan;
mod puzzle;
mod region_board;
mod regions;
mod setup;
mod symmetric;

pub use answers::{Eighths, Solution};
use fearless_simd::Level;
pub use find::{FindError, Found, Method};
pub(crate) use find::{Finder, Progress};
pub(crate) use plan::Plan;
pub use puzzle::{MAX_SOLVE_SIDE, Puzzle};
pub(crate) use region_board::REGION_COUNT_PLAN;
pub use region_board::RegionBoard;
pub use regions::{MAX_REGION_SIDE, Regions};
pub use setup::Setup;

use super::Square;
use crate::work::{
    Divisible, Drawable, Job, ListJob, Sampler, Shard,
    job::{self, Counted, Listed},
    tree,
};

/// The largest board that can be listed.
pub const MAX_LIST_SIDE: u32 = 32;
/// The largest board that can be counted. Its count fits 64 bits.
pub const MAX_COUNT_SIDE: u32 = 28;

/// Why a board is refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("n is {n}, but must be 1 to {limit}")]
    Side { n: u32, limit: u32 },
    #[error("the queen on {square} is off the {n}×{n} board")]
    QueenOffBoard { square: Square, n: u32 },
    #[error("the forbidden square {square} is off the {n}×{n} board")]
    ForbiddenOffBoard { square: Square, n: u32 },
    #[error("two queens stand on {0}")]
    SharedSquare(Square),
    #[error("the queens on {0} and {1} attack each other")]
    Attack(Square, Square),
    #[error("the queens on {0} and {1} touch")]
    Touch(Square, Square),
    #[error("the queens on {0} and {1} are both in region '{2}'")]
    SharedRegion(Square, Square, String),
    #[error("the queen on {0} stands on a forbidden square")]
    OnForbidden(Square),
    #[error("shard {0} of a unique count is no whole number of solutions; use count_eighths")]
    ShardOfUnique(Shard),
}

/// A bit set of columns for each row.
type Rows = [u32; MAX_LIST_SIDE as usize];

/// A board to complete.
#[derive(Clone, Debug)]
pub struct Board {
    n: usize,
    /// Where each row's queen may stand. Squares that placed queens attack are already out.
    allowed: Rows,
    placed_rows: u32,
    placed_columns: u32,
    unique: bool,
    level: Level,
}

impl Board {
    /// An empty board.
    pub fn free(n: u32) -> Result<Self, Error> {
        Self::new(n, &[], &[])
    }

    /// An empty board, on which solutions that differ by a rotation or reflection are one. Its list has
    /// the least solution of each such class.
    pub fn unique(n: u32) -> Result<Self, Error> {
        Ok(Self { unique: true, ..Self::free(n)? })
    }

    /// A board with queens already placed, and squares where none may stand.
    pub fn new(n: u32, placed: &[Square], forbidden: &[Square]) -> Result<Self, Error> {
        check_side(n, MAX_LIST_SIDE)?;
        let mut allowed = Rows::default();
        allowed[..n as usize].fill(u32::MAX >> (32 - n));
        for &square in forbidden {
            if !square.is_within(n, n) {
                return Err(Error::ForbiddenOffBoard { square, n });
            }
            allowed[square.row as usize] &= !(1 << square.column);
        }

        let mut placed_rows = 0;
        let mut placed_columns = 0;
        for (index, &square) in placed.iter().enumerate() {
            if !square.is_within(n, n) {
                return Err(Error::QueenOffBoard { square, n });
            }
            if let Some(&other) = placed[..index].iter().find(|&&other| attacks(other, square)) {
                return Err(if other == square { Error::SharedSquare(square) } else { Error::Attack(other, square) });
            }
            let column = 1u32 << square.column;
            if allowed[square.row as usize] & column == 0 {
                return Err(Error::OnForbidden(square));
            }
            for (row, allowed) in (0..n).zip(&mut allowed) {
                let apart = row.abs_diff(square.row);
                *allowed &= if apart == 0 { column } else { !(column | column << apart | column >> apart) };
            }
            placed_rows |= 1 << square.row;
            placed_columns |= column;
        }
        Ok(Self { n: n as usize, allowed, placed_rows, placed_columns, unique: false, level: Level::new() })
    }

    /// Uses these vector instructions instead of the processor's best, to test or time them.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The side of the board.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of rows without a placed queen.
    fn open_rows(&self) -> usize {
        self.n - self.placed_rows.count_ones() as usize
    }

    fn is_free(&self) -> bool {
        self.allowed[..self.n].iter().all(|columns| columns.count_ones() as usize == self.n)
    }

    /// Numbers that tell this board from any that is searched differently, for the fingerprint in a token.
    pub(crate) fn identity(&self) -> impl Iterator<Item = u32> {
        [self.n as u32, self.unique.into(), self.placed_rows].into_iter().chain(self.allowed)
    }

    /// The number of solutions. The side must be at most [`MAX_COUNT_SIDE`].
    pub fn solution_count(&self) -> Result<u64, Error> {
        Ok(self.count(Shard::WHOLE)?.whole())
    }

    /// The solutions in lexicographic order. They are found as they are taken.
    pub fn solutions(&self) -> impl Iterator<Item = Solution> + use<> {
        job::records(self.divisible_list(), self.n, Solution::from_record)
    }

    /// `size` different solutions chosen uniformly at random, in order, or all if there are no more. The same
    /// seed gives the same ones. On a free board each takes seconds for a side of 18, and far longer for a larger one.
    pub fn sample(&self, size: u64, seed: u64) -> impl Iterator<Item = Solution> + use<> {
        let sample = Sampler::new(self.divisible_list(), size, seed).take_on_this_thread();
        job::records(sample, self.n, Solution::from_record)
    }

    /// The job that counts one shard of the solutions. The counts of all shards add up to the whole count.
    ///
    /// A [unique](Self::unique) board is refused unless the shard is [`Shard::WHOLE`]: see [`count_eighths`].
    pub fn count(&self, shard: Shard) -> Result<impl Job<Output = u64> + use<>, Error> {
        let answer: fn(u64) -> u64 = match (self.unique, shard) {
            (false, _) => |solutions| solutions,
            (true, Shard::WHOLE) => |eighths| eighths / 8,
            (true, _) => return Err(Error::ShardOfUnique(shard)),
        };
        Ok(Counted { count: self.divisible_count(shard)?, answer })
    }

    /// The job that lists the solutions in lexicographic order. A record is n bytes: the column of each
    /// row's queen.
    pub fn list(&self) -> impl ListJob<Output = Vec<u8>> + use<> {
        Listed(self.divisible_list())
    }

    /// On a unique board the sum is in eighths, whatever the shard. Tokens hold it so.
    pub(crate) fn divisible_count(&self, shard: Shard) -> Result<impl Divisible<Output = u64> + use<>, Error> {
        self.planned_count(Plan::all(self, shard != Shard::WHOLE)[0], shard)
    }

    pub(crate) fn planned_count(
        &self,
        plan: Plan,
        shard: Shard,
    ) -> Result<impl Divisible<Output = u64> + use<>, Error> {
        check_side(self.n as u32, MAX_COUNT_SIDE)?;
        Ok(plan.count(self, shard))
    }

    pub(crate) fn divisible_list(&self) -> impl Drawable<Output = Vec<u8>> + use<> {
        tree::List(list::Lister::new(self.clone()))
    }
}

/// Counts one shard of the solutions of [`Board::unique`].
///
/// The up to eight rotations and reflections of a solution can fall in different shards, so a shard holds
/// no whole number of unique solutions. The sum of all shards does.
///
/// ```
/// use puzzled::{Shard, queens};
///
/// let parts = Shard::all(3).map(|shard| queens::count_eighths(8, shard));
/// assert_eq!(parts.sum::<Result<queens::Eighths, _>>()?.solutions(), Some(12));
/// # Ok::<(), queens::Error>(())
/// ```
pub fn count_eighths(n: u32, shard: Shard) -> Result<Eighths, Error> {
    check_side(n, MAX_COUNT_SIDE)?;
    Ok(Counted { count: Board::unique(n)?.divisible_count(shard)?, answer: Eighths }.whole())
}

pub(crate) fn check_side(n: u32, limit: u32) -> Result<(), Error> {
    if (1..=limit).contains(&n) { Ok(()) } else { Err(Error::Side { n, limit }) }
}

fn attacks(a: Square, b: Square) -> bool {
    let rows = a.row.abs_diff(b.row);
    let columns = a.column.abs_diff(b.column);
    rows == 0 || columns == 0 || rows == columns
}
