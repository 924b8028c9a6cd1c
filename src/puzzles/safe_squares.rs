//! Safe squares among queens, knights and pawns.
//!
//! A queen attacks along eight lines, up to the first piece of any kind. A knight jumps. A pawn only
//! blocks. An empty square that nothing attacks is safe.
//!
//! Pieces cut each line into stretches, and a stretch is attacked if a queen is at either end. Going down
//! the board, one bit for each column and diagonal says whether its current stretch is, and only a piece
//! changes that bit. A row is then the OR of three windows onto those bits, 64 squares at a time.
//!
//! ```
//! use puzzled::Square;
//! use puzzled::safe_squares::Board;
//!
//! let queens = [Square::new(0, 3), Square::new(1, 3)];
//! let knights = [Square::new(0, 1)];
//! let board = Board::new(4, 4, &queens, &knights, &[Square::new(1, 2)])?;
//! assert_eq!(board.count(), 6);
//! assert_eq!(board.draw(true).collect::<Vec<_>>(), [".K*Q", "..PQ", "*.**", ".*.*"]);
//! # Ok::<(), puzzled::safe_squares::Error>(())
//! ```

use std::{hint::select_unpredictable, ops::Range};

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::Square;
use crate::work::{finish, pause};

/// The longest side of a board.
pub const MAX_SIDE: u32 = 32_768;
/// The most pieces on a board.
pub const MAX_PIECES: usize = 100_000;

/// A kind of piece. Its value is its letter in a drawing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(u8)]
#[allow(missing_docs)]
pub enum Kind {
    Queen = b'Q',
    Knight = b'K',
    Pawn = b'P',
}

/// Why a board is refused.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the board has {0} rows, but must have 1 to {MAX_SIDE}")]
    Rows(u32),
    #[error("the board has {0} columns, but must have 1 to {MAX_SIDE}")]
    Columns(u32),
    #[error("there are {0} pieces, but at most {MAX_PIECES} are allowed")]
    TooManyPieces(usize),
    #[error("{square} is off the {rows}×{columns} board")]
    OffBoard { kind: Kind, square: Square, rows: u32, columns: u32 },
    #[error("two pieces stand on {square}")]
    SharedSquare { kind: Kind, square: Square },
}

#[derive(Clone, Copy, Debug)]
struct Piece {
    row: u16,
    column: u16,
    kind: Kind,
    /// A bit for its column and each diagonal: whether the stretch below it is attacked.
    attacked_below: u8,
}

/// Pieces in a stable counting sort by row or by column.
#[derive(Clone, Debug)]
struct Grouped {
    pieces: Vec<Piece>,
    starts: Vec<u32>,
}

impl Grouped {
    fn new(unsorted: &[Piece], lines: usize, line: impl Fn(&Piece) -> u16) -> Self {
        let mut pieces = unsorted.to_vec();
        let mut starts = vec![0; lines + 1];
        let mut count = 0;
        unsorted.iter().for_each(|piece| starts[usize::from(line(piece))] += 1);
        for end in &mut starts {
            count += *end;
            *end = count;
        }
        for piece in unsorted.iter().rev() {
            let start = &mut starts[usize::from(line(piece))];
            *start -= 1;
            pieces[*start as usize] = *piece;
        }
        Self { pieces, starts }
    }

    /// Empty for a line off the board.
    #[inline(always)]
    fn on(&self, line: usize) -> &[Piece] {
        match self.starts.get(line..) {
            Some(&[start, end, ..]) => &self.pieces[start as usize..end as usize],
            _ => &[],
        }
    }
}

/// Pieces on distinct squares.
#[derive(Clone, Debug)]
pub struct Board {
    rows: usize,
    columns: usize,
    /// In row-major order.
    pieces: Grouped,
    /// By row.
    knights: Grouped,
    /// For columns and the two ways of diagonal: which have their first stretch attacked.
    attacked_from_top: [Bits; 3],
}

#[derive(Clone, Debug)]
struct Bits(Vec<u64>);

impl Bits {
    /// With a spare word, so that a window can start at any bit.
    fn new(len: usize) -> Self {
        Self(vec![0; len.div_ceil(64) + 2])
    }

