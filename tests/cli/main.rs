//! Runs the `puzzled` command as a user would.

#[path = "../common/mod.rs"]
mod common;
#[path = "../reference/mod.rs"]
mod reference;

mod batch;
mod block_lists;
mod blokus;
mod blokus_games;
mod checkpoints;
mod client;
mod columnar;
mod command;
mod estimates;
mod help;
mod hints;
mod klotski;
mod merge;
mod mock;
mod moves;
mod output;
mod pictures;
mod plans;
mod queens;
mod queens_solving;
mod readers;
mod retries;
mod rush_hour;
mod safe_squares;
mod samples;
mod signals;
mod sliding;
mod tls;
mod workers;
