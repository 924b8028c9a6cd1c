//! The tables of each family, and the questions that they answer.

use std::sync::{Arc, OnceLock};

use super::{
    CaseInfo, CaseList, CommonCode, Error, Family, Goal, Group, GroupId, Metric, Selection, Solution, TypeId,
    atlas::{Atlas, Slot},
    distances::Distances,
    groups::Groups,
    members::Members,
    search_far, search_near,
};
use crate::work::finish;

/// Names a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum TableKey {
    Groups(Family),
    Members(Family),
    Distances(Family, Metric),
}

#[derive(Clone)]
pub(crate) enum Table {
    Groups(Arc<Groups>),
    Members(Arc<Members>),
    Distances(Arc<Distances>),
}

impl TableKey {
    /// Every key, each after the one that it is built from.
    pub fn all() -> impl Iterator<Item = Self> {
        let distances =
            Metric::ALL.into_iter().flat_map(|metric| Family::all().map(move |family| Self::Distances(family, metric)));
        Family::all().map(Self::Groups).chain(distances).chain(Family::all().map(Self::Members))
    }

    /// The table that this one is built from.
    pub fn source(self) -> Option<Self> {
        if let Self::Members(family) = self { Some(Self::Groups(family)) } else { None }
    }

    /// About how much memory the table takes.
    pub fn bytes(self) -> usize {
        let (Self::Groups(family) | Self::Members(family) | Self::Distances(family, _)) = self;
        let slots = Atlas::get().skeletons(family).slots();
        slots
            * match self {
                Self::Groups(_) => size_of::<u32>(),
                Self::Members(_) => Members::bytes_a_case(family),
                Self::Distances(..) => size_of::<u8>(),
            }
    }

    /// `tables` supplies the [source](Self::source).
    pub async fn build(self, tables: &Tables) -> Table {
        match self {
            Self::Groups(family) => Table::Groups(Groups::build(family).await.into()),
            Self::Members(family) => Table::Members(Members::build(tables.groups(family)).await.into()),
            Self::Distances(family, metric) => Table::Distances(Distances::build(family, metric).await.into()),
        }
    }
}

impl Table {
    /// Whether anything else holds this table.
    pub fn is_shared(&self) -> bool {
        1 < match self {
            Self::Groups(table) => Arc::strong_count(table),
            Self::Members(table) => Arc::strong_count(table),
            Self::Distances(table) => Arc::strong_count(table),
        }
    }
}

/// Answers questions about ids and difficulty. It builds each table on the thread that first needs it,
/// and keeps it: about 320 MiB if every one is used.
#[derive(Default)]
pub struct Tables {
    /// Allocated on first use, since most of a worker's calls need none.
    families: OnceLock<Box<[OfFamily; Family::COUNT]>>,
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

    pub(crate) fn has(&self, key: TableKey) -> bool {
        match key {
            TableKey::Groups(family) => self.of(family).groups.get().is_some(),
            TableKey::Members(family) => self.of(family).members.get().is_some(),
            TableKey::Distances(family, metric) => self.of(family).distances[metric as usize].get().is_some(),
        }
    }

    /// Takes a table that was built elsewhere.
    pub(crate) fn insert(&self, key: TableKey, table: Table) {
        match (key, table) {
            (TableKey::Groups(family), Table::Groups(table)) => _ = self.of(family).groups.set(table),
            (TableKey::Members(family), Table::Members(table)) => _ = self.of(family).members.set(table),
            (TableKey::Distances(family, metric), Table::Distances(table)) => {
                _ = self.of(family).distances[metric as usize].set(table);
            }
            _ => unreachable!("a key builds its own kind of table"),
        }
    }

    #[inline(always)]
    pub(super) fn groups(&self, family: Family) -> &Arc<Groups> {
        self.of(family).groups.get_or_init(|| finish(Groups::build(family)).into())
    }

    #[inline(always)]
    pub(super) fn members(&self, family: Family) -> &Arc<Members> {
        self.of(family).members.get_or_init(|| finish(Members::build(self.groups(family))).into())
    }

    pub(crate) fn distances(&self, family: Family, metric: Metric) -> &Arc<Distances> {
        self.of(family).distances[metric as usize].get_or_init(|| finish(Distances::build(family, metric)).into())
    }

    /// The job that lists some cases.
    pub fn list(&self, selection: Selection) -> Result<CaseList, Error> {
        CaseList::new(selection, self)
    }

    /// A case's group and its rank there.
    #[inline]
    pub fn info(&self, code: CommonCode) -> CaseInfo {
        self.info_at(Atlas::get().slot(code))
    }

    /// The info of many cases, faster than one by one.
    pub fn infos(&self, codes: &[CommonCode]) -> Vec<CaseInfo> {
        // Reads of the big table all miss the cache. In a loop of their own, more of them overlap.
        let atlas = Atlas::get();
        let slots: Vec<_> = codes.iter().map(|&code| atlas.slot(code)).collect();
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

    /// The cases of many infos, faster than one by one. An error has the index at fault.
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
        if goal == Goal::STANDARD {
            return finish(self.distances(start.family(), metric).solve(start, metric, with_nearest_goals));
        }
        finish(search_near(start, metric, goal, with_nearest_goals))
            .unwrap_or_else(|_| finish(search_far(start, metric, goal, with_nearest_goals)))
    }
}
