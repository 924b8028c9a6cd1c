//! Whole games of Blokus through the API. `tests/library/blokus_games.rs` has the tests of the rules.

use arrow_array::{
    cast::AsArray,
    types::{Int64Type, UInt8Type, UInt32Type},
};
use puzzled::api::{batch_answer::Response, batch_item::Request, *};
use serde_json::{Value, json};

use crate::{
    batch::replies,
    client::{Client, arrow_reader, assert_entry_invalid, message},
    reference::blokus::{DUO_GAME, SET_UPS},
};

fn duo() -> Value {
    json!({ "variant": "BLOKUS_VARIANT_DUO" })
}

fn games(encoding: Encoding, options: ListOptions) -> ListGamesRequest {
    let options = ListOptions { encoding: encoding.into(), ..options };
    message!(ListGamesRequest { "game": duo(), "seed": 7, "count": 3000, "options": options })
}

#[tokio::test]
async fn a_review_gives_the_position_or_the_first_illegal_move() {
    let client = Client::start();
    let end = client.ask(message!(ReviewGameRequest { "game": { "record": DUO_GAME } })).await;
    let state = end.state.unwrap();
    assert!(end.valid && state.over && state.to_play.is_none() && state.scores == [55, 59]);
    assert_eq!((end.pieces[0].laid.len(), end.pieces[0].left.len(), &*end.rows[0]), (14, 7, ".11..11.111122"));
    let colours = client.ask(ValidateColoursRequest { rows: end.rows, start_cells: Vec::new() }).await;
    assert!(colours.valid && colours.scores == [55, 59] && colours.colours[1].pieces.len() == 14);

    let game = json!({
        "custom": { "side": 5, "start_cells": [{}, { "row": 4, "column": 4 }] },
        "setup": [{ "colour": 1, "cells": [{ "row": 2, "column": 2 }] }],
        "turn": 1,
        "moves": [{ "cells": [{ "row": 3, "column": 3 }, { "row": 3, "column": 4 }] }, { "number": 0 }, { "cells": [{ "row": 1, "column": 1 }, { "row": 1, "column": 2 }, { "row": 1, "column": 3 }] }],
    });
    let spoiled = client.ask(message!(ReviewGameRequest { "game": game })).await;
    let illegal = spoiled.illegal_move.unwrap();
    assert_eq!((spoiled.valid, illegal.move_number, illegal.rule()), (false, 3, MoveRule::SharesEdge));
    assert_eq!(illegal.message, "move 3 is illegal: it shares an edge with its own colour: c4");
    assert_eq!((illegal.cells, spoiled.state.unwrap().to_play), (vec![Square { row: 1, column: 2 }], Some(1)));
    assert_eq!(spoiled.rows, ["1....", ".....", "..2..", "...22", "....."]);
    client.refuses(message!(FindLegalMovesRequest { "game": game }), "game", "move 3 is illegal").await;
}

