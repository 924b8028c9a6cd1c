//! The table from case info to case, for one family.

use std::ops::Range;

use super::{
    CommonCode, Family, GroupId, TypeId,
    case_index::CaseIndex,
    groups::{self, Groups},
};
use crate::work::pause;

/// Where a group's cases are.
#[derive(Clone, Copy, Default)]
struct Span {
    letter: u8,
    start: u32,
    end: u32,
}

pub(crate) struct Members {
    /// The first eight hex digits of each code: group after group, each in code order.
    heads: Vec<u32>,
    /// The ninth digit of each. It is zero in a family with two dominoes or more, and then this is empty.
    tails: Vec<u8>,
    /// By number of singles, pattern and [`letter_index`]. It repeats a little of [`Groups`], so that a look-up
    /// is short enough for the processor to overlap with the next.
    spans: [Vec<[Span; 4]>; 15],
}

/// A perfect hash of the toward letters that one pattern can have: `abcd`, `nu`, `pq`, `so` or `x`.
#[inline(always)]
fn letter_index(letter: u8) -> usize {
    usize::from(letter + u8::from(letter == b's')) % 4
}

impl Members {
    pub(super) fn bytes_per_case(family: Family) -> usize {
        size_of::<u32>() + usize::from(has_tails(family))
    }

    pub(super) async fn build(groups: &Groups) -> Self {
        let mut starts = vec![0; groups.all().len()];
        let mut spans = <[Vec<[Span; 4]>; _]>::default();
        let mut cases = 0;
        for group in groups.all() {
            let GroupId { type_id, pattern_id, letter } = group.id;
            let patterns = &mut spans[singles(type_id)];
            patterns.resize(usize::from(pattern_id) + 1, Default::default());
            patterns[usize::from(pattern_id)][letter_index(letter)] =
                Span { letter, start: cases, end: cases + group.size };
            starts[group.number] = cases;
            cases += group.size;
        }
        let case_index = CaseIndex::get();
        let cases = cases as usize;
        let mut heads = vec![0; cases];
        let mut tails = vec![0; if has_tails(groups.family) { cases } else { 0 }];
        for (index, run) in groups::cases(groups.family).enumerate() {
            for (slot, CommonCode(code)) in run.slots(case_index).zip(run.codes(case_index)) {
                let (number, case_id) = groups.entry(slot);
                let at = (starts[number] + case_id) as usize;
                heads[at] = (code >> 4) as u32;
                if let Some(tail) = tails.get_mut(at) {
                    *tail = code as u8 & 15;
                }
            }
            if index % 256 == 0 {
                pause().await;
            }
        }
        Self { heads, tails, spans }
    }

    /// Where a group's cases are. There are none if the id names no group.
    #[inline(always)]
    pub(super) fn of(&self, GroupId { type_id, pattern_id, letter }: GroupId) -> Range<usize> {
        match self.spans[singles(type_id)].get(usize::from(pattern_id)).map(|pattern| pattern[letter_index(letter)]) {
            Some(span) if span.letter == letter => span.start as usize..span.end as usize,
            _ => 0..0,
        }
    }

    #[inline(always)]
    pub(super) fn code(&self, at: usize) -> CommonCode {
        CommonCode(u64::from(self.heads[at]) << 4 | self.tails.get(at).map_or(0, |&tail| tail.into()))
    }
}

fn has_tails(family: Family) -> bool {
    let dominoes = family.dominoes();
    dominoes.horizontal + dominoes.vertical < 2
}

#[inline(always)]
fn singles(type_id: TypeId) -> usize {
    type_id.counts().single.into()
}
