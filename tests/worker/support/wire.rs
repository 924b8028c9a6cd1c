//! A gRPC client on bare HTTP/2. It keeps no deadline of its own, and can leave anything half done.

use std::{io::Write, net::SocketAddr, time::Duration};

use bytes::{Bytes, BytesMut};
use h2::{RecvStream, SendStream, client::ResponseFuture, client::SendRequest};
use prost::Message;
use tokio::net::TcpStream;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};
use tonic::{Code, Status};

/// A method, like `QueensService/CountSolutions`, and its one request.
#[derive(Clone)]
pub struct Call {
    pub method: &'static str,
    pub bytes: Bytes,
    compression: Option<&'static str>,
}

fn framed(is_compressed: bool, message: &[u8]) -> Bytes {
    [&[is_compressed.into()][..], &(message.len() as u32).to_be_bytes(), message].concat().into()
}

impl Call {
    pub fn new(method: &'static str, request: impl Message) -> Self {
        Self::of_bytes(method, &request.encode_to_vec())
    }

    pub fn of_bytes(method: &'static str, request: &[u8]) -> Self {
        Self { method, bytes: framed(false, request), compression: None }
    }

    pub fn gzipped(&self) -> Self {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&self.bytes[5..]).unwrap();
        Self { bytes: framed(true, &encoder.finish().unwrap()), compression: Some("gzip"), ..*self }
    }

    pub fn in_zstd(&self) -> Self {
        Self {
            bytes: framed(true, &zstd::encode_all(&self.bytes[5..], 1).unwrap()),
            compression: Some("zstd"),
            ..*self
        }
    }
}

/// One connection, which is closed when dropped.
pub struct Wire {
    sender: SendRequest<Bytes>,
    frozen: CancellationToken,
    _driver: AbortOnDropHandle<()>,
}

impl Wire {
    pub async fn connect(address: SocketAddr) -> Self {
        Self::with_window(address, 1 << 20).await
    }

    /// Each stream takes `window` bytes before it must be read.
    pub async fn with_window(address: SocketAddr, window: u32) -> Self {
        let socket = TcpStream::connect(address).await.unwrap();
        socket.set_nodelay(true).unwrap();
        let mut builder = h2::client::Builder::new();
        builder.initial_window_size(window).initial_connection_window_size(i32::MAX as u32);
        // Frames of the streams that it has cancelled are no fault of the worker's.
        builder.max_local_error_reset_streams(None);
        let (sender, mut connection) = builder.handshake(socket).await.unwrap();
        let frozen = CancellationToken::new();
        let freeze = frozen.clone();
        let driver = tokio::spawn(async move {
            if freeze.run_until_cancelled(&mut connection).await.is_none() {
                std::future::pending().await
            }
        });
        Self { sender, frozen, _driver: AbortOnDropHandle::new(driver) }
    }

    /// Neither reads nor writes again, and leaves the socket open.
    pub fn freeze(&self) {
        self.frozen.cancel();
    }

    /// Sends a call's headers only.
    pub async fn open(&self, method: &str, timeout: Option<Duration>) -> (SendStream<Bytes>, Pending) {
        self.open_with(method, timeout.map(timeout_header)).await.unwrap()
    }

    /// It fails if the worker has closed the connection.
    pub async fn open_with(
        &self,
        method: &str,
        headers: impl IntoIterator<Item = (&str, String)>,
    ) -> Result<(SendStream<Bytes>, Pending), Status> {
        let mut request = http::Request::post(format!("http://localhost/puzzled.v1.{method}"))
            .header("content-type", "application/grpc")
            .header("te", "trailers");
        for (name, value) in headers {
            request = request.header(name, value);
        }
        let mut sender = self.sender.clone().ready().await.map_err(broken)?;
        let (response, upload) = sender.send_request(request.body(()).unwrap(), false).map_err(broken)?;
        Ok((upload, Pending(response)))
    }

    pub async fn start(&self, call: &Call, timeout: Option<Duration>) -> Pending {
        self.start_with(call, timeout.map(timeout_header)).await.unwrap()
    }

    pub async fn start_with(&self, call: &Call, header: Option<(&str, String)>) -> Result<Pending, Status> {
        let compression = call.compression.map(|name| ("grpc-encoding", name.into()));
        let (mut upload, pending) = self.open_with(call.method, [header, compression].into_iter().flatten()).await?;
        // It may have been refused already.
        _ = upload.send_data(call.bytes.clone(), true);
        Ok(pending)
    }

    /// Starts a call, and waits for its response headers.
    pub async fn begin(&self, call: &Call) -> Result<Reply, Status> {
        self.start_with(call, None).await?.begin().await
    }

    /// Makes a call, and gives the size of its response.
    pub async fn run(&self, call: &Call) -> Result<usize, Status> {
        self.start_with(call, None).await?.finish().await
    }
}

fn timeout_header(timeout: Duration) -> (&'static str, String) {
    ("grpc-timeout", format!("{}m", timeout.as_millis()))
}

/// A call that has no response headers yet. Dropping it cancels the call.
pub struct Pending(ResponseFuture);

impl Pending {
    /// An error here came in place of a response, so a gRPC client may retry it by itself.
    pub async fn begin(self) -> Result<Reply, Status> {
        let (head, body) = self.0.await.map_err(broken)?.into_parts();
        Status::from_header_map(&head.headers).map_or(Ok(Reply(body)), Err)
    }

    pub async fn finish(self) -> Result<usize, Status> {
        self.begin().await?.finish().await
    }
}

/// A response that is not read until it is asked to. Dropping it cancels the call.
#[derive(Debug)]
pub struct Reply(RecvStream);

impl Reply {
    /// Reads to the end, and gives the number of bytes.
    pub async fn finish(self) -> Result<usize, Status> {
        let mut bytes = 0;
        self.read(|data| bytes += data.len()).await.map(|()| bytes)
    }

    /// Reads to the end, message by message.
    pub async fn each_message(self, mut take: impl FnMut(Bytes)) -> Result<(), Status> {
        let mut buffer = BytesMut::new();
        let length = |buffer: &[u8]| Some(5 + u32::from_be_bytes(*buffer.get(1..)?.first_chunk()?) as usize);
        self.read(|data| {
            buffer.extend_from_slice(&data);
            while let Some(length) = length(&buffer).filter(|&length| length <= buffer.len()) {
                take(buffer.split_to(length).freeze().slice(5..));
            }
        })
        .await
    }

    /// Takes about this many bytes, or as many as there are.
    pub async fn take(&mut self, mut bytes: usize) {
        while bytes > 0
            && let Some(Ok(data)) = self.0.data().await
        {
            _ = self.0.flow_control().release_capacity(data.len());
            bytes = bytes.saturating_sub(data.len());
        }
    }

    async fn read(mut self, mut take: impl FnMut(Bytes)) -> Result<(), Status> {
        while let Some(data) = self.0.data().await {
            let data = data.map_err(broken)?;
            _ = self.0.flow_control().release_capacity(data.len());
            take(data);
        }
        let trailers = self.0.trailers().await.map_err(broken)?.unwrap_or_default();
        let status = Status::from_header_map(&trailers).expect("a response ends with a status");
        if status.code() == Code::Ok { Ok(()) } else { Err(status) }
    }
}

/// The worker itself never answers ABORTED.
fn broken(error: h2::Error) -> Status {
    Status::aborted(format!("the transport broke: {error}"))
}
