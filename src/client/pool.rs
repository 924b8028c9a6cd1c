//! The workers that a client can call, and the choice among them.

use std::{
    convert::Infallible,
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, Once, atomic::AtomicBool},
    time::{Duration, Instant},
};

use http::{Request, Response};
use tonic::{Status, body::Body};
use tower::{Service, ServiceExt, util::BoxCloneSyncService};

use super::{Options, address::Address};

/// A worker that failed is passed over for this long, if there is another.
const REST: Duration = Duration::from_secs(5);
/// Names are looked up this often, so that a long job takes on the workers that join.
const LOOKUP_INTERVAL: Duration = Duration::from_secs(5);

pub type Connection = BoxCloneSyncService<Request<Body>, Response<Body>, Status>;

/// Each call holds a clone of its worker's `Arc`, so the count of those is the worker's load.
pub(super) struct Worker {
    /// A worker in this process has none.
    pub address: Option<SocketAddr>,
    pub connection: Connection,
    pub has_answered: AtomicBool,
    pub reported_lost: Once,
    pub last_failure: Mutex<Option<Instant>>,
}

pub(super) struct Pool {
    addresses: Vec<Address>,
    workers: Mutex<Vec<Arc<Worker>>>,
    pub options: Options,
    /// When any call last made progress.
    pub last_progress: Mutex<Instant>,
    pub reported_retrying: Once,
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds this lock")
}

impl Worker {
    fn new(address: Option<SocketAddr>, connection: Connection) -> Arc<Self> {
        let reported_lost = Once::new();
        Arc::new(Self { address, connection, has_answered: false.into(), reported_lost, last_failure: None.into() })
    }

    fn connect(address: &Address, socket: SocketAddr) -> Arc<Self> {
        let channel = address.endpoint(socket).expect("the address has made an endpoint before").connect_lazy();
        Self::new(Some(socket), Connection::new(channel.map_err(|error| Status::from_error(error.into()))))
    }

    /// When it last failed, if that was less than this long ago.
    fn failure_within(&self, time: Duration) -> Option<Instant> {
        lock(&self.last_failure).filter(|failure| failure.elapsed() < time)
    }
}

impl Pool {
    fn new(addresses: Vec<Address>, workers: Vec<Arc<Worker>>, options: Options) -> Arc<Self> {
        let last_progress = Instant::now().into();
        Arc::new(Self { addresses, workers: workers.into(), options, last_progress, reported_retrying: Once::new() })
    }

    pub fn local<S>(service: S) -> Arc<Self>
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>,
        S: Clone + Send + Sync + 'static,
    {
        let connection = Connection::new(service.map_err(|never| match never {}));
        Self::new(Vec::new(), vec![Worker::new(None, connection)], Options::default())
    }

    pub async fn remote(addresses: Vec<Address>, options: Options) -> Arc<Self> {
        let pool = Self::new(addresses, Vec::new(), options);
        // A name that does not resolve yet is tried again with the first call.
        _ = pool.resolve().await;
        let watched = Arc::downgrade(&pool);
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(LOOKUP_INTERVAL).await;
                let Some(pool) = watched.upgrade() else { return };
                _ = pool.resolve().await;
            }
        });
        pool
    }

    /// The number of workers to plan for, which is at least one.
    pub fn size(&self) -> usize {
        lock(&self.workers).len().max(1)
    }

    /// Whether there is known to be just one worker. A name that does not resolve yet may stand for many.
    pub fn is_single(&self) -> bool {
        lock(&self.workers).len() == 1
    }

    /// Whether any worker has not failed lately.
    pub fn has_healthy_worker(&self) -> bool {
        lock(&self.workers).iter().any(|worker| worker.failure_within(REST).is_none())
    }

    /// The least busy of the workers that have not failed lately, or else the one that failed longest ago.
    ///
    /// For a call that has failed, no failure is too old to count. Dead workers are the least busy, and those that
    /// take long to fail would otherwise get all its tries.
    pub async fn choose(&self, has_failed: bool) -> Result<Arc<Worker>, Status> {
        if lock(&self.workers).is_empty() {
            self.resolve().await?;
        }
        let memory = if has_failed { Duration::MAX } else { REST };
        let mut workers = lock(&self.workers);
        let rank = |&index: &usize| (workers[index].failure_within(memory), Arc::strong_count(&workers[index]));
        let best = (0..workers.len()).min_by_key(rank).ok_or_else(|| Status::unavailable("no worker is known"))?;
        let chosen = workers[best].clone();
        // It goes to the back, so that equals take turns.
        workers[best..].rotate_left(1);
        Ok(chosen)
    }

    /// Looks the names up again, since pods come and go. If none resolves, the known workers are kept.
    pub async fn resolve(&self) -> Result<(), Status> {
        let mut found = Vec::<Arc<Worker>>::new();
        let mut outcome = Ok(());
        for address in &self.addresses {
            let sockets = address.resolve().await;
            let note = |error: &_| outcome = Err(Status::unavailable(format!("{}: {error}", address.uri)));
            for socket in sockets.inspect_err(note).into_iter().flatten() {
                let is_it = |worker: &Arc<Worker>| worker.address == Some(socket);
                if !found.iter().any(is_it) {
                    let known = lock(&self.workers).iter().find(|worker| is_it(worker)).cloned();
                    found.push(known.unwrap_or_else(|| Worker::connect(address, socket)));
                }
            }
        }
        if found.is_empty() {
            return outcome;
        }
        *lock(&self.workers) = found;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Client, *};

    #[tokio::test]
    async fn a_call_that_has_failed_takes_a_busy_worker_over_one_that_failed_long_ago() {
        let pool = Client::connect(["127.0.0.1:1", "127.0.0.1:2"], Options::default()).await.unwrap().pool;
        let busy = pool.choose(false).await.unwrap();
        let dead = pool.choose(false).await.unwrap();
        *lock(&dead.last_failure) = Some(Instant::now() - 2 * REST);
        let dead_address = dead.address;
        drop(dead);
        assert_eq!(pool.choose(false).await.unwrap().address, dead_address);
        assert_eq!(pool.choose(true).await.unwrap().address, busy.address);
    }
}
