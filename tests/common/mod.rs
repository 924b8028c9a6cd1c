//! What the test programs share: above all workers, on loopback ports that the system picks.

// Each test program uses a part of this module.
#![allow(dead_code, unused_imports)]

pub mod authority;
mod process;
pub mod token;

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    thread,
    time::{Duration, Instant},
};

pub use process::*;
use puzzled::server::{Server, Settings};
use tokio_util::task::AbortOnDropHandle;
use tonic::transport::{Channel, Endpoint};

/// Only a fault takes this long, even on a slow and loaded machine.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Klotski's tables: five for each of 35 sets of dominoes.
pub const TABLES: f64 = 175.0;

/// Polls, and blocks the thread meanwhile.
#[track_caller]
pub fn wait_for<T>(mut found: impl FnMut() -> Option<T>) -> T {
    let start = Instant::now();
    loop {
        if let Some(value) = found() {
            return value;
        }
        assert!(start.elapsed() < PATIENCE, "it never happened");
        thread::sleep(Duration::from_millis(10));
    }
}

/// A new connection, made on first use.
pub fn channel(address: SocketAddr) -> Channel {
    Endpoint::from_shared(format!("http://{address}")).unwrap().connect_lazy()
}

pub fn metrics_page(address: SocketAddr) -> String {
    let mut socket = TcpStream::connect(address).unwrap();
    let mut page = String::new();
    socket.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    socket.read_to_string(&mut page).unwrap();
    page
}

/// The value of the series that is written like this. One with labels is 0 until it appears.
pub fn metric(address: SocketAddr, series: &str) -> f64 {
    let page = metrics_page(address);
    let value = page.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' ')?.parse().ok());
    value.or(series.contains('{').then_some(0.0)).unwrap_or_else(|| panic!("there is no metric {series}"))
}

/// A worker in this process, until it is dropped.
pub struct Worker {
    pub address: SocketAddr,
    /// Only if the settings ask for it.
    pub metrics_address: Option<SocketAddr>,
    _serving: AbortOnDropHandle<()>,
}

impl Worker {
    pub fn start() -> Self {
        Self::with(|_| {})
    }

    pub fn with(configure: impl FnOnce(&mut Settings)) -> Self {
        let mut settings = Settings::default();
        settings.server.listen.set_port(0);
        configure(&mut settings);
        let server = Server::bind(settings).unwrap();
        let address = server.address();
        let metrics_address = server.metrics_address();
        let serving = tokio::spawn(async { server.serve(std::future::pending()).await.unwrap() });
        Self { address, metrics_address, _serving: AbortOnDropHandle::new(serving) }
    }

    pub fn channel(&self) -> Channel {
        channel(self.address)
    }
}
