//! `BlokusService`. This file has the methods that take a board, and its modules those that take a game.

mod bulk;
mod game;
mod play;

use super::{
    Context, Error, Source, Streaming, Unary,
    error::{InField, at_most},
    plain_list, squares,
};
use crate::{
    api,
    blokus::{self, Board, ColouredBoard, MAX_SIDE, Placement, Rule, Verdict, Violation},
};

const MAX_COLOURED_SIDE: usize = blokus::game::MAX_SIDE as usize;

impl From<blokus::Error> for Error {
    fn from(error: blokus::Error) -> Self {
        match error {
            blokus::Error::NotSquare { row, .. } | blokus::Error::UnknownCell { row, .. } => {
                Self::invalid(format_args!("rows[{row}]"), error)
            }
            blokus::Error::StartOffBoard { .. } | blokus::Error::StartCount { .. } => {
                Self::invalid("start_cells", error)
            }
            blokus::Error::Side(_) | blokus::Error::Invalid(_) => Self::invalid("rows", error),
        }
    }
}

/// Every other cell can be a piece, and be named in violations too.
fn memory(rows: &[String], start_cells: &[api::Square]) -> usize {
    160 * rows.len().min(MAX_SIDE).pow(2) + 3 * size_of_val(start_cells)
}

fn placement(placement: Placement) -> api::Placement {
    api::Placement { piece: placement.name().into(), cells: placement.cells().map(Into::into).collect() }
}

fn violation(violation: Violation) -> api::Violation {
    let rule = match violation.rule {
        Rule::RegionTooLarge => api::BlokusRule::RegionTooLarge,
        Rule::PieceRepeated(_) => api::BlokusRule::PieceRepeated,
        Rule::NotJoined => api::BlokusRule::NotJoined,
        Rule::StartNotCovered => api::BlokusRule::StartNotCovered,
    };
    let message = violation.to_string();
    api::Violation { rule: rule.into(), message, cells: violation.cells.into_iter().map(Into::into).collect() }
}

fn verdict(verdict: Verdict) -> api::ValidateBoardResponse {
    api::ValidateBoardResponse {
        valid: verdict.is_valid(),
        violations: verdict.violations.into_iter().map(violation).collect(),
        pieces: verdict.pieces.into_iter().map(placement).collect(),
    }
}

impl Unary for api::ValidateBoardRequest {
    type Response = api::ValidateBoardResponse;

    fn memory(&self) -> usize {
        memory(&self.rows, &self.start_cells)
    }

    async fn answer(self, _: &mut Context) -> Result<Self::Response, Error> {
        Ok(verdict(Board::new(&self.rows, &squares(&self.start_cells))?.validate()))
    }
}

impl Unary for api::ValidateColoursRequest {
    type Response = api::ValidateColoursResponse;

    fn memory(&self) -> usize {
        let text_bytes: usize = self.rows.iter().map(String::len).sum();
        2 * text_bytes + 4 * memory(&self.rows[..self.rows.len().min(MAX_COLOURED_SIDE)], &self.start_cells)
    }

    async fn answer(self, _: &mut Context) -> Result<Self::Response, Error> {
        at_most("rows", self.rows.len(), MAX_COLOURED_SIDE, "rows")?;
        let board = ColouredBoard::read(self.rows.join("\n").as_bytes()).in_field("rows")?;
        let verdicts = board.validate(&squares(&self.start_cells))?;
        Ok(api::ValidateColoursResponse {
            valid: verdicts.iter().all(Verdict::is_valid),
            scores: verdicts.iter().map(Verdict::score).collect(),
            colours: verdicts.into_iter().map(verdict).collect(),
        })
    }
}

impl Streaming for api::ListPlacementsRequest {
    type Response = api::ListPlacementsResponse;

    fn memory(&self) -> usize {
        memory(&self.rows, &self.start_cells)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let placements = Board::new(&self.rows, &squares(&self.start_cells))?.placements()?;
        // Only a board with many start cells has thousands. At most 414 placements cover a cell, and 91 begin on it.
        let expected = (414 * self.start_cells.len().max(1)).min(91 * self.rows.len().pow(2));
        Ok(plain_list(context, placements.map(placement), expected, self.limit))
    }
}
