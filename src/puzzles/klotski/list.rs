//! Lists cases in code order. A case's cursor is its rank in the scope, whatever the filter keeps.

use std::{
    ops::{Range, RangeInclusive},
    sync::Arc,
};

use super::{
    CaseInfo, CommonCode, Error, Family, Group, GroupId, Metric, TableKey, Tables, TypeId, UNSOLVABLE,
    case_index::{CaseIndex, Run, Runs, Slot},
    distances::Distances,
    groups::Groups,
    members::Members,
};
use crate::work::{Cursor, Divisible, Drawable, Random, Slice, Turn, job::list_job};

/// Cases between checks of whether the turn is over.
const STRETCH: u32 = 4096;

/// Which cases a list draws from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Scope {
    /// All 29,334,498 cases.
    #[default]
    All,
    /// The cases with one mix of blocks.
    Type(TypeId),
    /// The cases that sliding can turn into each other.
    Group(GroupId),
}

/// The lengths of shortest solution that a list keeps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difficulty(RangeInclusive<u32>);

impl Difficulty {
    /// A filter for [`Selection::difficulty`], or `None` if all three arguments are. The bounds are inclusive,
    /// and keep solvable cases only.
    pub fn new(solvable: Option<bool>, min: Option<u32>, max: Option<u32>) -> Result<Option<Self>, Error> {
        let unsolvable = u32::from(UNSOLVABLE);
        Ok(Some(Self(match (solvable, min, max) {
            (None, None, None) => return Ok(None),
            (Some(false), None, None) => unsolvable..=unsolvable,
            (Some(false), ..) => return Err(Error::UnsolvableWithLength),
            (_, Some(min), Some(max)) if min > max => return Err(Error::EmptyLengths { min, max }),
            _ => min.unwrap_or(0)..=max.unwrap_or(u32::MAX).min(unsolvable - 1),
        })))
    }
}

/// Which cases to list, and what to say about each.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// The cases to draw from.
    pub scope: Scope,
    /// Keeps only the cases whose shortest solution has such a length.
    pub difficulty: Option<Difficulty>,
    /// What the difficulty and the lengths count.
    pub metric: Metric,
    /// Gives each case's group and its rank there.
    pub with_info: bool,
    /// Gives the length of each case's shortest solution.
    pub with_length: bool,
}

impl Selection {
    fn needs_lengths(&self) -> bool {
        self.with_length || self.difficulty.is_some()
    }

    fn covers(&self, family: Family) -> bool {
        match self.scope {
            Scope::All => true,
            Scope::Type(type_id) => type_id.family() == family,
            Scope::Group(group) => group.type_id.family() == family,
        }
    }

    /// The tables that the list reads.
    pub(crate) fn tables(&self) -> impl Iterator<Item = TableKey> {
        let is_group = matches!(self.scope, Scope::Group(_));
        let needs_any = self.with_info || is_group || self.needs_lengths();
        Family::all().take_while(move |_| needs_any).filter(|&family| self.covers(family)).flat_map(move |family| {
            let groups = (self.with_info || is_group).then_some(TableKey::Groups(family));
            let distances = self.needs_lengths().then_some(TableKey::Distances(family, self.metric));
            [groups, is_group.then_some(TableKey::Members(family)), distances].into_iter().flatten()
        })
    }

    /// Numbers that tell these cases from any others, whatever the columns, for the fingerprint in a token.
    pub(crate) fn identity(&self) -> impl Iterator<Item = u32> {
        let scope = match self.scope {
            Scope::All => [0; 4],
            Scope::Type(type_id) => [1, type_id.value().into(), 0, 0],
            Scope::Group(id) => [2, id.type_id.value().into(), id.pattern_id.into(), id.letter.into()],
        };
        let filter = self
            .difficulty
            .iter()
            .flat_map(|Difficulty(lengths)| [self.metric as u32, *lengths.start(), *lengths.end()]);
        scope.into_iter().chain(filter)
    }
}

/// Some cases of a list, as columns. The columns that were not asked for are empty.
#[derive(Debug, Default)]
pub struct Cases {
    /// In ascending order.
    pub codes: Vec<CommonCode>,
    /// Each case's group and its rank there.
    pub infos: Vec<CaseInfo>,
    /// The length of each case's shortest solution, or [`UNSOLVABLE`].
    pub lengths: Vec<u8>,
}

