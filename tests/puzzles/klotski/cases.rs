//! `ListCases` and `CountCases`: the digests of whole lists, and the difficulty filters.

use std::io::Write;

use puzzled::api::{
    CountCasesRequest, Difficulty, ListCasesRequest, ListCasesResponse, ListEnd, ListProgress, Shard,
    count_cases_request, list_cases_request::Scope,
};
use sha2::{Digest, Sha256};

use super::{CASES, HARDEST, case, code, metric_number, unpack};
use crate::{
    big_list,
    client::{Client, message, packed},
    fleet::Fleet,
    reference::klotski::{Case, METRICS, distances},
};

const PACKED_DIGEST: &str = "57b57577e5e8088ab3070e12c193d4e54bb8339e40894f5671e3449074aab6c3";

/// A line for each case: its code, and its info if the response has it.
fn lines(page: &ListCasesResponse) -> Vec<u8> {
    let mut text = Vec::new();
    let mut infos = unpack(&page.packed_infos);
    for code in unpack(&page.packed_codes) {
        text.extend((0..9).rev().map(|digit| b"0123456789ABCDEF"[(code >> (4 * digit)) as usize & 15]));
        if let Some(info) = infos.next() {
            let type_id = (info >> 48) as u8;
            let letter = char::from((info >> 56) as u8);
            write!(text, " {type_id}-{}{letter}-{}", (info >> 32) as u16, info as u32).unwrap();
        }
        text.push(b'\n');
    }
    text
}

#[tokio::test]
async fn lists_as_text_have_the_known_digests() {
    let client = Client::start();
    for (request, cases, digest) in [
        (ListCasesRequest::default(), CASES, "237948465199062551b83d8bb22cdede63a039aeb0b0eaf346a9b508f0bdf0d8"),
        (
            message!(ListCasesRequest { "with_info": true }),
            CASES,
            "c610b6b9ea15e7a3002c7a45a23b1aa77772ad34f379d324ca0dee709afdd31f",
        ),
        // As py-klotski 0.0.2 lists it.
        (
            message!(ListCasesRequest { "type_id": 169 }),
            65_880,
            "ab00b7917064b7982c526101e95b04e34b8675274fdf0f2c855821ba9adc5aba",
        ),
        (
            message!(ListCasesRequest { "group": "169-0u" }),
            25_955,
            "21024740c28c9099631eedb28d4a18341f3e6389be5f76e3f3388258972eb639",
        ),
    ] {
        assert_eq!(count(&client, &request).await, u64::from(cases));
        let mut hash = Sha256::new();
        let request = ListCasesRequest { options: packed(), ..request };
        assert_eq!(client.each_page(request, async |page| hash.update(lines(&page))).await.records, u64::from(cases));
        assert_eq!(hex::encode(hash.finalize()), digest);
    }
}

#[tokio::test]
async fn the_packed_list_has_the_known_digest_whole_and_in_shards_with_breaks() {
    let fleet = Fleet::start();
    let mut workers = fleet.all().iter().cycle();
    for (count, limit) in [(1, None), (13, Some(1_000_003))] {
        let mut hash = Sha256::new();
        for index in 0..count {
            let mut progress = ListProgress::default();
            while progress.end() != ListEnd::Exhausted {
                let options = Some(big_list::options(Some(Shard { index, count }), &progress.resume_token, limit));
                let request = ListCasesRequest { options, ..Default::default() };
                progress =
                    workers.next().unwrap().each_page(request, async |page| hash.update(page.packed_codes)).await;
            }
        }
        assert_eq!(hex::encode(hash.finalize()), PACKED_DIGEST);
    }
}

/// Counts what a list request asks for.
async fn count(client: &Client, request: &ListCasesRequest) -> u64 {
    let scope = request.scope.clone().map(|scope| match scope {
        Scope::TypeId(id) => count_cases_request::Scope::TypeId(id),
        Scope::Group(id) => count_cases_request::Scope::Group(id),
    });
    client.ask(CountCasesRequest { scope, difficulty: request.difficulty, metric: request.metric }).await.count
}

