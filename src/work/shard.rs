//! One of several disjoint parts of a job.

use std::{fmt, ops::Range, str::FromStr};

use super::Cursor;

/// One of `count` disjoint parts of a list or a count, written `index/count` with the index from 0.
///
/// A shard can be divided further: shard 1/4 is exactly shards 2/8 and 3/8 together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    index: u32,
    count: u32,
}

/// Why a shard names no part.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum ShardError {
    #[error("there is no shard {index} of {count}: the index counts from 0 and must be below the count")]
    OutOfRange { index: u32, count: u32 },
    #[error("a shard is written INDEX/COUNT, like 0/4")]
    Malformed,
}

impl Shard {
    /// The job undivided.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Part `index`, from 0, of `count`.
    pub fn new(index: u32, count: u32) -> Result<Self, ShardError> {
        if index < count { Ok(Self { index, count }) } else { Err(ShardError::OutOfRange { index, count }) }
    }

    /// Each of `count` parts, in order.
    pub fn all(count: u32) -> impl ExactSizeIterator<Item = Self> {
        (0..count).map(move |index| Self { index, count })
    }

    /// Which part this is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many parts there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Divides this shard further: part 1/2 of shard 1/4 is shard 3/8. `None` if that makes more than `u32::MAX`
    /// parts in all.
    pub fn split(self, part: Self) -> Option<Self> {
        let count = self.count.checked_mul(part.count)?;
        Some(Self { index: self.index * part.count + part.index, count })
    }

    /// This shard's contiguous share of a job whose cursors end at `end`.
    pub(crate) fn span(self, end: Cursor) -> Range<Cursor> {
        part(end, self.index.into(), self.count.into())
    }

    /// Whether this shard of a tree's count takes a block of cursors. Multiples of the golden ratio fall evenly around a
    /// circle, so each arc of it gets blocks from all over the job.
    pub(crate) fn takes(self, block: u32) -> bool {
        let angle = block.wrapping_mul(0x9E37_79B9);
        (u64::from(angle) * u64::from(self.count)) >> 32 == u64::from(self.index)
    }
}

/// One of `count` equal ranges of the cursors up to `end`.
pub(crate) fn part(end: Cursor, index: u64, count: u64) -> Range<Cursor> {
    let count = Cursor::from(count);
    // ⌊end · index / count⌋, without the overflow.
    let edge = |index: Cursor| end / count * index + end % count * index / count;
    edge(index.into())..edge(Cursor::from(index) + 1)
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

impl FromStr for Shard {
    type Err = ShardError;

    fn from_str(text: &str) -> Result<Self, ShardError> {
        let (index, count) = text.split_once('/').ok_or(ShardError::Malformed)?;
        let number = |digits: &str| digits.trim().parse().map_err(|_| ShardError::Malformed);
        Self::new(number(index)?, number(count)?)
    }
}
