//! Divisible work as a user of the library sees it: run on the calling thread, with no cursors.

use std::borrow::Borrow;

use super::{Divisible, Shard, finish};

/// A list or a count that is ready to run on the calling thread.
///
/// A list's job gives its records in packed form, which is the fastest way to take millions of them. Each
/// list also has an iterator of typed records, such as [`Board::solutions`](crate::queens::Board::solutions).
pub trait Job: Send + Sync + 'static {
    /// A count's sum, or some of a list's records.
    type Output: Send + 'static;

    /// Runs the whole job.
    fn whole(&self) -> Self::Output;

    /// Runs the job in pieces of at most `max_records`, each made when it is taken. A count is one piece.
    fn pieces(&self, max_records: u64) -> impl Iterator<Item = Self::Output>;
}

/// A [`Job`] whose output is a list of records.
pub trait ListJob: Job {
    /// One contiguous part of the list: the same records that a worker gives for this shard. Shards 0 to
    /// `count - 1`, one after another, make the whole list.
    ///
    /// ```
    /// use puzzled::{Job, ListJob, Shard, queens::Board};
    ///
    /// let board = Board::free(8)?;
    /// let parts = Shard::all(3).map(|shard| board.list().shard(shard).whole());
    /// assert_eq!(parts.collect::<Vec<_>>().concat(), board.list().whole());
    /// # Ok::<(), puzzled::queens::Error>(())
    /// ```
    fn shard(self, shard: Shard) -> impl Job<Output = Self::Output>;
}

/// A count, whose sum `answer` turns into what the user asked for.
pub(crate) struct Counted<D, T> {
    pub count: D,
    pub answer: fn(u64) -> T,
}

impl<D: Divisible<Output = u64>, T: Send + 'static> Job for Counted<D, T> {
    type Output = T;

    fn whole(&self) -> T {
        (self.answer)(whole(&self.count, Shard::WHOLE))
    }

    fn pieces(&self, _: u64) -> impl Iterator<Item = T> {
        std::iter::once_with(|| self.whole())
    }
}

/// A list, whole.
pub(crate) struct Listed<D>(pub D);

impl<D: Divisible> Job for Listed<D> {
    type Output = D::Output;

    fn whole(&self) -> D::Output {
        whole(&self.0, Shard::WHOLE)
    }

    fn pieces(&self, max_records: u64) -> impl Iterator<Item = D::Output> {
        pieces::<D>(&self.0, Shard::WHOLE, move || max_records)
    }
}

impl<D: Divisible> ListJob for Listed<D> {
    fn shard(self, shard: Shard) -> impl Job<Output = D::Output> {
        Part(self.0, shard)
    }
}

/// One shard of a list.
pub(crate) struct Part<D>(pub D, pub Shard);

impl<D: Divisible> Job for Part<D> {
    type Output = D::Output;

    fn whole(&self) -> D::Output {
        whole(&self.0, self.1)
    }

    fn pieces(&self, max_records: u64) -> impl Iterator<Item = D::Output> {
        pieces::<D>(&self.0, self.1, move || max_records)
    }
}

/// Makes a public type that is a [`Divisible`] list a [`ListJob`] too. A blanket implementation would show
/// `Divisible` in the public documentation.
macro_rules! list_job {
    ($list:ty => $output:ty) => {
        impl $crate::Job for $list {
            type Output = $output;

            fn whole(&self) -> $output {
                $crate::work::job::whole(self, $crate::Shard::WHOLE)
            }

            fn pieces(&self, max_records: u64) -> impl Iterator<Item = $output> {
                $crate::work::job::pieces::<Self>(self, $crate::Shard::WHOLE, move || max_records)
            }
        }

        impl $crate::ListJob for $list {
            fn shard(self, shard: $crate::Shard) -> impl $crate::Job<Output = $output> {
                $crate::work::job::Part(self, shard)
            }
        }
    };
}
pub(crate) use list_job;

pub(crate) fn whole<D: Divisible>(work: &D, shard: Shard) -> D::Output {
    finish(work.run(shard.span(work.end()), u64::MAX)).output
}

/// `max_records` gives the size of each piece in turn.
pub(crate) fn pieces<D: Divisible>(
    list: impl Borrow<D>,
    shard: Shard,
    mut max_records: impl FnMut() -> u64,
) -> impl Iterator<Item = D::Output> {
    let mut rest = shard.span(list.borrow().end());
    std::iter::from_fn(move || {
        let slice = (!rest.is_empty()).then(|| finish(list.borrow().run(rest.clone(), max_records().max(1))))?;
        rest.start = slice.next;
        Some(slice.output)
    })
}

/// The pieces behind an iterator of records. They start at one record and double, so that a caller who
/// takes only a few records of a hard search does not wait for thousands.
pub(crate) fn growing_pieces<D: Divisible>(list: D) -> impl Iterator<Item = D::Output> {
    const LARGEST: u64 = 1 << 16;
    let mut next = 1;
    pieces::<D>(list, Shard::WHOLE, move || {
        let size = next;
        next = LARGEST.min(2 * size);
        size
    })
}

/// The records of a list whose output is `record_len` bytes for each, as `read` makes them.
pub(crate) fn records<D: Divisible<Output = Vec<u8>>, T>(
    list: D,
    record_len: usize,
    read: impl Fn(&[u8]) -> T + Copy,
) -> impl Iterator<Item = T> {
    growing_pieces(list).flat_map(move |piece| {
        (0..piece.len() / record_len).map(move |index| read(&piece[index * record_len..][..record_len]))
    })
}
