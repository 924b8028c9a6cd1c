//! Counts the pairs of disjoint sets from two lists.
//!
//! The shorter list is taken a *block* at a time and transposed, so that a diagonal has a bit for
//! each set of the block. For each group of six diagonals, a table gives the sets that avoid any choice of
//! them. A set of the other list, a *query*, then takes a look-up for each group and a population count.
//!
//! Most pairs are never looked at. The sets that hold some diagonal need only the queries that do not, so
//! both lists are divided by diagonal after diagonal, until a block is left.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u64x8};
use fearless_simd_macros::simd;

use super::sets::Sets;
use crate::work::pause;

const BLOCK: usize = 512;
const GROUP_BITS: usize = 6;
const FEWEST_GROUPS: usize = 5;
/// Their tables take 28 KiB, and stay in the nearest cache.
const MOST_GROUPS: usize = 7;

/// A bit for each set of a block.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
struct Members([u64; BLOCK / 64]);

type Table = [Members; 1 << GROUP_BITS];

/// Ranges of the two lists whose pairs are yet to be counted.
struct Part {
    sets: Range<usize>,
    queries: Range<usize>,
    /// The diagonals that it may still be divided by.
    bits: Range<usize>,
}

#[derive(Default)]
pub(super) struct Pairs {
    /// Each part's queries are among those of the one before, so reordering them disturbs none.
    parts: Vec<Part>,
    tables: Vec<Table>,
    spare: Sets,
}

impl Pairs {
    /// The sets have only their lowest `bits` in use. Both lists are left in another order.
    pub async fn count(&mut self, level: Level, a: &mut Sets, b: &mut Sets, bits: usize) -> u64 {
        let (sets, queries) = if a.len <= b.len { (a, b) } else { (b, a) };
        self.tables.resize(bits.div_ceil(GROUP_BITS).max(FEWEST_GROUPS), [Members::default(); _]);
        self.parts.push(Part { sets: 0..sets.len, queries: 0..queries.len, bits: 0..bits });
        let mut pairs = 0;
        while let Some(part) = self.parts.last_mut() {
            if part.sets.len() > BLOCK && !part.bits.is_empty() {
                let holders = dispatch!(level, simd => divide(simd, part, sets, queries, &mut self.spare));
                self.parts.extend(holders);
                continue;
            }
            let queries = &queries.as_slice()[part.queries.clone()];
            for block in sets.as_slice()[part.sets.clone()].chunks(BLOCK) {
                pairs += dispatch!(level, simd => count_block(simd, block, queries, &mut self.tables));
            }
            self.parts.pop();
            pause().await;
        }
        pairs
    }
}

/// Splits off a new part: the sets that hold this part's next diagonal, with the queries that do not.
#[simd]
fn divide<S: Simd>(simd: S, part: &mut Part, sets: &mut Sets, queries: &mut Sets, spare: &mut Sets) -> Option<Part> {
    let bit = 1 << part.bits.next()?;
    let len = part.sets.len();
    let mut holders = part.sets.end - sets.partition(simd, part.sets.clone(), bit, spare);
    // A holder may as well stay behind, and does if that saves a block.
    if holders.div_ceil(BLOCK) + (len - holders).div_ceil(BLOCK) > len.div_ceil(BLOCK) {
        holders -= holders % BLOCK;
    }
    if holders == 0 {
        // Later diagonals are rarer still.
        part.bits = if len > 2 * BLOCK { part.bits.clone() } else { 0..0 };
        return None;
    }
    part.sets.end -= holders;
    let queries = part.queries.start..queries.partition(simd, part.queries.clone(), bit, spare);
    Some(Part { sets: part.sets.end..part.sets.end + holders, queries, bits: part.bits.clone() })
}

#[simd]
fn count_block<S: Simd>(simd: S, block: &[u64], queries: &[u64], tables: &mut [Table]) -> u64 {
    let avoiding = transpose(simd, block);
    for (table, avoiding) in tables.iter_mut().zip(avoiding.chunks(GROUP_BITS)) {
        fill_table(simd, table, avoiding);
    }
    match tables.len() {
        FEWEST_GROUPS => look_up::<S, FEWEST_GROUPS>(simd, tables, queries),
        MOST_GROUPS => look_up::<S, MOST_GROUPS>(simd, tables, queries),
        _ => look_up::<S, { FEWEST_GROUPS + 1 }>(simd, tables, queries),
    }
}

#[inline(always)]
fn fill_table<S: Simd>(simd: S, table: &mut Table, avoiding: &[u64x8<S>]) {
    let choices = |three: &[u64x8<S>]| {
        let mut all = [u64x8::splat(simd, u64::MAX); 8];
        for choice in 1..8usize {
            all[choice] = all[choice & (choice - 1)] & three[choice.trailing_zeros() as usize];
        }
        all
    };
    let low = choices(&avoiding[..3]);
    let high = choices(&avoiding[3..]);
    for (choice, members) in table.iter_mut().enumerate() {
        (low[choice % 8] & high[choice / 8]).store_array(&mut members.0);
    }
}

/// For each diagonal, the sets of the block that avoid it. Each lane is a matrix of 64×64 bits. A short block
/// is padded with full sets, which no query avoids: the queen nearest the middle holds a shared diagonal.
#[inline(always)]
fn transpose<S: Simd>(simd: S, block: &[u64]) -> [u64x8<S>; 64] {
    let mut padded = [u64::MAX; BLOCK];
    padded[..block.len()].copy_from_slice(block);
    let mut rows = [u64x8::splat(simd, 0); 64];
    for (row, words) in rows.iter_mut().zip(padded.as_chunks().0) {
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

#[inline(always)]
fn look_up<S: Simd, const GROUPS: usize>(simd: S, tables: &[Table], queries: &[u64]) -> u64 {
    let tables: &[Table; GROUPS] = tables.try_into().expect("there are five to seven groups");
    let mut pairs = u64x8::splat(simd, 0);
    for &query in queries {
        let mut members = u64x8::splat(simd, u64::MAX);
        for (group, table) in tables.iter().enumerate() {
            members &= u64x8::load_array_ref(simd, &table[(query >> (group * GROUP_BITS)) as usize % table.len()].0);
        }
        pairs += members.count_ones();
    }
    pairs.reduce_sum()
}
