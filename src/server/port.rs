//! A port that the worker listens on.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
    time::Duration,
};

use axum::serve::Listener;
use futures_util::{Stream, StreamExt};
use tokio::{
    io::AsyncWriteExt,
    net::{TcpListener, TcpSocket},
    sync::mpsc,
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tokio_util::sync::CancellationToken;

use super::{
    Error, Settings,
    calls::WRONG_PORT,
    connection::{Connection, Timeouts},
    tls::Tls,
};
use crate::engine::{Budget, Resource};

/// Without a pause, a worker that is out of descriptors would try again at full speed.
const ACCEPT_PAUSE: Duration = Duration::from_millis(250);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Protocol {
    /// Over HTTP/2.
    Grpc,
    /// JSON and gRPC-Web, over HTTP/1.1.
    Web,
}

pub(super) struct Port {
    pub address: SocketAddr,
    listener: TcpListener,
    budget: Arc<Budget>,
    timeouts: Timeouts,
    stopped: CancellationToken,
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    if address.is_ipv6() {
        socket2::SockRef::from(&socket).set_only_v6(false)?;
    }
    socket.set_reuseaddr(true)?;
    // Connections inherit this. Tonic's own setting does not reach a listener that it is given.
    socket.set_nodelay(true)?;
    socket.bind(address)?;
    socket.listen(1024)
}

impl Port {
    /// Its connections draw on `budget`, and `stopped` ends them.
    pub fn open(
        address: SocketAddr,
        budget: Arc<Budget>,
        settings: &Settings,
        stopped: &CancellationToken,
    ) -> Result<Self, Error> {
        let timeouts = Timeouts {
            silence: 2 * settings.server.keepalive,
            has_pings: true,
            // A stalled stream's job ends after one `stall`, and its reader may still come for the status.
            wait: settings.limits.stall.saturating_mul(2),
        };
        // `[::]` means every address of either family, also on a host that has no IPv6.
        let lacks_ipv6 = address.ip() == Ipv6Addr::UNSPECIFIED && TcpSocket::new_v6().is_err();
        let listener = listen(if lacks_ipv6 { (Ipv4Addr::UNSPECIFIED, address.port()).into() } else { address });
        let listener = listener.map_err(|cause| Error::Listen { address, cause })?;
        // Connections inherit this. Without HTTP/2's pings, nothing else finds a peer that has gone.
        let probe_after = settings.server.keepalive.clamp(Duration::from_secs(1), Duration::from_hours(2));
        let probes = socket2::TcpKeepalive::new().with_time(probe_after).with_interval(probe_after);
        socket2::SockRef::from(&listener).set_tcp_keepalive(&probes)?;
        Ok(Self { address: listener.local_addr()?, listener, budget, timeouts, stopped: stopped.clone() })
    }

    /// The port's connections, each once its TLS handshake is done. The port closes when `closing` is cancelled.
    pub fn connections(
        mut self,
        protocol: Protocol,
        tls: Option<Arc<Tls>>,
        closing: CancellationToken,
    ) -> impl Stream<Item = io::Result<Connection>> {
        self.timeouts.has_pings = protocol == Protocol::Grpc;
        // The budget bounds this channel, since every connection has an account.
        let (sender, receiver) = mpsc::unbounded_channel();
        tokio::spawn(closing.run_until_cancelled_owned(async move {
            loop {
                let (connection, _) = self.accept().await;
                let sender = sender.clone();
                let greeting = greet(connection, protocol, tls.clone());
                tokio::spawn(async move { sender.send(greeting.await?).ok() });
            }
        }));
        UnboundedReceiverStream::new(receiver).map(Ok)
    }
}

/// Does the TLS handshake, and tells a caller of the gRPC port that speaks HTTP/1.1 where to go.
async fn greet(connection: Connection, protocol: Protocol, tls: Option<Arc<Tls>>) -> Option<Connection> {
    let mut connection = match tls {
        Some(tls) => tls.accept(connection, protocol).await?,
        None => connection,
    };
    if protocol == Protocol::Web || !matches!(&connection.peek().await.ok()?, b"POST" | b"GET " | b"HEAD" | b"OPTI") {
        return Some(connection);
    }
    let json = serde_json::json!({ "code": "unimplemented", "message": WRONG_PORT });
    let headers = "content-type: application/json\r\nconnection: close";
    let response = format!("HTTP/1.1 415 Unsupported Media Type\r\n{headers}\r\n\r\n{json}");
    connection.write_all(response.as_bytes()).await.ok()?;
    _ = connection.shutdown().await;
    None
}

impl Listener for Port {
    type Io = Connection;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Connection, SocketAddr) {
        loop {
            match self.listener.accept().await {
                Ok((stream, peer)) => {
                    let peer = SocketAddr::new(peer.ip().to_canonical(), peer.port());
                    let Ok(account) = self.budget.connect().await else {
                        tracing::debug!(%peer, reason = "full", "hanging up");
                        continue;
                    };
                    return (Connection::new(stream, peer, account, self.timeouts, self.stopped.child_token()), peer);
                }
                Err(cause) => {
                    tracing::warn!(address = %self.address, %cause, "cannot accept a connection");
                    // The usual cause is a lack of descriptors, which idle connections can give back.
                    let a_few = self.budget.connections().div_ceil(8);
                    self.budget.internal_account().reclaim(Resource::Sockets, a_few);
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                }
            }
        }
    }

    fn local_addr(&self) -> io::Result<SocketAddr> {
        Ok(self.address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn small_responses_are_not_held_back_by_tcp() {
        let listener = listen((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
        let _client = tokio::net::TcpStream::connect(listener.local_addr().unwrap()).await.unwrap();
        assert!(listener.accept().await.unwrap().0.nodelay().unwrap());
    }
}
