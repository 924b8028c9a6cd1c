//! Values that are built once, however many calls wait, and kept within a budget.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{
        Arc, Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use tokio::sync::{Semaphore, watch};

use super::{Engine, Stop, pool::Start};

/// A build outlasts its last caller by this long, so that one who tries again at once finds it under way.
const GRACE: Duration = Duration::from_millis(25);

type Outcome<V> = Option<Result<V, Stop>>;

struct Entry<V> {
    outcome: watch::Sender<Outcome<V>>,
    bytes: usize,
    last_used: Instant,
}

pub struct Cache<K, V> {
    engine: Arc<Engine>,
    pub budget: usize,
    /// Whether a call holds a value, so that dropping it here would free nothing.
    is_in_use: fn(&V) -> bool,
    entries: Mutex<HashMap<K, Entry<V>>>,
    /// More builds at once than threads would only hold more scratch memory.
    builders: Semaphore,
    builds: AtomicU64,
}

impl<K: Copy + Eq + Hash + Send + Sync + 'static, V: Clone + Send + Sync + 'static> Cache<K, V> {
    pub fn new(engine: Arc<Engine>, budget: usize, is_in_use: fn(&V) -> bool) -> Arc<Self> {
        let builders = Semaphore::new(engine.capacity.threads);
        Arc::new(Self { engine, budget, is_in_use, entries: Mutex::default(), builders, builds: AtomicU64::new(0) })
    }

    /// The size of the values kept or being built.
    pub fn bytes(&self) -> usize {
        self.entries().values().map(|entry| entry.bytes).sum()
    }

    /// How many values have been built.
    pub fn builds(&self) -> u64 {
        self.builds.load(Relaxed)
    }

    /// Whether a value of this size fits without pushing another out.
    pub fn has_room(&self, bytes: usize) -> bool {
        self.bytes() + bytes <= self.budget
    }

    /// The value, if it is built.
    pub fn ready(&self, key: K) -> Option<V> {
        let mut entries = self.entries();
        let entry = entries.get_mut(&key)?;
        entry.last_used = Instant::now();
        entry.outcome.borrow().clone()?.ok()
    }

    /// Waits for the value, and has it built if nobody has. A build that nobody waits for is dropped.
    pub async fn get(
        self: &Arc<Self>,
        key: K,
        bytes: usize,
        build: impl Future<Output = V> + Send + 'static,
    ) -> Result<V, Stop> {
        let mut outcome = self.subscribe(key, bytes, build)?;
        let built = outcome.wait_for(Option::is_some).await.map_err(|_| Stop::Panicked)?;
        built.clone().expect("it was waited for")
    }

    fn entries(&self) -> MutexGuard<'_, HashMap<K, Entry<V>>> {
        self.entries.lock().expect("nothing panics while it holds the entries")
    }

    fn subscribe(
        self: &Arc<Self>,
        key: K,
        bytes: usize,
        build: impl Future<Output = V> + Send + 'static,
    ) -> Result<watch::Receiver<Outcome<V>>, Stop> {
        let mut entries = self.entries();
        if let Some(entry) = entries.get_mut(&key) {
            entry.last_used = Instant::now();
            return Ok(entry.outcome.subscribe());
        }
        self.make_room(&mut entries, bytes)?;
        let (outcome, receiver) = watch::channel(None);
        entries.insert(key, Entry { outcome: outcome.clone(), bytes, last_used: Instant::now() });
        tokio::spawn(self.clone().build(key, outcome, build));
        Ok(receiver)
    }

    /// Drops idle values, least recently used first. If that cannot make the room, it drops none.
    fn make_room(&self, entries: &mut HashMap<K, Entry<V>>, bytes: usize) -> Result<(), Stop> {
        let is_idle = |entry: &Entry<V>| {
            entry.outcome.is_closed() && matches!(&*entry.outcome.borrow(), Some(Ok(value)) if !(self.is_in_use)(value))
        };
        let mut idle: Vec<_> = entries.iter().filter(|(_, entry)| is_idle(entry)).collect();
        idle.sort_by_key(|(_, entry)| std::cmp::Reverse(entry.last_used));
        let (mut total, mut dropped) = (entries.values().map(|entry| entry.bytes).sum::<usize>() + bytes, Vec::new());
        while total > self.budget {
            let (&key, oldest) = idle.pop().ok_or(Stop::NoTableMemory)?;
            total -= oldest.bytes;
            dropped.push(key);
        }
        entries.retain(|key, _| !dropped.contains(key));
        Ok(())
    }

    async fn build(
        self: Arc<Self>,
        key: K,
        outcome: watch::Sender<Outcome<V>>,
        build: impl Future<Output = V> + Send + 'static,
    ) {
        let building = async {
            let _builder = self.builders.acquire().await;
            self.engine.chore().spawn(Start::OnPool, build).await
        };
        let abandoned = async {
            loop {
                outcome.closed().await;
                tokio::time::sleep(GRACE).await;
                let mut entries = self.entries();
                if outcome.is_closed() {
                    return entries.remove(&key);
                }
            }
        };
        let built = tokio::select! {
            biased;
            _ = abandoned => return,
            built = building => built,
        };
        self.builds.fetch_add(1, Relaxed);
        if built.is_err() {
            self.entries().remove(&key);
        }
        outcome.send_replace(Some(built));
    }
}
