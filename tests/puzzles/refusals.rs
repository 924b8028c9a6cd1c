//! Bad requests and those one past a limit get INVALID_ARGUMENT, with the field and the cause.

use puzzled::api::*;
use serde_json::{Value, json};

use crate::{
    client::{Client, message, to_api},
    klotski::{CLASSIC, by_code},
    reference::squares,
};

fn read<T: serde::de::DeserializeOwned>(fields: &Value) -> T {
    serde_json::from_value(fields.clone()).unwrap()
}

fn square(row: u32, column: u32) -> Square {
    Square { row, column }
}

/// Faults of the options that all sharded methods take, added to an otherwise good request.
fn bad_options(good: Value) -> [(Value, &'static str, &'static str); 3] {
    [
        (json!({ "shard": { "index": 4, "count": 4 } }), "options.shard", "no shard 4 of 4"),
        (json!({ "shard": {} }), "options.shard", "no shard 0 of 0"),
        (json!({ "resume_token": "?" }), "options.resume_token", "damaged"),
    ]
    .map(|(options, field, cause)| {
        let mut request = good.clone();
        request["options"] = options;
        (request, field, cause)
    })
}

#[tokio::test]
async fn moves() {
    let client = Client::start();
    let rook = |row, column| Piece { kind: PieceKind::Rook.into(), row, column };
    let eleven: Vec<_> = (0..11).map(|row| rook(row, 0)).collect();
    let faults = [
        (json!({}), "pieces", "0 pieces, but must be 1 to 10"),
        (json!({ "pieces": eleven, "side": 16 }), "pieces", "11 pieces, but must be 1 to 10"),
        (json!({ "pieces": [rook(0, 0)], "side": 0 }), "side", "is 0, but must be 1 to 16"),
        (json!({ "pieces": [rook(0, 0)], "side": 17 }), "side", "is 17, but must be 1 to 16"),
        (json!({ "pieces": [rook(0, 0), rook(8, 0)] }), "pieces[1]", "(8,0) is off the 8×8 board"),
        (json!({ "pieces": [rook(0, u32::MAX)] }), "pieces[0]", "(0,4294967295) is off"),
        (json!({ "pieces": [rook(1, 2), rook(0, 0), rook(1, 2)] }), "pieces[2]", "two pieces stand on (1,2)"),
        (json!({ "pieces": [rook(0, 0), { "row": 1 }] }), "pieces[1].kind", "rook, bishop or queen"),
    ];
    for (request, field, cause) in faults.into_iter().chain(bad_options(json!({ "pieces": [rook(0, 0)] }))) {
        client.refuses(read::<CountCombinationsRequest>(&request), field, cause).await;
        client.refuses(read::<TrackCombinationCountRequest>(&request), field, cause).await;
        client.refuses(read::<ListCombinationsRequest>(&request), field, cause).await;
    }
}

#[tokio::test]
async fn queens() {
    let client = Client::start();
    let faults = [
        (json!({}), "n", "n is 0, but must be 1 to"),
        (json!({ "n": u32::MAX, "unique": true }), "n", "n is 4294967295"),
        (json!({ "n": 8, "placed": [square(0, 8)] }), "placed", "(0,8) is off the 8×8 board"),
        (json!({ "n": 8, "forbidden": [square(8, 0)] }), "forbidden", "(8,0) is off the 8×8 board"),
        (json!({ "n": 8, "placed": [square(1, 1), square(1, 1)] }), "placed", "two queens stand on (1,1)"),
        (json!({ "n": 8, "placed": [square(1, 1), square(1, 5)] }), "placed", "(1,1) and (1,5) attack"),
        (json!({ "n": 8, "placed": [square(1, 1), square(5, 1)] }), "placed", "(1,1) and (5,1) attack"),
        (json!({ "n": 8, "placed": [square(1, 4), square(0, 0), square(4, 1)] }), "placed", "(1,4) and (4,1) attack"),
        (json!({ "n": 8, "placed": [square(2, 3)], "forbidden": [square(2, 3)] }), "placed", "(2,3) stands on a forb"),
        (json!({ "n": 8, "unique": true, "placed": [square(0, 0)] }), "unique", "without placed queens"),
        (json!({ "n": 8, "unique": true, "forbidden": [square(0, 0)] }), "unique", "forbidden squares"),
    ];
    for (request, field, cause) in faults.into_iter().chain(bad_options(json!({ "n": 8 }))) {
        client.refuses(read::<CountSolutionsRequest>(&request), field, cause).await;
        client.refuses(read::<TrackSolutionCountRequest>(&request), field, cause).await;
        client.refuses(read::<ListSolutionsRequest>(&request), field, cause).await;
    }
    client.refuses(message!(CountSolutionsRequest { "n": 29 }), "n", "n is 29, but must be 1 to 28").await;
    client.refuses(message!(TrackSolutionCountRequest { "n": 29 }), "n", "n is 29, but must be 1 to 28").await;
    client.refuses(message!(ListSolutionsRequest { "n": 33 }), "n", "n is 33, but must be 1 to 32").await;
}

