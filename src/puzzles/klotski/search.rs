//! Breadth-first searches for a single call: with a hash table while few cases are reached, and otherwise with
//! an array over all slots of the family.

use std::{hash::BuildHasher, ops::Range};

use hashbrown::{HashTable, hash_table::Entry};
use rustc_hash::FxBuildHasher;

use super::{Metric, board::Board, breadth_first::BreadthFirst, skeletons::Skeletons};

/// Past this many cases, the dense search is quicker than hashing.
const MOST_HASHED: usize = 30_000;

/// The number of boards whose moves are found together.
const AT_ONCE: usize = 64;

/// The search met too many cases.
pub(crate) struct TooMany;

/// A breadth-first search from one case. It is kept small, since a new worker pays for each page it touches.
pub(super) struct HashSearch {
    metric: Metric,
    /// Whether a board and its horizontal mirror count as one.
    folded: bool,
    /// In order of distance. `layers` has the range of each distance.
    pub boards: Vec<Board>,
    pub layers: Vec<Range<usize>>,
    /// Indices into `boards`.
    indices: HashTable<u16>,
}

#[inline(always)]
fn hash(board: Board) -> u64 {
    FxBuildHasher.hash_one(board)
}

impl HashSearch {
    pub fn new(start: Board, metric: Metric, folded: bool) -> Self {
        let mut search = Self { metric, folded, boards: Vec::new(), layers: Vec::new(), indices: HashTable::new() };
        search.add(search.key(start));
        search.layers.push(0..1);
        search
    }

    #[inline(always)]
    fn key(&self, board: Board) -> Board {
        if self.folded { board.min(board.mirror_horizontal()) } else { board }
    }

    #[inline(always)]
    pub fn index_of(&self, board: Board) -> Option<usize> {
        let key = self.key(board);
        self.indices.find(hash(key), |&index| self.boards[usize::from(index)] == key).map(|&index| index.into())
    }

    pub fn depth_at(&self, index: usize) -> u16 {
        self.layers.partition_point(|layer| layer.end <= index) as u16
    }

    pub fn last_layer(&self) -> Range<usize> {
        self.layers[self.layers.len() - 1].clone()
    }

    #[inline(always)]
    fn add(&mut self, key: Board) {
        let Self { boards, indices, .. } = self;
        let at = |&index: &u16| boards[usize::from(index)];
        if let Entry::Vacant(entry) = indices.entry(hash(key), |index| at(index) == key, |index| hash(at(index))) {
            entry.insert(boards.len() as u16);
            boards.push(key);
        }
    }

    /// Finds the next layer, and says whether there was one.
    pub fn advance(&mut self) -> Result<bool, TooMany> {
        let start = self.boards.len();
        // A search that gets this far mostly goes on, and growing step by step would take an eighth of its time.
        if start > 200 {
            let Self { boards, indices, .. } = self;
            boards.reserve(MOST_HASHED - start);
            indices.reserve((MOST_HASHED / 3).saturating_sub(start), |&index| hash(boards[usize::from(index)]));
        }
        // Moves are found apart from being looked up, so that a mispredicted look-up wastes less.
        let layer = self.last_layer();
        let mut keys = Vec::with_capacity(8 * AT_ONCE);
        for first in layer.clone().step_by(AT_ONCE) {
            for board in &self.boards[first..layer.end.min(first + AT_ONCE)] {
                board.neighbours(self.metric, |neighbour| keys.push(neighbour));
            }
            keys.iter_mut().for_each(|board| *board = self.key(*board));
            keys.drain(..).for_each(|key| self.add(key));
            if self.boards.len() > MOST_HASHED {
                return Err(TooMany);
            }
        }
        self.layers.extend(Some(start..self.boards.len()).filter(|layer| !layer.is_empty()));
        Ok(self.boards.len() > start)
    }
}

/// A breadth-first search that keeps a distance for every slot of a family.
pub(super) struct DenseSearch {
    skeletons: &'static Skeletons,
    /// For each slot, one more than its distance, or 0.
    marks: Vec<u16>,
    pub layer_sizes: Vec<usize>,
}

impl DenseSearch {
    /// Searches from `starts` until `enough` says so or nothing is left.
    pub async fn new(
        skeletons: &'static Skeletons,
        metric: Metric,
        starts: impl Iterator<Item = usize>,
        enough: impl Fn(&Self) -> bool,
    ) -> Self {
        let mut search = BreadthFirst::new(skeletons, metric, starts);
        let mut found = Self { skeletons, marks: vec![0; skeletons.slots()], layer_sizes: Vec::new() };
        loop {
            let mark = found.layer_sizes.len() as u16 + 1;
            let mut size = 0;
            let reached = |slot: usize| {
                found.marks[slot] = mark;
                size += 1;
            };
            if !search.advance(reached).await {
                return found;
            }
            found.layer_sizes.push(size);
            if enough(&found) {
                return found;
            }
        }
    }

    pub fn at(&self, slot: usize) -> Option<u16> {
        self.marks[slot].checked_sub(1)
    }

    pub fn depth_of(&self, board: Board) -> Option<u16> {
        self.at(self.skeletons.slot(board))
    }
}
