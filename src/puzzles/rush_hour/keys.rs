//! Numbers keys in the order in which they come.
//!
//! Millions of searches in turn use one table. Most add a few keys and some add thousands, and a general map would
//! take as long to empty after a small search as after the largest.

use super::space::Slots;

const BUCKETS: usize = 1 << 14;
const NONE: u32 = u32::MAX;

pub(super) struct Keys {
    /// Each key, and the number of the one before it in its bucket.
    entries: Vec<(Slots, u32)>,
    /// The number of each bucket's last key.
    buckets: Box<[u32; BUCKETS]>,
}

#[inline(always)]
fn bucket(key: Slots) -> usize {
    (key.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - BUCKETS.ilog2())) as usize
}

impl Keys {
    pub const ENTRY_BYTES: usize = size_of::<(Slots, u32)>();

    pub fn new() -> Self {
        Self { entries: Vec::new(), buckets: Box::new([NONE; _]) }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        for (key, _) in self.entries.drain(..) {
            self.buckets[bucket(key)] = NONE;
        }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.entries.len()
    }

    #[inline(always)]
    pub fn get(&self, number: usize) -> Slots {
        self.entries[number].0
    }

    #[inline(always)]
    pub fn find(&self, key: Slots) -> Option<usize> {
        let mut number = self.buckets[bucket(key)] as usize;
        loop {
            let &(found, earlier) = self.entries.get(number)?;
            if found == key {
                return Some(number);
            }
            number = earlier as usize;
        }
    }

    #[inline(always)]
    pub fn find_or_add(&mut self, key: Slots) -> usize {
        if let Some(number) = self.find(key) {
            return number;
        }
        let number = self.entries.len();
        let earlier = std::mem::replace(&mut self.buckets[bucket(key)], number as u32);
        self.entries.push((key, earlier));
        number
    }
}
