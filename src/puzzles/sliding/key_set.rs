//! A set of keys that is filled, used and emptied while it is in the processor's cache.

use super::key::{hash, with_words};
use crate::{
    puzzles::refill,
    work::{Memory, NoRoom, Search, pause},
};

/// The keys between checks of whether the turn is over.
const STRETCH: usize = 1 << 14;

/// An open-addressing table. Unlike a general one, it tells a new key from an old one without a branch.
pub(super) struct KeySet {
    words: usize,
    slots: Vec<u64>,
    memory: Memory,
}

impl KeySet {
    pub fn new(search: &Search, words: usize) -> Self {
        Self { words, slots: Vec::new(), memory: search.memory() }
    }

    /// Empties it, and makes room for keys of so many words in all.
    pub async fn reset(&mut self, total_words: usize) -> Result<(), NoRoom> {
        let len = (2 * total_words / self.words + 1).next_power_of_two() * self.words;
        if len > self.slots.capacity() {
            self.slots = Vec::new();
            self.memory.grow_to(len * size_of::<u64>()).await?;
            self.slots = vec![0; len];
        } else {
            refill(&mut self.slots, len, 0);
        }
        Ok(())
    }

    pub async fn insert<'a>(&mut self, lists: impl Iterator<Item = &'a [u64]>) {
        let words = self.words;
        let mut since_pause = 0;
        for keys in lists.flat_map(|keys| keys.chunks(STRETCH * words)) {
            insert_all(&mut self.slots, keys, words);
            pause_after(keys, &mut since_pause).await;
        }
    }

    /// Inserts keys, and appends the new ones to `fresh`.
    pub async fn insert_new<'a>(&mut self, lists: impl Iterator<Item = &'a [u64]>, fresh: &mut Vec<u64>) {
        let words = self.words;
        let mut since_pause = 0;
        for keys in lists.flat_map(|keys| keys.chunks(STRETCH * words)) {
            append_new(&mut self.slots, keys, words, fresh);
            pause_after(keys, &mut since_pause).await;
        }
    }

    /// The least of these keys that it has.
    pub async fn least_of<'a>(&self, lists: impl Iterator<Item = &'a [u64]>) -> Option<&'a [u64]> {
        let words = self.words;
        let mut least = None;
        let mut since_pause = 0;
        for keys in lists.flat_map(|keys| keys.chunks(STRETCH * words)) {
            least = with_words!(words => {
                let mask = self.slots.len() / words - 1;
                let is_here = |key: &&[u64]| self.slots[find(&self.slots, mask, key)] != 0;
                keys.chunks_exact(words).filter(is_here).chain(least).min()
            });
            pause_after(keys, &mut since_pause).await;
        }
        least
    }
}

/// Many lists are too short to be worth a look at the clock each.
async fn pause_after(keys: &[u64], since_pause: &mut usize) {
    *since_pause += keys.len();
    if *since_pause >= STRETCH {
        *since_pause = 0;
        pause().await;
    }
}

// These loops are functions of their own, since the variables of a future do not stay in registers.
#[inline(never)]
fn insert_all(slots: &mut [u64], keys: &[u64], words: usize) {
    with_words!(words => insert(slots, keys, words, |_, _| ()));
}

#[inline(never)]
fn append_new(slots: &mut [u64], keys: &[u64], words: usize, fresh: &mut Vec<u64>) {
    let mut len = fresh.len();
    fresh.resize(len + keys.len(), 0);
    let room = &mut fresh[..];
    with_words!(words => insert(slots, keys, words, |key, is_new| {
        room[len..len + words].copy_from_slice(key);
        len += words * usize::from(is_new);
    }));
    fresh.truncate(len);
}

#[inline(always)]
fn insert(slots: &mut [u64], keys: &[u64], words: usize, mut inserted: impl FnMut(&[u64], bool)) {
    let mask = slots.len() / words - 1;
    for key in keys.chunks_exact(words) {
        let start = find(slots, mask, key);
        let slot = &mut slots[start..start + words];
        let is_new = slot[0] == 0;
        slot.copy_from_slice(key);
        inserted(key, is_new);
    }
}

/// Where the slot begins that has this key or is free for it.
#[inline(always)]
fn find(slots: &[u64], mask: usize, key: &[u64]) -> usize {
    let mut index = hash(key) as usize;
    loop {
        let start = (index & mask) * key.len();
        let slot = &slots[start..start + key.len()];
        let difference = slot.iter().zip(key).fold(0, |bits, (word, other)| bits | word ^ other);
        // Only a free slot differs from a key in the top bit. So one comparison serves, and only a collision branches.
        if difference.cast_signed() <= 0 {
            return start;
        }
        index += 1;
    }
}
