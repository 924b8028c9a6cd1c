//! Shards, progress and resumption of the long counts.

use fastrand::Rng;
use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use puzzled::api::{self, CountOptions, CountProgress, Shard, count_solutions_response, track_solution_count_response};
use tonic::Status;

use crate::{
    client::{Client, message},
    fleet::{Fleet, random_shard, split},
    moves,
    queens::Puzzle,
    reference::{blokus::SET_UPS, moves::Kind::Queen},
};

#[derive(Clone, Debug)]
pub enum Count {
    Combinations(api::CountCombinationsRequest),
    Solutions(api::CountSolutionsRequest),
    Sequences(api::CountSequencesRequest),
}

/// Sums are in eighths here, so that the shards of a unique count add up like any others.
pub type Report = (u128, CountProgress);

fn eighths(count: u64) -> u128 {
    8 * u128::from(count)
}

impl Count {
    /// This many queens, which can all meet.
    pub fn crowd(side: i32, queens: i32) -> Self {
        let position: Vec<_> = (0..queens).map(|index| (Queen, (index * 3 % side, (index * 5 + 2) % side))).collect();
        Self::Combinations(moves::count_request(side, &position))
    }

    /// The sum and the plan.
    pub async fn answer(&self, client: &Client, options: CountOptions) -> Result<(u128, String), Status> {
        use count_solutions_response::Sum;
        let options = Some(options);
        Ok(match self.clone() {
            Self::Combinations(request) => {
                let response = client.send(api::CountCombinationsRequest { options, ..request }).await?;
                (eighths(response.count), response.plan)
            }
            Self::Sequences(request) => {
                let response = client.send(api::CountSequencesRequest { options, ..request }).await?;
                (eighths(response.count), response.plan)
            }
            Self::Solutions(request) => {
                let response = client.send(api::CountSolutionsRequest { options, ..request }).await?;
                match response.sum.unwrap() {
                    Sum::Count(count) => (eighths(count), response.plan),
                    Sum::Eighths(eighths) => (eighths.into(), response.plan),
                }
            }
        })
    }

    pub async fn track(
        &self,
        client: &Client,
        options: CountOptions,
    ) -> Result<BoxStream<'static, Result<Report, Status>>, Status> {
        use track_solution_count_response::Sum;
        let options = Some(options);
        Ok(match self.clone() {
            Self::Combinations(api::CountCombinationsRequest { pieces, side, .. }) => {
                let responses = client.send(api::TrackCombinationCountRequest { pieces, side, options }).await?;
                responses.map_ok(|response| (eighths(response.count), response.progress.unwrap())).boxed()
            }
            Self::Sequences(api::CountSequencesRequest { game, depth, .. }) => {
                let responses = client.send(api::TrackSequenceCountRequest { game, depth, options }).await?;
                responses.map_ok(|response| (eighths(response.count), response.progress.unwrap())).boxed()
            }
            Self::Solutions(api::CountSolutionsRequest { n, placed, forbidden, unique, .. }) => {
                let report = |response: api::TrackSolutionCountResponse| match response.sum.unwrap() {
                    Sum::Count(count) => (eighths(count), response.progress.unwrap()),
                    Sum::Eighths(eighths) => (eighths.into(), response.progress.unwrap()),
                };
                let request =
                    api::TrackSolutionCountRequest { n, placed, forbidden, unique, options, ..Default::default() };
                client.send(request).await?.map_ok(report).boxed()
            }
        })
    }

    /// Cancels the count after its first report.
    pub async fn first_report(&self, client: &Client, options: CountOptions) -> Report {
        self.track(client, options).await.unwrap().next().await.unwrap().unwrap()
    }
}

pub fn options(shard: Option<Shard>, token: &str) -> CountOptions {
    CountOptions { shard, resume_token: token.into(), ..Default::default() }
}

/// Counts of many turns on the pool.
fn long_samples() -> [Count; 2] {
    let holed = Puzzle { forbidden: vec![(6, 2)], ..Puzzle::free(14, false) };
    [Count::crowd(10, 7), Count::Solutions(holed.count_request())]
}

fn samples(rng: &mut Rng) -> Vec<Count> {
    let mut counts = long_samples().to_vec();
    for most_tuples in [100, 100_000, 10_000_000, 1_000_000_000] {
        let (side, position) = moves::random_position(rng, most_tuples);
        counts.push(Count::Combinations(moves::count_request(side, &position)));
    }
    let free = [(1, true), (2, false), (9, true), (13, false), (14, true)].map(|(n, unique)| Puzzle::free(n, unique));
    let puzzles = free.into_iter().chain((0..4).map(|_| Puzzle::random(rng)));
    counts.extend(puzzles.map(|puzzle| Count::Solutions(puzzle.count_request())));
    counts.push(Count::Sequences(
        message!(api::CountSequencesRequest { "game": { "record": SET_UPS[3].0 }, "depth": 4 }),
    ));
    counts
}

