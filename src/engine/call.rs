//! One admitted call.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::{sync::OwnedSemaphorePermit, time::Instant};

use super::{
    Engine, Reservation, Stop,
    pool::{Account, Start, Work},
};

/// After the cut-off, a stream has this long to send what it holds.
const LAST_WORDS: Duration = Duration::from_millis(250);

/// A call's right to the pool. Clones are the same call.
#[derive(Clone)]
pub struct Call {
    pub(super) engine: Arc<Engine>,
    account: Arc<Account>,
    /// Its share of the limit on jobs.
    permit: Option<Arc<OwnedSemaphorePermit>>,
    deadline: Option<Instant>,
}

impl Call {
    pub(super) fn new(engine: Arc<Engine>, permit: Option<OwnedSemaphorePermit>, deadline: Option<Instant>) -> Self {
        Self { engine, account: Arc::default(), permit: permit.map(Arc::new), deadline }
    }

    pub fn reserve(&self, bytes: usize) -> Result<Reservation, Stop> {
        self.engine.reserve(bytes)
    }

    pub(super) fn spawn<T: Send + 'static>(
        &self,
        start: Start,
        work: impl Future<Output = T> + Send + 'static,
    ) -> Work<T> {
        // The permit is given up before the result is seen, so a caller's next call finds it free.
        let permit = self.permit.clone();
        self.engine.pool.spawn(&self.account, start, work.inspect(move |_| drop(permit)))
    }

    /// Starts work on the pool that goes on to its end.
    pub fn detach(&self, work: impl Future<Output = ()> + Send + 'static) {
        if let Work::Right(task) = self.spawn(Start::OnPool, work) {
            task.detach();
        }
    }

    /// Runs work in turns. It stops when this future is dropped, and at the deadline or the cut-off.
    pub async fn run<T, E>(&self, work: impl Future<Output = Result<T, E>> + Send + 'static) -> Result<T, E>
    where
        T: Send + 'static,
        E: From<Stop> + Send + 'static,
    {
        self.guard(async {
            let work = self.spawn(Start::HereIfIdle, work);
            // No timer of ours is polled during a turn on this thread, and the transport's must not come first.
            if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Err(Stop::Deadline.into());
            }
            work.await?
        })
        .await
    }

    /// Drops `work` at the deadline, or soon after the cut-off.
    pub(super) async fn guard<T, E: From<Stop>>(&self, work: impl Future<Output = Result<T, E>>) -> Result<T, E> {
        let deadline = async {
            match self.deadline {
                Some(deadline) => tokio::time::sleep_until(deadline).await,
                None => std::future::pending().await,
            }
        };
        let cut_off = async {
            self.engine.cut_off.cancelled().await;
            tokio::time::sleep(LAST_WORDS).await;
        };
        tokio::select! {
            biased;
            () = deadline => Err(Stop::Deadline.into()),
            () = cut_off => Err(Stop::Draining.into()),
            outcome = work => outcome,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::{Capacity, MIB};

    #[tokio::test]
    async fn a_deadline_that_passes_during_a_turn_on_this_thread_is_reported_at_once() {
        let engine = Engine::new(Capacity { threads: 1, jobs: 1, buffer_bytes: MIB, stall: Duration::MAX });
        let wait = Duration::from_millis(20);
        let call = engine.admit(Some(Instant::now() + wait)).unwrap();
        let overrun = async move {
            std::thread::sleep(wait);
            std::future::pending::<Result<(), Stop>>().await
        };
        assert_eq!(call.run(overrun).now_or_never(), Some(Err(Stop::Deadline)));
    }
}
