//! The transport ceiling: a bare tonic server that computes nothing.
//!
//! It takes any call for `ListCases`, and answers with as many packed records as `options.limit` says, or
//! else as there are cases. Every packed list has that form: one `bytes` field and the progress.

use std::{
    convert::Infallible,
    io::{BufRead, BufReader},
    net::SocketAddr,
    process::{Child, Stdio},
};

use bytes::Bytes;
use puzzled::api::{ListCasesRequest, ListCasesResponse, ListOptions, ListProgress};
use tonic::{
    Request, Response, Status,
    body::Body,
    server::Grpc,
    transport::{Server, server::TcpIncoming},
};
use tonic_prost::ProstCodec;
use tower::service_fn;

use super::{
    Sample,
    client::{Client, LIST_CASES, packed},
    command,
    inputs::ALL_CASES,
};

const RECORD_BYTES: u64 = 8;
/// What a worker's messages aim at.
const MESSAGE_BYTES: u64 = 384 * 1024;

/// Prints the address, then serves until it is killed.
#[tokio::main]
pub async fn serve(address: SocketAddr) {
    let filler: &'static [u8] = vec![1; MESSAGE_BYTES as usize].leak();
    let list = service_fn(move |request: Request<ListCasesRequest>| async move {
        let total = RECORD_BYTES * request.into_inner().options.and_then(|options| options.limit).unwrap_or(ALL_CASES);
        let responses = (0..total).step_by(MESSAGE_BYTES as usize).map(move |sent| {
            let length = MESSAGE_BYTES.min(total - sent);
            Ok(ListCasesResponse {
                packed_codes: Bytes::from_static(&filler[..length as usize]),
                progress: Some(ListProgress { records: (sent + length) / RECORD_BYTES, ..Default::default() }),
                ..Default::default()
            })
        });
        Ok::<_, Status>(Response::new(tokio_stream::iter(responses)))
    });
    let service = service_fn(move |request: http::Request<Body>| async move {
        Ok::<_, Infallible>(Grpc::new(ProstCodec::default()).server_streaming(list, request).await)
    });
    let incoming = TcpIncoming::bind(address).unwrap().with_nodelay(Some(true));
    println!("{}", incoming.local_addr().unwrap());
    Server::builder().serve_with_incoming(service, incoming).await.unwrap();
}

/// That server in a process of its own, until this is dropped.
pub struct Ceiling {
    child: Child,
    client: Client,
}

impl Ceiling {
    pub fn start() -> Self {
        let mut child = command::this("--ceiling", "127.0.0.1:0").stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, client: Client::connect(address.parse().unwrap()) }
    }

    /// The answer is the bytes received.
    pub fn deliver(&self, bytes: u64) -> Sample {
        let options = Some(ListOptions { limit: Some(bytes.div_ceil(RECORD_BYTES)), ..packed() });
        let request = ListCasesRequest { options, ..Default::default() };
        let sample =
            Sample::of(|| self.client.sum(LIST_CASES, &request, |page: ListCasesResponse| page.packed_codes.len()));
        Sample { answer: sample.answer.min(bytes), ..sample }
    }
}

impl Drop for Ceiling {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
