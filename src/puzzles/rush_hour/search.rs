//! Searches of one cluster, a block of positions at a time.
//!
//! They look for a *clear way*: a position in which nothing stands between the red car and the exit. That is one move
//! short of the goal, which saves the level with most positions.

use std::ops::{ControlFlow, Range};

use fearless_simd::{Simd, u64x4};
use fearless_simd_macros::simd;

use super::{
    block::{Block, all_if, any},
    graph::{Graph, Place},
    layout::{Layout, Slide},
};

/// More than the tables that every search has.
const FIXED_BYTES: usize = 128 << 10;

/// The positions of one node that are in one level.
#[derive(Clone, Copy, Default)]
struct Visit {
    positions: Block,
    node: usize,
}

/// The memory of a search, which the next one uses again.
pub(super) struct Search {
    pub graph: Graph,
    /// The levels of a breadth-first search, one after another. Leftovers may follow.
    visits: Vec<Visit>,
    /// Where each level starts, and where the last ends.
    levels: Vec<usize>,
}

impl Search {
    /// It is [cut short](Graph::is_cut_short) if it needs more than `most_bytes`.
    pub fn new(most_bytes: usize) -> Self {
        // A vector holds up to three times its length while it grows.
        Self { graph: Graph::new(most_bytes.saturating_sub(FIXED_BYTES) / 3), visits: Vec::new(), levels: Vec::new() }
    }

