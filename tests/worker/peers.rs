//! Stalled readers and dead peers are dropped, so that they cannot keep others out.

use std::{io::Read, net::TcpStream, time::Duration};

use puzzled::api::Encoding::Packed;
use tonic::Code;

use crate::{
    common::{PATIENCE, Process},
    support::{calls, small_call, soon, until, wire::Wire},
};

#[tokio::test]
async fn a_stalled_reader_loses_its_place_and_is_told_why() {
    let worker = Process::start(&[("limits.stall", "3s"), ("limits.jobs", "1")]);
    let wire = Wire::connect(worker.address).await;
    let reply = wire.begin(&calls::list_combinations(Packed, None)).await.unwrap();
    worker.until_metric("puzzled_jobs_running", 0.0).await;
    let status = reply.finish().await.unwrap_err();
    assert_eq!((status.code(), status.message()), (Code::Unavailable, "the caller stopped reading"));
    small_call(worker.channel()).await.unwrap();
}

#[tokio::test]
async fn a_reader_that_never_comes_back_loses_its_connection() {
    let worker = Process::start(&[("limits.stall", "2s")]);
    // An endless list, a stream of tiny messages, and a response that is all with the transport at once.
    for call in [calls::list_combinations(Packed, None), calls::track_solutions(27), calls::convert_many()] {
        let wire = Wire::with_window(worker.address, 10).await;
        let reply = wire.begin(&call).await.unwrap();
        worker.until_empty().await;
        assert_eq!(reply.finish().await.unwrap_err().code(), Code::Aborted, "{}", call.method);
    }
}

#[tokio::test]
async fn an_unread_response_stays_in_the_budget_after_its_call_has_ended() {
    let worker = Process::start(&[]);
    let wire = Wire::with_window(worker.address, 1000).await;
    let reply = wire.begin(&calls::list_cases(Packed, Some(1000))).await.unwrap();
    worker.until_metric(r#"puzzled_calls_total{method="puzzled.v1.KlotskiService/ListCases",code="OK"}"#, 1.0).await;
    assert!(worker.metric("puzzled_buffer_bytes") >= 8000.0);
    reply.finish().await.unwrap();
    worker.until_empty().await;
}

#[tokio::test]
async fn a_large_request_that_is_never_finished_loses_its_connection() {
    let worker = Process::start(&[("limits.stall", "300ms")]);
    let wire = Wire::connect(worker.address).await;
    let call = calls::convert_many();
    let (mut upload, pending) = wire.open(call.method, None).await;
    upload.send_data(call.bytes.slice(..1000), false).unwrap();
    assert_eq!(soon(pending.finish()).await.unwrap_err().code(), Code::Aborted);
    worker.until_empty().await;
}

#[tokio::test]
async fn a_live_caller_may_be_idle_for_longer_than_any_limit() {
    let worker = Process::start(&[("limits.stall", "3s"), ("server.keepalive", "3s")]);
    let wire = Wire::connect(worker.address).await;
    let call = calls::batch_of_counts(4, 10_000);
    let (mut upload, pending) = wire.open(call.method, None).await;
    let reading = tokio::spawn(pending.finish());
    upload.send_data(call.bytes.clone(), false).unwrap();
    tokio::time::sleep(Duration::from_secs(7)).await;
    upload.send_data(call.bytes, true).unwrap();
    soon(reading).await.unwrap().unwrap();
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_dead_peer_is_dropped_even_with_its_socket_full() {
    let worker = Process::start(&[("server.keepalive", "1s"), ("limits.stall", "1h")]);
    let before = worker.descriptors();
    let mut dead = Vec::new();
    for call in [calls::track_solutions(27), calls::list_combinations(Packed, None)] {
        let wire = Wire::with_window(worker.address, 1 << 30).await;
        let reply = wire.begin(&call).await.unwrap();
        wire.freeze();
        dead.push((wire, reply));
    }
    worker.until_empty().await;
    until("closed sockets", || worker.descriptors() <= before).await;
}

#[test]
fn a_peer_that_never_speaks_is_dropped_from_every_port() {
    let worker = Process::start(&[("server.keepalive", "100ms")]);
    for address in [worker.address, worker.health_address, worker.metrics_address] {
        let mut socket = TcpStream::connect(address).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket.read_to_end(&mut Vec::new()).unwrap();
    }
}
