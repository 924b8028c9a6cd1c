//! How long work divides, so that it can take turns, shard and resume.
//!
//! A long list or count is laid along a line of numbers, and a *cursor* is one of those numbers. A list's
//! records lie along the line in order, and a count is a sum over it. Any range of the line can be worked
//! by itself, on any machine. So a list's shard is a range, and a resume token holds a cursor.

mod pace;
mod shard;
mod table;
pub(crate) mod tree;

use std::ops::Range;

pub use pace::finish;
pub(crate) use pace::{Turn, pause, with_deadline};
pub use shard::{Shard, ShardError};
pub(crate) use table::{Table, TableKey};

/// The most output that a worker asks of one slice. Messages of about this size travel fastest.
pub(crate) const SLICE_BYTES: usize = 512 * 1024;

/// A position on a job's line.
pub type Cursor = u128;

/// What a job made of the first part of a range.
#[derive(Debug)]
pub struct Slice<T> {
    /// The records or the sum.
    pub output: T,
    /// The number of records in the output.
    pub records: u64,
    /// The effort spent, in the steps of [`Divisible::reach`].
    pub steps: u64,
    /// Where the rest of the range begins.
    pub next: Cursor,
}

impl<T> Slice<T> {
    /// The same slice with its output in another form.
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Slice<U> {
        Slice { output: convert(self.output), records: self.records, steps: self.steps, next: self.next }
    }
}

/// A list or a count that can be worked range by range, from any thread. Users see it only as a [`Job`].
pub trait Divisible: Send + Sync + 'static {
    /// What a range yields.
    type Output: Send + 'static;

    /// Where the line ends. It begins at 0.
    fn end(&self) -> Cursor;

    /// The memory that each run under way takes, besides its output.
    fn scratch_bytes(&self) -> usize {
        0
    }

    /// Where about `steps` steps of effort from `from` lead. It is past `from`, and may be past the end.
    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        from + Cursor::from(steps)
    }

    /// Works from the start of `span`, and stops early at `max_records` or when a worker's turn is up.
    /// It always advances, so `max_records` must be at least 1.
    fn run(&self, span: Range<Cursor>, max_records: u64) -> impl Future<Output = Slice<Self::Output>> + Send;
}

/// A list or a count that is ready to run on the calling thread.
pub trait Job: Send + Sync + 'static {
    /// A count's sum, or some of a list's records.
    type Output: Send + 'static;

    /// Runs the whole job.
    fn whole(&self) -> Self::Output;

    /// Runs the job in pieces of at most `max_records`, each made when it is taken.
    fn pieces(&self, max_records: u64) -> impl Iterator<Item = Self::Output>;
}

impl<D: Divisible> Job for D {
    type Output = D::Output;

    fn whole(&self) -> D::Output {
        finish(self.run(0..self.end(), u64::MAX)).output
    }

    fn pieces(&self, max_records: u64) -> impl Iterator<Item = D::Output> {
        let mut rest = 0..self.end();
        std::iter::from_fn(move || {
            let slice = (!rest.is_empty()).then(|| finish(self.run(rest.clone(), max_records.max(1))))?;
            rest.start = slice.next;
            Some(slice.output)
        })
    }
}
