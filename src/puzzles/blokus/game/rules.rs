//! Says which rule a move breaks.

use std::fmt;

use fearless_simd::dispatch;

use super::{MAX_MOVE_CELLS, Move, Position, position::has};
use crate::Square;

/// A rule that a move can break. A move that breaks several is blamed for the first of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// No colour has a legal move.
    GameOver,
    /// It is another colour's turn.
    OutOfTurn,
    /// A cell is not on the board.
    OffBoard,
    /// The cells are none of the 21 pieces.
    NotAPiece,
    /// The colour has laid that piece already.
    PieceUsed,
    /// A cell has a piece on it.
    Occupied,
    /// A cell shares an edge with a piece of the same colour.
    SharesEdge,
    /// The colour's first piece does not cover its start cell.
    MissesStart,
    /// A later piece touches no corner of the colour's pieces.
    NoCorner,
}

/// An illegal move.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Illegal {
    /// The rule that it breaks.
    pub rule: Rule,
    /// The cells that break it. If no cell is more to blame than another, these are all of the move's.
    pub cells: Vec<Square>,
    message: String,
}

impl fmt::Display for Illegal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Illegal {}

impl Position {
    /// Makes the move that covers these cells, unless it breaks a rule. Without a colour, it is that of the one to play.
    pub fn play_cells(&mut self, colour: Option<usize>, cells: &[Square]) -> Result<(), Illegal> {
        let Some(to_play) = self.to_play() else { return Err(self.illegal(Rule::GameOver, cells, "the game is over")) };
        if colour.is_some_and(|colour| colour != to_play) {
            let reason = format!("it is the turn of colour {}", self.variant().colour_name(to_play));
            return Err(self.illegal(Rule::OutOfTurn, cells, reason));
        }
        let next = self.check_room(to_play, cells)?;
        // Whether a cell is open to the colour, and whether it is an anchor.
        let kind = |Square { row, column }| {
            let (open, anchors) = dispatch!(self.level, simd => {
                let (open, anchors) = self.open_cells_and_anchors(simd, to_play, row as usize / 8 * 8);
                (open[row as usize % 8], anchors[row as usize % 8])
            });
            (open >> column & 1 == 1, anchors >> column & 1 == 1)
        };
        self.check_each(cells, Rule::SharesEdge, "it shares an edge with its own colour", |cell| kind(cell).0)?;
        if !cells.iter().any(|&cell| kind(cell).1) {
            let start = self.variant().cell_names(&[self.variant().start_cells()[to_play]]);
            return Err(match self.pieces(to_play).next() {
                None => self.illegal(Rule::MissesStart, cells, format_args!("a first piece must cover {start}")),
                Some(_) => self.illegal(Rule::NoCorner, cells, "it touches no corner of its own colour"),
            });
        }
        self.lay(to_play, next);
        self.turn = self.to_play().unwrap_or(self.turn);
        Ok(())
    }

    /// The move that covers these cells, if they are free and are a piece that the colour has left.
    pub(super) fn check_room(&self, colour: usize, cells: &[Square]) -> Result<Move, Illegal> {
        let side = self.variant().side();
        self.check_each(cells, Rule::OffBoard, "it is off the board", |cell| cell.is_within(side, side))?;
        let no_piece = || self.illegal(Rule::NotAPiece, cells, "these cells are none of the 21 pieces");
        let next = self.variant().covering(cells).ok_or_else(no_piece)?;
        let placement = next.placement();
        if self.colours[colour].laid[usize::from(placement.piece)].is_some() {
            return Err(self.illegal(
                Rule::PieceUsed,
                cells,
                format_args!("piece {} is laid already", placement.name()),
            ));
        }
        self.check_each(cells, Rule::Occupied, "it covers another piece", |cell| has(&self.free, cell))?;
        Ok(next)
    }

    fn check_each(
        &self,
        cells: &[Square],
        rule: Rule,
        reason: &str,
        holds: impl Fn(Square) -> bool,
    ) -> Result<(), Illegal> {
        let at_fault: Vec<_> = cells.iter().copied().filter(|&cell| !holds(cell)).collect();
        if at_fault.is_empty() { Ok(()) } else { Err(self.illegal(rule, &at_fault, reason)) }
    }

    fn illegal(&self, rule: Rule, cells: &[Square], reason: impl fmt::Display) -> Illegal {
        let mut cells: Vec<_> = cells.iter().copied().take(MAX_MOVE_CELLS).collect();
        cells.sort_unstable();
        Illegal { rule, message: format!("{reason}: {}", self.variant().cell_names(&cells)), cells }
    }
}
