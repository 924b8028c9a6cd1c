//! The workers that a command can call.

use std::{
    net::SocketAddr,
    sync::{Arc, Mutex, MutexGuard, Once},
    time::{Duration, Instant},
};

use tonic::{Status, body::Body, service::Routes};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::{Error, Tls, name::Name};

/// A worker that failed is passed over for this long, if there is another.
const REST: Duration = Duration::from_secs(5);
/// Names are looked up this often, so that a long job takes on the workers that join.
pub(super) const LOOKUP_INTERVAL: Duration = Duration::from_secs(5);

pub type Connection = BoxCloneSyncService<http::Request<Body>, http::Response<Body>, Status>;

/// Where the workers are.
pub struct Remote {
    pub addresses: Vec<String>,
    pub tls: Tls,
    /// How long to keep trying without progress.
    pub patience: Duration,
    /// Told once if calls keep failing, so that a mistyped address is no long silence.
    pub warn: fn(&str),
}

/// One worker. Each call holds a clone of its `Arc`, so the count of those is its load.
pub(super) struct Link {
    pub address: Option<SocketAddr>,
    pub connection: Connection,
    failed: Mutex<Option<Instant>>,
}

#[derive(Clone)]
pub struct Workers {
    names: Arc<[Name]>,
    links: Arc<Mutex<Vec<Arc<Link>>>>,
    pub(super) patience: Duration,
    last_progress: Arc<Mutex<Instant>>,
    warn: fn(&str),
    warned: Arc<Once>,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics while it holds these")
}

impl Link {
    pub fn note_failure(&self) {
        *lock(&self.failed) = Some(Instant::now());
    }

    fn last_failure(&self) -> Option<Instant> {
        *lock(&self.failed)
    }

    /// When it failed, if that was lately.
    fn resting_since(&self) -> Option<Instant> {
        self.last_failure().filter(|failed| failed.elapsed() < REST)
    }
}

impl Workers {
    fn new(names: Vec<Name>, links: Vec<Arc<Link>>, patience: Duration, warn: fn(&str)) -> Self {
        let (links, last_progress) = (Mutex::new(links).into(), Mutex::new(Instant::now()).into());
        Self { names: names.into(), links, patience, last_progress, warn, warned: Once::new().into() }
    }

    /// A worker in this process. Calls reach it without a socket.
    pub fn embedded(routes: Routes) -> Self {
        let connection = Connection::new(ServiceExt::<http::Request<Body>>::map_err(routes, |never| match never {}));
        let link = Arc::new(Link { address: None, connection, failed: Mutex::default() });
        Self::new(Vec::new(), vec![link], Duration::ZERO, |_| {})
    }

    /// Connects on first use, and keeps looking the names up for as long as the runtime lasts.
    pub async fn remote(Remote { addresses, tls, patience, warn }: Remote) -> Result<Self, Error> {
        let names = addresses.iter().map(|address| Name::new(address.trim(), &tls)).collect::<Result<_, _>>()?;
        let workers = Self::new(names, Vec::new(), patience, warn);
        // A name that does not resolve yet is tried again with the first call.
        _ = workers.resolve().await;
        let watched = workers.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(LOOKUP_INTERVAL).await;
                _ = watched.resolve().await;
            }
        });
        Ok(workers)
    }

    pub(super) fn warn_once(&self, message: &str) {
        self.warned.call_once(|| (self.warn)(message));
    }

    pub(super) fn count(&self) -> usize {
        self.links().len().max(1)
    }

    /// Whether there is known to be just one. A name that does not resolve yet may stand for many.
    pub(super) fn is_single(&self) -> bool {
        self.links().len() == 1
    }

    pub(super) fn note_progress(&self) {
        *lock(&self.last_progress) = Instant::now();
    }

    /// Of any call.
    pub(super) fn last_progress(&self) -> Instant {
        *lock(&self.last_progress)
    }

    fn links(&self) -> MutexGuard<'_, Vec<Arc<Link>>> {
        lock(&self.links)
    }

    /// Whether any has not failed lately.
    pub(super) fn has_fresh_worker(&self) -> bool {
        self.links().iter().any(|link| link.resting_since().is_none())
    }

    /// The least busy of the workers that have not failed lately, or else the one that failed longest ago.
    ///
    /// For a call that has failed, no failure is too old. Dead workers are the least busy, and those that
    /// take long to fail would otherwise get all its tries.
    pub(super) fn choose(&self, has_failed: bool) -> Option<Arc<Link>> {
        let mut links = self.links();
        let failure = if has_failed { Link::last_failure } else { Link::resting_since };
        let (index, _) = links.iter().enumerate().min_by_key(|(_, link)| (failure(link), Arc::strong_count(link)))?;
        // To the back, so that equals take turns.
        links[index..].rotate_left(1);
        links.last().cloned()
    }

    /// Looks the names up again, since pods come and go. It fails if no name stands for any worker.
    pub(super) async fn resolve(&self) -> Result<(), Status> {
        let (mut found, mut outcome) = (Vec::<Arc<Link>>::new(), Ok(()));
        for name in self.names.iter() {
            let addresses = name
                .resolve()
                .await
                .inspect_err(|error| outcome = Err(Status::unavailable(format!("{}: {error}", name.uri))));
            for address in addresses.into_iter().flatten() {
                let known = self.links().iter().chain(&found).find(|link| link.address == Some(address)).cloned();
                let connect = || {
                    let channel = name.endpoint(address).expect("the name made an endpoint before").connect_lazy();
                    Arc::new(Link {
                        address: Some(address),
                        connection: Connection::new(channel.map_err(|error| Status::from_error(error.into()))),
                        failed: Mutex::default(),
                    })
                };
                let link = known.unwrap_or_else(connect);
                if !found.iter().any(|other| Arc::ptr_eq(other, &link)) {
                    found.push(link);
                }
            }
        }
        if !found.is_empty() {
            *self.links() = found;
            return Ok(());
        }
        outcome
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_call_that_has_failed_takes_a_busy_worker_over_one_that_failed_long_ago() {
        let addresses = vec!["127.0.0.1:1".into(), "127.0.0.1:2".into()];
        let remote = Remote { addresses, tls: Tls::default(), patience: Duration::ZERO, warn: |_| {} };
        let workers = Workers::remote(remote).await.unwrap();
        let (busy, dead) = (workers.choose(false).unwrap(), workers.choose(false).unwrap());
        *lock(&dead.failed) = Some(Instant::now() - 2 * REST);
        let dead_address = dead.address;
        drop(dead);
        assert_eq!(workers.choose(false).unwrap().address, dead_address);
        assert_eq!(workers.choose(true).unwrap().address, busy.address);
    }
}
