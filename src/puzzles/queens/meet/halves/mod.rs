//! Counts a free board by joining its left and right halves.
//!
//! A [`Split`] says which rows have their queen in the left half of the board. A placement of the left half and one
//! of the right then make a solution exactly when their sets of diagonals are disjoint.

mod half;
mod split;

use std::ops::{Range, RangeInclusive};

use fearless_simd::{Level, Simd, dispatch, prelude::*, u64x8};
use fearless_simd_macros::simd;

use self::{
    half::{Half, Quarters},
    split::Split,
};
use super::{
    block::{Block, Tables, padded, with_groups},
    disjoint::for_each_block,
    sets::Sets,
};

pub struct Halves {
    n: usize,
    level: Level,
    halves: [Half; 2],
}

#[derive(Default)]
pub struct Scratch {
    quarters: Quarters,
    /// Each half's placements: those that do not tie with the top, and those that do.
    placements: [[Sets; 2]; 2],
    spare: Sets,
    tables: Tables,
}

impl Halves {
    /// On a smaller board backtracking is as fast. On a larger one a half's diagonals do not fit 64 bits.
    pub const SIDES: RangeInclusive<usize> = 14..=23;

    pub fn new(n: usize, level: Level) -> Self {
        Self { n, level, halves: Half::both(n) }
    }

    /// The most memory that a [`Scratch`] takes, with a margin over what was measured: the peak is about 6 MiB for
    /// n = 20, and 37 MiB for n = 22. The lists grow with the factorial of half the side.
    pub fn scratch_bytes(&self) -> usize {
        match self.n / 2 {
            ..=7 => 256 << 10,
            8..=9 => 2 << 20,
            10 => 8 << 20,
            _ => 48 << 20,
        }
    }

    /// The numbers that may stand for a split.
    pub fn numbers(&self) -> Range<u32> {
        0..Split::numbers(self.n)
    }

    /// The solutions that these numbers stand for, mirror images included.
    pub async fn count(&self, numbers: Range<u32>, scratch: &mut Scratch) -> u64 {
        let mut solutions = 0;
        for split in numbers.filter_map(|number| Split::numbered(self.n, number)) {
            solutions += self.count_split(&split, scratch).await;
        }
        solutions
    }

    async fn count_split(&self, split: &Split, scratch: &mut Scratch) -> u64 {
        let Scratch { quarters, placements, spare, tables } = scratch;
        for (half, placements) in self.halves.iter().zip(&mut *placements) {
            half.place(self.level, split, quarters, placements);
        }
        let mut solutions = 0;
        let bits = self.halves[0].shared_bits;
        let [lefts, rights] = placements;
        for (left_ties, left) in lefts.iter_mut().enumerate() {
            for (right_ties, right) in rights.iter_mut().enumerate() {
                let weight = split.weight(left_ties + right_ties);
                if weight > 0 {
                    let lists = if left.len <= right.len { [&mut *left, right] } else { [right, &mut *left] };
                    let visit = |sets: &[u64], queries: &[u64]| {
                        solutions += weight * self.count_pairs(sets, queries, tables);
                    };
                    for_each_block(self.level, lists, bits, spare, visit).await;
                }
            }
        }
        solutions
    }

    fn count_pairs(&self, sets: &[u64], queries: &[u64], tables: &mut Tables) -> u64 {
        with_groups!(self.halves[0].shared_bits, GROUPS => {
            dispatch!(self.level, simd => count_pairs::<_, GROUPS>(simd, sets, queries, tables))
        })
    }
}

#[simd]
fn count_pairs<S: Simd, const GROUPS: usize>(simd: S, sets: &[u64], queries: &[u64], tables: &mut Tables) -> u64 {
    let block = Block::<GROUPS>::new(simd, &padded(sets), tables);
    let mut pairs = u64x8::splat(simd, 0);
    for &query in queries {
        pairs += block.avoiding(simd, query).count_ones();
    }
    pairs.reduce_sum()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, queens::Board, work::finish};

    /// Below [`Halves::SIDES`] too, where ties and empty quarters are common.
    #[test]
    fn meeting_finds_as_many_solutions_as_backtracking_lists() {
        for n in 4..=14 {
            let meeting = Halves::new(n, Level::new());
            let mut scratch = Scratch::default();
            let met = finish(meeting.count(meeting.numbers(), &mut scratch));
            assert_eq!(met as usize, Board::free(n as u32).unwrap().list().whole().len() / n, "n = {n}");
        }
    }
}
