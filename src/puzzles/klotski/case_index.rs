//! The case index: all 29 million cases in code order, and the rank and slot of each, in a few megabytes.
//!
//! Cut the 16 cells outside the 2×2 into the first eight and the last eight. A case is then a *top* and a
//! *bottom*. Which bottoms suit a top depends only on its *seam*: the cells that it leaves uncovered. So all
//! cases with one top come from one stored run of bottoms, and listing them is little more than a copy.

use std::{
    ops::Range,
    sync::{LazyLock, OnceLock},
};

use rustc_hash::FxHashMap;

use super::{
    BlockCounts, CommonCode, Family,
    board::{ALL, Board, Cells, Shape, cell, each},
    halves::Half,
    ranks::Ranks,
    skeletons::Skeletons,
};

/// The mixes of blocks in a bottom, which has up to 4 dominoes each way and up to 8 singles.
const MIXES: usize = 5 * 5 * 9;
/// More than any list here needs. Unused room costs nothing, and growing would touch twice the memory.
const ROOM: usize = 100_000;

fn mix(horizontal: u8, vertical: u8, single: u8) -> usize {
    (usize::from(horizontal) * 5 + usize::from(vertical)) * 9 + usize::from(single)
}

#[derive(Clone, Copy)]
struct Top {
    /// The first 20 bits of the code of a case with this top and nothing below.
    prefix: u32,
    /// Where the symbols of a bottom go in the code.
    shift: u8,
    filling: u8,
    counts: BlockCounts,
    /// How many empty cells its bottom must have, since a case needs two.
    lacks_empty: u8,
    seam: u16,
    /// Where the skeletons with this top's dominoes start in `first_slots`.
    first_skeleton: u32,
}

impl Top {
    #[inline(always)]
    fn slot(&self, bottom: Bottom, case_index: &CaseIndex) -> Slot {
        let first = case_index.first_slots[self.first_skeleton as usize + usize::from(bottom.skeleton)];
        Slot(first.0 | u32::from(self.filling) << bottom.free | u32::from(bottom.filling))
    }
}

#[derive(Clone, Copy)]
struct Bottom {
    /// The index of its dominoes in the seam's `skeletons`.
    skeleton: u8,
    filling: u8,
    free: u8,
}

/// Where the bottoms of a seam lie in the case index.
struct Seam {
    /// Three lists in code order: the bottoms with at least 0, 1 and 2 empty cells.
    with_empty: [BottomList; 3],
    /// A fourth list is sorted by mix of blocks, and then by code. This says where each mix starts in it.
    mix_starts: [u32; MIXES + 1],
    skeletons: Vec<Board>,
}

struct BottomList {
    bottoms: Range<u32>,
    /// Finds a bottom in the list from its symbols.
    ranks: OnceLock<Ranks>,
}

/// A case's family in the high byte, and its index in that family's tables.
#[derive(Clone, Copy)]
pub(super) struct Slot(u32);

impl Slot {
    #[inline(always)]
    pub fn family(self) -> Family {
        Family((self.0 >> 24) as u8)
    }

    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize % (1 << 24)
    }
}

#[derive(Default)]
pub(super) struct CaseIndex {
    tops: Vec<Top>,
    seams: Vec<Seam>,
    /// Parallel to `bottoms`, and apart so that a plain list reads nothing else.
    symbols: Vec<u16>,
    bottoms: Vec<Bottom>,
    /// The first slot of every skeleton.
    first_slots: Vec<Slot>,
    families: Vec<Skeletons>,
    all: Runs,
    /// The first 20 bits of each top's code, which hold all its symbols.
    prefixes: Ranks,
}

/// Cases that share a top, in code order.
#[derive(Clone)]
pub(super) struct Run {
    top: u32,
    pub bottoms: Range<u32>,
}

impl Run {
    #[inline]
    pub fn codes(&self, case_index: &'static CaseIndex) -> impl ExactSizeIterator<Item = CommonCode> + use<> {
        let Top { prefix, shift, .. } = case_index.tops[self.top as usize];
        let symbols = &case_index.symbols[self.bottoms.start as usize..self.bottoms.end as usize];
        symbols.iter().map(move |&symbols| CommonCode(u64::from(prefix) << 16 | u64::from(symbols) << shift))
    }

