//! Results on their way to a reader.
//!
//! A stream is not polled while its reader is stalled. So the producer is a task of its own, where the
//! timers for deadline, stall and drain keep running.

use std::{panic::AssertUnwindSafe, time::Duration};

use futures_util::{FutureExt, Stream, StreamExt, future, stream};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;

use super::{Call, Stop};

/// Where a producer puts its results.
pub struct Sink<T> {
    sender: mpsc::Sender<T>,
    stall: Duration,
}

impl<T> Sink<T> {
    /// Waits until the reader has taken the result before this one.
    pub async fn send(&self, result: T) -> Result<(), Stop> {
        self.sender.send_timeout(result, self.stall).await.map_err(|_| Stop::Stalled)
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
    E: From<Stop> + Send + 'static,
    F: Future<Output = Result<(), E>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(1);
    let producing = AssertUnwindSafe(produce(Sink { sender, stall: call.engine.capacity.stall })).catch_unwind();
    let mut producing = Box::pin(producing.map(or_panicked));
    // Most small calls end here, and need no task.
    let outcome = match (&mut producing).now_or_never() {
        Some(outcome) => future::ready(outcome).left_future(),
        None => {
            let task = tokio::spawn(async move { call.guard(producing).await });
            AbortOnDropHandle::new(task).map(or_panicked).right_future()
        }
    };
    let failure = stream::once(outcome).filter_map(|outcome| future::ready(outcome.err()));
    ReceiverStream::new(receiver).map(Ok).chain(failure.map(Err))
}

fn or_panicked<E: From<Stop>, Panic>(outcome: Result<Result<(), E>, Panic>) -> Result<(), E> {
    outcome.unwrap_or_else(|_| Err(Stop::Panicked.into()))
}
