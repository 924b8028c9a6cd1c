//! Which moves lie on a shortest solution. A table or one of two searches can tell, and all three agree.

use std::sync::Arc;

use super::{
    CommonCode, Exploration, Goal, Metric, UNSOLVABLE,
    board::Board,
    case_index::CaseIndex,
    distances::Distances,
    search::{DenseSearch, HashSearch, TooMany},
};
use crate::work::finish;

/// All shortest solutions from one case to one goal.
pub(crate) struct ShortestPaths {
    pub(super) start: (CommonCode, Board),
    metric: Metric,
    source: Source,
}

enum Source {
    Unsolvable,
    Table(Arc<Distances>),
    FromStart { search: HashSearch, is_on_solution: Vec<bool> },
    FromGoal(DenseSearch),
}

impl ShortestPaths {
    /// To the standard goal, by the table of the start's family and this metric.
    pub(crate) fn from_table(start: CommonCode, metric: Metric, table: Arc<Distances>) -> Self {
        Self { start: (start, start.board()), metric, source: Source::Table(table) }
    }

    /// By whichever search suits, on this thread.
    pub(super) fn search(start: CommonCode, metric: Metric, goal: Goal) -> Self {
        Self::search_near(start, metric, goal).unwrap_or_else(|TooMany| finish(Self::search_far(start, metric, goal)))
    }

    /// By a search outwards from the start, which gives up after a millisecond or two.
    pub(crate) fn search_near(start: CommonCode, metric: Metric, goal: Goal) -> Result<Self, TooMany> {
        let board = start.board();
        Ok(Self { start: (start, board), metric, source: search_from_start(board, metric, goal)? })
    }

    /// By a dense search outwards from the goal, which must have the start's blocks if it is a case.
    pub(crate) async fn search_far(start: CommonCode, metric: Metric, goal: Goal) -> Self {
        let skeletons = CaseIndex::get().skeletons(start.family());
        let board = start.board();
        let goals = goal.slots(skeletons, move |singles| singles == u32::from(board.counts().single));
        let search = DenseSearch::new(skeletons, metric, goals, |search| search.depth_of(board).is_some()).await;
        Self { start: (start, board), metric, source: Source::FromGoal(search) }
    }

    /// The length of a shortest solution, if there is any.
    pub(super) fn length(&self) -> Option<u16> {
        self.remaining(self.start.1)
    }

    /// Calls `found` with each board that follows this one in a shortest solution, and has `left` moves to go.
    #[inline]
    pub(super) fn next_boards(&self, board: Board, left: u16, mut found: impl FnMut(Board)) {
        let mut neighbours = [board; Exploration::MOST_EDGES];
        let mut len = 0;
        board.neighbours(self.metric, |neighbour| {
            neighbours[len] = neighbour;
            len += 1;
        });
        let neighbours = &neighbours[..len];
        match &self.source {
            Source::Table(table) => table.which_have(neighbours, left as u8).for_each(|index| found(neighbours[index])),
            _ => neighbours.iter().copied().filter(|&next| self.remaining(next) == Some(left)).for_each(found),
        }
    }

    /// A board's distance to the goal. It may be unknown for one that is on no shortest solution.
    #[inline]
    fn remaining(&self, board: Board) -> Option<u16> {
        match &self.source {
            Source::Unsolvable => None,
            Source::Table(table) => Some(table.of(board)).filter(|&length| length != UNSOLVABLE).map(u16::from),
            Source::FromStart { search, is_on_solution } => {
                let index = search.index_of(board).filter(|&index| is_on_solution[index])?;
                Some(search.layers.len() as u16 - 1 - search.depth_at(index))
            }
            Source::FromGoal(search) => search.depth_of(board),
        }
    }
}

fn search_from_start(start: Board, metric: Metric, goal: Goal) -> Result<Source, TooMany> {
    if goal.has_other_blocks(start) {
        return Ok(Source::Unsolvable);
    }
    // Taking a board and its mirror as one halves the search.
    let mut search = HashSearch::new(start, metric, goal.is_central());
    while !search.boards[search.last_layer()].iter().any(|&board| goal.is_met(board)) {
        if !search.advance()? {
            return Ok(Source::Unsolvable);
        }
    }

    // Back from the goals, layer by layer: the boards on shortest solutions.
    let mut is_on_solution = vec![false; search.boards.len()];
    search.last_layer().for_each(|index| is_on_solution[index] = goal.is_met(search.boards[index]));
    for layer in search.layers.iter().rev() {
        for index in layer.clone() {
            if is_on_solution[index] {
                search.boards[index].neighbours(metric, |neighbour| {
                    if let Some(earlier) = search.index_of(neighbour).filter(|&index| index < layer.start) {
                        is_on_solution[earlier] = true;
                    }
                });
            }
        }
    }
    Ok(Source::FromStart { search, is_on_solution })
}
