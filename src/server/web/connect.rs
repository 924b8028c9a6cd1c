//! One-answer methods as JSON, by the [Connect protocol](https://connectrpc.com/docs/protocol).

use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use http::{HeaderMap, HeaderValue, Request, Response, StatusCode, header};
use http_body::Body as _;
use http_body_util::{BodyExt, Full, Limited};
use prost::Message;
use serde_json::json;
use tonic::{Code, Status, body::Body, metadata::GRPC_CONTENT_TYPE};
use tower::ServiceExt;

use crate::{
    server::{
        calls::Calls,
        intake::{MOST_BYTES, PREFIX_LEN, SMALL_BYTES},
        metrics::{code_name, is_streaming, known_method},
    },
    service::JsonCall,
};

pub(super) async fn call(calls: Calls, request: Request<Body>) -> Response<Body> {
    let method = known_method(request.uri().path());
    if !method.starts_with("puzzled.") {
        let message = "there is no such method; a path is like /puzzled.v1.QueensService/CountSolutions";
        return refusal(StatusCode::NOT_FOUND, Code::Unimplemented, message);
    }
    if is_streaming(method) {
        let message = "this method answers with a stream, so it needs gRPC or gRPC-Web";
        return refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, Code::Unimplemented, message);
    }
    answer(calls, request).await.unwrap_or_else(|status| error(http_status(status.code()), &status))
}

async fn answer(calls: Calls, request: Request<Body>) -> Result<Response<Body>, Status> {
    let (mut parts, body) = request.into_parts();
    parts.headers = grpc_headers(&parts.headers)?;
    parts.extensions.insert(JsonCall);
    let Ok(response) = calls.oneshot(Request::from_parts(parts, as_message(body).await?)).await;

    let early_status = Status::from_header_map(response.headers());
    let body = response.into_body().collect().await?;
    match early_status.or_else(|| Status::from_header_map(body.trailers()?)) {
        Some(status) if status.code() != Code::Ok => Err(status),
        _ => Ok(json_response(StatusCode::OK, body.to_bytes().slice(PREFIX_LEN..))),
    }
}

fn grpc_headers(headers: &HeaderMap) -> Result<HeaderMap, Status> {
    if headers.get(header::CONTENT_ENCODING).is_some_and(|encoding| encoding != "identity") {
        return Err(Status::unimplemented("a JSON request cannot be compressed: the only encoding is identity"));
    }
    let mut grpc = HeaderMap::from_iter([(header::CONTENT_TYPE, GRPC_CONTENT_TYPE)]);
    if let Some(trace) = headers.get("traceparent") {
        grpc.insert("traceparent", trace.clone());
    }
    if let Some(timeout) = headers.get("connect-timeout-ms") {
        let ms = timeout.to_str().ok().and_then(|digits| digits.parse::<u64>().ok());
        let ms = ms.ok_or_else(|| Status::invalid_argument("Connect-Timeout-Ms must be a whole number"))?;
        // The header of gRPC has at most eight digits.
        let timeout = if ms < 100_000_000 { format!("{ms}m") } else { format!("{}S", (ms / 1000).min(99_999_999)) };
        grpc.insert("grpc-timeout", timeout.try_into().expect("digits and a letter fit a header"));
    }
    Ok(grpc)
}

/// Puts gRPC's prefix before a body. The length in it lets the budget make room before the rest is read.
async fn as_message(mut body: Body) -> Result<Body, Status> {
    if body.size_hint().exact().is_none() {
        let whole = Limited::new(body, SMALL_BYTES).collect().await;
        let message = format!("a request of over {SMALL_BYTES} bytes needs a Content-Length");
        body = Body::new(Full::new(whole.map_err(|_| Status::invalid_argument(message))?.to_bytes()));
    }
    let len = body.size_hint().lower();
    if len > MOST_BYTES as u64 {
        return Err(Status::out_of_range(format!("the request has {len} bytes, but the limit is {MOST_BYTES}")));
    }
    let prefix = Bytes::from([&[0][..], &(len as u32).to_be_bytes()].concat());
    Ok(Body::new(axum::body::Body::from_stream(stream::iter([Ok(prefix)]).chain(body.into_data_stream()))))
}

fn http_status(code: Code) -> StatusCode {
    match code {
        Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => StatusCode::BAD_REQUEST,
        Code::ResourceExhausted => StatusCode::TOO_MANY_REQUESTS,
        Code::Unimplemented => StatusCode::NOT_IMPLEMENTED,
        Code::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
        Code::DeadlineExceeded => StatusCode::GATEWAY_TIMEOUT,
        _ => StatusCode::INTERNAL_SERVER_ERROR,
    }
}

/// Turns away a request that never became a call.
pub fn refusal(http_status: StatusCode, code: Code, message: &str) -> Response<Body> {
    error(http_status, &Status::new(code, message))
}

fn error(http_status: StatusCode, status: &Status) -> Response<Body> {
    let detail = |detail: prost_types::Any| {
        let name = detail.type_url.rsplit('/').next();
        json!({ "type": name, "value": BASE64_STANDARD_NO_PAD.encode(detail.value) })
    };
    let details = tonic_types::Status::decode(status.details()).unwrap_or_default().details;
    let mut error = json!({ "code": code_name(status.code()).to_lowercase(), "message": status.message() });
    if !details.is_empty() {
        error["details"] = details.into_iter().map(detail).collect();
    }
    let mut response = json_response(http_status, error.to_string().into());
    if http_status == StatusCode::TOO_MANY_REQUESTS {
        response.headers_mut().insert(header::RETRY_AFTER, 1.into());
    }
    response
}

fn json_response(status: StatusCode, json: Bytes) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(json)));
    *response.status_mut() = status;
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}
