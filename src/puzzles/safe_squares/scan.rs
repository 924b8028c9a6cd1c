//! Finds the attacked squares a row at a time, from the top.

use std::hint::select_unpredictable;

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use super::{Board, bits::Bits};

/// The numbers of the column, the falling diagonal and the rising diagonal through a row's first square.
pub(super) fn line_offsets(rows: usize, row: usize) -> [usize; 3] {
    [0, rows - 1 - row, row]
}

/// A scan of the board from the top row down.
pub(super) struct RowScan {
    pub row: usize,
    attacked_lines: [Bits; 3],
    unsafe_squares: Bits,
}

impl RowScan {
    pub fn new(board: &Board) -> Self {
        Self { row: 0, attacked_lines: board.attacked_from_top.clone(), unsafe_squares: Bits::new(board.columns) }
    }

    /// The squares of the next row that are attacked or occupied. The bits past the board are set.
    #[inline(always)]
    pub fn next_row(&mut self, board: &Board) -> &[u64] {
        let Self { row, attacked_lines: lines, unsafe_squares: squares } = self;
        let offsets = line_offsets(board.rows, *row);
        let words = board.columns.div_ceil(64);
        let attacked = lines[0].0.iter().zip(lines[1].window(offsets[1])).zip(lines[2].window(offsets[2]));
        for (word, ((column, falling), rising)) in squares.0[..words].iter_mut().zip(attacked) {
            *word = column | falling | rising;
        }

        let mut stretch_start = 0;
        let mut after_attacker = false;
        for piece in board.pieces.on(*row) {
            let column = usize::from(piece.column);
            let attacks = piece.kind.attacks_straight();
            squares.fill(select_unpredictable(after_attacker | attacks, stretch_start, column)..column + 1);
            stretch_start = column + 1;
            after_attacker = attacks;
            for (way, (lines, offset)) in lines.iter_mut().zip(offsets).enumerate() {
                lines.set(offset + column, piece.attacked_below >> way & 1 == 1);
            }
        }
        squares.fill(if after_attacker { stretch_start } else { board.columns }..64 * words);

        for (down, across) in [(-2, 1), (-1, 2), (1, 2), (2, 1)] {
            for knight in board.knights.on(row.wrapping_add_signed(down)) {
                // A jump off either side lands on a bit past the board.
                let left = usize::from(knight.column).checked_sub(across).unwrap_or(board.columns);
                squares.set(left, true);
                squares.set(usize::from(knight.column) + across, true);
            }
        }
        *row += 1;
        &squares.0[..words]
    }
}

/// Dispatched for wide vectors and the processor's population count.
#[simd]
pub(super) fn count_some_rows<S: Simd>(_simd: S, board: &Board, scan: &mut RowScan) -> u64 {
    let mut safe = 0;
    for _ in scan.row..board.rows.min(scan.row + 1024) {
        safe += scan.next_row(board).iter().map(|word| u64::from(word.count_zeros())).sum::<u64>();
    }
    safe
}
