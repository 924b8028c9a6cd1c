//! The way that a block takes in one move.

use std::fmt;

use super::board::{Board, Cells, Shape, around, cell, first_number, square};
use crate::puzzles::Square;

/// A path visits no cell twice, and the 2×2 leaves 16.
const MOST_CELLS: usize = 16;

/// The cells that a block's top-left corner visits in one move, both ends included. Each is next to the one before.
///
/// It is a shortest way. Where there are several, each step goes to the cell with the least number.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Path {
    cells: [u8; MOST_CELLS],
    len: u8,
}

impl Path {
    /// The cells by number: 0 to 19, row by row.
    pub fn cells(&self) -> &[u8] {
        &self.cells[..self.len.into()]
    }

    /// The same cells as squares.
    pub fn squares(&self) -> impl ExactSizeIterator<Item = Square> {
        self.cells().iter().map(|&number| square(cell(number.into())))
    }

    /// Where it starts.
    pub fn source(&self) -> Square {
        square(cell(self.cells[0].into()))
    }

    /// Where it ends.
    pub fn target(&self) -> Square {
        square(cell(self.cells[usize::from(self.len) - 1].into()))
    }
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Path").field(&self.cells()).finish()
    }
}

/// The block in which two neighbouring boards differ, with its top-left corner on each.
#[derive(Clone, Copy)]
pub(super) struct Displacement {
    pub shape: Shape,
    pub source: Cells,
    pub target: Cells,
}

impl Displacement {
    #[inline]
    pub fn between(before: Board, after: Board) -> Self {
        let changed = before.all_corners() ^ after.all_corners();
        let source = changed & before.all_corners();
        Self { shape: before.shape_at(first_number(source)), source, target: changed ^ source }
    }

    /// The path on the board before the move. A slide's is straight, since no other is as short.
    #[inline]
    pub fn path(self, board: Board) -> Path {
        let Self { shape, source, target } = self;
        // The corners within 0, 1, 2 and more steps of the target.
        let mut within = [target; MOST_CELLS];
        let mut steps = 1;
        while around(within[steps - 1]) & source == 0 {
            within[steps] =
                within[steps - 1] | around(within[steps - 1]) & shape.fits(board.empty() | shape.cover(source));
            steps += 1;
        }

        let mut cells = [0; MOST_CELLS];
        cells[0] = first_number(source) as u8;
        for step in 1..=steps {
            cells[step] = first_number(around(cell(cells[step - 1].into())) & within[steps - step]) as u8;
        }
        Path { cells, len: steps as u8 + 1 }
    }
}
