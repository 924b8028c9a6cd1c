//! Counts the disjoint pairs of a block one by one. That is best where few are disjoint, since the lists can then be
//! [divided](super::super::disjoint) without regard to their labels.
//!
//! Queries go through each step in batches, so that no branch depends on whether one of them has found a pair.

use fearless_simd::{Simd, prelude::*, u16x8};
use fearless_simd_macros::simd;

use super::counts::{Counts, LABEL_SHIFT, label};
use crate::puzzles::queens::meet::block::{BLOCK, Block, LANES, Tables, padded};

/// More tables would not stay in the nearest cache. They leave out only the shortest diagonals of a large board, so
/// most pairs that they let through are disjoint.
const GROUPS: usize = 7;
const BATCH: usize = 128;
/// The words of a batch's answers. An index is taken modulo this, to spare a bounds check.
const WORDS: usize = BATCH * LANES;

/// For each byte, the positions of its ones.
const POSITIONS: [[u16; LANES]; 256] = {
    let mut all = [[0; LANES]; 256];
    let mut byte = 1;
    while byte < all.len() {
        let last = byte.ilog2();
        all[byte] = all[byte ^ 1 << last];
        all[byte][byte.count_ones() as usize - 1] = last as u16;
        byte += 1;
    }
    all
};

#[simd]
pub(super) fn count_block<S: Simd>(simd: S, sets: &[u64], queries: &[u64], tables: &mut Tables, counts: &mut Counts) {
    let sets = padded(sets);
    let block = Block::<GROUPS>::new(simd, &sets, tables);
    let mut batch = [0; BATCH];
    let mut answers = [0u64; WORDS];
    let mut is_empty = [0u8; BATCH];
    let mut cells = [[0; 2]; WORDS];
    // The words of the answers that still have a one, and those that will after this round.
    let [mut waiting, mut next] = [&mut [0u16; WORDS + LANES], &mut [0u16; WORDS + LANES]];

    for queries in queries.chunks(BATCH) {
        batch[..queries.len()].copy_from_slice(queries);
        for ((&query, answer), is_empty) in queries.iter().zip(answers.as_chunks_mut().0).zip(&mut is_empty) {
            let members = block.avoiding(simd, query);
            members.store_array(answer);
            *is_empty = members.simd_eq(0).to_bitmask() as u8;
        }

        let mut len = 0;
        let mut first = u16x8::splat(simd, 0);
        for &is_empty in &is_empty[..queries.len()] {
            let words = u16x8::load_array_ref(simd, &POSITIONS[usize::from(!is_empty)]) + first;
            words.store_slice(&mut waiting[len % WORDS..][..LANES]);
            len += is_empty.count_zeros() as usize;
            first += LANES as u16;
        }

        // Each round takes one pair from each word.
        while len > 0 {
            let mut left = 0;
            for (&word, cell) in waiting[..len].iter().zip(&mut cells) {
                let at = usize::from(word) % WORDS;
                let query = batch[at / LANES];
                let set = sets[(answers[at].trailing_zeros() as usize * LANES + at % LANES) % BLOCK];
                let is_disjoint = (set & query) << (64 - LABEL_SHIFT) == 0;
                *cell = [label(query), std::hint::select_unpredictable(is_disjoint, label(set), u8::MAX)];
                answers[at] &= answers[at].wrapping_sub(1);
                next[left % WORDS] = word;
                left += usize::from(answers[at] != 0);
            }
            cells[..len].iter().for_each(|&cell| counts.add(cell, 1));
            len = left;
            std::mem::swap(&mut waiting, &mut next);
        }
    }
}
