//! The number of one colour's placements, for each pair of a tile's patterns.

/// A placement's word has its diagonals in the low bits. Its highest byte is a *label*: the index of its pattern.
pub(super) const LABEL_SHIFT: u32 = 56;
/// No pattern has the last label, so its column can take what is not to be counted.
pub(super) const MOST_PATTERNS: usize = ROW - 1;
const ROW: usize = 256;

#[inline(always)]
pub(super) fn label(placement: u64) -> u8 {
    (placement >> LABEL_SHIFT) as u8
}

/// A row for each label of the queries, and a column for each label of the sets.
#[derive(Default)]
pub(super) struct Counts(Vec<[u32; ROW]>);

impl Counts {
    pub fn clear(&mut self, rows: usize) {
        self.0.clear();
        self.0.resize(rows, [0; ROW]);
    }

    #[inline(always)]
    pub fn add(&mut self, [row, column]: [u8; 2], pairs: u32) {
        let count = &mut self.0[usize::from(row)][usize::from(column)];
        *count = count.strict_add(pairs);
    }

    pub fn rows(&self) -> &[[u32; ROW]] {
        &self.0
    }
}
