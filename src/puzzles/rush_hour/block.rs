//! A set of up to 256 positions, as one vector of bits.

use fearless_simd::{Simd, prelude::*, u64x4};

use crate::puzzles::ones;

pub(super) const LANES: usize = 4;

/// Positions that differ only in their [inner cars](super::inner).
#[derive(Clone, Copy, Default)]
pub(super) struct Block(pub [u64; LANES]);

impl Block {
    pub const EMPTY: Self = Self([0; _]);
    pub const FULL: Self = Self([u64::MAX; _]);

    #[inline(always)]
    pub fn single(bit: u8) -> Self {
        let mut block = Self::EMPTY;
        block.0[usize::from(bit / 64)] = 1 << (bit % 64);
        block
    }

    #[inline(always)]
    pub fn of<S: Simd>(bits: u64x4<S>) -> Self {
        Self(bits.to_array())
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> u64x4<S> {
        u64x4::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn has(&self, bit: u8) -> bool {
        self.0[usize::from(bit / 64)] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn bits(self) -> impl Iterator<Item = u8> {
        (0..LANES).flat_map(move |lane| ones(self.0[lane]).map(move |bit| (64 * lane + bit) as u8))
    }
}

#[inline(always)]
pub(super) fn any<S: Simd>(bits: u64x4<S>) -> bool {
    !bits.simd_eq(0).all_true()
}

/// A lane that is full or empty, with which to mask a block without a branch.
#[inline(always)]
pub(super) fn all_if(condition: bool) -> u64 {
    u64::from(condition).wrapping_neg()
}
