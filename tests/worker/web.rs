//! The port for browsers: JSON, gRPC-Web and origins. `examples/web/web.test.js` tries a real browser and a stock client.

use std::{
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    sync::Arc,
};

use base64::prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD, Engine};
use prost::Message;
use puzzled::api::{self, Encoding};
use serde_json::{Value, json};
use tokio_rustls::rustls::{self, pki_types::pem::PemObject};

use crate::{
    common::{PATIENCE, Process, Serving, authority::Authority, wait_for},
    support::calls,
    tls::with_files,
};

const COUNT: &str = "QueensService/CountSolutions";
const JSON: &str = "content-type: application/json\r\n";
const ORIGIN: &str = "https://game.test";

fn start(settings: &[(&str, &str)]) -> (Process, SocketAddr) {
    let worker = Process::start(&[&[("server.web_listen", "127.0.0.1:0")], settings].concat());
    let address = worker.web_address.unwrap();
    (worker, address)
}

/// HTTP/1.0, whose response is not chunked.
fn request(verb: &str, method: &str, headers: &str, body: &[u8]) -> Vec<u8> {
    let head = format!("{verb} /puzzled.v1.{method} HTTP/1.0\r\n{headers}content-length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

fn open(address: SocketAddr, request: &[u8]) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(PATIENCE)).unwrap();
    socket.write_all(request).unwrap();
    socket
}

struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
}

impl Answer {
    fn read(mut socket: impl Read) -> Self {
        let mut bytes = Vec::new();
        socket.read_to_end(&mut bytes).unwrap();
        let end = bytes.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        let headers = String::from_utf8(bytes[..end].into()).unwrap();
        Self { status: headers[9..12].parse().unwrap(), headers, body: bytes[end + 4..].into() }
    }

    fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    #[track_caller]
    fn is_error(&self, status: u16, code: &str, words: &str) {
        let error = self.json();
        assert_eq!((self.status, &error["code"]), (status, &json!(code)), "{error}");
        assert!(error["message"].as_str().unwrap().contains(words), "{error}");
    }
}

fn post(address: SocketAddr, method: &str, headers: &str, body: impl AsRef<[u8]>) -> Answer {
    Answer::read(open(address, &request("POST", method, headers, body.as_ref())))
}

