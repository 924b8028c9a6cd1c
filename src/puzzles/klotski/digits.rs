//! The digits of codes and ids, eight at a time in a word.

/// Text, and how much of it counts.
pub(super) type Digits = ([u8; 8], u8);

/// The nine hex digits of a code, in upper case.
#[inline(always)]
pub(crate) fn hex_digits(code: u64) -> [u8; 9] {
    const BYTES: u64 = 0x0101_0101_0101_0101;
    let digits = |nibbles: u64| {
        nibbles + BYTES * u64::from(b'0') + ((nibbles + 6 * BYTES) >> 4 & BYTES) * u64::from(b'A' - b'9' - 1)
    };
    // The low eight digits, spread to a byte each.
    let halves = (code & 0xFFFF_0000) << 16 | code & 0xFFFF;
    let bytes = (halves << 8 | halves) & 0x00FF_00FF_00FF_00FF;
    let mut text = [digits(code >> 32 & 15) as u8; 9];
    text[1..].copy_from_slice(&digits((bytes << 4 | bytes) & (15 * BYTES)).to_be_bytes());
    text
}

/// Up to eight digits. Each step splits all parts of the number at once, by a multiplication that is exact
/// at their size: into fours of digits, then pairs, then ones.
#[inline(always)]
pub(super) const fn decimal(number: u32, least_digits: u32) -> Digits {
    let fours = (number / 10_000) as u64 | ((number % 10_000) as u64) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let pairs = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (pairs * 103) >> 10 & 0xF_000F_000F_000F;
    let digits = tens | (pairs - 10 * tens) << 8;
    let leading_zeros = (digits | 1 << (64 - 8 * least_digits)).trailing_zeros() / 8;
    (((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * leading_zeros)).to_le_bytes(), 8 - leading_zeros as u8)
}

/// Faster for numbers as small as those of types and patterns.
#[inline(always)]
pub(super) fn short_decimal(number: u16) -> Digits {
    static READY: [Digits; 1000] = {
        let (mut ready, mut number) = ([([0; 8], 0); 1000], 0);
        while number < ready.len() {
            ready[number] = decimal(number as u32, 1);
            number += 1;
        }
        ready
    };
    READY.get(usize::from(number)).copied().unwrap_or_else(|| decimal(number.into(), 1))
}
