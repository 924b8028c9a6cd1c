//! The readers of queens boards give a valid board or a short refusal, and a small board's solutions are as many as
//! its count.

#![no_main]

use puzzled::{
    ReadError, Resources,
    queens::{Puzzle, RegionBoard, Setup},
};

const SMALL: u32 = 7;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(setup) = board(Setup::read_to_solve(bytes)) {
        let puzzle = setup.puzzle().unwrap();
        if setup.n <= SMALL {
            assert_eq!(solutions(&puzzle), setup.board().unwrap().solution_count().unwrap());
        }
    }
    if let Some((regions, Setup { n, placed, forbidden })) = board(Setup::read_with_regions(bytes)) {
        assert_eq!(regions.to_string().parse().ok().as_ref(), Some(&regions));
        let puzzle = Puzzle::with_regions(regions.clone(), &placed, &forbidden).unwrap();
        if n <= SMALL {
            assert_eq!(solutions(&puzzle), RegionBoard::new(regions, &placed, &forbidden).unwrap().solution_count());
        }
    }
});

fn board<T>(outcome: Result<T, ReadError>) -> Option<T> {
    outcome.inspect_err(|error| assert!(error.to_string().len() < 3000, "{error}")).ok()
}

fn solutions(puzzle: &Puzzle) -> u64 {
    puzzle.find(u64::MAX, 0, Resources::default()).unwrap().solutions.len() as u64
}