    #[inline]
    pub fn slots(&self, case_index: &'static CaseIndex) -> impl ExactSizeIterator<Item = Slot> + use<> {
        let top = case_index.tops[self.top as usize];
        let bottoms = &case_index.bottoms[self.bottoms.start as usize..self.bottoms.end as usize];
        bottoms.iter().map(move |&bottom| top.slot(bottom, case_index))
    }
}

/// A list of cases, as runs with the rank of the first case of each.
#[derive(Default)]
pub(super) struct Runs {
    runs: Vec<Run>,
    ranks: Vec<u32>,
}

impl Runs {
    /// None of the runs is empty.
    pub fn new(runs: impl Iterator<Item = Run>) -> Self {
        let runs: Vec<_> = runs.collect();
        let mut ranks = Vec::with_capacity(runs.len() + 1);
        ranks.push(0);
        runs.iter().for_each(|run| ranks.push(ranks[ranks.len() - 1] + run.bottoms.len() as u32));
        Self { runs, ranks }
    }

    pub fn len(&self) -> u32 {
        self.ranks[self.runs.len()]
    }

    pub fn bytes(&self) -> usize {
        self.runs.capacity() * size_of::<Run>() + self.ranks.capacity() * size_of::<u32>()
    }

    /// The runs from the case with this rank on.
    pub fn from(&self, rank: u32) -> impl Iterator<Item = Run> {
        let first = self.ranks.partition_point(|&start| start <= rank) - 1;
        self.runs[first..].iter().zip(&self.ranks[first..]).map(move |(run, &start)| Run {
            top: run.top,
            bottoms: run.bottoms.start + rank.saturating_sub(start)..run.bottoms.end,
        })
    }

    pub fn code(&self, rank: u32) -> Option<CommonCode> {
        self.from(rank).next()?.codes(CaseIndex::get()).next()
    }
}