    /// Reaches every position of the layout's cluster, in no order.
    #[simd]
    pub fn flood<S: Simd>(&mut self, simd: S, layout: &Layout) {
        let graph = &mut self.graph;
        graph.reset(simd, layout);
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            let mut node = 0;
            while node < graph.nodes.len() {
                let mut reached = graph.nodes[node].reached.load(simd);
                if any(reached ^ graph.nodes[node].seen.load(simd)) {
                    let legal = graph.open(simd, node);
                    reached = graph.space.inner.slide::<S, true>(reached, legal);
                    graph.nodes[node].seen = Block::of(reached);
                    // This shows whether the node needs another visit, and it seldom does.
                    if any(reached ^ legal) {
                        reached = graph.space.inner.slide::<S, false>(reached, legal);
                    }
                    graph.nodes[node].reached = Block::of(reached);
                    graph.slide_outer(simd, node, reached);
                    is_growing = true;
                }
                node += 1;
            }
        }
    }

    /// After a flood, sorts the cluster into levels by the moves that it takes to clear the way. There must be a
    /// position with a clear way in which the red car is not yet out.
    #[simd]
    pub fn spread_from_exit<S: Simd>(&mut self, simd: S) {
        let exit = self.graph.space.exit();
        for node in 0..self.graph.nodes.len() {
            let clear = Block::of(self.graph.nodes[node].reached.load(simd) & self.graph.clear_way(simd, node));
            // Once the red car is out, every move leads to another position with a clear way.
            let is_out = self.graph.keys.get(node) & exit != 0;
            self.graph.nodes[node].reached = clear;
            self.graph.nodes[node].seen = if is_out { clear } else { Block::EMPTY };
        }
        self.clear_levels();
        while self.next_level(simd) {
            for visit in self.last_level() {
                let Visit { positions, node } = self.visits[visit];
                self.expand(simd, node, positions.load(simd));
            }
        }
    }

    /// Prepares to [`advance`](Self::advance) from a layout.
    #[simd]
    pub fn start<S: Simd>(&mut self, simd: S, layout: &Layout) {
        self.graph.reset(simd, layout);
        self.clear_levels();
    }

    /// Searches one more level for a clear way that is at most `most_moves` from the start. Breaks with the nearest,
    /// or when there is none.
    #[simd]
    pub fn advance<S: Simd>(&mut self, simd: S, most_moves: usize) -> ControlFlow<Option<Place>> {
        if !self.next_level(simd) {
            return ControlFlow::Break(None);
        }
        for &Visit { positions, node } in &self.visits[self.last_level()] {
            let clear = positions.load(simd) & self.graph.clear_way(simd, node);
            if any(clear) {
                return ControlFlow::Break(Block::of(clear).bits().next().map(|bit| Place { node, bit }));
            }
        }
        let moves_left = most_moves - self.depth();
        for visit in self.last_level() {
            let Visit { positions, node } = self.visits[visit];
            // Each car in the way must move at least once.
            let key = self.graph.keys.get(node);
            let way = self.graph.space.way(key);
            let Some(spare) = moves_left.checked_sub((key & way.crossing).count_ones() as usize) else { continue };
            let hopeful = positions.load(simd) & (way.vacant.load(simd) | all_if(spare > 0));
            if any(hopeful) {
                self.expand(simd, node, hopeful);
            }
        }
        ControlFlow::Continue(())
    }

    /// The number of the last level, from 0.
    #[inline(always)]
    pub fn depth(&self) -> usize {
        self.levels.len() - 2
    }

    /// The position of the last level whose horizontal cars, and then whose vertical cars, have the least cells.
    #[simd]
    pub fn least_of_last_level<S: Simd>(&self, simd: S) -> Place {
        let mut least = Place { node: 0, bit: 0 };
        let mut least_cells = [u64::MAX; 2];
        for &Visit { positions, node } in &self.visits[self.last_level()] {
            for bit in Block::of(self.graph.space.inner.corners(positions.load(simd))).bits() {
                let place = Place { node, bit };
                let cells = self.graph.layout(place).by_direction();
                if cells < least_cells {
                    least = place;
                    least_cells = cells;
                }
            }
        }
        least
    }

    /// Walks from a position of the last level to the first level, and gives `take` each move. This uses the levels up.
    #[simd]
    pub fn walk_back<S: Simd>(&mut self, simd: S, mut place: Place, mut take: impl FnMut(Slide)) {
        let mut layout = self.graph.layout(place);
        while self.depth() > 0 {
            // With this level forgotten, any neighbour that has been seen is in the one before.
            for visit in &self.visits[self.last_level()] {
                let seen = &mut self.graph.nodes[visit.node].seen;
                *seen = Block::of(seen.load(simd) ^ visit.positions.load(simd));
            }
            self.levels.pop();
            place = self.graph.seen_neighbour(simd, place).expect("every move can be undone");
            let next = self.graph.layout(place);
            take(layout.slide_to(&next));
            layout = next;
        }
    }

    #[inline(always)]
    fn clear_levels(&mut self) {
        self.levels.clear();
        self.levels.push(0);
    }

    #[inline(always)]
    fn last_level(&self) -> Range<usize> {
        self.levels[self.depth()]..self.levels[self.depth() + 1]
    }

    /// Makes a level of the positions that were reached since the last, and says whether there are any.
    #[inline(always)]
    fn next_level<S: Simd>(&mut self, simd: S) -> bool {
        let start = self.levels[self.levels.len() - 1];
        let room = start + self.graph.nodes.len();
        if self.visits.len() < room {
            if !self.graph.take_memory((room - self.visits.len()) * size_of::<Visit>()) {
                return false;
            }
            self.visits.resize(room, Visit::default());
        }
        let visits = &mut self.visits[..room];
        let mut end = start;
        for (at, node) in self.graph.nodes.iter_mut().enumerate() {
            let new = node.reached.load(simd) ^ node.seen.load(simd);
            node.seen = node.reached;
            visits[end] = Visit { positions: Block::of(new), node: at };
            end += usize::from(any(new));
        }
        if end > start {
            self.levels.push(end);
        }
        end > start
    }

    /// Marks as reached what one move leads to from these positions of a node.
    #[inline(always)]
    fn expand<S: Simd>(&mut self, simd: S, node: usize, from: u64x4<S>) {
        let legal = self.graph.open(simd, node);
        let moved = self.graph.space.inner.slide::<S, false>(from, legal);
        let reached = &mut self.graph.nodes[node].reached;
        *reached = Block::of(reached.load(simd) | moved);
        self.graph.slide_outer(simd, node, from);
    }
}
