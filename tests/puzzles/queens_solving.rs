//! Finding solutions of queens boards, and boards with regions. The searches' own tests are in `tests/library`.

use fastrand::Rng;
use futures_util::StreamExt;
use puzzled::{
    Resources,
    api::{
        batch_answer::Response as Reply, batch_item::Request as Asked, batch_service_client::BatchServiceClient,
        count_solutions_response::Sum, *,
    },
    queens,
};
use tonic::Code;

use crate::{
    big_list::{List, options},
    client::{Client, assert_entry_invalid, message, to_api},
    counts::{self, Count},
    queens::Puzzle,
    reference::{
        queens::{is_solution, random_regions, region_solutions},
        random_squares,
    },
};

/// The solutions that a stream's pieces make, and whether they are all.
async fn find(client: &Client, request: FindSolutionsRequest) -> (Vec<Vec<u32>>, bool) {
    let mut solutions = vec![Vec::new()];
    let take = async |page: FindSolutionsResponse| {
        for SolutionPiece { solution, first_row, columns, last } in page.pieces {
            assert_eq!((solution as usize + 1, first_row as usize), (solutions.len(), solutions.last().unwrap().len()));
            assert!((1..=65_536).contains(&columns.len()));
            solutions.last_mut().unwrap().extend(columns);
            solutions.extend(last.then(Vec::new));
        }
        assert_eq!(page.progress.unwrap().records as usize + 1, solutions.len());
    };
    let end = client.each_page(request, take).await.end();
    assert_eq!(solutions.pop(), Some(Vec::new()));
    (solutions, end == ListEnd::Exhausted)
}

/// Only this many squares are free.
fn blocked(n: i32, free: usize, seed: u64) -> FindSolutionsRequest {
    let forbidden = to_api(&random_squares(&mut Rng::with_seed(seed), n, n, (n * n) as usize - free));
    FindSolutionsRequest { n: n as u32, forbidden, ..Default::default() }
}

fn few(
    FindSolutionsRequest { n, placed, forbidden, limit, seed, regions }: FindSolutionsRequest,
) -> FindFewSolutionsRequest {
    FindFewSolutionsRequest { n, placed, forbidden, limit, seed, regions }
}

/// Each row is a region.
fn striped(n: usize) -> String {
    format!("{:?}", (0..n).map(|row| vec![row; n]).collect::<Vec<_>>())
}

async fn batch(client: &Client, requests: impl IntoIterator<Item = Asked>) -> Vec<Reply> {
    let items = requests.into_iter().map(|request| BatchItem { id: String::new(), request: Some(request) }).collect();
    let requests = tokio_stream::once(RunBatchRequest { items });
    let responses = BatchServiceClient::new(client.channel.clone()).run_batch(requests).await.unwrap().into_inner();
    let answers = responses.map(|response| response.unwrap().answers).concat().await;
    answers.into_iter().map(|answer| answer.response.unwrap()).collect()
}

#[tokio::test]
async fn both_methods_find_what_backtracking_does_and_say_when_that_is_all() {
    let client = Client::start();
    let mut rng = Rng::with_seed(17);
    for seed in 0..60 {
        let puzzle = Puzzle::random(&mut rng);
        let expected = puzzle.solutions();
        let ListSolutionsRequest { n, placed, forbidden, .. } = puzzle.list_request();
        let limit = [1, 2, 5000][seed as usize % 3];
        let request = FindSolutionsRequest { n, placed, forbidden, limit: Some(limit), seed, ..Default::default() };
        let (mut solutions, is_all) = find(&client, request.clone()).await;
        let answer = client.ask(few(request)).await;
        assert!(answer.solutions.iter().map(|solution| &solution.columns).eq(&solutions) && answer.exhausted == is_all);

        assert_eq!(is_all, expected.len() < limit as usize, "{puzzle:?}");
        solutions.sort();
        solutions.dedup();
        assert_eq!(solutions.len(), expected.len().min(limit as usize), "{puzzle:?}");
        let bytes = |columns: &Vec<u32>| columns.iter().map(|&column| column as u8).collect();
        assert!(solutions.iter().all(|columns| expected.binary_search(&bytes(columns)).is_ok()), "{puzzle:?}");
    }
}

#[tokio::test]
async fn long_solutions_come_in_pieces() {
    let client = Client::start();
    for n in [65_536, 65_537, 200_000] {
        let (solutions, is_all) = find(&client, FindSolutionsRequest { n, limit: Some(2), ..Default::default() }).await;
        assert!(!is_all && solutions.len() == 2 && solutions[0] != solutions[1]);
        assert!(solutions.iter().all(|columns| columns.len() == n as usize && is_solution(columns)));
    }
}

#[tokio::test]
async fn any_number_of_threads_gives_the_librarys_answer() {
    let request = FindSolutionsRequest { limit: Some(3), seed: 4, ..blocked(50, 380, 1) };
    let forbidden: Vec<_> = request.forbidden.iter().map(Into::into).collect();
    let found = queens::Puzzle::new(50, &[], &forbidden).unwrap().find(3, 4, Resources::default()).unwrap();
    assert!(!found.solutions.is_empty());
    for threads in [1, 3] {
        assert_eq!(
            find(&Client::with_threads(threads), request.clone()).await,
            (found.solutions.clone(), found.is_all)
        );
    }
}

#[tokio::test]
async fn a_search_without_an_answer_reports_shares_its_thread_and_is_cancelled() {
    let client = Client::with(|settings| {
        settings.server.threads = 1.try_into().ok();
        settings.server.metrics_listen = Some(([127, 0, 0, 1], 0).into());
    });
    let mut responses = client.ask(blocked(140, 1200, 1)).await;
    let report = responses.message().await.unwrap().unwrap();
    assert!(report.pieces.is_empty() && report.steps > 0 && report.progress.unwrap().end() == ListEnd::Unspecified);
    assert_eq!(client.ask(Puzzle::free(8, false).count_request()).await.sum, Some(Sum::Count(92)));
    drop(responses);
    crate::largest::until_jobs_running(&client, 0.0).await;
}

