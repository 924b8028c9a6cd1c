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

mod calls;
mod connection;
mod health;
mod intake;
mod metrics;
mod port;
mod process;
pub mod settings;
mod tls;
mod web;

use std::{future::IntoFuture, net::SocketAddr, num::NonZeroUsize, sync::Arc};

use futures_util::{
    FutureExt,
    future::{self, OptionFuture},
};
use tokio::time::timeout;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{codec::CompressionEncoding, service::Routes, transport};
use tonic_health::ServingStatus;

pub use self::settings::Settings;
use self::{
    health::Health,
    metrics::Metrics,
    port::{Port, Protocol},
    settings::Compression,
    tls::Tls,
};
use crate::{
    api,
    engine::{Budget, Engine, MIB},
    service::{self, WINDOW_BYTES},
};

/// The ports for health and metrics each have a budget of their own, so that they answer when the worker is full.
const SIDE_PORT_BYTES: usize = 4 * MIB;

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
    engine: Arc<Engine>,
    tls: Option<Arc<Tls>>,
    routes: Routes,
    metrics: Arc<Metrics>,
    api_port: Port,
    web_port: Option<Port>,
    health_port: Option<Port>,
    metrics_port: Option<Port>,
    stopped: CancellationToken,
}

impl Server {
    /// Checks the settings, prepares the services, then opens the ports. Must be called within a tokio runtime.
    pub fn bind(settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let tls = Tls::load(&settings.tls)?;
        let engine = engine(&settings)?;
        let stopped = CancellationToken::new();
        let side_port = |address| Port::open(address, Budget::new(SIDE_PORT_BYTES), &settings, &stopped);
        let api_port = |address| Port::open(address, engine.budget.clone(), &settings, &stopped);
        Ok(Self {
            routes: routes(&engine, &settings),
            metrics: Metrics::new(engine.clone(), tls.clone()).into(),
            api_port: api_port(settings.server.listen)?,
            web_port: settings.server.web_listen.map(api_port).transpose()?,
            health_port: settings.server.health_listen.map(side_port).transpose()?,
            metrics_port: settings.server.metrics_listen.map(side_port).transpose()?,
            settings,
            engine,
            tls,
            stopped,
        })
    }

    /// Where the API is served.
    pub fn address(&self) -> SocketAddr {
        self.api_port.address
    }

    /// Where JSON and gRPC-Web are served, if anywhere.
    pub fn web_address(&self) -> Option<SocketAddr> {
        self.web_port.as_ref().map(|port| port.address)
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
        let Self { ref settings, ref engine, ref stopped, .. } = self;
        let _hang_up_on_all = stopped.clone().drop_guard();
        let _reloading = self.tls.clone().map(|tls| spawn(tls.keep_reloading()));
        if settings.klotski.preload {
            service::klotski::preload(engine);
        }

        let _metrics = self.metrics_port.map(|port| spawn(axum::serve(port, self.metrics.router()).into_future()));
        let probes = Health::serving().await;
        let _probes = self.health_port.map(|port| {
            let service = calls::follow(Routes::new(probes.service()), None);
            spawn(
                transport(settings)
                    .serve_with_incoming(service, port.connections(Protocol::Grpc, None, stopped.clone())),
            )
        });

        let mut health = Health::serving().await;
        let service = calls::follow(self.routes.add_service(health.service()), Some(self.metrics));
        let closing = stopped.child_token();
        let web = self.web_port.map(|port| {
            let connections = port.connections(Protocol::Web, self.tls.clone(), closing.clone());
            spawn(web::serve(connections, service.clone(), settings.server.clone(), closing.clone()))
        });
        let connections = self.api_port.connections(Protocol::Grpc, self.tls, closing.clone());
        let closed = closing.clone().cancelled_owned();
        let mut serving = spawn(transport(settings).serve_with_incoming_shutdown(service, connections, closed));
        tokio::select! {
            outcome = &mut serving => return Ok(outcome.map_err(std::io::Error::other)??),
            () = stop => {}
        }

        // GOAWAY comes first, and calls that are already on their way are served. So a client moves to another
        // worker without seeing an error.
        tracing::info!("draining");
        closing.cancel();
        probes.report(ServingStatus::NotServing).await;
        health.close().await;
        let mut serving = future::join(serving, OptionFuture::from(web));
        if timeout(settings.drain.finish, &mut serving).await.is_err() {
            engine.cut_off();
            _ = timeout(settings.drain.flush, serving).await;
        }
        tracing::info!("stopped");
        Ok(())
    }
}

fn spawn<T: Send + 'static>(task: impl Future<Output = T> + Send + 'static) -> AbortOnDropHandle<T> {
    AbortOnDropHandle::new(tokio::spawn(task.boxed()))
}

fn engine(settings: &Settings) -> Result<Arc<Engine>, Error> {
    Ok(Engine::new(settings.capacity()).map_err(std::io::Error::other)?)
}

/// The services of a worker that has no port, for a command to call in its own process.
pub(crate) fn embedded(threads: Option<NonZeroUsize>) -> Result<Routes, Error> {
    Ok(service::routes(&engine(&Settings::embedded(threads)?)?, None).prepare())
}

/// Reads a resume token, for the fuzzer.
#[doc(hidden)]
pub fn fuzz_token(bytes: &[u8]) {
    crate::engine::Fingerprint::fuzz(bytes);
}

fn routes(engine: &Arc<Engine>, settings: &Settings) -> Routes {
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
    service::routes(engine, compression)
        .add_service(reflection().build_v1().expect("the descriptors are valid"))
        .add_service(reflection().build_v1alpha().expect("the descriptors are valid"))
}

fn transport(Settings { server, limits, .. }: &Settings) -> transport::Server {
    transport::Server::builder()
        .http2_keepalive_interval(Some(server.keepalive))
        .http2_keepalive_timeout(Some(server.keepalive))
        .max_connection_age(server.max_connection_age)
        // A batch that is not being read holds one stream's window, which must not fill the connection's.
        // Nor must its frames, at 256 bytes each however small, fill half of that: h2 would hang up.
        .initial_stream_window_size(WINDOW_BYTES as u32)
        .initial_connection_window_size(64 << 20)
        // In frames of the default 16 KiB, a large request would take four times the system calls.
        .max_frame_size(64 << 10)
        // The default of 20 would take a caller that cancels many streams at once for an attacker.
        .http2_max_pending_accept_reset_streams(Some(4096.max(limits.jobs as usize)))
        // Tonic turns off hyper's own defaults for these two.
        .http2_max_local_error_reset_streams(Some(1024))
        .max_concurrent_streams(2048.max(limits.jobs))
}
