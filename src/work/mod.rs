//! How long work divides, so that it can share a thread, be sharded and be resumed.
//!
//! The work is laid out along a line of numbers, its *cursors*. In a list they follow the order of the records,
//! and most hold none. A count is a sum over them. Any range of cursors can be worked by itself, on any
//! machine, so a list's shard is a range, and a resume token holds a cursor.

pub(crate) mod job;
mod pace;
mod sample;
mod scratches;
mod search;
mod shard;
mod shuffle;
mod table;
pub(crate) mod tree;
pub(crate) mod units;

use std::ops::Range;

pub use job::{Job, ListJob};
pub(crate) use pace::{Turn, Turns, finish, pause, with_deadline};
pub(crate) use sample::{Drawable, Random, Runner, SAMPLE_PLAN, Sampler};
use scratches::Scratches;
pub use search::Resources;
pub(crate) use search::{Host, Latest, Memory, NoRoom, Search, Task};
pub(crate) use shard::part;
pub use shard::{Shard, ShardError};
pub(crate) use shuffle::{Shuffle, coprime_from};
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

/// A list or a count that can be worked range by range, from any thread. Users see it only as a
/// [`Job`].
pub trait Divisible: Send + Sync + 'static {
    /// What a range yields.
    type Output: Send + 'static;

    /// Where the line ends. It begins at 0.
    fn end(&self) -> Cursor;

    /// The most memory that the work takes with one run under way, besides that run's output and any tables.
    /// Each further run takes at most as much again. A thread also keeps up to 1 MiB between runs.
    fn scratch_bytes(&self) -> usize {
        0
    }

    /// The turns that a slice may take, with pauses between them. Where single steps can outlast a turn, slices of
    /// one turn differ so much that threads would wait for the slowest.
    fn turns_per_slice(&self) -> u32 {
        1
    }

    /// Whether any range of cursors is a fair sample of the whole.
    fn is_shuffled(&self) -> bool {
        false
    }

    /// Where about `steps` steps of effort from `from` lead. It is past `from`, and may be past the end.
    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        from + Cursor::from(steps)
    }

    /// Works from the start of `span`, and stops early at `max_records` or when a worker's turn is up.
    /// It always advances, so `max_records` must be at least 1.
    fn run(&self, span: Range<Cursor>, max_records: u64) -> impl Future<Output = Slice<Self::Output>> + Send;
}
