//! Positions, both as keys and as bitboards.

use fearless_simd::Level;

use super::tables::Tables;
use crate::puzzles::{
    refill,
    sliding::{
        bits::Bits,
        classes::{Cell, Image},
        key::{Field, MARK, with_words},
    },
};

/// One block's move in one position of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Slide(u32);

impl Slide {
    /// The most positions that it can tell apart.
    pub const POSITIONS: usize = 1 << 8;
    const CELL_BITS: u32 = 12;

    #[inline(always)]
    pub fn new(position: usize, from: Cell, to: Cell) -> Self {
        Self(position as u32 | u32::from(from) << 8 | u32::from(to) << (8 + Self::CELL_BITS))
    }

    #[inline(always)]
    pub fn position(self) -> usize {
        self.0 as usize % Self::POSITIONS
    }

    #[inline(always)]
    pub fn from(self) -> Cell {
        (self.0 >> 8) as Cell % (1 << Self::CELL_BITS)
    }

    #[inline(always)]
    pub fn to(self) -> Cell {
        (self.0 >> (8 + Self::CELL_BITS)) as Cell
    }

    /// The same with a target, which it must not have yet.
    #[inline(always)]
    pub fn with_to(self, to: Cell) -> Self {
        Self(self.0 | Self::new(0, 0, to).0)
    }
}

/// Each vector has an entry for each position.
pub(super) struct Batch<const N: usize> {
    pub keys: Vec<u64>,
    /// For each class, the first cells of its blocks.
    pub firsts: Vec<Vec<Bits<N>>>,
    /// The cells that are empty or the filler's.
    pub left: Vec<Bits<N>>,
}

impl<const N: usize> Batch<N> {
    pub fn new(tables: &Tables<N>) -> Self {
        Self { keys: Vec::new(), firsts: vec![Vec::new(); tables.classes.len()], left: Vec::new() }
    }

    /// Makes it so many boards without blocks or keys.
    #[inline(always)]
    pub fn clear(&mut self, tables: &Tables<N>, len: usize) {
        self.keys.clear();
        refill(&mut self.left, len, tables.open);
        self.firsts.iter_mut().for_each(|firsts| refill(firsts, len, Bits::EMPTY));
    }

    /// Puts one more block of a class on each board.
    #[inline(always)]
    pub fn place(&mut self, tables: &Tables<N>, class: usize, cells: impl Iterator<Item = Cell>) {
        let shape = if tables.is_filler(class) { Bits::EMPTY } else { tables.classes[class].shape };
        for ((firsts, left), cell) in self.firsts[class].iter_mut().zip(&mut self.left).zip(cells) {
            *firsts = *firsts | Bits::cell(cell);
            *left = *left ^ shape << cell;
        }
    }

    /// Makes the keys from the boards.
    #[inline(always)]
    pub fn encode(&mut self, level: Level, tables: &Tables<N>) {
        let words = tables.words;
        self.keys.resize(self.left.len() * words, MARK);
        for (table, firsts) in tables.classes.iter().zip(&self.firsts) {
            with_words!(words => for (key, &firsts) in self.keys.chunks_exact_mut(words).zip(firsts) {
                encode(&table.fields, &table.numbers, firsts, key);
            });
        }
        if let Some((class, field)) = tables.filler {
            for ((key, singles), &left) in self.keys.chunks_exact_mut(words).zip(&self.firsts[class]).zip(&self.left) {
                field.set(key, singles.gather(level, left));
            }
        }
    }

    /// Makes the boards from the keys.
    #[inline(always)]
    pub fn decode(&mut self, level: Level, tables: &Tables<N>, keys: &[u64]) {
        let words = tables.words;
        self.clear(tables, keys.len() / words);
        self.keys.extend_from_slice(keys);
        for (class, table) in tables.classes.iter().enumerate() {
            let places = &table.places[..];
            for &field in &table.fields {
                let cell = |key| places[field.get(key) as usize];
                with_words!(words => self.place(tables, class, keys.chunks_exact(words).map(cell)));
            }
        }
        if let Some((class, field)) = tables.filler {
            for ((key, singles), &left) in keys.chunks_exact(words).zip(&mut self.firsts[class]).zip(&self.left) {
                *singles = Bits::scatter(level, field.get(key), left);
            }
        }
    }

