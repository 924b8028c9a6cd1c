//! Cases as lists of blocks, and solutions replayed by label and path on the caller's own board.

use fastrand::Rng;
use puzzled::api::{self, BlockMove, BlockShape, CaseBlock, SolveRequest, case::Notation};
use serde_json::json;

use super::{CLASSIC, by_code, case, metric_number, random_case, text};
use crate::{
    client::{Client, message, to_api},
    reference::klotski::{Block, Case, Labelled, METRICS, Metric},
};

/// The case in one of the ways that have different labels, and the board that its author has in mind.
pub fn in_any_labels(case: &Case, rng: &mut Rng) -> (Option<api::Case>, Labelled) {
    let mut board = Labelled::lettered(case);
    let notation = match rng.u8(..3) {
        0 => Notation::CommonCode(text(case.code())),
        1 => {
            board.0.iter_mut().for_each(|(_, label)| label.make_ascii_lowercase());
            Notation::Grid(case.drawing().to_lowercase())
        }
        _ => {
            rng.shuffle(&mut board.0);
            board.0.iter_mut().for_each(|(_, id)| *id = format!("块 \"{}\"\n", rng.u8(..20)));
            let block = |(Block { corner, shape }, id): &(Block, String)| {
                use BlockShape::*;
                let shape = [Horizontal, Vertical, Single, Big][*shape as usize - 1];
                CaseBlock { id: id.clone(), shape: shape.into(), position: to_api(&[*corner]).pop() }
            };
            Notation::BlockList(api::BlockList { blocks: board.0.iter().map(block).collect() })
        }
    };
    (Some(api::Case { notation: Some(notation) }), board)
}

pub fn play(board: &mut Labelled, one: &BlockMove, metric: Metric) {
    let ends = [one.source, one.target].map(|end| end.map(|square| 4 * square.row + square.column));
    assert_eq!(ends, [one.path.first().copied(), one.path.last().copied()]);
    board.play(&one.label, &one.path, metric);
}

#[tokio::test]
async fn labels_and_paths_lead_to_the_goal_on_the_callers_board() {
    let client = Client::start();
    let mut rng = Rng::with_seed(22);
    let mut moves = 0;
    for (round, metric) in METRICS.repeat(60).into_iter().enumerate() {
        let case = if round < 18 { case(CLASSIC) } else { random_case(&mut rng) };
        let (start, mut board) = in_any_labels(&case, &mut rng);
        let request = SolveRequest { start, metric: metric_number(metric), ..Default::default() };
        let solution = client.ask(request.clone()).await;
        assert_eq!(solution.cases, client.ask(SolveRequest { start: by_code(case.code()), ..request }).await.cases);
        solution.moves.iter().for_each(|one| play(&mut board, one, metric));
        assert_eq!(board.case().is_solved(), solution.solvable);
        moves += solution.moves.len();
    }
    assert!(moves > 2000, "only {moves} moves were replayed");
}

#[tokio::test]
async fn a_bad_list_of_blocks_is_refused_with_the_block_at_fault() {
    let client = Client::start();
    let at = |shape: &str, row: u32, column: u32| json!({ "shape": format!("BLOCK_SHAPE_{shape}"), "position": { "row": row, "column": column } });
    let long_id = json!({ "id": "é".repeat(33), "shape": "BLOCK_SHAPE_SINGLE", "position": { "row": 4 } });
    let singles = |count| Vec::from_iter((0..count).map(|cell| at("SINGLE", cell / 4 % 5, cell % 4)));
    let faults = [
        (vec![], "", "one 2×2 block, but this has 0"),
        (vec![at("BIG", 0, 0), at("BIG", 2, 0)], "", "one 2×2 block, but this has 2"),
        (vec![at("BIG", 0, 3)], "[0].position", "a 2×2 at (0,3) leaves the board"),
        (vec![at("BIG", 0, 0), at("SINGLE", 0, 6)], "[1].position", "leaves the board"),
        (vec![at("BIG", 0, 0), at("SINGLE", u32::MAX, 0)], "[1].position", "leaves the board"),
        (vec![at("BIG", 0, 0), at("VERTICAL", 1, 1)], "[1].position", "at (1,1) overlaps"),
        (vec![at("BIG", 0, 0), at("UNSPECIFIED", 3, 0)], "[1].shape", "must be horizontal"),
        (vec![json!({ "shape": "BLOCK_SHAPE_BIG" })], "[0].position", "top-left square"),
        (vec![at("BIG", 0, 0), long_id], "[1].id", "66 bytes, but the limit is 64"),
        (singles(1000), "[20].position", "overlaps"),
    ];
    for (blocks, part, cause) in faults {
        let request = message!(SolveRequest { "start": { "block_list": { "blocks": blocks } } });
        client.refuses(request, &format!("start.block_list.blocks{part}"), cause).await;
    }
}
