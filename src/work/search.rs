//! Work that cannot be divided beforehand, because what it finds decides what it does next.
//!
//! A search takes memory as it goes, spreads tasks over threads, and may end early or fail. It gets its threads and
//! memory from a [`Host`], which is a worker's pool and budget, or the [`Resources`] that a library's user allows.

use std::{
    num::NonZeroUsize,
    pin::Pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
};

use super::finish;

pub(crate) type Task<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// The host has no more memory for a search.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct NoRoom;

/// Gives one search its threads and its memory.
pub(crate) trait Host: Send + Sync {
    /// How many tasks can run at once.
    fn threads(&self) -> usize;

    /// Runs tasks side by side. They stop when what this returns is dropped.
    fn run(&self, tasks: Vec<Task<'static, ()>>) -> Task<'_, ()>;

    /// Adds to the memory that the search holds. It may wait for room.
    fn take(&self, bytes: usize) -> Task<'_, Result<(), NoRoom>>;

    fn give_back(&self, bytes: usize);
}

/// What a solver sees of its host. Clones are the same search.
#[derive(Clone)]
pub(crate) struct Search(pub Arc<dyn Host>);

impl Search {
    pub fn threads(&self) -> usize {
        self.0.threads()
    }

    /// Runs tasks side by side, and gives their results in order. A single task stays on this thread.
    pub async fn run<T: Send + 'static>(
        &self,
        tasks: impl IntoIterator<Item: Future<Output = T> + Send + 'static>,
    ) -> Vec<T> {
        let mut tasks: Vec<_> = tasks.into_iter().collect();
        if tasks.len() == 1 {
            return vec![tasks.remove(0).await];
        }
        let (tasks, results): (Vec<_>, Vec<_>) = tasks.into_iter().map(with_receiver).unzip();
        self.0.run(tasks).await;
        results.into_iter().map(|result| result.recv().expect("the task has run")).collect()
    }

    /// No memory yet.
    pub fn memory(&self) -> Memory {
        Memory { search: self.clone(), bytes: 0 }
    }
}

/// A task of the one type that a host takes, and where its result will be.
fn with_receiver<T: Send + 'static>(
    task: impl Future<Output = T> + Send + 'static,
) -> (Task<'static, ()>, mpsc::Receiver<T>) {
    let (sender, receiver) = mpsc::sync_channel(1);
    (Box::pin(async move { _ = sender.send(task.await) }), receiver)
}

/// Memory that a search holds. It is taken before it is allocated, and given back when this is dropped.
pub(crate) struct Memory {
    search: Search,
    bytes: usize,
}

impl Memory {
    pub async fn add(&mut self, bytes: usize) -> Result<(), NoRoom> {
        if bytes > 0 {
            self.search.0.take(bytes).await?;
            self.bytes += bytes;
        }
        Ok(())
    }

    /// Grows to at least this size.
    pub async fn grow_to(&mut self, bytes: usize) -> Result<(), NoRoom> {
        self.add(bytes.saturating_sub(self.bytes)).await
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.bytes > 0 {
            self.search.0.give_back(self.bytes);
        }
    }
}

/// Where a search leaves its latest progress, for whoever reports it.
#[derive(Clone, Default)]
pub(crate) struct Latest<P>(Arc<Mutex<P>>);

impl<P: Copy> Latest<P> {
    pub fn get(&self) -> P {
        *self.0.lock().expect("no update panics")
    }

    pub fn update(&self, change: impl FnOnce(&mut P)) {
        change(&mut self.0.lock().expect("no update panics"));
    }
}

/// What a search may use. Its answer depends on neither figure, though it may fail for lack of memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resources {
    /// By default only the calling thread works.
    pub threads: NonZeroUsize,
    /// The most memory, in bytes. The default is 1 GiB.
    pub memory: usize,
}

impl Default for Resources {
    fn default() -> Self {
        Self { threads: NonZeroUsize::MIN, memory: 1 << 30 }
    }
}

impl Resources {
    /// Runs a search to its end.
    pub(crate) fn run<T>(self, search: impl AsyncFnOnce(Search) -> T) -> T {
        finish(search(Search(Arc::new(OwnThreads { resources: self, held: AtomicUsize::new(0) }))))
    }
}

struct OwnThreads {
    resources: Resources,
    held: AtomicUsize,
}

impl Host for OwnThreads {
    fn threads(&self) -> usize {
        self.resources.threads.get()
    }

    fn run(&self, tasks: Vec<Task<'static, ()>>) -> Task<'_, ()> {
        let helpers = tasks.len().min(self.threads()).saturating_sub(1);
        let tasks = Mutex::new(tasks.into_iter());
        let next = || tasks.lock().expect("no task runs under the lock").next();
        let work = || std::iter::from_fn(next).for_each(finish);
        std::thread::scope(|scope| {
            for _ in 0..helpers {
                scope.spawn(work);
            }
            work();
        });
        Box::pin(async {})
    }

    fn take(&self, bytes: usize) -> Task<'_, Result<(), NoRoom>> {
        let within = |held: usize| held.checked_add(bytes).filter(|&held| held <= self.resources.memory);
        Box::pin(std::future::ready(self.held.try_update(Relaxed, Relaxed, within).map(drop).or(Err(NoRoom))))
    }

    fn give_back(&self, bytes: usize) {
        self.held.fetch_sub(bytes, Relaxed);
    }
}