#[tokio::test]
async fn a_batch_steps_many_games_and_every_form_has_the_same_moves() {
    let client = Client::start();
    let played =
        client.list(games(Encoding::Readable, ListOptions { limit: Some(12), ..Default::default() })).await.games;
    let start = client.ask(message!(FindLegalMovesRequest { "game": duo(), "form": "MOVE_FORM_NUMBERS" })).await;
    let mut running: Vec<_> = played.iter().map(|game| (game, start.state.clone().unwrap())).collect();
    let mut turn = 0;
    while !running.is_empty() {
        let step = |(game, state): &(&RandomGame, BlokusState)| {
            assert_eq!(state.to_play, Some(game.colours[turn]));
            let start = Some(blokus_game::Start::Position(state.position.clone()));
            let next = BlokusMove { number: Some(game.moves[turn]), ..Default::default() };
            [MoveForm::Numbers, MoveForm::Mask, MoveForm::Cells, MoveForm::Count].map(|form| {
                let game = Some(BlokusGame { start: start.clone(), ..Default::default() });
                Request::PlayMove(PlayMoveRequest { game, r#move: Some(next.clone()), form: form.into() })
            })
        };
        let answers = replies(&client, running.iter().flat_map(step)).await;
        turn += 1;
        for ((game, state), answers) in running.iter_mut().zip(answers.as_chunks::<4>().0) {
            let [numbers, mask, cells, count] = answers.clone().map(|answer| {
                let Response::PlayMove(answer) = answer else { panic!("{answer:?}") };
                *state = answer.state.unwrap();
                answer.legal_moves.unwrap()
            });
            assert!(
                (0..13_729)
                    .filter(|&bit| mask.mask[bit as usize / 8] >> (bit % 8) & 1 == 1)
                    .eq(numbers.numbers.clone())
            );
            assert_eq!([cells.placements.len(), count.count as usize], [numbers.numbers.len(); 2]);
            assert!(
                game.moves
                    .get(turn)
                    .map_or(state.over && state.scores == game.scores, |next| numbers.numbers.contains(next))
            );
        }
        running.retain(|(_, state)| !state.over);
    }
}

#[tokio::test]
async fn games_are_the_same_in_every_encoding_shard_and_resumption() {
    let client = Client::with_threads(3);
    let all = Client::with_threads(1).list(games(Encoding::Readable, Default::default())).await.games;
    assert!(all.iter().map(|game| game.index).eq(0..3000));
    let reviewed = client.ask(message!(ReviewGameRequest { "game": { "record": all[2999].record } })).await;
    assert_eq!(reviewed.state.unwrap().scores, all[2999].scores);

    let mut packed = Vec::new();
    for index in 0..3 {
        let shard = ListOptions { shard: Some(Shard { index, count: 3 }), ..Default::default() };
        let first = client.list(games(Encoding::Packed, ListOptions { limit: Some(77), ..shard.clone() })).await;
        let resume_token = first.progress.unwrap().resume_token;
        let rest = client.list(games(Encoding::Packed, ListOptions { resume_token, ..shard })).await;
        packed.extend([first.packed_games, rest.packed_games].concat());
    }
    let pack = |game: &RandomGame| {
        let moves = game.moves.iter().zip(&game.colours).map(|(number, colour)| number | colour << 24);
        let moves = moves.chain(std::iter::repeat(u32::MAX)).take(42).flat_map(u32::to_le_bytes);
        game.index
            .to_le_bytes()
            .into_iter()
            .chain(game.scores.iter().map(|&score| score as u8))
            .chain(moves)
            .collect::<Vec<_>>()
    };
    assert!(packed == all.iter().flat_map(pack).collect::<Vec<_>>());

    let mut expected = all.iter();
    let read = async |page: ListGamesResponse| {
        for batch in arrow_reader(&page.arrow.unwrap()) {
            let batch = batch.unwrap();
            for (row, game) in (0..batch.num_rows()).zip(&mut expected) {
                let list = |name: &str| batch[name].as_list::<i32>().value(row);
                assert_eq!(batch["game"].as_primitive::<Int64Type>().value(row) as u64, game.index);
                assert_eq!(list("moves").as_primitive::<UInt32Type>().values(), &game.moves);
                assert!(
                    list("colours")
                        .as_primitive::<UInt8Type>()
                        .values()
                        .iter()
                        .map(|&colour| u32::from(colour))
                        .eq(game.colours.clone())
                );
                assert_eq!(u32::from(batch["score_1"].as_primitive::<UInt8Type>().value(row)), game.scores[1]);
            }
        }
    };
    client.each_page(games(Encoding::Arrow, Default::default()), read).await;
    assert_eq!(expected.len(), 0);
}

#[tokio::test]
async fn a_batch_counts_up_to_three_turns() {
    let (record, published) = SET_UPS[1];
    let count = |depth| {
        Request::CountSequences(message!(CountSequencesRequest { "game": { "record": record }, "depth": depth }))
    };
    let answers = replies(&Client::start(), [count(3), count(4)]).await;
    let [Response::CountSequences(answer), Response::Error(error)] = &answers[..] else { panic!("{answers:?}") };
    assert_eq!(answer.count, published);
    assert_entry_invalid(error, "depth", "call TrackSequenceCount");
}

#[tokio::test]
async fn a_bad_request_names_its_field() {
    let client = Client::start();
    let with = |field: &str, value: Value| {
        let mut game = duo();
        game[field] = value;
        game
    };
    let bad_games = [
        (json!({}), "game", "give a variant"),
        (json!({ "variant": 0 }), "game.variant", "Classic or Duo"),
        (json!({ "record": "(;GM[Nexos])" }), "game.record", "GM[Nexos]"),
        (json!({ "position": "AQ4C" }), "game.position", "damaged"),
        (json!({ "custom": { "side": 33, "start_cells": [{}] } }), "game.custom", "must be 1 to 32"),
        (json!({ "custom": { "side": 3 } }), "game.custom", "0 start cells"),
        (json!({ "custom": { "side": 3, "start_cells": [{ "row": 3 }] } }), "game.custom", "(3,0) is off"),
        (with("turn", json!(2)), "game.turn", "no colour 2"),
        (with("setup", json!([{ "number": 0 }])), "game.setup[0].colour", "give the colour"),
        (with("moves", json!([{}])), "game.moves[0]", "either its cells or its number"),
        (with("moves", json!([{ "number": 13_729 }])), "game.moves[0].number", "0 to 13728"),
        (with("moves", json!([{ "number": 0, "colour": 2 }])), "game.moves[0].colour", "no colour 2"),
        (with("moves", json!(vec![json!({}); 1001])), "game.moves", "limit of 1000"),
    ];
    for (game, field, cause) in bad_games {
        client.refuses(message!(ReviewGameRequest { "game": game }), field, cause).await;
    }
    client
        .refuses(message!(PlayMoveRequest { "game": duo(), "move": { "number": 0 } }), "move", "must cover e10")
        .await;
    client.refuses(message!(TrackSequenceCountRequest { "game": duo(), "depth": 11 }), "depth", "at most 10").await;
    client
        .refuses(
            games(Encoding::Packed, ListOptions { sample: Some(1), ..Default::default() }),
            "options.sample",
            "random",
        )
        .await;
    client.refuses(message!(ValidateColoursRequest { "rows": ["1.", "5."] }), "rows", "'5' is no cell, at (1,0)").await;
    client
        .refuses(
            message!(ValidateColoursRequest { "rows": ["1.", ".2"], "start_cells": [{}] }),
            "start_cells",
            "colours 1 to 2",
        )
        .await;
}
