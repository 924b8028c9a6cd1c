//! Whole games of Blokus: reviews, legal moves, perft and random games.
//!
//! ```
//! use puzzled::blokus::game::Game;
//!
//! let game = Game::read("(;GM[Blokus Duo];B[f9,e10,f10,g10,f11];W[j5])")?;
//! let mut position = game.review()?.position;
//! assert_eq!((position.scores(), position.to_play()), (vec![5, 1], Some(0)));
//!
//! let first = position.legal_moves()[0];
//! position.play(first)?;
//! assert_eq!(position.to_play(), Some(1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Colours are numbered from 0, in their order of play. All moves are found by `generator.rs`.

mod generator;
mod perft;
mod position;
mod random;
mod record;
mod review;
mod rules;
mod saved;
mod sgf;
mod variant;

pub(crate) use self::{perft::PERFT_PLAN, random::GAMES_PLAN};
pub use self::{
    position::Position,
    random::{RandomGame, RandomGames},
    review::{Action, Fault, Game, Review},
    rules::{Illegal, Rule},
    variant::{Move, Variant},
};
use crate::Square;

/// The longest side of a game's board.
pub const MAX_SIDE: u32 = 32;
/// The most colours in a game.
pub const MAX_COLOURS: usize = 4;
/// The most moves and set-up pieces in a record, which is far more than a game has.
pub const MAX_ACTIONS: usize = 1000;
/// The most cells of a move that are read or shown. That is enough to show that more are no piece.
pub(crate) const MAX_MOVE_CELLS: usize = 10;
/// The deepest perft.
pub const MAX_DEPTH: u32 = 10;

/// Why a game is refused. An illegal move is no error, but the answer of a review.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error("the side is {0}, but must be 1 to {MAX_SIDE}")]
    Side(u32),
    #[error("there are {0} start cells, but there must be one for each of 1 to {MAX_COLOURS} colours")]
    Colours(usize),
    #[error("the start cell {square} is off the {side}×{side} board")]
    StartOffBoard { square: Square, side: u32 },
    #[error("there is no colour {colour}: this game has 0 to {}", colours - 1)]
    NoSuchColour { colour: usize, colours: usize },
    #[error("there is no placement {number}: this board has 0 to {}", placements - 1)]
    NoSuchNumber { number: u32, placements: u32 },
    #[error("a piece cannot be set up: {0}")]
    SetUp(String),
    #[error("no piece has just the cells {0}, so they cannot be removed")]
    NothingToRemove(String),
    #[error("the position is damaged")]
    Damaged,
    #[error("the position has format version {0}, which a later release wrote")]
    Version(u8),
    #[error("the depth is {0}, but must be at most {MAX_DEPTH}")]
    Depth(u32),
}

/// A colour's cells, with 15 more for all its pieces, and 5 more again if the single was the last of those.
pub(super) fn score(cells: u32, has_laid_all: bool, was_single_last: bool) -> u32 {
    cells + u32::from(has_laid_all) * if was_single_last { 20 } else { 15 }
}
