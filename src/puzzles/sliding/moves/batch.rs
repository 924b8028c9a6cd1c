//! Positions, both as keys and as bitboards.

use fearless_simd::Level;

use super::tables::Tables;
use crate::puzzles::sliding::{
    bits::Bits,
    classes::{Cell, Image},
    key::{MARK, with_words},
};

/// One block's move in one position of a batch.
#[derive(Clone, Copy, Default)]
pub(super) struct Slide {
    pub position: u16,
    pub from: Cell,
    pub to: Cell,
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
                table.encode(firsts, key);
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
        let table = &tables.classes[class];
        let firsts = &self.firsts[class][..];
        let is_filler = tables.is_filler(class);
        let filler = tables.filler.map(|(class, field)| (&self.firsts[class][..], field));
        let shape = table.shape;
        let words = tables.words;
        with_words!(words => for (key, &Slide { position, from, to }) in keys.chunks_exact_mut(words).zip(slides) {
            let position = usize::from(position);
            key.copy_from_slice(&self.keys[position * words..][..words]);
            let firsts = firsts[position] ^ Bits::cell(from) ^ Bits::cell(to);
            table.encode(firsts, key);
            if let Some((singles, field)) = filler {
                let left = self.left[position];
                field.set(key, match is_filler {
                    true => firsts.gather(level, left),
                    false => singles[position].gather(level, left ^ shape << from ^ shape << to),
                });
            }
        });
    }
}

#[inline(always)]
pub(super) fn refill<T: Copy>(values: &mut Vec<T>, len: usize, value: T) {
    values.clear();
    values.resize(len, value);
}
