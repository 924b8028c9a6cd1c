//! Follows each call to the end of its response: for its log line, its metrics, and the memory that it holds.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Request, Response, Uri};
use http_body::Frame;
use tonic::{Code, Status, body::Body, service::Routes};
use tower::Service;

use super::{
    connection::{Peer, Wait},
    intake::Intake,
    metrics::{Metrics, known_method},
};
use crate::service::{Tally, Worker};

#[derive(Clone)]
pub(super) struct Observe {
    routes: Routes,
    worker: Worker,
    metrics: Arc<Metrics>,
}

impl Observe {
    pub fn new(routes: Routes, worker: Worker, metrics: Arc<Metrics>) -> Self {
        Self { routes, worker, metrics }
    }
}

impl Service<Request<Body>> for Observe {
    type Response = Response<Observed>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Self::Response, Infallible>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Service::<Request<Body>>::poll_ready(&mut self.routes, context)
    }

    fn call(&mut self, mut request: Request<Body>) -> Self::Future {
        let mut record = Record {
            metrics: self.metrics.clone(),
            uri: request.uri().clone(),
            peer: Peer::of(request.extensions()).cloned(),
            tally: Arc::default(),
            code: None,
        };
        request.extensions_mut().insert(record.tally.clone());
        let request =
            request.map(|body| Intake::new(body, self.worker.clone(), record.tally.clone(), record.peer.clone()));
        let responding = self.routes.call(request);
        Box::pin(async move {
            let response = responding.await?;
            record.note(response.headers());
            Ok(response.map(|body| Observed { body, record }))
        })
    }
}

/// Reports a call when it is dropped.
struct Record {
    metrics: Arc<Metrics>,
    uri: Uri,
    peer: Option<Peer>,
    tally: Arc<Tally>,
    code: Option<Code>,
}

impl Record {
    fn note(&mut self, headers: &HeaderMap) {
        self.code = headers.get("grpc-status").map(|code| Code::from_bytes(code.as_bytes())).or(self.code);
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        // A call that never got as far as a status was cancelled.
        let code = self.code.unwrap_or(Code::Cancelled);
        let (took, records) = (self.tally.began.elapsed(), self.tally.records.load(Relaxed));
        // The caller's own text becomes neither a label nor a part of the log.
        let (method, code) = (known_method(self.uri.path()), code_name(code));
        self.metrics.record(method, code, took, records);

        let (peer, ms) =
            (self.peer.as_ref().map(|peer| tracing::field::display(peer.address)), took.as_micros() as f64 / 1e3);
        if method.starts_with("grpc.") {
            tracing::debug!(method, code, ms, records, peer, "call");
        } else {
            tracing::info!(method, code, ms, records, peer, "call");
        }
    }
}

fn code_name(code: Code) -> &'static str {
    const NAMES: [&str; 17] = [
        "OK",
        "CANCELLED",
        "UNKNOWN",
        "INVALID_ARGUMENT",
        "DEADLINE_EXCEEDED",
        "NOT_FOUND",
        "ALREADY_EXISTS",
        "PERMISSION_DENIED",
        "RESOURCE_EXHAUSTED",
        "FAILED_PRECONDITION",
        "ABORTED",
        "OUT_OF_RANGE",
        "UNIMPLEMENTED",
        "INTERNAL",
        "UNAVAILABLE",
        "DATA_LOSS",
        "UNAUTHENTICATED",
    ];
    NAMES[code as usize]
}

pub(super) struct Observed {
    body: Body,
    record: Record,
}

/// A part of a response that the transport has yet to send. It can outlive the response, so it keeps the
/// call's memory reserved.
struct Unsent {
    bytes: Bytes,
    _tally: Arc<Tally>,
    _wait: Option<Wait>,
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl http_body::Body for Observed {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(frame) = ready!(Pin::new(&mut self.body).poll_frame(context)?) else { return Poll::Ready(None) };
        if let Some(trailers) = frame.trailers_ref() {
            self.record.note(trailers);
        }
        let Record { tally, peer, .. } = &self.record;
        let unsent = |bytes| Unsent { bytes, _tally: tally.clone(), _wait: peer.as_ref().map(Peer::wait) };
        Poll::Ready(Some(Ok(frame.map_data(|bytes| Bytes::from_owner(unsent(bytes))))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