    fn of(values: &[bool]) -> Self {
        let mut bits = Self::new(values.len());
        for (word, values) in bits.0.iter_mut().zip(values.chunks(64)) {
            *word = values.iter().rfold(0, |word, &value| word << 1 | u64::from(value));
        }
        bits
    }

    #[inline(always)]
    fn set(&mut self, bit: usize, value: bool) {
        self.0[bit / 64] = self.0[bit / 64] & !(1 << (bit % 64)) | u64::from(value) << (bit % 64);
    }

    #[inline(always)]
    fn fill(&mut self, bits: Range<usize>) {
        let first = bits.start / 64;
        let last = bits.end / 64;
        let from_start = u64::MAX << (bits.start % 64);
        let before_end = !(u64::MAX << (bits.end % 64));
        if first == last {
            self.0[first] |= from_start & before_end;
        } else {
            self.0[first] |= from_start;
            self.0[first + 1..last].fill(u64::MAX);
            self.0[last] |= before_end;
        }
    }

    /// The words from a bit on.
    #[inline(always)]
    fn window(&self, bit: usize) -> impl Iterator<Item = u64> {
        let words = &self.0[bit / 64..];
        words.iter().zip(&words[1..]).map(move |(low, high)| low >> (bit % 64) | high << 1 << (63 - bit % 64))
    }
}

impl Board {
    /// A board of this size with these pieces, which must be on distinct squares of it.
    pub fn new(
        rows: u32,
        columns: u32,
        queens: &[Square],
        knights: &[Square],
        pawns: &[Square],
    ) -> Result<Self, Error> {
        Self::of(rows, columns, [queens, knights, pawns], |&square| square)
    }

    /// As [`Board::new`], for squares of another type, which then need no copy.
    pub(crate) fn of<S>(
        rows: u32,
        columns: u32,
        [queens, knights, pawns]: [&[S]; 3],
        square: impl Fn(&S) -> Square,
    ) -> Result<Self, Error> {
        let count = queens.len() + knights.len() + pawns.len();
        match (rows, columns, count) {
            (1..=MAX_SIDE, 1..=MAX_SIDE, 0..=MAX_PIECES) => {}
            (1..=MAX_SIDE, 1..=MAX_SIDE, _) => return Err(Error::TooManyPieces(count)),
            (1..=MAX_SIDE, ..) => return Err(Error::Columns(columns)),
            _ => return Err(Error::Rows(rows)),
        }
        let mut placed = Vec::with_capacity(count);
        for (kind, squares) in [(Kind::Queen, queens), (Kind::Knight, knights), (Kind::Pawn, pawns)] {
            if let Some(square) = squares.iter().map(&square).find(|square| !square.is_within(rows, columns)) {
                return Err(Error::OffBoard { kind, square, rows, columns });
            }
            let piece = |square: Square| Piece {
                row: square.row as u16,
                column: square.column as u16,
                kind,
                attacked_below: 0,
            };
            placed.extend(squares.iter().map(&square).map(piece));
        }
        let rows = rows as usize;
        let columns = columns as usize;
        let knights = Grouped::new(&placed[queens.len()..][..knights.len()], rows, |knight| knight.row);
        let by_column = Grouped::new(&placed, columns, |piece| piece.column);
        let mut pieces = Grouped::new(&by_column.pieces, rows, |piece| piece.row);
        let is_shared = |pair: &&[Piece]| (pair[0].row == pair[1].row) & (pair[0].column == pair[1].column);
        if let Some(&[_, Piece { row, column, kind, .. }]) = pieces.pieces.windows(2).find(is_shared) {
            return Err(Error::SharedSquare { kind, square: Square::new(row.into(), column.into()) });
        }

        // Going up, these say whether the nearest piece below on each line is a queen.
        let mut queen_below = [columns, rows + columns, rows + columns].map(|lines| vec![false; lines]);
        for piece in pieces.pieces.iter_mut().rev() {
            let is_queen = piece.kind == Kind::Queen;
            for (way, offset) in line_offsets(rows, piece.row.into()).into_iter().enumerate() {
                let is_above_queen =
                    std::mem::replace(&mut queen_below[way][offset + usize::from(piece.column)], is_queen);
                piece.attacked_below |= u8::from(is_queen | is_above_queen) << way;
            }
        }
        Ok(Self { rows, columns, pieces, knights, attacked_from_top: queen_below.map(|lines| Bits::of(&lines)) })
    }