impl Cases {
    pub(super) fn into_rows(self) -> impl Iterator<Item = ListedCase> {
        (0..self.codes.len()).map(move |row| ListedCase {
            code: self.codes[row],
            info: self.infos.get(row).copied(),
            length: self.lengths.get(row).map(|&length| Length::from_byte(length)),
        })
    }
}

/// One case of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ListedCase {
    /// The case.
    pub code: CommonCode,
    /// Its group and its rank there, if [`Selection::with_info`] is set.
    pub info: Option<CaseInfo>,
    /// The length of its shortest solution, if [`Selection::with_length`] is set.
    pub length: Option<Length>,
}

/// The length of a case's shortest solution to the standard goal. An unsolvable case sorts last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Length {
    /// It takes this many moves, slides or steps.
    Solvable(u8),
    /// No sliding brings the 2×2 to the goal.
    Unsolvable,
}

impl Length {
    pub(super) fn from_byte(length: u8) -> Self {
        if length == UNSOLVABLE { Self::Unsolvable } else { Self::Solvable(length) }
    }
}

enum Source {
    All,
    Type(Runs),
    Group(Arc<Members>, Group),
}

/// The job that lists a selection, from [`Tables::list`].
pub struct CaseList {
    selection: Selection,
    source: Source,
    /// By family, for those in the scope.
    groups: Vec<Option<Arc<Groups>>>,
    distances: Vec<Option<Arc<Distances>>>,
}

impl CaseList {
    pub(super) fn new(selection: Selection, tables: &Tables) -> Result<Self, Error> {
        let source = match selection.scope {
            Scope::All => Source::All,
            Scope::Type(type_id) => {
                let singles = type_id.counts().single;
                Source::Type(Runs::new(CaseIndex::get().runs(type_id.family(), singles..singles + 1)))
            }
            Scope::Group(id) => {
                let group = tables.group(id)?.clone();
                Source::Group(tables.members(id.type_id.family()).clone(), group)
            }
        };
        let mut groups = Vec::new();
        let mut distances = Vec::new();
        for key in selection.tables() {
            match key {
                TableKey::Groups(family) if selection.with_info => hold(&mut groups, family, tables.groups(family)),
                TableKey::Distances(family, metric) => hold(&mut distances, family, tables.distances(family, metric)),
                TableKey::Groups(_) | TableKey::Members(_) => {}
            }
        }
        Ok(Self { selection, source, groups, distances })
    }

    #[inline(always)]
    fn info(&self, slot: Slot) -> CaseInfo {
        table(&self.groups, slot.family()).info(slot)
    }

    #[inline(always)]
    fn length(&self, slot: Slot) -> u8 {
        table(&self.distances, slot.family()).lengths[slot.index()]
    }

    /// Lists from `rank` until `end`, `max_records` or the end of the turn, and says where it stopped.
    fn scan(
        &self,
        runs: impl Iterator<Item = Run>,
        mut rank: u32,
        end: u32,
        max_records: usize,
        cases: &mut Cases,
    ) -> u32 {
        let turn = Turn::current();
        let mut next_check = rank + STRETCH;
        for mut run in runs {
            run.bottoms.end = run.bottoms.end.min(run.bottoms.start + (end - rank));
            rank += self.add(run, max_records - cases.codes.len(), cases);
            if rank == end || cases.codes.len() == max_records {
                break;
            }
            if rank >= next_check {
                if turn.is_over() {
                    break;
                }
                next_check = rank + STRETCH;
            }
        }
        rank
    }

    /// Adds up to `room` cases of a run, and says how many it went through.
    #[inline]
    fn add(&self, mut run: Run, room: usize, cases: &mut Cases) -> u32 {
        let case_index = CaseIndex::get();
        let info = |slot| self.info(slot);
        let length = |slot| self.length(slot);
        let Selection { with_info, with_length, .. } = self.selection;

        let Some(Difficulty(lengths)) = &self.selection.difficulty else {
            run.bottoms.end = run.bottoms.start + run.bottoms.len().min(room) as u32;
            cases.codes.extend(run.codes(case_index));
            if with_info {
                cases.infos.extend(run.slots(case_index).map(info));
            }
            if with_length {
                cases.lengths.extend(run.slots(case_index).map(length));
            }
            return run.bottoms.len() as u32;
        };

        let full = cases.codes.len().saturating_add(room);
        for ((slot, code), seen) in run.slots(case_index).zip(run.codes(case_index)).zip(1..) {
            if lengths.contains(&length(slot).into()) {
                cases.codes.push(code);
                cases.infos.extend(with_info.then(|| info(slot)));
                cases.lengths.extend(with_length.then(|| length(slot)));
                if cases.codes.len() == full {
                    return seen;
                }
            }
        }
        run.bottoms.len() as u32
    }
}

