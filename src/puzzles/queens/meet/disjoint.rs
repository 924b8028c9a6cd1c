//! Narrows down the search for pairs of disjoint sets from two lists.
//!
//! Most pairs need never be looked at. The sets that hold some diagonal need only the queries that do not, so
//! both lists are divided by diagonal after diagonal, until a [block](super::block) of sets is left.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{block::BLOCK, sets::Sets};
use crate::work::pause;

/// Ranges of the two lists whose pairs are yet to be looked at.
struct Part {
    sets: Range<usize>,
    queries: Range<usize>,
    /// The diagonals that it may still be divided by.
    bits: Range<usize>,
}

/// Shows `visit` each block of sets, with every query that may be disjoint from one of them.
///
/// The lowest `bits` are diagonals, the commonest first. Both lists are left in another order.
pub(super) async fn for_each_block(
    level: Level,
    [sets, queries]: [&mut Sets; 2],
    bits: usize,
    spare: &mut Sets,
    mut visit: impl FnMut(&[u64], &[u64]),
) {
    // Each part's queries are among those of the one before, so reordering them disturbs none.
    let mut parts = vec![Part { sets: 0..sets.len, queries: 0..queries.len, bits: 0..bits }];
    while let Some(part) = parts.last_mut() {
        if part.sets.len() > BLOCK && !part.bits.is_empty() {
            let holders = dispatch!(level, simd => divide(simd, part, sets, queries, spare));
            parts.extend(holders);
            continue;
        }
        for block in sets.as_slice()[part.sets.clone()].chunks(BLOCK) {
            visit(block, &queries.as_slice()[part.queries.clone()]);
        }
        parts.pop();
        pause().await;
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
