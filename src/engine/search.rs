//! A call as the host of a search: its tasks take turns on the pool, and its memory is on the budget.

use std::sync::{Arc, Mutex, OnceLock};

use super::{Call, Error, Purpose, Reservation, lock};
use crate::work::{Host, NoRoom, Search, Task};

pub struct PoolHost {
    call: Call,
    memory: Mutex<Reservation>,
    refusal: OnceLock<Error>,
}

impl PoolHost {
    pub fn new(call: Call) -> Arc<Self> {
        Arc::new(Self { memory: call.account.reservation().into(), call, refusal: OnceLock::new() })
    }

    pub fn search(self: &Arc<Self>) -> Search {
        Search(self.clone())
    }

    /// The memory that the search holds now.
    pub fn bytes(&self) -> usize {
        lock(&self.memory).bytes()
    }

    /// Why the search was told that there is no room. Either it can never fit, or other calls are in its way.
    pub fn refusal(&self) -> Error {
        *self.refusal.get().expect("a search fails for lack of room only when it is told so")
    }

    async fn grow(&self, bytes: usize) -> Result<(), Error> {
        let mut more = self.call.account.reservation();
        if !more.try_grow_to(bytes, Purpose::Search) {
            // No wait can free what this very call holds, so that counts towards what can never fit.
            let check_fit = || self.call.engine.budget.check_fit(self.call.account.held() + bytes, Purpose::Search);
            check_fit()?;
            more.grow_to(bytes, Purpose::Search).await.or_else(|error| check_fit().and(Err(error)))?;
        }
        lock(&self.memory).absorb(more);
        Ok(())
    }
}

impl Host for PoolHost {
    fn threads(&self) -> usize {
        self.call.engine.capacity.threads
    }

    fn run(&self, tasks: Vec<Task<'static, ()>>) -> Task<'_, ()> {
        let running: Vec<_> = tasks.into_iter().map(|task| self.call.spawn(task)).collect();
        Box::pin(async {
            for task in running {
                task.await.expect("a task that panics ends its search");
            }
        })
    }

    fn take(&self, bytes: usize) -> Task<'_, Result<(), NoRoom>> {
        Box::pin(
            async move { self.grow(bytes).await.inspect_err(|&error| _ = self.refusal.set(error)).or(Err(NoRoom)) },
        )
    }

    fn give_back(&self, bytes: usize) {
        let mut memory = lock(&self.memory);
        let rest = memory.bytes() - bytes;
        memory.set(rest);
    }
}
