//! Klotski tables are built once, and kept within their budget.

use futures_util::{TryStreamExt, future::try_join_all};
use puzzled::api::{
    self, batch_answer::Response, batch_item::Request, batch_service_client::BatchServiceClient,
    klotski_service_client::KlotskiServiceClient,
};
use tonic::Status;

use crate::{
    common::Process,
    support::{MIB, assert_never_fits, calls, small_call, until},
};

const BUILDS: &str = "puzzled_table_builds_total";
const BYTES: &str = "puzzled_table_bytes";

/// Needs the table of groups for the type's dominoes.
async fn groups_of_type(worker: &Process, type_id: u32) -> Result<Vec<api::Group>, Status> {
    let request = api::ListGroupsRequest { type_id: Some(type_id), ..Default::default() };
    let mut pages = KlotskiServiceClient::new(worker.channel()).list_groups(request).await?.into_inner();
    Ok(pages.message().await?.unwrap().groups)
}

#[tokio::test]
async fn a_table_is_built_once_for_many_waiters() {
    let worker = Process::start(&[]);
    assert_eq!((worker.metric(BUILDS), worker.metric(BYTES)), (0.0, 0.0));
    let client = KlotskiServiceClient::new(worker.channel());
    let describe = async |_| client.clone().describe_group(api::DescribeGroupRequest { group: "58-0x".into() }).await;
    for answer in try_join_all((0..100).map(describe)).await.unwrap() {
        assert_eq!(answer.into_inner().group.unwrap().size, 964_656);
    }
    assert_eq!(worker.metric(BUILDS), 1.0);
    assert!(worker.metric(BYTES) > 964_656.0);
}

#[tokio::test]
async fn idle_tables_make_way_and_come_back_the_same() {
    let worker = Process::start(&[("limits.table_mib", "32")]);
    let first = groups_of_type(&worker, 58).await.unwrap();
    for type_id in 59..203 {
        groups_of_type(&worker, type_id).await.unwrap();
        assert!(worker.metric(BYTES) <= (32 * MIB) as f64);
    }
    let builds = worker.metric(BUILDS);
    groups_of_type(&worker, 202).await.unwrap();
    assert_eq!(worker.metric(BUILDS), builds, "the latest is kept");
    assert_eq!(groups_of_type(&worker, 58).await.unwrap(), first);
    assert_eq!(worker.metric(BUILDS), builds + 1.0, "the oldest was dropped");
}

#[tokio::test]
async fn a_call_whose_tables_do_not_fit_is_refused_and_others_go_on() {
    let worker = Process::start(&[("limits.table_mib", "32")]);
    let mut client = KlotskiServiceClient::new(worker.channel());
    assert_never_fits(&client.list_types(api::ListTypesRequest {}).await.unwrap_err(), "limits.table_mib");
    assert_eq!(worker.metric(BYTES), 0.0);
    small_call(worker.channel()).await.unwrap();

    worker.until_at_rest().await;
    let request = api::SolveRequest { start: Some(calls::case(calls::CLASSIC)), ..Default::default() };
    assert_eq!(client.solve(request).await.unwrap().into_inner().length, Some(81));
    groups_of_type(&worker, 58).await.unwrap();
}

#[tokio::test]
async fn a_batch_item_whose_tables_can_never_fit_fails_alone() {
    let worker = Process::start(&[("limits.table_mib", "64")]);
    let queens = |n| Request::CountSolutions(api::CountSolutionsRequest { n, ..Default::default() });
    let requests = [queens(8), Request::ListTypes(api::ListTypesRequest {}), queens(6)];
    let items = requests.map(|request| api::BatchItem { id: String::new(), request: Some(request) }).into();
    let responses =
        BatchServiceClient::new(worker.channel()).run_batch(tokio_stream::once(api::RunBatchRequest { items })).await;
    let answers: Vec<_> =
        responses.unwrap().into_inner().map_ok(|response| response.answers).try_concat().await.unwrap();
    let answers: Vec<_> = answers.into_iter().filter_map(|answer| answer.response).collect();
    let [Response::CountSolutions(_), Response::Error(error), Response::CountSolutions(_)] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert_never_fits(&Status::new(error.code.into(), &error.message), "limits.table_mib");
}

#[tokio::test]
async fn preloading_fills_the_budget_unasked_and_spares_later_calls_the_build() {
    let worker = Process::start(&[("klotski.preload", "true"), ("limits.table_mib", "32")]);
    until("tables", || worker.metric(BYTES) > (31 * MIB) as f64).await;
    worker.until_at_rest().await;
    assert!(worker.metric(BYTES) <= (32 * MIB) as f64);
    let builds = worker.metric(BUILDS);
    groups_of_type(&worker, 0).await.unwrap();
    assert_eq!(worker.metric(BUILDS), builds);
}

#[tokio::test]
async fn builds_that_nobody_waits_for_are_dropped_and_can_be_had_later() {
    let worker = Process::start(&[("server.threads", "1")]);
    let mut client = KlotskiServiceClient::new(worker.channel());
    let difficulty = Some(api::Difficulty { solvable: Some(true), ..Default::default() });
    let solvable = api::CountCasesRequest { difficulty, ..Default::default() };
    tokio::select! {
        _ = client.count_cases(solvable.clone()) => panic!("it ended before it could be cancelled"),
        () = until("a build", || worker.metric(BYTES) > 0.0) => {}
    }
    worker.until_at_rest().await;
    assert!(worker.metric(BUILDS) < 35.0, "one for each family would be all of them");
    assert_eq!(client.count_cases(solvable).await.unwrap().into_inner().count, 28_913_089);
}
