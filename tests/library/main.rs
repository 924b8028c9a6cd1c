//! The solvers as a library. These tests need no feature of the crate.

#[path = "../reference/mod.rs"]
mod reference;

mod answers;
mod grids;
mod labels;
mod notations;
mod rush_hour;
mod samples;
