//! Counts, lists, solves and checks board puzzles, as a library or as a gRPC worker.
//!
//! Each puzzle is a module: [`moves`], [`queens`], [`klotski`], [`sliding`], [`rush_hour`], [`blokus`] and
//! [`safe_squares`]. A board is checked once, when it is made, and its methods then run on the calling thread.
//!
//! ```
//! use puzzled::queens::Board;
//!
//! let board = Board::free(10)?;
//! assert_eq!(board.solution_count()?, 724);
//! assert_eq!(board.solutions().next().unwrap().columns(), [0, 2, 5, 7, 9, 4, 8, 1, 3, 6]);
//! # Ok::<(), puzzled::queens::Error>(())
//! ```
//!
//! Long counts and lists are also [`Job`]s. A job divides into independent [`Shard`]s, which any threads or
//! machines can run side by side, and gives a list as packed records, in pieces of a size that you choose.
//!
//! ```
//! use puzzled::{Job, ListJob, Shard, queens::Board};
//!
//! let board = &Board::free(12)?;
//! let total: u64 = std::thread::scope(|scope| {
//!     let count = |shard| scope.spawn(move || board.count(shard).unwrap().whole());
//!     let threads: Vec<_> = Shard::all(4).map(count).collect();
//!     threads.into_iter().map(|thread| thread.join().unwrap()).sum()
//! });
//! assert_eq!(total, 14_200);
//!
//! // A packed solution is a byte for each row.
//! let second_half = board.list().shard(Shard::new(1, 2)?);
//! assert_eq!(second_half.pieces(1000).map(|piece| piece.len() / 12).sum::<usize>(), 7100);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! `grpc` is on by default. It adds the `puzzled` command and three modules: `api` has the gRPC messages and
//! stubs, `client` spreads calls over workers and resumes them, and `server` runs a worker inside another
//! program. With `default-features = false` the crate is the solvers alone, and needs no async runtime.

#![cfg_attr(docsrs, feature(doc_cfg))]
// The solvers have internals that only the worker calls. The default build still reports what nothing uses.
#![cfg_attr(not(feature = "grpc"), allow(dead_code, unused_imports))]

#[cfg(feature = "grpc")]
pub mod api;
#[cfg(feature = "grpc")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "grpc")]
pub mod client;
mod digits;
#[cfg(feature = "grpc")]
mod engine;
mod input;
mod puzzles;
#[cfg(feature = "grpc")]
pub mod server;
#[cfg(feature = "grpc")]
mod service;
mod work;

pub use input::ReadError;
pub use puzzles::*;
pub use work::{Job, ListJob, Resources, Shard, ShardError};

/// Runs the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;
