//! `BlokusService`.

use std::io::Write;

use prost::Message;
use tonic::Request;

use super::{
    Answer, Answers, Context, Fault, Opened, Question, Worker, list::PlainList,
    servers::blokus_service_server::BlokusService, squares,
};
use crate::{
    api::{
        self,
        wire::{Content, Text, Wire},
    },
    blokus::{Board, Error, Placement, Rule, Verdict, Violation},
};

/// Every other cell can be a piece, and be named in violations too.
const CELL_BYTES: usize = 96;

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        match error {
            Error::NotSquare { row, .. } | Error::UnknownCell { row, .. } => {
                Self::invalid(format_args!("rows[{row}]"), error)
            }
            Error::StartOffBoard { .. } => Self::invalid("start_cells", error),
            Error::Side(_) | Error::Invalid(_) => Self::invalid("rows", error),
        }
    }
}

impl Content for Placement {
    type Form = api::Placement;

    fn write(&self, wire: &mut Wire) {
        wire.field(1, &Text(self.name()));
        wire.squares(2, self.cells());
    }
}

impl Content for Violation {
    type Form = api::Violation;

    fn write(&self, wire: &mut Wire) {
        let rule = match self.rule {
            Rule::RegionTooLarge => api::BlokusRule::RegionTooLarge,
            Rule::PieceRepeated(_) => api::BlokusRule::PieceRepeated,
            Rule::NotJoined => api::BlokusRule::NotJoined,
            Rule::StartNotCovered => api::BlokusRule::StartNotCovered,
        };
        api::Violation { rule: rule.into(), ..Default::default() }.write(wire);
        wire.nest(2, |Wire(message)| write!(message, "{self}").expect("a vector takes all that is written"));
        wire.squares(3, self.cells.iter().copied());
    }
}

impl Content for Verdict {
    type Form = api::ValidateBoardResponse;

    fn write(&self, wire: &mut Wire) {
        wire.0.reserve(64 * (self.violations.len() + self.pieces.len()));
        api::ValidateBoardResponse { valid: self.violations.is_empty(), ..Default::default() }.write(wire);
        self.violations.iter().for_each(|violation| wire.field(2, violation));
        self.pieces.iter().for_each(|piece| wire.field(3, piece));
    }
}

impl Question for api::ValidateBoardRequest {
    type Answer = Verdict;

    fn memory(&self) -> usize {
        self.encoded_len() * CELL_BYTES
    }

    async fn answer(&self, _: &Context) -> Result<Verdict, Fault> {
        Ok(Board::new(&self.rows, &squares(&self.start_cells))?.validate())
    }
}

#[tonic::async_trait]
impl BlokusService for Worker {
    type ListPlacementsStream = Answers<api::ListPlacementsResponse>;

    async fn validate_board(&self, request: Request<api::ValidateBoardRequest>) -> Answer<api::ValidateBoardResponse> {
        self.ask(request).await
    }

    async fn list_placements(
        &self,
        request: Request<api::ListPlacementsRequest>,
    ) -> Opened<Self::ListPlacementsStream> {
        self.open(request, |request, _| async move {
            let placements = Board::new(&request.rows, &squares(&request.start_cells))?.placements()?;
            // Only a board with many start cells has thousands. At most 414 placements cover a cell, and 91 begin on it.
            let expected = (414 * request.start_cells.len().max(1)).min(91 * request.rows.len().pow(2));
            Ok(PlainList::new(placements, expected, request.limit))
        })
        .await
    }
}
