//! The legal next placements on a valid board.
//!
//! Whether a piece may lie with its first cell on a square depends only on a window around that square.
//! Trying the squares in order gives the placements in order, so none is held or sorted.

use std::{cmp::Reverse, sync::Arc};

use super::{
    Board, Error, FREE, OWN, Placement,
    pieces::{MAX_CELLS, ORIENTATIONS, Outline, PIECES},
};
use crate::puzzles::Square;

/// A bit for each cell that a piece can reach from its first: 8 columns, from `LEFT` before that cell,
/// of its row and the four below.
type Window = u64;
const LEFT: usize = 3;
const WHOLE_WINDOW: Window = (1 << (8 * MAX_CELLS)) - 1;

/// A square that may hold the first cell of a placement.
struct Candidate {
    square: Square,
    /// The cells that are free and share no edge with the player's.
    open: Window,
    /// The open cells of which a placement must cover one.
    anchors: Window,
}

impl Board {
    /// The legal next placements, by piece and then by cells. An invalid board is an error.
    pub fn placements(&self) -> Result<impl Iterator<Item = Placement> + use<>, Error> {
        let verdict = self.validate();
        if let Some(violation) = verdict.violations.first() {
            return Err(Error::Invalid(violation.to_string()));
        }
        let candidates = self.candidates(verdict.pieces.is_empty());
        let unused = (0..PIECES as u8).filter(move |&piece| verdict.pieces.iter().all(|used| used.piece != piece));
        Ok(unused.flat_map(move |piece| for_piece(piece, candidates.clone())))
    }

    /// In row-major order.
    fn candidates(&self, is_first_move: bool) -> Arc<[Candidate]> {
        let mut is_open: Vec<_> = self.cells.iter().map(|&cell| cell == FREE).collect();
        let mut is_anchor = vec![false; self.cells.len()];
        self.starts.iter().for_each(|&start| is_anchor[self.index(start)] = is_first_move);
        for own in memchr::memchr_iter(OWN, &self.cells) {
            self.along_edges(own).into_iter().for_each(|index| is_open[index] = false);
            self.at_corners(own).into_iter().for_each(|index| is_anchor[index] = true);
        }

        let side = self.side as u32;
        let squares = (0..side).flat_map(|row| (0..side).map(move |column| Square::new(row, column)));
        let windows = self.windows(&is_open).into_iter().zip(self.windows(&is_anchor));
        let candidates =
            squares.zip(windows).map(|(square, (open, anchors))| Candidate { square, open, anchors: open & anchors });
        candidates.filter(|candidate| candidate.open >> LEFT & 1 == 1 && candidate.anchors != 0).collect()
    }

    /// Each square's window onto the marked cells, in row-major order. It is built from the window
    /// below and the top row of the one to the right.
    fn windows(&self, is_marked: &[bool]) -> Vec<Window> {
        let side = self.side;
        let mut windows = vec![0; side * (side + 1)];
        for row in (0..side).rev() {
            let marks = &is_marked[self.index(Square::new(row as u32, 0))..];
            let mut top_row = 0u8;
            for column in (0..side + LEFT).rev() {
                top_row = top_row << 1 | u8::from(column >= LEFT && marks[column - LEFT]);
                if column < side {
                    let below = windows[(row + 1) * side + column];
                    windows[row * side + column] = below << 8 & WHOLE_WINDOW | Window::from(top_row);
                }
            }
        }
        windows
    }
}

fn for_piece(piece: u8, candidates: Arc<[Candidate]>) -> impl Iterator<Item = Placement> {
    let in_window = |outline: Outline| outline >> outline.trailing_zeros() << LEFT;
    let outlines = ORIENTATIONS.iter().filter(|shape| shape.piece == piece).map(|shape| shape.outline);
    let mut shapes: Vec<_> = outlines.map(|outline| (in_window(outline), outline)).collect();
    // Of two shapes, the one with the first cell that the other lacks comes first.
    shapes.sort_unstable_by_key(|&(cells, _)| Reverse(cells.reverse_bits()));

    let count = shapes.len();
    let tries = (0..candidates.len()).flat_map(move |candidate| (0..count).map(move |shape| (candidate, shape)));
    tries.filter_map(move |(candidate, shape)| {
        let Candidate { square, open, anchors } = &candidates[candidate];
        let (cells, outline) = shapes[shape];
        (cells & !open == 0 && cells & anchors != 0).then(|| {
            let origin = Square::new(square.row, square.column - outline.trailing_zeros());
            Placement { piece, outline, origin }
        })
    })
}