#[tokio::test]
async fn the_lengths_of_all_cases_have_the_known_digests_in_each_metric() {
    let known = [
        (138, 224_110_922, "d9ae08a3a3e102437bbef995f498731a7fa56a37505083a7ccef8a1bf955b86c"),
        (150, 275_973_333, "7c4e6967c7deda1dc3b690fe11e70a8374f1702ebb1f33663872e5433e12194c"),
        (179, 373_247_764, "6efffb1c85986534431bc73b952d744cf4611a1926069936b7a156c7a18157ec"),
    ];
    let client = Client::start();
    let mut hardest_of_each = Vec::new();
    for (metric, (longest, sum, digest)) in METRICS.map(metric_number).into_iter().zip(known) {
        let all = ListCasesRequest { metric, with_length: true, options: packed(), ..Default::default() };
        let mut lengths = Vec::new();
        client.each_page(all.clone(), async |page| lengths.extend_from_slice(&page.packed_lengths)).await;
        assert_eq!(hex::encode(Sha256::digest(&lengths)), digest);
        assert_eq!(lengths.iter().filter(|&&length| length != 255).map(|&length| u64::from(length)).sum::<u64>(), sum);

        let only = |difficulty| ListCasesRequest { difficulty: Some(difficulty), ..all.clone() };
        assert_eq!(count(&client, &only(message!(Difficulty { "solvable": true }))).await, 28_913_089);
        let hardest = client.list(only(message!(Difficulty { "min_length": longest }))).await;
        assert_eq!(hardest.packed_lengths[..], [longest; 6]);
        hardest_of_each.push(Vec::from_iter(unpack(&hardest.packed_codes)));
    }
    assert!(hardest_of_each[0].contains(&HARDEST) && hardest_of_each.iter().all(|six| *six == hardest_of_each[0]));
}

fn keeps(Difficulty { solvable, min_length, max_length }: Difficulty, length: Option<u32>) -> bool {
    solvable.is_none_or(|solvable| solvable == length.is_some())
        && min_length.is_none_or(|min| length.is_some_and(|length| length >= min))
        && max_length.is_none_or(|max| length.is_some_and(|length| length <= max))
}

#[tokio::test]
async fn difficulty_filters_keep_what_the_obvious_search_finds() {
    let client = Client::start();
    let filters = [
        Difficulty::default(),
        message!(Difficulty { "solvable": true }),
        message!(Difficulty { "solvable": false }),
        message!(Difficulty { "min_length": 0 }),
        message!(Difficulty { "min_length": 80 }),
        message!(Difficulty { "max_length": 0 }),
        message!(Difficulty { "min_length": 7, "max_length": 7 }),
        message!(Difficulty { "solvable": true, "min_length": 3, "max_length": 40 }),
        // 255 stands for unsolvable in a packed list, but is no length.
        message!(Difficulty { "min_length": 255, "max_length": 255 }),
        message!(Difficulty { "max_length": u32::MAX }),
    ];
    for scope in [Scope::TypeId(169), Scope::TypeId(199), Scope::TypeId(2), Scope::Group("169-0u".into())] {
        let all = ListCasesRequest { scope: Some(scope), ..Default::default() };
        let cases: Vec<_> =
            client.list(all.clone()).await.cases.iter().map(|one| case(code(&one.common_code))).collect();
        for metric in METRICS {
            let lengths = distances(cases.iter().filter(|case| case.is_solved()).cloned(), metric);
            let rated: Vec<_> = cases.iter().map(|case| (Case::code(case), lengths.get(case).copied())).collect();
            for filter in filters {
                let expected: Vec<_> = rated.iter().copied().filter(|&(_, length)| keeps(filter, length)).collect();
                let difficulty = Some(filter);
                let metric = metric_number(metric);
                let request = ListCasesRequest { difficulty, metric, with_length: true, ..all.clone() };
                assert_eq!(count(&client, &request).await, expected.len() as u64, "{request:?}");
                let listed = client.list(request.clone()).await.cases;
                assert!(listed.iter().map(|case| (code(&case.common_code), case.length)).eq(expected), "{request:?}");
            }
        }
    }
}
