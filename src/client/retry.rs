//! The one loop that tries a call again, on another worker if there is one, for as long as there is progress.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::{
    Client, Error, Event, Method,
    error::{handshake_error, is_transient, is_unsent},
    pool::{Pool, Worker, lock},
};

const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// Moving to another worker takes less than this.
const REPORT_AFTER: Duration = Duration::from_secs(1);
/// A request that no worker has begun is sent again at once, but not for ever if a peer refuses every stream.
const MAX_RESENDS: u32 = 3;

/// A call that remembers what it has received, so that each attempt asks only for the rest.
pub(super) trait Call {
    type Output;

    fn attempt(&mut self, retry: &mut Retry) -> impl Future<Output = Result<Self::Output, Status>> + Send;
}

/// The state of one call's attempts.
pub(super) struct Retry {
    pool: Arc<Pool>,
    /// The worker of the attempt under way.
    worker: Option<Arc<Worker>>,
    failing_since: Option<Instant>,
    delay: Duration,
}

impl Retry {
    pub fn new(client: &Client) -> Self {
        Self { pool: client.pool.clone(), worker: None, failing_since: None, delay: FIRST_DELAY }
    }

    /// Makes attempts until one succeeds, or another would be of no use.
    pub async fn run<C: Call>(mut self, call: &mut C) -> Result<C::Output, Error> {
        loop {
            let status = match call.attempt(&mut self).await {
                Ok(output) => return Ok(output),
                Err(status) => status,
            };
            self.check_worth_retrying(&status)?;
            self.note_failure(&status);
            if !self.pool.has_healthy_worker() {
                _ = self.pool.resolve().await;
            }
            if !self.pool.has_healthy_worker() {
                tokio::time::sleep(backoff(&mut self.delay, &status)).await;
            }
        }
    }

    /// Sends an attempt's request to the best worker.
    pub async fn send<M: Method>(&mut self, request: &M) -> Result<M::Response, Status> {
        let mut resends = 0;
        loop {
            self.worker = None;
            let worker = self.worker.insert(self.pool.choose(self.failing_since.is_some()).await?);
            match request.clone().send(worker.connection.clone()).await {
                Err(status) if is_unsent(&status) && resends < MAX_RESENDS => resends += 1,
                outcome => return outcome.inspect(|_| worker.has_answered.store(true, Relaxed)),
            }
        }
    }

    /// Gives every call of the client its full time again.
    pub fn note_progress(&mut self) {
        self.failing_since = None;
        self.delay = FIRST_DELAY;
        *lock(&self.pool.last_progress) = Instant::now();
    }

    /// Has the worker of a failed attempt passed over for a while, unless the request was at fault.
    pub fn note_failure(&mut self, status: &Status) {
        let Some(worker) = self.worker.take().filter(|_| is_transient(status)) else { return };
        *lock(&worker.last_failure) = Some(Instant::now());
        let is_lost = status.code() != Code::ResourceExhausted && worker.has_answered.load(Relaxed);
        if let Some(address) = worker.address.filter(|_| is_lost) {
            let reason = Error::from(status.clone()).to_string();
            worker.reported_lost.call_once(|| (self.pool.options.on_event)(Event::WorkerLost { address, reason }));
        }
    }

    fn check_worth_retrying(&mut self, status: &Status) -> Result<(), Error> {
        let address = self.worker.as_ref().and_then(|worker| worker.address);
        if let Some(error) = address.and_then(|address| handshake_error(&address.to_string(), status)) {
            return Err(error);
        }
        let error = Error::from(status.clone());
        if !is_transient(status) {
            return Err(error);
        }
        let reason = address.map_or_else(|| error.to_string(), |address| format!("{address}: {error}"));
        let failing_since = *self.failing_since.get_or_insert_with(Instant::now);
        let failing_for = failing_since.max(*lock(&self.pool.last_progress)).elapsed();
        if failing_for >= self.pool.options.retry_for {
            return Err(Error::Failed(reason));
        }
        if failing_for >= REPORT_AFTER {
            self.pool.reported_retrying.call_once(|| (self.pool.options.on_event)(Event::Retrying { reason }));
        }
        Ok(())
    }
}

/// How long to wait: at least as long as the worker asks, and twice as long each time. The random share keeps
/// clients that failed together from coming back together.
fn backoff(delay: &mut Duration, status: &Status) -> Duration {
    let asked = status.get_details_retry_info().and_then(|info| info.retry_delay).unwrap_or_default();
    let least = asked.max(*delay);
    *delay = LONGEST_DELAY.min(2 * *delay);
    least.mul_f64(1.0 + fastrand::f64() / 2.0)
}

struct Unary<M>(M);

impl<M: Method> Call for Unary<M> {
    type Output = M::Response;

    async fn attempt(&mut self, retry: &mut Retry) -> Result<M::Response, Status> {
        retry.send(&self.0).await.inspect(|_| retry.note_progress())
    }
}

impl Client {
    /// Calls a method that has one answer.
    pub async fn call<M: Method>(&self, request: M) -> Result<M::Response, Error> {
        Retry::new(self).run(&mut Unary(request)).await
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use tonic_types::ErrorDetails;

    use super::*;

    #[test]
    fn waits_differ_and_are_never_shorter_than_the_worker_asks() {
        let asked = 2 * LONGEST_DELAY;
        let busy = Status::with_error_details(Code::ResourceExhausted, "", ErrorDetails::with_retry_info(Some(asked)));
        let mut delay = FIRST_DELAY;
        let waits: HashSet<_> = (0..100).map(|_| backoff(&mut delay, &busy)).collect();
        assert!(waits.len() > 90 && waits.iter().all(|wait| (asked..2 * asked).contains(wait)));
        assert_eq!(delay, LONGEST_DELAY);
    }
}
