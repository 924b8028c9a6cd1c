//! One call: its admission, its turns on the pool, and the ways in which it is stopped.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{sync::OwnedSemaphorePermit, time::Instant};

use super::{
    Account, Engine, Error, Resource,
    pool::{TimeUsed, Work},
};

/// After the cut-off, a stream has this long to send what it holds.
const LAST_RESPONSE_TIME: Duration = Duration::from_millis(250);

/// Clones are the same call.
#[derive(Clone)]
pub struct Call {
    pub engine: Arc<Engine>,
    pub account: Arc<Account>,
    time_used: Arc<TimeUsed>,
    job: Option<Arc<JobPermit>>,
    deadline: Option<Instant>,
}

/// A call's share of the limit on jobs.
struct JobPermit {
    account: Arc<Account>,
    _permit: OwnedSemaphorePermit,
}

impl Drop for JobPermit {
    fn drop(&mut self) {
        let mut activity = self.account.activity();
        activity.has_job = false;
        activity.has_tables = false;
        activity.waiting_since = Some(Instant::now());
        activity.waited = Duration::ZERO;
    }
}

impl Call {
    pub fn new(engine: Arc<Engine>, account: Arc<Account>, deadline: Option<Instant>) -> Self {
        Self { engine, account, time_used: Arc::default(), job: None, deadline }
    }

    /// A call for the worker's own work, which takes turns like any other.
    pub(super) fn background(engine: &Arc<Engine>) -> Self {
        Self::new(engine.clone(), engine.budget.internal_account(), None)
    }

    /// The same call, counted as a job until its last clone is dropped and its last work has stopped.
    pub async fn admit(&self) -> Result<Self, Error> {
        let attempt = || self.engine.jobs.clone().try_acquire_owned().map_err(|_| 1);
        self.account.activity().is_starved = false;
        let permit = self.account.wait_for(Resource::Jobs { limit: self.engine.capacity.jobs }, attempt).await?;

        let mut activity = self.account.activity();
        activity.has_job = true;
        activity.waiting_since = None;
        activity.waited = Duration::ZERO;
        let job = JobPermit { account: self.account.clone(), _permit: permit };
        Ok(Self { job: Some(job.into()), ..self.clone() })
    }

    /// Starts work on the pool. It stops when what this returns is dropped.
    pub fn spawn<T: Send + 'static>(&self, work: impl Future<Output = T> + Send + 'static) -> Work<T> {
        // The permit is given up before the result is seen, so a caller's next call finds it free.
        let job = self.job.clone();
        self.engine.pool.spawn(&self.time_used, work.inspect(move |_| drop(job)))
    }

    /// Drops `work` at the deadline, soon after the cut-off, or when the call must give way.
    pub async fn guard<T, E: From<Error>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let deadline = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        let cut_off = async {
            self.engine.cut_off.cancelled().await;
            tokio::time::sleep(LAST_RESPONSE_TIME).await;
        };
        tokio::select! {
            biased;
            () = deadline => Err(Error::Deadline.into()),
            () = cut_off => Err(Error::Draining.into()),
            () = self.account.must_give_way.cancelled() => Err(Error::GaveWay.into()),
            outcome = work => outcome,
        }
    }
}
