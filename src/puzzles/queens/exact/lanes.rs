//! The depth-first search of a [`Table`], with a line of the board in each vector lane.
//!
//! A lane is a byte, with a bit for each of the line's free squares. A board is `N` vectors, in `P` planes: a line
//! with more than 8 squares goes on in the same lane of the next plane. To place a queen is to AND the board with
//! that square's mask, which leaves just the queen in its own lines. Then all lines are counted at once. One with no
//! square ends the branch, and one with a single square gets its queen. When neither is left, the search branches.
//!
//! Vectors have 32 lanes on every processor, so the order of the search is the same on all.

use fearless_simd::{Level, Simd, dispatch, mask8x32, prelude::*, u8x32};
use fearless_simd_macros::simd;

use super::table::{LANES, MAX_LINES, Table, Vector};
use crate::puzzles::{ones, wide_ones};

/// What it is worth to take a square from a line, by the number that the line has: about 16 × (2 / number)³.
const WEIGHTS: [u8; 16] = [0, 0, 16, 5, 2, 1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0];

/// A line that the search has branched on. The stack holds only those with a square left to try.
#[derive(Clone, Copy, Default)]
pub(super) struct Frame {
    /// The lanes whose line has its queen, or that hold no line.
    pub filled: u128,
    pub line: usize,
    pub untried: u32,
    /// The part of the whole search that each square of the line stands for, if all branches were alike.
    pub share: f64,
}

/// Why [`Stack::advance`] returned.
#[derive(PartialEq)]
pub(super) enum Stop {
    /// Every line of the table has its queen, on the board that [`Stack::leaf`] gives.
    Leaf {
        share: f64,
    },
    OutOfSteps,
    Done,
}

#[derive(Default)]
pub(super) struct Stack {
    frames: Vec<Frame>,
    /// The board of each frame, and after the last that of a leaf.
    boards: Vec<Vector>,
    depth: usize,
}

impl Stack {
    pub const BYTES: usize = (MAX_LINES + 1) * (size_of::<Frame>() + Table::MAX_VECTORS * size_of::<Vector>());

    /// Starts on a table, with a frame whose only choice changes nothing.
    pub fn start(&mut self, table: &Table, share: f64) {
        let most_frames = table.lines + 1;
        self.frames.resize(most_frames.max(self.frames.len()), Frame::default());
        self.boards.resize((most_frames * table.vectors).max(self.boards.len()), Vector::default());
        let filled = u128::MAX.unbounded_shl(table.lines as u32);
        self.frames[0] = Frame { filled, line: Table::NO_LINE, untried: 1, share };
        self.boards[..table.vectors].copy_from_slice(&table.board);
        self.depth = 1;
    }

    /// The frames and their boards, from the root.
    pub fn frames(&self, table: &Table) -> impl Iterator<Item = (&Frame, &[Vector])> {
        self.frames[..self.depth].iter().zip(self.boards.chunks(table.vectors))
    }

    pub fn leaf(&self, table: &Table) -> &[Vector] {
        &self.boards[self.depth * table.vectors..][..table.vectors]
    }

    /// Searches on, for at most `steps`, which it counts down. With `leaves`, it counts those and does not stop at them.
    pub fn advance(&mut self, level: Level, table: &Table, steps: &mut u64, leaves: Option<&mut u64>) -> Stop {
        match (table.vectors, table.planes) {
            (1, 1) => dispatch!(level, simd => advance::<_, 1, 1>(simd, self, table, steps, leaves)),
            (2, 2) => dispatch!(level, simd => advance::<_, 2, 2>(simd, self, table, steps, leaves)),
            (2, 1) => dispatch!(level, simd => advance::<_, 2, 1>(simd, self, table, steps, leaves)),
            (3, 1) => dispatch!(level, simd => advance::<_, 3, 1>(simd, self, table, steps, leaves)),
            (4, 1) => dispatch!(level, simd => advance::<_, 4, 1>(simd, self, table, steps, leaves)),
            (4, 2) => dispatch!(level, simd => advance::<_, 4, 2>(simd, self, table, steps, leaves)),
            (8, 2) => dispatch!(level, simd => advance::<_, 8, 2>(simd, self, table, steps, leaves)),
            (8, 4) => dispatch!(level, simd => advance::<_, 8, 4>(simd, self, table, steps, leaves)),
            _ => unreachable!("a table has one of these shapes"),
        }
    }
}

