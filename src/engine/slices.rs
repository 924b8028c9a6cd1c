//! Works a range of a job in parallel, and gives the results in order.
//!
//! Unless a stride is given, the first slice takes as much as it can, alone, so a small job costs one turn. Its
//! effort sets the stride of the next ones, of which a few are in flight at a time. Every slice corrects it.

use std::{
    collections::VecDeque,
    ops::Range,
    pin::pin,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Call, Error, Purpose, Reservation, Sink,
    pool::{TURN, Work},
    reclaim::GRACE,
};
use crate::work::{Cursor, Divisible, Runner, SLICE_BYTES, Slice, pause};

/// With this many slices in flight at most, a list holds under 16 MiB.
const MOST_BUFFERED: usize = 10;
/// The output of a slice when memory is short, or the reader slow.
const SMALL_SLICE_BYTES: usize = SLICE_BYTES / 8;
/// Slices aim below their bounds of time and records, so that few stop short.
const AIM: f64 = 0.75;
/// The weight that earlier slices keep in the stride. One alone says little: its thread may have been put aside.
const SMOOTHING: f64 = 0.85;

struct InFlight<T> {
    span: Range<Cursor>,
    /// The records that its memory has room for.
    room: u64,
    memory: Reservation,
    work: Work<(Slice<T>, Duration)>,
}

pub struct Slices<J: Divisible> {
    call: Call,
    job: Arc<J>,
    /// What has not been returned yet.
    rest: Range<Cursor>,
    /// The records that may still be returned.
    limit: u64,
    /// The memory of one record. A count has none.
    record_bytes: Option<usize>,
    /// For the slices beyond the first, whose scratch is the caller's to reserve.
    scratch: Reservation,
    depth: usize,
    is_reader_slow: bool,
    stride: Option<u64>,
    /// The steps of recent slices, and how many full slices they came to.
    recent_steps: f64,
    recent_load: f64,
    window: VecDeque<InFlight<J::Output>>,
}

impl<J: Divisible> Slices<J> {
    /// For a job whose output is a sum.
    pub fn of_count(call: Call, job: Arc<J>, span: Range<Cursor>) -> Self {
        Self {
            job,
            rest: span,
            limit: u64::MAX,
            record_bytes: None,
            scratch: call.account.reservation(),
            depth: 2 * call.engine.capacity.threads + 2,
            is_reader_slow: false,
            stride: None,
            recent_steps: 0.0,
            recent_load: 0.0,
            window: VecDeque::new(),
            call,
        }
    }

    /// For a job whose records take `record_bytes` of memory each.
    pub fn of_list(call: Call, job: Arc<J>, span: Range<Cursor>, record_bytes: usize, limit: Option<u64>) -> Self {
        let count = Self::of_count(call, job, span);
        let depth = count.depth.min(MOST_BUFFERED);
        Self { limit: limit.unwrap_or(u64::MAX), record_bytes: Some(record_bytes), depth, ..count }
    }

    /// Starts with slices of so many steps on all threads, and not with one that takes as much as it can.
    pub fn with_stride(self, steps: u64) -> Self {
        Self { stride: Some(steps), ..self }
    }

    /// What has not been returned yet.
    pub fn rest(&self) -> Range<Cursor> {
        self.rest.clone()
    }

    /// Whether the span or the limit is used up.
    pub fn is_finished(&self) -> bool {
        self.rest.is_empty() || self.limit == 0
    }

    /// Waits until a list's reader wants more. What was worked ahead for a slow reader is dropped, and done again later.
    pub async fn wait_for_reader<T>(&mut self, sink: &Sink<T>) -> Result<(), Error> {
        let mut ready = pin!(sink.ready());
        if let Ok(outcome) = tokio::time::timeout(GRACE, &mut ready).await {
            self.is_reader_slow = false;
            return outcome;
        }
        self.is_reader_slow = true;
        self.window.clear();
        self.scratch.set(0);
        ready.await
    }

