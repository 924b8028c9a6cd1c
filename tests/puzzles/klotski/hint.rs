//! `Hint` against the obvious search.

use fastrand::Rng;
use futures_util::{TryStreamExt, stream};
use puzzled::{
    api::{
        self, HintRequest, HintResponse, batch_answer::Response, batch_item::Request,
        batch_service_client::BatchServiceClient, hint_request::Target,
    },
    klotski::{self, CommonCode, Goal, Tables},
};

use super::{
    CLASSIC, HARDEST, by_code, case,
    labels::{in_any_labels, play},
    metric_number, random_case, random_crowded_case,
};
use crate::{
    client::{Client, message},
    reference::klotski::{Case, METRICS, Metric, distances},
};

/// The length left, and the codes of the cases that are one unit nearer.
fn obvious_hint(start: &Case, metric: Metric, is_goal: impl Fn(&Case) -> bool) -> Option<(u32, Vec<u64>)> {
    let to_goal = distances(distances([start.clone()], metric).into_keys().filter(is_goal), metric);
    let length = *to_goal.get(start)?;
    let mut nearer: Vec<_> =
        start.next_cases(metric).iter().filter(|next| to_goal[*next] < length).map(Case::code).collect();
    nearer.sort();
    Some((length, nearer))
}

/// Gives the number of best moves, if there is a solution.
async fn assert_matches_search(
    client: &Client,
    rng: &mut Rng,
    case: &Case,
    metric: Metric,
    target: Option<Target>,
) -> Option<usize> {
    let expected = obvious_hint(case, metric, |case| match &target {
        None => case.is_solved(),
        Some(Target::GoalCell(cell)) => case.big() == (*cell as i32 / 4, *cell as i32 % 4),
        Some(Target::GoalCase(goal)) => by_code(case.code()).as_ref() == Some(goal),
    });
    let (start, board) = in_any_labels(case, rng);
    let request = HintRequest { start, metric: metric_number(metric), target };
    let hint = client.ask(request.clone()).await;
    let Some((length, nearer)) = expected else {
        assert_eq!(hint, HintResponse::default(), "{request:?}");
        return None;
    };
    let after = |one| {
        let mut board = board.clone();
        play(&mut board, one, metric);
        board.case().code()
    };
    assert_eq!((hint.solvable, hint.length), (true, Some(length)), "{request:?}");
    assert_eq!(Vec::from_iter(hint.moves.iter().map(after)), nearer, "{request:?}");
    Some(nearer.len())
}

#[tokio::test]
async fn hints_are_those_of_the_obvious_search_in_every_metric_and_to_any_goal() {
    let client = Client::start();
    let mut rng = Rng::with_seed(23);
    let mut outcomes = Vec::new();
    for (round, metric) in METRICS.repeat(10).into_iter().enumerate() {
        let start = if round < 3 { case(CLASSIC) } else { random_crowded_case(&mut rng) };
        let mut group: Vec<_> = distances([start.clone()], metric).keys().map(Case::code).collect();
        group.sort();
        let cell = Target::GoalCell(4 * rng.u32(..4) + rng.u32(..3));
        for target in [None, Some(cell), by_code(rng.choice(group).unwrap()).map(Target::GoalCase)] {
            outcomes.push(assert_matches_search(&client, &mut rng, &start, metric, target).await);
        }
    }
    assert!(
        [None, Some(0), Some(1), Some(2)].iter().all(|kind| outcomes.contains(kind)),
        "too one-sided: {outcomes:?}"
    );
}

/// The hardest layout's group is too large for the search that a worker tries first.
#[tokio::test]
async fn hints_to_far_goals_are_those_of_the_obvious_search() {
    let client = Client::start();
    let start = case(HARDEST);
    let mirror = by_code(start.mirrored(false, true).code()).map(Target::GoalCase);
    for (metric, target) in METRICS.into_iter().zip([None, Some(Target::GoalCell(12)), mirror]) {
        assert!(assert_matches_search(&client, &mut Rng::with_seed(24), &start, metric, target).await > Some(0));
    }
}

/// A batch uses the tables, and `klotski::hint` searches.
#[tokio::test]
async fn a_batch_gives_the_hints_of_the_library_and_each_begins_with_the_solutions_move() {
    let client = Client::start();
    let tables = Tables::default();
    let mut rng = Rng::with_seed(25);
    let codes: Vec<_> = (0..40).map(|_| random_case(&mut rng).code()).collect();
    let item = |&code| {
        let request = Request::Hint(HintRequest { start: by_code(code), ..Default::default() });
        api::BatchItem { id: String::new(), request: Some(request) }
    };
    let request = api::RunBatchRequest { items: codes.iter().map(item).collect() };
    let responses = BatchServiceClient::new(client.channel.clone()).run_batch(stream::iter([request])).await.unwrap();
    let answers: Vec<_> = responses.into_inner().map_ok(|response| response.answers).try_concat().await.unwrap();
    assert_eq!(answers.len(), codes.len());

    for (code, answer) in codes.into_iter().zip(answers) {
        let Some(Response::Hint(hint)) = answer.response else { panic!("{answer:?}") };
        let solution = client.ask(api::SolveRequest { start: by_code(code), ..Default::default() }).await;
        assert_eq!((hint.length, hint.moves.first()), (solution.length, solution.moves.first()));

        let code = CommonCode::new(code).unwrap();
        let searched = klotski::hint(code, klotski::Metric::Moves, Goal::STANDARD);
        assert_eq!(searched, tables.hint(code, klotski::Metric::Moves, Goal::STANDARD));
        assert_eq!(searched.map_or(0, |hint| hint.cases().len()), hint.moves.len());
    }
}

#[tokio::test]
async fn a_bad_request_for_a_hint_names_its_field() {
    let client = Client::start();
    let start = by_code(CLASSIC);
    client.refuses(HintRequest::default(), "start", "give the case as a grid").await;
    client
        .refuses(message!(HintRequest { "start": start, "goal_cell": 3 }), "goal_cell", "cannot stand on cell 3")
        .await;
    client
        .refuses(message!(HintRequest { "start": start, "goal_case": { "grid": "A" } }), "goal_case.grid", "20 cells")
        .await;
    client.refuses(HintRequest { start, metric: 9, target: None }, "metric", "9").await;
}
