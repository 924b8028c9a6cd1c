//! A search takes its memory as it goes, beside other calls.

use puzzled::api::{self, sliding_service_client::SlidingServiceClient};

use crate::{
    common::Process,
    support::{MIB, assert_never_fits, calls, cgroup::Cgroup, small_call, soon, wire::Wire},
};

#[tokio::test]
async fn a_search_too_large_for_a_memory_limit_ends_cleanly_and_the_worker_goes_on() {
    const LIMIT_MIB: usize = 192;
    let cgroup = Cgroup::with_memory_limit(LIMIT_MIB);
    println!("under a cgroup: {}", cgroup.is_some());
    let worker = match &cgroup {
        Some(cgroup) => Process::start_after(&cgroup.enter(), &[("server.threads", "4")]),
        // This is the budget that the limit would give, and then only the peak shows what the limit would have done.
        None => Process::start(&[("server.threads", "4"), ("limits.buffer_mib", "56")]),
    };
    let wire = Wire::connect(worker.address).await;
    let [solve, count, list] = calls::endless_searches();
    for (call, words) in
        [(solve, "ruled out solutions of length"), (count, "seen all up to distance"), (list, "seen all")]
    {
        let mut search = tokio::spawn(wire.start(&call, None).await.finish());
        while !search.is_finished() {
            soon(small_call(worker.channel())).await.unwrap();
        }
        let status = (&mut search).await.unwrap().unwrap_err();
        assert_never_fits(&status, "raise the worker's limits.buffer_mib from 56");
        assert!(status.message().contains(words), "{status}");
        worker.until_empty().await;
    }
    assert!(cfg!(not(target_os = "linux")) || worker.memory("VmHWM") < LIMIT_MIB * MIB);

    let request = api::SolveSlidingRequest { puzzle: calls::sliding("867/254/301"), metric: 0 };
    let solution = SlidingServiceClient::new(worker.channel()).solve_sliding(request).await.unwrap().into_inner();
    assert_eq!(solution.length, Some(31));
}

#[tokio::test]
async fn a_long_search_reports_its_depth_positions_and_memory() {
    let worker = Process::start(&[("limits.buffer_mib", "2048")]);
    let request = api::TrackPositionCountRequest { exploration: calls::exploration(calls::LONG_AND_NARROW) };
    let mut client = SlidingServiceClient::new(worker.channel());
    let mut responses = client.track_position_count(request).await.unwrap().into_inner();
    let mut next = async || soon(responses.message()).await.unwrap().unwrap();
    let [first, second] = [next().await, next().await];
    assert!(first.answer.is_none() && second.answer.is_none());
    let [first, second] = [first, second].map(|response| response.progress.unwrap());
    assert!(
        0 < first.depth && first.depth <= second.depth && first.positions < second.positions,
        "{first:?} {second:?}"
    );
    assert!(second.memory_bytes > MIB as u64, "{second:?}");
}
