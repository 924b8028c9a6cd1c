//! A cancellation or a deadline stops the work, not just the response.

use std::time::Duration;

use futures_util::future::join_all;
use puzzled::api::Encoding::Packed;
use tonic::Code;

use crate::{
    common::Process,
    support::{calls, soon, until, wire::Call, wire::Wire},
};

#[tokio::test]
async fn a_cancelled_call_leaves_the_pool_idle() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    for call in calls::endless().into_iter().chain(calls::endless_searches()) {
        let before = worker.busy_seconds();
        let reading = tokio::spawn(wire.start(&call, None).await.finish());
        until(call.method, || worker.busy_seconds() > before + 0.05).await;
        assert!(!reading.is_finished(), "{}", call.method);
        reading.abort();
        worker.until_empty().await;
    }
    worker.until_at_rest().await;
}

#[tokio::test]
async fn a_closed_connection_cancels_its_calls() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let mut jobs = Vec::new();
    for call in calls::endless() {
        jobs.push(wire.start(&call, None).await);
    }
    worker.until_metric("puzzled_jobs_running", jobs.len() as f64).await;
    drop(wire);
    worker.until_empty().await;
    worker.until_at_rest().await;
}

#[tokio::test]
async fn a_deadline_ends_any_call_as_such_and_leaves_the_pool_idle() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let outlast = async |call: Call| {
        let status = soon(wire.start(&call, Some(Duration::from_secs(3))).await.finish()).await.unwrap_err();
        assert_eq!(status.code(), Code::DeadlineExceeded, "{}: {status}", call.method);
    };
    join_all(calls::endless().into_iter().map(outlast)).await;
    worker.until_empty().await;
    worker.until_at_rest().await;
}

#[tokio::test]
async fn a_deadline_counts_from_the_headers_of_a_slow_request() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let call = calls::count_solutions(27);
    let (mut upload, pending) = wire.open(call.method, Some(Duration::from_secs(2))).await;
    tokio::time::sleep(Duration::from_millis(100)).await;
    upload.send_data(call.bytes, true).unwrap();
    assert_eq!(soon(pending.finish()).await.unwrap_err().code(), Code::DeadlineExceeded);
}

#[tokio::test]
async fn a_deadline_passes_while_the_reader_is_stalled() {
    let worker = Process::start(&[("limits.stall", "1h")]);
    let wire = Wire::connect(worker.address).await;
    let pending = wire.start(&calls::list_combinations(Packed, None), Some(Duration::from_secs(2))).await;
    let reply = pending.begin().await.unwrap();
    worker.until_metric("puzzled_jobs_running", 0.0).await;
    assert_eq!(reply.finish().await.unwrap_err().code(), Code::DeadlineExceeded);
}

#[tokio::test]
async fn a_thousand_quick_cancellations_spare_the_connection() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let bystander = wire.begin(&calls::list_cases(Packed, Some(1_000_000))).await.unwrap();

    // The worker is stopped meanwhile, so that it finds every call cancelled already.
    worker.signal("STOP");
    for _ in 0..1000 {
        let _cancelled = wire.start(&calls::count_solutions(27), None).await;
        tokio::task::yield_now().await;
    }
    worker.signal("CONT");

    assert!(soon(bystander.finish()).await.unwrap() > 8_000_000);
    worker.until_empty().await;
}
