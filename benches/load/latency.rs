//! How soon the pool turns to a small call, and how soon it lets go of a long one.

use std::time::{Duration, Instant};

use puzzled::api::{self, Encoding::Readable};
use tokio_util::task::AbortOnDropHandle;
use tonic::Code;

use crate::{
    common::Process,
    report::{Report, quantile},
    support::{
        calls, crowds, packed_codes, small_call,
        wire::{Call, Wire},
    },
};

const SMALL_CALLS: usize = 2000;
/// A job is stopped at each of these ages, to catch it in different phases.
const AGES_MS: [u64; 5] = [10, 25, 60, 150, 400];

pub async fn small_calls(report: &mut Report) {
    for copies in [0, 1, 8] {
        // The default budget would refuse some of the 16 counts of 27 queens, and leave fewer jobs to compete with.
        let worker = Process::start(&[("limits.buffer_mib", "4096")]);
        let wire = Wire::connect(worker.address).await;
        let mut jobs = Vec::new();
        for call in std::iter::repeat_n(calls::endless(), copies).flatten() {
            jobs.push(AbortOnDropHandle::new(tokio::spawn(wire.start(&call, None).await.finish())));
        }
        tokio::time::sleep(Duration::from_secs(1)).await;

        let channel = worker.channel();
        let mut times = Vec::new();
        let mut random = fastrand::Rng::with_seed(1);
        let began = Instant::now();
        let busy = worker.busy_seconds();
        for _ in 0..SMALL_CALLS {
            // Calls back to back would fall in step with the pool's turns.
            std::thread::sleep(Duration::from_micros(random.u64(..3000)));
            let sent = Instant::now();
            small_call(channel.clone()).await.unwrap();
            times.push(sent.elapsed().as_secs_f64() * 1e3);
        }
        let used =
            (worker.busy_seconds() - busy) / began.elapsed().as_secs_f64() / worker.metric("puzzled_pool_threads");
        assert!(!jobs.iter().any(AbortOnDropHandle::is_finished), "the long jobs ran throughout");
        let median = quantile(&mut times, 0.5);
        let p99 = quantile(&mut times, 0.99);
        let what =
            format!("p99 beside {} long jobs (pool {:.0}% busy, median {median:.2} ms)", jobs.len(), used * 100.0);
        report.at_most(&what, p99, 25.0, "ms");
    }
}

pub async fn stopping(report: &mut Report) {
    let difficulty = Some(api::Difficulty { min_length: Some(80), ..Default::default() });
    let finite = [
        calls::list_cases(Readable, None),
        // On a new worker, these two spend their time building tables.
        Call::new("KlotskiService/CountCases", api::CountCasesRequest { difficulty, ..Default::default() }),
        Call::new("KlotskiService/ListTypes", api::ListTypesRequest {}),
        calls::explore_largest_group(Readable),
        calls::mark_largest_board(),
    ];
    let named = calls::endless().into_iter().chain(finite).map(|call| (call.method.to_owned(), call));
    for (name, call) in named.chain([("QueensService/CountSolutions, n = 21".into(), calls::count_solutions(21))]) {
        for (cause, by_deadline) in [("cancel", false), ("deadline", true)] {
            let mut times = Vec::new();
            for age in AGES_MS.map(Duration::from_millis) {
                times.extend(time_to_idle(&call, age, by_deadline).await);
            }
            assert!(!times.is_empty(), "{name} ended before it could be stopped");
            report.at_most(
                &format!("{name}, {cause}, worst of {}", times.len()),
                quantile(&mut times, 1.0),
                100.0,
                "ms",
            );
        }
    }
}

/// Milliseconds from the stop to the pool's last sign of work, unless the job ended by itself.
async fn time_to_idle(call: &Call, age: Duration, by_deadline: bool) -> Option<f64> {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let stop = Instant::now() + age;
    let reading = tokio::spawn(wire.start(call, by_deadline.then_some(age)).await.finish());
    tokio::time::sleep_until(stop.into()).await;
    if !by_deadline {
        reading.abort();
    }

    let mut busy = worker.busy_seconds();
    let mut last_work = Instant::now();
    while last_work.elapsed() < Duration::from_millis(300) {
        let before = std::mem::replace(&mut busy, worker.busy_seconds());
        if busy != before || worker.metric("puzzled_jobs_running") > 0.0 {
            last_work = Instant::now();
        }
        tokio::time::sleep(Duration::from_millis(1)).await;
    }
    match reading.await {
        Ok(Ok(_)) => return None,
        Ok(Err(status)) => assert_eq!(status.code(), Code::DeadlineExceeded, "{status}"),
        Err(aborted) => assert!(aborted.is_cancelled()),
    }
    Some((last_work - stop).as_secs_f64() * 1e3)
}

pub async fn newcomer(report: &mut Report) {
    let mut time_first_record = async |what: &str, worker: &Process| {
        let began = Instant::now();
        packed_codes(worker.channel(), calls::cases(api::Encoding::Packed, Some(1))).await.unwrap();
        report.at_most(what, began.elapsed().as_secs_f64(), 5.0, "s");
    };
    let worker = Process::start(&[]);
    let _idle = crowds::idle_batches(&worker, 1000).await;
    time_first_record("the first record, among 1,000 idle batch streams", &worker).await;

    let worker = Process::start(&[]);
    let readers = crowds::slow_readers(&worker, 300).await;
    time_first_record(&format!("the first record, among {} slow readers", readers.len()), &worker).await;
}
