//! The puzzles. Each checks its input once, into a type that cannot hold an invalid value.

pub(crate) mod block_list;
pub mod blokus;
mod grid;
pub mod klotski;
pub mod moves;
mod packing;
pub mod queens;
pub mod rush_hour;
pub mod safe_squares;
#[cfg(test)]
mod scratch_tests;
pub mod sliding;

use std::fmt;

pub use grid::Error as GridError;

/// A square of a board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Square {
    /// From 0 at the top.
    pub row: u32,
    /// From 0 at the left.
    pub column: u32,
}

impl Square {
    /// The square at `row` and `column`.
    pub const fn new(row: u32, column: u32) -> Self {
        Self { row, column }
    }

    /// Whether a board of this size has the square.
    pub(crate) fn is_within(self, rows: u32, columns: u32) -> bool {
        self.row < rows && self.column < columns
    }

    /// The square `down` and `right` of this one, if a board of this size has it.
    fn offset(self, (down, right): (i32, i32), rows: u32, columns: u32) -> Option<Self> {
        let square = Self::new(self.row.wrapping_add_signed(down), self.column.wrapping_add_signed(right));
        square.is_within(rows, columns).then_some(square)
    }
}

impl fmt::Display for Square {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "({},{})", self.row, self.column)
    }
}

/// Steps along rows and columns, as (down, right).
const STRAIGHT: [(i32, i32); 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];
/// Steps along diagonals.
const DIAGONAL: [(i32, i32); 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];

/// Makes a vector so many copies of a value, in the memory that it has.
#[inline(always)]
fn refill<T: Clone>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}

macro_rules! ones {
    ($name:ident, $word:ty) => {
        /// The positions of the set bits, from the lowest.
        #[inline(always)]
        fn $name(bits: impl Into<$word>) -> impl Iterator<Item = usize> {
            let mut bits = bits.into();
            std::iter::from_fn(move || {
                let position = (bits != 0).then(|| bits.trailing_zeros() as usize);
                bits &= bits.wrapping_sub(1);
                position
            })
        }
    };
}

ones!(ones, u64);
ones!(wide_ones, u128);
