//! A family's skeletons, which number its cases as slots.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{
    Family,
    board::{Board, Shape, gather},
};

/// A slot is a skeleton's number, then a bit for each free cell, the first highest: whether it holds a
/// single. The few slots with fewer than two empty cells are no cases.
pub(super) struct Skeletons {
    pub free_cells: u32,
    pub boards: Vec<Board>,
    numbers: OnceLock<FxHashMap<Board, u32>>,
}

impl Skeletons {
    pub fn new(family: Family) -> Self {
        Self { free_cells: family.free_cells(), boards: Vec::new(), numbers: OnceLock::new() }
    }

    pub fn slots(&self) -> usize {
        self.boards.len() << self.free_cells
    }

    pub fn number(&self, skeleton: Board) -> usize {
        self.numbers.get_or_init(|| self.boards.iter().copied().zip(0..).collect())[&skeleton] as usize
    }

    pub fn slot(&self, board: Board) -> usize {
        self.slot_finder()(board)
    }

    /// Gives boards' slots. It is quickest where boards with one skeleton follow each other.
    #[inline(always)]
    pub fn slot_finder(&self) -> impl FnMut(Board) -> usize {
        let mut skeleton = Board::default();
        let mut first_slot = 0;
        let mut free = 0;
        move |board| {
            if board.skeleton() != skeleton {
                skeleton = board.skeleton();
                first_slot = self.number(skeleton) << self.free_cells;
                free = skeleton.empty();
            }
            first_slot | gather(board.corners(Shape::Single), free) as usize
        }
    }
}
