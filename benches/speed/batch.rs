//! Small items through `RunBatch`, against a unary call for each.

use puzzled::api;

use crate::{
    common::{
        Sample,
        client::Client,
        inputs::{CLASSIC, ChessBoard, api_case, blokus_rows, pieces},
        questions::{Question, ask, ask_all},
    },
    on_new_worker,
    row::Row,
};

pub fn rows() -> Vec<Row> {
    let unary = || time(10_000, |client, questions| questions.iter().map(|question| ask(client, question)).collect());
    let name = "A million small items through `RunBatch`, each";
    vec![Row::against("one unary call after another", unary).line(name, 30.0, || time(1_000_000, ask_all))]
}

/// One small question of each puzzle.
fn mix() -> [Question; 5] {
    [
        Question::CountCombinations(api::CountCombinationsRequest {
            pieces: pieces(8, ["Qg4", "Bd6"]).1,
            ..Default::default()
        }),
        Question::CountSolutions(api::CountSolutionsRequest { n: 6, ..Default::default() }),
        Question::DescribeCases(api::DescribeCasesRequest { cases: vec![api_case(CLASSIC)] }),
        Question::ValidateBoard(api::ValidateBoardRequest { rows: blokus_rows(8, 3), start_cells: Vec::new() }),
        Question::CountSafeSquares(api::CountSafeSquaresRequest { board: ChessBoard::random(8, 8, 6).message() }),
    ]
}

/// The time includes the client's encoding and decoding. The answer is the mean over the rounds of the mix.
fn time(items: usize, send: fn(&Client, Vec<Question>) -> Vec<u64>) -> Sample {
    let mix = mix();
    let rounds = (items / mix.len()) as u64;
    let questions = mix.iter().cycle().take(items).cloned().collect();
    on_new_worker(&[], |client| {
        send(client, mix.to_vec());
        Sample::of(|| send(client, questions).iter().sum::<u64>() / rounds).per(items)
    })
}
