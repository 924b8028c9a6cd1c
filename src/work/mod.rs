//! How a long job divides, so that it can take turns, shard and resume.
//!
//! Every job is a numbered line of *places*. A list's places follow the order of its records, and a
//! count is a sum over its places. Any range of places can be worked by itself, on any machine, so a
//! shard is a range and a resume token is a place.

mod pace;
mod shard;
pub(crate) mod tree;

use std::ops::Range;

pub use pace::finish;
pub(crate) use pace::{Turn, pause, with_deadline};
pub use shard::{Shard, ShardError};

/// The most output that a worker asks of one slice. Messages of about this size travel fastest.
pub(crate) const SLICE_BYTES: usize = 512 * 1024;

/// A position in a job's order.
pub type Place = u128;

/// What a job made of the first part of a range.
#[derive(Debug)]
pub struct Slice<T> {
    /// The records or the sum.
    pub output: T,
    /// The number of records in the output.
    pub records: u64,
    /// The effort spent, in the steps of [`Job::reach`].
    pub steps: u64,
    /// The first place not yet worked.
    pub next: Place,
}

impl<T> Slice<T> {
    /// The same slice with its output in another form.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Slice<U> {
        Slice { output: convert(self.output), records: self.records, steps: self.steps, next: self.next }
    }
}

/// A list or a count that can be worked piece by piece, from any thread.
pub trait Job: Send + Sync + 'static {
    /// What a range of places yields.
    type Output: Send + 'static;

    /// The number of places.
    fn places(&self) -> Place;

    /// The memory that the job keeps for each run that goes on at one time, besides the output.
    fn scratch_bytes(&self) -> usize {
        0
    }

    /// Where about `steps` steps of effort from `from` lead. It is past `from`, and may be past the end.
    fn reach(&self, from: Place, steps: u64) -> Place {
        from + Place::from(steps)
    }

    /// Works from the start of `span`, and stops early at `max_records` or when a worker's turn is up.
    /// It always advances, so `max_records` must be at least 1. [`finish`] runs the future.
    fn run(&self, span: Range<Place>, max_records: u64) -> impl Future<Output = Slice<Self::Output>> + Send;

    /// The whole job's output, made on this thread.
    fn whole(&self) -> Self::Output {
        finish(self.run(0..self.places(), u64::MAX)).output
    }

    /// The whole job's output in pieces of at most `max_records`, made on this thread as they are taken.
    fn pieces(&self, max_records: u64) -> impl Iterator<Item = Self::Output> {
        let mut rest = 0..self.places();
        std::iter::from_fn(move || {
            let slice = (!rest.is_empty()).then(|| finish(self.run(rest.clone(), max_records.max(1))))?;
            rest.start = slice.next;
            Some(slice.output)
        })
    }
}