    /// The number of safe squares.
    pub fn count(&self) -> u64 {
        finish(self.count_in_turns())
    }

    pub(crate) async fn count_in_turns(&self) -> u64 {
        let mut scan = RowScan::new(self);
        let mut safe = 0;
        loop {
            safe += dispatch!(Level::new(), simd => count_some_rows(simd, self, &mut scan));
            if scan.row == self.rows {
                return safe;
            }
            pause().await;
        }
    }

    /// The rows from the top: `Q`, `K`, `P`, `*` for an attacked empty square if `marked`, else `.`.
    pub fn draw(self, marked: bool) -> impl Iterator<Item = String> {
        let mut scan = RowScan::new(&self);
        (0..self.rows).map(move |row| {
            let mut text = vec![b'.'; self.columns.next_multiple_of(8)];
            if marked {
                let bytes = scan.next_row(&self).iter().flat_map(|word| word.to_le_bytes());
                text.as_chunks_mut()
                    .0
                    .iter_mut()
                    .zip(bytes)
                    .for_each(|(squares, bits)| *squares = MARKS[usize::from(bits)]);
            }
            text.truncate(self.columns);
            self.pieces.on(row).iter().for_each(|piece| text[usize::from(piece.column)] = piece.kind as u8);
            String::from_utf8(text).expect("the marks are ASCII")
        })
    }
}

/// Eight squares for each byte of attack bits.
const MARKS: [[u8; 8]; 256] = {
    let mut marks = [[b'.'; 8]; 256];
    let mut index = 0;
    while index < 256 * 8 {
        if (index / 8) >> (index % 8) & 1 == 1 {
            marks[index / 8][index % 8] = b'*';
        }
        index += 1;
    }
    marks
};

/// The numbers of the column, the falling diagonal and the rising diagonal through a row's first square.
fn line_offsets(rows: usize, row: usize) -> [usize; 3] {
    [0, rows - 1 - row, row]
}

/// A scan of the board from the top row down.
struct RowScan {
    row: usize,
    attacked_lines: [Bits; 3],
    unsafe_squares: Bits,
}

impl RowScan {
    fn new(board: &Board) -> Self {
        Self { row: 0, attacked_lines: board.attacked_from_top.clone(), unsafe_squares: Bits::new(board.columns) }
    }

    /// The squares of the next row that are attacked or occupied. The bits past the board are set.
    #[inline(always)]
    fn next_row(&mut self, board: &Board) -> &[u64] {
        let Self { row, attacked_lines: lines, unsafe_squares: squares } = self;
        let offsets = line_offsets(board.rows, *row);
        let words = board.columns.div_ceil(64);
        let attacked = lines[0].0.iter().zip(lines[1].window(offsets[1])).zip(lines[2].window(offsets[2]));
        for (word, ((column, falling), rising)) in squares.0[..words].iter_mut().zip(attacked) {
            *word = column | falling | rising;
        }

        let mut stretch_start = 0;
        let mut after_queen = false;
        for piece in board.pieces.on(*row) {
            let column = usize::from(piece.column);
            let is_queen = piece.kind == Kind::Queen;
            squares.fill(select_unpredictable(after_queen | is_queen, stretch_start, column)..column + 1);
            stretch_start = column + 1;
            after_queen = is_queen;
            for (way, (lines, offset)) in lines.iter_mut().zip(offsets).enumerate() {
                lines.set(offset + column, piece.attacked_below >> way & 1 == 1);
            }
        }
        squares.fill(if after_queen { stretch_start } else { board.columns }..64 * words);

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
fn count_some_rows<S: Simd>(_simd: S, board: &Board, scan: &mut RowScan) -> u64 {
    let mut safe = 0;
    for _ in scan.row..board.rows.min(scan.row + 1024) {
        safe += scan.next_row(board).iter().map(|word| u64::from(word.count_zeros())).sum::<u64>();
    }
    safe
}