#[simd]
fn advance<S: Simd, const N: usize, const P: usize>(
    simd: S,
    stack: &mut Stack,
    table: &Table,
    steps: &mut u64,
    mut leaves: Option<&mut u64>,
) -> Stop {
    let kernel = Kernel::<S, N, P> { simd, masks: table.masks.as_chunks().0, table };
    let frames = stack.frames.as_mut_slice();
    let boards = stack.boards.as_chunks_mut::<N>().0;
    let mut depth = stack.depth;
    let mut left = *steps;
    let stop = 'search: loop {
        if depth == 0 {
            break Stop::Done;
        }
        if left == 0 {
            break Stop::OutOfSteps;
        }
        left -= 1;
        let Frame { mut filled, line, untried, share } = frames[depth - 1];
        let mut board = kernel.load(&boards[depth - 1]);
        let rest = untried & (untried - 1);
        frames[depth - 1].untried = rest;
        depth -= usize::from(rest == 0);

        kernel.place(&mut board, &mut filled, kernel.square(line, untried));
        let stored = &mut boards[depth];
        let counts = loop {
            let Some(counts) = kernel.propagate(&mut board, &mut filled, stored) else { continue 'search };
            if !table.has_regions || is_near_end(filled) {
                break counts;
            }
            // It takes a step's time for every few lines.
            left = left.saturating_sub(u64::from(filled.count_zeros()) / 4);
            if !kernel.narrow(&mut board, filled, stored) {
                break counts;
            }
        };
        if filled == u128::MAX {
            match &mut leaves {
                Some(leaves) => **leaves += 1,
                None => break Stop::Leaf { share },
            }
            continue;
        }
        let (line, choices) = kernel.choose(&board, filled, &counts, stored);
        frames[depth] =
            Frame { filled, line, untried: Table::bits(stored, P, line), share: share / f64::from(choices) };
        depth += 1;
    };
    stack.depth = depth;
    *steps = left;
    stop
}

/// With so few lines open, the rest of the search costs less than looking ahead would.
#[inline(always)]
fn is_near_end(filled: u128) -> bool {
    filled.count_zeros() <= 21
}

struct Kernel<'a, S, const N: usize, const P: usize> {
    simd: S,
    masks: &'a [[Vector; N]],
    table: &'a Table,
}

