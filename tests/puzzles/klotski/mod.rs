//! Klotski. The codes, ids and their digests are those of the dnomd343/klotski engine.

mod cases;
mod codes;
mod explore;
mod groups;
mod hint;
mod hint_cases;
mod labels;
mod solve;

use fastrand::Rng;
use puzzled::api::{self, case::Notation};

use crate::reference::klotski::{Case, Metric};

pub const CASES: u32 = 29_334_498;
pub const CLASSIC: u64 = 0x1_A9BF_0C00;
/// One of the six cases that take the longest in every metric.
pub const HARDEST: u64 = 0x4_FEA1_3400;

pub fn code(text: &str) -> u64 {
    assert!(text.len() == 9 && !text.contains(char::is_lowercase), "{text}");
    u64::from_str_radix(text, 16).unwrap()
}

pub fn text(code: u64) -> String {
    format!("{code:09X}")
}

pub fn by_code(code: u64) -> Option<api::Case> {
    Some(api::Case { notation: Some(Notation::CommonCode(text(code))) })
}

pub fn case(code: u64) -> Case {
    Case::from_code(code).unwrap()
}

pub fn unpack(packed: &[u8]) -> impl Iterator<Item = u64> {
    assert!(packed.len().is_multiple_of(8));
    packed.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes))
}

/// The packed form of info like `169-0u-7472`.
pub fn pack_info(info: &str) -> [u8; 8] {
    let [type_id, group, case_id] = info.split('-').collect::<Vec<_>>()[..] else { panic!("{info}") };
    let (pattern_id, letter) = group.split_at(group.len() - 1);
    let [case_id, pattern_id, type_id] = [case_id, pattern_id, type_id].map(|number| number.parse::<u64>().unwrap());
    (case_id | pattern_id << 32 | type_id << 48 | u64::from(letter.as_bytes()[0]) << 56).to_le_bytes()
}

pub fn metric_number(metric: Metric) -> i32 {
    i32::from(match metric {
        Metric::Moves => api::Metric::Moves,
        Metric::Slides => api::Metric::Slides,
        Metric::Steps => api::Metric::Steps,
    })
}

/// A number shaped like a common code. About one in ten is one.
pub fn random_number(rng: &mut Rng) -> u64 {
    let padding = rng.u32(..12) * 2;
    rng.u64(..1 << 36) >> padding << padding
}

pub fn random_case(rng: &mut Rng) -> Case {
    std::iter::repeat_with(|| Case::from_code(random_number(rng))).flatten().next().unwrap()
}

/// A case with five dominoes or more, whose group the obvious search can cover.
pub fn random_crowded_case(rng: &mut Rng) -> Case {
    use crate::reference::klotski::Shape::{Horizontal, Single, Vertical};
    let is_crowded = |case: &Case| {
        let dominoes = case.count(Horizontal) + case.count(Vertical);
        dominoes >= 5 && 2 * dominoes + case.count(Single) >= 13
    };
    std::iter::repeat_with(|| random_case(rng)).find(is_crowded).unwrap()
}
