//! What a resume token is bound to, and that stored ones stay good.

use puzzled::api::{ListCasesRequest, Shard};
use tonic::{Code, Status};

use crate::{
    big_list::{List, options},
    client::{Client, assert_invalid, message},
    counts::{self, Count},
    moves::{self, FOUR_PIECES},
    queens::Puzzle,
    reference::moves::{Kind, Piece},
};

const FIELD: &str = "options.resume_token";

fn combinations(side: i32, position: &[Piece]) -> List {
    List::Combinations(moves::list_request(side, position))
}

fn solutions(puzzle: Puzzle) -> List {
    List::Solutions(puzzle.list_request())
}

async fn token(client: &Client, list: &List, shard: Option<Shard>, records: u64) -> String {
    list.read(client, options(shard, "", Some(records))).await.progress.resume_token
}

async fn refusal(client: &Client, list: &List, shard: Option<Shard>, token: &str) -> Status {
    list.open(client, options(shard, token, Some(1))).await.err().unwrap_or_else(|| panic!("{list:?} took {token}"))
}

/// Users keep tokens. If this fails, the fault is in the change, not in these strings.
#[tokio::test]
async fn stored_list_tokens_resume_at_the_same_record() {
    let client = Client::start();
    let constrained = Puzzle { placed: vec![(4, 1)], forbidden: vec![(0, 0)], ..Puzzle::free(11, false) };
    let hard = message!(ListCasesRequest { "type_id": 169, "difficulty": { "min_length": 80 } });
    let third = Some(Shard { index: 1, count: 3 });
    for (list, shard, given, stored) in [
        (combinations(8, &FOUR_PIECES), None, 50_000, "AQIcvrPcWCN2V9_CJUtrrBNR3QAAAAAAAAAAAAAAAAAAAAAAAAAAAAATO-lT"),
        (
            solutions(Puzzle::free(11, false)),
            None,
            1000,
            "AaY1J01Xemd7v40JA6irn9kAW_4AAAAAAAAAAAAAAAAAAAAAAAAAAADudNIQ",
        ),
        (solutions(Puzzle::free(11, true)), None, 100, "AT0SviKgLZWXb44AD4KCHclwrEwAAAAAAAAAAAAAAAAAAAAAAAAAAAD1ILVb"),
        (solutions(constrained), third, 20, "AXrIkVOVoLscdOpH0HFEn-ZwTRUAAAAAAAAAAAAAAAAAAAAAAAAAAABNiFcu"),
        (
            List::Cases(ListCasesRequest::default()),
            None,
            100_000,
            "AXqPnOFPkK58oiuLN4QZ8u-ghgEAAAAAAAAAAAAAAAAAAAAAAAAAAAByiLK4",
        ),
        (
            List::Cases(message!(ListCasesRequest { "group": "169-0u" })),
            third,
            5000,
            "ASCBi8pZLfNT2jPNmwtgTRlTNQAAAAAAAAAAAAAAAAAAAAAAAAAAAACnIT1h",
        ),
        (List::Cases(hard), None, 200, "Ac9k7-vh8hQd117ewGPFsjcNKwAAAAAAAAAAAAAAAAAAAAAAAAAAAAA9Vo-O"),
    ] {
        let expected = list.read(&client, options(shard, "", Some(given + 10))).await.records;
        let resumed = list.read(&client, options(shard, stored, Some(10))).await;
        assert_eq!(resumed.progress.records, 10);
        assert_eq!(resumed.records, expected[given as usize * list.width()..], "{list:?}");
    }
}

