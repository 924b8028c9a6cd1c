//! The splits to count, and how many mirror images each of their solutions stands for.
//!
//! A solution has eight *orientations*, by rotation and reflection. Each gets a weight, such that the eight add up
//! to eight and most are zero. Only the orientations with some weight are searched for.
//!
//! An odd board has a queen on its middle column and one on its middle row. Unless they are one queen, they
//! are at different distances from the edge, or they would share a diagonal. So in exactly one orientation the
//! middle column's queen is in the top half, while the middle row's is in the left half and nearer the edge.
//! That orientation has all the weight.
//!
//! On any other board, walk from an edge to the centre, and note for each line that you cross whether its queen is
//! to your left or right. Those bits are the edge's *pattern*. A mirror complements it, and the lesser of the two is
//! the edge's *rank*. An orientation has weight only if the top's pattern is the lesser, and no other edge has a
//! higher rank. An edge *ties* if it has the top's rank. The split fixes the ranks of top and bottom, and each
//! half's placement fixes that of its own edge.

use std::cmp::Ordering;

use crate::puzzles::queens::meet::WEIGHTS;

/// Which rows have their queen in which half.
pub(super) struct Split {
    /// A bit set of rows for the left half, and one for the right.
    pub(super) rows: [u32; 2],
    /// The row of the queen on an odd board's middle column.
    pub(super) middle: Option<usize>,
    /// A bit for each line from an edge to the centre.
    lines: u32,
    /// The ranks of top and bottom, on boards where ranks decide the orientation.
    ranks: Option<[u32; 2]>,
}

fn rank(pattern: u32, lines: u32) -> u32 {
    pattern.min(pattern ^ lines)
}

impl Split {
    /// A number holds the patterns of top and bottom, and on an odd board the middle column's queen.
    pub(super) fn numbers(n: usize) -> u32 {
        (1 + (n % 2 * (n / 2)) as u32) << (n / 2 * 2)
    }

    /// The split with this number, if there is one and it has any weight.
    pub(super) fn numbered(n: usize, number: u32) -> Option<Self> {
        let half = n / 2;
        let lines = (1 << (n / 2)) - 1;
        // A stride that is prime to the count mixes large and small splits, so that progress is steady.
        let number = (u64::from(number) * 0x9E37_79B1 % u64::from(Self::numbers(n))) as u32;
        let top = number & lines;
        let bottom = number >> half & lines;
        let above_centre = (number >> (2 * half)) as usize;

        let middle = (n % 2 == 1).then_some(half - above_centre);
        let ranks = (above_centre == 0).then_some([top, rank(bottom, lines)]);
        let left = top | bottom.reverse_bits() >> (32 - n) | u32::from(above_centre > 0) << half;
        let free = ((1 << n) - 1) ^ middle.map_or(0, |row| 1 << row);
        let has_weight = ranks.map_or(above_centre < half, |[_, bottom]| top == rank(top, lines) && bottom <= top);
        let is_split = left & !free == 0 && left.count_ones() as usize == half;
        (is_split && has_weight).then_some(Self { rows: [left, free ^ left], middle, lines, ranks })
    }

    /// Whether a half's queen may stand on a row, this many columns from the edge.
    pub(super) fn allows(&self, row: usize, from_edge: usize) -> bool {
        let half = self.lines.count_ones() as usize;
        self.middle.is_none_or(|middle| row.abs_diff(middle) != half - from_edge && (row != half || from_edge < middle))
    }

    /// Whether a half whose edge has this pattern ties with the top. `None` if it has no weight.
    pub(super) fn ties(&self, pattern: u32) -> Option<bool> {
        let order = self.ranks.map_or(Ordering::Less, |[top, _]| rank(pattern, self.lines).cmp(&top));
        order.is_le().then_some(order.is_eq())
    }

    /// The weight of a solution in which this many of the halves tie.
    pub(super) fn weight(&self, ties: usize) -> u64 {
        WEIGHTS[usize::from(self.ranks.is_some_and(|[top, bottom]| top == bottom))][ties].into()
    }
}
