//! Counts whose units have numbers. They are worked in a shuffled order, so any range of cursors is a fair sample:
//! progress is steady, and a shard is simply a range, however many shards there are.

use std::ops::Range;

use super::{Cursor, Divisible, Scratches, Shard, Shuffle, Slice, Turns};

/// A count that is the sum of its numbered units. A unit is never divided, but may pause.
pub(crate) trait Units: Send + Sync + 'static {
    /// Memory that one unit after another may use.
    type Scratch: Default + Send;

    /// The units are numbered from 0 up to this.
    fn end(&self) -> u64;

    /// The most memory that this and the work on one unit take.
    fn scratch_bytes(&self) -> usize;

    /// See [`Divisible::turns_per_slice`].
    fn turns_per_slice(&self) -> u32;

    fn count(&self, unit: u64, scratch: &mut Self::Scratch) -> impl Future<Output = u64> + Send;
}

/// The sum over all units, or over a shard's.
pub(crate) struct Count<U: Units> {
    units: U,
    order: Shuffle,
    /// The shard's part of the order.
    span: Range<Cursor>,
    scratches: Scratches<U::Scratch>,
}

impl<U: Units> Count<U> {
    pub fn new(units: U, shard: Shard) -> Self {
        let span = shard.span(units.end().into());
        Self { order: Shuffle::new(units.end()), units, span, scratches: Scratches::default() }
    }
}

impl<U: Units> Divisible for Count<U> {
    type Output = u64;

    /// An empty shard has one cursor all the same, so that it has a slice to report.
    fn end(&self) -> Cursor {
        (self.span.end - self.span.start).max(1)
    }

    fn scratch_bytes(&self) -> usize {
        self.units.scratch_bytes()
    }

    fn turns_per_slice(&self) -> u32 {
        self.units.turns_per_slice()
    }

    fn is_shuffled(&self) -> bool {
        true
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<u64> {
        let mut scratch = self.scratches.take();
        let mut slice = Slice { output: 0u64, records: 0, steps: 0, next: span.start };
        let mut turns = Turns::new(self.turns_per_slice());
        while slice.next < span.end {
            let index = self.span.start + slice.next;
            if index < self.span.end {
                let unit = self.order.get(index as u64);
                slice.output = slice.output.strict_add(self.units.count(unit, &mut scratch).await);
            }
            slice.next += 1;
            slice.steps += 1;
            if slice.next < span.end && turns.are_over().await {
                break;
            }
        }
        self.scratches.put_back(scratch);
        slice
    }
}

#[cfg(test)]
mod tests {
    use std::{
        pin::pin,
        task::{Context, Poll, Waker},
        time::{Duration, Instant},
    };

    use super::*;
    use crate::work::{Turn, pause, with_deadline};

    /// Each unit uses up its turn and pauses, so it ends at the start of a fresh one.
    struct Pausing;

    impl Units for Pausing {
        type Scratch = ();

        fn end(&self) -> u64 {
            100
        }

        fn scratch_bytes(&self) -> usize {
            0
        }

        fn turns_per_slice(&self) -> u32 {
            3
        }

        async fn count(&self, _: u64, (): &mut ()) -> u64 {
            while !Turn::current().is_over() {}
            pause().await;
            1
        }
    }

    /// Otherwise the first slice would take the whole count, on one thread and with no report.
    #[test]
    fn a_slice_ends_though_its_units_pause_by_themselves() {
        let count = Count::new(Pausing, Shard::WHOLE);
        let mut run = pin!(count.run(0..count.end(), u64::MAX));
        let slice = loop {
            let turn = || run.as_mut().poll(&mut Context::from_waker(Waker::noop()));
            if let Poll::Ready(slice) = with_deadline(Instant::now() + Duration::from_millis(3), turn) {
                break slice;
            }
        };
        assert_eq!((slice.output, slice.next), (3, 3));
    }
}
