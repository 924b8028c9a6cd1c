//! One thread's neighbours, sorted into the parts of the next level.

use super::key::{part_of, with_words};
use crate::{
    puzzles::refill,
    work::{Memory, NoRoom, Search},
};

pub(super) struct Outbox {
    words: usize,
    /// The words that each part has room for, and how many of those it has.
    capacity: usize,
    lens: Vec<u32>,
    keys: Vec<u64>,
    memory: Memory,
}

impl Outbox {
    pub fn new(search: &Search, words: usize) -> Self {
        Self { words, capacity: 0, lens: Vec::new(), keys: Vec::new(), memory: search.memory() }
    }

    /// Empties it, and makes room for about so many keys.
    pub async fn reset(&mut self, parts: usize, keys: usize) -> Result<(), NoRoom> {
        // An odd number of cache lines keeps the ends of the parts from competing for one set of the cache.
        self.capacity = 8 * ((keys / parts / 8).clamp(8, 1 << 20) | 1) * self.words;
        refill(&mut self.lens, parts, 0);
        if self.keys.len() < parts * self.capacity {
            let len = parts * self.capacity * 9 / 8;
            self.keys = Vec::new();
            self.memory.grow_to(len * size_of::<u64>()).await?;
            self.keys = vec![0; len];
        }
        Ok(())
    }

    /// Moves keys from the start of the list into their parts, until one finds its part full.
    pub fn take_from(&mut self, keys: &mut Vec<u64>) {
        let Self { words, capacity, .. } = *self;
        let lens = &mut self.lens[..];
        let room = &mut self.keys[..];
        let taken = with_words!(words => keys.chunks_exact(words).position(|key| {
            let part = part_of(key, lens.len());
            let len = lens[part] as usize;
            if len < capacity {
                room[part * capacity + len..][..words].copy_from_slice(key);
                lens[part] += words as u32;
            }
            len == capacity
        }));
        keys.drain(..taken.map_or(keys.len(), |taken| taken * words));
    }

    pub fn part(&self, part: usize) -> &[u64] {
        &self.keys[part * self.capacity..][..self.lens[part] as usize]
    }
}