fn hold<T>(by_family: &mut Vec<Option<Arc<T>>>, family: Family, table: &Arc<T>) {
    by_family.resize(Family::COUNT, None);
    by_family[family.index()] = Some(table.clone());
}

#[inline(always)]
fn table<T>(by_family: &[Option<Arc<T>>], family: Family) -> &T {
    by_family[family.index()].as_deref().expect("the list holds the tables of its scope")
}

list_job!(CaseList => Cases);

impl Divisible for CaseList {
    type Output = Cases;

    fn end(&self) -> Cursor {
        Cursor::from(match &self.source {
            Source::All => CaseIndex::get().all().len(),
            Source::Type(runs) => runs.len(),
            Source::Group(_, group) => group.size,
        })
    }

    fn scratch_bytes(&self) -> usize {
        let runs = if let Source::Type(runs) = &self.source { runs.bytes() } else { 0 };
        runs + (self.groups.capacity() + self.distances.capacity()) * size_of::<Arc<Groups>>()
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Cases> {
        let case_index = CaseIndex::get();
        let start = span.start as u32;
        let end = span.end as u32;
        let most = max_records.min((end - start).into()) as usize;
        let room = |wanted: bool| if wanted && self.selection.difficulty.is_none() { most } else { 0 };
        let mut cases = Cases {
            codes: Vec::with_capacity(room(true)),
            infos: Vec::with_capacity(room(self.selection.with_info)),
            lengths: Vec::with_capacity(room(self.selection.with_length)),
        };
        let next = match &self.source {
            Source::All => self.scan(case_index.all().from(start), start, end, most, &mut cases),
            Source::Type(runs) => self.scan(runs.from(start), start, end, most, &mut cases),
            Source::Group(members, Group { id, .. }) => {
                let codes = members.of(*id).skip(start as usize).map(|at| members.code(at));
                if self.selection.needs_lengths() {
                    self.scan(codes.map(|code| case_index.locate(code)), start, end, most, &mut cases)
                } else {
                    // A case's cursor is its id, so no case needs looking up.
                    let ids = (start..).take(room(self.selection.with_info));
                    cases.infos.extend(ids.map(|case_id| CaseInfo { group: *id, case_id }));
                    cases.codes.extend(codes.take(most));
                    start + most as u32
                }
            }
        };
        Slice { records: cases.codes.len() as u64, output: cases, steps: (next - start).into(), next: next.into() }
    }
}

impl Drawable for CaseList {
    type Key = CommonCode;

    fn draw(&self, random: &mut Random) -> Option<CommonCode> {
        let case_index = CaseIndex::get();
        let rank = random.below(self.end() as u64) as u32;
        let run = match &self.source {
            Source::All => case_index.all().from(rank).next()?,
            Source::Type(runs) => runs.from(rank).next()?,
            Source::Group(members, group) => case_index.locate(members.code(members.of(group.id).nth(rank as usize)?)),
        };
        let slot = run.slots(case_index).next()?;
        let is_kept = |Difficulty(lengths): &Difficulty| lengths.contains(&self.length(slot).into());
        run.codes(case_index).next().filter(|_| self.selection.difficulty.as_ref().is_none_or(is_kept))
    }

    fn key(&self, cases: &Cases, index: usize) -> CommonCode {
        cases.codes[index]
    }

    fn output(&self, codes: &[CommonCode]) -> Cases {
        let case_index = CaseIndex::get();
        let slots = |is_wanted| codes.iter().take_while(move |_| is_wanted).map(|&code| case_index.slot(code));
        Cases {
            codes: codes.into(),
            infos: slots(self.selection.with_info).map(|slot| self.info(slot)).collect(),
            lengths: slots(self.selection.with_length).map(|slot| self.length(slot)).collect(),
        }
    }
}
