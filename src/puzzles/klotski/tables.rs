//! The tables of each family, and the questions that they answer.

use std::sync::{Arc, OnceLock};

use super::{
    CaseInfo, CaseList, CommonCode, Error, Family, Goal, Group, GroupId, Hint, Length, ListedCase, Metric, Selection,
    ShortestPaths, Solution, TypeId,
    case_index::{CaseIndex, Slot},
    distances::Distances,
    groups::Groups,
    members::Members,
};
use crate::work::{self, Divisible, Sampler, Table, finish, job};

/// Names a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableKey {
    Groups(Family),
    Members(Family),
    Distances(Family, Metric),
}

impl TableKey {
    /// Every key, each after the one that it is built from.
    pub fn all() -> impl Iterator<Item = Self> {
        let distances =
            Metric::ALL.into_iter().flat_map(|metric| Family::all().map(move |family| Self::Distances(family, metric)));
        Family::all().map(Self::Groups).chain(distances).chain(Family::all().map(Self::Members))
    }

    fn family(self) -> Family {
        let (Self::Groups(family) | Self::Members(family) | Self::Distances(family, _)) = self;
        family
    }
}

impl work::TableKey for TableKey {
    fn number(self) -> u32 {
        let kind = match self {
            Self::Groups(_) => 0,
            Self::Members(_) => 1,
            Self::Distances(_, metric) => 2 + metric as u32,
        };
        kind << 8 | self.family().index() as u32
    }

    fn bytes(self) -> usize {
        let slot_bytes = match self {
            Self::Groups(_) => size_of::<u32>(),
            Self::Members(family) => Members::bytes_per_case(family),
            Self::Distances(..) => size_of::<u8>(),
        };
        slot_bytes * CaseIndex::get().skeletons(self.family()).slots()
    }

    fn scratch_bytes(self) -> usize {
        // A search keeps a few bits for each slot, and the moves of each skeleton.
        let skeletons = CaseIndex::get().skeletons(self.family());
        skeletons.slots() + 1024 * skeletons.boards.len()
    }

    fn source(self) -> Option<Self> {
        if let Self::Members(family) = self { Some(Self::Groups(family)) } else { None }
    }

    async fn build(self, source: Option<Table>) -> Table {
        match self {
            Self::Groups(family) => Arc::new(Groups::build(family).await),
            Self::Members(_) => Arc::new(Members::build(&typed(source.expect("members have a source"))).await),
            Self::Distances(family, metric) => Arc::new(Distances::build(family, metric).await),
        }
    }
}

pub(crate) fn typed<T: Send + Sync + 'static>(table: Table) -> Arc<T> {
    table.downcast().expect("a key builds its own kind of table")
}

/// Answers questions about ids and difficulty. It builds each table on the thread that first needs it,
/// and keeps it: about 320 MiB if every one is used.
#[derive(Default)]
pub struct Tables {
    /// Allocated on first use, since many of a worker's calls need none.
    families: OnceLock<Box<[OfFamily; Family::COUNT]>>,
    /// In a worker every table comes from the cache, which keeps them within a budget.
    is_closed: bool,
}

#[derive(Default)]
struct OfFamily {
    groups: OnceLock<Arc<Groups>>,
    members: OnceLock<Arc<Members>>,
    distances: [OnceLock<Arc<Distances>>; Metric::ALL.len()],
}

impl Tables {
    #[inline(always)]
    fn of(&self, family: Family) -> &OfFamily {
        &self.families.get_or_init(|| Box::new(std::array::from_fn(|_| OfFamily::default())))[family.index()]
    }

    /// A set of just these tables. It panics if it is asked a question that needs another.
    pub(crate) fn holding(tables: impl IntoIterator<Item = (TableKey, Table)>) -> Self {
        let set = Self { is_closed: true, ..Self::default() };
        for (key, table) in tables {
            let family = set.of(key.family());
            match key {
                TableKey::Groups(_) => _ = family.groups.set(typed(table)),
                TableKey::Members(_) => _ = family.members.set(typed(table)),
                TableKey::Distances(_, metric) => _ = family.distances[metric as usize].set(typed(table)),
            }
        }
        set
    }

    #[cold]
    fn build<T>(&self, table: impl Future<Output = T>) -> Arc<T> {
        assert!(!self.is_closed, "a table was not asked of the worker's cache");
        finish(table).into()
    }

    #[inline(always)]
    pub(super) fn groups(&self, family: Family) -> &Arc<Groups> {
        self.of(family).groups.get_or_init(|| self.build(Groups::build(family)))
    }

    #[inline(always)]
    pub(super) fn members(&self, family: Family) -> &Arc<Members> {
        self.of(family).members.get_or_init(|| self.build(Members::build(self.groups(family))))
    }

    pub(super) fn distances(&self, family: Family, metric: Metric) -> &Arc<Distances> {
        self.of(family).distances[metric as usize].get_or_init(|| self.build(Distances::build(family, metric)))
    }

    /// The selected cases in ascending order. They are found as they are taken.
    pub fn cases(&self, selection: Selection) -> Result<impl Iterator<Item = ListedCase> + use<>, Error> {
        Ok(job::growing_pieces(self.list(selection)?).flat_map(super::Cases::into_rows))
    }

