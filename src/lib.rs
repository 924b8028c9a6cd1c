//! Counts, lists, solves and checks five board puzzles, as a library or as a gRPC worker.
//!
//! Each puzzle is a module: [`moves`], [`queens`], [`klotski`], [`blokus`] and [`safe_squares`]. Their
//! long counts and lists are [`Job`]s, which run on the calling thread, whole or in pieces.
//!
//! ```
//! use puzzled::{Job, Shard, queens};
//!
//! let board = queens::Board::free(10)?;
//! assert_eq!(board.count(Shard::WHOLE)?.whole(), 724);
//!
//! // A long list comes in pieces of a size that you choose. A solution is a byte a row.
//! let list = board.list();
//! let first = list.pieces(100).next().unwrap();
//! assert_eq!(first[..10], [0, 2, 5, 7, 9, 4, 8, 1, 3, 6]);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! The shards of a job are independent, so any pool can run them side by side.
//!
//! ```
//! use puzzled::{Job, Shard, queens};
//! use rayon::prelude::*;
//!
//! let board = queens::Board::free(12)?;
//! let count = |index| board.count(Shard::new(index, 4).unwrap()).unwrap().whole();
//! assert_eq!((0..4).into_par_iter().map(count).sum::<u64>(), 14_200);
//! # Ok::<(), queens::Error>(())
//! ```
//!
//! [`api`] has the gRPC messages and clients, and [`server`] runs a worker inside another program.

// The solvers have internals that only the worker calls. The default build still reports what nothing uses.
#![cfg_attr(not(feature = "grpc"), allow(dead_code, unused_imports))]

#[cfg(feature = "grpc")]
pub mod api;
#[cfg(feature = "grpc")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "grpc")]
mod client;
mod digits;
#[cfg(feature = "grpc")]
mod engine;
mod puzzles;
#[cfg(feature = "grpc")]
pub mod server;
#[cfg(feature = "grpc")]
mod service;
#[cfg(feature = "grpc")]
mod snippet;
mod work;

pub use puzzles::*;
pub use work::{Cursor as Place, Divisible, Job, Shard, ShardError, finish};
