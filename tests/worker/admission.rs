//! A call is admitted or refused, and a refusal says whether and when to come back.

use puzzled::api::Encoding::Packed;
use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;

use crate::{
    common::{Process, channel},
    support::{MIB, assert_never_fits, assert_refused, calls, health, small_call, soon, until, wire::Wire},
};

#[tokio::test]
async fn the_limit_on_jobs_spans_connections_and_outlasts_the_handlers() {
    let worker = Process::start(&[("limits.jobs", "2")]);
    let first = Wire::connect(worker.address).await;
    let second = Wire::connect(worker.address).await;
    let _kept = first.begin(&calls::track_solutions(27)).await.unwrap();
    let cancelled = second.begin(&calls::track_solutions(27)).await.unwrap();

    // Every refusal takes the place of the response headers, which would end a client's own retries.
    for call in calls::endless() {
        assert_refused(&second.begin(&call).await.unwrap_err(), "jobs");
    }
    drop(cancelled);
    worker.until_metric("puzzled_jobs_running", 1.0).await;
    small_call(worker.channel()).await.unwrap();
}

#[tokio::test]
async fn a_bad_request_for_a_stream_is_refused_before_the_headers() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    for call in [calls::track_solutions(29), calls::list_solutions(33, Packed, None)] {
        assert_eq!(wire.begin(&call).await.unwrap_err().code(), Code::InvalidArgument);
    }
    worker.until_empty().await;
}

#[tokio::test]
async fn a_job_is_free_by_the_time_its_caller_has_the_answer() {
    let worker = Process::start(&[("limits.jobs", "1")]);
    let channel = worker.channel();
    for _ in 0..1000 {
        small_call(channel.clone()).await.unwrap();
    }
}

#[tokio::test]
async fn a_call_is_refused_for_now_while_working_calls_hold_the_memory() {
    let worker = Process::start(&[("limits.buffer_mib", "64")]);
    let call = calls::count_of_48_mib();
    let first = Wire::connect(worker.address).await;
    let second = Wire::connect(worker.address).await;
    let admitted = first.begin(&call).await.unwrap();
    assert_refused(&soon(second.begin(&call)).await.unwrap_err(), "memory for requests and results");
    assert!(worker.metric("puzzled_buffer_bytes") <= (64 * MIB) as f64);
    small_call(worker.channel()).await.unwrap();

    drop(admitted);
    worker.until_empty().await;
    second.begin(&call).await.unwrap();
}

#[tokio::test]
async fn a_call_that_could_never_fit_names_the_setting_and_a_value_that_is_enough() {
    let call = calls::count_of_48_mib();
    let worker = Process::start(&[("limits.buffer_mib", "16")]);
    let status = Wire::connect(worker.address).await.begin(&call).await.unwrap_err();
    assert_never_fits(&status, "limits.buffer_mib");

    let (_, rest) = status.message().split_once("at least ").unwrap();
    let worker = Process::start(&[("limits.buffer_mib", rest.split(',').next().unwrap())]);
    Wire::connect(worker.address).await.begin(&call).await.unwrap();
}

#[tokio::test]
async fn large_requests_count_against_the_budget_while_they_arrive() {
    let worker = Process::start(&[("limits.buffer_mib", "48")]);
    let wire = Wire::connect(worker.address).await;
    let call = calls::convert_many();
    let mut uploads = Vec::new();
    for arriving in 1..=8 {
        let (mut upload, pending) = wire.open(call.method, None).await;
        upload.send_data(call.bytes.slice(..1000), false).unwrap();
        uploads.push((upload, pending));
        until("a reservation", || worker.metric("puzzled_buffer_bytes") > (arriving * 4 * MIB) as f64).await;
    }
    small_call(worker.channel()).await.unwrap();

    // There is no room for a ninth, until the upload that has been idle longest gives way.
    assert!(soon(wire.run(&call)).await.unwrap() > 2 * MIB);
    let (_upload, oldest) = uploads.remove(0);
    assert_eq!(oldest.finish().await.unwrap_err().code(), Code::Unavailable);

    let (mut upload, pending) = uploads.pop().unwrap();
    drop(uploads);
    until("one reservation", || worker.metric("puzzled_buffer_bytes") < (5 * MIB) as f64).await;
    upload.send_data(call.bytes.slice(1000..), true).unwrap();
    assert!(pending.finish().await.unwrap() > 2 * MIB);
    worker.until_empty().await;
}

#[tokio::test]
async fn health_answers_while_every_job_and_thread_is_taken() {
    let worker = Process::start(&[("limits.jobs", "32"), ("server.threads", "1")]);
    let mut jobs = Vec::new();
    // Each has a connection of its own, so none has more than its share.
    for _ in 0..32 {
        let wire = Wire::connect(worker.address).await;
        jobs.push((wire.start(&calls::count_solutions(27), None).await, wire));
    }
    worker.until_metric("puzzled_jobs_running", 32.0).await;
    assert_refused(&small_call(worker.channel()).await.unwrap_err(), "jobs");
    for address in [worker.address, worker.health_address] {
        for name in ["", "liveness", "puzzled.v1.QueensService"] {
            assert_eq!(soon(health(channel(address), name)).await, ServingStatus::Serving);
        }
    }
}

#[tokio::test]
async fn a_small_call_gets_its_turn_among_endless_ones() {
    let worker = Process::start(&[("server.threads", "1")]);
    let wire = Wire::connect(worker.address).await;
    let mut jobs = Vec::new();
    for call in calls::endless() {
        jobs.push(wire.start(&call, None).await);
    }
    worker.until_metric("puzzled_jobs_running", jobs.len() as f64).await;
    soon(small_call(worker.channel())).await.unwrap();
}
