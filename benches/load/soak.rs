//! A long mixed load, which should leave nothing behind.

use std::{
    net::SocketAddr,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::future::try_join_all;
use puzzled::api::{
    self,
    Encoding::{Packed, Readable},
};
use tonic::Code;

use crate::{
    common::Process,
    memory::use_every_table,
    report::{Report, mib, quantile},
    support::{
        calls, is_clean_refusal,
        wire::{Call, Wire},
    },
};

const CALLERS: u64 = 24;
const CALLS_A_CONNECTION: usize = 8;

pub async fn mixed_load(report: &mut Report, length: Duration) {
    let worker = Process::start(&[]);
    // Tables are meant to stay, so they come before the first figures.
    use_every_table(&worker).await;
    let mix = Arc::from(mix());
    let mut figures = Vec::new();
    for (phase, (name, share)) in (0..).zip([("start", 0.1), ("middle", 0.4), ("end", 0.5)]) {
        let end = Instant::now() + length.mul_f64(share);
        let callers = (0..CALLERS)
            .map(|index| tokio::spawn(call_until(worker.address, Arc::clone(&mix), phase * CALLERS + index, end)));
        let callers: Vec<_> = callers.collect();
        tokio::time::sleep(length.mul_f64(share - 0.05)).await;
        let mut samples = vec![mib(worker.memory("VmRSS"))];
        while Instant::now() < end {
            tokio::time::sleep(Duration::from_millis(100)).await;
            samples.push(mib(worker.memory("VmRSS")));
        }
        let calls: usize = try_join_all(callers).await.unwrap().into_iter().sum();
        worker.until_empty().await;
        worker.until_at_rest().await;

        let memory = quantile(&mut samples, 0.5);
        let tasks = worker.metric("puzzled_tasks");
        let descriptors = worker.descriptors();
        report.note(
            &format!("{name}, after {calls} more calls"),
            format_args!("{memory:>8.2} MiB under load; at rest {tasks} tasks, {descriptors} descriptors"),
        );
        figures.push((memory, tasks, descriptors as f64));
    }
    let start = figures[0];
    let end = figures[2];
    report.at_most("memory, end / start", end.0 / start.0, 1.1, "×");
    report.at_most("tasks, end - start", end.1 - start.1, 0.0, "");
    report.at_most("descriptors, end - start", end.2 - start.2, 0.0, "");
    report.at_most("peak memory, against the manifests' limit", mib(worker.memory("VmHWM")), 1024.0, "MiB");
}

fn invalid_call() -> Call {
    calls::count_solutions(99)
}

/// Calls that end soon, and calls that must be stopped.
fn mix() -> Vec<Call> {
    let solve = api::SolveRequest { start: Some(calls::case(calls::CLASSIC)), ..Default::default() };
    let short = [
        calls::count_solutions(8),
        invalid_call(),
        calls::convert_many(),
        calls::list_cases(Packed, Some(1_000_000)),
        calls::list_cases(Readable, Some(50_000)),
        calls::batch(api::batch_item::Request::Solve(solve.clone()), 200),
        Call::new("KlotskiService/Solve", solve),
    ];
    let long = [calls::explore_largest_group(Packed), calls::mark_largest_board(), calls::count_solutions(20)];
    short.into_iter().chain(long).chain(calls::endless()).collect()
}

/// Gives the number of calls made.
async fn call_until(address: SocketAddr, mix: Arc<[Call]>, seed: u64, end: Instant) -> usize {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut calls = 0;
    while Instant::now() < end {
        let wire = Wire::connect(address).await;
        for _ in 0..CALLS_A_CONNECTION {
            let call = &mix[random.usize(..mix.len())];
            let life = Duration::from_millis(random.u64(1..500));
            let outcome = match random.u8(..3) {
                0 => wire.start(call, Some(life)).await.finish().await,
                1 => tokio::time::timeout(life, wire.run(call)).await.unwrap_or(Ok(0)),
                _ => {
                    let _unread = wire.start(call, None).await;
                    tokio::time::sleep(life).await;
                    Ok(0)
                }
            };
            if let Err(status) = outcome {
                // A deadline that passes before the request has arrived is CANCELLED.
                let expected = [Code::DeadlineExceeded, Code::Cancelled].contains(&status.code())
                    || status.code() == Code::InvalidArgument && call.bytes == invalid_call().bytes;
                assert!(expected || is_clean_refusal(&status), "{}: {status}", call.method);
            }
            calls += 1;
        }
        // The connection closes under a running call.
        let _running = wire.begin(&calls::track_solutions(27)).await;
        drop(wire);
    }
    calls
}