    /// `size` different selected cases chosen uniformly at random, in ascending order, or all if there are no more.
    /// The same seed gives the same ones.
    pub fn sample(
        &self,
        selection: Selection,
        size: u64,
        seed: u64,
    ) -> Result<impl Iterator<Item = ListedCase> + use<>, Error> {
        let sample = Sampler::new(self.list(selection)?, size, seed).take_on_this_thread();
        Ok(job::growing_pieces(sample).flat_map(super::Cases::into_rows))
    }

    /// The number of selected cases.
    pub fn count(&self, selection: Selection) -> Result<u64, Error> {
        let is_filtered = selection.difficulty.is_some();
        let list = self.list(Selection { with_info: false, with_length: false, ..selection })?;
        if !is_filtered {
            return Ok(list.end() as u64);
        }
        Ok(job::growing_pieces(list).map(|cases| cases.codes.len() as u64).sum())
    }

    /// The length of a case's shortest solution to the standard goal.
    pub fn length(&self, code: CommonCode, metric: Metric) -> Length {
        let slot = CaseIndex::get().slot(code);
        Length::from_byte(self.distances(slot.family(), metric).lengths[slot.index()])
    }

    /// The job that lists the selected cases as columns, which is faster than [`Tables::cases`].
    pub fn list(&self, selection: Selection) -> Result<CaseList, Error> {
        CaseList::new(selection, self)
    }

    /// A case's group and its rank there.
    #[inline]
    pub fn info(&self, code: CommonCode) -> CaseInfo {
        self.info_at(CaseIndex::get().slot(code))
    }

    /// The info of many cases. This is faster than [`Tables::info`] on each.
    pub fn infos(&self, codes: &[CommonCode]) -> Vec<CaseInfo> {
        // Reads of the big table all miss the cache. In a loop of their own, more of them overlap.
        let case_index = CaseIndex::get();
        let slots: Vec<_> = codes.iter().map(|&code| case_index.slot(code)).collect();
        slots.into_iter().map(|slot| self.info_at(slot)).collect()
    }

    #[inline(always)]
    fn info_at(&self, slot: Slot) -> CaseInfo {
        self.groups(slot.family()).info(slot)
    }

    /// The case that some info names.
    #[inline]
    pub fn code(&self, info: CaseInfo) -> Result<CommonCode, Error> {
        self.find(info).map(|(members, at)| members.code(at)).ok_or_else(|| self.why_unknown(info))
    }

    /// The cases of many infos. This is faster than [`Tables::code`] on each. An error has the index at fault.
    pub fn codes(&self, infos: &[CaseInfo]) -> Result<Vec<CommonCode>, (usize, Error)> {
        let mut found = Vec::with_capacity(infos.len());
        for (index, &info) in infos.iter().enumerate() {
            found.push(self.find(info).ok_or_else(|| (index, self.why_unknown(info)))?);
        }
        Ok(found.iter().map(|&(members, at)| members.code(at)).collect())
    }

    #[inline(always)]
    fn find(&self, CaseInfo { group, case_id }: CaseInfo) -> Option<(&Members, usize)> {
        let members = self.members(group.type_id.family());
        Some((members, members.of(group).nth(case_id as usize)?))
    }

    #[cold]
    fn why_unknown(&self, CaseInfo { group, case_id }: CaseInfo) -> Error {
        self.group(group)
            .map_or_else(|error| error, |found| Error::UnknownCase { group, case_id, last: found.size - 1 })
    }

    /// The group that an id names.
    pub fn group(&self, id: GroupId) -> Result<&Group, Error> {
        self.groups(id.type_id.family()).find(id)
    }

    /// A type's groups, by pattern and toward.
    pub fn groups_of_type(&self, type_id: TypeId) -> &[Group] {
        self.groups(type_id.family()).of_type(type_id)
    }

    /// A pattern's groups, by toward.
    pub fn groups_of_pattern(&self, type_id: TypeId, pattern_id: u32) -> Result<&[Group], Error> {
        self.groups(type_id.family()).of_pattern(type_id, pattern_id)
    }

    /// A shortest solution, if there is any, and on request every goal case that is as near.
    ///
    /// The standard goal uses a table, which makes later cases with the same dominoes take microseconds.
    pub fn solve(&self, start: CommonCode, metric: Metric, goal: Goal, with_nearest_goals: bool) -> Option<Solution> {
        finish(self.shortest_paths(start, metric, goal).solution(with_nearest_goals))
    }

    /// Every move that begins a shortest solution, if there is any. It uses the same tables as [`Tables::solve`].
    pub fn hint(&self, start: CommonCode, metric: Metric, goal: Goal) -> Option<Hint> {
        self.shortest_paths(start, metric, goal).hint()
    }

    fn shortest_paths(&self, start: CommonCode, metric: Metric, goal: Goal) -> ShortestPaths {
        if goal == Goal::STANDARD {
            return ShortestPaths::from_table(start, metric, self.distances(start.family(), metric).clone());
        }
        ShortestPaths::search(start, metric, goal)
    }
}
