//! Tests a set against hundreds of others at once.
//!
//! A *block* of sets is transposed, so that a diagonal has a bit for each set of the block. For each group of six
//! diagonals, a table gives the sets that avoid any choice of them. Another set, a *query*, then takes one look-up
//! for each group.

use fearless_simd::{Simd, prelude::*, u64x8};

pub(super) const BLOCK: usize = 512;
/// The words of a vector that has a bit for each set of a block.
pub(super) const LANES: usize = BLOCK / 64;
const GROUP_BITS: usize = 6;
/// Nine groups hold the diagonals of one colour up to n = 28.
pub(super) const MOST_DIAGONALS: usize = 9 * GROUP_BITS;
/// No set has this bit. It marks the gaps in a block.
const GAP_BIT: usize = 55;
pub(super) const GAP: u64 = 1 << GAP_BIT;

/// A bit for each set of a block. Set `LANES * bit + lane` has that bit of that lane.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Members([u64; LANES]);

type Table = [Members; 1 << GROUP_BITS];

/// Memory for the tables of one block after another. Seven take 28 KiB, and stay in the nearest cache.
#[derive(Default)]
pub(super) struct Tables(Vec<Table>);

/// The tables of a block, for its lowest `GROUPS` groups of diagonals.
pub(super) struct Block<'a, const GROUPS: usize>(&'a [Table; GROUPS]);

/// Evaluates an expression with a constant: the number of groups that `bits` diagonals take.
macro_rules! with_groups {
    ($bits:expr, $groups:ident => $body:expr) => {
        with_groups!($bits, $groups => $body, 0..=30 => 5, 31..=36 => 6, 37..=42 => 7, 43..=48 => 8, _ => 9)
    };
    ($bits:expr, $groups:ident => $body:expr, $($range:pat => $count:literal),*) => {
        match $bits {
            $($range => {
                const $groups: usize = $count;
                $body
            })*
        }
    };
}
pub(super) use with_groups;

/// Some sets, and gaps after them.
#[inline(always)]
pub(super) fn padded(sets: &[u64]) -> [u64; BLOCK] {
    let mut padded = [GAP; BLOCK];
    padded[..sets.len()].copy_from_slice(sets);
    padded
}

impl<'a, const GROUPS: usize> Block<'a, GROUPS> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, sets: &[u64; BLOCK], Tables(tables): &'a mut Tables) -> Self {
        if tables.len() < GROUPS {
            tables.resize(GROUPS, [Members::default(); _]);
        }
        let tables = tables.first_chunk_mut().expect("there are enough tables");
        let avoiding = transpose(simd, sets);
        for (table, group) in tables.iter_mut().zip(avoiding.chunks(GROUP_BITS)) {
            fill_table(table, group, avoiding[GAP_BIT]);
        }
        Self(tables)
    }

    /// The sets that share no diagonal of the tables with the query.
    #[inline(always)]
    pub fn avoiding<S: Simd>(&self, simd: S, query: u64) -> u64x8<S> {
        let mut members = u64x8::splat(simd, u64::MAX);
        for (group, table) in self.0.iter().enumerate() {
            members &= u64x8::load_array_ref(simd, &table[(query >> (group * GROUP_BITS)) as usize % table.len()].0);
        }
        members
    }
}

#[inline(always)]
fn fill_table<S: Simd>(table: &mut Table, avoiding: &[u64x8<S>], present: u64x8<S>) {
    let mut low = [present; 8];
    let mut high = low;
    for choice in 1..8usize {
        let last = choice.trailing_zeros() as usize;
        low[choice] = low[choice & (choice - 1)] & avoiding[last];
        high[choice] = high[choice & (choice - 1)] & avoiding[3 + last];
    }
    for (choice, members) in table.iter_mut().enumerate() {
        (low[choice % 8] & high[choice / 8]).store_array(&mut members.0);
    }
}

/// For each diagonal, the sets of the block that avoid it. Each lane is a matrix of 64×64 bits.
#[inline(always)]
fn transpose<S: Simd>(simd: S, sets: &[u64; BLOCK]) -> [u64x8<S>; 64] {
    let mut rows = [u64x8::splat(simd, 0); 64];
    for (row, words) in rows.iter_mut().zip(sets.as_chunks().0) {
        *row = !u64x8::load_array_ref(simd, words);
    }
    for width in [32, 16, 8, 4, 2, 1] {
        let low = u64x8::splat(simd, u64::MAX / ((1 << width) + 1));
        for pair in 0..32 {
            let upper = pair / width * 2 * width + pair % width;
            let a = rows[upper];
            let b = rows[upper + width];
            rows[upper] = a & low | (b << width as u32) & !low;
            rows[upper + width] = (a >> width as u32) & low | b & !low;
        }
    }
    rows
}
