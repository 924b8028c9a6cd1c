//! The steps from a batch of positions to their neighbours, for one class after another.

use std::sync::Arc;

use fearless_simd::{Level, Simd, dispatch};

use super::{
    Moves,
    batch::{Batch, Slide},
    tables::{Table, Tables},
};
use crate::puzzles::{
    refill,
    sliding::{Metric, bits::Bits, classes::Cell, key::with_words},
};

/// A batch holds about this many words of bitboards, one for each block, which keeps it in the first cache.
const BATCH_WORDS: usize = 4096;
/// Neighbours are handed over once they take this many words.
const ENOUGH_WORDS: usize = 2048;

pub(super) struct Generator<const N: usize> {
    tables: Arc<Tables<N>>,
    /// The most positions in a batch.
    capacity: usize,
    batch: Batch<N>,
    mirrored: Batch<N>,
    /// The empty cells of each position.
    empty: Vec<Bits<N>>,
    /// The class whose moves are in `choices`, and the one whose moves are to be found next.
    class: usize,
    next_class: usize,
    choices: Choices<N>,
    slides: Vec<Slide>,
    scratch: [Vec<Bits<N>>; 2],
    mirrored_keys: Vec<u64>,
}

/// Slides whose `to` is yet to be chosen, each with the cells that are left to choose from.
struct Choices<const N: usize> {
    slides: Vec<Slide>,
    cells: Vec<Bits<N>>,
}

impl<const N: usize> Choices<N> {
    /// Gives each position that has any of these cells a slide.
    #[inline(always)]
    fn of_positions(&mut self) {
        let cells = &mut self.cells[..];
        self.slides.resize(cells.len(), Slide::default());
        let slides = &mut self.slides[..cells.len()];
        let mut kept = 0;
        for position in 0..cells.len() {
            // Each is written whether it stays or not, to save a branch.
            slides[kept] = Slide::new(position, 0, 0);
            cells[kept] = cells[position];
            kept += usize::from(!cells[position].is_empty());
        }
        self.truncate(kept);
    }

    /// Appends each slide with its next cell, and drops those that have no more.
    #[inline(always)]
    fn choose(&mut self, chosen: &mut Vec<Slide>) {
        let cells = &mut self.cells[..];
        let slides = &mut self.slides[..cells.len()];
        let start = chosen.len();
        chosen.resize(start + cells.len(), Slide::default());
        let mut kept = 0;
        for (index, chosen) in (0..cells.len()).zip(&mut chosen[start..]) {
            let slide = slides[index];
            let mut rest = cells[index];
            *chosen = slide.with_to(rest.pop());
            slides[kept] = slide;
            cells[kept] = rest;
            kept += usize::from(!rest.is_empty());
        }
        self.truncate(kept);
    }

    #[inline(always)]
    fn truncate(&mut self, len: usize) {
        self.slides.truncate(len);
        self.cells.truncate(len);
    }
}

impl<const N: usize> Generator<N> {
    pub fn new(tables: Arc<Tables<N>>) -> Self {
        let blocks: usize = tables.classes.iter().map(|table| table.count).sum();
        Self {
            capacity: (BATCH_WORDS / (blocks * N)).clamp(1, Slide::POSITIONS),
            batch: Batch::new(&tables),
            mirrored: Batch::new(&tables),
            empty: Vec::new(),
            class: 0,
            next_class: tables.classes.len(),
            choices: Choices { slides: Vec::new(), cells: Vec::new() },
            slides: Vec::new(),
            scratch: [Vec::new(), Vec::new()],
            mirrored_keys: Vec::new(),
            tables,
        }
    }

    #[inline(always)]
    fn prepare(&mut self, level: Level, keys: &[u64]) {
        let tables = &*self.tables;
        self.batch.decode(level, tables, keys);
        if let Some(images) = &tables.mirror {
            self.mirrored.mirror(level, tables, images, &self.batch, &mut self.scratch[0]);
        }
        self.empty.clone_from(&self.batch.left);
        if let Some((class, _)) = tables.filler {
            update(&mut self.empty, &self.batch.firsts[class], |empty, singles| empty ^ singles);
        }
        self.choices.cells.clear();
        self.next_class = 0;
    }

