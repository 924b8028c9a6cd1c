//! The positions at one distance.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering::Relaxed},
};

use super::{key::part_of, key_set::KeySet, outbox::Outbox};
use crate::work::{Memory, NoRoom, Search, pause};

/// What a run takes besides its keys. This covers its part and its level too, if it is their only one.
const RUN_BYTES: usize = 256;

/// A part is merged fastest if its set gets about this many words.
const PART_WORDS: usize = 1 << 14;
/// With more parts, an outbox writes to more places than the caches hold.
const MOST_PARTS: usize = 1024;

/// How many parts suit keys of so many words in all.
pub(super) fn part_count(total_words: usize) -> usize {
    (total_words / PART_WORDS).next_power_of_two().min(MOST_PARTS)
}

/// The keys of a level whose hashes begin alike. They are in runs, so that adding more never copies them.
pub(super) struct Part {
    runs: Vec<Box<[u64]>>,
    memory: Memory,
}

impl Part {
    pub fn new(search: &Search) -> Self {
        Self { runs: Vec::new(), memory: search.memory() }
    }

    pub fn runs(&self) -> &[Box<[u64]>] {
        &self.runs
    }

    pub async fn push(&mut self, keys: &[u64]) -> Result<(), NoRoom> {
        if !keys.is_empty() {
            // The allocator rounds a size up, by an eighth on average.
            self.memory.add(size_of_val(keys) * 9 / 8 + RUN_BYTES).await?;
            self.runs.push(keys.into());
        }
        Ok(())
    }
}

/// The lists of keys in some parts.
pub(super) fn runs(parts: &[Part]) -> impl Iterator<Item = &[u64]> + Clone + Send {
    parts.iter().flat_map(|part| &part.runs).map(|run| &run[..])
}

pub(super) fn total_words(parts: &[Part]) -> usize {
    runs(parts).map(<[u64]>::len).sum()
}

pub(super) struct Level {
    /// Their number is a power of two. The order of keys within a part depends on timing.
    pub parts: Vec<Part>,
    /// The number of positions.
    pub len: usize,
    pub words: usize,
}

impl Level {
    pub fn new(parts: Vec<Part>, words: usize) -> Arc<Self> {
        Arc::new(Self { len: total_words(&parts) / words, parts, words })
    }

    /// A level of one key.
    pub async fn of_key(search: &Search, key: &[u64]) -> Result<Arc<Self>, NoRoom> {
        let mut part = Part::new(search);
        part.push(key).await?;
        Ok(Self::new(vec![part], key.len()))
    }

    /// A level of distinct keys that are not yet in their right parts.
    pub async fn of_unsorted(search: &Search, unsorted: Vec<Part>, words: usize) -> Result<Arc<Self>, NoRoom> {
        let mut parts: Vec<_> = (0..part_count(total_words(&unsorted))).map(|_| Part::new(search)).collect();
        let mut outbox = Outbox::new(search, words);
        outbox.reset(parts.len(), 256 * parts.len()).await?;
        let mut keys = Vec::new();
        for run in runs(&unsorted).chain([&[][..]]) {
            keys.extend_from_slice(run);
            outbox.take_from(&mut keys);
            // The empty run marks the end.
            let mut is_due = run.is_empty() || !keys.is_empty();
            while is_due {
                for (index, part) in parts.iter_mut().enumerate() {
                    part.push(outbox.part(index)).await?;
                }
                outbox.reset(parts.len(), 256 * parts.len()).await?;
                outbox.take_from(&mut keys);
                is_due = !keys.is_empty();
            }
            pause().await;
        }
        Ok(Self::new(parts, words))
    }

    /// The parts that hold the keys of part `index` of `count`. If this level has fewer parts, they hold others too.
    pub fn overlapping(&self, index: usize, count: usize) -> &[Part] {
        &self.parts[index * self.parts.len() / count..((index + 1) * self.parts.len()).div_ceil(count)]
    }

    /// The least key that two levels have in common.
    pub async fn least_common(search: &Search, levels: [&Arc<Self>; 2]) -> Result<Option<Vec<u64>>, NoRoom> {
        let mut levels = levels.map(Arc::clone);
        levels.sort_by_key(|level| level.len);
        let [small, large] = &levels;
        let count = small.parts.len().max(large.parts.len());
        let tickets = Tickets::new(count);
        let task = |_| {
            let [small, large] = levels.clone();
            let mut set = KeySet::new(search, small.words);
            let tickets = tickets.clone();
            async move {
                let mut least = None;
                let mut own = Vec::new();
                while let Some(index) = tickets.take() {
                    // A few keys are often looked for in a large level, and then most of its parts can be skipped.
                    let few = small.overlapping(index, count);
                    own.clear();
                    let keys = runs(few).flat_map(|run| run.chunks_exact(small.words));
                    own.extend(keys.filter(|key| part_of(key, count) == index).flatten());
                    if !own.is_empty() {
                        set.reset(4 * own.len()).await?;
                        set.insert([&own[..]].into_iter()).await;
                        let common = set.least_of(runs(large.overlapping(index, count))).await;
                        least = common.map(Vec::from).into_iter().chain(least).min();
                    }
                    pause().await;
                }
                Ok(least)
            }
        };
        let found = search.run((0..count.min(search.threads())).map(task)).await;
        Ok(found.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().min())
    }
}

/// Hands out the numbers below a count, in order, each to one thread.
#[derive(Clone)]
pub(super) struct Tickets(Arc<(AtomicUsize, usize)>);

impl Tickets {
    pub fn new(count: usize) -> Self {
        Self(Arc::new((AtomicUsize::new(0), count)))
    }

    pub fn take(&self) -> Option<usize> {
        let (next, count) = &*self.0;
        Some(next.fetch_add(1, Relaxed)).filter(|index| index < count)
    }
}
