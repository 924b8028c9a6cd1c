//! Counts a free board by meeting in the middle.
//!
//! A [`Split`] says which rows have their queen in the left half of the board. The placements of each half
//! are then listed apart, each as the set of diagonals that it holds. A left and a right one make a solution
//! exactly when their sets are disjoint, and such pairs can be counted hundreds at a time. Symmetry leaves
//! about an eighth of the solutions to be found.

mod disjoint;
mod halves;
mod sets;
mod split;

use std::ops::{Range, RangeInclusive};

use fearless_simd::Level;

use self::{
    disjoint::Pairs,
    halves::{Half, Quarters},
    sets::Sets,
    split::Split,
};

/// On a smaller board backtracking is as fast. On a larger one a half's diagonals do not fit 64 bits.
pub(super) const SIDES: RangeInclusive<usize> = 14..=23;

pub(super) struct MeetInTheMiddle {
    n: usize,
    level: Level,
    halves: [Half; 2],
}

#[derive(Default)]
pub(super) struct Scratch {
    quarters: Quarters,
    /// Each half's placements: those that do not tie with the top, and those that do.
    placements: [[Sets; 2]; 2],
    pairs: Pairs,
}

impl MeetInTheMiddle {
    pub fn new(n: usize, level: Level) -> Self {
        Self { n, level, halves: Half::both(n) }
    }

    /// The most memory that a [`Scratch`] takes, with a margin over what was measured: the peak is about 6 MiB for
    /// n = 20, and 37 MiB for n = 22. The lists grow with the factorial of half the side.
    pub fn scratch_bytes(&self) -> usize {
        match self.n / 2 {
            ..=7 => 256 << 10,
            8..=9 => 2 << 20,
            10 => 8 << 20,
            _ => 48 << 20,
        }
    }

    /// The numbers that may stand for a split.
    pub fn numbers(&self) -> Range<u32> {
        0..Split::numbers(self.n)
    }

    /// The solutions that these numbers stand for, mirror images included.
    pub async fn count(&self, numbers: Range<u32>, scratch: &mut Scratch) -> u64 {
        let mut solutions = 0;
        for split in numbers.filter_map(|number| Split::numbered(self.n, number)) {
            solutions += self.count_split(&split, scratch).await;
        }
        solutions
    }

    async fn count_split(&self, split: &Split, scratch: &mut Scratch) -> u64 {
        let Scratch { quarters, placements, pairs } = scratch;
        for (half, placements) in self.halves.iter().zip(&mut *placements) {
            half.place(self.level, split, quarters, placements);
        }
        let mut solutions = 0;
        let [lefts, rights] = placements;
        for (left_ties, left) in lefts.iter_mut().enumerate() {
            for (right_ties, right) in rights.iter_mut().enumerate() {
                let weight = split.weight(left_ties + right_ties);
                if weight > 0 {
                    solutions += weight * pairs.count(self.level, left, right, self.halves[0].shared_bits).await;
                }
            }
        }
        solutions
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Job, queens::Board, work::finish};

    /// Below [`SIDES`] too, where ties and empty quarters are common.
    #[test]
    fn meeting_finds_as_many_solutions_as_backtracking_lists() {
        for n in 4..=14 {
            let meeting = MeetInTheMiddle::new(n, Level::new());
            let mut scratch = Scratch::default();
            let met = finish(meeting.count(meeting.numbers(), &mut scratch));
            assert_eq!(met as usize, Board::free(n as u32).unwrap().list().whole().len() / n, "n = {n}");
        }
    }
}
