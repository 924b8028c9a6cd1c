//! Any puzzle's tables. Each is built once, however many calls wait, and all are kept within a budget.

use std::{
    any::TypeId,
    cmp::Reverse,
    collections::HashMap,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use tokio::sync::{Semaphore, watch};

use super::{Call, Engine, Error, MIB, Purpose, Resource, lock};
use crate::work::{Table, TableKey};

/// A build outlasts its last caller by this long, so that one who tries again at once finds it under way.
const LINGER: Duration = Duration::from_millis(25);

type Id = (TypeId, u32);
type Outcome = Option<Result<Table, Error>>;

fn id<K: TableKey>(key: K) -> Id {
    (TypeId::of::<K>(), key.number())
}

struct Entry {
    outcome: watch::Sender<Outcome>,
    bytes: usize,
    last_used: Instant,
}

impl Entry {
    /// Whether dropping it would free its memory.
    fn is_idle(&self) -> bool {
        self.outcome.is_closed() && matches!(&*self.outcome.borrow(), Some(Ok(table)) if Arc::strong_count(table) == 1)
    }
}

pub struct Cache {
    entries: Mutex<HashMap<Id, Entry>>,
    /// More builds at once than threads would only hold more scratch memory.
    builders: Semaphore,
    builds: AtomicU64,
}

impl Cache {
    pub(super) fn new(threads: usize) -> Self {
        Self { entries: Mutex::default(), builders: Semaphore::new(threads), builds: AtomicU64::new(0) }
    }

    /// The size of the tables kept or being built.
    pub fn bytes(&self) -> usize {
        lock(&self.entries).values().map(|entry| entry.bytes).sum()
    }

    /// How many tables have been built.
    pub fn builds(&self) -> u64 {
        self.builds.load(Relaxed)
    }

    /// The table, if it is built.
    pub fn ready(&self, key: impl TableKey) -> Option<Table> {
        let mut entries = lock(&self.entries);
        let entry = entries.get_mut(&id(key))?;
        entry.last_used = Instant::now();
        entry.outcome.borrow().clone()?.ok()
    }
}

impl Call {
    /// These tables and those that they are built from. It waits for the ones that have yet to be built.
    pub async fn tables<K: TableKey>(&self, wanted: impl IntoIterator<Item = K>) -> Result<Vec<(K, Table)>, Error> {
        let mut keys: Vec<K> = Vec::new();
        for key in wanted.into_iter().flat_map(|key| key.source().into_iter().chain([key])) {
            if keys.iter().all(|known| known.number() != key.number()) {
                keys.push(key);
            }
        }
        self.account.activity().has_tables |= !keys.is_empty();
        match keys.iter().map(|&key| Some((key, self.engine.tables.ready(key)?))).collect() {
            Some(tables) => Ok(tables),
            None => Box::pin(self.wait_for_tables(keys)).await,
        }
    }

    async fn wait_for_tables<K: TableKey>(&self, keys: Vec<K>) -> Result<Vec<(K, Table)>, Error> {
        let needed: usize = keys.iter().map(|key| key.bytes()).sum();
        let limit = self.engine.capacity.table_bytes;
        if needed > limit {
            let needed_mib = needed.div_ceil(MIB);
            return Err(Error::NeverFits { setting: "limits.table_mib", needed_mib, limit_mib: limit / MIB });
        }
        // It cannot be told whose tables are in the way, so each attempt asks one more caller to give way.
        let attempt = || self.engine.subscribe(&keys).ok_or(1);
        let outcomes = self.account.wait_for(Resource::Tables, attempt).await?;
        let mut tables = Vec::new();
        for (key, outcome) in keys.into_iter().zip(outcomes) {
            tables.push((key, built(outcome).await?));
        }
        Ok(tables)
    }
}

async fn built(mut outcome: watch::Receiver<Outcome>) -> Result<Table, Error> {
    let outcome = outcome.wait_for(Option::is_some).await.map_err(|_| Error::Panicked)?;
    outcome.clone().expect("it was waited for")
}

impl Engine {
    /// After a delay, builds tables one at a time, as far as they fit without pushing others out.
    pub fn preload<K: TableKey>(self: &Arc<Self>, keys: Vec<K>, delay: Duration) {
        let call = Call::background(self);
        tokio::spawn(async move {
            tokio::time::sleep(delay).await;
            for key in keys {
                let Engine { tables, capacity, .. } = &*call.engine;
                let unbuilt = key.source().into_iter().chain([key]).filter(|&key| tables.ready(key).is_none());
                if tables.bytes() + unbuilt.map(K::bytes).sum::<usize>() <= capacity.table_bytes {
                    // A call that needs the table will meet the same error, and report it.
                    _ = call.tables([key]).await;
                }
            }
        });
    }

    /// Claims all the tables or none, so that two calls never hold a part of what the other waits for.
    fn subscribe<K: TableKey>(self: &Arc<Self>, keys: &[K]) -> Option<Vec<watch::Receiver<Outcome>>> {
        let mut entries = lock(&self.tables.entries);
        let missing = keys.iter().filter(|&&key| !entries.contains_key(&id(key))).map(|key| key.bytes());
        let mut total: usize = entries.values().map(|entry| entry.bytes).chain(missing).sum();

        // Idle tables make room, the least recently used first.
        let is_wanted = |other: Id| keys.iter().any(|&key| id(key) == other);
        let mut idle: Vec<_> = entries.iter().filter(|&(&id, entry)| entry.is_idle() && !is_wanted(id)).collect();
        idle.sort_by_key(|(_, entry)| Reverse(entry.last_used));
        let mut dropped = Vec::new();
        while total > self.capacity.table_bytes {
            let (&id, oldest) = idle.pop()?;
            total -= oldest.bytes;
            dropped.push(id);
        }
        entries.retain(|id, _| !dropped.contains(id));

        let subscribe = |&key: &K| {
            let source = key.source().map(|source| entries[&id(source)].outcome.subscribe());
            let entry = entries.entry(id(key)).or_insert_with(|| {
                let outcome = watch::Sender::new(None);
                tokio::spawn(self.clone().build(key, source, outcome.clone()));
                Entry { outcome, bytes: key.bytes(), last_used: Instant::now() }
            });
            entry.last_used = Instant::now();
            entry.outcome.subscribe()
        };
        Some(keys.iter().map(subscribe).collect())
    }

    /// A build that nobody waits for is dropped.
    async fn build(
        self: Arc<Self>,
        key: impl TableKey,
        source: Option<watch::Receiver<Outcome>>,
        outcome: watch::Sender<Outcome>,
    ) {
        let building = async {
            let source = match source {
                Some(source) => Some(built(source).await?),
                None => None,
            };
            let _builder = self.tables.builders.acquire().await;
            let call = Call::background(&self);
            let mut scratch = call.account.reservation();
            scratch.grow_to(key.scratch_bytes(), Purpose::Work).await?;
            call.spawn(key.build(source)).await
        };
        let abandoned = async {
            loop {
                outcome.closed().await;
                tokio::time::sleep(LINGER).await;
                let mut entries = lock(&self.tables.entries);
                if outcome.is_closed() {
                    return entries.remove(&id(key));
                }
            }
        };
        let table = tokio::select! {
            biased;
            _ = abandoned => return,
            table = building => table,
        };
        match table {
            Ok(_) => _ = self.tables.builds.fetch_add(1, Relaxed),
            Err(_) => _ = lock(&self.tables.entries).remove(&id(key)),
        }
        outcome.send_replace(Some(table));
    }
}
