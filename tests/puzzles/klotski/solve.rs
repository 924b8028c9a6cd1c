//! `Solve` against the obvious search, and its solutions replayed on a grid.

use fastrand::Rng;
use puzzled::api::{BlockMove, BlockShape, CountCasesRequest, SolveRequest, SolveResponse, solve_request::Target};

use super::{CLASSIC, HARDEST, by_code, case, code, metric_number, random_case, random_crowded_case, text};
use crate::{
    client::{Client, from_api, message},
    reference::klotski::{Block, Case, METRICS, Metric, Shape, distances, replay, solve},
};

fn request(start: &Case, metric: Metric, target: Option<Target>) -> SolveRequest {
    SolveRequest { start: by_code(start.code()), metric: metric_number(metric), target, with_nearest_goals: true }
}

fn to_case(goal: &Case) -> Option<Target> {
    by_code(goal.code()).map(Target::GoalCase)
}

/// Checks that the moves are legal, of the stated length, and lead through the stated cases to the
/// one that is returned.
fn assert_replays(start: &Case, metric: Metric, solution: &SolveResponse) -> Case {
    let read = |one: &BlockMove| {
        let shape = match one.shape() {
            BlockShape::Horizontal => Shape::Horizontal,
            BlockShape::Vertical => Shape::Vertical,
            BlockShape::Single => Shape::Single,
            BlockShape::Big => Shape::Big,
            BlockShape::Unspecified => panic!("{one:?}"),
        };
        (Block { corner: from_api(&one.source.unwrap()), shape }, from_api(&one.target.unwrap()))
    };
    let moves: Vec<_> = solution.moves.iter().map(read).collect();
    assert_eq!((solution.solvable, solution.length), (true, Some(moves.len() as u32)));
    let mut cases = replay(start, metric, &moves).unwrap();
    assert_eq!(solution.cases, Vec::from_iter(cases.iter().map(|case| text(case.code()))));
    cases.pop().unwrap()
}

/// Says whether there is a solution.
async fn assert_matches_search(client: &Client, start: &Case, metric: Metric, target: Option<Target>) -> bool {
    let is_goal = |case: &Case| match &target {
        None => case.is_solved(),
        Some(Target::GoalCell(cell)) => case.big() == (*cell as i32 / 4, *cell as i32 % 4),
        Some(Target::GoalCase(goal)) => by_code(case.code()).as_ref() == Some(goal),
    };
    let expected = solve(start, metric, is_goal);
    let request = request(start, metric, target);
    let solution = client.ask(request.clone()).await;
    let brief = client.ask(SolveRequest { with_nearest_goals: false, ..request.clone() }).await;
    assert_eq!(brief, SolveResponse { nearest_goals: Vec::new(), ..solution.clone() });
    if expected.is_none() {
        assert_eq!(solution, SolveResponse::default(), "{request:?}");
        return false;
    }
    assert_replays(start, metric, &solution);
    let codes = |texts: &[String]| texts.iter().map(|text| code(text)).collect();
    assert_eq!(Some((codes(&solution.cases), codes(&solution.nearest_goals))), expected, "{request:?}");
    true
}

#[tokio::test]
async fn the_classic_and_the_hardest_layouts_take_their_known_lengths() {
    let client = Client::start();
    for (start, lengths) in [(CLASSIC, [81, 90, 116]), (HARDEST, [138, 150, 179])] {
        for (metric, length) in METRICS.into_iter().zip(lengths) {
            assert!(assert_matches_search(&client, &case(start), metric, None).await);
            assert_eq!(client.ask(request(&case(start), metric, None)).await.length, Some(length));
        }
        let by_default = SolveRequest { start: by_code(start), ..Default::default() };
        assert_eq!(client.ask(by_default).await.length, Some(lengths[0]));
    }
}

