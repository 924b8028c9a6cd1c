//! N queens.
//!
//! Place n queens on an n×n board with no two on a row, column or diagonal. Some may stand already, and
//! some squares may be forbidden.
//!
//! The search goes row by row, and advances many partial boards at once in vector lanes. A free board of
//! side 14 to 23 is counted many times faster, by joining the placements of its left and right halves.
//!
//! ```
//! use puzzled::queens::Board;
//! use puzzled::{Job, Shard, Square};
//!
//! assert_eq!(Board::free(8)?.count(Shard::WHOLE)?.whole(), 92);
//! assert_eq!(Board::unique(8)?.count(Shard::WHOLE)?.whole() / 8, 12);
//!
//! let nauck = Board::new(8, &[Square::new(4, 1), Square::new(3, 3)], &[])?;
//! assert_eq!(nauck.list().whole().chunks(8).count(), 2);
//! # Ok::<(), puzzled::queens::Error>(())
//! ```

mod count;
mod lanes;
mod list;
mod meet;
mod partial;
mod symmetric;

use fearless_simd::Level;

use super::Square;
use crate::work::{Divisible, Shard, tree};

/// The largest board that can be listed.
pub const MAX_LIST_SIDE: u32 = 32;
/// The largest board that can be counted. Its count fits 64 bits.
pub const MAX_COUNT_SIDE: u32 = 28;
/// Names the way that counts divide. Any change to their tree or its units needs a new one.
pub(crate) const COUNT_PLAN: &str = "halves 2";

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
    #[error("the queen on {0} stands on a forbidden square")]
    OnForbidden(Square),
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
    /// the least of each class. Its count is in eighths, since only the sum of all shards divides by 8.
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

        let (mut placed_rows, mut placed_columns) = (0, 0);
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

    /// Words that tell this board from any that is searched differently.
    pub(crate) fn identity(&self) -> impl Iterator<Item = u32> {
        [self.n as u32, self.unique.into(), self.placed_rows].into_iter().chain(self.allowed)
    }

    /// Counts a shard of the solutions.
    pub fn count(&self, shard: Shard) -> Result<impl Divisible<Output = u64> + use<>, Error> {
        check_side(self.n as u32, MAX_COUNT_SIDE)?;
        Ok(tree::Count::new(count::Counter::new(self.clone()), shard))
    }

    /// Lists the solutions in lexicographic order. A record is the column of each row's queen.
    pub fn list(&self) -> impl Divisible<Output = Vec<u8>> + use<> {
        tree::List(list::Lister(self.clone()))
    }
}

pub(crate) fn check_side(n: u32, limit: u32) -> Result<(), Error> {
    if (1..=limit).contains(&n) { Ok(()) } else { Err(Error::Side { n, limit }) }
}

fn attacks(a: Square, b: Square) -> bool {
    let (rows, columns) = (a.row.abs_diff(b.row), a.column.abs_diff(b.column));
    rows == 0 || columns == 0 || rows == columns
}
