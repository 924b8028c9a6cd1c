//! Runs calls: admits them, keeps them within the memory budgets, gives their work turns on a rayon pool, and
//! passes results on in order. It knows no puzzle and no gRPC.

mod allocator;
mod budget;
mod cache;
mod call;
mod estimate;
mod pool;
mod reclaim;
mod search;
mod slices;
mod stream;
mod token;

use std::{
    sync::{Arc, Mutex, MutexGuard},
    time::Duration,
};

pub use budget::{Account, Budget, Purpose, Reservation};
pub use call::Call;
pub use estimate::estimate;
pub use reclaim::Resource;
pub use search::PoolHost;
pub use slices::{PoolRunner, Slices};
pub use stream::{Sink, stream};
pub use token::{Fingerprint, Position, TokenError};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use self::{cache::Cache, pool::Pool};

pub const MIB: usize = 1 << 20;

/// Why a call ended without its answer, though its request was valid.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("the worker is running as many jobs as it may")]
    TooManyJobs,
    #[error("the worker's memory for requests and results is all in use")]
    NoBufferMemory,
    #[error("the worker's memory for tables is all in use")]
    NoTableMemory,
    #[error("this needs the worker's {setting} to be at least {needed_mib}, but it is {limit_mib}")]
    NeverFits { setting: &'static str, needed_mib: usize, limit_mib: usize },
    #[error("the system will not start the worker's threads; ask for fewer")]
    NoThreads,
    #[error("the worker is shutting down")]
    Draining,
    #[error("the caller stopped reading")]
    Stalled,
    #[error("the worker is full, and this call was idle, slow or over its share, so it gave way to another")]
    GaveWay,
    #[error("the deadline passed")]
    Deadline,
    #[error("the solver failed; this is a fault in the worker")]
    Panicked,
}

/// How much an engine takes on.
#[derive(Clone, Copy, Debug)]
pub struct Capacity {
    pub threads: usize,
    pub jobs: usize,
    pub buffer_bytes: usize,
    pub table_bytes: usize,
    /// How long a stream waits for its reader.
    pub stall: Duration,
}

pub struct Engine {
    pub capacity: Capacity,
    pub budget: Arc<Budget>,
    pub tables: Cache,
    pub pool: Pool,
    jobs: Arc<Semaphore>,
    cut_off: CancellationToken,
}

impl Engine {
    /// Must be called within a tokio runtime.
    pub fn new(capacity: Capacity) -> Result<Arc<Self>, Error> {
        Ok(Arc::new(Self {
            capacity,
            budget: Budget::new(capacity.buffer_bytes),
            tables: Cache::new(capacity.threads),
            pool: Pool::new(capacity.threads)?,
            jobs: Arc::new(Semaphore::new(capacity.jobs)),
            cut_off: CancellationToken::new(),
        }))
    }

    /// Ends the calls that are still running.
    pub fn cut_off(&self) {
        self.cut_off.cancel();
    }

    pub fn running_jobs(&self) -> usize {
        self.capacity.jobs - self.jobs.available_permits()
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds a lock")
}
