//! Safe squares among queens, rooks, bishops, knights and pawns.
//!
//! A rook attacks along its row and column, a bishop along its diagonals, and a queen along both, up to the
//! first piece of any kind. A knight jumps. A pawn only blocks. An empty square that nothing attacks is safe.
//!
//! Pieces cut each line into stretches, and a stretch is attacked if a piece at either end attacks along it.
//! Going down the board, one bit for each column and diagonal says whether its current stretch is, and only a
//! piece changes that bit. A row is then the OR of three windows onto those bits, 64 squares at a time.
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

mod bits;
mod read;
mod scan;

use bits::Bits;
use fearless_simd::{Level, dispatch};
use scan::{RowScan, count_some_rows, line_offsets};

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
    Rook = b'R',
    Bishop = b'B',
}

impl Kind {
    #[inline(always)]
    fn attacks_straight(self) -> bool {
        (self == Self::Queen) | (self == Self::Rook)
    }

    #[inline(always)]
    fn attacks_diagonally(self) -> bool {
        (self == Self::Queen) | (self == Self::Bishop)
    }
}

/// A board as it was given, not yet checked.
///
/// ```
/// use puzzled::{Square, safe_squares::Setup};
///
/// let setup = Setup { rows: 3, columns: 3, rooks: vec![Square::new(0, 0)], ..Setup::default() };
/// assert_eq!(setup.board()?.count(), 4);
/// # Ok::<(), puzzled::safe_squares::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Setup {
    pub rows: u32,
    pub columns: u32,
    pub queens: Vec<Square>,
    pub knights: Vec<Square>,
    pub pawns: Vec<Square>,
    pub rooks: Vec<Square>,
    pub bishops: Vec<Square>,
}

impl Setup {
    /// The board, if the pieces are on distinct squares of it.
    pub fn board(&self) -> Result<Board, Error> {
        let Self { rows, columns, queens, knights, pawns, rooks, bishops } = self;
        Board::of(*rows, *columns, [queens, knights, pawns, rooks, bishops], |&square| square)
    }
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

impl Board {
    /// A board of this size with these pieces, which must be on distinct squares of it. [`Setup`] takes rooks and
    /// bishops too.
    pub fn new(
        rows: u32,
        columns: u32,
        queens: &[Square],
        knights: &[Square],
        pawns: &[Square],
    ) -> Result<Self, Error> {
        Self::of(rows, columns, [queens, knights, pawns, &[], &[]], |&square| square)
    }

    /// As [`Setup::board`], for squares of another type, which then need no copy.
    pub(crate) fn of<S>(
        rows: u32,
        columns: u32,
        by_kind @ [queens, knights, ..]: [&[S]; 5],
        square: impl Fn(&S) -> Square,
    ) -> Result<Self, Error> {
        let count = by_kind.iter().map(|squares| squares.len()).sum();
        match (rows, columns, count) {
            (1..=MAX_SIDE, 1..=MAX_SIDE, 0..=MAX_PIECES) => {}
            (1..=MAX_SIDE, 1..=MAX_SIDE, _) => return Err(Error::TooManyPieces(count)),
            (1..=MAX_SIDE, ..) => return Err(Error::Columns(columns)),
            _ => return Err(Error::Rows(rows)),
        }
        let mut placed = Vec::with_capacity(count);
        for (kind, squares) in
            [Kind::Queen, Kind::Knight, Kind::Pawn, Kind::Rook, Kind::Bishop].into_iter().zip(by_kind)
        {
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

        // Going up, these say whether the nearest piece below on each line attacks along it.
        let mut attacker_below = [columns, rows + columns, rows + columns].map(|lines| vec![false; lines]);
        for piece in pieces.pieces.iter_mut().rev() {
            let attacks =
                [piece.kind.attacks_straight(), piece.kind.attacks_diagonally(), piece.kind.attacks_diagonally()];
            for (way, offset) in line_offsets(rows, piece.row.into()).into_iter().enumerate() {
                let is_above_attacker =
                    std::mem::replace(&mut attacker_below[way][offset + usize::from(piece.column)], attacks[way]);
                piece.attacked_below |= u8::from(attacks[way] | is_above_attacker) << way;
            }
        }
        Ok(Self { rows, columns, pieces, knights, attacked_from_top: attacker_below.map(|lines| Bits::of(&lines)) })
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

    /// The rows from the top: each piece's [letter](Kind), `*` for an attacked empty square if `marked`, else `.`.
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
