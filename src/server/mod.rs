//! A worker on a port: settings, start-up, health, metrics, TLS and drain.
//!
//! ```
//! use puzzled::server::{Server, Settings};
//!
//! # #[tokio::main]
//! # async fn main() -> Result<(), puzzled::server::Error> {
//! let mut settings = Settings::default();
//! settings.server.listen.set_port(0);
//! let server = Server::bind(settings)?;
//! println!("listening on {}", server.address());
//! server.serve(async { /* until this future ends */ }).await
//! # }
//! ```

mod connection;
mod intake;
mod metrics;
mod observe;
mod port;
pub mod settings;

use std::{future::IntoFuture, net::SocketAddr, path::Path, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::time::timeout;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{
    codec::CompressionEncoding,
    service::Routes,
    transport::{self, Certificate, Identity, ServerTlsConfig},
};
use tonic_health::{ServingStatus, server::HealthReporter};

pub use self::settings::Settings;
use self::{metrics::Metrics, observe::Observe, port::Port, settings::Compression};
use crate::{
    api,
    engine::MIB,
    klotski::TableKey,
    service::{Worker, servers},
};

/// The names that health checks know. The empty one is the whole worker.
const SERVICES: [&str; 7] = [
    "",
    servers::moves_service_server::SERVICE_NAME,
    servers::queens_service_server::SERVICE_NAME,
    servers::klotski_service_server::SERVICE_NAME,
    servers::blokus_service_server::SERVICE_NAME,
    servers::safe_squares_service_server::SERVICE_NAME,
    servers::batch_service_server::SERVICE_NAME,
];
/// For a liveness probe: it stays SERVING while the worker drains.
const LIVENESS: &str = "liveness";

/// Why a worker could not start or go on.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("bad settings: {0}")]
    Settings(String),
    #[error("cannot listen on {address}: {cause}")]
    Listen { address: SocketAddr, cause: std::io::Error },
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error(transparent)]
    Transport(#[from] transport::Error),
}

/// A worker whose ports are open.
pub struct Server {
    settings: Settings,
    worker: Worker,
    routes: Routes,
    metrics: Arc<Metrics>,
    transport: transport::Server,
    api_port: Port,
    health_port: Option<Port>,
    metrics_port: Option<Port>,
    stopped: CancellationToken,
}

impl Server {
    /// Checks the settings, prepares the services, then opens the ports. Must be called within a tokio runtime.
    pub fn bind(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let stopped = CancellationToken::new();
        let open = |address| Port::open(address, &settings, &stopped);
        let (transport, worker) = (transport(&settings)?, worker(&settings));
        worker.engine.start_threads().map_err(std::io::Error::other)?;
        Ok(Self {
            transport,
            routes: routes(&worker, &settings),
            metrics: Metrics::new(worker.clone()).into(),
            worker,
            api_port: open(settings.server.listen)?,
            health_port: settings.server.health_listen.map(open).transpose()?,
            metrics_port: settings.server.metrics_listen.map(open).transpose()?,
            settings,
            stopped,
        })
    }

    /// Where the API is served.
    pub fn address(&self) -> SocketAddr {
        self.api_port.address
    }

    /// Where plaintext health checks are served, if anywhere else.
    pub fn health_address(&self) -> Option<SocketAddr> {
        self.health_port.as_ref().map(|port| port.address)
    }

    /// Where metrics are served, if anywhere.
    pub fn metrics_address(&self) -> Option<SocketAddr> {
        self.metrics_port.as_ref().map(|port| port.address)
    }

