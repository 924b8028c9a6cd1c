//! Cooperative scheduling. A long computation is a future that calls [`pause`] now and then. A worker gives
//! it a thread for one *turn*, and a pause yields the thread once that turn is over. Outside a worker there is
//! no deadline, and a pause does nothing.

use std::{
    cell::Cell,
    future::poll_fn,
    pin::pin,
    task::{Context, Poll, Waker},
    time::Instant,
};

thread_local! {
    static DEADLINE: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Runs one turn, which should end soon after `deadline`.
pub(crate) fn with_deadline<T>(deadline: Instant, turn: impl FnOnce() -> T) -> T {
    DEADLINE.set(Some(deadline));
    let outcome = turn();
    DEADLINE.set(None);
    outcome
}

/// The time that a computation has on its thread.
pub(crate) struct Turn(Option<Instant>);

impl Turn {
    pub fn current() -> Self {
        Self(DEADLINE.get())
    }

    pub fn is_over(&self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// The turns that a slice has left.
pub(crate) struct Turns {
    left: u32,
    /// The turn at the last look. The work may have paused since, and be in a fresh one.
    last: Turn,
}

impl Turns {
    pub fn new(turns: u32) -> Self {
        Self { left: turns, last: Turn::current() }
    }

    /// Counts a turn if one has ended since the last look, and pauses if need be, unless that was the last.
    pub async fn are_over(&mut self) -> bool {
        if !self.last.is_over() {
            return false;
        }
        self.left -= 1;
        if self.left > 0 {
            pause().await;
            self.last = Turn::current();
        }
        self.left == 0
    }
}

/// Lets other work run if this thread's turn is over.
pub(crate) async fn pause() {
    let mut must_wait = Turn::current().is_over();
    poll_fn(|context| {
        if !std::mem::take(&mut must_wait) {
            return Poll::Ready(());
        }
        context.waker().wake_by_ref();
        Poll::Pending
    })
    .await
}

/// Runs one of this crate's computations to its end on this thread.
pub(crate) fn finish<T>(computation: impl Future<Output = T>) -> T {
    let mut computation = pin!(computation);
    loop {
        if let Poll::Ready(output) = computation.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}