#[tokio::test]
async fn a_board_too_large_for_the_budget_names_the_setting() {
    let client = Client::with(|settings| settings.limits.buffer_mib = 32);
    let responses = client.ask(FindSolutionsRequest { n: 10_000_000, ..Default::default() }).await;
    let status = responses.collect::<Vec<_>>().await.pop().unwrap().unwrap_err();
    assert_eq!(status.code(), Code::FailedPrecondition);
    assert!(status.message().contains("limits.buffer_mib from 32"), "{status}");
}

#[tokio::test]
async fn a_batch_counts_region_boards_and_tells_which_are_unique() {
    let client = Client::start();
    let mut rng = Rng::with_seed(18);
    let boards: Vec<_> = (0..300).map(|index| random_regions(&mut rng, 4 + index % 4, None)).collect();
    let both = |labels| {
        let regions = format!("{labels:?}");
        let count = Asked::CountSolutions(message!(CountSolutionsRequest { "regions": regions }));
        [count, Asked::FindFewSolutions(message!(FindFewSolutionsRequest { "regions": regions, "limit": 2 }))]
    };
    let replies = batch(&client, boards.iter().flat_map(both)).await;
    let mut unique = 0;
    for (index, labels) in boards.iter().enumerate() {
        let [Reply::CountSolutions(counted), Reply::FindFewSolutions(found)] = &replies[2 * index..][..2] else {
            panic!("{labels:?}")
        };
        let count = region_solutions(labels, &[], &[]).len();
        assert_eq!(counted.sum, Some(Sum::Count(count as u64)));
        assert_eq!((found.solutions.len(), found.exhausted), (count.min(2), count < 2));
        unique += usize::from(count == 1);
    }
    assert!(unique > 10);
}

#[tokio::test]
async fn a_batch_refuses_an_item_that_would_hold_up_the_rest() {
    let replies = batch(
        &Client::start(),
        [
            Asked::FindFewSolutions(few(blocked(120, 1020, 1))),
            Asked::FindFewSolutions(message!(FindFewSolutionsRequest { "n": 129 })),
            Asked::CountSolutions(message!(CountSolutionsRequest { "regions": striped(14) })),
        ],
    )
    .await;
    let [Reply::Error(hard), Reply::Error(large), Reply::Error(many)] = &replies[..] else { panic!("{replies:?}") };
    assert_entry_invalid(hard, "n", "1000000 steps of search, but this needs more; call FindSolutions");
    assert_entry_invalid(large, "n", "up to 128 rows");
    assert_entry_invalid(many, "regions", "call CountSolutions or TrackSolutionCount");
}

/// OEIS A002464.
#[tokio::test]
async fn counts_and_lists_with_regions_shard_and_resume() {
    let client = Client::start();
    let count = Count::Solutions(message!(CountSolutionsRequest { "regions": striped(10) }));
    let mut eighths = 0;
    for index in 0..3 {
        eighths += count.answer(&client, counts::options(Some(Shard { index, count: 3 }), "")).await.unwrap().0;
    }
    assert_eq!(eighths, 8 * 479_306);

    let labels: Vec<_> = (0..8).map(|row| vec![row; 8]).collect();
    let list =
        List::Solutions(message!(ListSolutionsRequest { "n": 8, "regions": striped(8), "placed": [{"row": 3}] }));
    let first = list.read(&client, options(None, "", Some(100))).await;
    let rest = list.read(&client, options(None, &first.progress.resume_token, None)).await;
    assert!([first.records, rest.records].concat() == region_solutions(&labels, &[(3, 0)], &[]).concat());

    let options = Some(options(None, &first.progress.resume_token, None));
    let without_regions = ListSolutionsRequest { n: 8, placed: to_api(&[(3, 0)]), options, ..Default::default() };
    client.refuses(without_regions, "options.resume_token", "").await;
}

#[tokio::test]
async fn refusals_name_the_field_and_the_cause() {
    let client = Client::start();
    let four = "AABB/AABB/CCDD/CCDD";
    let queens = [Square { row: 1, column: 1 }, Square { row: 2, column: 2 }];
    for (request, field, cause) in [
        (message!(FindSolutionsRequest { "n": 10_000_001 }), "n", "must be 1 to 10000000"),
        (message!(FindSolutionsRequest { "n": 8, "limit": 0 }), "limit", "at least 1"),
        (message!(FindSolutionsRequest { "n": 99, "placed": queens }), "placed", "(1,1) and (2,2) attack"),
        (message!(FindSolutionsRequest { "n": 2, "forbidden": queens }), "forbidden", "(2,2) is off"),
        (message!(FindSolutionsRequest { "regions": four, "placed": queens }), "placed", "(1,1) and (2,2) touch"),
        (message!(FindSolutionsRequest { "regions": four, "n": 5 }), "n", "the regions have 4 rows"),
        (message!(FindSolutionsRequest { "regions": "AB/A" }), "regions", "row 1 (from 0) has 1 cells"),
    ] {
        client.refuses(request.clone(), field, cause).await;
        client.refuses(few(request), field, cause).await;
    }
    client.refuses(message!(FindFewSolutionsRequest { "n": 100, "limit": 656 }), "limit", "call FindSolutions").await;
    client.refuses(message!(CountSolutionsRequest { "regions": four, "unique": true }), "unique", "regions").await;
    client.refuses(message!(ListSolutionsRequest { "regions": striped(33) }), "regions", "up to 32").await;
}
