//! What a call works with: its turns on the pool, and the Klotski tables that it has asked for.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use futures_util::{FutureExt, future::try_join_all};
use tokio::sync::SemaphorePermit;

use super::{Tally, Worker};
use crate::{
    engine::{Cache, Call, Stop},
    klotski::{TableKey, Tables},
    work::{Table, TableKey as _},
};

const ANSWER_TIME: Duration = Duration::from_millis(2);

pub(crate) type TableCache = Cache<TableKey, Table>;

pub(super) struct Context {
    worker: Worker,
    pub call: Call,
    tally: Arc<Tally>,
    /// Ask with [`need`](Self::need) first. A missing table would be built here, outside the budget.
    pub tables: Tables,
    expects_tables: AtomicBool,
}

impl Context {
    pub fn new(worker: Worker, call: Call, tally: Arc<Tally>) -> Self {
        Self { worker, call, tally, tables: Tables::holding([]), expects_tables: false.into() }
    }

    /// The same call, holding no tables yet.
    pub fn fork(&self) -> Self {
        Self::new(self.worker.clone(), self.call.clone(), self.tally.clone())
    }

    pub fn count_records(&self, records: u64) {
        self.tally.records.fetch_add(records, Relaxed);
    }

    pub async fn wait_to_sweep(&self) -> SemaphorePermit<'_> {
        self.worker.sweeps.acquire().await.expect("it is never closed")
    }

    /// Takes a table if it is built, and says whether it was.
    pub fn take_if_built(&self, key: TableKey) -> bool {
        self.tables.has(key) || self.worker.tables.ready(key).map(|table| self.tables.insert(key, table)).is_some()
    }

    /// Waits for a table and the one it is built from.
    pub async fn need(&self, key: TableKey) -> Result<(), Stop> {
        for key in key.source().into_iter().chain([key]) {
            if !self.take_if_built(key) {
                Box::pin(self.load(key)).await?;
            }
        }
        Ok(())
    }

    /// Waits for several tables, which are built side by side.
    pub async fn need_all(&self, keys: impl IntoIterator<Item = TableKey>) -> Result<(), Stop> {
        let mut missing = Vec::new();
        keys.into_iter().for_each(|key| {
            if !missing.contains(&key) && !key.source().into_iter().chain([key]).all(|key| self.take_if_built(key)) {
                missing.push(key);
            }
        });
        if !missing.is_empty() {
            Box::pin(try_join_all(missing.into_iter().map(|key| self.need(key)))).await?;
        }
        Ok(())
    }

    async fn load(&self, key: TableKey) -> Result<(), Stop> {
        let source = key.source().and_then(|source| self.worker.tables.ready(source));
        let table = self.worker.tables.get(key, key.bytes(), key.build(source)).await?;
        self.tables.insert(key, table);
        Ok(())
    }

    /// Has a table built for later calls, once this one's answer has had time to leave.
    pub fn build_later(&self, key: TableKey) {
        self.expects_tables.store(true, Relaxed);
        let worker = self.worker.clone();
        tokio::spawn(tokio::time::sleep(ANSWER_TIME).map(move |()| worker.preload(vec![key])));
    }

    /// Whether this call has done without a table before. Then it is a batch, and better off waiting.
    pub fn expects_tables(&self) -> bool {
        self.expects_tables.load(Relaxed)
    }
}

impl Worker {
    fn chore(&self) -> Context {
        Context::new(self.clone(), self.engine.chore(), Arc::default())
    }

    /// Builds tables in the background, one at a time, as far as they fit without pushing others out.
    pub fn preload(&self, keys: Vec<TableKey>) {
        let worker = self.clone();
        self.engine.chore().detach(async move {
            for key in keys {
                if worker.tables.has_room(key.bytes()) {
                    // A call that needs the table will meet the same error, and report it.
                    _ = worker.chore().need(key).await;
                }
            }
        });
    }
}
