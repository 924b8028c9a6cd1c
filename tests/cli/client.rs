//! The library's client, which the commands are built on.

use futures_util::{StreamExt, TryStreamExt};
use puzzled::{
    api::{self, ListEnd, batch_answer::Response, batch_item::Request},
    client::{Client, Error, Options},
};

use crate::common::Worker;

async fn both_kinds(workers: &[Worker]) -> [Client; 2] {
    let addresses = workers.iter().map(|worker| worker.address.to_string());
    [Client::local(None).unwrap(), Client::connect(addresses, Options::default()).await.unwrap()]
}

async fn solutions(client: &Client, options: api::ListOptions) -> (Vec<api::Solution>, api::ListProgress) {
    let request = api::ListSolutionsRequest { n: 9, options: Some(options), ..Default::default() };
    let pages: Vec<_> = client.list(request).try_collect().await.unwrap();
    let last = pages.last().unwrap().progress.clone().unwrap();
    (pages.into_iter().flat_map(|page| page.solutions).collect(), last)
}

#[tokio::test(flavor = "multi_thread")]
async fn a_list_follows_the_shard_limit_and_token_of_its_request() {
    let workers = [Worker::start(), Worker::start()];
    for client in &both_kinds(&workers).await {
        let (all, last) = solutions(client, Default::default()).await;
        assert_eq!((all.len(), last.records, last.end()), (352, 352, ListEnd::Exhausted));
        assert!(all.is_sorted_by_key(|solution| &solution.columns));

        let shard = |index| api::ListOptions { shard: Some(api::Shard { index, count: 2 }), ..Default::default() };
        assert_eq!([solutions(client, shard(0)).await.0, solutions(client, shard(1)).await.0].concat(), all);

        let (start, last) = solutions(client, api::ListOptions { limit: Some(100), ..Default::default() }).await;
        let (rest, _) =
            solutions(client, api::ListOptions { resume_token: last.resume_token, ..Default::default() }).await;
        assert_eq!((start.len(), [start, rest].concat()), (100, all));
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_count_continues_from_the_tokens_of_any_report_on_any_client() {
    let workers = [Worker::start(), Worker::start()];
    let [local, remote] = both_kinds(&workers).await;
    let request = api::TrackSolutionCountRequest { n: 11, unique: true, ..Default::default() };
    let mut reports = Vec::new();
    let keep = |count: &puzzled::client::Count| {
        reports.push(count.tokens.clone());
        Ok::<_, Error>(())
    };
    assert_eq!(remote.track(request.clone(), Vec::new(), keep).await.unwrap().sum, 341);
    let halfway = reports.swap_remove(reports.len() / 2);
    assert!(halfway.iter().any(String::is_empty) && !halfway.iter().all(String::is_empty));
    let count = local.track(request, halfway, |_| Ok::<_, Error>(())).await.unwrap();
    assert_eq!((count.sum, count.in_eighths), (341, false));
}

#[tokio::test(flavor = "multi_thread")]
async fn an_error_names_its_field_and_no_option_of_the_command() {
    let workers = [Worker::start(), Worker::start()];
    for client in &both_kinds(&workers).await {
        let error = client.count(api::TrackSolutionCountRequest { n: 29, ..Default::default() }).await.unwrap_err();
        assert_eq!(error.field(), Some("n"));
        let options = api::ListOptions { shard: Some(api::Shard { index: 2, count: 2 }), ..Default::default() };
        let mut pages = client.list(api::ListSolutionsRequest { n: 8, options: Some(options), ..Default::default() });
        assert_eq!(pages.next().await.unwrap().unwrap_err().field(), Some("options.shard"));
    }
    let error = Client::connect([":1"], Options::default()).await.unwrap_err();
    assert!(matches!(&error, Error::Address(reason) if !reason.contains("--")), "{error}");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_batch_may_have_more_items_than_a_message() {
    let item = |columns| {
        let board = Some(api::ChessBoard { rows: 1, columns, ..Default::default() });
        let request = Request::CountSafeSquares(api::CountSafeSquaresRequest { board });
        api::BatchItem { id: String::new(), request: Some(request) }
    };
    let answers = Client::local(None).unwrap().batch((1..=20_000).map(item).collect()).await.unwrap();
    let expected = (1..=20_000).map(|count| Some(Response::CountSafeSquares(api::CountSafeSquaresResponse { count })));
    assert!(answers.into_iter().map(|answer| answer.response).eq(expected));
}
