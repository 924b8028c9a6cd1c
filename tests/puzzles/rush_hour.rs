//! Rush Hour through the API. The catalogue's shards, limits and tokens are also tested in `lists.rs`.

use puzzled::{
    Job,
    api::{self, ListRushHourRequest, Shard, SolveRushHourRequest},
    rush_hour::{Board, Catalogue},
};
use sha2::{Digest, Sha256};
use tonic::Code;

use crate::{
    big_list::{List, options},
    client::{Client, message},
    levels::levels,
};

/// The hardest puzzle of Fogleman's database.
const HARDEST: &str = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM";
/// The largest cluster that his enumerator's comments name, with 541,934 positions.
const LARGEST: &str = "BBoCoooDoCEEoDAAFGHoIIFGHoJKKoLLJooo";

fn solve(board: &str) -> SolveRushHourRequest {
    SolveRushHourRequest { board: board.into(), with_positions: true }
}

fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// The digest is that of the sorted lines of Fogleman's enumerator.
#[tokio::test]
async fn the_catalogue_of_side_5_has_the_published_digest_whole_and_as_shards() {
    let client = Client::start();
    let lines = async |shard| {
        let options = Some(api::ListOptions { shard, ..Default::default() });
        let puzzles = client.list(ListRushHourRequest { side: Some(5), options, ..Default::default() }).await.puzzles;
        Vec::from_iter(puzzles.iter().map(|it| format!("{:02} {} {}\n", it.moves, it.board, it.positions)))
    };
    let mut whole = lines(None).await;
    let mut joined = Vec::new();
    for index in 0..7 {
        let shard = lines(Some(Shard { index, count: 7 })).await;
        assert!((200..300).contains(&shard.len()), "shard {index} of 7 has {} of 1,730 puzzles", shard.len());
        joined.extend(shard);
    }
    assert_eq!(joined, whole);
    whole.sort();
    assert_eq!(sha256(whole.concat()), "f9a2bd7c1c22693428775df27acb6772ae1f59ee3f72bdca13c3929963dc131d");
}

/// Users keep tokens and shards. If this fails, the fault is in the change, not in these strings.
#[tokio::test]
async fn the_order_and_the_cursors_never_change() {
    let client = Client::start();
    for (side, walls, count, digest, token) in [
        (4, 0, 2, "c6a71648fc11ac3b", "AWgVbj8DBRTHhyMrEG5u3cpSAAAAAADANgEAAAAAAAAAAAAAAAAAAADVen3G"),
        (5, 1, 50, "9d918db5d765b319", "AflUQQUYF1BJz7ulZdyJWT3aAgAAAAAAQYYAAAAAAAAAAAAAAAAAAACzxhaC"),
        (6, 0, 10_000, "80cb19b3c657c843", "AWnn-zdBhOnZkKz8LrqtcUkiRlAAAACAvSQAAAAAAAAAAAAAAAAAAADoSC4a"),
        (6, 2, 200_000, "a018ef44bf5edcb1", "ARQTSuXNbjjv1vhio76vl-jiwEwbAADACZoGAAAAAAAAAAAAAAAAAAC_eDN4"),
    ] {
        let list = List::RushHour(ListRushHourRequest { side: Some(side), walls, ..Default::default() });
        let shard = Some(Shard { index: 1, count });
        let records = list.read(&client, options(shard, "", None)).await.records;
        assert_eq!(&sha256(&records)[..16], digest);
        assert_eq!(list.read(&client, options(shard, token, None)).await.records, records[3 * list.width()..]);
    }
}

#[test]
fn every_vector_width_gives_the_same_answers() {
    let catalogue = Catalogue::new(5, 0).unwrap();
    let board: Board = HARDEST.parse().unwrap();
    let expected = (catalogue.list().whole(), board.solve());
    for level in levels() {
        let answers = (catalogue.clone().with_level(level).list().whole(), board.clone().with_level(level).solve());
        assert!(answers == expected, "{level:?}");
    }
}

#[tokio::test]
async fn a_solution_has_labels_distances_and_paths() {
    let client = Client::start();
    let expected = message!(api::SolveRushHourResponse {
        "solvable": true, "length": 2, "positions": 7,
        "moves": [
            { "label": "z", "distance": -2, "path": [{"row": 2, "column": 3}, {"row": 1, "column": 3}, {"column": 3}] },
            { "label": "A", "distance": 1, "path": [{"row": 2, "column": 1}, {"row": 2, "column": 2}] },
        ]
    });
    assert_eq!(client.ask(solve("..../..../.AAz/...z")).await, expected);
    assert_eq!(client.ask(solve("..../..../AA.x/....")).await, message!(api::SolveRushHourResponse { "positions": 2 }));
    let solved = SolveRushHourRequest { with_positions: false, ..solve("..../..../..AA/....") };
    assert_eq!(client.ask(solved).await, message!(api::SolveRushHourResponse { "solvable": true, "length": 0 }));
}

#[tokio::test]
async fn a_large_search_takes_more_memory_if_the_worker_has_it() {
    let answer = Client::start().ask(solve(LARGEST)).await;
    assert_eq!((answer.length, answer.positions), (Some(15), Some(541_934)));

    let small = Client::with(|settings| settings.limits.buffer_mib = 16);
    let status = small.send(solve(LARGEST)).await.unwrap_err();
    assert!(status.code() == Code::FailedPrecondition && status.message().contains("buffer_mib"), "{status}");
    assert_eq!(small.ask(solve(HARDEST)).await.length, Some(60));
}

#[tokio::test]
async fn bad_requests_name_their_field() {
    let client = Client::start();
    client.refuses(solve("AAoo/oBoo/oooo/oooo"), "board", "car B has only the cell (1,1)").await;
    client.refuses(solve(&" ".repeat(4097)), "board", "4096").await;
    for (request, field, cause) in [
        (message!(ListRushHourRequest { "side": 0 }), "side", "4 to 6, not 0"),
        (message!(ListRushHourRequest { "side": 7 }), "side", "4 to 6, not 7"),
        (message!(ListRushHourRequest { "walls": 3 }), "walls", "up to 2 walls"),
        (message!(ListRushHourRequest { "min_moves": 9, "max_moves": 8 }), "min_moves", "more than the maximum"),
        (message!(ListRushHourRequest { "options": { "sample": 1 } }), "options.sample", "no samples"),
    ] {
        client.refuses(request, field, cause).await;
    }
}