#[tokio::test]
async fn shards_from_any_workers_add_up_to_the_whole_and_nest() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(14);
    for count in samples(&mut rng) {
        let whole = Shard { index: 0, count: 1 };
        let splits = [(whole, rng.u32(2..9)), (whole, rng.u32(9..150))];
        let nested = [5, 50, 100_000].map(|most| (random_shard(&mut rng, most), rng.u32(2..9)));
        for (shard, parts) in splits.into_iter().chain(nested) {
            let (expected, plan) = count.answer(fleet.any(&mut rng), options(Some(shard), "")).await.unwrap();
            let mut total = 0;
            for part in split(shard, parts) {
                let (sum, its_plan) = count.answer(fleet.any(&mut rng), options(Some(part), "")).await.unwrap();
                assert!(!plan.is_empty() && its_plan == plan);
                total += sum;
            }
            assert_eq!(total, expected, "{shard:?} in {parts} of {count:?}");
        }
    }
}

#[tokio::test]
async fn an_estimate_is_one_report_and_takes_no_token() {
    let client = Client::start();
    let count = Count::crowd(8, 3);
    let estimate = CountOptions { estimate: true, ..Default::default() };
    let reports: Vec<_> = count.track(&client, estimate.clone()).await.unwrap().try_collect().await.unwrap();
    let [(_, CountProgress { estimate: Some(given), done: false, .. })] = &reports[..] else { panic!("{reports:?}") };
    assert!(given.core_seconds > 0.0 && given.threads > 0);

    let (_, progress) = count.first_report(&client, CountOptions::default()).await;
    let resumed = CountOptions { resume_token: progress.resume_token, ..estimate.clone() };
    for refusal in [count.answer(&client, estimate).await.err(), count.track(&client, resumed).await.err()] {
        assert!(refusal.unwrap().message().starts_with("options.estimate: "));
    }
}

#[tokio::test]
async fn a_tracked_count_rises_to_the_plain_answer_on_any_number_of_threads() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(15);
    for count in samples(&mut rng) {
        for shard in [None, Some(random_shard(&mut rng, 5))] {
            let (expected, plan) = count.answer(fleet.any(&mut rng), options(shard, "")).await.unwrap();
            for client in fleet.all() {
                let reports = count.track(client, options(shard, "")).await.unwrap();
                let reports: Vec<Report> = reports.try_collect().await.unwrap();
                assert!(reports.is_sorted_by(|a, b| a.0 <= b.0 && a.1.fraction <= b.1.fraction && !a.1.done));
                let (sum, last) = reports.last().unwrap();
                assert_eq!((*sum, last.done, last.fraction), (expected, true, 1.0), "{shard:?} of {count:?}");
                assert_eq!(plan, if shard.is_some() { &last.plan } else { "" });
            }
        }
    }
}

#[tokio::test]
async fn a_count_passed_from_worker_to_worker_at_every_report_has_the_same_answer() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(16);
    let mut midway = [0; 2];
    for count in samples(&mut rng) {
        for shard in [None, Some(random_shard(&mut rng, 3))] {
            let (expected, _) = count.answer(fleet.any(&mut rng), options(shard, "")).await.unwrap();
            let mut report = Report::default();
            let mut tokens = Vec::new();
            while !report.1.done {
                report = count.first_report(fleet.any(&mut rng), options(shard, &report.1.resume_token)).await;
                tokens.push(report.1.resume_token.clone());
            }
            assert_eq!(report.0, expected, "{shard:?} of {count:?}");
            midway[usize::from(matches!(count, Count::Solutions(_)))] += tokens.len() - 1;

            // The plain method takes the tokens too, and the last has nothing left to do.
            for token in [rng.choice(&tokens).unwrap(), &report.1.resume_token] {
                assert_eq!(count.answer(fleet.any(&mut rng), options(shard, token)).await.unwrap().0, expected);
            }
            assert_eq!(count.first_report(fleet.any(&mut rng), options(shard, &report.1.resume_token)).await, report);
        }
    }
    assert!(midway.iter().all(|&tokens| tokens > 0), "no token was from the middle of a count: {midway:?}");
}
