//! Divides a count into *tiles*, and weighs their solutions so that only about an eighth need be found.
//!
//! A tile has one pattern for the even rows, its *top*, and a range of patterns for each other kind of line.
//!
//! On an even board the odd lines count from the far edge, so each of the four patterns begins at an edge of its own.
//! A rotation or reflection then exchanges them, and may complement them. Of a pattern and its complement, the edge's
//! rank is the one with more ones, or else the greater. The top's pattern must be that one. [`WEIGHTS`] does the rest.
//!
//! On an odd board a mirror reverses the patterns of the rows, or those of the columns. So the patterns of the even
//! rows and of the even columns must each be at least their reverse. By the diagonal mirror, the first must also be at
//! least the second. Each of these three comparisons that is no tie doubles the weight.

use super::{Colour, lines, of_colour};
use crate::puzzles::queens::meet::WEIGHTS;

#[derive(Clone, Debug)]
pub(super) struct Tile {
    /// The pattern of the even rows.
    pub top: u32,
    /// The patterns of the odd rows.
    pub bottoms: Vec<u32>,
    /// The patterns of the even columns, and those of the odd ones.
    pub columns: [Vec<u32>; 2],
}

impl Tile {
    pub fn queens_on(&self, n: usize, colour: Colour) -> usize {
        (of_colour(n, 0, self.top, colour).count_ones() + of_colour(n, 1, self.bottoms[0], colour).count_ones())
            as usize
    }
}

pub(super) struct Tiles {
    n: usize,
    most_patterns: usize,
    /// By the number of lines whose queen is on white: the patterns of each kind of line, in order of rank.
    patterns: Vec<[Vec<u32>; 2]>,
    /// The patterns that the even rows may have, each after the number of its first tile.
    tops: Vec<(u64, u32)>,
    count: u64,
}

impl Tiles {
    /// A tile has up to `most_patterns` for each kind of column.
    pub fn new(n: usize, most_patterns: usize) -> Self {
        let patterns = vec![Default::default(); n / 2 + 1];
        let mut tiles = Self { n, most_patterns, patterns, tops: Vec::new(), count: 0 };
        for parity in 0..2 {
            let mut all: Vec<u32> = (0..1 << lines(n, parity)).collect();
            if n % 2 == 1 && parity == 0 {
                all.retain(|&pattern| tiles.rank(pattern) == pattern);
            }
            all.sort_by_cached_key(|&pattern| tiles.rank(pattern));
            for pattern in all {
                if let Some(patterns) = tiles.patterns.get_mut(lines(n, parity) - pattern.count_ones() as usize) {
                    patterns[parity].push(pattern);
                }
            }
        }
        for &top in tiles.patterns.iter().flat_map(|[even, _]| even) {
            if tiles.rank(top) == top {
                let count: usize = tiles.ranges(top).iter().map(|(_, ranges)| ranges).product();
                tiles.tops.push((tiles.count, top));
                tiles.count += count as u64;
            }
        }
        tiles
    }

    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn get(&self, number: u64) -> Tile {
        let (first, top) = self.tops[self.tops.partition_point(|&(first, _)| first <= number) - 1];
        let mut rest = (number - first) as usize;
        let [even, odd, bottoms] = self.ranges(top).map(|(patterns, ranges)| {
            let range = rest % ranges;
            rest /= ranges;
            patterns[patterns.len() * range / ranges..patterns.len() * (range + 1) / ranges].to_vec()
        });
        Tile { top, bottoms, columns: [even, odd] }
    }

    /// The weight of a solution with these patterns of rows and of columns.
    #[inline(always)]
    pub fn weight(&self, [top, bottom]: [u32; 2], [left, right]: [u32; 2]) -> u32 {
        if self.n % 2 == 1 {
            return 1
                << (u32::from(top != self.mirror(top))
                    + u32::from(left != self.mirror(left))
                    + u32::from(top != left));
        }
        let ties = |pattern| usize::from(pattern == top || pattern == self.mirror(top));
        WEIGHTS[ties(bottom)][ties(left) + ties(right)]
    }

    /// What a mirror makes of an edge's own pattern: its reverse on an odd board, and its complement on an even one.
    #[inline(always)]
    fn mirror(&self, pattern: u32) -> u32 {
        let unused = 32 - lines(self.n, 0);
        if self.n % 2 == 1 { pattern.reverse_bits() >> unused } else { pattern ^ u32::MAX >> unused }
    }

    fn rank(&self, pattern: u32) -> u32 {
        std::cmp::max_by_key(pattern, self.mirror(pattern), |&pattern| (pattern.count_ones(), pattern))
    }

    /// The patterns of even and of odd lines that can have any weight beside this top.
    fn patterns_with(&self, top: u32) -> [&[u32]; 2] {
        let [even, odd] = &self.patterns[lines(self.n, 0) - top.count_ones() as usize];
        let up_to_top = |patterns: &[u32]| patterns.partition_point(|&pattern| self.rank(pattern) <= top);
        [&even[..up_to_top(even)], if self.n % 2 == 1 { odd } else { &odd[..up_to_top(odd)] }]
    }

    /// The patterns of even columns, odd columns and odd rows, each with the number of ranges that it is cut into.
    fn ranges(&self, top: u32) -> [(&[u32], usize); 3] {
        // With over eight queens in a lattice a pattern has thousands of placements, and fewer fit a thread's memory.
        let on_black = top.count_ones() as usize;
        let most_columns = self.most_patterns.div_ceil(match on_black.max(lines(self.n, 0) - on_black) {
            ..=8 => 1,
            9 => 2,
            10 => 8,
            _ => 32,
        });
        // Bottoms share the top's lists. On a larger board those are a small part of the work, and tiles are long.
        let most_bottoms = if self.n <= 22 { 8 } else { 1 };
        let [even, odd] = self.patterns_with(top);
        [(even, most_columns), (odd, most_columns), (odd, most_bottoms)]
            .map(|(patterns, most)| (patterns, patterns.len().div_ceil(most)))
    }
}
