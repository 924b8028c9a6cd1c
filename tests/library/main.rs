//! The solvers as a library. These tests need no feature of the crate.

#[path = "../puzzles/levels.rs"]
mod levels;
#[path = "../reference/mod.rs"]
mod reference;

mod answers;
mod blokus_games;
mod grids;
mod labels;
mod notations;
mod queens_regions;
mod queens_solving;
mod rush_hour;
mod samples;
mod sliding;
mod sliding_notations;
