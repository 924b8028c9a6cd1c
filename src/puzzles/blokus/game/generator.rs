//! Finds a colour's legal moves, as one vector of bits for each anchor.
//!
//! An *anchor* is a cell that touches a corner of the colour's pieces and that it may cover. Every move covers one. A
//! cell can be covered in 414 ways, and a set of those is a 512-bit vector. For each row around an anchor, a table gives
//! the ways that fit the cells which are open in that row. So the anchor's moves are the AND of nine vectors. An anchor
//! is closed once it has been visited, so a move that covers several is found only at the first.
//!
//! The order of moves decides what a seed's random games are, so a change to it needs a new `GAMES_PLAN`.

use std::{array, sync::LazyLock};

use fearless_simd::{Simd, prelude::*, u64x8};

use super::{
    MAX_SIDE, Move,
    position::{MARGIN, NO_CELLS, Position, Rows, eight_rows},
};
use crate::puzzles::{
    Square,
    blokus::pieces::{ORIENTATIONS, PIECES},
    ones,
    packing::scatter,
};

/// The words of a set that have any ways in them.
const USED_WORDS: usize = 7;
/// The rows that a piece can reach from one of its cells.
const WINDOW_ROWS: usize = 2 * MARGIN + 1;

/// A set of the ways to cover a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub(super) struct Ways([u64; 8]);

impl Ways {
    fn insert(&mut self, way: usize) {
        self.0[way / 64] |= 1 << (way % 64);
    }

    #[inline(always)]
    pub fn without(self, other: &Self) -> Self {
        Self(array::from_fn(|word| self.0[word] & !other.0[word]))
    }

    #[inline(always)]
    pub fn with(self, other: &Self) -> Self {
        Self(array::from_fn(|word| self.0[word] | other.0[word]))
    }

    #[inline(always)]
    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }
}

/// How far a piece can reach to either side, in a row of the window.
const fn reach(row: usize) -> usize {
    MARGIN - row.abs_diff(MARGIN)
}

/// Where a row's patterns of open cells begin in the table.
const fn first_pattern(row: usize) -> usize {
    if row == 0 { 0 } else { first_pattern(row - 1) + (2 << (2 * reach(row - 1))) }
}

const FIRST_PATTERNS: [usize; WINDOW_ROWS + 1] = {
    let mut firsts = [0; _];
    let mut row = 0;
    while row <= WINDOW_ROWS {
        firsts[row] = first_pattern(row);
        row += 1;
    }
    firsts
};

pub(super) struct Tables {
    /// For each row of the window and each pattern of open cells in it, the ways that need no other cell of that row.
    fitting: [Ways; FIRST_PATTERNS[WINDOW_ROWS]],
    /// What to add to an anchor, as a move of orientation 0, to get the move of each way.
    offsets: [u32; 512],
    pub of_piece: [Ways; PIECES],
    pub all: Ways,
}

pub(super) static TABLES: LazyLock<Box<Tables>> = LazyLock::new(|| {
    let mut tables = Box::new(Tables {
        fitting: [Ways::default(); _],
        offsets: [0; _],
        of_piece: Default::default(),
        all: Ways::default(),
    });
    // The ways that need each cell of the window.
    let mut needing = [[Ways::default(); WINDOW_ROWS]; WINDOW_ROWS];
    let ways =
        ORIENTATIONS.iter().enumerate().flat_map(|(index, shape)| shape.cells().map(move |cell| (index, shape, cell)));
    for (way, (orientation, shape, anchor)) in ways.enumerate() {
        tables.offsets[way] = Move::new(orientation, Square::new(0, 0)).0.wrapping_sub(Move::new(0, anchor).0);
        tables.of_piece[usize::from(shape.piece)].insert(way);
        tables.all.insert(way);
        for cell in shape.cells() {
            let [row, column] = [(cell.row, anchor.row), (cell.column, anchor.column)]
                .map(|(to, from)| MARGIN + to as usize - from as usize);
            needing[row][column].insert(way);
        }
    }
    for (row, needing) in needing.iter().enumerate() {
        let cells = &needing[MARGIN - reach(row)..=MARGIN + reach(row)];
        for pattern in 0..1 << cells.len() {
            let closed = cells.iter().enumerate().filter(|(bit, _)| pattern >> bit & 1 == 0);
            tables.fitting[FIRST_PATTERNS[row] + pattern] =
                closed.fold(tables.all, |ways, (_, needy)| ways.without(needy));
        }
    }
    tables
});

