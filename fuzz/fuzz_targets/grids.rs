//! Every puzzle's reader gives a valid board or a short refusal. Each reading that Klotski's refusal offers can be
//! picked, and for Klotski the text after a NUL is the shapes.

#![no_main]

use puzzled::{
    ReadError, blokus,
    klotski::{CommonCode, Error, GridNotation, Layout},
    moves, queens, safe_squares,
};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(position) = board(moves::Position::read(bytes, None)) {
        assert!(!position.pieces().is_empty());
    }
    if let Some(setup) = board(queens::Setup::read(bytes)) {
        setup.board().unwrap();
    }
    if let Some(board) = board(blokus::Board::read(bytes, &[])) {
        let text = board.rows().collect::<Vec<_>>().join("/");
        assert!(blokus::Board::read(text.as_bytes(), &[]).unwrap().rows().eq(board.rows()));
    }
    if let Some(setup) = board(safe_squares::Setup::read(bytes)) {
        setup.board().unwrap();
    }
    if let Ok(text) = str::from_utf8(bytes) {
        klotski(text);
    }
});

fn board<T>(outcome: Result<T, ReadError>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.to_string().len() < 600, "{error}")).ok()
}

fn klotski(input: &str) {
    let (text, shapes) = input.split_once('\0').unwrap_or((input, ""));
    match shapes
        .parse()
        .map_or_else(|_| Layout::read(text), |shapes| Layout::read_as(text, &GridNotation::Shapes(shapes)))
    {
        Ok(layout) => assert_eq!(CommonCode::from_grid(&layout.case().grid()), Ok(layout.case())),
        Err(Error::AmbiguousGrid(readings)) => {
            for reading in readings {
                let notation = match reading.notation {
                    GridNotation::Shapes(shapes) => GridNotation::Shapes(shapes.to_string().parse().unwrap()),
                    other => other,
                };
                assert_eq!(Layout::read_as(text, &notation).unwrap().case(), reading.case);
            }
        }
        Err(error) => assert!(error.to_string().len() < 500),
    }
}
