//! The answers of the puzzles, through gRPC on real sockets. They are held to published figures and
//! to the obvious solvers of `tests/reference`, on seeded random inputs.

#[path = "../common/mod.rs"]
mod common;
#[path = "../reference/mod.rs"]
mod reference;

mod batch;
mod big_list;
mod blokus;
mod blokus_games;
mod client;
mod counts;
mod fleet;
mod klotski;
mod largest;
mod levels;
mod lists;
mod moves;
mod property;
mod queens;
mod queens_solving;
mod refusals;
mod rush_hour;
mod safe_squares;
mod samples;
mod sliding;
mod tokens;