impl CaseIndex {
    #[inline]
    pub fn get() -> &'static Self {
        static INDEX: LazyLock<CaseIndex> = LazyLock::new(CaseIndex::new);
        &INDEX
    }

    pub fn all(&self) -> &Runs {
        &self.all
    }

    pub fn skeletons(&self, family: Family) -> &Skeletons {
        &self.families[family.index()]
    }

    /// The cases of a family whose number of singles is in a range. Each type's are in code order.
    pub fn runs(&self, family: Family, singles: Range<u8>) -> impl Iterator<Item = Run> {
        let dominoes = family.dominoes();
        self.tops.iter().zip(0..).filter_map(move |(Top { counts, .. }, top)| {
            let horizontal = dominoes.horizontal.checked_sub(counts.horizontal).filter(|&count| count <= 4)?;
            let vertical = dominoes.vertical.checked_sub(counts.vertical).filter(|&count| count <= 4)?;
            let start = |single: u8| {
                self.seam(top).mix_starts[mix(horizontal, vertical, single.saturating_sub(counts.single).min(9))]
            };
            Some(Run { top, bottoms: start(singles.start)..start(singles.end) }).filter(|run| !run.bottoms.is_empty())
        })
    }

    /// The run of just this case.
    #[inline(always)]
    pub fn locate(&self, code: CommonCode) -> Run {
        let (top, bottom) = self.find(code, |_| 0);
        Run { top, bottoms: bottom..bottom + 1 }
    }

    #[inline(always)]
    pub fn slot(&self, code: CommonCode) -> Slot {
        let (top, bottom) = self.find(code, |_| 0);
        self.tops[top as usize].slot(self.bottoms[bottom as usize], self)
    }

    pub fn rank(&self, code: CommonCode) -> u32 {
        let (top, bottom) = self.find(code, |top| top.lacks_empty.into());
        // Every top has cases, so its run has its number.
        self.all.ranks[top as usize] + bottom - self.all.runs[top as usize].bottoms.start
    }

    /// The numbers of a case's top and bottom. `list` picks one of the seam's lists in code order.
    #[inline(always)]
    fn find(&self, CommonCode(code): CommonCode, list: impl Fn(&Top) -> usize) -> (u32, u32) {
        let number = self.prefixes.last_up_to((code >> 16) as usize);
        let top = &self.tops[number as usize];
        let BottomList { bottoms, ranks } = &self.seams[usize::from(top.seam)].with_empty[list(top)];
        let ranks = ranks.get_or_init(move || {
            Ranks::new(bottoms.clone().map(|bottom| self.symbols[bottom as usize].into()), 1 << 16)
        });
        (number, bottoms.start + ranks.last_up_to(((code >> top.shift) as u16).into()))
    }

    #[inline]
    fn seam(&self, top: u32) -> &Seam {
        &self.seams[usize::from(self.tops[top as usize].seam)]
    }

    fn new() -> Self {
        let mut case_index = Self { families: Family::all().map(Skeletons::new).collect(), ..Self::default() };
        case_index.tops.reserve(ROOM);
        case_index.symbols.reserve(ROOM);
        case_index.bottoms.reserve(ROOM);
        case_index.first_slots.reserve(ROOM);
        let mut seams = FxHashMap::default();
        for number in (0..20).filter(|&number| Shape::Big.fits(ALL) & cell(number) != 0) {
            let big = Board::default().toggle(Shape::Big, cell(number));
            let mut first_skeletons = FxHashMap::default();
            for half in Half::all(big.empty(), each(big.empty()).skip(8).sum()) {
                let seam = *seams.entry(half.rest).or_insert_with(|| case_index.add_seam(half.rest));
                let first_skeleton = *first_skeletons
                    .entry(half.dominoes)
                    .or_insert_with(|| case_index.add_skeletons(big.join(half.dominoes), seam));

                let Half { filling, counts, .. } = half;
                case_index.tops.push(Top {
                    prefix: number << 16 | u32::from(half.symbols),
                    shift: 16 - 2 * half.len,
                    filling,
                    counts,
                    lacks_empty: 2u8.saturating_sub(half.empty_cells()),
                    seam,
                    first_skeleton,
                });
            }
        }
        case_index.all = Runs::new(case_index.tops.iter().zip(0..).map(|(Top { lacks_empty, .. }, top)| Run {
            top,
            bottoms: case_index.seam(top).with_empty[usize::from(*lacks_empty)].bottoms.clone(),
        }));
        case_index.prefixes = Ranks::new(case_index.tops.iter().map(|top| top.prefix as usize), 15 << 16);
        case_index
    }

    fn add_seam(&mut self, rest: Cells) -> u16 {
        let mut halves = Half::all(rest, rest);
        let mut skeletons: Vec<_> = halves.iter().filter(|half| half.filling == 0).map(|half| half.dominoes).collect();
        skeletons.sort_unstable();
        let mut add = |halves: &mut dyn Iterator<Item = &Half>| {
            let start = self.bottoms.len() as u32;
            for half in halves {
                let skeleton = skeletons.partition_point(|&dominoes| dominoes < half.dominoes) as u8;
                self.bottoms.push(Bottom { skeleton, filling: half.filling, free: half.free });
                self.symbols.push(half.symbols);
            }
            start..self.bottoms.len() as u32
        };
        let with_empty = [0, 1, 2].map(|least| BottomList {
            bottoms: add(&mut halves.iter().filter(|half| half.empty_cells() >= least)),
            ranks: OnceLock::new(),
        });

        let mix_of = |half: &Half| mix(half.counts.horizontal, half.counts.vertical, half.counts.single);
        halves.sort_by_key(mix_of);
        let start = add(&mut halves.iter()).start;
        let mix_starts = std::array::from_fn(|mix| start + halves.partition_point(|half| mix_of(half) < mix) as u32);
        self.seams.push(Seam { with_empty, mix_starts, skeletons });
        self.seams.len() as u16 - 1
    }

    fn add_skeletons(&mut self, top: Board, seam: u16) -> u32 {
        let first = self.first_slots.len() as u32;
        for &bottom in &self.seams[usize::from(seam)].skeletons {
            let skeleton = top.join(bottom);
            // Eight dominoes leave no case, so nothing reads their slot.
            let mut slot = Slot(0);
            if let Some(family) = Family::of(skeleton.counts()) {
                let skeletons = &mut self.families[family.index()];
                slot = Slot(u32::from(family.0) << 24 | skeletons.slots() as u32);
                skeletons.boards.push(skeleton);
            }
            self.first_slots.push(slot);
        }
        first
    }
}
