//! The port for browsers and curl. It speaks HTTP/1.1, and turns gRPC-Web and JSON into calls of the gRPC services,
//! so these pass the same admission, limits, metrics and drain as any other.

mod connect;

use std::{convert::Infallible, io, pin::pin, sync::Arc, time::Duration};

use futures_util::{Stream, StreamExt};
use http::{HeaderMap, HeaderName, HeaderValue, Method, Request, Response, StatusCode, header};
use http_body_util::BodyExt;
use hyper::{body::Incoming, server::conn::http1};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    service::TowerToHyperService,
};
use tokio_util::{sync::CancellationToken, task::TaskTracker};
use tonic::{Code, body::Body};
use tonic_web::GrpcWebLayer;
use tower::{Layer, ServiceExt};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

pub(super) use self::connect::refusal;
use super::{
    calls::{self, Calls},
    connection::{Connection, Peer},
    settings::ServerSettings,
};

/// Bounds a request's headers, so that a connection keeps within what it has reserved. Hyper's default is 408 KiB.
const BUFFER_BYTES: usize = 16 * 1024;
/// How long a browser may remember that its origin is allowed.
const PREFLIGHT_AGE: Duration = Duration::from_hours(2);

struct Web {
    calls: Calls,
    origins: Vec<String>,
}

/// Serves connections until there are no more, and they have all ended. After `closing`, each ends with its call.
pub(super) async fn serve(
    connections: impl Stream<Item = io::Result<Connection>>,
    calls: Calls,
    settings: ServerSettings,
    closing: CancellationToken,
) {
    let web = Arc::new(Web { calls, origins: settings.web_origins });
    let cors = cors(web.clone());
    let mut http = http1::Builder::new();
    // The timeout also ends a connection that is idle between calls.
    http.max_buf_size(BUFFER_BYTES).timer(TokioTimer::new()).header_read_timeout(2 * settings.keepalive);

    let tasks = TaskTracker::new();
    let mut connections = pin!(connections);
    while let Some(Ok(connection)) = connections.next().await {
        let web = web.clone();
        let peer = connection.peer.clone();
        let service = cors.layer(tower::service_fn(move |request| web.clone().answer(request, peer.clone())));
        let serving = http.serve_connection(TokioIo::new(connection), TowerToHyperService::new(service));
        let closing = closing.clone();
        tasks.spawn(async move {
            let mut serving = pin!(serving);
            if closing.run_until_cancelled(&mut serving).await.is_none() {
                serving.as_mut().graceful_shutdown();
                _ = serving.await;
            }
        });
    }
    tasks.close();
    tasks.wait().await;
}

fn cors(web: Arc<Web>) -> CorsLayer {
    let statuses = ["grpc-status", "grpc-message", "grpc-status-details-bin", "grpc-retry-pushback-ms", "retry-after"];
    CorsLayer::new()
        .allow_origin(AllowOrigin::predicate(move |origin, _| web.allows(origin)))
        .allow_methods([Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers(statuses.map(HeaderName::from_static))
        .max_age(PREFLIGHT_AGE)
}

/// The content type in lower case, without parameters such as its charset.
pub(super) fn media_type(headers: &HeaderMap) -> String {
    let text = headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    text.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

impl Web {
    fn allows(&self, origin: &HeaderValue) -> bool {
        self.origins.iter().any(|allowed| allowed == "*" || allowed.as_bytes().eq_ignore_ascii_case(origin.as_bytes()))
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>, peer: Peer) -> Result<Response<Body>, Infallible> {
        let mut request = request.map(Body::new);
        request.extensions_mut().insert(peer.clone());
        let media_type = media_type(request.headers());
        // CORS alone would not stop a page whose own name has been pointed at this address.
        Ok(if request.headers().get(header::ORIGIN).is_some_and(|origin| !self.allows(origin)) {
            refusal(StatusCode::FORBIDDEN, Code::PermissionDenied, "the page's origin is not in server.web_origins")
        } else if request.method() != Method::POST {
            let message = "POST a request to its method's path, like /puzzled.v1.QueensService/CountSolutions";
            let mut response = refusal(StatusCode::METHOD_NOT_ALLOWED, Code::Unimplemented, message);
            response.headers_mut().insert(header::ALLOW, HeaderValue::from_static("POST"));
            response
        } else if media_type == "application/json" {
            connect::call(self.calls.clone(), request).await
        } else if media_type.starts_with("application/grpc-web") {
            self.grpc_web(request, peer).await
        } else {
            let message = "send the header Content-Type: application/json, or use gRPC-Web; gRPC goes to server.listen";
            refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, Code::InvalidArgument, message)
        })
    }

    async fn grpc_web(&self, request: Request<Body>, peer: Peer) -> Response<Body> {
        let Ok(response) = GrpcWebLayer::new().layer(self.calls.clone()).oneshot(request).await;
        if !media_type(response.headers()).starts_with("application/grpc-web-text") {
            return response;
        }
        // Base64 makes a copy of each message, which must stay in the budget in its turn.
        let unsent = move |bytes| calls::while_unsent(bytes, Some(&peer.account), &peer);
        response.map(|body| Body::new(body.map_frame(move |frame| frame.map_data(&unsent))))
    }
}
