//! A connection that hangs up on a peer that is silent or keeps it waiting. That is the only way to free
//! what the transport holds for a reader that never reads.

use std::{
    collections::BTreeMap,
    io,
    net::SocketAddr,
    pin::Pin,
    sync::{Arc, Mutex},
    task::{Context, Poll, ready},
    time::Duration,
};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Fuse, FusedFuture},
};
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite, ReadBuf},
    net::TcpStream,
    time::{Instant, Sleep},
};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::Connected;

use crate::engine::{Account, lock};

/// How long a connection waits for its peer.
#[derive(Clone, Copy)]
pub(super) struct Timeouts {
    /// HTTP/2's pings do not cover a peer that never begins, or whose socket is too full for a goodbye.
    pub silence: Duration,
    /// HTTP/1.1 has no pings, so there a peer may be silent for as long as its call takes.
    pub has_pings: bool,
    /// For any one [`Wait`].
    pub wait: Duration,
}

/// What a call knows of its connection.
#[derive(Clone)]
pub(super) struct Peer {
    pub address: SocketAddr,
    pub account: Arc<Account>,
    /// When each wait began, in that order.
    waits: Arc<Mutex<BTreeMap<u64, Instant>>>,
}

/// Until this is dropped, the worker holds memory that only the peer can free.
pub(super) struct Wait(Peer, u64);

impl Peer {
    pub fn wait(&self) -> Wait {
        let mut waits = lock(&self.waits);
        let number = waits.last_key_value().map_or(0, |(last, _)| last + 1);
        waits.insert(number, Instant::now());
        Wait(self.clone(), number)
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        lock(&self.0.waits).remove(&self.1);
    }
}

/// A socket, with or without TLS.
trait Socket: AsyncRead + AsyncWrite + Send {}

impl<S: AsyncRead + AsyncWrite + Send> Socket for S {}

pub(super) struct Connection {
    stream: Pin<Box<dyn Socket>>,
    pub peer: Peer,
    timeouts: Timeouts,
    last_heard: Instant,
    next_check: Pin<Box<Sleep>>,
    /// Ends when the worker has stopped, or needs the connection's room.
    must_close: Fuse<BoxFuture<'static, ()>>,
    is_shut_down: bool,
    /// Bytes that have been looked at, and are yet to be read.
    peeked: Vec<u8>,
}

impl Connection {
    pub fn new(
        stream: TcpStream,
        address: SocketAddr,
        account: Arc<Account>,
        timeouts: Timeouts,
        worker_stopped: CancellationToken,
    ) -> Self {
        let must_give_way = account.must_give_way.clone();
        let must_close = async move { _ = worker_stopped.run_until_cancelled(must_give_way.cancelled()).await };
        Self {
            stream: Box::pin(stream),
            peer: Peer { address, account, waits: Arc::default() },
            timeouts,
            last_heard: Instant::now(),
            next_check: Box::pin(tokio::time::sleep(timeouts.silence.min(timeouts.wait))),
            must_close: must_close.boxed().fuse(),
            is_shut_down: false,
            peeked: Vec::new(),
        }
    }

    /// The same connection after a TLS handshake.
    pub async fn secure(mut self, acceptor: TlsAcceptor) -> io::Result<Self> {
        let stream = tokio::select! {
            stream = acceptor.accept(self.stream) => stream?,
            () = tokio::time::sleep(self.timeouts.silence / 2) => return Err(io::ErrorKind::TimedOut.into()),
            () = &mut self.must_close => return Err(io::ErrorKind::ConnectionAborted.into()),
        };
        Ok(Self { stream: Box::pin(stream), ..self })
    }

    /// The first bytes that the peer sends. They can still be read.
    pub async fn peek<const LEN: usize>(&mut self) -> io::Result<[u8; LEN]> {
        let mut bytes = [0; LEN];
        self.read_exact(&mut bytes).await?;
        self.peeked = bytes.into();
        Ok(bytes)
    }

    /// Is ready, with the reason, once it is time to hang up.
    fn poll_timeouts(&mut self, context: &mut Context) -> Poll<&'static str> {
        loop {
            ready!(self.next_check.as_mut().poll(context));
            let waited = lock(&self.peer.waits).first_key_value().map_or(Duration::ZERO, |(_, began)| began.elapsed());
            let Some(wait_left) = self.timeouts.wait.checked_sub(waited) else { return Poll::Ready("stalled") };
            let must_answer = self.timeouts.has_pings || self.is_shut_down;
            let silence = if must_answer { self.last_heard.elapsed() } else { Duration::ZERO };
            let Some(silence_left) = self.timeouts.silence.checked_sub(silence) else { return Poll::Ready("silent") };
            self.next_check.as_mut().reset(Instant::now() + wait_left.min(silence_left));
        }
    }

    fn with_stream<T>(
        &mut self,
        context: &mut Context,
        poll: impl FnOnce(Pin<&mut dyn Socket>, &mut Context) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        if !self.must_close.is_terminated() && self.must_close.poll_unpin(context).is_pending() {
            // The socket comes first: after a pause of the worker's own, the peer's answer is waiting there.
            if let Poll::Ready(outcome) = poll(self.stream.as_mut(), context) {
                return Poll::Ready(outcome);
            }
            let reason = ready!(self.poll_timeouts(context));
            tracing::debug!(peer = %self.peer.address, reason, "hanging up");
        }
        Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()))
    }
}

impl Connected for Connection {
    type ConnectInfo = Peer;

    fn connect_info(&self) -> Peer {
        self.peer.clone()
    }
}

impl AsyncRead for Connection {
    fn poll_read(mut self: Pin<&mut Self>, context: &mut Context, buffer: &mut ReadBuf) -> Poll<io::Result<()>> {
        if !self.peeked.is_empty() {
            let len = self.peeked.len().min(buffer.remaining());
            buffer.put_slice(self.peeked.drain(..len).as_slice());
            return Poll::Ready(Ok(()));
        }
        ready!(self.with_stream(context, |stream, context| stream.poll_read(context, buffer)))?;
        self.last_heard = Instant::now();
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Connection {
    fn poll_write(mut self: Pin<&mut Self>, context: &mut Context, bytes: &[u8]) -> Poll<io::Result<usize>> {
        self.with_stream(context, |stream, context| stream.poll_write(context, bytes))
    }

    fn poll_write_vectored(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        slices: &[io::IoSlice],
    ) -> Poll<io::Result<usize>> {
        self.with_stream(context, |stream, context| stream.poll_write_vectored(context, slices))
    }

    fn is_write_vectored(&self) -> bool {
        self.stream.is_write_vectored()
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        self.with_stream(context, |stream, context| stream.poll_flush(context))
    }

    /// Waits for the peer to close too. A closed socket would answer the peer's next window update with a
    /// reset, and lose the end of a response that is still on its way.
    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<io::Result<()>> {
        if !self.is_shut_down {
            ready!(self.with_stream(context, |stream, context| stream.poll_shutdown(context)))?;
            self.is_shut_down = true;
            if !self.timeouts.has_pings {
                self.last_heard = Instant::now();
            }
        }
        let mut ignored = [0; 1024];
        loop {
            let mut ignored = ReadBuf::new(&mut ignored);
            ready!(self.with_stream(context, |stream, context| stream.poll_read(context, &mut ignored)))?;
            if ignored.filled().is_empty() {
                return Poll::Ready(Ok(()));
            }
        }
    }
}
