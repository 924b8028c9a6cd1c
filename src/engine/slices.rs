//! Works a range of a job in parallel, and gives the results in order.
//!
//! The first slice takes as much as it can, alone, so a small job costs one turn. Its effort sets the
//! stride of the next ones, of which a few are in flight at a time. Every slice corrects the stride.

use std::{
    collections::VecDeque,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

use super::{
    Call, Reservation, Stop,
    pool::{Start, TURN, Work},
};
use crate::work::{Cursor, Divisible, SLICE_BYTES, Slice};

/// With this many slices in flight at most, a stalled list holds under 16 MiB.
const MOST_BUFFERED: usize = 10;
/// Slices aim below their bounds of time and records, so that few stop short.
const AIM: f64 = 0.75;
/// The weight that earlier slices keep in the stride. One alone says little: its thread may have been put aside.
const MEMORY: f64 = 0.85;

struct InFlight<T> {
    span: Range<Cursor>,
    work: Work<(Slice<T>, Duration)>,
}

pub struct Slices<J: Divisible> {
    call: Call,
    job: Arc<J>,
    /// The places not yet returned.
    rest: Range<Cursor>,
    /// The records that may still be returned.
    limit: u64,
    /// The most records in a slice.
    most: u64,
    /// The memory of a slice. The first one's is the caller's to reserve.
    room: usize,
    /// For the others, as far as there was any to spare.
    rooms: Vec<Reservation>,
    depth: usize,
    stride: Option<u64>,
    /// The steps of recent slices, and how many full slices they came to.
    recent_steps: f64,
    recent_load: f64,
    window: VecDeque<InFlight<J::Output>>,
}

impl<J: Divisible> Slices<J> {
    /// For a job whose output is a sum.
    pub fn of_count(call: Call, job: J, span: Range<Cursor>) -> Self {
        let depth = 2 * call.engine.capacity.threads + 2;
        Self {
            call,
            room: job.scratch_bytes(),
            rooms: Vec::new(),
            job: job.into(),
            rest: span,
            limit: u64::MAX,
            most: u64::MAX,
            depth,
            stride: None,
            recent_steps: 0.0,
            recent_load: 0.0,
            window: VecDeque::new(),
        }
    }

    /// For a job whose records take `record_bytes` of memory each.
    pub fn of_list(call: Call, job: J, span: Range<Cursor>, record_bytes: usize, limit: Option<u64>) -> Self {
        let count = Self::of_count(call, job, span);
        let most = (SLICE_BYTES / record_bytes).max(1) as u64;
        // A growing vector takes up to twice its length.
        Self {
            limit: limit.unwrap_or(u64::MAX),
            most,
            room: 2 * SLICE_BYTES,
            depth: count.depth.min(MOST_BUFFERED),
            ..count
        }
    }

    /// The places not yet returned.
    pub fn rest(&self) -> Range<Cursor> {
        self.rest.clone()
    }

    /// Whether the span or the limit is used up.
    pub fn is_finished(&self) -> bool {
        self.rest.is_empty() || self.limit == 0
    }

    /// The next slice. After the cut-off there is none but [`Stop::Draining`].
    pub async fn next(&mut self) -> Result<Option<Slice<J::Output>>, Stop> {
        while !self.is_finished() {
            self.fill();
            let InFlight { span, work } = self.window.pop_front().expect("a filled window has a slice");
            let (slice, took) = self.call.engine.cut_off.run_until_cancelled(work).await.ok_or(Stop::Draining)??;
            if slice.records > self.limit {
                // It began before the limit was this near. Run again, it stops on the exact record.
                self.window.clear();
                continue;
            }
            self.limit -= slice.records;
            self.rest.start = slice.next;

            let stride = self.adjust_stride(&slice, took);
            if slice.next < span.end && !self.is_finished() {
                if self.job.reach(slice.next, stride * self.depth as u64) < span.end {
                    self.window.clear();
                } else {
                    self.window.push_front(self.start(slice.next..span.end));
                }
            }
            if !self.is_finished() {
                self.fill();
            }
            return Ok(Some(slice));
        }
        Ok(None)
    }

    fn adjust_stride(&mut self, slice: &Slice<J::Output>, took: Duration) -> u64 {
        let load = took.div_duration_f64(TURN).max(slice.records as f64 / self.most as f64) / AIM;
        self.recent_steps = MEMORY * self.recent_steps + slice.steps.max(1) as f64;
        self.recent_load = MEMORY * self.recent_load + load;
        let ideal = (self.recent_steps / self.recent_load) as u64;
        // The first slice may have been short, and more like it share a small job among the threads.
        let stride = ideal.min(self.stride.map_or(slice.steps, |stride| 4 * stride)).clamp(1, u32::MAX.into());
        *self.stride.insert(stride)
    }

    fn fill(&mut self) {
        let Some(stride) = self.stride else {
            return self.window.push_back(self.start(self.rest()));
        };
        while self.window.len() < self.depth {
            let from = self.window.back().map_or(self.rest.start, |last| last.span.end);
            if from == self.rest.end || !self.find_room() {
                return;
            }
            self.window.push_back(self.start(from..self.job.reach(from, stride).min(self.rest.end)));
        }
    }

    /// Whether one more slice may be in flight.
    fn find_room(&mut self) -> bool {
        if self.room > 0 && self.rooms.len() < self.window.len() {
            self.rooms.extend(self.call.engine.memory.spare(self.room));
        }
        self.room == 0 || self.rooms.len() >= self.window.len()
    }

    fn start(&self, span: Range<Cursor>) -> InFlight<J::Output> {
        let (job, most, places) = (self.job.clone(), self.most.min(self.limit), span.clone());
        let start = if self.stride.is_none() { Start::HereIfIdle } else { Start::OnPool };
        let work = self.call.spawn(start, async move {
            let began = Instant::now();
            (job.run(places, most).await, began.elapsed())
        });
        InFlight { span, work }
    }
}
