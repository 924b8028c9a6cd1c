//! The largest moves and queens jobs would take years. They still start, report, cancel and resume.

use std::time::{Duration, Instant};

use futures_util::StreamExt;
use puzzled::api::{ListEnd, ListTypesRequest, Shard};
use tonic::Code;

use crate::{
    big_list::{List, options},
    client::Client,
    common::{metric, wait_for},
    counts::{self, Count},
    moves,
    queens::{Puzzle, is_solution},
    reference::moves::{Kind::Queen, Piece, is_valid},
};

/// A worker that takes one call at a time, so that a call that was not cancelled shows.
fn narrow_worker() -> Client {
    Client::with(|settings| {
        settings.limits.jobs = 1;
        settings.server.metrics_listen = Some(([127, 0, 0, 1], 0).into());
    })
}

/// Another call cannot show whether a list is running, since a list that is not read gives way to it.
pub async fn until_jobs_running(client: &Client, jobs: f64) {
    let address = client.worker.metrics_address.unwrap();
    let has_them = move || (metric(address, "puzzled_jobs_running") == jobs).then_some(());
    tokio::task::spawn_blocking(move || wait_for(has_them)).await.unwrap();
}

async fn assert_falls_idle(client: &Client) {
    let deadline = Instant::now() + crate::common::PATIENCE;
    let small = Puzzle::free(1, false).count_request();
    while let Err(status) = client.send(small.clone()).await {
        assert!(status.code() == Code::ResourceExhausted && Instant::now() < deadline, "{status}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

async fn assert_is_busy(client: &Client) {
    assert_eq!(client.send(ListTypesRequest {}).await.unwrap_err().code(), Code::ResourceExhausted);
}

async fn assert_reports_cancels_and_resumes(count: Count, shard: Option<Shard>) {
    let client = narrow_worker();
    let mut reports = count.track(&client, counts::options(shard, "")).await.unwrap();
    let first = reports.next().await.unwrap().unwrap();
    let second = reports.next().await.unwrap().unwrap();
    assert!(!second.1.done && second.0 >= first.0 && (first.1.fraction..1.0).contains(&second.1.fraction));
    assert_is_busy(&client).await;
    drop(reports);
    assert_falls_idle(&client).await;

    let resumed = count.first_report(&Client::start(), counts::options(shard, &second.1.resume_token)).await;
    assert!(resumed.0 >= second.0 && resumed.1.fraction > second.1.fraction, "{second:?} {resumed:?}");
    assert_eq!(resumed.1.plan, first.1.plan);
}

#[tokio::test]
async fn counting_the_moves_of_ten_queens() {
    assert_reports_cancels_and_resumes(Count::crowd(16, 10), None).await;
}

#[tokio::test]
async fn counting_28_queens() {
    assert_reports_cancels_and_resumes(Count::Solutions(Puzzle::free(28, false).count_request()), None).await;
}

#[tokio::test]
async fn counting_a_shard_of_28_unique_queens() {
    let count = Count::Solutions(Puzzle::free(28, true).count_request());
    assert_reports_cancels_and_resumes(count, Some(Shard { index: 999, count: 1000 })).await;
}

/// Returns the first records.
async fn assert_starts_cancels_and_resumes(list: &List, shard: Option<Shard>) -> Vec<u8> {
    let client = narrow_worker();
    let mut parts = list.open(&client, options(shard, "", None)).await.unwrap();
    let first = parts.next().await.unwrap().unwrap();
    assert!(first.progress.end() == ListEnd::Unspecified && first.progress.fraction > 0.0);
    until_jobs_running(&client, 1.0).await;
    drop(parts);
    until_jobs_running(&client, 0.0).await;
    assert_falls_idle(&client).await;

    let other = Client::start();
    let rest = list.read(&other, options(shard, &first.progress.resume_token, Some(3))).await;
    let unbroken = list.read(&other, options(shard, "", Some(first.progress.records + 3))).await;
    assert_eq!(rest.progress.end(), ListEnd::LimitReached);
    assert!([first.records, rest.records].concat() == unbroken.records);
    assert!(unbroken.records.chunks(list.width()).is_sorted_by(|a, b| a < b));
    unbroken.records
}

#[tokio::test]
async fn listing_the_moves_of_ten_queens() {
    let position: Vec<Piece> = (0..10).map(|index| (Queen, (3 + index, (index * 5 + 2) % 16))).collect();
    let list = List::Combinations(moves::list_request(16, &position));
    for shard in [None, Some(Shard { index: 999, count: 1000 })] {
        for record in assert_starts_cancels_and_resumes(&list, shard).await.chunks(10) {
            let destinations: Vec<_> =
                record.iter().map(|&byte| (i32::from(byte / 16), i32::from(byte % 16))).collect();
            assert!(is_valid(&position, &destinations), "{destinations:?}");
        }
    }
}

#[tokio::test]
async fn listing_32_queens() {
    let list = List::Solutions(Puzzle::free(32, false).list_request());
    // Solutions come far sooner in the middle of the list than at its start.
    let records = assert_starts_cancels_and_resumes(&list, Some(Shard { index: 1, count: 3 })).await;
    assert!(records.chunks(32).all(is_solution));

    let first = list.open(&Client::start(), options(None, "", None)).await.unwrap().next().await;
    assert!(first.unwrap().unwrap().progress.fraction > 0.0);
}
