//! Uniform samples of a list.
//!
//! There are two ways to take one. *Drawing* guesses at random and keeps the guesses that are records, which is
//! quick if many are. *Scanning* reads the whole list into a reservoir, which is quick if the list is short. They
//! take turns, in rounds of as many draws as records scanned, and the first to finish gives the sample. Which
//! does depends only on the list's length and on when the draws hit, so it favours no record, and no timing matters.
//!
//! Users keep seeds and tokens. So a change to the rounds, or to any list's draw, needs a new [`SAMPLE_PLAN`].

use std::{collections::BTreeSet, convert::Infallible, ops::Range, sync::Arc};

use rand_xoshiro::{
    SplitMix64,
    rand_core::{Rng, SeedableRng},
};

use super::{Cursor, Divisible, Slice, Turn, finish, pause};

/// Names the way that a seed becomes a sample.
pub(crate) const SAMPLE_PLAN: &str = "sample 1";
/// The draws or insertions between checks of whether the turn is over.
const STRETCH: usize = 512;
/// The most records that a scan on the calling thread takes at once.
const PIECE_RECORDS: u64 = 1 << 16;

/// Random numbers that are the same on every machine.
pub struct Random(SplitMix64);

impl Random {
    /// Each `stream` of a seed is unrelated to the others, so any thread can make any draw.
    pub fn new(seed: u64, stream: u64) -> Self {
        let mix = |number| SplitMix64::seed_from_u64(number).next_u64();
        Self(SplitMix64::seed_from_u64(mix(mix(seed).wrapping_add(stream))))
    }

    /// A number from 0 to `bound - 1`. Their chances differ by at most 2^-64.
    #[inline]
    pub fn below(&mut self, bound: u64) -> u64 {
        ((u128::from(self.0.next_u64()) * u128::from(bound)) >> 64) as u64
    }

    /// Puts items in random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in 1..items.len() {
            items.swap(last, self.below(last as u64 + 1) as usize);
        }
    }
}

/// A list that can be sampled.
pub trait Drawable: Divisible {
    /// What tells a record from the others. Keys sort in the list's order.
    type Key: Copy + Ord + Send + Sync + 'static;

    /// Makes one guess at a record. It may miss, but every record must be equally likely.
    fn draw(&self, random: &mut Random) -> Option<Self::Key>;

    /// The key of one record of an output.
    fn key(&self, output: &Self::Output, index: usize) -> Self::Key;

    /// The output that holds just these records.
    fn output(&self, keys: &[Self::Key]) -> Self::Output;
}

/// Runs parts of lists, on the calling thread or on a worker's pool.
pub(crate) trait Runner {
    type Error;

    /// Gives `take` the slices of a span in order, up to `limit` records, and says where the rest begins.
    fn run<J: Divisible>(
        &self,
        list: Arc<J>,
        span: Range<Cursor>,
        limit: u64,
        take: impl FnMut(Slice<J::Output>) + Send,
    ) -> impl Future<Output = Result<Cursor, Self::Error>> + Send;
}

struct ThisThread;

impl Runner for ThisThread {
    type Error = Infallible;

    async fn run<J: Divisible>(
        &self,
        list: Arc<J>,
        mut span: Range<Cursor>,
        mut limit: u64,
        mut take: impl FnMut(Slice<J::Output>) + Send,
    ) -> Result<Cursor, Infallible> {
        while !span.is_empty() && limit > 0 {
            let slice = list.run(span.clone(), limit.min(PIECE_RECORDS)).await;
            span.start = slice.next;
            limit -= slice.records;
            take(slice);
        }
        Ok(span.start)
    }
}

/// A sample that is yet to be taken.
pub(crate) struct Sampler<L> {
    list: Arc<L>,
    size: u64,
    seed: u64,
}

impl<L: Drawable> Sampler<L> {
    pub fn new(list: L, size: u64, seed: u64) -> Self {
        // No cursor has more than one record.
        Self { size: list.end().min(size.into()) as u64, list: list.into(), seed }
    }

    /// Where the sample's cursors will end.
    pub fn end(&self) -> Cursor {
        self.size.into()
    }