    /// Makes the choices those of the class's blocks that can take a step, each with all the places that it can reach.
    #[inline(always)]
    fn find_choices(&mut self) {
        let Self { choices, slides, scratch: [first, second], empty, .. } = self;
        let table = &self.tables.classes[self.class];
        find_movable(table, &self.batch.firsts[self.class], empty, &mut choices.cells, first);
        choices.of_positions();
        slides.clear();
        while !choices.cells.is_empty() {
            choices.choose(slides);
        }
        choices.slides.extend(slides.iter().map(|slide| Slide::new(slide.position(), slide.to(), 0)));

        let [free, fits] = [first, second];
        free.clear();
        let (empty, shape) = (&empty[..], table.shape);
        free.extend(choices.slides.iter().map(|slide| empty[slide.position()] | shape << slide.from()));
        fits.clone_from(free);
        for &offset in &table.offsets[1..] {
            update(fits, free, |fits, free| fits & free >> offset);
        }
        let sources = free;
        sources.clear();
        sources.extend(choices.slides.iter().map(|slide| Bits::cell(slide.from())));
        choices.cells.clone_from(sources);
        find_reach(&self.tables, table, fits, sources, &mut choices.cells);
    }

    /// Appends the next neighbour for each block that has one left.
    #[inline(always)]
    fn append_keys(&mut self, level: Level, keys: &mut Vec<u64>, goals: &mut Vec<u64>) {
        let tables = &*self.tables;
        let words = tables.words;
        self.slides.clear();
        while !self.choices.cells.is_empty() && self.slides.len() * words < ENOUGH_WORDS {
            self.choices.choose(&mut self.slides);
        }
        let start = keys.len();
        keys.resize(start + self.slides.len() * words, 0);
        let keys = &mut keys[start..];
        self.batch.apply(level, tables, self.class, &self.slides, keys);

        let goal = tables.classes[self.class].goal;
        let mut arrivals = Vec::new();
        if !goal.is_empty() {
            for (index, slide) in self.slides.iter().enumerate() {
                if goal.has(slide.to()) && !goal.has(slide.from()) && self.unmet_goals(slide.position()) == 1 {
                    arrivals.push(index);
                }
            }
        }

        if let Some(images) = &tables.mirror {
            let image = &images[self.class];
            let cells = &image.cells[..];
            for slide in &mut self.slides {
                *slide = Slide::new(slide.position(), cells[usize::from(slide.from())], cells[usize::from(slide.to())]);
            }
            self.mirrored_keys.resize(keys.len(), 0);
            self.mirrored.apply(level, tables, image.class, &self.slides, &mut self.mirrored_keys);
            keep_least(keys, &self.mirrored_keys, words);
        }
        goals.extend(arrivals.into_iter().flat_map(|index| &keys[index * words..][..words]));
    }

    /// How many of the goal's blocks are not in their places.
    #[inline(always)]
    fn unmet_goals(&self, position: usize) -> u32 {
        let classes = self.tables.classes.iter().zip(&self.batch.firsts);
        classes.map(|(table, firsts)| (table.goal & !firsts[position]).count()).sum()
    }

    #[inline(always)]
    fn generate(&mut self, level: Level, keys: &mut Vec<u64>, goals: &mut Vec<u64>) {
        let enough = keys.len() + ENOUGH_WORDS;
        while keys.len() < enough {
            if !self.choices.cells.is_empty() {
                self.append_keys(level, keys, goals);
            } else if self.next_class < self.tables.classes.len() {
                self.class = self.next_class;
                self.next_class += 1;
                self.find_choices();
            } else {
                return;
            }
        }
    }
}

/// Changes each value by its partner.
#[inline(always)]
fn update<T: Copy>(values: &mut [T], partners: &[T], change: impl Fn(T, T) -> T) {
    for (value, &partner) in values.iter_mut().zip(partners) {
        *value = change(*value, partner);
    }
}

/// The first cells of the blocks that can take a step.
#[inline(always)]
fn find_movable<const N: usize>(
    table: &Table<N>,
    firsts: &[Bits<N>],
    empty: &[Bits<N>],
    movable: &mut Vec<Bits<N>>,
    can_step: &mut Vec<Bits<N>>,
) {
    refill(movable, firsts.len(), Bits::EMPTY);
    for step in table.steps.iter().filter(|step| !step.from.is_empty()) {
        refill(can_step, firsts.len(), step.from);
        for &offset in &step.enters {
            let distance = offset.unsigned_abs() as Cell;
            match offset {
                0.. => update(can_step, empty, |can_step, empty| can_step & empty >> distance),
                _ => update(can_step, empty, |can_step, empty| can_step & empty << distance),
            }
        }
        update(movable, can_step, |movable, can_step| movable | can_step);
    }
    update(movable, firsts, |movable, firsts| movable & firsts);
}

