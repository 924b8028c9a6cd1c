//! Sets of cells, as bitboards of a few words.

use std::{
    array,
    ops::{BitAnd, BitOr, BitXor, Not, Shl, Shr},
};

use fearless_simd::Level;

use super::classes::Cell;
use crate::puzzles::packing::{gather, scatter};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Bits<const N: usize>([u64; N]);

impl<const N: usize> Bits<N> {
    pub const EMPTY: Self = Self([0; N]);

    #[inline(always)]
    pub fn cell(cell: Cell) -> Self {
        Self(array::from_fn(|word| u64::from(N == 1 || word == usize::from(cell / 64)) << (cell % 64)))
    }

    pub fn of(cells: impl IntoIterator<Item = Cell>) -> Self {
        cells.into_iter().fold(Self::EMPTY, |bits, cell| bits | Self::cell(cell))
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn has(self, cell: Cell) -> bool {
        !(self & Self::cell(cell)).is_empty()
    }

    #[inline(always)]
    pub fn count(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// Removes the lowest cell, of which there must be one, and gives it.
    #[inline(always)]
    pub fn pop(&mut self) -> Cell {
        let index = self.0[..N - 1].iter().position(|&word| word != 0).unwrap_or(N - 1);
        let word = &mut self.0[index];
        let cell = 64 * index as u32 + word.trailing_zeros();
        *word &= word.wrapping_sub(1);
        cell as Cell
    }

    /// A bit for each cell of `among`, of which there are under 64: whether this set has it.
    #[inline(always)]
    pub fn gather(self, level: Level, among: Self) -> u64 {
        (0..N)
            .rev()
            .fold(0, |packed, word| packed << among.0[word].count_ones() | gather(level, self.0[word], among.0[word]))
    }

    /// The reverse of [`gather`](Self::gather).
    #[inline(always)]
    pub fn scatter(level: Level, mut packed: u64, among: Self) -> Self {
        let mut bits = Self::EMPTY;
        for word in 0..N {
            bits.0[word] = scatter(level, packed, among.0[word]);
            packed >>= among.0[word].count_ones();
        }
        bits
    }

    /// The word at an index, or zero past either end.
    #[inline(always)]
    fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

macro_rules! bitwise {
    ($($name:ident::$method:ident,)*) => {$(
        impl<const N: usize> $name for Bits<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(array::from_fn(|word| self.0[word].$method(other.0[word])))
            }
        }
    )*};
}

bitwise!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor,);

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(array::from_fn(|word| !self.0[word]))
    }
}

/// A shift as whole words and further bits. One word is never shifted out, and saying so saves a comparison.
#[inline(always)]
fn split<const N: usize>(by: Cell) -> (usize, u32) {
    (if N == 1 { 0 } else { usize::from(by / 64) }, u32::from(by % 64))
}

impl<const N: usize> Shl<Cell> for Bits<N> {
    type Output = Self;

    #[inline(always)]
    fn shl(self, by: Cell) -> Self {
        let (words, bits) = split::<N>(by);
        let word = |index: usize| self.word(index) << bits | self.word(index.wrapping_sub(1)) >> 1 >> (63 - bits);
        Self(array::from_fn(|index| word(index.wrapping_sub(words))))
    }
}

impl<const N: usize> Shr<Cell> for Bits<N> {
    type Output = Self;

    #[inline(always)]
    fn shr(self, by: Cell) -> Self {
        let (words, bits) = split::<N>(by);
        Self(array::from_fn(|index| {
            self.word(index + words) >> bits | self.word(index + words + 1) << 1 << (63 - bits)
        }))
    }
}