#[tokio::test]
async fn a_token_of_another_list_or_shard_is_refused() {
    let client = Client::start();
    let [queen, rook, ..] = FOUR_PIECES;
    let lists = [
        combinations(8, &[queen, rook]),
        combinations(9, &[queen, rook]),
        combinations(8, &[rook, queen]),
        combinations(8, &[queen, (Kind::Bishop, rook.1)]),
        combinations(8, &[queen, (rook.0, (1, 0))]),
        solutions(Puzzle::free(8, false)),
        solutions(Puzzle::free(9, false)),
        solutions(Puzzle::free(8, true)),
        solutions(Puzzle { placed: vec![(3, 3)], ..Puzzle::free(8, false) }),
        solutions(Puzzle { forbidden: vec![(3, 3)], ..Puzzle::free(8, false) }),
        List::Cases(ListCasesRequest::default()),
        List::Cases(message!(ListCasesRequest { "type_id": 0 })),
        List::Cases(message!(ListCasesRequest { "type_id": 169 })),
        List::Cases(message!(ListCasesRequest { "group": "169-0u" })),
        List::Cases(message!(ListCasesRequest { "group": "169-0n" })),
        List::Cases(message!(ListCasesRequest { "type_id": 169, "difficulty": { "min_length": 9 } })),
        List::Cases(message!(ListCasesRequest { "type_id": 169, "difficulty": { "max_length": 9 } })),
        List::Cases(message!(ListCasesRequest { "type_id": 169, "difficulty": { "max_length": 9 }, "metric": 3 })),
    ];
    let shards = [None, Some(Shard { index: 0, count: 2 }), Some(Shard { index: 1, count: 2 })];
    let calls: Vec<_> = lists.iter().flat_map(|list| shards.map(|shard| (list, shard))).collect();
    for (index, &(list, shard)) in calls.iter().enumerate() {
        let token = token(&client, list, shard, 1).await;
        for &(other, shard) in calls[..index].iter().chain(&calls[index + 1..]) {
            assert_invalid(&refusal(&client, other, shard, &token).await, FIELD, "another request");
        }
    }
}

#[tokio::test]
async fn a_token_holds_when_the_extra_columns_change() {
    let client = Client::start();
    let plain = message!(ListCasesRequest { "type_id": 169 });
    let rich = List::Cases(ListCasesRequest { with_info: true, with_length: true, metric: 3, ..plain.clone() });
    let token = token(&client, &List::Cases(plain), None, 700).await;
    let expected = rich.read(&client, options(None, "", Some(710))).await.records;
    assert_eq!(rich.read(&client, options(None, &token, Some(10))).await.records, expected[700 * rich.width()..]);
}

#[tokio::test]
async fn a_token_that_is_cut_or_has_any_character_changed_is_refused() {
    let client = Client::start();
    let list = solutions(Puzzle::free(8, false));
    let token = token(&client, &list, None, 9).await;
    let mut damaged = vec![format!("{token}A"), token.repeat(2), "not a token".into(), "é".into()];
    for at in 0..token.len() {
        let other = if &token[at..=at] == "A" { "B" } else { "A" };
        damaged.extend([[&token[..at], other, &token[at + 1..]].concat(), [&token[..at], &token[at + 1..]].concat()]);
    }
    for token in damaged {
        assert_invalid(&refusal(&client, &list, None, &token).await, FIELD, "damaged");
    }
}

/// A token with one byte changed and the checksum to match, as another release might write it.
fn rewritten(token: &str, at: usize) -> String {
    crate::common::token::edited(token, |body| body[at] ^= 0x80)
}

#[tokio::test]
async fn a_count_refuses_tokens_of_other_requests_plans_and_releases() {
    const VERSION: usize = 0;
    const PLAN: usize = 9;
    const TOP_OF_CURSOR: usize = 32;
    const SUM: usize = 33;

    let client = Client::start();
    let queens = |unique| Count::Solutions(Puzzle::free(8, unique).count_request());
    let of_a_list = token(&client, &solutions(Puzzle::free(8, false)), None, 9).await;
    for (count, other) in [(Count::crowd(8, 3), Count::crowd(9, 3)), (queens(false), queens(true))] {
        let token =
            async |count: &Count, shard| count.first_report(&client, counts::options(shard, "")).await.1.resume_token;
        let own = token(&count, None).await;
        for (token, code, cause) in [
            (token(&other, None).await, Code::InvalidArgument, "another request"),
            (token(&count, Some(Shard { index: 0, count: 2 })).await, Code::InvalidArgument, "another request"),
            (of_a_list.clone(), Code::InvalidArgument, "another request"),
            (own[1..].into(), Code::InvalidArgument, "damaged"),
            (rewritten(&own, TOP_OF_CURSOR), Code::InvalidArgument, "damaged"),
            // The rest of the count would make this sum wrap.
            (crate::common::token::edited(&own, |body| body[SUM..].fill(0xFF)), Code::InvalidArgument, "damaged"),
            (rewritten(&own, PLAN), Code::FailedPrecondition, "divides this count differently"),
            (rewritten(&own, VERSION), Code::FailedPrecondition, "later release"),
        ] {
            let options = counts::options(None, &token);
            for refusal in
                [count.answer(&client, options.clone()).await.err(), count.track(&client, options).await.err()]
            {
                let status = refusal.expect(cause);
                assert_eq!(status.code(), code, "{status}");
                assert!(status.message().starts_with(FIELD) && status.message().contains(cause), "{status}");
            }
        }
    }
}
