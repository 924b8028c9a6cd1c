//! Lists the ways to place a queen on each of some rows, grouped by the columns that they take.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

use super::sets::{Sets, Tail};
use crate::puzzles::ones;

/// For each column of a row, the bits of its square's two diagonals.
pub(super) type Squares = [u64; 16];

#[derive(Default)]
pub(super) struct Placements {
    pub sets: Sets,
    by_columns: Vec<Range<u32>>,
    /// The most placements on any one set of columns.
    longest: usize,
}

impl Placements {
    /// Starts again with no row filled.
    pub fn clear(&mut self, columns: usize) {
        self.by_columns.resize(1 << columns, 0..0);
        self.by_columns[0] = 0..1;
        self.longest = 1;
        self.sets.len = 0;
        self.sets.tail(1).push_one(0, true);
    }

    /// The placements on these columns, slack included, and their number.
    #[inline(always)]
    pub fn on(&self, columns: u32) -> (&[u64], usize) {
        let Range { start, end } = self.by_columns[columns as usize];
        (self.sets.words_from(start as usize), (end - start) as usize)
    }

    /// Fills one more row, on its `allowed` columns. The placements on each of the `column_sets` come from those on
    /// each set with one column fewer, and get the label that goes with the set.
    #[inline(always)]
    pub fn add_row<S: Simd>(
        &mut self,
        simd: S,
        squares: &Squares,
        allowed: u32,
        column_sets: impl Iterator<Item = (u32, u64)>,
        spare: &mut Sets,
    ) {
        spare.len = 0;
        let longest = std::mem::take(&mut self.longest);
        for (columns, label) in column_sets {
            let start = spare.len;
            let mut tail = spare.tail(longest * columns.count_ones() as usize);
            for column in ones(columns & allowed) {
                join(simd, self.on(columns ^ 1 << column), &[squares[column] | label], u64::MAX, &mut tail);
            }
            self.by_columns[columns as usize] = start as u32..tail.len() as u32;
            self.longest = self.longest.max(tail.len() - start);
        }
        std::mem::swap(&mut self.sets, spare);
    }
}

/// Adds the union of each disjoint pair, cut down to the diagonals that `matter`.
#[inline(always)]
pub(super) fn join<S: Simd>(simd: S, (words, len): (&[u64], usize), others: &[u64], matter: u64, tail: &mut Tail) {
    let mut at = 0;
    while at < len {
        let sets = S::u64s::from_slice(simd, &words[at..at + S::u64s::LEN]);
        let in_list = S::mask64s::from_bitmask(simd, !(u64::MAX << (len - at).min(S::u64s::LEN)));
        for &other in others {
            tail.push::<S>((sets | other) & matter, (sets & other).simd_eq(0) & in_list);
        }
        at += S::u64s::LEN;
    }
}
