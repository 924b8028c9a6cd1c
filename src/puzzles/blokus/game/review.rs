//! A game as it was written down, and its review.

use std::fmt;

use super::{Error, Illegal, Position};
use crate::Square;

/// One entry of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// A move that covers these cells. Without a colour, it is that of the one to play.
    Play(Option<usize>, Vec<Square>),
    /// A piece of this colour is laid as given, wherever it is.
    SetUp(usize, Vec<Square>),
    /// The piece with these cells is taken off the board.
    Remove(Vec<Square>),
    /// It is this colour's turn.
    Turn(usize),
}

/// A game that is yet to be reviewed. [`Game::read`] makes one from a record.
#[derive(Clone, Debug)]
pub struct Game {
    /// Where it begins.
    pub start: Position,
    /// What happens from there on.
    pub actions: Vec<Action>,
}

/// The first illegal move of a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Which move it is, from 1.
    pub number: u32,
    /// What is wrong with it.
    pub illegal: Illegal,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "move {} is illegal: {}", self.number, self.illegal)
    }
}

/// What a game comes to.
#[derive(Clone, Debug)]
pub struct Review {
    /// The position after the last move, or before the illegal one.
    pub position: Position,
    /// There is none if every move is legal.
    pub fault: Option<Fault>,
}

impl Game {
    /// Plays the game, up to its first illegal move.
    pub fn review(&self) -> Result<Review, Error> {
        self.review_with(|_, _| ())
    }

    /// The same, and gives `played` the position after each legal move, with that move's cells.
    pub fn review_with(&self, mut played: impl FnMut(&Position, &[Square])) -> Result<Review, Error> {
        let mut position = self.start.clone();
        let variant = *position.variant();
        let mut number = 0;
        for action in &self.actions {
            match action {
                Action::Play(colour, cells) => {
                    number += 1;
                    let colour = colour.map(|colour| variant.check_colour(colour)).transpose()?;
                    if let Err(illegal) = position.play_cells(colour, cells) {
                        return Ok(Review { position, fault: Some(Fault { number, illegal }) });
                    }
                    played(&position, cells);
                }
                Action::SetUp(colour, cells) => position.set_up(*colour, cells)?,
                Action::Remove(cells) => {
                    let laid = variant.covering(cells).and_then(|laid| {
                        let colour = position.colours.iter().position(|colour| colour.laid.contains(&Some(laid)))?;
                        Some((colour, laid))
                    });
                    let (colour, laid) = laid.ok_or_else(|| Error::NothingToRemove(variant.cell_names(cells)))?;
                    position.lift(colour, laid);
                }
                Action::Turn(colour) => position.turn = variant.check_colour(*colour)?,
            }
        }
        Ok(Review { position, fault: None })
    }
}

impl Position {
    /// Lays a piece on any free cells. That is no move, so it neither passes the turn nor earns a bonus as the last.
    pub(super) fn set_up(&mut self, colour: usize, cells: &[Square]) -> Result<(), Error> {
        let colour = self.variant().check_colour(colour)?;
        let piece = self.check_room(colour, cells).map_err(|illegal| Error::SetUp(illegal.to_string()))?;
        let turn = self.turn;
        self.lay(colour, piece);
        self.turn = turn;
        self.colours[colour].was_single_last = false;
        Ok(())
    }
}
