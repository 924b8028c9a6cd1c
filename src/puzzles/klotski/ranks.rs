//! Ranks among a sorted list of small numbers, without a search.

/// A bit set of the numbers. Beside each 32-bit word of it is how many numbers lie in the words before.
#[derive(Default)]
pub(super) struct Ranks(Vec<(u32, u32)>);

impl Ranks {
    /// The numbers are distinct, and below `end`.
    pub fn new(numbers: impl Iterator<Item = usize>, end: usize) -> Self {
        let mut words = vec![(0u32, 0); end.div_ceil(32)];
        numbers.for_each(|number| words[number / 32].0 |= 1 << (number % 32));
        let mut count = 0;
        for (bits, before) in &mut words {
            *before = count;
            count += bits.count_ones();
        }
        Self(words)
    }

    /// The index of the last of the numbers that is not above this one. There must be one.
    #[inline]
    pub fn last_up_to(&self, number: usize) -> u32 {
        let (bits, before) = self.0[number / 32];
        before + (bits << (31 - number % 32)).count_ones() - 1
    }
}
