//! Slow, obvious solvers, which the tests hold the fast ones to and the benchmark times. They share
//! no code with the library, and need only `fastrand`.

// Each program that includes this module uses a part of it.
#![allow(dead_code)]

pub mod blokus;
pub mod klotski;
pub mod moves;
pub mod queens;
pub mod safe_squares;

/// A row and a column, from 0 at the top left.
pub type Square = (i32, i32);

/// The steps to the squares that share an edge.
pub const STRAIGHT: [Square; 4] = [(-1, 0), (0, -1), (0, 1), (1, 0)];
/// The steps to the squares that share only a corner.
pub const DIAGONAL: [Square; 4] = [(-1, -1), (-1, 1), (1, -1), (1, 1)];

pub fn add(square: Square, step: Square) -> Square {
    (square.0 + step.0, square.1 + step.1)
}

pub fn on_board((row, column): Square, rows: i32, columns: i32) -> bool {
    (0..rows).contains(&row) && (0..columns).contains(&column)
}

/// Every square of a board, row by row.
pub fn squares(rows: i32, columns: i32) -> impl Iterator<Item = Square> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

/// Up to `count` distinct squares of a board.
pub fn random_squares(rng: &mut fastrand::Rng, rows: i32, columns: i32, count: usize) -> Vec<Square> {
    let mut all: Vec<_> = squares(rows, columns).collect();
    rng.shuffle(&mut all);
    all.truncate(count);
    all
}

/// Settings for a property test that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2056);
    proptest::test_runner::Config { cases, rng_seed, failure_persistence: None, ..Default::default() }
}
