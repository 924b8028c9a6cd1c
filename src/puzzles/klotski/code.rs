//! The common, short and raw codes.

use std::{fmt, str::FromStr};

use super::{
    Block, BlockCounts, Error, Family, TypeId,
    board::{ALL, Board, Cells, Shape, cell, first_number},
    case_index::CaseIndex,
};
use crate::digits::hex_digits;

const SHORT_ALPHABET: &[u8; 32] = b"123456789ABCDEFGHJKMNPQRSTUVWXYZ";
/// In the raw code, a cell of a block other than its top-left corner.
const RAW_BODY: u64 = 7;

/// A case, as its 36-bit common code: the cell of the 2×2, then two bits for each other block or empty
/// cell in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CommonCode(pub(super) u64);

impl CommonCode {
    /// Checks that a number is the common code of a case.
    pub fn new(code: u64) -> Result<Self, Error> {
        decode(code).and_then(Board::checked).map(|_| Self(code))
    }

    /// The code as a number.
    pub fn value(self) -> u64 {
        self.0
    }

    /// The case with this rank among all common codes.
    pub fn from_rank(rank: u32) -> Result<Self, Error> {
        let all = CaseIndex::get().all();
        all.code(rank).ok_or(Error::ShortPastEnd { rank, cases: all.len() })
    }

    /// The rank among all common codes, from 0.
    pub fn rank(self) -> u32 {
        CaseIndex::get().rank(self)
    }

    /// Reads a short code: the rank in five characters.
    pub fn from_short(text: &str) -> Result<Self, Error> {
        if text.chars().count() != 5 {
            return Err(Error::ShortLength(text.chars().count()));
        }
        Self::from_rank(text.chars().try_fold(0, |rank, character| {
            let digit = SHORT_ALPHABET.iter().position(|&known| char::from(known) == character.to_ascii_uppercase());
            digit.map(|digit| rank << 5 | digit as u32).ok_or(Error::NotShortDigit(character))
        })?)
    }

    /// The short code, like `4WVE1`: the rank in five digits of base 32.
    pub fn short(self) -> String {
        let rank = self.rank();
        (0..5).rev().map(|digit| char::from(SHORT_ALPHABET[(rank >> (5 * digit) & 31) as usize])).collect()
    }

    /// Reads a raw code: three bits a cell, cell 0 lowest.
    pub fn from_raw(raw: u64) -> Result<Self, Error> {
        if raw >> 60 != 0 {
            return Err(Error::RawTooWide);
        }
        let at = |raw: u64, cell: u32| raw >> (3 * cell) & 7;
        let board = (0..20).try_fold(Board::default(), |board, cell| match at(raw, cell) {
            mark @ 1..=4 => board.with(Shape::ALL[mark as usize - 1], cell),
            _ => Ok(board),
        })?;
        let expected = board.raw();
        if raw != expected {
            let cell = (raw ^ expected).trailing_zeros() / 3;
            return Err(Error::RawCell { cell, found: at(raw, cell), expected: at(expected, cell) });
        }
        Ok(board.checked()?.code())
    }

    /// Reads a raw code in hex, with or without `0x`.
    pub fn from_raw_hex(text: &str) -> Result<Self, Error> {
        let digits = text.strip_prefix("0x").or(text.strip_prefix("0X")).unwrap_or(text);
        Self::from_raw(hex(digits, 16, Error::RawLength)?)
    }

    /// The raw code: three bits for each cell, cell 0 lowest.
    pub fn raw(self) -> u64 {
        self.board().raw()
    }

    /// The 2×2, then the other blocks in reading order.
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.board().blocks()
    }

    /// How many blocks of each small shape there are.
    pub fn counts(self) -> BlockCounts {
        // A symbol's low bit alone is a horizontal domino, its high bit alone a vertical one.
        let low = self.0 as u32 & 0x5555_5555;
        let high = self.0 as u32 >> 1 & 0x5555_5555;
        let count = |symbols: u32| symbols.count_ones() as u8;
        BlockCounts { horizontal: count(low & !high), vertical: count(high & !low), single: count(low & high) }
    }

    /// The type, which names that mix of blocks.
    pub fn type_id(self) -> TypeId {
        TypeId::of(self.counts())
    }

    pub(crate) fn family(self) -> Family {
        Family::of(self.counts()).expect("a case has a family")
    }

    /// The horizontal mirror (left and right swapped), the vertical mirror and the half turn.
    pub fn mirrors(self) -> [Self; 3] {
        let horizontal = self.board().mirror_horizontal();
        let vertical = self.board().mirror_vertical();
        [horizontal, vertical, vertical.mirror_horizontal()].map(Board::code)
    }

    pub(super) fn board(self) -> Board {
        decode(self.0).expect("a CommonCode is a case")
    }
}

