//! Messages, compression, reflection and the age of connections.

use std::{
    net::SocketAddr,
    time::{Duration, Instant},
};

use futures_util::{TryStreamExt, stream};
use prost::Message;
use puzzled::{
    api::{
        self,
        Encoding::{Packed, Readable},
        klotski_service_client::KlotskiServiceClient,
        moves_service_client::MovesServiceClient,
        queens_service_client::QueensServiceClient,
    },
    server::settings::Compression,
};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpSocket},
};
use tonic::{Code, Response, Status, Streaming, codec::CompressionEncoding};

use crate::{
    common::{Process, Worker},
    support::{MIB, calls, packed_codes, small_call, soon, until, wire::Call, wire::Wire},
};

async fn sizes<T: Message>(response: Result<Response<Streaming<T>>, Status>) -> Vec<usize> {
    response.unwrap().into_inner().map_ok(|page| page.encoded_len()).try_collect().await.unwrap()
}

#[tokio::test]
async fn messages_stay_far_below_what_clients_accept_in_both_encodings() {
    let worker = Worker::start();
    for (encoding, records) in [(Packed, 600_000), (Readable, 200_000)] {
        let options = calls::options(encoding, Some(records));
        let cases = api::ListCasesRequest { options: options.clone(), ..Default::default() };
        let solutions = api::ListSolutionsRequest { n: 15, options: options.clone(), ..Default::default() };
        let combinations = api::ListCombinationsRequest { pieces: calls::pieces(10), side: Some(16), options };
        for sizes in [
            sizes(KlotskiServiceClient::new(worker.channel()).list_cases(cases).await).await,
            sizes(QueensServiceClient::new(worker.channel()).list_solutions(solutions).await).await,
            sizes(MovesServiceClient::new(worker.channel()).list_combinations(combinations).await).await,
        ] {
            assert!(sizes.iter().sum::<usize>() > 2 * MIB && sizes.iter().all(|&size| size < MIB), "{sizes:?}");
        }
    }
}

#[tokio::test]
async fn a_sparse_list_fills_its_messages_and_a_paused_reader_gets_them_all() {
    let worker = Process::start(&[]);
    // Every slice of this search finds a few solutions only.
    let request =
        api::ListSolutionsRequest { n: 28, options: calls::options(Packed, Some(2000)), ..Default::default() };
    let began = Instant::now();
    let response = QueensServiceClient::new(worker.channel()).list_solutions(request).await;
    worker.until_metric("puzzled_jobs_running", 0.0).await;
    let sizes = sizes(response).await;
    // The first and the last go at once, and the others at most ten times a second.
    assert!(sizes.len() as u128 <= 2 + began.elapsed().as_millis() / 100, "{sizes:?}");
    assert!(sizes.iter().sum::<usize>() > 28 * 2000);
}

#[tokio::test]
async fn a_batch_may_be_sent_far_ahead_in_tiny_frames() {
    let worker = Process::start(&[]);
    let wire = Wire::with_window(worker.address, 1000).await;
    let call = calls::batch_of_counts(4, 1);
    let (mut upload, pending) = wire.open(call.method, None).await;
    for left in (0..60_000).rev() {
        upload.send_data(call.bytes.clone(), left == 0).unwrap();
    }
    let reply = pending.begin().await.unwrap();
    worker.until_at_rest().await;
    soon(wire.run(&calls::count_solutions(8))).await.unwrap();
    soon(reply.finish()).await.unwrap();
}

#[tokio::test]
async fn a_request_past_the_size_limit_is_refused_unread() {
    let worker = Process::start(&[]);
    let request = api::ConvertCasesRequest { packed_cases: vec![0; 4 * MIB].into(), ..Default::default() };
    let wire = Wire::connect(worker.address).await;
    let call = Call::new("KlotskiService/ConvertCases", request);
    let (mut upload, pending) = wire.open(call.method, None).await;
    upload.send_data(call.bytes.slice(..100), false).unwrap();
    assert_eq!(soon(pending.finish()).await.unwrap_err().code(), Code::OutOfRange);
    worker.until_empty().await;
}

#[tokio::test]
async fn a_request_that_expands_past_the_limit_is_not_one_to_retry() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    for method in ["KlotskiService/ConvertCases", "BatchService/RunBatch"] {
        let call = Call::of_bytes(method, &vec![0; 5 * MIB]);
        for call in [call.gzipped(), call.in_zstd()] {
            assert_eq!(wire.run(&call).await.unwrap_err().code(), Code::OutOfRange, "{method}");
        }
    }
}

#[tokio::test]
async fn a_connection_has_a_limit_on_its_streams() {
    let worker = Process::start(&[]);
    let socket = tokio::net::TcpStream::connect(worker.address).await.unwrap();
    let (sender, connection) = h2::client::handshake(socket).await.unwrap();
    tokio::spawn(connection);
    until("the worker's settings", || sender.current_max_send_streams() == 2048).await;
}

