//! A checked board of any size.

use std::ops::Range;

use fearless_simd::Level;

use super::{Error, Regions, attacks, check_side, find::Method};
use crate::{
    Square,
    puzzles::{grid::excerpt, ones},
};

/// The largest board that can be solved.
pub const MAX_SOLVE_SIDE: u32 = 10_000_000;

/// A board to solve, which may be far too large to list.
///
/// ```
/// use puzzled::{Square, queens::Puzzle};
///
/// let puzzle = Puzzle::new(1000, &[Square::new(0, 7)], &[])?;
/// assert_eq!(puzzle.solve(0).unwrap()[0], 7);
/// assert_eq!(Puzzle::new(4, &[Square::new(0, 0)], &[])?.solve(0), None);
/// # Ok::<(), puzzled::queens::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Puzzle {
    pub(super) n: usize,
    /// In reading order.
    pub(super) placed: Vec<Square>,
    /// In reading order. With regions, it also has the squares that placed queens rule out by region or touch.
    pub(super) forbidden: Vec<Square>,
    pub(super) regions: Option<Regions>,
    pub(super) rows: Bits,
    pub(super) columns: Bits,
    /// None is taken on a board with regions.
    pub(super) diagonals: Diagonals,
    pub(super) level: Level,
    pub(super) method: Method,
}

impl Puzzle {
    /// A board of side up to [`MAX_SOLVE_SIDE`], with queens already placed, and squares where none may stand.
    pub fn new(n: u32, placed: &[Square], forbidden: &[Square]) -> Result<Self, Error> {
        check_side(n, MAX_SOLVE_SIDE)?;
        let mut puzzle = Self::unplaced(n, forbidden)?;
        for &square in placed {
            puzzle.check_square(square)?;
            if !puzzle.is_line_open(square) || !puzzle.diagonals.are_open(square) {
                return Err(puzzle.clash(square, attacks, Error::Attack));
            }
            puzzle.diagonals.toggle(square);
            puzzle.place(square);
        }
        puzzle.placed.sort_unstable();
        Ok(puzzle)
    }

    /// A board with one queen in each row, column and region, where queens may not touch.
    pub fn with_regions(regions: Regions, placed: &[Square], forbidden: &[Square]) -> Result<Self, Error> {
        let n = regions.side();
        let mut puzzle = Self::unplaced(n, forbidden)?;
        let mut owners = vec![None; n as usize];
        for &square in placed {
            puzzle.check_square(square)?;
            if !puzzle.is_line_open(square) {
                return Err(puzzle.clash(square, |a, b| a.row == b.row || a.column == b.column, Error::Attack));
            }
            if let Some(&other) = puzzle.placed.iter().find(|&&other| touches(other, square)) {
                return Err(Error::Touch(other, square));
            }
            let region = regions.of(square);
            if let Some(other) = owners[region].replace(square) {
                return Err(Error::SharedRegion(other, square, excerpt(regions.label(region))));
            }
            puzzle.place(square);
        }
        if !placed.is_empty() {
            let is_touched = |square| placed.iter().any(|&queen| touches(queen, square));
            let squares = (0..n * n).map(|cell| Square::new(cell / n, cell % n));
            let ruled_out = squares.filter(|&square| owners[regions.of(square)].is_some() || is_touched(square));
            puzzle.forbidden.extend(ruled_out);
            puzzle.forbidden.sort_unstable();
            puzzle.forbidden.dedup();
        }
        puzzle.placed.sort_unstable();
        Ok(Self { regions: Some(regions), ..puzzle })
    }

    fn unplaced(n: u32, forbidden: &[Square]) -> Result<Self, Error> {
        if let Some(&square) = forbidden.iter().find(|square| !square.is_within(n, n)) {
            return Err(Error::ForbiddenOffBoard { square, n });
        }
        let mut forbidden = forbidden.to_vec();
        forbidden.sort_unstable();
        forbidden.dedup();
        let n = n as usize;
        Ok(Self {
            n,
            placed: Vec::new(),
            forbidden,
            regions: None,
            rows: Bits::new(n),
            columns: Bits::new(n),
            diagonals: Diagonals::new(n),
            level: Level::new(),
            method: Method::Any,
        })
    }

    fn check_square(&self, square: Square) -> Result<(), Error> {
        let n = self.n as u32;
        if !square.is_within(n, n) {
            return Err(Error::QueenOffBoard { square, n });
        }
        if self.is_forbidden(square) { Err(Error::OnForbidden(square)) } else { Ok(()) }
    }

    fn is_line_open(&self, square: Square) -> bool {
        !self.rows.has(square.row as usize) && !self.columns.has(square.column as usize)
    }

    fn clash(&self, square: Square, clashes: fn(Square, Square) -> bool, error: fn(Square, Square) -> Error) -> Error {
        let other = self.placed.iter().find(|&&other| clashes(other, square)).expect("a queen took the line");
        if *other == square { Error::SharedSquare(square) } else { error(*other, square) }
    }

