//! Sliding blocks through the API. `tests/library/sliding.rs` has the tests of the search itself.

use arrow_array::{
    cast::AsArray,
    types::{UInt8Type, UInt32Type},
};
use fastrand::Rng;
use puzzled::api::{self, batch_answer::Response, batch_item::Request, sliding_puzzle::Form, *};
use tonic::Streaming;

use crate::{
    batch::replies,
    client::{Client, arrow_reader, assert_entry_invalid, assert_limited, from_api, message, to_api},
    reference::{
        klotski::METRICS,
        sliding::{Puzzle, anonymous, label},
    },
};

const EIGHT: &str = "123/456/780";

fn text(text: &str) -> Option<SlidingPuzzle> {
    Some(SlidingPuzzle { form: Some(Form::Text(text.into())), ..Default::default() })
}

fn exploration(puzzle: &str) -> Option<Exploration> {
    Some(Exploration { puzzle: text(puzzle), ..Default::default() })
}

fn board(puzzle: &Puzzle) -> Option<SlidingPuzzle> {
    let block = |block: usize| SlidingBlock {
        label: label(block),
        cells: to_api(&puzzle.cells(block, puzzle.start[block]).collect::<Vec<_>>()).into_iter().rev().collect(),
        goal: puzzle.goal.iter().find(|goal| goal.0 == block).map(|goal| to_api(&[goal.1])[0]),
        ..Default::default()
    };
    let board = SlidingBoard {
        rows: puzzle.rows as u32,
        columns: puzzle.columns as u32,
        blocks: (0..puzzle.start.len()).map(block).collect(),
        walls: to_api(&puzzle.walls),
        gates: to_api(&puzzle.gates),
    };
    Some(SlidingPuzzle { form: Some(Form::Board(board)), along_axis: puzzle.along_axis, by_shape: puzzle.by_shape })
}

async fn last<R>(mut responses: Streaming<R>) -> R {
    let mut last = None;
    while let Some(response) = responses.message().await.unwrap() {
        last = Some(response);
    }
    last.unwrap()
}

#[tokio::test]
async fn every_method_agrees_with_the_obvious_search() {
    let client = Client::start();
    let mut rng = Rng::with_seed(766);
    let mut moves = 0;
    for index in (0..3).cycle().take(60) {
        let obvious = Puzzle::random(&mut rng, 3, 4, 3);
        let (levels, true) = obvious.levels(vec![obvious.start.clone()], METRICS[index], 2000) else { continue };
        let (puzzle, metric) = (board(&obvious), index as i32 + 1);

        let solve = SolveSlidingRequest { puzzle: puzzle.clone(), metric };
        let solution = client.ask(solve.clone()).await;
        let length = levels.iter().position(|level| level.iter().any(|position| obvious.is_solved(position)));
        assert_eq!((solution.solvable, solution.length), (length.is_some(), length.map(|length| length as u32)));
        if solution.solvable {
            let block = |moved: &SlidingMove| (0..).find(|&block| label(block) == moved.label).unwrap();
            obvious.replay(
                METRICS[index],
                solution.moves.iter().map(|moved| (block(moved), moved.path.iter().map(from_api).collect())),
            );
            moves += solution.moves.len();
        }
        let tracked = last(client.ask(TrackSlidingSolutionRequest { puzzle: puzzle.clone(), metric }).await).await;
        assert_eq!(tracked.answer.unwrap(), solution);

        let exploration = Some(Exploration { puzzle, metric, ..Default::default() });
        let count = CountPositionsRequest { exploration: exploration.clone() };
        let counted = client.ask(count.clone()).await;
        let distances =
            (0..).zip(&levels).map(|(distance, level)| DistanceCount { distance, count: level.len() as u64 });
        assert_eq!(
            counted,
            CountPositionsResponse { count: levels.concat().len() as u64, distances: distances.collect() }
        );
        let tracked = last(client.ask(TrackPositionCountRequest { exploration: exploration.clone() }).await).await;
        let progress = tracked.progress.unwrap();
        assert_eq!((progress.depth as usize + 1, progress.positions), (levels.len(), counted.count));
        assert_eq!(tracked.answer.unwrap(), counted);

        let listed = client.list(ListPositionsRequest { exploration, ..Default::default() }).await;
        assert_eq!(listed.labels, (0..obvious.start.len()).map(label).collect::<Vec<_>>());
        assert_eq!(listed.positions.len() as u64, counted.count);
        let kinds = obvious.kinds();
        for SlidingPosition { distance, blocks } in &listed.positions {
            let position = anonymous(&kinds, &blocks.iter().map(from_api).collect());
            assert!(levels[*distance as usize].iter().any(|other| anonymous(&kinds, other) == position));
        }

        let answers = replies(&client, [Request::SolveSliding(solve), Request::CountPositions(count)]).await;
        assert_eq!(answers, [Response::SolveSliding(solution), Response::CountPositions(counted)]);
    }
    assert!(moves > 50, "{moves}");
}

