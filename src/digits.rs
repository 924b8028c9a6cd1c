//! The digits of codes, ids and squares, looked up three at a time.

/// ASCII text in a fixed buffer, and its length.
pub(crate) type Digits = ([u8; 8], u8);

/// Each number's three digits, in the low bytes of a word.
const fn threes<const COUNT: usize>(radix: usize) -> [u32; COUNT] {
    const DIGITS: &[u8] = b"0123456789ABCDEF";
    let mut words = [0; COUNT];
    let mut number = 0;
    while number < COUNT {
        let first = number / radix / radix;
        let second = number / radix % radix;
        let third = number % radix;
        words[number] = u32::from_le_bytes([DIGITS[first], DIGITS[second], DIGITS[third], 0]);
        number += 1;
    }
    words
}

/// The last nine hex digits of a code, in upper case.
#[inline(always)]
pub(crate) fn hex_digits(code: u64) -> [u8; 9] {
    static THREES: [u32; 4096] = threes(16);
    let three = |shift: u32| u128::from(THREES[(code >> shift) as usize % 4096]);
    let text = (three(24) | three(12) << 24 | three(0) << 48).to_le_bytes();
    *text.first_chunk().expect("nine bytes are fewer than sixteen")
}

/// A number below a million, padded with zeros to at least `least_digits`.
#[inline(always)]
pub(crate) const fn decimal(number: u32, least_digits: u32) -> Digits {
    static THREES: [u32; 1000] = threes(10);
    let text = THREES[number as usize / 1000] as u64 | (THREES[number as usize % 1000] as u64) << 24;
    let values = text ^ u64::from_le_bytes([b'0'; 8]);
    let leading_zeros = (values | 1 << (48 - 8 * least_digits)).trailing_zeros() / 8;
    ((text >> (8 * leading_zeros)).to_le_bytes(), 6 - leading_zeros as u8)
}

/// As [`decimal`], but faster for numbers as small as those of types and patterns.
#[inline(always)]
pub(crate) fn short_decimal(number: u16) -> Digits {
    static READY: [Digits; 1000] = {
        let mut ready = [([0; 8], 0); 1000];
        let mut number = 0;
        while number < ready.len() {
            ready[number] = decimal(number as u32, 1);
            number += 1;
        }
        ready
    };
    READY.get(usize::from(number)).copied().unwrap_or_else(|| decimal(number.into(), 1))
}
