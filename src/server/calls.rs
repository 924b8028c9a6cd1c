//! Follows each call from its headers to the last byte of its response: for its account, its log line and its metrics.

use std::{
    convert::Infallible,
    pin::Pin,
    sync::{Arc, atomic::Ordering::Relaxed},
    task::{Context, Poll, ready},
};

use bytes::Bytes;
use http::{HeaderMap, Request, Response, StatusCode};
use http_body::Frame;
use tokio::time::Instant;
use tonic::{Code, Status, body::Body, service::Routes};
use tower::{ServiceExt, util::BoxCloneSyncService};

use super::{
    connection::{Peer, Wait},
    intake::{self, MOST_BYTES},
    metrics::{Metrics, code_name, known_method},
    web,
};
use crate::{
    engine::{Account, Reservation},
    service::{self, PUSHBACK_HEADER},
};

/// What the gRPC port says to a caller that does not speak gRPC.
pub(super) const WRONG_PORT: &str = "this port speaks only gRPC, with protobuf over HTTP/2; send JSON or gRPC-Web to the \
    port for browsers, which the setting server.web_listen opens";

pub(super) type Calls = BoxCloneSyncService<Request<Body>, Response<Followed>, Infallible>;

/// Serves the routes. Calls are logged and counted if there are `metrics`.
pub(super) fn follow(routes: Routes, metrics: Option<Arc<Metrics>>) -> Calls {
    let routes = routes.prepare();
    BoxCloneSyncService::new(tower::service_fn(move |request| serve(routes.clone(), metrics.clone(), request)))
}

async fn serve(
    routes: Routes,
    metrics: Option<Arc<Metrics>>,
    mut request: Request<Body>,
) -> Result<Response<Followed>, Infallible> {
    let peer = request.extensions().get::<Peer>().expect("every connection is a port's").clone();
    let account = peer.account.open_call();
    let mut report = Report {
        metrics,
        // The caller's own text becomes neither a label nor a part of the log.
        method: known_method(request.uri().path()),
        traceparent: traceparent(request.headers()),
        began: Instant::now(),
        peer: peer.clone(),
        account: account.clone().ok(),
        code: Code::Cancelled,
    };
    let media_type = web::media_type(request.headers());
    let mut response = match account {
        _ if media_type == "application/grpc+json" => Status::unimplemented(WRONG_PORT).into_http(),
        _ if !matches!(&*media_type, "application/grpc" | "application/grpc+proto") => {
            report.code = Code::Unimplemented;
            web::refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, report.code, WRONG_PORT)
        }
        Ok(account) => {
            request.extensions_mut().insert(account.clone());
            routes.oneshot(request.map(|body| intake::within_budget(body, account, peer))).await?
        }
        Err(error) => Status::from(service::Error::from(error)).into_http(),
    };
    report.note_status(response.headers_mut());
    Ok(response.map(|body| Followed { body, report }))
}

/// The W3C Trace Context header, if it has the form of one.
fn traceparent(headers: &HeaderMap) -> Option<String> {
    let text = headers.get("traceparent")?.to_str().ok()?;
    let is_hex = |part: &str| part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    (text.split('-').map(str::len).eq([2, 32, 16, 2]) && text.split('-').all(is_hex)).then(|| text.into())
}

/// Reports a call when it is dropped.
struct Report {
    metrics: Option<Arc<Metrics>>,
    method: &'static str,
    traceparent: Option<String>,
    began: Instant,
    peer: Peer,
    /// None if there was no room even for that.
    account: Option<Arc<Account>>,
    /// A call that never gets as far as a status was cancelled.
    code: Code,
}

impl Report {
    fn note_status(&mut self, headers: &mut HeaderMap) {
        let Some(code) = headers.get("grpc-status") else { return };
        self.code = Code::from_bytes(code.as_bytes());
        // This is tonic's status for a request that expands past the limit, and clients would retry it in vain.
        if self.code == Code::ResourceExhausted && !headers.contains_key(PUSHBACK_HEADER) {
            self.code = Code::OutOfRange;
            let message = format!("the request is over the limit of {MOST_BYTES} bytes once it is decompressed");
            _ = Status::new(self.code, message).add_header(headers);
        }
    }
}

impl Drop for Report {
    fn drop(&mut self) {
        let Self { metrics: Some(metrics), method, traceparent, .. } = &*self else { return };
        let code = code_name(self.code);
        let took = self.began.elapsed();
        let records = self.account.as_ref().map_or(0, |account| account.records.load(Relaxed));
        metrics.record(method, code, took, records);

        let peer = tracing::field::display(self.peer.address);
        let ms = took.as_micros() as f64 / 1e3;
        if method.starts_with("grpc.") {
            tracing::debug!(method, code, ms, records, peer, traceparent, "call");
        } else {
            tracing::info!(method, code, ms, records, peer, traceparent, "call");
        }
    }
}

pub(super) struct Followed {
    body: Body,
    report: Report,
}

/// A part of a response that the transport has yet to send. It can outlive the response.
struct Unsent {
    bytes: Bytes,
    memory: Option<Reservation>,
    _wait: Wait,
}

/// The same bytes, which count against the account and keep the worker waiting until the transport drops them.
pub(super) fn while_unsent(bytes: Bytes, account: Option<&Arc<Account>>, peer: &Peer) -> Bytes {
    let mut memory = account.map(Account::reservation);
    memory.iter_mut().for_each(|memory| memory.set(bytes.len()));
    Bytes::from_owner(Unsent { bytes, memory, _wait: peer.wait() })
}

impl Drop for Unsent {
    fn drop(&mut self) {
        self.memory.iter().for_each(|memory| memory.account().note_progress());
    }
}

impl AsRef<[u8]> for Unsent {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}

impl http_body::Body for Followed {
    type Data = Bytes;
    type Error = Status;

    fn poll_frame(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, Status>>> {
        let Some(mut frame) = ready!(Pin::new(&mut self.body).poll_frame(context)?) else { return Poll::Ready(None) };
        if let Some(trailers) = frame.trailers_mut() {
            self.report.note_status(trailers);
        }
        let unsent = |bytes| while_unsent(bytes, self.report.account.as_ref(), &self.report.peer);
        Poll::Ready(Some(Ok(frame.map_data(unsent))))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }
}