fn decode(code: u64) -> Result<Board, Error> {
    if code >> 36 != 0 {
        return Err(Error::CodeTooWide(code));
    }
    let mut board = Board::default().with(Shape::Big, (code >> 32) as u32)?;
    let mut unread = board.empty();
    let mut symbols = code as u32;
    while symbols != 0 {
        if unread == 0 {
            return Err(Error::TooManyBlocks);
        }
        // Branch-free in the symbol: its low bit alone means wide, its high bit alone tall.
        let corner = cell(first_number(unread));
        let symbol = symbols >> 30;
        let wide = u32::from(symbol == 1);
        let tall = u32::from(symbol == 2);
        if corner & ((wide * !Shape::Horizontal.fits(unread)) | (tall * !Shape::Vertical.fits(unread))) != 0 {
            return Err(Error::NoRoom { shape: Shape::ALL[symbol as usize - 1], cell: first_number(corner) });
        }
        board = board.toggle(Shape::Horizontal, corner * (symbol & 1)).toggle(Shape::Vertical, corner * (symbol >> 1));
        unread &= !(corner | corner >> wide | corner >> (4 * tall));
        symbols <<= 2;
    }
    Ok(board)
}

fn hex(text: &str, max_digits: usize, wrong_length: fn(usize) -> Error) -> Result<u64, Error> {
    if !(1..=max_digits).contains(&text.chars().count()) {
        return Err(wrong_length(text.chars().count()));
    }
    text.chars().try_fold(0, |value, digit| Ok(value << 4 | u64::from(digit.to_digit(16).ok_or(Error::NotHex(digit))?)))
}

impl Board {
    /// Checks that blocks which fit together make a case.
    pub(super) fn checked(self) -> Result<Self, Error> {
        match (self.corners(Shape::Big).count_ones(), self.empty().count_ones()) {
            (1, 2..) => Ok(self),
            (1, empty) => Err(Error::TooFewEmpty(empty)),
            (big, _) => Err(Error::BigBlocks(big)),
        }
    }

    /// The code of a board that is a case.
    pub(super) fn code(self) -> CommonCode {
        let small = self.corners(Shape::Horizontal) | self.corners(Shape::Vertical) | self.corners(Shape::Single);
        // From the last cell back, so that each symbol pushes the later ones down.
        let symbols = crate::puzzles::ones(small | self.empty())
            .fold(0, |later, bit| later >> 2 | self.mark(19 - bit as u32) << 30);
        CommonCode(u64::from(first_number(self.corners(Shape::Big))) << 32 | symbols)
    }

    fn raw(self) -> u64 {
        let corners = Shape::ALL.map(|shape| self.corners(shape));
        let bodies = ALL & !self.empty() & !corners.iter().sum::<Cells>();
        let thirds =
            |cells: Cells| u64::from(THIRDS[cells as usize >> 10]) | u64::from(THIRDS[cells as usize % 1024]) << 30;
        (1..).zip(corners).map(|(mark, cells)| mark * thirds(cells)).sum::<u64>() + RAW_BODY * thirds(bodies)
    }
}

/// For each set of ten cells, the lowest of each one's three bits in a raw code.
static THIRDS: [u32; 1024] = {
    let mut thirds = [0; 1024];
    let mut cells = 1;
    while cells < thirds.len() {
        thirds[cells] = thirds[cells & (cells - 1)] | 1 << (3 * (9 - cells.trailing_zeros()));
        cells += 1;
    }
    thirds
};

/// Reads up to nine hex digits. Missing ones are zeros at the end.
impl FromStr for CommonCode {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let digits = hex(text, 9, Error::CodeLength)?;
        Self::new(digits << (4 * (9 - text.len())))
    }
}

impl fmt::Display for CommonCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(str::from_utf8(&hex_digits(self.0)).map_err(|_| fmt::Error)?)
    }
}
