//! Completes a loose board in time and memory that grow as its side does, after Sosic and Gu.
//!
//! The open columns wait in a queue, in random order. From the top down, each open row tries one column after another
//! until it has a free square, which *settles* its queen. That takes about three tries a row. The few rows and columns
//! that are left over then swap with settled queens.

use super::STRETCH;
use crate::{
    Square,
    puzzles::ones,
    queens::{Puzzle, puzzle::Diagonals},
    work::{Random, pause},
};

/// This many rows try a column at once.
const BLOCK: usize = 64;
/// The queue holds the columns of a window of this many side by side. So the squares that a block tries lie on nearby
/// diagonals, and a large board costs a few cache misses for each block and not two for each square.
const WINDOW: usize = 1024;
/// The rows stop trying once this many blocks in a row have settled no queen.
const MOST_IDLE_BLOCKS: usize = 256;
const UNSETTLED: u32 = u32::MAX;

/// The memory that one attempt takes, with its solution.
pub(super) fn bytes(puzzle: &Puzzle) -> usize {
    size_of::<u32>() * (puzzle.n + puzzle.open_rows()) + puzzle.n * 5 / 8 + 4 * size_of::<[u32; WINDOW]>()
}

/// The most swaps that an attempt tries, by its number from 1. Every second attempt gets twice as many, every fourth
/// four times as many, and so on, since some boards need a fresh start and others a long repair.
pub(super) fn most_tries(puzzle: &Puzzle, attempt: u64) -> u64 {
    let open = puzzle.open_rows() as u64;
    (64 * open).min((1 << 20) + open) * attempt.isolate_lowest_one()
}

/// One attempt at a solution. It gives up on a board that is tight.
pub(super) async fn complete(puzzle: &Puzzle, random: Random, most_tries: u64) -> Option<Vec<u32>> {
    let diagonals = puzzle.diagonals.clone();
    let solution = puzzle.solution([]);
    let mut board = Swaps { puzzle, random, diagonals, solution, rows: Vec::new(), columns: Vec::new() };
    board.queue_columns().await;
    (board.settle_greedily().await && board.repair(most_tries).await).then_some(board.solution)
}

struct Swaps<'a> {
    puzzle: &'a Puzzle,
    random: Random,
    /// Those of the placed and the settled queens.
    diagonals: Diagonals,
    /// The column of each row's queen.
    solution: Vec<u32>,
    /// The rows that have begun to try, and are not settled.
    rows: Vec<u32>,
    /// The columns without a queen.
    columns: Vec<u32>,
}

