//! `HintCases` against `Hint`, which `hint.rs` holds to the obvious search.

use arrow_array::{
    Array, RecordBatch,
    cast::AsArray,
    types::{Int64Type, UInt8Type},
};
use fastrand::Rng;
use prost::Message;
use puzzled::api::{HintCasesRequest, HintCasesResponse, HintRequest};

use super::{CLASSIC, HARDEST, by_code, metric_number, random_crowded_case};
use crate::{
    client::{Client, arrow_reader},
    reference::klotski::METRICS,
};

/// No case has more best moves, or longer paths in all. It was found by taking the hint of every case.
const WIDEST: u64 = 0x5_0000_3C3C;
const SOLVED: u64 = 0xD_0000_0000;

/// The length left, and each move's label and path.
type Hint = (Option<u8>, Vec<(String, Vec<u8>)>);

fn request(codes: &[u64], metric: i32, as_arrow: bool) -> HintCasesRequest {
    HintCasesRequest { packed_cases: codes.iter().flat_map(|code| code.to_le_bytes()).collect(), metric, as_arrow }
}

async fn one_by_one(client: &Client, codes: &[u64], metric: i32) -> Vec<Hint> {
    let mut hints = Vec::new();
    for &code in codes {
        let hint = client.ask(HintRequest { start: by_code(code), metric, target: None }).await;
        let moves = hint.moves.into_iter().map(|one| (one.label, one.path.iter().map(|&cell| cell as u8).collect()));
        hints.push((hint.length.map(|length| length as u8), moves.collect()));
    }
    hints
}

fn unpack(response: &HintCasesResponse) -> Vec<Hint> {
    let mut cells = response.packed_paths.iter().copied();
    let mut moves = response.packed_moves.as_chunks().0.iter().map(|&[label, source, target, len]| {
        let path: Vec<_> = cells.by_ref().take(len.into()).collect();
        assert_eq!((path.first(), path.last()), (Some(&source), Some(&target)));
        (char::from(label).to_string(), path)
    });
    let hints = response.packed_lengths.iter().zip(&response.packed_move_counts);
    let hint = |(&length, &count): (&u8, &u8)| {
        (Some(length).filter(|&length| length != 255), moves.by_ref().take(count.into()).collect())
    };
    let hints = hints.map(hint).collect();
    assert!(moves.next().is_none() && cells.next().is_none());
    hints
}

fn rows(batch: &RecordBatch) -> Vec<Hint> {
    let lengths = batch["length"].as_primitive::<UInt8Type>();
    let moves = batch["moves"].as_list::<i32>().iter().map(|moves| {
        let moves = moves.unwrap();
        let moves = moves.as_struct();
        let one = |row| {
            let path = moves["path"].as_list::<i32>().value(row).as_primitive::<UInt8Type>().values().to_vec();
            let ends = ["source", "target"].map(|name| moves[name].as_primitive::<UInt8Type>().value(row));
            assert_eq!(ends, [path[0], path[path.len() - 1]]);
            (moves["label"].as_string::<i32>().value(row).to_string(), path)
        };
        (0..moves.len()).map(one).collect()
    });
    lengths.iter().zip(moves).collect()
}

#[tokio::test]
async fn many_hints_at_once_are_those_of_one_call_each_in_both_encodings() {
    let client = Client::start();
    let mut rng = Rng::with_seed(26);
    for metric in METRICS.map(metric_number) {
        let mut codes = vec![CLASSIC, SOLVED, WIDEST, HARDEST, CLASSIC];
        codes.extend((0..150).map(|_| random_crowded_case(&mut rng).code()));
        let packed = client.ask(request(&codes, metric, false)).await;
        let expected = one_by_one(&client, &codes, metric).await;
        assert!(expected[1] == (Some(0), Vec::new()) && expected.contains(&(None, Vec::new())));
        assert_eq!(unpack(&packed), expected);

        let arrow = client.ask(request(&codes, metric, true)).await.arrow.unwrap();
        let batch = arrow_reader(&arrow).next().unwrap().unwrap();
        assert!(batch["common_code"].as_primitive::<Int64Type>().values().iter().map(|&code| code as u64).eq(codes));
        assert_eq!(rows(&batch), expected);

        let none = client.ask(request(&[], metric, true)).await.arrow.unwrap();
        assert_eq!((none.schema, none.record_batch.len()), (arrow.schema, 0));
        assert_eq!(client.ask(request(&[], metric, false)).await, HintCasesResponse::default());
    }
}

#[tokio::test]
async fn the_largest_answer_takes_under_half_of_a_message() {
    let response = Client::start().ask(request(&[WIDEST; 2048], 0, true)).await;
    assert!((1 << 20..2 << 20).contains(&response.encoded_len()), "{}", response.encoded_len());
}

#[tokio::test]
async fn bad_packed_cases_are_refused_with_their_cause() {
    let client = Client::start();
    client.refuses(request(&[CLASSIC, 3 << 32], 0, false), "packed_cases[1]", "2×2").await;
    client.refuses(request(&[CLASSIC; 2049], 0, false), "packed_cases", "more than the limit of 2048").await;
    client.refuses(request(&[CLASSIC], 9, false), "metric", "9").await;
    let cut_off = HintCasesRequest { packed_cases: vec![0; 9].into(), ..Default::default() };
    client.refuses(cut_off, "packed_cases", "no whole number").await;
}