    /// Serves until `stop` ends, then drains.
    pub async fn serve(self, stop: impl Future<Output = ()>) -> Result<(), Error> {
        let (settings, worker) = (&self.settings, &self.worker);
        let (mut health, health_service) = tonic_health::server::health_reporter();
        report(&health, ServingStatus::Serving).await;
        health.set_service_status(LIVENESS, ServingStatus::Serving).await;
        if settings.klotski.preload {
            worker.preload(TableKey::all().collect());
        }

        let _side_ports = (
            self.health_port
                .map(|port| spawn(plaintext(settings).serve_with_incoming(health_service.clone(), port.connections()))),
            self.metrics_port.map(|port| spawn(axum::serve(port, self.metrics.router()).into_future())),
        );
        let _hang_up_on_all = self.stopped.drop_guard();
        let (closing, connections) = (CancellationToken::new(), self.api_port.connections());
        let service = Observe::new(self.routes.add_service(health_service).prepare(), worker.clone(), self.metrics);
        let mut serving =
            spawn(self.transport.serve_with_incoming_shutdown(service, connections, closing.clone().cancelled_owned()));
        tokio::select! {
            outcome = &mut serving => return Ok(outcome.map_err(std::io::Error::other)??),
            () = stop => {}
        }

        tracing::info!("draining");
        report(&health, ServingStatus::NotServing).await;
        worker.engine.close();
        _ = timeout(settings.drain.finish, async {
            while worker.engine.load().jobs > 0 {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        })
        .await;
        worker.engine.cut_off();
        // An open watch would hold its connection for ever.
        for name in SERVICES.into_iter().chain([LIVENESS]) {
            health.clear_service_status(name).await;
        }
        closing.cancel();
        _ = timeout(settings.drain.flush, serving).await;
        tracing::info!("stopped");
        Ok(())
    }
}

fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(tokio::spawn(task.boxed()))
}

async fn report(health: &HealthReporter, status: ServingStatus) {
    for name in SERVICES {
        health.set_service_status(name, status).await;
    }
}

fn worker(settings: &Settings) -> Worker {
    Worker::new(settings.capacity(), settings.limits.table_mib as usize * MIB)
}

/// The services of a worker that has no port, for a command to call in its own process.
pub(crate) fn embedded(threads: Option<std::num::NonZeroUsize>) -> Routes {
    let mut settings = Settings::default();
    settings.server.threads = threads;
    // Its one reader may be a pager.
    settings.limits.stall = Duration::MAX;
    worker(&settings).routes(None).prepare()
}

fn routes(worker: &Worker, settings: &Settings) -> Routes {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(api::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
            // So that grpcurl can show the details of an error.
            .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
    };
    let compression = match settings.server.compression {
        Compression::None => None,
        Compression::Gzip => Some(CompressionEncoding::Gzip),
        Compression::Zstd => Some(CompressionEncoding::Zstd),
    };
    worker
        .routes(compression)
        .add_service(reflection().build_v1().expect("the descriptors are valid"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are valid"))
}

fn plaintext(Settings { server, limits, .. }: &Settings) -> transport::Server {
    transport::Server::builder()
        .http2_keepalive_interval(Some(server.keepalive))
        .http2_keepalive_timeout(Some(server.keepalive))
        .max_connection_age(server.max_connection_age)
        // A batch that is not being read holds one stream's window, which must not fill the connection's.
        // Nor must its frames, at 256 bytes each however small, fill half of that: h2 would hang up.
        .initial_stream_window_size(256 << 10)
        .initial_connection_window_size(64 << 20)
        // In frames of the default 16 KiB, a large request would take four times the system calls.
        .max_frame_size(64 << 10)
        // The default of 20 would take a caller that cancels many streams at once for an attacker.
        .http2_max_pending_accept_reset_streams(Some(4096.max(limits.jobs as usize)))
}

fn transport(settings @ Settings { server, tls, .. }: &Settings) -> Result<transport::Server, Error> {
    let builder = plaintext(settings);
    let (Some(certificate), Some(key)) = (&tls.certificate, &tls.key) else { return Ok(builder) };

    let read = |name: &str, path: &Path| {
        std::fs::read(path).map_err(|cause| Error::Settings(format!("tls.{name}: {}: {cause}", path.display())))
    };
    let identity = Identity::from_pem(read("certificate", certificate)?, read("key", key)?);
    let config = ServerTlsConfig::new().identity(identity).timeout(server.keepalive);
    let secure = |builder: transport::Server, config, names: &str| {
        builder.tls_config(config).map_err(|error| Error::Settings(format!("{names}: {}", api::root_cause(&error))))
    };
    // In two steps, since tonic's errors do not say which file is at fault.
    let builder = secure(builder, config.clone(), "tls.certificate or tls.key")?;
    let Some(path) = &tls.client_ca else { return Ok(builder) };
    secure(builder, config.client_ca_root(Certificate::from_pem(read("client_ca", path)?)), "tls.client_ca")
}