    /// Makes it the mirror image of another batch.
    #[inline(always)]
    pub fn mirror(
        &mut self,
        level: Level,
        tables: &Tables<N>,
        images: &[Image],
        other: &Self,
        rest: &mut Vec<Bits<N>>,
    ) {
        self.clear(tables, other.left.len());
        for ((table, firsts), Image { class, cells }) in tables.classes.iter().zip(&other.firsts).zip(images) {
            rest.clone_from(firsts);
            for _ in 0..table.count {
                self.place(tables, *class, rest.iter_mut().map(|rest| cells[usize::from(rest.pop())]));
            }
        }
        self.encode(level, tables);
    }

    /// Writes the key that each slide of a class's block leads to.
    #[inline(always)]
    pub fn apply(&self, level: Level, tables: &Tables<N>, class: usize, slides: &[Slide], keys: &mut [u64]) {
        let words = tables.words;
        let table = &tables.classes[class];
        let len = self.left.len();
        let firsts = &self.firsts[class][..len];
        let moved = |slide: Slide| firsts[slide.position()] ^ Bits::cell(slide.from()) ^ Bits::cell(slide.to());
        let left = &self.left[..];
        let shape = table.shape;
        let numbers = &table.numbers[..];
        let keys_of = Keys { before: &self.keys, slides, words };
        match (&table.fields[..], tables.filler) {
            ([], Some((_, field))) => {
                return keys_of.write(
                    keys,
                    #[inline(always)]
                    |slide, key| field.set(key, moved(slide).gather(level, left[slide.position()])),
                );
            }
            (&[field], _) => keys_of.write(
                keys,
                #[inline(always)]
                |slide, key| field.set(key, numbers[usize::from(slide.to())].into()),
            ),
            (&[a, b], _) => keys_of.write(
                keys,
                #[inline(always)]
                |slide, key| encode(&[a, b], numbers, moved(slide), key),
            ),
            (&[a, b, c], _) => keys_of.write(
                keys,
                #[inline(always)]
                |slide, key| encode(&[a, b, c], numbers, moved(slide), key),
            ),
            (fields, _) => keys_of.write(
                keys,
                #[inline(always)]
                |slide, key| encode(fields, numbers, moved(slide), key),
            ),
        }
        if let Some((filler, field)) = tables.filler {
            let singles = &self.firsts[filler][..len];
            with_words!(words => for (key, slide) in keys.chunks_exact_mut(words).zip(slides) {
                let left = left[slide.position()] ^ shape << slide.from() ^ shape << slide.to();
                field.set(key, singles[slide.position()].gather(level, left));
            });
        }
    }
}

/// Slides, with the keys of the positions that they start from.
struct Keys<'a> {
    before: &'a [u64],
    slides: &'a [Slide],
    words: usize,
}

impl Keys<'_> {
    /// Writes the key that each slide starts from, as `change` leaves it.
    #[inline(always)]
    fn write(self, keys: &mut [u64], change: impl Fn(Slide, &mut [u64])) {
        let Self { before, slides, words } = self;
        if words == 1 {
            for (key, &slide) in keys.iter_mut().zip(slides) {
                let mut word = [before[slide.position()]];
                change(slide, &mut word);
                *key = word[0];
            }
            return;
        }
        with_words!(words => for (key, &slide) in keys.chunks_exact_mut(words).zip(slides) {
            key.copy_from_slice(&before[slide.position() * words..][..words]);
            change(slide, key);
        });
    }
}

/// Writes the fields of a class, given the number of each of its places.
#[inline(always)]
fn encode<const N: usize>(fields: &[Field], numbers: &[u16], mut firsts: Bits<N>, key: &mut [u64]) {
    for field in fields {
        field.set(key, numbers[usize::from(firsts.pop())].into());
    }
}
