//! Lists the placements of one half of the board, by joining those of its two quarters.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Split,
    sets::{Sets, Tail},
};
use crate::puzzles::ones;

/// The left or right half. Its columns count from its own edge, and leave out an odd board's middle one.
pub(super) struct Half {
    side: usize,
    columns: usize,
    /// For each row and column, the bits of its two diagonals.
    squares: Vec<[u64; 16]>,
    /// This many of the low bits are the diagonals that cross both halves, those nearest the centre first.
    pub shared_bits: usize,
    /// The sets of columns, by size.
    column_sets: Vec<Vec<u32>>,
}

/// A quarter's placements, by the set of columns that they take.
#[derive(Default)]
struct Quarter {
    placements: Sets,
    by_columns: Vec<Range<u32>>,
}

#[derive(Default)]
pub(super) struct Quarters {
    top: Quarter,
    bottom: Quarter,
    spare: Sets,
}

impl Half {
    pub fn both(n: usize) -> [Self; 2] {
        let columns = n / 2;
        let diagonals = |side: usize, row: usize, from_edge: usize| {
            let column = if side == 0 { from_edge } else { n - 1 - from_edge };
            [2 * (row + column), 2 * (row + n - 1 - column) + 1]
        };
        let mut lengths = vec![[0; 2]; 4 * n];
        for (side, square) in (0..2).flat_map(|side| (0..n * columns).map(move |square| (side, square))) {
            diagonals(side, square / columns, square % columns).into_iter().for_each(|line| lengths[line][side] += 1);
        }
        let mut shared: Vec<_> = (0..4 * n).filter(|&line| !lengths[line].contains(&0)).collect();
        shared.sort_by_key(|&line| std::cmp::Reverse(lengths[line][0] * lengths[line][1]));

        [0, 1].map(|side| {
            // A diagonal of one square needs no bit.
            let own = (0..4 * n).filter(|&line| lengths[line][side] > 1 && lengths[line][1 - side] == 0);
            let mut bits = vec![0; 4 * n];
            shared.iter().copied().chain(own).enumerate().for_each(|(bit, line)| bits[line] = 1 << bit);
            let square = |row, column| diagonals(side, row, column).iter().map(|&line| bits[line]).sum();
            let sets_of = |size| (0..1 << columns).filter(|set: &u32| set.count_ones() as usize == size).collect();
            Self {
                side,
                columns,
                squares: (0..n).map(|row| std::array::from_fn(|column| square(row, column.min(columns - 1)))).collect(),
                shared_bits: shared.len(),
                column_sets: (0..=columns).map(sets_of).collect(),
            }
        })
    }

    /// Lists the placements that do not tie and those that do, as sets of the shared diagonals.
    pub fn place(&self, level: Level, split: &Split, quarters: &mut Quarters, placements: &mut [Sets; 2]) {
        dispatch!(level, simd => place_half(simd, self, split, quarters, placements));
    }
}

impl Quarter {
    /// The placements on these columns, slack included, and their number.
    #[inline(always)]
    fn on(&self, columns: u32) -> (&[u64], usize) {
        let Range { start, end } = self.by_columns[columns as usize];
        (self.placements.words_from(start as usize), (end - start) as usize)
    }
}

#[simd]
fn place_half<S: Simd>(simd: S, half: &Half, split: &Split, quarters: &mut Quarters, placements: &mut [Sets; 2]) {
    let Quarters { top, bottom, spare } = quarters;
    let all_lines = (1 << half.columns) - 1;
    let rows = split.rows[half.side];
    let top_rows = rows & all_lines;
    place_quarter(simd, half, split, top_rows, top, spare);
    place_quarter(simd, half, split, rows ^ top_rows, bottom, spare);

    let shared = (1 << half.shared_bits) - 1;
    placements.iter_mut().for_each(|placements| placements.len = 0);
    // The columns whose queens are in the top quarter are the pattern of this half's edge.
    for &columns in &half.column_sets[top_rows.count_ones() as usize] {
        let Some(ties) = split.ties(columns) else { continue };
        let above = top.on(columns);
        let below = bottom.on(all_lines ^ columns);
        let (more, (fewer, len)) = if above.1 < below.1 { (below, above) } else { (above, below) };
        let mut tail = placements[usize::from(ties)].tail(more.1 * len);
        join(simd, more, &fewer[..len], shared, &mut tail);
    }
}

/// Adds a row at a time. The placements on a set of columns come from those on each set with one fewer.
#[inline(always)]
fn place_quarter<S: Simd>(simd: S, half: &Half, split: &Split, rows: u32, quarter: &mut Quarter, spare: &mut Sets) {
    quarter.by_columns.resize(1 << half.columns, 0..1);
    quarter.placements.len = 0;
    quarter.placements.tail(1).push_one(0, true);
    for (filled, row) in ones(rows).enumerate() {
        let allowed: u32 = (0..half.columns).map(|column| u32::from(split.allows(row, column)) << column).sum();
        spare.len = 0;
        let mut tail = spare.tail(quarter.placements.len * (half.columns - filled));
        for &columns in &half.column_sets[filled + 1] {
            let start = tail.len() as u32;
            for column in ones(columns & allowed) {
                join(simd, quarter.on(columns ^ 1 << column), &[half.squares[row][column]], u64::MAX, &mut tail);
            }
            quarter.by_columns[columns as usize] = start..tail.len() as u32;
        }
        drop(tail);
        std::mem::swap(&mut quarter.placements, spare);
    }
}

/// Adds the union of each disjoint pair, cut down to the diagonals that `matter`.
#[inline(always)]
fn join<S: Simd>(simd: S, (words, len): (&[u64], usize), others: &[u64], matter: u64, tail: &mut Tail) {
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
