//! A row of bits that can be read from any offset.

use std::ops::Range;

#[derive(Clone, Debug)]
pub(super) struct Bits(pub Vec<u64>);

impl Bits {
    /// With a spare word, so that a window can start at any bit.
    pub fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64) + 2])
    }

    pub fn of(values: &[bool]) -> Self {
        let mut bits = Self::new(values.len());
        for (word, values) in bits.0.iter_mut().zip(values.chunks(64)) {
            *word = values.iter().rfold(0, |word, &value| word << 1 | u64::from(value));
        }
        bits
    }

    #[inline(always)]
    pub fn set(&mut self, bit: usize, value: bool) {
        self.0[bit / 64] = self.0[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    #[inline(always)]
    pub fn fill(&mut self, bits: Range<usize>) {
        let first = bits.start / 64;
        let last = bits.end / 64;
        let from_start = u64::MAX << (bits.start % 64);
        let before_end = !(u64::MAX << (bits.end % 64));
        if first == last {
            self.0[first] |= from_start & before_end;
        } else {
            self.0[first] |= from_start;
            self.0[first + 1..last].fill(u64::MAX);
            self.0[last] |= before_end;
        }
    }

    /// The words from a bit on.
    #[inline(always)]
    pub fn window(&self, bit: usize) -> impl Iterator<Item = u64> {
        let words = &self.0[bit / 64..];
        words.iter().zip(&words[1..]).map(move |(low, high)| low >> (bit % 64) | high << 1 << (63 - bit % 64))
    }
}
