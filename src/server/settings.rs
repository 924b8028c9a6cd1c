//! A worker's settings: defaults, then a TOML file, then `PUZZLED__SECTION__KEY` variables.

use std::{
    net::SocketAddr,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;

use super::{Error, process};
use crate::engine::{Capacity, MIB};

/// The most threads of a pool.
pub(crate) const MAX_THREADS: usize = 1024;

/// Everything that can be set. `docs/operations.md` describes each key.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[allow(missing_docs)]
pub struct Settings {
    pub server: ServerSettings,
    pub limits: Limits,
    pub drain: Drain,
    pub tls: Tls,
    pub klotski: Klotski,
    pub log: Log,
}

/// The `[server]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ServerSettings {
    /// Where the API is served.
    pub listen: SocketAddr,
    /// A second, plaintext port for gRPC health checks only.
    pub health_listen: Option<SocketAddr>,
    /// Where `/metrics` is served over HTTP.
    pub metrics_listen: Option<SocketAddr>,
    /// Where JSON and gRPC-Web are served, for browsers and curl.
    pub web_listen: Option<SocketAddr>,
    /// The origins of the pages that may call that port, like `https://example.com`. `*` is every origin.
    #[serde(deserialize_with = "list_or_text")]
    pub web_origins: Vec<String>,
    /// The pool's threads. Unset: one for each core that the process may use.
    pub threads: Option<NonZeroUsize>,
    /// How responses are compressed for callers that take it.
    pub compression: Compression,
    /// A silent peer is pinged after this long, and dropped after as long again.
    #[serde(with = "humantime_serde")]
    pub keepalive: Duration,
    /// After this long, a connection takes no new calls. Those under way go on.
    #[serde(with = "humantime_serde")]
    pub max_connection_age: Duration,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            // There is no authentication unless TLS is set up.
            listen: ([127, 0, 0, 1], 50051).into(),
            health_listen: None,
            metrics_listen: None,
            web_listen: None,
            web_origins: Vec::new(),
            threads: None,
            // Compressing is slower than a cluster's network.
            compression: Compression::None,
            keepalive: Duration::from_secs(20),
            // Clients look for new pods only when a connection closes.
            max_connection_age: Duration::from_mins(5),
        }
    }
}

/// A variable of the environment gives a list as one text, with commas.
fn list_or_text<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a list of strings")]
    enum Given {
        List(Vec<String>),
        Text(String),
    }
    Ok(match Given::deserialize(deserializer)? {
        Given::List(items) => items,
        Given::Text(text) => text.split(',').map(|item| item.trim().into()).collect(),
    })
}

/// A browser sends a scheme, a host and perhaps a port, and anything more would never match.
fn is_origin(text: &str) -> bool {
    let is_host = |host: &str| !host.is_empty() && !host.contains(['/', '*', ' ']);
    text == "*" || text.split_once("://").is_some_and(|(_, host)| is_host(host))
}

/// A compression of responses.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum Compression {
    None,
    Gzip,
    Zstd,
}

/// The `[limits]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The most calls at once.
    pub jobs: u32,
    /// The memory for connections, requests, work and results.
    pub buffer_mib: u32,
    /// The memory for tables.
    pub table_mib: u32,
    /// How long a stream waits for its reader.
    #[serde(with = "humantime_serde")]
    pub stall: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        Self::within(*process::MEMORY_LIMIT)
    }
}

impl Limits {
    /// All of today's tables fit in this.
    const MOST_TABLE_MIB: u32 = 352;

    /// The defaults under a memory limit. Without one they are those of 1 GiB.
    fn within(memory_limit: Option<u64>) -> Self {
        let limit_mib = memory_limit.map_or(1024, |bytes| bytes / MIB as u64).min(1 << 20) as u32;
        // The program itself takes about 16 MiB, and a third of the rest is left to the allocator.
        let usable_mib = limit_mib.saturating_sub(16) * 2 / 3;
        let table_mib = (usable_mib * Self::MOST_TABLE_MIB / 672).clamp(32, Self::MOST_TABLE_MIB);
        let buffer_mib = usable_mib.saturating_sub(table_mib).max(16);
        Self { jobs: 256, buffer_mib, table_mib, stall: Duration::from_mins(1) }
    }
}

/// The `[drain]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Drain {
    /// How long calls under way may go on after the signal.
    #[serde(with = "humantime_serde")]
    pub finish: Duration,
    /// How long after that their readers have to take the last responses.
    #[serde(with = "humantime_serde")]
    pub flush: Duration,
}

impl Default for Drain {
    fn default() -> Self {
        // Together well within the 10 seconds of `docker stop` and the 30 of Kubernetes.
        Self { finish: Duration::from_secs(3), flush: Duration::from_secs(3) }
    }
}

/// The `[tls]` section. All files are PEM.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tls {
    /// The worker's certificate chain. Setting it turns TLS on.
    pub certificate: Option<PathBuf>,
    /// Its private key.
    pub key: Option<PathBuf>,
    /// Setting it admits only clients with a certificate from this authority.
    pub client_ca: Option<PathBuf>,
}

