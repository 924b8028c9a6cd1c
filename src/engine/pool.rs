//! Turns on the rayon pool.
//!
//! Work is a future, and one poll of it is a turn of a few milliseconds. Turns wait here, not in rayon,
//! which has no priorities. A future that waits for a reader or a table holds no thread.

use std::{
    collections::VecDeque,
    panic::AssertUnwindSafe,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use async_task::{Runnable, Task};
use futures_util::FutureExt;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{Error, lock};
use crate::work::with_deadline;

/// Long enough to hide the cost of a switch, short enough that a small call hardly waits.
pub(super) const TURN: Duration = Duration::from_millis(3);
/// A call that has had less time than this is taken for a small one.
const SMALL_CALL_NANOS: u64 = 5_000_000;
/// How far small calls may run ahead of large ones before the two share the pool.
const HEAD_START_NANOS: i64 = 20_000_000;

/// The time that a call's work has had.
#[derive(Default)]
pub struct TimeUsed {
    nanos: AtomicU64,
}

/// Work on the pool. Dropping it cancels its next turn.
pub type Work<T> = Task<Result<T, Error>, Arc<TimeUsed>>;

#[derive(Default)]
struct Queues {
    small: VecDeque<Runnable<Arc<TimeUsed>>>,
    large: VecDeque<Runnable<Arc<TimeUsed>>>,
    /// How much more time small calls have had of late than large ones.
    lead: i64,
    busy: Duration,
}

struct Shared {
    threads: ThreadPool,
    queues: Mutex<Queues>,
    runtime: tokio::runtime::Handle,
}

pub struct Pool(Arc<Shared>);

impl Pool {
    pub(super) fn new(size: usize) -> Result<Self, Error> {
        let threads = ThreadPoolBuilder::new().num_threads(size).thread_name(|index| format!("pool-{index}")).build();
        let threads = threads.map_err(|_| Error::NoThreads)?;
        Ok(Self(Arc::new(Shared { threads, queues: Mutex::default(), runtime: tokio::runtime::Handle::current() })))
    }

    pub(super) fn spawn<T: Send + 'static>(
        &self,
        time_used: &Arc<TimeUsed>,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Work<T> {
        let work = AssertUnwindSafe(work).catch_unwind().map(|outcome| outcome.map_err(|_| Error::Panicked));
        let shared = self.0.clone();
        let builder = async_task::Builder::new().metadata(time_used.clone());
        let (turn, task) = builder.spawn(|_| work, move |turn| shared.enqueue(turn));
        turn.schedule();
        task
    }

    /// The turns that wait for a thread.
    pub fn waiting(&self) -> usize {
        let queues = lock(&self.0.queues);
        queues.small.len() + queues.large.len()
    }

    /// The time spent in turns.
    pub fn busy(&self) -> Duration {
        lock(&self.0.queues).busy
    }
}

impl Shared {
    fn enqueue(self: &Arc<Self>, turn: Runnable<Arc<TimeUsed>>) {
        if turn.metadata().nanos.load(Relaxed) < SMALL_CALL_NANOS {
            lock(&self.queues).small.push_back(turn);
        } else {
            lock(&self.queues).large.push_back(turn);
        }
        // Rayon gets one task for each turn. Which turn a task runs is decided when a thread is free.
        let shared = self.clone();
        self.threads.spawn(move || shared.run_next());
    }

    fn run_next(&self) {
        let mut queues = lock(&self.queues);
        let is_small = !queues.small.is_empty() && (queues.large.is_empty() || queues.lead < HEAD_START_NANOS);
        let turn = if is_small { queues.small.pop_front() } else { queues.large.pop_front() };
        drop(queues);

        let turn = turn.expect("there is a turn for every task");
        let time_used = turn.metadata().clone();
        let _timers = self.runtime.enter();
        let began = Instant::now();
        with_deadline(began + TURN, || turn.run());
        let took = began.elapsed();
        time_used.nanos.fetch_add(took.as_nanos() as u64, Relaxed);

        let mut queues = lock(&self.queues);
        let gain = took.as_nanos() as i64 * if is_small { 1 } else { -1 };
        queues.lead = (queues.lead + gain).clamp(0, 2 * HEAD_START_NANOS);
        queues.busy += took;
    }
}