#[tokio::test]
async fn a_peer_that_keeps_sending_malformed_requests_loses_its_connection() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    // Each has more data than its header announces, so the worker resets its stream.
    for _ in 0..2000 {
        let Ok((mut upload, pending)) = wire.open_with("BatchService/RunBatch", [("content-length", "1".into())]).await
        else {
            return;
        };
        _ = upload.send_data(vec![0; 5].into(), false);
        pending.finish().await.unwrap_err();
    }
    panic!("the connection is still open");
}

#[tokio::test]
async fn requests_may_always_be_compressed_and_responses_are_by_setting() {
    let request = calls::cases(Packed, Some(100_000));
    for (setting, name) in
        [(Compression::None, None), (Compression::Gzip, Some("gzip")), (Compression::Zstd, Some("zstd"))]
    {
        let worker = Worker::with(|settings| settings.server.compression = setting);
        // This client takes no compression.
        let plain = packed_codes(worker.channel(), request.clone()).await.unwrap();
        for sent in [CompressionEncoding::Gzip, CompressionEncoding::Zstd] {
            let client = KlotskiServiceClient::new(worker.channel()).send_compressed(sent);
            let mut client =
                client.accept_compressed(CompressionEncoding::Gzip).accept_compressed(CompressionEncoding::Zstd);
            let response = client.list_cases(request.clone()).await.unwrap();
            assert_eq!(response.metadata().get("grpc-encoding").map(|name| name.to_str().unwrap()), name);
            assert!(
                response.into_inner().map_ok(|page| page.packed_codes.to_vec()).try_concat().await.unwrap() == plain
            );
        }
    }
}

#[tokio::test]
async fn both_versions_of_reflection_describe_the_api() {
    let worker = Worker::start();
    macro_rules! check {
        ($version:ident) => {{
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest, server_reflection_response::MessageResponse,
            };
            let questions = [
                MessageRequest::ListServices(String::new()),
                MessageRequest::FileContainingSymbol("puzzled.v1.QueensService".into()),
            ];
            let questions = questions
                .map(|question| ServerReflectionRequest { host: String::new(), message_request: Some(question) });
            let answers =
                ServerReflectionClient::new(worker.channel()).server_reflection_info(stream::iter(questions)).await;
            let answers: Vec<_> = answers
                .unwrap()
                .into_inner()
                .map_ok(|answer| answer.message_response.unwrap())
                .try_collect()
                .await
                .unwrap();
            let [MessageResponse::ListServicesResponse(list), MessageResponse::FileDescriptorResponse(files)] =
                &answers[..]
            else {
                panic!("{answers:?}")
            };
            assert_eq!(list.service.iter().filter(|service| service.name.starts_with("puzzled.v1.")).count(), 7);
            let file = prost_types::FileDescriptorProto::decode(&*files.file_descriptor_proto[0]).unwrap();
            assert_eq!(file.name(), "puzzled/v1/queens.proto");
        }};
    }
    check!(v1);
    check!(v1alpha);
}

#[tokio::test]
async fn an_old_connection_is_replaced_and_its_streams_go_on() {
    let worker = Process::start(&[("server.max_connection_age", "1s")]);
    let channel = worker.channel();
    let stream = KlotskiServiceClient::new(channel.clone()).list_cases(calls::cases(Packed, Some(2_000_000))).await;
    let next_peer = async || {
        // A call that meets the old connection as it closes is not started.
        while small_call(channel.clone()).await.is_err() {}
        serde_json::from_str::<serde_json::Value>(&worker.log.recv().unwrap()).unwrap()["peer"].clone()
    };
    let first = soon(next_peer()).await;
    soon(async {
        while next_peer().await == first {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    })
    .await;
    assert!(sizes(stream).await.iter().sum::<usize>() > 16_000_000);
}

/// Relays one connection, and is slow to take what the worker sends.
async fn slow_link(worker: SocketAddr) -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    tokio::spawn(async move {
        let (mut from_client, mut to_client) = listener.accept().await?.0.into_split();
        let socket = TcpSocket::new_v4()?;
        socket.set_recv_buffer_size(1 << 16)?;
        let (mut from_worker, mut to_worker) = socket.connect(worker).await?.into_split();
        tokio::spawn(async move { tokio::io::copy(&mut from_client, &mut to_worker).await });
        let mut bytes = [0; 1 << 14];
        while let length @ 1.. = from_worker.read(&mut bytes).await? {
            to_client.write_all(&bytes[..length]).await?;
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        std::io::Result::Ok(())
    });
    address
}

#[tokio::test]
async fn the_end_of_a_response_survives_the_close_of_an_old_connection() {
    let worker = Process::start(&[("server.max_connection_age", "1s")]);
    let wire = Wire::connect(slow_link(worker.address).await).await;
    assert!(soon(wire.run(&calls::list_cases(Packed, Some(1_500_000)))).await.unwrap() > 12_000_000);
}
