//! Results on their way to a reader.
//!
//! A stream is not polled while its reader is stalled. So the producer is a task of its own, where the
//! timers for deadline, stall and drain keep running.

use std::{sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt, future, stream};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;

use super::{Account, Call, Error};

/// Where a producer puts its results.
pub struct Sink<T> {
    sender: mpsc::Sender<T>,
    account: Arc<Account>,
    stall: Duration,
}

impl<T> Sink<T> {
    /// Waits until the reader has taken the last result.
    pub async fn ready(&self) -> Result<(), Error> {
        if self.sender.capacity() == 0 {
            self.account.activity().set_waiting(true);
            let taken = tokio::time::timeout(self.stall, self.sender.reserve()).await;
            taken.ok().and_then(Result::ok).ok_or(Error::Stalled)?;
            self.account.activity().set_waiting(false);
        }
        Ok(())
    }

    pub async fn send(&self, result: T) -> Result<(), Error> {
        self.ready().await?;
        self.sender.try_send(result).map_err(|_| Error::Stalled)
    }
}

/// Runs a producer until it ends or the stream is dropped. Only a producer that returns `Ok` ends the
/// stream without an error.
pub fn stream<T, E, F>(
    call: Call,
    produce: impl FnOnce(Sink<T>) -> F,
) -> impl Stream<Item = Result<T, E>> + Send + 'static
where
    T: Send + 'static,
    E: From<Error> + Send + 'static,
    F: Future<Output = Result<(), E>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(1);
    let producing = produce(Sink { sender, account: call.account.clone(), stall: call.engine.capacity.stall });
    let task = AbortOnDropHandle::new(tokio::spawn(async move { call.guard(producing).await }));
    let failure = stream::once(task)
        .filter_map(|outcome| future::ready(outcome.unwrap_or_else(|_| Err(Error::Panicked.into())).err()));
    ReceiverStream::new(receiver).map(Ok).chain(failure.map(Err))
}
