//! The reader of sliding-block puzzles gives a puzzle or a short refusal, and any puzzle can be searched.

#![no_main]

use puzzled::{
    Resources,
    sliding::{Extent, Metric, Puzzle, Setup},
};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let setup = Setup::read(text).map_err(|error| error.to_string());
    match setup.and_then(|setup| Puzzle::new(setup).map_err(|error| error.to_string())) {
        Ok(puzzle) => {
            let resources = Resources { memory: 1 << 20, ..Resources::default() };
            _ = puzzle.count(Metric::Steps, Extent { max_depth: Some(1), ..Extent::default() }, resources);
            _ = puzzle.solve(Metric::Moves, resources);
        }
        Err(refusal) => assert!(refusal.len() < 600, "{refusal}"),
    }
});
