//! The solutions that a rotation leaves as they are.
//!
//! The number of classes is the mean, over the eight symmetries, of the solutions that each one fixes
//! (Burnside's lemma). No reflection fixes a solution of two queens or more. So eight times the unique
//! count is the total, plus those that the half turn fixes, plus twice those that a quarter turn fixes.

use crate::puzzles::ones;

/// A unit has at most this many pairs of rows left.
const UNIT_PAIRS: usize = 7;
/// A numbered part has this many left. Smaller parts would be far more numerous than a large board's tiles.
const PART_PAIRS: usize = 9;

/// The first rows of a board, each queen with its image under the half turn.
#[derive(Clone, Copy)]
pub(super) struct HalfTurn {
    n: usize,
    row: usize,
    columns: u64,
    /// Bit `column - row + n - 1`.
    falling: u64,
    /// Bit `column + row`.
    rising: u64,
    queens: [u8; 16],
}

impl HalfTurn {
    /// On the long diagonals and the middle column a queen would attack its own image. On an odd board
    /// the queen at the centre holds them.
    pub fn new(n: usize) -> Self {
        let middle = (n as u64 % 2) << (n / 2);
        Self { n, row: 0, columns: middle, falling: 1 << (n - 1), rising: 1 << (n - 1), queens: [0; 16] }
    }

    pub fn is_unit(&self) -> bool {
        self.n / 2 - self.row <= UNIT_PAIRS
    }

    /// The number of parts. A part's number has a digit for each of its rows, and many stand for no part.
    pub fn parts(&self) -> u64 {
        (self.n as u64).pow(self.rows_of_part() as u32)
    }

    pub fn part(&self, number: u64) -> Option<Self> {
        let digit = |row| (number / (self.n as u64).pow(row) % self.n as u64) as usize;
        (0..self.rows_of_part() as u32).try_fold(*self, |half, row| half.children().nth(digit(row)))
    }

    fn rows_of_part(&self) -> usize {
        (self.n / 2).saturating_sub(PART_PAIRS)
    }

    pub fn children(&self) -> impl Iterator<Item = Self> {
        let last = self.n - 1;
        let row = self.row;
        let attacked = self.columns | self.falling >> (last - row) | self.rising >> row;
        ones(!attacked & ((1 << self.n) - 1)).map(move |column| {
            let mut child = Self { row: row + 1, ..*self };
            child.queens[row] = column as u8;
            child.columns |= 1 << column | 1 << (last - column);
            child.falling |= 1 << (last + column - row) | 1 << (last + row - column);
            child.rising |= 1 << (column + row) | 1 << (2 * last - column - row);
            child
        })
    }

    /// What the solutions below add to the total.
    pub fn eighths(&self) -> u64 {
        if self.row < self.n / 2 {
            return self.children().map(|child| child.eighths()).sum();
        }
        let last = self.n - 1;
        let queen = |row: usize| {
            if row < self.row { self.queens[row].into() } else { last - usize::from(self.queens[last - row]) }
        };
        let quarter_turns = if (0..self.row).all(|row| queen(queen(row)) == last - row) { 2 } else { 0 };
        let reflections = if self.n == 1 { 4 } else { 0 };
        1 + quarter_turns + reflections
    }
}