/// The moves that are found at one anchor.
#[derive(Clone, Copy)]
pub(super) struct Found {
    pub anchor: Square,
    pub ways: Ways,
}

impl Found {
    #[inline(always)]
    fn move_of(&self, tables: &Tables, way: usize) -> Move {
        Move(Move::new(0, self.anchor).0.wrapping_add(tables.offsets[way % 512]))
    }

    #[inline(always)]
    pub fn append_to(&self, tables: &Tables, moves: &mut Vec<Move>) {
        for (word, &bits) in self.ways.0[..USED_WORDS].iter().enumerate() {
            let mut ways = ones(bits);
            // A range has a known length, so that the vector grows only once.
            moves.extend((0..bits.count_ones()).map(|_| self.move_of(tables, 64 * word + ways.next().unwrap_or(0))));
        }
    }

    /// The move with this index among them.
    #[inline(always)]
    pub fn nth(&self, simd: impl Simd, tables: &Tables, index: u32) -> Move {
        let mut word = 0;
        let mut skipped = 0;
        let mut sum = 0;
        for bits in &self.ways.0[..USED_WORDS - 1] {
            sum += bits.count_ones();
            // Which word it is cannot be predicted, so this is no branch.
            word += usize::from(sum <= index);
            skipped = std::hint::select_unpredictable(sum <= index, sum, skipped);
        }
        let bit = scatter(simd.level(), 1 << (index - skipped), self.ways.0[word]).trailing_zeros();
        self.move_of(tables, 64 * word + bit as usize)
    }
}

/// The moves at each of a colour's anchors, in reading order.
pub(super) struct Generator<'a, S: Simd> {
    simd: S,
    tables: &'a Tables,
    /// The ways to cover a cell with the colour's pieces.
    unused: u64x8<S>,
    open: Rows,
    /// Those that are yet to be visited, and a bit for each row that has any.
    anchors: Rows,
    rows: u32,
}

impl<'a, S: Simd> Generator<'a, S> {
    /// It skips the anchors in `spent`, which the caller knows to have no moves.
    #[inline(always)]
    pub fn new(simd: S, tables: &'a Tables, position: &Position, colour: usize, spent: &Rows) -> Self {
        let unused = u64x8::load_array_ref(simd, &position.colours[colour].ways.0);
        let mut this = Self { simd, tables, unused, open: NO_CELLS, anchors: NO_CELLS, rows: 0 };
        for first in (0..position.variant().side() as usize).step_by(8).take(MAX_SIDE as usize / 8) {
            let (open, anchors) = position.open_cells_and_anchors(simd, colour, first);
            let anchors = anchors & !eight_rows(simd, spent, MARGIN + first);
            open.store_slice(&mut this.open[MARGIN + first..][..8]);
            anchors.store_slice(&mut this.anchors[MARGIN + first..][..8]);
            this.rows |= (anchors.simd_ne(0).to_bitmask() as u32) << first;
        }
        this
    }
}

impl<S: Simd> Iterator for Generator<'_, S> {
    type Item = Found;

    #[inline(always)]
    fn next(&mut self) -> Option<Found> {
        // One loop over all rows has only one end to mispredict.
        let row = self.rows.lowest_one()? as usize;
        let rest = &mut self.anchors[MARGIN + row];
        let column = rest.trailing_zeros();
        *rest &= rest.wrapping_sub(1);
        self.rows &= self.rows - u32::from(*rest == 0);

        let mut ways = self.unused;
        for line in 0..WINDOW_ROWS {
            let cells = u64::from(self.open[row + line]) << reach(line) >> column;
            let pattern = cells as usize % (2 << (2 * reach(line)));
            ways &= u64x8::load_array_ref(self.simd, &self.tables.fitting[FIRST_PATTERNS[line] + pattern].0);
        }
        self.open[MARGIN + row] ^= 1 << column;
        Some(Found { anchor: Square::new(row as u32, column), ways: Ways(ways.to_array()) })
    }
}

#[inline(always)]
pub(super) fn count_moves(simd: impl Simd, position: &Position, colour: usize) -> u32 {
    let mut count = 0;
    for found in &mut Generator::new(simd, &TABLES, position, colour, &NO_CELLS) {
        count += found.ways.len();
    }
    count
}

#[inline(always)]
pub(super) fn list_moves(simd: impl Simd, position: &Position, colour: usize, moves: &mut Vec<Move>) {
    let tables = &**TABLES;
    for found in &mut Generator::new(simd, tables, position, colour, &NO_CELLS) {
        found.append_to(tables, moves);
    }
}
