//! Any text that is read as a Rush Hour board can be solved, and is written in a form that reads back the same.

#![no_main]

use puzzled::rush_hour::Board;

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(board) = text.parse::<Board>() {
        let again: Board = board.to_string().parse().unwrap();
        assert!(again.cars().eq(board.cars()) && again.walls().eq(board.walls()));
        board.solve();
    }
});