impl Swaps<'_> {
    fn below(&mut self, bound: usize) -> usize {
        self.random.below(bound as u64) as usize
    }

    async fn queue_columns(&mut self) {
        let mut windows: Vec<_> = self.puzzle.columns.runs(WINDOW).collect();
        self.random.shuffle(&mut windows);
        self.columns.reserve_exact(self.puzzle.open_rows());
        for windows in windows.chunks(STRETCH / WINDOW) {
            for window in windows {
                let start = self.columns.len();
                self.puzzle.columns.push_open(window.clone(), &mut self.columns);
                self.random.shuffle(&mut self.columns[start..]);
            }
            pause().await;
        }
    }

    /// Goes round the queue until it settles no more, and says whether every row had its turn.
    async fn settle_greedily(&mut self) -> bool {
        let mut later_rows = self.puzzle.rows.runs(64);
        let mut idle_blocks = 0;
        // The queue's columns before `kept` have been tried in this lap, and those from `next` on have not.
        let mut kept = 0;
        let mut next = 0;
        // A loose board needs a tenth of these blocks.
        for blocks in 1..=self.puzzle.open_rows() + MOST_IDLE_BLOCKS {
            while self.rows.len() < BLOCK
                && let Some(run) = later_rows.next()
            {
                self.puzzle.rows.push_open(run, &mut self.rows);
            }
            if self.rows.is_empty() || idle_blocks == MOST_IDLE_BLOCKS.min(self.columns.len()) {
                break;
            }
            if next == self.columns.len() {
                self.columns.truncate(kept);
                self.rows.rotate_left(1);
                kept = 0;
                next = 0;
            }
            let len = BLOCK.min(self.columns.len() - next);
            let settled = self.try_block(next, len);
            kept += close_up(&mut self.columns[kept..next + len], next - kept, settled);
            next += len;
            let rows_left = close_up(&mut self.rows[..len], 0, settled);
            self.rows.drain(rows_left..len);
            idle_blocks = if settled == 0 { idle_blocks + 1 } else { 0 };
            if blocks.is_multiple_of(STRETCH / BLOCK) {
                pause().await;
            }
        }
        self.columns.drain(kept..next);
        // Rows that never tried are left over too, unless they are too many to repair.
        while self.rows.len() < 2 * WINDOW
            && let Some(run) = later_rows.next()
        {
            self.puzzle.rows.push_open(run, &mut self.rows);
        }
        self.rows.len() == self.columns.len()
    }

    /// The first `len` rows each try one column from `first` on. Returns those that settled, as bits.
    ///
    /// The diagonals are first only read, with no branch, since two tries in three fail.
    fn try_block(&mut self, first: usize, len: usize) -> u64 {
        let squares =
            self.rows[..len].iter().zip(&self.columns[first..]).map(|(&row, &column)| Square::new(row, column));
        let mut settled =
            squares.rev().fold(0u64, |bits, square| bits << 1 | u64::from(self.diagonals.are_open(square)));
        for index in ones(settled) {
            if !self.settle(Square::new(self.rows[index], self.columns[first + index])) {
                settled ^= 1 << index;
            }
        }
        settled
    }

    /// Settles the rest, and says whether it did within its tries.
    async fn repair(&mut self, most_tries: u64) -> bool {
        for &row in &self.rows {
            self.solution[row as usize] = UNSETTLED;
        }
        let open = self.puzzle.open_rows();
        for tries in 1..=most_tries {
            if self.rows.is_empty() {
                break;
            }
            self.try_swap();
            // A try may pass over the words of many placed queens.
            if tries.is_multiple_of(STRETCH.div_ceil(1 + self.puzzle.n / open / 64) as u64) {
                pause().await;
            }
        }
        self.rows.is_empty()
    }

    /// Tries a row and a column that are left over, and else lets a settled queen give way to one or two that use them.
    fn try_swap(&mut self) {
        let row_index = self.below(self.rows.len());
        let column_index = self.below(self.columns.len());
        let row = self.rows[row_index];
        let column = self.columns[column_index];
        if !self.settle(Square::new(row, column)) {
            let start = self.below(self.puzzle.n);
            let old_row = self.puzzle.rows.next_open(start);
            let old = Square::new(old_row, self.solution[old_row as usize]);
            if old.column == UNSETTLED {
                return;
            }
            self.diagonals.toggle(old);
            match (self.settle(Square::new(row, old.column)), self.settle(Square::new(old.row, column))) {
                (false, false) => return self.diagonals.toggle(old),
                (false, true) => return self.columns[column_index] = old.column,
                (true, false) => {
                    self.solution[old.row as usize] = UNSETTLED;
                    return self.rows[row_index] = old.row;
                }
                (true, true) => {}
            }
        }
        self.rows.swap_remove(row_index);
        self.columns.swap_remove(column_index);
    }

    /// Puts a queen on a square if it is free, and says whether it was.
    #[inline(always)]
    fn settle(&mut self, square: Square) -> bool {
        let is_free = self.diagonals.are_open(square) && !self.puzzle.is_forbidden(square);
        if is_free {
            self.diagonals.toggle(square);
            self.solution[square.row as usize] = square.column;
        }
        is_free
    }
}

/// Moves the items from `first` on to the front, but for those whose bit is set, and returns how many it moved.
#[inline(always)]
fn close_up(items: &mut [u32], first: usize, dropped: u64) -> usize {
    let mut kept = 0;
    for (bit, index) in (first..items.len()).enumerate() {
        items[kept] = items[index];
        kept += usize::from(dropped >> bit & 1 == 0);
    }
    kept
}