#[tokio::test]
async fn klotski_selections() {
    let client = Client::start();
    let groups = [
        ("", "like 169-0u"),
        ("169-0", "like 169-0u"),
        ("169-0u-7472", "like 169-0u"),
        ("203-0x", "types are 0 to 202"),
        ("164-665a", "its patterns are 0 to 664"),
        ("169-0x", "169-0n"),
        ("169-0z", "169-0u"),
    ];
    for (group, cause) in groups {
        client.refuses(DescribeGroupRequest { group: group.into() }, "group", cause).await;
    }
    let faults = [
        (json!({ "type_id": 203 }), "type_id", "no type 203: types are 0 to 202"),
        (json!({ "type_id": 256 }), "type_id", "no type 256"),
        (json!({ "difficulty": { "min_length": 9, "max_length": 8 } }), "difficulty", "9, is above the greatest, 8"),
        (json!({ "difficulty": { "solvable": false, "max_length": 8 } }), "difficulty", "unsolvable"),
    ];
    let groups = groups.map(|(group, cause)| (json!({ "group": group }), "group", cause));
    for (request, field, cause) in faults.into_iter().chain(groups) {
        client.refuses(read::<ListCasesRequest>(&request), field, cause).await;
        client.refuses(read::<CountCasesRequest>(&request), field, cause).await;
    }
    for (request, field, cause) in bad_options(json!({})) {
        client.refuses(read::<ListCasesRequest>(&request), field, cause).await;
    }
    for (request, field, cause) in [
        (json!({ "type_id": 203 }), "type_id", "types are 0 to 202"),
        (json!({ "pattern_id": 0 }), "pattern_id", "give type_id too"),
        (json!({ "type_id": 164, "pattern_id": 665 }), "pattern_id", "its patterns are 0 to 664"),
        (json!({ "type_id": 164, "pattern_id": 65_536 }), "pattern_id", "no pattern 65536"),
    ] {
        client.refuses(read::<ListGroupsRequest>(&request), field, cause).await;
    }
}

#[tokio::test]
async fn klotski_cases_and_goals() {
    let client = Client::start();
    client.refuses(SolveRequest::default(), "start", "give the case").await;
    client.refuses(message!(ExploreRequest { "start": {} }), "start", "give the case").await;
    for cell in [3, 15, 16, 20, u32::MAX] {
        let request = message!(SolveRequest { "start": by_code(CLASSIC), "goal_cell": cell });
        client.refuses(request, "goal_cell", &format!("cannot stand on cell {cell}")).await;
    }
    let cases = vec![by_code(CLASSIC).unwrap(); 5001];
    client.refuses(DescribeCasesRequest { cases }, "cases", "5001 cases are more than the limit of 5000").await;
    client.refuses(ConvertCasesRequest { target: 1, ..Default::default() }, "source", "must be").await;
    client.refuses(ConvertCasesRequest { source: 1, target: 9, ..Default::default() }, "target", "must be").await;
}

