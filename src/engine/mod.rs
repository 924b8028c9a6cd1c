//! Runs calls: admits them, gives their work turns on a rayon pool, and passes results on in order.
//! It knows no puzzle and no gRPC.

mod cache;
mod call;
mod memory;
mod pool;
mod slices;
mod stream;
mod token;

use std::{sync::Arc, time::Duration};

pub use cache::Cache;
pub use call::Call;
pub use memory::{MIB, Reservation};
pub use slices::Slices;
pub use stream::{Sink, stream};
pub use token::{Position, Stamp, TokenError};
use tokio::{sync::Semaphore, time::Instant};
use tokio_util::sync::CancellationToken;

use self::{memory::Memory, pool::Pool};

/// Why a call ended without its answer, through no fault of its request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Stop {
    #[error("the worker is running as many jobs as it may")]
    TooManyJobs,
    #[error("the worker's memory for requests and results is all in use")]
    NoBufferMemory,
    #[error("the worker's memory for tables is all in use, or too small for this call")]
    NoTableMemory,
    #[error("the system will not start the worker's threads; ask for fewer")]
    NoThreads,
    #[error("the worker is shutting down")]
    Draining,
    #[error("the caller stopped reading")]
    Stalled,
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
    /// How long a stream waits for its reader.
    pub stall: Duration,
}

/// What an engine is doing.
pub struct Load {
    pub jobs: usize,
    pub waiting_slices: usize,
    pub busy: Duration,
    pub buffer_bytes: usize,
}

pub struct Engine {
    pub capacity: Capacity,
    pool: Pool,
    jobs: Arc<Semaphore>,
    memory: Memory,
    cut_off: CancellationToken,
}

impl Engine {
    /// Must be called within a tokio runtime.
    pub fn new(capacity: Capacity) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            pool: Pool::new(capacity.threads),
            jobs: Arc::new(Semaphore::new(capacity.jobs)),
            memory: Memory::new(capacity.buffer_bytes),
            cut_off: CancellationToken::new(),
        })
    }

    /// Starts the pool's threads now, instead of with the first work that needs them.
    pub fn start_threads(&self) -> Result<(), Stop> {
        self.pool.start_threads()
    }

    /// Lets a call in, or refuses it at once. Its permit is held until its last work has stopped.
    pub fn admit(self: &Arc<Self>, deadline: Option<Instant>) -> Result<Call, Stop> {
        match self.jobs.clone().try_acquire_owned() {
            Ok(permit) => Ok(Call::new(self.clone(), Some(permit), deadline)),
            Err(tokio::sync::TryAcquireError::Closed) => Err(Stop::Draining),
            Err(tokio::sync::TryAcquireError::NoPermits) => Err(Stop::TooManyJobs),
        }
    }

    /// A call for the worker's own work, which takes turns like any other.
    pub fn chore(self: &Arc<Self>) -> Call {
        Call::new(self.clone(), None, None)
    }

    /// Takes a share of the memory for requests and results.
    pub fn reserve(&self, bytes: usize) -> Result<Reservation, Stop> {
        self.memory.reserve(bytes)
    }

    /// Admits no more calls.
    pub fn close(&self) {
        self.jobs.close();
    }

    /// Ends the calls that are still running.
    pub fn cut_off(&self) {
        self.cut_off.cancel();
    }

    pub fn load(&self) -> Load {
        Load {
            jobs: self.capacity.jobs - self.jobs.available_permits(),
            waiting_slices: self.pool.waiting(),
            busy: self.pool.busy(),
            buffer_bytes: self.memory.used(),
        }
    }
}