/// Grows `reach` from the `sources` to the other places that one move takes each block to, given those where it fits.
#[inline(always)]
fn find_reach<const N: usize>(
    tables: &Tables<N>,
    table: &Table<N>,
    fits: &[Bits<N>],
    sources: &mut [Bits<N>],
    reach: &mut [Bits<N>],
) {
    let [up, left, right, down] = [0, 1, 2, 3].map(|step| table.steps[step].from);
    let columns = tables.columns;
    let along_row = |cells: Bits<N>| (cells & left) >> 1 | (cells & right) << 1;
    let along_column = |cells: Bits<N>| (cells & up) >> columns | (cells & down) << columns;
    let around = |cells| along_row(cells) | along_column(cells);
    match tables.metric {
        Metric::Steps => update(reach, fits, |cell, fits| around(cell) & fits),
        Metric::Slides => {
            flood(reach, fits, along_row);
            flood(sources, fits, along_column);
            // Both have the source, and nothing else in common.
            update(reach, sources, |row, column| row ^ column);
        }
        Metric::Moves => {
            flood(reach, fits, around);
            update(reach, sources, |reach, source| reach ^ source);
        }
    }
}

/// Adds to each set of places its neighbours at which the block fits, until none grows.
#[inline(always)]
fn flood<const N: usize>(places: &mut [Bits<N>], fits: &[Bits<N>], neighbours: impl Fn(Bits<N>) -> Bits<N>) {
    loop {
        let mut added = Bits::EMPTY;
        for (places, &fits) in places.iter_mut().zip(fits) {
            let new = neighbours(*places) & fits & !*places;
            *places = *places | new;
            added = added | new;
        }
        if added.is_empty() {
            return;
        }
    }
}

/// Replaces each key by its partner, if that is less.
#[inline(always)]
fn keep_least(keys: &mut [u64], partners: &[u64], words: usize) {
    if words == 1 {
        return update(keys, partners, u64::min);
    }
    with_words!(words => for (key, partner) in keys.chunks_exact_mut(words).zip(partners.chunks_exact(words)) {
        if partner < &*key {
            key.copy_from_slice(partner);
        }
    });
}

impl<const N: usize> Moves for Generator<N> {
    fn fork(&self) -> Box<dyn Moves> {
        Box::new(Self::new(self.tables.clone()))
    }

    fn words(&self) -> usize {
        self.tables.words
    }

    fn bytes(&self) -> usize {
        let blocks = self.capacity * self.tables.classes.iter().map(|table| table.count).sum::<usize>();
        let bitboards = 5 * blocks + 3 * self.capacity;
        let keys = 3 * (2 * ENOUGH_WORDS + blocks * self.tables.words);
        // A vector that has grown may be half empty.
        2 * (bitboards * size_of::<Bits<N>>()
            + keys * size_of::<u64>()
            + (2 * blocks + ENOUGH_WORDS) * size_of::<Slide>())
    }

    fn encode(&mut self, mut position: &[Cell]) -> Vec<u64> {
        let tables = self.tables.clone();
        self.batch.clear(&tables, 1);
        for (class, table) in tables.classes.iter().enumerate() {
            for &cell in position.split_off(..table.count).expect("a position has every block") {
                self.batch.place(&tables, class, [cell].into_iter());
            }
        }
        self.batch.encode(tables.level, &tables);
        let mut key = self.batch.keys.clone();
        self.load(&key);
        keep_least(&mut key, &self.mirrored.keys, tables.words);
        key
    }

    fn load(&mut self, keys: &[u64]) -> usize {
        let keys = &keys[..keys.len().min(self.capacity * self.tables.words)];
        dispatch!(self.tables.level, simd => self.prepare(simd.level(), keys));
        keys.len()
    }

    fn positions(&self, is_mirrored: bool, positions: &mut Vec<Cell>) {
        let batch = if is_mirrored { &self.mirrored } else { &self.batch };
        for position in 0..batch.left.len() {
            for (table, firsts) in self.tables.classes.iter().zip(&batch.firsts) {
                let mut firsts = firsts[position];
                positions.extend((0..table.count).map(|_| firsts.pop()));
            }
        }
    }

    fn goals(&self, keys: &mut Vec<u64>) {
        let all = self.batch.keys.chunks_exact(self.tables.words).enumerate();
        keys.extend(all.filter(|&(position, _)| self.unmet_goals(position) == 0).flat_map(|(_, key)| key));
    }

    fn neighbours(&mut self, keys: &mut Vec<u64>, goals: &mut Vec<u64>) {
        dispatch!(self.tables.level, simd => self.generate(simd.level(), keys, goals));
    }
}
