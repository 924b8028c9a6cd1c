//! Turns on the rayon pool.
//!
//! Work is a future, and one poll of it is a turn of a few milliseconds. Turns wait here, not in rayon,
//! which has no priorities. A future that waits for a reader or a table holds no thread.
//!
//! Waking a thread and being woken by it take longer than most small calls do. So while the pool is idle,
//! work that its caller only waits for has a short first turn on the caller's thread.

use std::{
    collections::VecDeque,
    panic::AssertUnwindSafe,
    sync::{
        Arc, Mutex, MutexGuard, OnceLock,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use async_task::{Runnable, Task};
use futures_util::{
    FutureExt,
    future::{Either, Ready, ready},
};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Stop;
use crate::work::with_deadline;

/// Long enough to hide the cost of a switch, short enough that a small call hardly waits.
pub(super) const TURN: Duration = Duration::from_millis(3);
/// For a turn on the caller's thread, whose other tasks must wait.
const SHORT_TURN: Duration = Duration::from_micros(500);
/// A call that has had less time than this is taken for a small one.
const SMALL_CALL_NANOS: u64 = 5_000_000;
/// How far small calls may run ahead of large ones before the two share the pool.
const HEAD_START_NANOS: i64 = 20_000_000;

/// The time that a call's work has had.
#[derive(Default)]
pub(super) struct Account {
    nanos: AtomicU64,
}

/// Work that has ended, or is on the pool. Dropping it cancels its next turn.
pub(super) type Work<T> = Either<Ready<Result<T, Stop>>, Task<Result<T, Stop>, Arc<Account>>>;

/// Where work has its first turn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    OnPool,
    HereIfIdle,
}

#[derive(Default)]
struct Queues {
    small: VecDeque<Runnable<Arc<Account>>>,
    large: VecDeque<Runnable<Arc<Account>>>,
    running: usize,
    /// How much more time small calls have had of late than large ones.
    lead: i64,
    busy: Duration,
}

impl Queues {
    fn waiting(&self) -> usize {
        self.small.len() + self.large.len()
    }
}

struct Shared {
    size: usize,
    /// Started when first needed. A small command would spend most of its time starting them.
    threads: OnceLock<Option<ThreadPool>>,
    queues: Mutex<Queues>,
    runtime: tokio::runtime::Handle,
}

pub(super) struct Pool(Arc<Shared>);

impl Pool {
    pub fn new(size: usize) -> Self {
        let runtime = tokio::runtime::Handle::current();
        Self(Arc::new(Shared { size, threads: OnceLock::new(), queues: Mutex::default(), runtime }))
    }

    pub fn start_threads(&self) -> Result<(), Stop> {
        self.0.threads().map(drop)
    }

    pub fn spawn<T: Send + 'static>(
        &self,
        account: &Arc<Account>,
        start: Start,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Work<T> {
        let mut work =
            Box::pin(AssertUnwindSafe(work).catch_unwind().map(|outcome| outcome.map_err(|_| Stop::Panicked)));
        if start == Start::HereIfIdle
            && let Some(outcome) = self.0.run_if_idle(account, || (&mut work).now_or_never()).flatten()
        {
            return Either::Left(ready(outcome));
        }
        if let Err(stop) = self.start_threads() {
            return Either::Left(ready(Err(stop)));
        }
        let shared = self.0.clone();
        let (turn, task) =
            async_task::Builder::new().metadata(account.clone()).spawn(|_| work, move |turn| shared.enqueue(turn));
        turn.schedule();
        Either::Right(task)
    }

    pub fn waiting(&self) -> usize {
        self.0.queues().waiting()
    }

    pub fn busy(&self) -> Duration {
        self.0.queues().busy
    }
}

impl Shared {
    fn threads(&self) -> Result<&ThreadPool, Stop> {
        let builder = || ThreadPoolBuilder::new().num_threads(self.size).thread_name(|index| format!("pool-{index}"));
        self.threads.get_or_init(|| builder().build().ok()).as_ref().ok_or(Stop::NoThreads)
    }

    fn queues(&self) -> MutexGuard<'_, Queues> {
        self.queues.lock().expect("nothing panics while it holds the queues")
    }

    fn enqueue(self: &Arc<Self>, turn: Runnable<Arc<Account>>) {
        if turn.metadata().nanos.load(Relaxed) < SMALL_CALL_NANOS {
            self.queues().small.push_back(turn);
        } else {
            self.queues().large.push_back(turn);
        }
        // Rayon gets a ticket for each turn. Which turn it buys is decided when a thread is free.
        let shared = self.clone();
        self.threads().expect("they start before the first turn is queued").spawn(move || shared.run_next());
    }

    fn run_next(&self) {
        let mut queues = self.queues();
        let is_small = !queues.small.is_empty() && (queues.large.is_empty() || queues.lead < HEAD_START_NANOS);
        let turn = if is_small { queues.small.pop_front() } else { queues.large.pop_front() };
        let turn = turn.expect("there is a turn for every ticket");
        self.run(queues, &turn.metadata().clone(), is_small, TURN, || turn.run());
    }

    fn run_if_idle<T>(&self, account: &Account, turn: impl FnOnce() -> T) -> Option<T> {
        let queues = self.queues();
        (queues.waiting() + queues.running == 0).then(|| self.run(queues, account, true, SHORT_TURN, turn))
    }

    fn run<T>(
        &self,
        mut queues: MutexGuard<Queues>,
        account: &Account,
        is_small: bool,
        length: Duration,
        turn: impl FnOnce() -> T,
    ) -> T {
        queues.running += 1;
        drop(queues);

        let (began, _timers) = (Instant::now(), self.runtime.enter());
        let outcome = with_deadline(began + length, turn);
        let took = began.elapsed();
        account.nanos.fetch_add(took.as_nanos() as u64, Relaxed);

        let mut queues = self.queues();
        let gain = took.as_nanos() as i64 * if is_small { 1 } else { -1 };
        queues.lead = (queues.lead + gain).clamp(0, 2 * HEAD_START_NANOS);
        queues.busy += took;
        queues.running -= 1;
        outcome
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, thread};

    use super::*;
    use crate::work::pause;

    #[tokio::test]
    async fn only_an_idle_pool_leaves_work_to_its_caller_and_only_for_a_turn() {
        let (pool, account, here) = (Pool::new(2), Arc::default(), thread::current().id());
        let whereabouts = || pool.spawn(&account, Start::HereIfIdle, async { thread::current().id() });
        assert_eq!(whereabouts().await, Ok(here));
        assert!(pool.0.threads.get().is_none());

        let (release, released) = mpsc::channel();
        let long = pool.spawn(&account, Start::HereIfIdle, async move {
            while thread::current().id() == here {
                pause().await;
            }
            released.recv().unwrap()
        });
        assert_ne!(whereabouts().await.unwrap(), here);
        release.send(()).unwrap();
        assert_eq!(long.await, Ok(()));
    }
}
