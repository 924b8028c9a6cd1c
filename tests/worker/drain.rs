//! What callers see when a worker is told to stop.

use puzzled::api::{
    self, Encoding::Packed, klotski_service_client::KlotskiServiceClient, queens_service_client::QueensServiceClient,
};
use tonic::Code;
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};

use crate::{
    common::{Process, channel},
    support::{calls, health, packed_codes, small_call, soon, until, wire::Wire},
};

/// A drain that waited for either time would outlast the test's patience.
const UNHURRIED: [(&str, &str); 2] = [("drain.finish", "1h"), ("drain.flush", "1h")];
const AT_ONCE: [(&str, &str); 2] = [("drain.finish", "0s"), ("drain.flush", "1h")];

async fn assert_exits_with_0(worker: &mut Process) {
    until("the exit", || worker.child.try_wait().unwrap().is_some()).await;
    assert_eq!(worker.child.wait().unwrap().code(), Some(0));
}

#[tokio::test]
async fn open_health_watches_are_told_and_do_not_hold_the_worker() {
    for signal in ["TERM", "INT"] {
        let mut worker = Process::start(&UNHURRIED);
        let wire = Wire::connect(worker.address).await;
        let running = wire.begin(&calls::track_solutions(27)).await.unwrap();
        let mut watches = Vec::new();
        for (address, name) in
            [(worker.address, ""), (worker.address, "puzzled.v1.BatchService"), (worker.health_address, "")]
        {
            let request = HealthCheckRequest { service: name.into() };
            let mut watch = HealthClient::new(channel(address)).watch(request).await.unwrap().into_inner();
            assert_eq!(watch.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
            watches.push(watch);
        }
        let _liveness =
            HealthClient::new(worker.channel()).watch(HealthCheckRequest { service: "liveness".into() }).await.unwrap();

        worker.signal(signal);
        for watch in &mut watches {
            assert_eq!(soon(watch.message()).await.unwrap().unwrap().status(), ServingStatus::NotServing);
        }
        drop(running);
        assert_exits_with_0(&mut worker).await;
    }
}

#[tokio::test]
async fn work_under_way_finishes_while_new_calls_are_turned_away() {
    let mut worker = Process::start(&UNHURRIED);
    let wire = Wire::connect(worker.address).await;
    let under_way = wire.begin(&calls::list_cases(Packed, Some(2_000_000))).await.unwrap();

    worker.signal("TERM");
    soon(async { while health(channel(worker.health_address), "").await == ServingStatus::Serving {} }).await;
    let refusal = soon(async {
        loop {
            if let Err(status) = small_call(worker.channel()).await {
                break status;
            }
        }
    });
    assert_eq!(refusal.await.code(), Code::Unavailable);
    assert_eq!(health(channel(worker.health_address), "liveness").await, ServingStatus::Serving);

    assert!(under_way.finish().await.unwrap() > 16_000_000);
    assert_exits_with_0(&mut worker).await;
}

#[tokio::test]
async fn goaway_comes_before_any_refusal() {
    let worker = Process::start(&UNHURRIED);
    let wire = Wire::connect(worker.address).await;
    let _under_way = wire.begin(&calls::track_solutions(27)).await.unwrap();
    worker.signal("TERM");
    // Calls are served until the connection takes no more, which a gRPC client answers by dialling again.
    soon(async {
        while let Ok(pending) = wire.start_with(&calls::count_solutions(8), None).await {
            if let Err(status) = pending.finish().await {
                return assert!(
                    status.message().contains("connection error received: not a result of an error"),
                    "{status}"
                );
            }
        }
    })
    .await;
}

#[tokio::test]
async fn every_long_call_ends_unavailable() {
    let mut worker = Process::start(&AT_ONCE);
    let wire = Wire::connect(worker.address).await;
    let mut readers = Vec::new();
    for call in calls::endless() {
        readers.push((call.method, tokio::spawn(wire.start(&call, None).await.finish())));
    }
    worker.until_metric("puzzled_jobs_running", readers.len() as f64).await;
    worker.signal("TERM");
    for (method, reader) in readers {
        let status = soon(reader).await.unwrap().unwrap_err();
        assert_eq!(status.code(), Code::Unavailable, "{method}: {status}");
    }
    assert_exits_with_0(&mut worker).await;
}

#[tokio::test]
async fn a_list_that_is_cut_off_resumes_exactly_on_another_worker() {
    let mut worker = Process::start(&AT_ONCE);
    let other = Process::start(&[]);
    let mut pages =
        KlotskiServiceClient::new(worker.channel()).list_cases(calls::cases(Packed, None)).await.unwrap().into_inner();
    let mut last = pages.message().await.unwrap().unwrap();
    let mut codes = last.packed_codes.to_vec();

    worker.signal("TERM");
    until("a closed port", || std::net::TcpStream::connect(worker.address).is_err()).await;
    let status = loop {
        match pages.message().await {
            Ok(page) => last = page.expect("a list that is cut short never ends in OK"),
            Err(status) => break status,
        }
        codes.extend_from_slice(&last.packed_codes);
    };
    assert_eq!(status.code(), Code::Unavailable, "{status}");
    assert_exits_with_0(&mut worker).await;

    let mut rest = calls::cases(Packed, Some(100_000));
    rest.options.as_mut().unwrap().resume_token = last.progress.unwrap().resume_token;
    codes.extend(packed_codes(other.channel(), rest).await.unwrap());
    let unbroken = packed_codes(other.channel(), calls::cases(Packed, Some(codes.len() as u64 / 8))).await.unwrap();
    assert!(codes == unbroken);
}

#[tokio::test]
async fn a_count_that_is_cut_off_resumes_exactly_on_another_worker() {
    // One thread shared with endless counts keeps this count from ending first.
    let mut worker = Process::start(&[AT_ONCE[0], AT_ONCE[1], ("server.threads", "1")]);
    let wire = Wire::connect(worker.address).await;
    let mut rivals = Vec::new();
    for _ in 0..16 {
        rivals.push(wire.begin(&calls::small_endless_count()).await.unwrap());
    }
    // With a corner forbidden, the count lacks just the solutions that have a queen there.
    let n = 16;
    let corner = vec![api::Square { row: 0, column: 0 }];
    let request = api::TrackSolutionCountRequest { n, forbidden: corner.clone(), ..Default::default() };
    let mut reports =
        QueensServiceClient::new(worker.channel()).track_solution_count(request).await.unwrap().into_inner();
    let mut last = reports.message().await.unwrap().unwrap();
    worker.signal("TERM");
    let status = loop {
        match reports.message().await {
            Ok(report) => last = report.expect("a count that is cut short never ends in OK"),
            Err(status) => break status,
        }
    };
    assert_eq!(status.code(), Code::Unavailable);
    assert_exits_with_0(&mut worker).await;

    let other = Process::start(&[]);
    let count = async |request| match QueensServiceClient::new(other.channel())
        .count_solutions(request)
        .await
        .unwrap()
        .into_inner()
        .sum
    {
        Some(api::count_solutions_response::Sum::Count(count)) => count,
        sum => panic!("{sum:?}"),
    };
    let options = Some(api::CountOptions { resume_token: last.progress.unwrap().resume_token, ..Default::default() });
    let resumed =
        count(api::CountSolutionsRequest { n, forbidden: corner.clone(), options, ..Default::default() }).await;
    let in_corner = count(api::CountSolutionsRequest { n, placed: corner, ..Default::default() }).await;
    assert_eq!(resumed + in_corner, 14_772_512);
}

#[tokio::test]
async fn a_dead_reader_does_not_hold_the_worker() {
    let mut worker = Process::start(&[
        ("drain.finish", "100ms"),
        ("drain.flush", "100ms"),
        ("limits.stall", "1h"),
        ("server.keepalive", "1h"),
    ]);
    let wire = Wire::connect(worker.address).await;
    let _reply = wire.begin(&calls::list_combinations(Packed, None)).await.unwrap();
    wire.freeze();
    worker.signal("TERM");
    assert_exits_with_0(&mut worker).await;
}
