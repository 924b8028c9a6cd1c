//! Slow, obvious solvers, which the tests hold the fast ones to, and random inputs for them. They share no code
//! with the library.

// Each program that includes this module uses a part of it.
#![allow(dead_code)]

pub mod blokus;
pub mod klotski;
pub mod moves;
pub mod queens;
pub mod rush_hour;
pub mod safe_squares;
pub mod sliding;

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{RngSeed, TestRunner},
};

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

/// Any set of up to `most` squares of a board, in any order.
pub fn any_squares(rows: i32, columns: i32, most: usize) -> impl Strategy<Value = Vec<Square>> + use<> {
    let all: Vec<_> = squares(rows, columns).collect();
    let most = most.min(all.len());
    prop::sample::subsequence(all, 0..=most).prop_shuffle()
}

/// Settings for a property test that tries the same `cases` inputs on every run.
pub fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(2056);
    ProptestConfig { cases, rng_seed, failure_persistence: None, max_shrink_iters: 2000, ..Default::default() }
}

/// One value of a strategy, for a test that has a generator of its own.
pub fn sample<S: Strategy>(strategy: S, rng: &mut fastrand::Rng) -> S::Value {
    let mut runner = TestRunner::new(ProptestConfig { rng_seed: RngSeed::Fixed(rng.u64(..)), ..seeded(1) });
    strategy.new_tree(&mut runner).unwrap().current()
}
