//! Counts the disjoint pairs of two lists by testing every pair. That is best where many are disjoint.
//!
//! A block is cut into *segments* of 16 sets with one label, so a population count of 16-bit lanes keeps the
//! labels apart. Both lists must be in the order of their labels.

use fearless_simd::{Bytes, Level, Simd, dispatch, prelude::*, u16x32};
use fearless_simd_macros::simd;

use super::counts::{Counts, label};
use crate::{
    puzzles::queens::meet::block::{BLOCK, Block, GAP, LANES, Tables, with_groups},
    work::pause,
};

const SEGMENT: usize = 16;
const SEGMENTS: usize = BLOCK / SEGMENT;
/// The pairs of a segment with this many queries still fit a lane.
const MOST_QUERIES: usize = u16::MAX as usize / SEGMENT;

struct Segments {
    sets: [u64; BLOCK],
    labels: [u8; SEGMENTS],
}

/// Runs of one label, of up to `len` placements.
fn runs(placements: &[u64], len: usize) -> impl Iterator<Item = &[u64]> {
    let mut rest = placements;
    std::iter::from_fn(move || {
        let first = label(*rest.first()?);
        let len = rest.iter().take(len).take_while(|&&placement| label(placement) == first).count();
        rest.split_off(..len)
    })
}

/// The sets have their lowest `bits` in use.
pub(super) async fn count(
    level: Level,
    [sets, queries]: [&[u64]; 2],
    bits: usize,
    tables: &mut Tables,
    counts: &mut Counts,
) {
    let queries: Vec<_> = runs(queries, MOST_QUERIES).collect();
    let mut segments = runs(sets, SEGMENT).peekable();
    while segments.peek().is_some() {
        let mut block = Segments { sets: [GAP; _], labels: [0; _] };
        for (index, segment) in (0..SEGMENTS).zip(&mut segments) {
            block.labels[index] = label(segment[0]);
            // A position counts along the bits of one lane after another, so a segment's bits are adjacent.
            for (position, &set) in (index * SEGMENT..).zip(segment) {
                block.sets[position % 64 * LANES + position / 64] = set;
            }
        }
        with_groups!(bits, GROUPS => {
            dispatch!(level, simd => count_block::<_, GROUPS>(simd, &block, &queries, tables, counts))
        });
        pause().await;
    }
}

#[simd]
fn count_block<S: Simd, const GROUPS: usize>(
    simd: S,
    segments: &Segments,
    queries: &[&[u64]],
    tables: &mut Tables,
    counts: &mut Counts,
) {
    let block = Block::<GROUPS>::new(simd, &segments.sets, tables);
    for &run in queries {
        let mut pairs = u16x32::splat(simd, 0);
        for &query in run {
            pairs += block.avoiding(simd, query).bitcast::<u16x32<S>>().count_ones();
        }
        let row = label(run[0]);
        for (&column, &pairs) in segments.labels.iter().zip(pairs.as_slice()) {
            counts.add([row, column], pairs.into());
        }
    }
}
