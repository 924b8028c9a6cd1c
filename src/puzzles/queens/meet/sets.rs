//! A list of sets of diagonals that grows a vector at a time.

use std::ops::Range;

use fearless_simd::{Simd, prelude::*};

/// The most lanes in a vector.
const SLACK: usize = 8;

/// Each set is a word. Past the last there is room to load or store a whole vector.
#[derive(Default)]
pub(super) struct Sets {
    words: Vec<u64>,
    pub len: usize,
}

impl Sets {
    pub fn as_slice(&self) -> &[u64] {
        &self.words[..self.len]
    }

    /// The words from `start` on, slack included.
    #[inline(always)]
    pub fn words_from(&self, start: usize) -> &[u64] {
        &self.words[start..]
    }

    /// The end of the list, with room for `most` more sets.
    #[inline(always)]
    pub fn tail(&mut self, most: usize) -> Tail<'_> {
        if self.words.len() < self.len + most + SLACK {
            self.grow(self.len + most + SLACK);
        }
        Tail::new(&mut self.words, &mut self.len)
    }

    /// Doubling would waste up to half of a thread's memory.
    #[cold]
    fn grow(&mut self, len: usize) {
        let len = len + len / 8;
        self.words.reserve_exact(len - self.words.len());
        self.words.resize(len, 0);
    }

    /// Moves the sets of a range that have `bit` to its end, and returns where they begin.
    #[inline(always)]
    pub fn partition<S: Simd>(&mut self, simd: S, range: Range<usize>, bit: u64, spare: &mut Self) -> usize {
        let lanes = S::u64s::LEN;
        let mut lacking = range.start;
        spare.len = 0;
        let mut kept = Tail::new(&mut self.words, &mut lacking);
        let mut holders = spare.tail(range.len());
        // The last few go one by one, so that no store passes the end of the range.
        let last_few = range.end - range.len() % lanes..range.end;
        for at in (range.start..last_few.start).step_by(lanes) {
            let sets = S::u64s::from_slice(simd, &kept.words[at..at + lanes]);
            let lacks = (sets & bit).simd_eq(0);
            kept.push::<S>(sets, lacks);
            holders.push::<S>(sets, !lacks);
        }
        for at in last_few {
            let set = kept.words[at];
            kept.push_one(set, set & bit == 0);
            holders.push_one(set, set & bit != 0);
        }
        drop((kept, holders));
        self.words[lacking..range.end].copy_from_slice(spare.as_slice());
        lacking
    }
}

/// The end of a list. It keeps the length in a register, and writes it back when dropped.
pub(super) struct Tail<'a> {
    words: &'a mut [u64],
    len: usize,
    final_len: &'a mut usize,
}

impl<'a> Tail<'a> {
    #[inline(always)]
    fn new(words: &'a mut [u64], len: &'a mut usize) -> Self {
        Self { words, len: *len, final_len: len }
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn push<S: Simd>(&mut self, sets: S::u64s, chosen: S::mask64s) {
        sets.compress(chosen).store_slice(&mut self.words[self.len..self.len + S::u64s::LEN]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }

    #[inline(always)]
    pub fn push_one(&mut self, set: u64, is_chosen: bool) {
        self.words[self.len] = set;
        self.len += usize::from(is_chosen);
    }
}

impl Drop for Tail<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.final_len = self.len;
    }
}
