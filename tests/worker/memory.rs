//! No caller can take the worker's real memory past its budgets.
#![cfg(target_os = "linux")]

use futures_util::future::join_all;
use puzzled::api::{
    self,
    Encoding::{Packed, Readable},
    batch_service_client::BatchServiceClient,
};

use crate::{
    common::Process,
    support::{MIB, calls, overload, small_call, soon, wire::Call, wire::Wire},
};

/// Several, so that what the worker allocates only once hardly counts.
const CALLERS: usize = 8;

/// The worker's growth for each caller that sends the call's message some times and reads nothing.
async fn held_by_each(call: &Call, messages: usize) -> usize {
    // With four threads a list works as far ahead as it ever does.
    let worker = Process::start(&[("server.threads", "4")]);
    small_call(worker.channel()).await.unwrap();
    let wire = Wire::connect(worker.address).await;
    let before = worker.memory("VmRSS");
    let mut stalled = Vec::new();
    for _ in 0..CALLERS {
        let (mut upload, pending) = wire.open(call.method, None).await;
        for left in (0..messages).rev() {
            upload.send_data(call.bytes.clone(), left == 0).unwrap();
        }
        stalled.push(pending.begin().await.unwrap());
    }
    worker.until_at_rest().await;
    assert_eq!(worker.metric("puzzled_jobs_running"), CALLERS as f64, "{}", call.method);
    worker.memory("VmRSS").saturating_sub(before) / CALLERS
}

#[tokio::test]
async fn a_stalled_reader_holds_at_most_16_mib() {
    let lists = [Packed, Readable].into_iter().flat_map(calls::big_lists);
    for (index, call) in lists.chain([calls::mark_largest_board()]).enumerate() {
        let held = held_by_each(&call, 1).await;
        assert!(held <= 16 * MIB, "call {index}, {}: {} MiB", call.method, held / MIB);
    }
}

#[tokio::test]
async fn a_batch_whose_caller_never_reads_stays_bounded() {
    let describe = |cases| {
        api::batch_item::Request::DescribeCases(api::DescribeCasesRequest {
            cases: vec![calls::case(calls::CLASSIC); cases],
        })
    };
    // Each would be answered with hundreds of megabytes: in small answers, then in the largest.
    for (call, most_mib) in [(calls::batch(describe(1), 1000), 16), (calls::batch(describe(5000), 16), 64)] {
        let held = held_by_each(&call, 2000).await;
        assert!(held <= most_mib * MIB, "{} MiB", held / MIB);
    }
}

#[tokio::test]
async fn many_large_requests_at_once_are_answered_or_refused_within_bounds() {
    let worker = Process::start(&[("limits.buffer_mib", "64"), ("server.threads", "2")]);
    let call = calls::convert_many();
    let wires = join_all((0..4).map(|_| Wire::connect(worker.address))).await;
    // 800 MiB in all.
    let outcomes = soon(join_all(wires.iter().cycle().take(400).map(|wire| wire.run(&call)))).await;
    for outcome in outcomes {
        assert!(outcome.as_ref().map_or_else(overload::is_clean, |&bytes| bytes > 2 * MIB), "{outcome:?}");
    }
    let peak = worker.memory("VmHWM");
    assert!(peak < 256 * MIB, "{} MiB", peak / MIB);
    worker.until_empty().await;
    wires[0].run(&call).await.unwrap();
}

#[tokio::test]
async fn the_long_searches_of_a_batch_do_not_take_all_memory_from_each_other() {
    let worker = Process::start(&[("limits.buffer_mib", "64"), ("server.threads", "4")]);
    let case = |info: &str| Some(api::Case { notation: Some(api::case::Notation::Info(info.into())) });
    let target = case("58-0x-900000").map(api::solve_request::Target::GoalCase);
    let solve = api::SolveRequest { start: case("58-0x-0"), target, ..Default::default() };
    let items = vec![api::BatchItem { id: String::new(), request: Some(api::batch_item::Request::Solve(solve)) }; 24];
    let request = tokio_stream::once(api::RunBatchRequest { items });
    let mut responses = BatchServiceClient::new(worker.channel()).run_batch(request).await.unwrap().into_inner();
    let mut solved = 0;
    while let Some(response) = responses.message().await.unwrap() {
        for answer in response.answers {
            assert!(matches!(answer.response, Some(api::batch_answer::Response::Solve(_))), "{answer:?}");
            solved += 1;
        }
    }
    assert_eq!(solved, 24);
}

#[tokio::test]
async fn a_message_of_two_million_empty_items_is_refused_before_it_is_decoded() {
    let worker = Process::start(&[]);
    let call = Call::of_bytes("BatchService/RunBatch", &[0x0A, 0].repeat(2 * MIB - 1));
    let status = Wire::connect(worker.address).await.run(&call).await.unwrap_err();
    assert!(status.message().contains("more than the limit of 16384"), "{status}");
    let peak = worker.memory("VmHWM");
    assert!(peak < 48 * MIB, "{} MiB", peak / MIB);
}

#[tokio::test]
async fn the_largest_requests_stay_within_a_memory_limit_of_256_mib() {
    let outcome = overload::run(256, 6).await;
    println!("{outcome:?}");
    assert!(outcome.peak_bytes < 256 * MIB && outcome.right > outcome.refused, "{outcome:?}");
}

#[tokio::test]
async fn batches_of_the_largest_descriptions_are_counted_as_they_are_alone() {
    let worker = Process::start(&[("limits.buffer_mib", "64"), ("server.threads", "8")]);
    let cases = vec![calls::case("1"); 5000];
    let call = calls::batch(api::batch_item::Request::DescribeCases(api::DescribeCasesRequest { cases }), 160);
    let wire = Wire::connect(worker.address).await;
    for outcome in soon(join_all((0..16).map(|_| wire.run(&call)))).await {
        assert!(outcome.as_ref().err().is_none_or(overload::is_clean), "{outcome:?}");
    }
    let peak = worker.memory("VmHWM");
    assert!(peak < 160 * MIB, "{} MiB", peak / MIB);
}