/// The `[klotski]` section.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Klotski {
    /// Build the tables in the background at start-up, as far as they fit their budget.
    pub preload: bool,
}

/// The `[log]` section.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    /// The form of each line.
    pub format: LogFormat,
    /// A level, or a list of `target=level` directives.
    pub filter: String,
}

impl Default for Log {
    fn default() -> Self {
        Self { format: LogFormat::Text, filter: "info".into() }
    }
}

/// The form of a log line.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
#[serde(rename_all = "lowercase")]
#[allow(missing_docs)]
pub enum LogFormat {
    Text,
    Json,
}

impl Settings {
    /// Reads the file, if any, and the environment.
    pub fn load(file: Option<&Path>) -> Result<Self, Error> {
        // An image sets this, since nothing outside a container can reach its loopback address.
        let listen = std::env::var("PUZZLED_DEFAULT_LISTEN").ok().filter(|address| !address.is_empty());
        let load = || {
            let mut builder = config::Config::builder();
            if let Some(address) = listen {
                builder = builder.set_default("server.listen", address)?;
            }
            let file = file.map(|path| config::File::from(path).format(config::FileFormat::Toml));
            // With `__` after the prefix too, the PUZZLED_PORT that Kubernetes injects is not ours.
            let environment = config::Environment::with_prefix("PUZZLED").separator("__").ignore_empty(true);
            builder.add_source(Vec::from_iter(file)).add_source(environment).build()?.try_deserialize()
        };
        load().map_err(|error| Error::Settings(error.to_string()))
    }

    /// The settings of a command's own worker. It has one caller, so it may use most of the machine's memory, and
    /// its tables most of that.
    pub(super) fn embedded(threads: Option<NonZeroUsize>) -> Result<Self, Error> {
        let defaults = Limits::within(process::MEMORY_LIMIT.or_else(process::machine_memory));
        let total_mib = defaults.buffer_mib + defaults.table_mib;
        let buffer_mib = (total_mib / 8).max(total_mib.saturating_sub(Limits::MOST_TABLE_MIB)).max(16);
        let load = || {
            let builder = config::Config::builder().set_default("buffer_mib", buffer_mib)?;
            let builder = builder.set_default("table_mib", total_mib - buffer_mib)?;
            let environment = config::Environment::with_prefix("PUZZLED__LIMITS").separator("__").ignore_empty(true);
            builder.add_source(environment).build()?.try_deserialize()
        };
        let limits: Limits = load().map_err(|error| Error::Settings(format!("limits: {error}")))?;
        let mut settings = Self::default();
        settings.server.threads = threads;
        // Its one reader may be a pager.
        settings.limits = Limits { stall: Duration::MAX, ..limits };
        settings.check().map(|()| settings)
    }

    /// Reports every value that is out of range or lacks its partner.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { server, limits, tls, .. } = self;
        let threads_rule = format!("server.threads must be 1 to {MAX_THREADS}");
        let rules = [
            (server.threads.is_none_or(|threads| threads.get() <= MAX_THREADS), &*threads_rule),
            (
                (Duration::from_millis(1)..=Duration::from_hours(24)).contains(&server.keepalive),
                "server.keepalive must be 1ms to 24h",
            ),
            (!server.max_connection_age.is_zero(), "server.max_connection_age must be above zero"),
            (
                server.web_origins.iter().all(|origin| is_origin(origin)),
                "each of server.web_origins must be * or like https://example.com, with no / at the end",
            ),
            (limits.jobs > 0, "limits.jobs must be at least 1"),
            ((16..=1 << 20).contains(&limits.buffer_mib), "limits.buffer_mib must be 16 to 1048576"),
            (limits.table_mib >= 32, "limits.table_mib must be at least 32"),
            (!limits.stall.is_zero(), "limits.stall must be above zero"),
            (tls.certificate.is_some() == tls.key.is_some(), "tls.certificate and tls.key must be set together"),
            (tls.client_ca.is_none() || tls.certificate.is_some(), "tls.client_ca needs tls.certificate and tls.key"),
        ];
        let broken: Vec<_> = rules.into_iter().filter(|(holds, _)| !holds).map(|(_, rule)| rule).collect();
        if broken.is_empty() { Ok(()) } else { Err(Error::Settings(broken.join("; "))) }
    }

    pub(super) fn capacity(&self) -> Capacity {
        Capacity {
            threads: self
                .server
                .threads
                .or_else(|| std::thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
            jobs: self.limits.jobs as usize,
            buffer_bytes: self.limits.buffer_mib as usize * MIB,
            table_bytes: self.limits.table_mib as usize * MIB,
            stall: self.limits.stall,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_budgets_follow_the_memory_limit() {
        let budgets = |limit_mib: Option<u64>| {
            let limits = Limits::within(limit_mib.map(|mib| mib << 20));
            (limits.buffer_mib, limits.table_mib)
        };
        assert_eq!(budgets(None), (320, 352));
        assert_eq!(budgets(Some(1024)), (320, 352));
        assert_eq!(budgets(Some(256)), (77, 83));
        assert_eq!(budgets(Some(4096)), (2368, 352));
        assert_eq!(budgets(Some(8)), (16, 32));
    }
}
