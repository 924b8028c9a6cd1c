//! The table of shortest solutions to the standard goal, for one family and metric.

use super::{Family, Goal, Metric, UNSOLVABLE, breadth_first::BreadthFirst, case_index::CaseIndex};

/// A length for each slot.
pub(crate) struct Distances(pub(super) Vec<u8>);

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
        Self(lengths)
    }
}
