//! A client that spreads work over several workers, retries, and resumes streams that break.
//!
//! A [`Client`] takes the requests of [`api`]. It calls either a worker inside this process or any
//! number of remote ones, and the results are the same.
//!
//! ```
//! use futures_util::TryStreamExt;
//! use puzzled::{api, client::Client};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! // For remote workers: `Client::connect(["10.0.0.1:50051", "10.0.0.2:50051"], Options::default()).await?`
//! let client = Client::local(None)?;
//!
//! let count = client.count(api::TrackSolutionCountRequest { n: 10, ..Default::default() }).await?;
//! assert_eq!(count.sum, 724);
//!
//! let pages = client.list(api::ListSolutionsRequest { n: 6, ..Default::default() });
//! let solutions = pages.map_ok(|page| page.solutions).try_concat().await?;
//! assert_eq!(solutions[0].columns, [1, 3, 5, 0, 2, 4]);
//!
//! let error = client.call(api::CountSolutionsRequest { n: 99, ..Default::default() }).await.unwrap_err();
//! assert_eq!(error.field(), Some("n"));
//! # Ok(())
//! # }
//! ```
//!
//! | Method | Runs on | If its worker fails |
//! |---|---|---|
//! | [`call`](Client::call) | One worker | Another gets the call |
//! | [`count`](Client::count), [`track`](Client::track) | All workers | Another resumes that part |
//! | [`list`](Client::list) | All workers; one if it has a limit or a token, or is a sample | Another resumes that part |
//! | [`stream`](Client::stream) | One worker | An error, once a response has come |
//! | [`search`](Client::search) | One worker | Another starts it again |
//! | [`batch`](Client::batch), [`batches`](Client::batches) | A worker for each batch | Another gets the unanswered items |
//!
//! Every method must be called within a tokio runtime. Dropping a future or a stream cancels its calls.

mod address;
mod batch;
mod count;
mod error;
mod list;
mod methods;
mod pool;
mod retry;
mod search;

use std::{fmt, net::SocketAddr, num::NonZeroUsize, sync::Arc, time::Duration};

use self::{address::Address, pool::Pool};
pub use self::{
    address::Tls,
    count::{Count, Estimate},
    error::Error,
    list::Pages,
    methods::{Listing, Method, Tracking},
};
use crate::{Shard, api, server};

/// Calls workers. Clones share their connections.
#[derive(Clone)]
pub struct Client {
    pool: Arc<Pool>,
}

/// How to call remote workers.
#[derive(Clone)]
pub struct Options {
    /// What to trust, and what to show.
    pub tls: Tls,
    /// How long to keep trying while no call of this client makes progress.
    pub retry_for: Duration,
    /// Is told of trouble that the client works around. By default nothing is.
    pub on_event: Arc<dyn Fn(Event) + Send + Sync>,
}

impl Default for Options {
    fn default() -> Self {
        // A cluster's DNS may give the addresses of pods that are gone for 30 seconds.
        Self { tls: Tls::default(), retry_for: Duration::from_secs(60), on_event: Arc::new(drop) }
    }
}

/// Trouble that has not made a call fail, or not yet.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// A worker that had answered broke off a call, or no longer takes any. This comes once for each worker.
    WorkerLost {
        /// The worker.
        address: SocketAddr,
        /// What became of the call.
        reason: String,
    },
    /// No call has made progress for a second. This comes once, so that a mistyped address is no long silence.
    Retrying {
        /// Why the last try failed.
        reason: String,
    },
}

impl Client {
    /// Starts a private worker in this process, which calls reach without a socket. By default it has a thread for
    /// each core.
    pub fn local(threads: Option<NonZeroUsize>) -> Result<Self, server::Error> {
        Ok(Self { pool: Pool::local(server::embedded(threads)?) })
    }

    /// Calls the workers at these addresses: `HOST:PORT`, `http://HOST:PORT` or `https://HOST:PORT`.
    ///
    /// The port may be left out. It is then 443 after `https://`, and otherwise 50051. A name may stand for several
    /// workers, and is looked up again every 5 seconds. Connections are made on first use, so this fails only if an
    /// address or a certificate is malformed.
    pub async fn connect(addresses: impl IntoIterator<Item: AsRef<str>>, options: Options) -> Result<Self, Error> {
        let addresses = addresses.into_iter().map(|address| Address::new(address.as_ref().trim(), &options.tls));
        let addresses = addresses.collect::<Result<Vec<_>, _>>()?;
        if addresses.is_empty() {
            return Err(Error::Address("no address is given".into()));
        }
        Ok(Self { pool: Pool::remote(addresses, options).await })
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Client").field("workers", &self.pool.size()).finish_non_exhaustive()
    }
}

/// The shard that a request names, which the client must know in order to split it.
fn checked_shard(shard: Option<api::Shard>) -> Result<Shard, Error> {
    let shard = shard.map_or(Ok(Shard::WHOLE), |shard| Shard::new(shard.index, shard.count));
    shard.map_err(|error| Error::invalid(api::limits::SHARD_FIELD, error))
}

/// Notes the plan of a job's first part, and refuses a later part whose plan differs.
fn check_plan(known: &mut String, plan: &str) -> Result<(), Error> {
    if known.is_empty() {
        plan.clone_into(known);
    }
    if known != plan {
        let reason = format!("the workers divide this job differently (plans {known} and {plan})");
        return Err(Error::Refused(format!("{reason}; use workers of one release")));
    }
    Ok(())
}
