//! The table from case to case info, for one family.

use std::ops::Range;

use super::{
    CaseInfo, CommonCode, Error, Family, Group, GroupId, Toward, TypeId,
    case_index::{CaseIndex, Run, Slot},
    patterns, regions,
};
use crate::work::pause;

/// The largest group has 964,656 cases, which leaves 12 bits for the groups of a family.
const CASE_BITS: u32 = 20;

pub(crate) struct Groups {
    pub(super) family: Family,
    /// For each slot: its group's number, then its case id.
    entries: Vec<u32>,
    /// Each group's id, by its number.
    ids: Vec<GroupId>,
    /// By type, pattern and toward.
    sorted: Vec<Group>,
    /// By number of singles and pattern: where its groups are in `sorted`.
    patterns: Vec<Vec<Range<u16>>>,
}

/// A group as the scan in code order finds it.
pub(super) struct Found {
    pub seed: CommonCode,
    pub size: u32,
}

impl Groups {
    pub(super) async fn build(family: Family) -> Self {
        let case_index = CaseIndex::get();
        let (mut entries, components) = regions::components(case_index.skeletons(family)).await;

        // For each component, the entry of its next case; `UNSEEN` until it has had one.
        const UNSEEN: u32 = u32::MAX;
        let mut next_entries = vec![UNSEEN; components];
        let mut seeds = Vec::new();
        let mut scan = |run: Run| {
            for (slot, code) in run.slots(case_index).zip(run.codes(case_index)) {
                let entry = &mut entries[slot.index()];
                let next = &mut next_entries[*entry as usize];
                if *next == UNSEEN {
                    *next = (seeds.len() as u32) << CASE_BITS;
                    seeds.push((code, *entry));
                }
                *entry = *next;
                *next += 1;
            }
        };
        for (index, run) in cases(family).enumerate() {
            scan(run);
            if index % 256 == 0 {
                pause().await;
            }
        }

        let size = |component: u32| split(next_entries[component as usize]).1;
        let found: Vec<_> = seeds.into_iter().map(|(seed, component)| Found { seed, size: size(component) }).collect();
        let mut sorted = patterns::name(&found, |code| split(entries[case_index.slot(code).index()]).0);
        let ids = sorted.iter().map(|group| group.id).collect();
        sorted.sort_unstable_by_key(|group| (group.id.type_id, group.id.pattern_id, group.toward));
        let mut patterns = vec![Vec::new(); family.free_cells() as usize - 1];
        let mut start = 0;
        for groups in sorted.chunk_by(|_, next| next.toward != Toward::A) {
            patterns[usize::from(groups[0].seed.counts().single)].push(start..start + groups.len() as u16);
            start += groups.len() as u16;
        }
        Self { family, entries, ids, sorted, patterns }
    }

    /// A slot's group number and case id.
    #[inline]
    pub(super) fn entry(&self, slot: Slot) -> (usize, u32) {
        split(self.entries[slot.index()])
    }

    #[inline]
    pub(super) fn info(&self, slot: Slot) -> CaseInfo {
        let (number, case_id) = self.entry(slot);
        CaseInfo { group: self.ids[number], case_id }
    }

    pub(super) fn all(&self) -> &[Group] {
        &self.sorted
    }

    fn patterns(&self, type_id: TypeId) -> &[Range<u16>] {
        &self.patterns[usize::from(type_id.counts().single)]
    }

    pub(super) fn of_type(&self, type_id: TypeId) -> &[Group] {
        let patterns = self.patterns(type_id);
        &self.sorted[patterns[0].start.into()..patterns[patterns.len() - 1].end.into()]
    }

    pub(super) fn of_pattern(&self, type_id: TypeId, pattern_id: u32) -> Result<&[Group], Error> {
        let patterns = self.patterns(type_id);
        match patterns.get(pattern_id as usize) {
            Some(range) => Ok(&self.sorted[range.start.into()..range.end.into()]),
            None => Err(Error::UnknownPattern { type_id, pattern_id, last: patterns.len() as u16 - 1 }),
        }
    }

    pub(super) fn find(&self, id: GroupId) -> Result<&Group, Error> {
        let groups = self.of_pattern(id.type_id, id.pattern_id.into())?;
        groups.iter().find(|group| group.id == id).ok_or_else(|| unknown_toward(id, groups))
    }
}

fn unknown_toward(id: GroupId, pattern: &[Group]) -> Error {
    let choices: Vec<_> = pattern.iter().map(|group| group.id.to_string()).collect();
    Error::UnknownToward { id, choices: choices.join(", ") }
}

/// All cases of a family, each type's in code order.
pub(super) fn cases(family: Family) -> impl Iterator<Item = Run> {
    CaseIndex::get().runs(family, 0..family.free_cells() as u8 - 1)
}

fn split(entry: u32) -> (usize, u32) {
    ((entry >> CASE_BITS) as usize, entry % (1 << CASE_BITS))
}
