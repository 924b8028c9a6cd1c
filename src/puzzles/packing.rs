//! Packs the bits that a mask selects together, and spreads them out again. Some processors have an instruction for each.

#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::{_pdep_u64, _pext_u64};

use fearless_simd::Level;

use super::ones;

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn extract(avx2: Avx2, bits: u64, among: u64) -> u64 {
        _pext_u64(bits, among)
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn deposit(avx2: Avx2, packed: u64, among: u64) -> u64 {
        _pdep_u64(packed, among)
    }
);

/// The bits of `bits` that lie in `among`, packed together.
#[inline(always)]
pub(super) fn gather(_level: Level, bits: u64, among: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _level.as_avx2() {
        return extract(avx2, bits, among);
    }
    ones(among).enumerate().fold(0, |packed, (index, bit)| packed | (bits >> bit & 1) << index)
}

/// The lowest bits of `packed`, spread over those of `among`.
#[inline(always)]
pub(super) fn scatter(_level: Level, packed: u64, among: u64) -> u64 {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = _level.as_avx2() {
        return deposit(avx2, packed, among);
    }
    ones(among).enumerate().fold(0, |bits, (index, bit)| bits | (packed >> index & 1) << bit)
}
