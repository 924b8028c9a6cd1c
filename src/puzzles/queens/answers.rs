//! What a search for queens gives.

use std::{fmt, iter::Sum, ops::Add};

use super::MAX_LIST_SIDE;
use crate::puzzles::Square;

/// A queen on every row. It displays as each row's column, from the top: `1 3 0 2`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Solution {
    columns: [u8; MAX_LIST_SIDE as usize],
    n: u8,
}

impl Solution {
    pub(super) fn from_record(record: &[u8]) -> Self {
        let mut columns = [0; _];
        columns[..record.len()].copy_from_slice(record);
        Self { columns, n: record.len() as u8 }
    }

    /// The column of each row's queen, from the top.
    pub fn columns(&self) -> &[u8] {
        &self.columns[..self.n.into()]
    }

    /// The squares of the queens, from the top.
    pub fn queens(&self) -> impl ExactSizeIterator<Item = Square> {
        self.columns().iter().enumerate().map(|(row, &column)| Square::new(row as u32, column.into()))
    }
}

impl fmt::Debug for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Solution").field(&self.columns()).finish()
    }
}

impl fmt::Display for Solution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.columns[0])?;
        self.columns()[1..].iter().try_for_each(|column| write!(f, " {column}"))
    }
}

/// A shard's part of a count of unique solutions, in eighths of a solution. See [`count_eighths`].
///
/// [`count_eighths`]: super::count_eighths
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Eighths(pub u64);

impl Eighths {
    /// The number of unique solutions, if this is the sum of all shards. `None` shows that it is not, since
    /// that sum always divides by 8.
    pub fn solutions(self) -> Option<u64> {
        self.0.is_multiple_of(8).then_some(self.0 / 8)
    }
}

impl Add for Eighths {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.strict_add(other.0))
    }
}

impl Sum for Eighths {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self(0), Add::add)
    }
}
