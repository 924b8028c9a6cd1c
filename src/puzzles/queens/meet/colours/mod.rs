//! Counts a free board by joining the queens on black squares with those on white ones.
//!
//! Queens on different colours never share a diagonal. So once it is settled which rows and which columns have their
//! queen on black, any placement of the black queens goes with any placement of the white ones, and the two numbers
//! multiply. The work grows about sevenfold with each n, where the solutions grow tenfold.
//!
//! Four *patterns* settle it: which even rows have their queen on black, which odd rows, which even columns and which
//! odd columns. The squares of one kind of row and one kind of column make a *lattice*. Each colour has two, which
//! share diagonals but no row or column. A colour's placements are the disjoint pairs of its lattices' placements.

mod counts;
mod crowding;
mod dense;
mod lattices;
mod sparse;
#[cfg(test)]
mod tests;
mod tiles;

use std::ops::RangeInclusive;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use self::{
    counts::{Counts, MOST_PATTERNS},
    crowding::Crowding,
    lattices::{ColumnSets, Lattices, place},
    tiles::{Tile, Tiles},
};
use super::{block::Tables, disjoint::for_each_block, placements::Placements, sets::Sets};
use crate::work::pause;

/// The parity of a square's row plus its column.
type Colour = usize;
const BLACK: Colour = 0;
const WHITE: Colour = 1;

/// The number of rows, or of columns, with this parity.
fn lines(n: usize, parity: usize) -> usize {
    (n + 1 - parity) / 2
}

/// The row or column that a pattern's bit stands for. The odd ones count from the far edge.
fn line(n: usize, parity: usize, bit: usize) -> usize {
    if parity == 0 { 2 * bit } else { 2 * (lines(n, 1) - bit) - 1 }
}

/// The lines of a pattern whose queens are on this colour.
#[inline(always)]
fn of_colour(n: usize, parity: usize, pattern: u32, colour: Colour) -> u32 {
    if colour == BLACK { pattern } else { pattern ^ ((1 << lines(n, parity)) - 1) }
}

pub struct Colours {
    pub n: usize,
    level: Level,
    tiles: Tiles,
    crowding: Crowding,
    lattices: [Lattices; 2],
    /// With more queens on a colour than this, few pairs are disjoint.
    most_dense: usize,
}

#[derive(Default)]
pub struct Scratch {
    column_sets: ColumnSets,
    /// Of each colour, the placements of the lattice on the even rows.
    on_top: [Placements; 2],
    on_bottom: Placements,
    spare: Sets,
    tables: Tables,
    counts: [Counts; 2],
}

impl Colours {
    /// On a smaller board backtracking is as fast. On a larger one neither the count nor the diagonals fit a word.
    pub const SIDES: RangeInclusive<usize> = 14..=28;

    pub fn new(n: usize, level: Level) -> Self {
        Self {
            n,
            level,
            tiles: Tiles::new(n, MOST_PATTERNS),
            crowding: Crowding::new(n),
            lattices: [BLACK, WHITE].map(|colour| Lattices::new(n, colour)),
            most_dense: ((n + 3) / 2).min(12),
        }
    }

    /// The most memory that this and a [`Scratch`] take, with a margin over the peak that was measured. Most of
    /// it is three lists, each of up to 16 MiB on the largest boards.
    pub fn scratch_bytes(&self) -> usize {
        match self.n {
            ..=14 => 256 << 10,
            15..=18 => 1 << 20,
            19..=20 => 4 << 20,
            21..=22 => 8 << 20,
            23..=24 => 20 << 20,
            25..=26 => 40 << 20,
            _ => 72 << 20,
        }
    }

    /// The number of tiles.
    pub fn tiles(&self) -> u64 {
        self.tiles.count()
    }

    /// The solutions that a tile stands for, mirror images included.
    pub async fn count(&self, tile: u64, scratch: &mut Scratch) -> u64 {
        self.count_tile(self.tiles.get(tile), scratch).await
    }

    async fn count_tile(&self, mut tile: Tile, scratch: &mut Scratch) -> u64 {
        self.crowding.narrow(&mut tile);
        if tile.columns.iter().any(Vec::is_empty) {
            return 0;
        }
        // A set costs more than a query, so the kind of column with fewer patterns gives the sets.
        let of_queries = usize::from(tile.columns[1].len() > tile.columns[0].len());
        let Scratch { column_sets, on_top, on_bottom, spare, tables, counts } = scratch;
        let mut solutions = 0u64;
        for (index, &bottom) in tile.bottoms.iter().enumerate() {
            for (lattices, colour) in self.lattices.iter().zip([BLACK, WHITE]) {
                // If no other bottom needs the top's lists, one colour's can take the memory of the other's.
                let on_top = &mut on_top[if tile.bottoms.len() > 1 { colour } else { 0 }];
                let new = [
                    (index == 0).then_some((colour, tile.top, &mut *on_top)),
                    Some((1 - colour, bottom, &mut *on_bottom)),
                ];
                for (parity, rows, list) in new.into_iter().flatten() {
                    let patterns = (rows, &tile.columns[parity][..]);
                    dispatch!(self.level, simd => place(simd, lattices, parity, patterns, list, column_sets, spare));
                    pause().await;
                }
                let mut lists = [&mut on_top.sets, &mut on_bottom.sets];
                if colour == of_queries {
                    lists.reverse();
                }
                counts[colour].clear(tile.columns[of_queries].len());
                self.count_pairs(&tile, colour, lists, spare, tables, &mut counts[colour]).await;
            }
            let sum = dispatch!(self.level, simd => multiply(simd, &self.tiles, &tile, bottom, of_queries, counts));
            solutions = solutions.strict_add(sum);
        }
        solutions
    }

    /// The lists are the sets, and then the queries.
    async fn count_pairs(
        &self,
        tile: &Tile,
        colour: Colour,
        lists: [&mut Sets; 2],
        spare: &mut Sets,
        tables: &mut Tables,
        counts: &mut Counts,
    ) {
        let bits = self.lattices[colour].bits;
        if tile.queens_on(self.n, colour) <= self.most_dense {
            dense::count(self.level, lists.map(|list| list.as_slice()), bits, tables, counts).await;
        } else {
            let count_block = |sets: &[u64], queries: &[u64]| {
                dispatch!(self.level, simd => sparse::count_block(simd, sets, queries, tables, counts));
            };
            for_each_block(self.level, lists, bits, spare, count_block).await;
        }
    }
}

/// The sum, over a tile's pairs of patterns of columns, of their weight times their black and their white placements.
#[simd]
fn multiply<S: Simd>(
    _: S,
    tiles: &Tiles,
    tile: &Tile,
    bottom: u32,
    of_queries: usize,
    [black, white]: &[Counts; 2],
) -> u64 {
    let mut solutions = 0u64;
    let mut all_bits = 0;
    for ((black, white), &query) in black.rows().iter().zip(white.rows()).zip(&tile.columns[of_queries]) {
        for ((&black, &white), &set) in black.iter().zip(white).zip(&tile.columns[1 - of_queries]) {
            let weight = tiles.weight([tile.top, bottom], if of_queries == 0 { [query, set] } else { [set, query] });
            solutions += u64::from(black) * u64::from(white * weight);
            all_bits |= black | white;
        }
    }
    // There are under 2^16 terms, with weights of up to 2^3. Checking each would keep them out of vectors.
    assert!(all_bits < 1 << 22, "a tile's sum may have overflowed");
    solutions
}
