//! The rows of move combinations.

use std::hint::black_box;

use puzzled::{
    api,
    moves::{DEFAULT_SIDE, Piece, Position},
};

use crate::{
    common::{
        Sample,
        ceiling::Ceiling,
        client::{LIST_COMBINATIONS, packed},
        inputs::pieces,
    },
    on_warm_worker,
    peers::MOVES,
    row::Row,
};

const REPEATS: usize = 1000;
const COUNTED: [&str; 4] = ["Qd5", "Rb8", "Rh2", "Rc1"];
const LISTED: [&str; 6] = ["Qb2", "Qc4", "Qe3", "Qg5", "Qb6", "Qd7"];

fn count(pieces: &[Piece]) -> u64 {
    Position::new(DEFAULT_SIDE, pieces.to_vec()).unwrap().combination_count()
}

pub fn rows() -> Vec<Row> {
    let (counted, _) = pieces(DEFAULT_SIDE, COUNTED);
    let one_based = |Piece { kind, square }: &Piece| format!(" {kind:?} {} {}", square.row + 1, square.column + 1);
    let arguments = format!("{REPEATS}{}", counted.iter().map(one_based).collect::<String>().to_lowercase());
    let count_often = move || Sample::mean_of(REPEATS, || count(black_box(&counted)));

    let (listed, pieces) = pieces(DEFAULT_SIDE, LISTED);
    let combinations = count(&listed);
    let request = api::ListCombinationsRequest { pieces, side: None, options: Some(packed()) };
    let bytes = |page: api::ListCombinationsResponse| page.packed_combinations.len();
    let list = move || on_warm_worker(&[], |client| Sample::of(|| client.sum(LIST_COMBINATIONS, &request, bytes)));

    vec![
        MOVES.row(arguments, String::new, REPEATS).line("Moves count, a queen and three rooks", 30.0, count_often),
        Row::against("the transport ceiling", move || {
            let ceiling = Ceiling::start();
            [(); 2].map(|()| ceiling.deliver(combinations * LISTED.len() as u64))[1]
        })
        .line(format!("Moves list of {} million, packed", combinations / 1_000_000), 1.0 / 1.5, list),
    ]
}
