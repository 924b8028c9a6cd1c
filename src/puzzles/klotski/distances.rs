//! The table of shortest solutions to the standard goal, for one family and metric.

use super::{
    Exploration, Family, Goal, Metric, UNSOLVABLE, board::Board, breadth_first::BreadthFirst, case_index::CaseIndex,
    skeletons::Skeletons,
};
use crate::puzzles::wide_ones;

pub(crate) struct Distances {
    /// One for each slot.
    pub(super) lengths: Vec<u8>,
    skeletons: &'static Skeletons,
}

impl Distances {
    /// Moves can be undone, so one search outwards from the solved cases finds every length.
    pub(super) async fn build(family: Family, metric: Metric) -> Self {
        let skeletons = CaseIndex::get().skeletons(family);
        let solved = Goal::STANDARD.slots(skeletons, |singles| singles + 2 <= skeletons.free_cells);
        let mut search = BreadthFirst::new(skeletons, metric, solved);
        let mut lengths = vec![UNSOLVABLE; skeletons.slots()];
        let mut length = 0;
        while search.advance(|slot| lengths[slot] = length).await {
            length += 1;
        }
        Self { lengths, skeletons }
    }

    /// Where each board's length is kept. Reading one misses the cache, so find many and then read them in a loop of
    /// their own: they then wait for memory at the same time.
    #[inline(always)]
    pub(super) fn entries(&self, boards: &[Board]) -> impl Iterator<Item = &u8> {
        boards.iter().copied().map(self.skeletons.slot_finder()).map(|slot| &self.lengths[slot])
    }

    pub(super) fn of(&self, board: Board) -> u8 {
        self.lengths[self.skeletons.slot(board)]
    }

    /// The indexes of those of a board's neighbours that have this length.
    pub(super) fn which_have(&self, neighbours: &[Board], length: u8) -> impl Iterator<Item = usize> {
        let mut entries = [&UNSOLVABLE; Exploration::MOST_EDGES];
        entries.iter_mut().zip(self.entries(neighbours)).for_each(|(entry, found)| *entry = found);
        wide_ones(
            entries[..neighbours.len()].iter().rev().fold(0, |bits, &&entry| bits << 1 | u128::from(entry == length)),
        )
    }
}
