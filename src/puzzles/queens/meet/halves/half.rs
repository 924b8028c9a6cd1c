//! Lists the placements of one half of the board, by joining those of its two quarters.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::Split;
use crate::puzzles::{
    ones,
    queens::meet::{
        diagonal_bits, diagonals,
        placements::{Placements, Squares, join},
        sets::Sets,
    },
};

/// The left or right half. Its columns count from its own edge, and leave out an odd board's middle one.
pub(super) struct Half {
    side: usize,
    columns: usize,
    /// For each row and column, the bits of its two diagonals.
    squares: Vec<Squares>,
    /// This many of the low bits are the diagonals that cross both halves, those nearest the centre first.
    pub shared_bits: usize,
    /// The sets of columns, by size.
    column_sets: Vec<Vec<u32>>,
}

#[derive(Default)]
pub(super) struct Quarters {
    top: Placements,
    bottom: Placements,
    spare: Sets,
}

impl Half {
    pub fn both(n: usize) -> [Self; 2] {
        let columns = n / 2;
        let diagonals = |side: usize, row: usize, from_edge: usize| {
            diagonals(n, row, if side == 0 { from_edge } else { n - 1 - from_edge })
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
            let bits = diagonal_bits(n, shared.iter().copied().chain(own));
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

#[inline(always)]
fn place_quarter<S: Simd>(simd: S, half: &Half, split: &Split, rows: u32, quarter: &mut Placements, spare: &mut Sets) {
    quarter.clear(half.columns);
    for (filled, row) in ones(rows).enumerate() {
        let allowed: u32 = (0..half.columns).map(|column| u32::from(split.allows(row, column)) << column).sum();
        let column_sets = half.column_sets[filled + 1].iter().map(|&columns| (columns, 0));
        quarter.add_row(simd, &half.squares[row], allowed, column_sets, spare);
    }
}