    /// The next slice, with the memory for its output. After the cut-off there is none but [`Error::Draining`].
    pub async fn next(&mut self) -> Result<Option<(Slice<J::Output>, Reservation)>, Error> {
        while !self.is_finished() {
            self.start_next().await?;
            self.work_ahead();
            let InFlight { span, room, memory, work } = self.window.pop_front().expect("a slice was started");
            let (slice, took) = self.call.engine.cut_off.run_until_cancelled(work).await.ok_or(Error::Draining)??;
            if slice.records > self.limit {
                // It began before the limit was this near. Run again, it stops on the exact record.
                self.window.clear();
                continue;
            }
            self.limit -= slice.records;
            self.rest.start = slice.next;

            let stride = self.adjust_stride(&slice, room, took);
            if slice.next < span.end && !self.is_finished() {
                // The slices in flight are worth keeping only if the gap before them is short.
                let is_gap_short = self.job.reach(slice.next, stride * self.depth as u64) >= span.end;
                match self.spare_memory().filter(|_| is_gap_short && !self.window.is_empty()) {
                    Some(memory) => self.window.push_front(self.start(slice.next..span.end, memory)),
                    None => self.window.clear(),
                }
            }
            if !self.is_finished() {
                self.work_ahead();
            }
            return Ok(Some((slice, memory)));
        }
        Ok(None)
    }

    fn adjust_stride(&mut self, slice: &Slice<J::Output>, room: u64, took: Duration) -> u64 {
        let load =
            took.div_duration_f64(TURN * self.job.turns_per_slice()).max(slice.records as f64 / room as f64) / AIM;
        self.recent_steps = SMOOTHING * self.recent_steps + slice.steps.max(1) as f64;
        self.recent_load = SMOOTHING * self.recent_load + load;
        let ideal = (self.recent_steps / self.recent_load) as u64;
        // The first slice may have been short, and more like it share a small job among the threads.
        let stride = ideal.min(self.stride.map_or(slice.steps, |stride| 4 * stride)).clamp(1, u32::MAX.into());
        *self.stride.insert(stride)
    }

    /// Where a slice that begins here should end.
    fn reach(&self, from: Cursor) -> Cursor {
        self.stride.map_or(self.rest.end, |stride| self.job.reach(from, stride).min(self.rest.end))
    }

    /// Starts the slice that is needed next, unless it is under way. Only this one may wait for its memory.
    pub async fn start_next(&mut self) -> Result<(), Error> {
        if self.is_finished() || !self.window.is_empty() {
            return Ok(());
        }
        let mut memory = self.spare_memory().unwrap_or_else(|| self.call.account.reservation());
        memory.grow_to(self.record_bytes.map_or(0, |_| 2 * SMALL_SLICE_BYTES), Purpose::Work).await?;
        self.window.push_back(self.start(self.rest.start..self.reach(self.rest.start), memory));
        Ok(())
    }

    fn work_ahead(&mut self) {
        while self.stride.is_some() && !self.is_reader_slow && self.window.len() < self.depth {
            let from = self.window.back().map_or(self.rest.start, |last| last.span.end);
            let scratch_bytes = self.window.len() * self.job.scratch_bytes();
            if from == self.rest.end || !self.scratch.try_grow_to(scratch_bytes, Purpose::WorkingAhead) {
                return;
            }
            let Some(memory) = self.spare_memory() else { return };
            self.window.push_back(self.start(from..self.reach(from), memory));
        }
    }

    /// Memory for a slice's output, if there is any to spare. Records exist twice while they are encoded.
    fn spare_memory(&self) -> Option<Reservation> {
        let mut memory = self.call.account.reservation();
        let is_granted = self.record_bytes.is_none()
            || !self.is_reader_slow && memory.try_grow_to(2 * SLICE_BYTES, Purpose::LargeResponses)
            || memory.try_grow_to(2 * SMALL_SLICE_BYTES, Purpose::WorkingAhead);
        is_granted.then_some(memory)
    }

    fn start(&self, span: Range<Cursor>, memory: Reservation) -> InFlight<J::Output> {
        let room = self.record_bytes.map_or(u64::MAX, |bytes| (memory.bytes() / 2 / bytes).max(1) as u64);
        let max_records = room.min(self.limit);
        let job = self.job.clone();
        let range = span.clone();
        let work = self.call.spawn(async move {
            let began = Instant::now();
            (job.run(range, max_records).await, began.elapsed())
        });
        InFlight { span, room, memory, work }
    }
}

/// Runs lists for work that is itself on the pool.
pub struct PoolRunner {
    pub call: Call,
    /// The most memory that a record of any of the lists takes.
    pub record_bytes: usize,
}

impl Runner for PoolRunner {
    type Error = Error;

    async fn run<J: Divisible>(
        &self,
        list: Arc<J>,
        span: Range<Cursor>,
        limit: u64,
        mut take: impl FnMut(Slice<J::Output>) + Send,
    ) -> Result<Cursor, Error> {
        let mut slices = Slices::of_list(self.call.clone(), list, span, self.record_bytes, Some(limit));
        while let Some((slice, _memory)) = slices.next().await? {
            take(slice);
            pause().await;
        }
        Ok(slices.rest().start)
    }
}
