//! Shards, limits, resumption and encodings of the big lists.

use fastrand::Rng;
use puzzled::api::{self, Encoding, ListEnd, ListOptions, Shard};

use crate::{
    big_list::{List, Part, options},
    client::{assert_limited, message},
    fleet::{Fleet, random_shard, split},
    moves::{self, FOUR_PIECES},
    queens::Puzzle,
};

pub fn in_either_encoding(rng: &mut Rng, options: ListOptions) -> ListOptions {
    let encoding = rng.choice([Encoding::Unspecified, Encoding::Readable, Encoding::Packed]).unwrap();
    ListOptions { encoding: encoding.into(), ..options }
}

/// From empty lists to ones of many responses.
pub fn various(rng: &mut Rng) -> Vec<List> {
    let mut lists = vec![List::Combinations(moves::list_request(8, &FOUR_PIECES))];
    for most_tuples in [100, 1000, 30_000, 200_000] {
        let (side, position) = moves::random_position(rng, most_tuples);
        lists.push(List::Combinations(moves::list_request(side, &position)));
    }
    let free = [(1, false), (3, false), (8, true), (12, false), (13, true)].map(|(n, unique)| Puzzle::free(n, unique));
    let puzzles = free.into_iter().chain((0..5).map(|_| Puzzle::random(rng)));
    lists.extend(puzzles.map(|puzzle| List::Solutions(puzzle.list_request())));
    lists.extend(
        [
            message!(api::ListCasesRequest { "type_id": 0 }),
            message!(api::ListCasesRequest { "type_id": 169, "with_info": true, "with_length": true }),
            message!(api::ListCasesRequest { "group": "169-0u", "with_info": true }),
            message!(api::ListCasesRequest { "type_id": 164, "difficulty": { "min_length": 130 } }),
            message!(api::ListCasesRequest { "type_id": 183, "difficulty": { "solvable": false } }),
            message!(api::ListCasesRequest {
                "group": "169-0n", "difficulty": { "max_length": 90 }, "metric": "METRIC_STEPS", "with_length": true
            }),
        ]
        .map(List::Cases),
    );
    lists
}

/// Those lists, and one that has no samples.
fn with_catalogue(rng: &mut Rng) -> Vec<List> {
    [various(rng), vec![List::RushHour(message!(api::ListRushHourRequest { "side": 4, "walls": 1 }))]].concat()
}

#[tokio::test]
async fn a_list_is_the_same_in_both_encodings_and_on_any_number_of_threads() {
    let fleet = Fleet::start();
    for list in with_catalogue(&mut Rng::with_seed(10)) {
        let first = list.read(&fleet.all()[0], ListOptions::default()).await;
        for client in fleet.all() {
            for options in [ListOptions::default(), options(None, "", None)] {
                let again = list.read(client, options).await;
                assert!(again.records == first.records, "{list:?}");
                assert_eq!(again.progress, first.progress);
            }
        }
    }
}

#[tokio::test]
async fn shards_from_any_workers_join_to_the_whole_and_nest() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(11);
    for list in with_catalogue(&mut rng) {
        let whole = Shard { index: 0, count: 1 };
        let splits = [(whole, 1), (whole, 2), (whole, rng.u32(3..20)), (whole, rng.u32(20..200))];
        let nested = [5, 50, 100_000].map(|most| (random_shard(&mut rng, most), rng.u32(2..9)));
        for (shard, parts) in splits.into_iter().chain(nested) {
            let named = Some(shard).filter(|&shard| shard != whole);
            let expected = list.read(fleet.any(&mut rng), options(named, "", None)).await;
            let mut joined = Vec::new();
            for part in split(shard, parts) {
                let options = in_either_encoding(&mut rng, options(Some(part), "", None));
                let Part { records, progress } = list.read(fleet.any(&mut rng), options).await;
                assert_eq!((progress.end(), &progress.plan), (ListEnd::Exhausted, &expected.progress.plan));
                joined.extend(records);
            }
            assert!(joined == expected.records, "{shard:?} in {parts} of {list:?}");
        }
    }
}

#[tokio::test]
async fn every_token_resumes_on_any_worker_without_gap_or_repeat() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(12);
    let mut midway = 0;
    let of_many_responses = List::Solutions(Puzzle::free(13, false).list_request());
    for list in with_catalogue(&mut rng).into_iter().chain([of_many_responses]) {
        for shard in [None, Some(random_shard(&mut rng, 4))] {
            // Readable records fill more responses.
            let parts = list.parts(fleet.any(&mut rng), ListOptions { shard, ..Default::default() }).await;
            for (index, part) in parts.iter().enumerate() {
                let rest = list.read(fleet.any(&mut rng), options(shard, &part.progress.resume_token, None)).await;
                assert!(rest.records.iter().eq(parts[index + 1..].iter().flat_map(|part| &part.records)), "{list:?}");
                assert_eq!(rest.progress.end(), ListEnd::Exhausted);
            }
            midway += parts.len() - 1;
        }
    }
    assert!(midway > 20, "only {midway} tokens were from the middle of a list");
}

#[tokio::test]
async fn a_limit_stops_on_the_exact_record_and_its_token_goes_on_from_there() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(13);
    for list in with_catalogue(&mut rng) {
        for shard in [None, Some(random_shard(&mut rng, 4))] {
            let whole = list.read(fleet.any(&mut rng), options(shard, "", None)).await;
            let total = whole.progress.records;
            let mut rest = &whole.records[..];
            let mut token = String::new();
            let limits = [0, 1, 1, 2, rng.u64(..100), rng.u64(..=total / 2), 0, rng.u64(..=total / 4)];
            let left = total.saturating_sub(limits.iter().sum());
            // The last record comes by itself, and then there is nothing.
            for limit in limits.into_iter().chain([left.saturating_sub(1), 1, u64::MAX]).map(Some) {
                let options = in_either_encoding(&mut rng, options(shard, &token, limit));
                let Part { records, progress } = list.read(fleet.any(&mut rng), options).await;
                let expected = assert_limited(&progress, limit, rest.len() / list.width());
                assert!(records == rest.split_off(..expected * list.width()).unwrap(), "{limit:?} of {list:?}");
                token = progress.resume_token;
            }
        }
    }
}
