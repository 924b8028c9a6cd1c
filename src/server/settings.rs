//! A worker's settings: defaults, then a TOML file, then `PUZZLED__SECTION__KEY` variables.

use std::{
    net::SocketAddr,
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Deserialize;

use super::Error;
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
            threads: None,
            // Compressing is slower than a cluster's network.
            compression: Compression::None,
            keepalive: Duration::from_secs(20),
            // Clients look for new pods only when a connection closes.
            max_connection_age: Duration::from_secs(300),
        }
    }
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
    /// The memory for requests and results on their way.
    pub buffer_mib: u32,
    /// The memory for Klotski tables.
    pub table_mib: u32,
    /// How long a stream waits for its reader.
    #[serde(with = "humantime_serde")]
    pub stall: Duration,
}

impl Default for Limits {
    fn default() -> Self {
        // The tables all fit, and the whole leaves a third of the manifests' 1 GiB to the allocator,
        // the transport and the scratch memory of builds.
        Self { jobs: 256, buffer_mib: 320, table_mib: 352, stall: Duration::from_secs(60) }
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
        let file = file.map(|path| config::File::from(path).format(config::FileFormat::Toml));
        // With `__` after the prefix too, the PUZZLED_PORT that Kubernetes injects is not ours.
        let environment = config::Environment::with_prefix("PUZZLED").separator("__").ignore_empty(true);
        let sources = config::Config::builder().add_source(Vec::from_iter(file)).add_source(environment).build();
        sources.and_then(config::Config::try_deserialize).map_err(|error| Error::Settings(error.to_string()))
    }

    /// Reports every value that is out of range or lacks its partner.
    pub(super) fn check(&self) -> Result<(), Error> {
        let Self { server, limits, tls, .. } = self;
        let threads_rule = format!("server.threads must be 1 to {MAX_THREADS}");
        let rules = [
            (server.threads.is_none_or(|threads| threads.get() <= MAX_THREADS), &*threads_rule),
            (
                (Duration::from_millis(1)..=Duration::from_secs(86_400)).contains(&server.keepalive),
                "server.keepalive must be 1ms to 24h",
            ),
            (!server.max_connection_age.is_zero(), "server.max_connection_age must be above zero"),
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
            stall: self.limits.stall,
        }
    }
}