    fn place(&mut self, square: Square) {
        self.rows.toggle(square.row as usize);
        self.columns.toggle(square.column as usize);
        self.placed.push(square);
    }

    /// The same board with more queens, which must stand on free squares and not attack each other.
    pub(super) fn with_queens(&self, queens: &[Square]) -> Self {
        let mut puzzle = self.clone();
        for &square in queens {
            puzzle.diagonals.toggle(square);
            puzzle.place(square);
        }
        puzzle
    }

    /// Uses these vector instructions instead of the processor's best, to test or time them.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// Uses only one of the searches, to test it.
    #[doc(hidden)]
    pub fn with_method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// The side of the board.
    pub fn n(&self) -> usize {
        self.n
    }

    /// The number of rows without a placed queen.
    pub(crate) fn open_rows(&self) -> usize {
        self.n - self.placed.len()
    }

    /// The most memory that a puzzle of this side takes while it is made, with this many squares given.
    pub(crate) fn bytes(n: usize, squares: usize) -> usize {
        // Six bits for each row, and vectors that may have doubled.
        n + 64 + 2 * squares * size_of::<Square>()
    }

    #[inline(always)]
    pub(super) fn is_forbidden(&self, square: Square) -> bool {
        self.forbidden.binary_search(&square).is_ok()
    }

    /// Whether a queen may stand on a square whose row and column are open.
    #[inline(always)]
    pub(super) fn is_free(&self, square: Square) -> bool {
        self.diagonals.are_open(square) && !self.is_forbidden(square)
    }

    /// The column of each row's queen, given the queens of the open rows.
    pub(super) fn solution(&self, queens: impl IntoIterator<Item = Square>) -> Vec<u32> {
        let mut columns = vec![0; self.n];
        for square in self.placed.iter().copied().chain(queens) {
            columns[square.row as usize] = square.column;
        }
        columns
    }
}

fn touches(a: Square, b: Square) -> bool {
    a.row.abs_diff(b.row) <= 1 && a.column.abs_diff(b.column) <= 1
}

/// One bit for each line of one kind, set if a queen stands on it.
#[derive(Clone, Debug)]
pub(super) struct Bits {
    words: Vec<u64>,
    len: usize,
}

impl Bits {
    fn new(len: usize) -> Self {
        Self { words: vec![0; len.div_ceil(64)], len }
    }

    #[inline(always)]
    fn has(&self, index: usize) -> bool {
        self.words[index / 64] >> (index % 64) & 1 == 1
    }

    #[inline(always)]
    fn toggle(&mut self, index: usize) {
        self.words[index / 64] ^= 1 << (index % 64);
    }

    /// The first line without a queen from `start` on, going round the end. There must be one.
    pub fn next_open(&self, mut start: usize) -> u32 {
        loop {
            let line = start + (self.words[start / 64] >> (start % 64)).trailing_ones() as usize;
            let word_end = (start / 64 + 1) * 64;
            if line < word_end.min(self.len) {
                return line as u32;
            }
            start = if word_end < self.len { word_end } else { 0 };
        }
    }

    /// Divides the words into runs of about this many lines.
    pub fn runs(&self, lines: usize) -> impl Iterator<Item = Range<usize>> + use<> {
        let words = self.words.len();
        (0..words).step_by(lines / 64).map(move |start| start..words.min(start + lines / 64))
    }

    /// Appends the lines of a run that have no queen.
    pub fn push_open(&self, run: Range<usize>, open: &mut Vec<u32>) {
        for index in run {
            let first = 64 * index as u32;
            let end = self.len.min(64 * (index + 1)) as u32;
            match self.words[index] {
                0 => open.extend(first..end),
                word => open.extend(ones(!word).map(|bit| first + bit as u32).filter(|&line| line < end)),
            }
        }
    }
}

/// The diagonals that queens stand on.
#[derive(Clone, Debug)]
pub(super) struct Diagonals {
    n: usize,
    falling: Bits,
    rising: Bits,
}

impl Diagonals {
    fn new(n: usize) -> Self {
        Self { n, falling: Bits::new(2 * n), rising: Bits::new(2 * n) }
    }

    /// The numbers of a square's falling and rising diagonals.
    #[inline(always)]
    pub fn of(&self, Square { row, column }: Square) -> [usize; 2] {
        [self.n + row as usize - column as usize, row as usize + column as usize]
    }

    #[inline(always)]
    pub fn are_open(&self, square: Square) -> bool {
        let [falling, rising] = self.of(square);
        !self.falling.has(falling) & !self.rising.has(rising)
    }

    /// Puts a queen on a square's diagonals, or takes it off.
    #[inline(always)]
    pub fn toggle(&mut self, square: Square) {
        let [falling, rising] = self.of(square);
        self.falling.toggle(falling);
        self.rising.toggle(rising);
    }
}