/// A later release may know more values. This one must not take them for its default.
#[tokio::test]
async fn unknown_enum_values() {
    let client = Client::start();
    let start = by_code(CLASSIC);
    let options = Some(ListOptions { encoding: 9, ..Default::default() });
    client.refuses(ListCasesRequest { options, ..Default::default() }, "options.encoding", "9").await;
    client.refuses(ListCasesRequest { metric: 9, ..Default::default() }, "metric", "9").await;
    client.refuses(SolveRequest { start: start.clone(), metric: 9, ..Default::default() }, "metric", "9").await;
    client.refuses(ExploreRequest { start, encoding: 9, ..Default::default() }, "encoding", "9").await;
    let pieces = vec![Piece { kind: 9, ..Default::default() }];
    client.refuses(CountCombinationsRequest { pieces, ..Default::default() }, "pieces[0].kind", "must be").await;
}

#[tokio::test]
async fn blokus() {
    let client = Client::start();
    for (request, field, cause) in [
        (json!({}), "rows", "0 rows, but must have 1 to 256"),
        (json!({ "rows": vec![".".repeat(257); 257] }), "rows", "257 rows, but must have 1 to 256"),
        (json!({ "rows": ["...", "..", "..."] }), "rows[1]", "row 1 has 2 cells"),
        (json!({ "rows": ["...", "..."] }), "rows[0]", "must be square and has 2 rows"),
        (json!({ "rows": ["..", ".?"] }), "rows[1]", "'?' in column 1"),
        (json!({ "rows": ["..", "é"] }), "rows[1]", "'é' in column 0"),
        (json!({ "rows": ["..", ".."], "start_cells": [square(0, 2)] }), "start_cells", "(0,2) is off the 2×2 board"),
    ] {
        client.refuses(read::<ValidateBoardRequest>(&request), field, cause).await;
        client.refuses(read::<ListPlacementsRequest>(&request), field, cause).await;
    }
}

#[tokio::test]
async fn safe_squares() {
    let client = Client::start();
    let many = to_api(&Vec::from_iter(squares(1000, 100)));
    let one = [square(1, 2)];
    let crowded = json!({ "rows": 1000, "columns": 1000, "pawns": many, "queens": [square(0, 999)] });
    for (board, field, cause) in [
        (json!(null), "board", "is required"),
        (json!({ "columns": 1 }), "board.rows", "0 rows, but must have 1 to 32768"),
        (json!({ "rows": 32_769, "columns": 1 }), "board.rows", "32769 rows, but must have 1 to 32768"),
        (json!({ "rows": 1 }), "board.columns", "0 columns"),
        (json!({ "rows": 1, "columns": 32_769 }), "board.columns", "32769 columns, but must have 1 to 32768"),
        (crowded, "board", "100001 pieces, but at most 100000"),
        (json!({ "rows": 1, "columns": 3, "queens": one }), "board.queens", "(1,2) is off the 1×3 board"),
        (json!({ "rows": 3, "columns": 2, "rooks": one }), "board.rooks", "(1,2) is off the 3×2 board"),
        (
            json!({ "rows": 3, "columns": 3, "rooks": one, "bishops": one }),
            "board.bishops",
            "two pieces stand on (1,2)",
        ),
        (
            json!({ "rows": 1000, "columns": 1000, "rooks": many, "bishops": [square(0, 999)] }),
            "board",
            "100001 pieces",
        ),
        (json!({ "rows": 3, "columns": 2, "knights": one }), "board.knights", "(1,2) is off the 3×2 board"),
        (json!({ "rows": 3, "columns": 3, "queens": one, "pawns": one }), "board.pawns", "two pieces stand on (1,2)"),
    ] {
        client.refuses(message!(CountSafeSquaresRequest { "board": board }), field, cause).await;
        client.refuses(message!(MarkBoardRequest { "board": board }), field, cause).await;
    }
}