#[tokio::test]
async fn every_encoding_has_the_same_positions_on_any_threads() {
    let request = |encoding: Encoding, limit| ListPositionsRequest {
        exploration: exploration(EIGHT),
        limit,
        encoding: encoding.into(),
    };
    let client = Client::with_threads(4);
    let packed = Client::with_threads(1).list(request(Encoding::Packed, None)).await;
    assert_eq!(packed.packed_positions.len(), 181_440 * 16);
    let distances = packed.packed_distances.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    let expected: Vec<_> = distances.zip(packed.packed_positions.chunks(16).map(Vec::from)).collect();

    for limit in [Some(0), Some(1), Some(50_000), Some(181_440), None] {
        let readable = client.list(request(Encoding::Readable, limit)).await;
        let records = assert_limited(readable.progress.as_ref().unwrap(), limit, expected.len());
        let bytes =
            |blocks: &[api::Square]| blocks.iter().flat_map(|first| [first.row as u8, first.column as u8]).collect();
        assert!(
            readable
                .positions
                .iter()
                .map(|position| (position.distance, bytes(&position.blocks)))
                .eq(expected[..records].iter().cloned())
        );
    }

    let mut rows = Vec::new();
    let read = async |page: ListPositionsResponse| {
        let reader = arrow_reader(&page.arrow.unwrap());
        assert!(
            reader.schema().fields().iter().map(|field| field.name()).take(3).eq(["distance", "1_row", "1_column"])
        );
        for batch in reader.map(Result::unwrap) {
            let byte = |column: usize, row| batch.column(column).as_primitive::<UInt8Type>().value(row);
            let distances = batch.column(0).as_primitive::<UInt32Type>().values().iter().enumerate();
            rows.extend(
                distances.map(|(row, &distance)| (distance, (1..=16).map(|column| byte(column, row)).collect())),
            );
        }
    };
    client.each_page(request(Encoding::Arrow, None), read).await;
    assert!(rows == expected);
}

#[tokio::test]
async fn a_batch_refuses_a_large_search_and_goes_on() {
    let count = |puzzle| Request::CountPositions(CountPositionsRequest { exploration: exploration(puzzle) });
    let solve = Request::SolveSliding(SolveSlidingRequest { puzzle: text("21345/67890"), metric: 0 });
    let answers = replies(&Client::start(), [count("12345/67890"), solve, count(EIGHT)]).await;
    let [Response::Error(first), Response::Error(second), Response::CountPositions(third)] = &answers[..] else {
        panic!("{answers:?}")
    };
    assert_entry_invalid(first, "exploration", "up to 1000000 positions, but this has more; call TrackPositionCount");
    assert_entry_invalid(second, "puzzle", "call TrackSlidingSolution");
    assert_eq!(third.count, 181_440);
}

#[tokio::test]
async fn a_bad_request_names_its_field() {
    let client = Client::start();
    let solve = |puzzle, metric| TrackSlidingSolutionRequest { puzzle, metric };
    client.refuses(solve(None, 0), "puzzle", "as text or as a board").await;
    client.refuses(solve(text("A."), 0), "puzzle", "there is no goal").await;
    client.refuses(solve(text("A.\n\n.B"), 0), "puzzle.text", "'B' at (0,1) names no block").await;
    client.refuses(solve(text(EIGHT), 9), "metric", "9").await;
    let list = |exploration, encoding| ListPositionsRequest { exploration, limit: None, encoding };
    let keeping = |keep| Some(Exploration { keep, ..exploration("A.").unwrap() });
    client.refuses(list(None, 0), "exploration.puzzle", "as text or as a board").await;
    client.refuses(list(keeping(Keep::Hardest.into()), 0), "exploration.puzzle", "there is no goal").await;
    client.refuses(list(keeping(7), 0), "exploration.keep", "7").await;
    client.refuses(list(keeping(0), 8), "encoding", "8").await;

    let valid = message!(SlidingBoard { "rows": 1, "columns": 3, "gates": [{ "column": 2 }], "blocks": [
        { "label": "a", "cells": [{}], "goal": { "column": 1 } }, { "label": "b", "cells": [{ "column": 1 }] },
    ] });
    type Spoil = fn(&mut SlidingBoard);
    let spoilers: [(Spoil, &str, &str); _] = [
        (|board| board.rows = 0, "", "0 rows and 3 columns"),
        (|board| board.blocks[1].label.clear(), "", "must have 1 to 64 bytes"),
        (|board| board.blocks[1].cells.clear(), "", "block 'b' has no cells"),
        (|board| board.blocks[1].cells[0].row = u32::MAX, "", "block 'b' is off the board at (4294967295,1)"),
        (|board| board.blocks[1].cells[0].column = 2, "", "block 'b' is on the gate at (0,2)"),
        (|board| board.blocks[1].goal = board.blocks[0].goal, "", "the goal of block 'b' and the goal of block 'a'"),
        (|board| board.walls = board.gates.clone(), "", "a gate and a wall are both on (0,2)"),
        (|board| board.blocks[1].axis = 4, ".blocks[1].axis", "4"),
        (
            |board| {
                (0..2)
                    .for_each(|index| (board.blocks[index].kind, board.blocks[index].axis) = ("k".into(), index as i32))
            },
            "",
            "'a' and 'b' are of one kind",
        ),
    ];
    for (spoil, field, cause) in spoilers {
        let mut board = valid.clone();
        spoil(&mut board);
        let puzzle = Some(SlidingPuzzle { form: Some(Form::Board(board)), ..Default::default() });
        client.refuses(SolveSlidingRequest { puzzle, metric: 0 }, &format!("puzzle.board{field}"), cause).await;
    }
}