impl<S: Simd, const N: usize, const P: usize> Kernel<'_, S, N, P> {
    /// The vectors of one plane.
    const WIDTH: usize = N / P;

    #[inline(always)]
    fn load(&self, vectors: &[Vector; N]) -> [u8x32<S>; N] {
        let mut loaded = [u8x32::splat(self.simd, 0); N];
        for (loaded, vector) in loaded.iter_mut().zip(vectors) {
            *loaded = u8x32::load_array_ref(self.simd, &vector.0);
        }
        loaded
    }

    /// The square of the lowest of these bits of a line.
    #[inline(always)]
    fn square(&self, line: usize, bits: u32) -> usize {
        self.table.square_at(P, line, bits.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn place(&self, board: &mut [u8x32<S>; N], filled: &mut u128, square: usize) {
        for (vector, mask) in board.iter_mut().zip(self.load(&self.masks[square])) {
            *vector &= mask;
        }
        *filled |= self.table.lanes_of[square];
    }

    /// The lanes whose count passes a test.
    #[inline(always)]
    fn lanes(counts: &[u8x32<S>; N], test: impl Fn(u8x32<S>) -> mask8x32<S>) -> u128 {
        let mut lanes = 0;
        for (index, &counts) in counts[..Self::WIDTH].iter().enumerate() {
            lanes |= u128::from(test(counts).to_bitmask()) << (LANES * index);
        }
        lanes
    }

    /// Places the queens that are forced. Unless that empties a line, it leaves the board in `stored` too, and
    /// returns each line's number of squares, in the first plane.
    #[inline(always)]
    fn propagate(
        &self,
        board: &mut [u8x32<S>; N],
        filled: &mut u128,
        stored: &mut [Vector; N],
    ) -> Option<[u8x32<S>; N]> {
        loop {
            let mut counts = [u8x32::splat(self.simd, 0); N];
            for (index, vector) in board.iter().enumerate() {
                counts[index % Self::WIDTH] += vector.count_ones();
                vector.store_array(&mut stored[index].0);
            }
            let mut least = counts[0];
            for &counts in &counts[1..Self::WIDTH] {
                least = least.min(counts);
            }
            if least.simd_eq(0).any_true() {
                return None;
            }
            let forced = Self::lanes(
                &counts,
                #[inline(always)]
                |counts| counts.simd_eq(1),
            ) & !*filled;
            if forced == 0 {
                return Some(counts);
            }
            // If two of these queens attack each other, each empties the other's lines.
            for line in wide_ones(forced) {
                self.place(board, filled, self.square(line, Table::bits(stored, P, line)));
            }
        }
    }

    /// Of the lines with the fewest squares, the one whose queens would take most from other tight lines. Also
    /// gives its number of squares.
    #[inline(always)]
    fn choose(&self, board: &[u8x32<S>; N], filled: u128, counts: &[u8x32<S>; N], stored: &[Vector; N]) -> (usize, u8) {
        let mut fewest = 2;
        let mut tightest = Self::lanes(
            counts,
            #[inline(always)]
            |counts| counts.simd_eq(2),
        );
        while tightest == 0 {
            fewest += 1;
            tightest = Self::lanes(
                counts,
                #[inline(always)]
                |counts| counts.simd_eq(fewest),
            );
        }
        if is_near_end(filled) {
            return (tightest.trailing_zeros() as usize, fewest);
        }

        let table = u8x32::from_fn(self.simd, |lane| WEIGHTS[lane % WEIGHTS.len()]);
        let mut weights = *counts;
        for weights in &mut weights[..Self::WIDTH] {
            *weights = table.swizzle_dyn_within_blocks(weights.min(WEIGHTS.len() as u8 - 1));
        }

        let mut best = 0;
        for line in wide_ones(tightest) {
            let bits = Table::bits(stored, P, line);
            let mut taken = u8x32::splat(self.simd, 0);
            if fewest == 2 {
                taken += self.taken(board, &weights, self.square(line, bits));
                taken += self.taken(board, &weights, self.square(line, bits & (bits - 1)));
            } else {
                for bit in ones(bits) {
                    taken += self.taken(board, &weights, self.table.square_at(P, line, bit));
                }
            }
            best = best.max(usize::from(sum(taken)) * MAX_LINES + line);
        }
        (best % MAX_LINES, fewest)
    }

    /// Drops the squares that all of some line's squares attack, and says whether there were any. For example, a
    /// region that lies within one row leaves no other square there. Without regions this finds too little to pay.
    #[inline(always)]
    fn narrow(&self, board: &mut [u8x32<S>; N], filled: u128, stored: &[Vector; N]) -> bool {
        let before = *board;
        for line in wide_ones(!filled) {
            let mut spared = [u8x32::splat(self.simd, 0); N];
            for bit in ones(Table::bits(stored, P, line)) {
                for (spared, mask) in spared.iter_mut().zip(self.load(&self.masks[self.table.square_at(P, line, bit)]))
                {
                    *spared |= mask;
                }
            }
            for (vector, spared) in board.iter_mut().zip(spared) {
                *vector &= spared;
            }
        }
        let mut changed = u8x32::splat(self.simd, 0);
        for (before, after) in before.into_iter().zip(*board) {
            changed |= before ^ after;
        }
        changed.simd_ne(0).any_true()
    }

    /// The weights of the lines that a queen would take squares from, added up lane by lane.
    #[inline(always)]
    fn taken(&self, board: &[u8x32<S>; N], weights: &[u8x32<S>; N], square: usize) -> u8x32<S> {
        let masks = self.load(&self.masks[square]);
        let zero = u8x32::splat(self.simd, 0);
        let mut lost = [zero; N];
        for index in 0..N {
            lost[index % Self::WIDTH] |= board[index] & !masks[index];
        }
        let mut total = zero;
        for (lost, &weights) in lost[..Self::WIDTH].iter().zip(weights) {
            total += weights & !lost.simd_eq(0).to_vector().bitcast::<u8x32<S>>();
        }
        total
    }
}

#[inline(always)]
fn sum<S: Simd>(bytes: u8x32<S>) -> u16 {
    bytes.pairwise_widening_add().reduce_sum()
}