#[test]
fn json_is_answered_and_counted() {
    assert_eq!(Process::start(&[]).web_address, None);
    let (worker, web) = start(&[]);
    for body in [r#"{"n": 8}"#, r#"{"n": 8.0, "unique": null}"#, "\u{FEFF}{\"n\": \"8\"}\r\n"] {
        let answer = post(web, COUNT, "Content-Type: Application/JSON; charset=utf-8\r\n", body);
        assert_eq!((answer.status, &answer.json()["count"]), (200, &json!("92")), "{body}");
    }
    let series = format!(r#"puzzled_calls_total{{method="puzzled.v1.{COUNT}",code="OK"}}"#);
    wait_for(|| (worker.metric(&series) == 3.0).then_some(()));

    let head = format!("POST /puzzled.v1.{COUNT} HTTP/1.1\r\nhost: w\r\nconnection: close\r\n{JSON}");
    let chunked = format!("{head}transfer-encoding: chunked\r\n\r\n3\r\n{{\"n\r\n4\r\n\":6}}\r\n0\r\n\r\n");
    assert_eq!(Answer::read(open(web, chunked.as_bytes())).json()["count"], "4");

    let cases = json!({ "cases": vec![json!({ "commonCode": calls::CLASSIC }); 5000] });
    let described = post(web, "KlotskiService/DescribeCases", JSON, cases.to_string()).json();
    assert_eq!(described["cases"][4999]["description"]["info"], "169-0u-7472");
}

#[test]
fn an_error_has_its_code_and_says_what_to_do() {
    let (_worker, web) = start(&[("limits.buffer_mib", "16")]);
    let invalid = post(web, COUNT, JSON, r#"{"n": 99}"#);
    invalid.is_error(400, "invalid_argument", "n: ");
    let detail = &invalid.json()["details"][0];
    let bytes = BASE64_STANDARD_NO_PAD.decode(detail["value"].as_str().unwrap()).unwrap();
    assert_eq!(detail["type"], "google.rpc.BadRequest");
    assert_eq!(tonic_types::pb::BadRequest::decode(&*bytes).unwrap().field_violations[0].field, "n");

    post(web, COUNT, JSON, "").is_error(400, "invalid_argument", "not valid JSON");
    post(web, COUNT, JSON, r#"{"size": 8}"#).is_error(400, "invalid_argument", "size");
    post(web, COUNT, JSON, r#"{"placed": [{"row": -1}]}"#).is_error(400, "invalid_argument", "placed[0].row");
    post(web, COUNT, "", "{}").is_error(415, "invalid_argument", "Content-Type: application/json");
    post(web, "QueensService/ListSolutions", JSON, "{}").is_error(415, "unimplemented", "gRPC-Web");
    post(web, "QueensService/Nothing", JSON, "{}").is_error(404, "unimplemented", "no such method");
    Answer::read(open(web, &request("GET", COUNT, "", b""))).is_error(405, "unimplemented", "POST");
    let with = |header: &str, body| post(web, COUNT, &format!("{JSON}{header}\r\n"), body);
    with("content-encoding: gzip", "{}").is_error(501, "unimplemented", "identity");
    with("connect-timeout-ms: 50", r#"{"n": 27, "forbidden": [{}]}"#).is_error(504, "deadline_exceeded", "");

    let crowded = json!({ "n": 8, "forbidden": vec![json!({}); 100_000] }).to_string();
    post(web, COUNT, JSON, crowded).is_error(400, "failed_precondition", "limits.buffer_mib");
    let announced = format!("POST /puzzled.v1.{COUNT} HTTP/1.0\r\n{JSON}content-length: 4194305\r\n\r\n");
    Answer::read(open(web, announced.as_bytes())).is_error(400, "out_of_range", "4194304");
}

#[test]
fn a_call_may_be_silent_for_long_and_holds_a_job_until_its_caller_leaves() {
    let (worker, web) = start(&[("limits.jobs", "1"), ("server.keepalive", "250ms")]);
    let long = open(web, &request("POST", COUNT, JSON, br#"{"n": 27}"#));
    wait_for(|| (worker.metric("puzzled_jobs_running") == 1.0).then_some(()));
    // By the time that an idle connection is closed, the call has been silent for longer.
    assert_eq!(open(web, b"").read(&mut [0]).unwrap(), 0);
    let refused = post(web, COUNT, JSON, r#"{"n": 8}"#);
    refused.is_error(429, "resource_exhausted", "");
    assert!(refused.headers.contains("retry-after: 1"));
    drop(long);
    wait_for(|| (worker.metric("puzzled_jobs_running") == 0.0).then_some(()));
}

#[test]
fn only_the_named_origins_are_allowed() {
    let from = |web, origin: &str| {
        let asking = format!("origin: {origin}\r\naccess-control-request-method: POST\r\n");
        let preflight = Answer::read(open(web, &request("OPTIONS", COUNT, &asking, b"")));
        let answer = post(web, COUNT, &format!("{JSON}origin: {origin}\r\n"), r#"{"n": 8}"#);
        let allows = |answer: &Answer| answer.headers.contains(&format!("access-control-allow-origin: {origin}"));
        (allows(&preflight), allows(&answer), answer.status)
    };
    let (_closed, web) = start(&[]);
    assert_eq!(from(web, ORIGIN), (false, false, 403));
    let (_open, web) = start(&[("server.web_origins", "http://localhost:8000, https://game.test")]);
    assert_eq!(from(web, ORIGIN), (true, true, 200));
    assert_eq!(from(web, "https://game.test.other.test"), (false, false, 403));
    assert!(Serving::start(&[("server.web_origins", "https://game.test/")], &[]).failure(2).contains("web_origins"));
}

#[test]
fn a_stream_comes_as_grpc_web() {
    let (_worker, web) = start(&[]);
    let call = calls::list_solutions(8, Encoding::Packed, None);
    let answer = post(web, "QueensService/ListSolutions", "content-type: application/grpc-web+proto\r\n", &call.bytes);
    let mut rest = &answer.body[..];
    let mut records = 0;
    while let ([0, len @ ..], after) = rest.split_first_chunk::<5>().unwrap() {
        let message;
        (message, rest) = after.split_at(u32::from_be_bytes(*len) as usize);
        records += api::ListSolutionsResponse::decode(message).unwrap().packed_solutions.len() / 8;
    }
    assert_eq!(records, 92);
    assert!(String::from_utf8_lossy(&rest[5..]).replace(' ', "").contains("grpc-status:0"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_that_stalls_is_dropped_in_either_form_of_grpc_web() {
    let (worker, web) = start(&[("limits.stall", "200ms")]);
    let call = calls::list_cases(Encoding::Packed, None);
    let text = "content-type: application/grpc-web-text\r\naccept: application/grpc-web-text\r\n";
    let forms = [
        ("content-type: application/grpc-web\r\n", call.bytes.to_vec()),
        (text, BASE64_STANDARD.encode(&call.bytes).into()),
    ];
    for (headers, body) in forms {
        let mut socket = open(web, &request("POST", "KlotskiService/ListCases", headers, &body));
        socket.read_exact(&mut [0; 10_000]).unwrap();
        worker.until_empty().await;
    }
}

#[test]
fn a_drain_answers_the_calls_under_way() {
    let (mut worker, web) = start(&[("drain.finish", "100ms")]);
    let long = open(web, &request("POST", COUNT, JSON, br#"{"n": 27}"#));
    wait_for(|| (worker.metric("puzzled_jobs_running") == 1.0).then_some(()));
    worker.signal("TERM");
    Answer::read(long).is_error(503, "unavailable", "");
    assert!(worker.child.wait().unwrap().success());
}

#[test]
fn mutual_tls_covers_the_port() {
    let authority = Authority::new();
    let (certificate, key) = authority.issue("puzzled.test");
    let files = [("tls.certificate", &*certificate), ("tls.key", &key), ("tls.client_ca", &authority.pem())];
    let (_worker, web) = with_files(&files, start);
    let ask = |with_certificate| {
        let mut roots = rustls::RootCertStore::empty();
        roots.add(PemObject::from_pem_slice(authority.pem().as_bytes()).unwrap()).unwrap();
        #[expect(deprecated, reason = "ring is the only provider in the build")]
        let config = rustls::ClientConfig::builder().with_root_certificates(roots);
        let chain = vec![PemObject::from_pem_slice(certificate.as_bytes()).unwrap()];
        let mut config = match with_certificate {
            true => config.with_client_auth_cert(chain, PemObject::from_pem_slice(key.as_bytes()).unwrap()).unwrap(),
            false => config.with_no_client_auth(),
        };
        config.alpn_protocols = vec![b"h2".into(), b"http/1.1".into()];
        let tls = rustls::ClientConnection::new(Arc::new(config), "puzzled.test".try_into().unwrap()).unwrap();
        let mut socket = rustls::StreamOwned::new(tls, open(web, b""));
        let mut text = String::new();
        socket.write_all(&request("POST", COUNT, JSON, br#"{"n": 8}"#))?;
        socket.read_to_string(&mut text).map(|_| text)
    };
    assert!(ask(true).unwrap().contains(r#""count":"92""#));
    ask(false).unwrap_err();
    let mut plain = Vec::new();
    _ = open(web, &request("POST", COUNT, JSON, br#"{"n": 8}"#)).read_to_end(&mut plain);
    assert!(!plain.starts_with(b"HTTP"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_grpc_port_says_where_json_goes() {
    let worker = Process::start(&[]);
    post(worker.address, COUNT, JSON, r#"{"n": 8}"#).is_error(415, "unimplemented", "server.web_listen");

    let socket = tokio::net::TcpStream::connect(worker.address).await.unwrap();
    let (mut sender, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    let mut ask = async |content_type| {
        let request = http::Request::post(format!("http://w/puzzled.v1.{COUNT}")).header("content-type", content_type);
        sender.send_request(request.body(()).unwrap(), true).unwrap().0.await.unwrap()
    };
    let mut response = ask("application/json").await;
    let body = response.body_mut().data().await.unwrap().unwrap();
    assert!(response.status() == 415 && String::from_utf8_lossy(&body).contains("server.web_listen"));
    let status = tonic::Status::from_header_map(ask("application/grpc+json").await.headers()).unwrap();
    assert!(status.code() == tonic::Code::Unimplemented && status.message().contains("server.web_listen"));
}