    /// The most memory that it needs: a reservoir that has doubled, and a tree that may be under half full.
    pub fn bytes(&self) -> usize {
        // More keys than this fit no memory, and would overflow sums of bytes.
        self.size.min(1 << 40) as usize * 5 * size_of::<L::Key>() + self.list.scratch_bytes()
    }

    pub fn take_on_this_thread(self) -> Sample<L> {
        let Ok(sample) = finish(self.take(ThisThread));
        sample
    }

    pub async fn take<R: Runner>(self, runner: R) -> Result<Sample<L>, R::Error> {
        let Self { list, size, seed } = self;
        let draws = Arc::new(Draws { list: list.clone(), seed });
        let mut reservoir = Reservoir { keys: Vec::new(), size, seen: 0, random: Random::new(seed, u64::MAX) };
        let mut chosen = BTreeSet::new();
        let mut next_record = 0;
        let mut next_draw = 0;
        // So draws are used only for half a list or less, where few of them repeat.
        let mut effort = size.saturating_mul(2);
        while (chosen.len() as u64) < size {
            let wanted = effort - reservoir.seen;
            let scan = |slice: Slice<L::Output>| reservoir.offer(slice.records, |index| list.key(&slice.output, index));
            next_record = runner.run(list.clone(), next_record..list.end(), wanted, scan).await?;
            if reservoir.seen < effort {
                chosen.clear();
                for keys in reservoir.keys.chunks(STRETCH) {
                    chosen.extend(keys);
                    pause().await;
                }
                break;
            }
            while next_draw < effort.into()
                && let missing @ 1.. = size - chosen.len() as u64
            {
                let keep = |slice: Slice<Vec<L::Key>>| chosen.extend(slice.output);
                next_draw = runner.run(draws.clone(), next_draw..effort.into(), missing, keep).await?;
            }
            effort = effort.saturating_mul(2);
        }
        drop(reservoir);
        Ok(Sample { list, keys: chosen.into_iter().collect(), end: size.into() })
    }
}

/// A uniform sample of the records that have been offered so far (Vitter's algorithm R).
struct Reservoir<K> {
    keys: Vec<K>,
    size: u64,
    seen: u64,
    random: Random,
}

impl<K> Reservoir<K> {
    fn offer(&mut self, records: u64, key: impl Fn(usize) -> K) {
        for index in 0..records as usize {
            self.seen += 1;
            if self.seen <= self.size {
                self.keys.push(key(index));
            } else if let Some(kept) = self.keys.get_mut(self.random.below(self.seen) as usize) {
                *kept = key(index);
            }
        }
    }
}

/// The draws of a seed that hit, as a list. A cursor is the number of a draw.
struct Draws<L> {
    list: Arc<L>,
    seed: u64,
}

impl<L: Drawable> Divisible for Draws<L> {
    type Output = Vec<L::Key>;

    fn end(&self) -> Cursor {
        u64::MAX.into()
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Vec<L::Key>> {
        let turn = Turn::current();
        let mut hits = Vec::new();
        let mut steps = 0;
        for draw in span.start as u64..span.end as u64 {
            hits.extend(self.list.draw(&mut Random::new(self.seed, draw)));
            steps += 1;
            if hits.len() as u64 == max_records || steps % STRETCH as u64 == 0 && turn.is_over() {
                break;
            }
        }
        Slice { records: hits.len() as u64, output: hits, steps, next: span.start + Cursor::from(steps) }
    }
}

/// A sample, which is itself a list. A cursor is an index into it, and those past a short one's last hold nothing.
pub(crate) struct Sample<L: Drawable> {
    list: Arc<L>,
    keys: Vec<L::Key>,
    end: Cursor,
}

impl<L: Drawable> Divisible for Sample<L> {
    type Output = L::Output;

    fn end(&self) -> Cursor {
        self.end
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<L::Output> {
        let index = |cursor: Cursor| cursor.min(self.keys.len() as Cursor) as usize;
        let wanted = &self.keys[index(span.start)..index(span.end)];
        let records = max_records.min(wanted.len() as u64);
        let next = if records < wanted.len() as u64 { span.start + Cursor::from(records) } else { span.end };
        let steps = (next - span.start) as u64;
        Slice { output: self.list.output(&wanted[..records as usize]), records, steps, next }
    }
}
