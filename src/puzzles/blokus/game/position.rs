//! The state of a game.

use std::array;

use fearless_simd::{Level, Simd, dispatch, prelude::*, u32x8};

use super::{
    Illegal, MAX_COLOURS, MAX_SIDE, Move, Variant,
    generator::{TABLES, Tables, Ways, count_moves, list_moves},
    score,
};
use crate::puzzles::{
    Square,
    blokus::{
        Placement,
        pieces::{MAX_CELLS, PIECES, piece_name},
    },
};

/// How far a piece reaches from one of its cells.
pub(super) const MARGIN: usize = MAX_CELLS - 1;
const ROWS: usize = MAX_SIDE as usize + 2 * MARGIN;

/// A set of cells: a word for each row and a bit for each column, with a margin of empty rows above and below.
pub(super) type Rows = [u32; ROWS];
pub(super) const NO_CELLS: Rows = [0; ROWS];

pub(super) fn has(rows: &Rows, square: Square) -> bool {
    rows[MARGIN + square.row as usize] >> square.column & 1 == 1
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Colour {
    pub cells: Rows,
    /// The ways to cover a cell with the pieces that it has left.
    pub ways: Ways,
    /// Where each piece is.
    pub laid: [Option<Move>; PIECES],
    pub cell_count: u32,
    pub was_single_last: bool,
}

/// The pieces on the board, and whose turn it is.
#[derive(Clone, Debug)]
pub struct Position {
    variant: Variant,
    pub(super) free: Rows,
    pub(super) colours: [Colour; MAX_COLOURS],
    /// The colour whose turn it is, unless it has no legal move.
    pub(super) turn: usize,
    pub(super) level: Level,
}

impl Position {
    /// The empty board, with colour 0 to play.
    pub fn new(variant: Variant) -> Self {
        let mut free = NO_CELLS;
        free[MARGIN..][..variant.side() as usize].fill(u32::MAX >> (32 - variant.side()));
        let colour =
            Colour { cells: NO_CELLS, ways: TABLES.all, laid: [None; _], cell_count: 0, was_single_last: false };
        Self { variant, free, colours: array::repeat(colour), turn: 0, level: Level::new() }
    }

    /// Uses these vector instructions instead of the processor's best, to test or time them.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// The board and the colours.
    pub fn variant(&self) -> &Variant {
        &self.variant
    }

    /// The pieces that a colour has laid, in the order of their names.
    pub fn pieces(&self, colour: usize) -> impl Iterator<Item = Placement> {
        self.colours[colour].laid.iter().flatten().map(|laid| laid.placement())
    }

    /// The names of those that it has left.
    pub fn pieces_left(&self, colour: usize) -> impl Iterator<Item = &'static str> {
        (0..PIECES).filter(move |&piece| self.colours[colour].laid[piece].is_none()).map(piece_name)
    }

    /// The colour on a cell of the board.
    pub fn owner(&self, square: Square) -> Option<usize> {
        self.colours.iter().position(|colour| has(&colour.cells, square))
    }

    /// Each colour's score so far.
    pub fn scores(&self) -> Vec<u32> {
        (0..self.variant.colours()).map(|colour| self.score(colour)).collect()
    }

    pub(super) fn score(&self, colour: usize) -> u32 {
        let Colour { ways, cell_count, was_single_last, .. } = &self.colours[colour];
        score(*cell_count, *ways == Ways::default(), *was_single_last)
    }

    /// The colour to play. One that has no legal move is left out, and the game is over if none has.
    pub fn to_play(&self) -> Option<usize> {
        let colours = self.variant.colours();
        (self.turn..colours).chain(0..self.turn).find(|&colour| self.move_count(colour) > 0)
    }

    /// The number of moves that a colour would have if it were to play.
    pub fn move_count(&self, colour: usize) -> u32 {
        dispatch!(self.level, simd => count_moves(simd, self, colour))
    }

    /// Appends those moves, in no useful order. This is the fastest way to list them.
    pub fn append_moves(&self, colour: usize, moves: &mut Vec<Move>) {
        dispatch!(self.level, simd => list_moves(simd, self, colour, moves));
    }

    /// The moves of the colour to play, in the order of their numbers.
    pub fn legal_moves(&self) -> Vec<Move> {
        let mut moves = self.unsorted_moves();
        moves.sort_unstable();
        moves
    }

    /// The same as a bit for each placement of the board. That of number n is bit n % 8 of byte n / 8.
    pub fn legal_mask(&self) -> Vec<u8> {
        let mut mask = vec![0; self.variant.placements().div_ceil(8) as usize];
        for next in self.unsorted_moves() {
            let number = self.variant.number(next) as usize;
            mask[number / 8] |= 1 << (number % 8);
        }
        mask
    }

    fn unsorted_moves(&self) -> Vec<Move> {
        let mut moves = Vec::with_capacity(512);
        self.to_play().into_iter().for_each(|colour| self.append_moves(colour, &mut moves));
        moves
    }

    /// Makes a move of the colour to play, unless it breaks a rule.
    pub fn play(&mut self, next: Move) -> Result<(), Illegal> {
        self.play_cells(None, &next.placement().cells().collect::<Vec<_>>())
    }

    /// Lays a piece without asking whether that is legal, and passes the turn to the next colour. It is for the moves
    /// that [`append_moves`](Self::append_moves) gives; after any other, the position is unspecified.
    #[inline]
    pub fn lay(&mut self, colour: usize, next: Move) {
        self.lay_with(&TABLES, colour, next);
    }

    #[inline(always)]
    pub(super) fn lay_with(&mut self, tables: &Tables, colour: usize, next: Move) {
        let Placement { piece, outline, .. } = self.toggle(colour, next);
        let own = &mut self.colours[colour];
        own.ways = own.ways.without(&tables.of_piece[usize::from(piece)]);
        own.laid[usize::from(piece)] = Some(next);
        own.cell_count += outline.count_ones();
        own.was_single_last = piece == 0;
        self.turn = self.after(colour);
    }

    /// Takes back a piece that a colour has laid.
    pub(super) fn lift(&mut self, colour: usize, laid: Move) {
        let Placement { piece, outline, .. } = self.toggle(colour, laid);
        let own = &mut self.colours[colour];
        own.ways = own.ways.with(&TABLES.of_piece[usize::from(piece)]);
        own.laid[usize::from(piece)] = None;
        own.cell_count -= outline.count_ones();
        own.was_single_last = false;
    }

    #[inline(always)]
    fn toggle(&mut self, colour: usize, of: Move) -> Placement {
        let placement = of.placement();
        let rows = MARGIN + placement.origin.row as usize..;
        let own = self.colours[colour].cells[rows.clone()].iter_mut().zip(&mut self.free[rows]);
        for ((own, free), &bits) in own.zip(&placement.outline.to_le_bytes()[..MAX_CELLS]) {
            *own ^= u32::from(bits) << placement.origin.column;
            *free ^= u32::from(bits) << placement.origin.column;
        }
        placement
    }

    #[inline(always)]
    pub(super) fn after(&self, colour: usize) -> usize {
        if colour + 1 < self.variant.colours() { colour + 1 } else { 0 }
    }

    /// In eight rows from `first`: the cells that a colour may cover, and those of them of which it must cover one.
    #[inline(always)]
    pub(super) fn open_cells_and_anchors<S: Simd>(&self, simd: S, colour: usize, first: usize) -> (u32x8<S>, u32x8<S>) {
        let Colour { cells, cell_count, .. } = &self.colours[colour];
        let row = MARGIN + first;
        let own = eight_rows(simd, cells, row);
        let above_or_below = eight_rows(simd, cells, row - 1) | eight_rows(simd, cells, row + 1);
        let open = eight_rows(simd, &self.free, row) & !(above_or_below | own << 1 | own >> 1);
        if *cell_count > 0 {
            return (open, open & (above_or_below << 1 | above_or_below >> 1));
        }
        let start = self.variant.start_cells()[colour];
        (open, open & u32x8::from_fn(simd, |lane| u32::from(first + lane == start.row as usize) << start.column))
    }
}

#[inline(always)]
pub(super) fn eight_rows<S: Simd>(simd: S, rows: &Rows, first: usize) -> u32x8<S> {
    u32x8::from_slice(simd, &rows[first..first + 8])
}
