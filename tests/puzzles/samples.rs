//! Samples and grids of the big lists, through a worker. `tests/library/samples.rs` checks that samples are uniform.

use std::collections::HashSet;

use fastrand::Rng;
use puzzled::{
    api::{self, Encoding, ListEnd, ListOptions, Shard},
    klotski::{Difficulty, Selection, Tables},
};

use crate::{
    big_list::{List, options},
    client::{Client, message},
    fleet::{Fleet, split},
    klotski::unpack,
    lists::{in_either_encoding, various},
    moves::{self, FOUR_PIECES},
    queens::Puzzle,
};

fn sample(size: u64, seed: u64) -> ListOptions {
    ListOptions { sample: Some(size), seed, ..options(None, "", None) }
}

#[tokio::test]
async fn a_sample_is_a_part_of_the_list_and_the_same_on_any_threads() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(20);
    for list in various(&mut rng) {
        let whole = list.read(fleet.any(&mut rng), options(None, "", None)).await;
        let total = whole.progress.records;
        for size in [0, 1, 30, total / 3, total.saturating_sub(1), total + 1] {
            let options = sample(size, rng.u64(..));
            let first = list.read(&fleet.all()[0], options.clone()).await;
            assert_eq!((first.progress.records, first.progress.end()), (size.min(total), ListEnd::Exhausted));
            let mut later = whole.records.chunks(list.width());
            assert!(first.records.chunks(list.width()).all(|record| later.any(|other| other == record)), "{list:?}");
            for client in &fleet.all()[1..] {
                let again = list.read(client, in_either_encoding(&mut rng, options.clone())).await;
                assert!(again.records == first.records, "{size} of {list:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_sample_shards_and_resumes_like_any_list() {
    let fleet = Fleet::start();
    let mut rng = Rng::with_seed(21);
    for list in various(&mut rng) {
        let whole = list.read(fleet.any(&mut rng), sample(200, 7)).await;
        let mut joined = Vec::new();
        for shard in split(Shard { index: 0, count: 1 }, 3).map(Some) {
            let start = list.read(fleet.any(&mut rng), ListOptions { shard, limit: Some(10), ..sample(200, 7) }).await;
            assert_eq!(start.progress.plan, whole.progress.plan);
            let resume_token = start.progress.resume_token;
            let rest = list.read(fleet.any(&mut rng), ListOptions { shard, resume_token, ..sample(200, 7) }).await;
            joined.extend([start.records, rest.records].concat());
        }
        assert!(joined == whole.records, "{list:?}");
    }
}

#[tokio::test]
async fn a_token_is_bound_to_its_sample_and_a_seed_needs_one() {
    let client = Client::start();
    let request = |options| api::ListSolutionsRequest { n: 8, options: Some(options), ..Default::default() };
    let token = client.list(request(ListOptions { limit: Some(1), ..sample(5, 1) })).await.progress.unwrap();
    for other in [sample(5, 2), sample(6, 1), ListOptions::default()] {
        let options = ListOptions { resume_token: token.resume_token.clone(), ..other };
        client.refuses(request(options), "options.resume_token", "another request").await;
    }
    client.refuses(request(ListOptions { seed: 1, ..Default::default() }), "options.seed", "options.sample").await;
}

#[tokio::test]
async fn a_sample_too_large_for_the_worker_is_refused_with_the_setting() {
    let request = api::ListSolutionsRequest { n: 20, options: Some(sample(u64::MAX, 0)), ..Default::default() };
    let status = Client::start().send(request).await.unwrap_err();
    assert_eq!(status.code(), tonic::Code::FailedPrecondition);
    assert!(status.message().contains("limits.buffer_mib"), "{status}");
}

#[tokio::test]
async fn a_sample_that_takes_long_reports_meanwhile() {
    let client = Client::start();
    let request = api::ListSolutionsRequest { n: 30, options: Some(sample(1, 0)), ..Default::default() };
    let page = client.ask(request).await.message().await.unwrap().unwrap();
    let progress = page.progress.unwrap();
    assert!(progress.sampled && progress.records == 0 && progress.end() == ListEnd::Unspecified, "{progress:?}");
}

/// Users keep seeds. If this fails, the fault is in the change, not in these numbers.
#[tokio::test]
async fn a_seed_gives_the_same_sample_in_every_release() {
    let client = Client::start();
    let mut found = Vec::new();
    for list in [
        List::Combinations(moves::list_request(8, &FOUR_PIECES)),
        List::Solutions(Puzzle::free(8, false).list_request()),
        List::Solutions(Puzzle::free(14, false).list_request()),
        List::Cases(api::ListCasesRequest::default()),
        List::Cases(message!(api::ListCasesRequest { "group": "169-0u", "difficulty": { "min_length": 60 } })),
    ] {
        found.push(hex::encode(list.read(&client, sample(2, 2027)).await.records));
    }
    assert_eq!(
        found,
        [
            "0611323d12023f3b",
            "02040107000603050301070500020406",
            "06080c01030a02090b0407000d050a0407010c09020d05080b000306",
            "00cf8ee300000000c01cdcc302000000",
            "00f04bab0000000000806aff00000000"
        ]
    );
}

#[tokio::test]
async fn a_worker_gives_the_library_s_sample_with_the_grids_of_its_cases() {
    let client = Client::start();
    let request = |encoding: Encoding| api::ListCasesRequest {
        options: Some(ListOptions { encoding: encoding.into(), ..sample(1000, 3) }),
        ..message!(api::ListCasesRequest { "type_id": 169, "difficulty": { "solvable": true }, "with_grid": true })
    };
    let selection = Selection {
        scope: puzzled::klotski::Scope::Type(puzzled::klotski::TypeId::new(169).unwrap()),
        difficulty: Difficulty::new(Some(true), None, None).unwrap(),
        ..Selection::default()
    };
    let expected = Tables::default().sample(selection, 1000, 3).unwrap().map(|case| case.code.value());
    let packed = client.list(request(Encoding::Packed)).await;
    assert!(unpack(&packed.packed_codes).eq(expected));

    let readable = client.list(request(Encoding::Readable)).await.cases;
    assert_eq!(readable.iter().map(|case| case.grid.replace('/', "")).collect::<String>(), packed.packed_grids);
    assert_eq!(readable.iter().map(|case| &case.grid).collect::<HashSet<_>>().len(), 1000);
    for case in readable {
        assert_eq!(puzzled::klotski::CommonCode::from_grid(&case.grid).unwrap().to_string(), case.common_code);
    }
}