#[tokio::test]
async fn random_cases_get_the_least_shortest_solution_to_any_goal() {
    let client = Client::start();
    let mut rng = Rng::with_seed(20);
    let mut outcomes = [0; 2];
    for metric in METRICS.repeat(8) {
        let start = random_crowded_case(&mut rng);
        let mut group: Vec<_> = distances([start.clone()], metric).into_keys().collect();
        group.sort_by_cached_key(Case::code);
        let cell = Target::GoalCell(4 * rng.u32(..4) + rng.u32(..3));
        for target in [None, Some(cell), to_case(rng.choice(&group).unwrap())] {
            outcomes[usize::from(assert_matches_search(&client, &start, metric, target).await)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&cases| cases > 5), "too one-sided to tell: {outcomes:?}");
}

/// The hardest layout's group is too large for the search that a worker tries first.
#[tokio::test]
async fn far_goals_get_the_least_shortest_solution() {
    let client = Client::start();
    let start = case(HARDEST);
    let mirror = to_case(&start.mirrored(false, true));
    for (metric, target) in METRICS.into_iter().zip([Some(Target::GoalCell(14)), Some(Target::GoalCell(12)), mirror]) {
        assert!(assert_matches_search(&client, &start, metric, target).await);
    }
    // A case of the same type, in which the 2×2 is walled in.
    let stuck = client.list(message!(puzzled::api::ListGroupsRequest { "type_id": 164, "pattern_id": 600 })).await;
    let stuck = to_case(&case(code(&stuck.groups[0].seed)));
    assert_eq!(client.ask(request(&start, Metric::Moves, stuck)).await, SolveResponse::default());
}

#[tokio::test]
async fn a_goal_may_be_the_start_or_out_of_reach() {
    let client = Client::start();
    let classic = case(CLASSIC);
    for target in [to_case(&classic), Some(Target::GoalCell(1))] {
        let solution = client.ask(request(&classic, Metric::Moves, target)).await;
        assert_eq!(assert_replays(&classic, Metric::Moves, &solution), classic);
        assert_eq!((solution.length, solution.nearest_goals), (Some(0), vec![text(CLASSIC)]));
    }
    // One of another group, and one of another type.
    for goal in [classic.mirrored(false, true), case(0)] {
        assert_eq!(client.ask(request(&classic, Metric::Moves, to_case(&goal))).await, SolveResponse::default());
    }
}

/// Most of these groups are too large for the obvious search. Here a worker's searches are held to its
/// tables, whose digests are known.
#[tokio::test]
async fn answers_are_legal_and_the_same_cold_and_warm() {
    let warm = Client::start();
    let mut rng = Rng::with_seed(21);
    for metric in METRICS {
        let number = metric_number(metric);
        warm.ask(message!(CountCasesRequest { "difficulty": { "solvable": true }, "metric": number })).await;
        for round in 0..150 {
            let start = match round {
                0 => case(CLASSIC),
                1 => case(HARDEST),
                _ if round % 2 == 0 => random_crowded_case(&mut rng),
                _ => random_case(&mut rng),
            };
            let solution = warm.ask(request(&start, metric, None)).await;
            if round < 20 {
                assert_eq!(Client::start().ask(request(&start, metric, None)).await, solution, "{start:?}");
            }
            if solution.solvable {
                let end = assert_replays(&start, metric, &solution);
                assert!(end.is_solved() && solution.nearest_goals.contains(&text(end.code())));
                // A goal case is always searched for, and the least way to it is the same way.
                assert_eq!(warm.ask(request(&start, metric, to_case(&end))).await.moves, solution.moves);
            }
        }
    }
}

#[test]
fn the_checker_tells_the_metrics_apart() {
    let start = case(CLASSIC);
    let single = |corner| Block { corner, shape: Shape::Single };
    let legal_in = |block, target| METRICS.map(|metric| replay(&start, metric, &[(block, target)]).is_ok());
    assert_eq!(legal_in(single((4, 0)), (4, 1)), [true, true, true]);
    assert_eq!(legal_in(single((4, 0)), (4, 2)), [true, true, false]);
    assert_eq!(legal_in(single((3, 1)), (4, 2)), [true, false, false]);
    assert_eq!(legal_in(single((4, 0)), (4, 3)), [false; 3]);
    assert_eq!(legal_in(single((4, 1)), (4, 2)), [false; 3]);
}
