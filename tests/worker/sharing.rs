//! Room that a caller holds and does not use goes to one who needs it.

use std::time::Duration;

use futures_util::future::join_all;
use puzzled::api::{self, Encoding::Packed, klotski_service_client::KlotskiServiceClient};
use tonic::Code;

use crate::{
    common::Process,
    support::{MIB, assert_refused, calls, crowds, packed_codes, small_call, soon, until, wire::Call, wire::Wire},
};

/// It makes one try, on a connection of its own. A worker that found no room within seconds would refuse it.
async fn assert_a_newcomer_is_served(worker: &Process) {
    let codes = soon(packed_codes(worker.channel(), calls::cases(Packed, Some(1_000_000)))).await;
    assert_eq!(codes.unwrap().len(), 8_000_000);
}

#[tokio::test]
async fn a_thousand_idle_batch_streams_hold_next_to_nothing() {
    let worker = Process::start(&[]);
    let (_wire, idle) = crowds::idle_batches(&worker, 1000).await;
    assert_eq!(worker.metric("puzzled_jobs_running"), 0.0);
    assert!(worker.metric("puzzled_buffer_bytes") < (40 * MIB) as f64);
    assert_a_newcomer_is_served(&worker).await;

    for (mut upload, reply) in idle {
        upload.send_data(calls::batch_of_counts(4, 1).bytes, true).unwrap();
        assert!(reply.finish().await.unwrap() > 0);
    }
}

#[tokio::test]
async fn three_hundred_slow_readers_do_not_keep_a_newcomer_out() {
    // With the defaults they take every job, and with little memory they take all of that.
    for buffer_mib in ["320", "32"] {
        let worker = Process::start(&[("limits.buffer_mib", buffer_mib)]);
        let readers = soon(crowds::slow_readers(&worker, 300)).await;
        assert!(readers.len() > 50);
        assert_a_newcomer_is_served(&worker).await;
    }
}

#[tokio::test]
async fn a_reader_that_gives_way_goes_on_from_its_token() {
    let worker = Process::start(&[("limits.jobs", "1")]);
    let mut client = KlotskiServiceClient::new(worker.channel());
    let mut pages = client.list_cases(calls::cases(Packed, None)).await.unwrap().into_inner();
    worker.until_at_rest().await;
    assert_a_newcomer_is_served(&worker).await;

    let mut codes = Vec::new();
    let mut rest = calls::cases(Packed, Some(100_000));
    let status = loop {
        let page = match pages.message().await {
            Ok(page) => page.expect("a list that is cut short never ends in OK"),
            Err(status) => break status,
        };
        codes.extend_from_slice(&page.packed_codes);
        rest.options.as_mut().unwrap().resume_token = page.progress.unwrap().resume_token;
    };
    assert!(status.code() == Code::Unavailable && status.message().contains("gave way"), "{status}");
    codes.extend(packed_codes(worker.channel(), rest).await.unwrap());
    assert!(codes == packed_codes(worker.channel(), calls::cases(Packed, Some(codes.len() as u64 / 8))).await.unwrap());
}

#[tokio::test]
async fn the_newest_call_of_a_connection_over_its_share_gives_way_to_another_connection() {
    let limits = [
        (("limits.jobs", "3"), calls::small_endless_count()),
        (("limits.buffer_mib", "168"), calls::count_of_48_mib()),
    ];
    for (setting, call) in limits {
        let worker = Process::start(&[setting, ("server.threads", "1")]);
        let greedy = Wire::connect(worker.address).await;
        let _older = [greedy.begin(&call).await.unwrap(), greedy.begin(&call).await.unwrap()];
        let newest = greedy.begin(&call).await.unwrap();
        assert_refused(&greedy.begin(&call).await.unwrap_err(), "the worker");

        let other = Wire::connect(worker.address).await;
        let _served = soon(other.begin(&call)).await.unwrap();
        assert_eq!(soon(newest.finish()).await.unwrap_err().code(), Code::Unavailable);
        assert_eq!(worker.metric("puzzled_jobs_running"), 3.0);
    }
}

#[tokio::test]
async fn a_stalled_reader_gives_up_its_tables() {
    // All tables of lengths in one metric just fit.
    let worker = Process::start(&[("limits.table_mib", "40")]);
    let with_length = |metric: api::Metric, limit| api::ListCasesRequest {
        with_length: true,
        metric: metric.into(),
        ..calls::cases(Packed, limit)
    };
    let wire = Wire::connect(worker.address).await;
    let stalled =
        wire.begin(&Call::new("KlotskiService/ListCases", with_length(api::Metric::Moves, None))).await.unwrap();
    soon(packed_codes(worker.channel(), with_length(api::Metric::Steps, Some(1)))).await.unwrap();
    assert_eq!(stalled.finish().await.unwrap_err().code(), Code::Unavailable);
}

#[tokio::test]
async fn idle_connections_and_health_watches_are_bounded_and_give_way() {
    let worker = Process::start(&[("limits.buffer_mib", "16")]);
    let mut idle = Vec::new();
    for _ in 0..500 {
        idle.push(tokio::net::TcpStream::connect(worker.address).await.unwrap());
    }
    until("a full worker", || worker.metric("puzzled_connections") > 300.0).await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    assert!(worker.metric("puzzled_connections") < 350.0);
    assert_a_newcomer_is_served(&worker).await;
    drop(idle);

    let client = tonic_health::pb::health_client::HealthClient::new(worker.channel());
    let watch = async |_| client.clone().watch(tonic_health::pb::HealthCheckRequest::default()).await.ok();
    let watches = soon(join_all((0..1000).map(watch))).await;
    assert!((100..600).contains(&watches.iter().flatten().count()));
    tokio::time::sleep(Duration::from_secs(1)).await;
    soon(async { while small_call(worker.channel()).await.is_err() {} }).await;
    assert_a_newcomer_is_served(&worker).await;
}

#[tokio::test]
async fn idle_connections_give_up_their_descriptors() {
    let worker = Process::start_after("ulimit -n 64", &[("server.keepalive", "1h")]);
    let _idle = join_all((0..80).map(|_| tokio::net::TcpStream::connect(worker.address))).await;
    soon(small_call(worker.channel())).await.unwrap();
}
