//! A board whose first rows are filled.

use super::{Board, Rows};

/// A unit has about this many nodes at most: a fraction of a millisecond.
const UNIT_NODES: f32 = 600_000.0;
/// The most rows whose columns the lanes can carry.
pub(super) const UNIT_ROWS: usize = 24;

#[derive(Clone, Copy, Default)]
pub(super) struct Partial {
    /// The next row to fill.
    pub row: usize,
    pub columns: u32,
    /// The squares of the next row that are attacked from the upper left.
    pub falling: u32,
    /// Those attacked from the upper right.
    pub rising: u32,
    /// The column of each filled row.
    pub queens: [u8; 32],
}

impl Partial {
    /// The squares of a later row that are still open.
    pub fn open(&self, allowed: &Rows, row: usize) -> u32 {
        let apart = row - self.row;
        allowed[row] & !(self.columns | self.falling << apart | self.rising >> apart)
    }

    pub fn with_queen(&self, column: usize) -> Self {
        let bit = 1 << column;
        let mut queens = self.queens;
        queens[self.row] = column as u8;
        let falling = (self.falling | bit) << 1;
        let rising = (self.rising | bit) >> 1;
        Self { row: self.row + 1, columns: self.columns | bit, falling, rising, queens }
    }

    /// Whether some row or column has no open square left.
    pub fn is_stuck(&self, board: &Board, allowed: &Rows) -> bool {
        let open = (self.row..board.n).map(|row| self.open(allowed, row));
        let (least, covered) = open.fold((u32::MAX, self.columns), |(least, all), open| (least.min(open), all | open));
        least == 0 || covered.count_ones() < board.n as u32
    }

    /// Estimates the search below from the open squares of each row, of which every queen on the way
    /// takes one column and two diagonals.
    pub fn is_unit(&self, board: &Board, allowed: &Rows) -> bool {
        let rows = (self.row..board.n).filter(|row| board.placed_rows >> row & 1 == 0);
        let left = rows.clone().count() as f32;
        let mut nodes = 0.0;
        let mut at_this_depth = 1.0;
        for (depth, row) in rows.enumerate() {
            let off_diagonals = 1.0 - 0.7 * depth as f32 / board.n as f32;
            let surviving = (1.0 - depth as f32 / left) * off_diagonals * off_diagonals;
            at_this_depth *= self.open(allowed, row).count_ones() as f32 * surviving;
            nodes += at_this_depth;
        }
        nodes <= UNIT_NODES && board.n - self.row <= UNIT_ROWS
    }
}
