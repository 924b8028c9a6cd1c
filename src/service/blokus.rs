//! `BlokusService`.

use prost::Message;
use tonic::Request;

use super::{
    Answer, Answers, Context, Encoded, Fault, Question, Worker, list::PlainList,
    servers::blokus_service_server::BlokusService, squares,
};
use crate::{
    api,
    blokus::{Board, Error, Placement, Rule, Violation},
};

/// A placement's message, name and five cells.
const PLACEMENT_BYTES: usize = size_of::<api::Placement>() + 8 + 5 * size_of::<api::Square>();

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
    api::Violation {
        rule: rule.into(),
        message: violation.to_string(),
        cells: violation.cells.into_iter().map(Into::into).collect(),
    }
}

impl Question for api::ValidateBoardRequest {
    type Answer = api::ValidateBoardResponse;

    /// Every other cell can be a piece.
    fn memory(&self) -> usize {
        self.encoded_len() * PLACEMENT_BYTES
    }

    async fn answer(&self, _: &Context) -> Result<Self::Answer, Fault> {
        let verdict = Board::new(&self.rows, &squares(&self.start_cells))?.validate();
        Ok(api::ValidateBoardResponse {
            valid: verdict.violations.is_empty(),
            violations: verdict.violations.into_iter().map(violation).collect(),
            pieces: verdict.pieces.into_iter().map(placement).collect(),
        })
    }
}

#[tonic::async_trait]
impl BlokusService for Worker {
    type ListPlacementsStream = Answers<Encoded<api::ListPlacementsResponse>>;

    async fn validate_board(&self, request: Request<api::ValidateBoardRequest>) -> Answer<api::ValidateBoardResponse> {
        self.ask(request).await
    }

    async fn list_placements(
        &self,
        request: Request<api::ListPlacementsRequest>,
    ) -> Answer<Self::ListPlacementsStream> {
        self.open(request, |request, _| async move {
            Ok(PlainList {
                records: Board::new(&request.rows, &squares(&request.start_cells))?.placements()?.map(placement),
                // Only a board with many start cells needs a second response. At most 414 placements cover
                // a cell, and 91 begin on it.
                expected: (414 * request.start_cells.len().max(1)).min(91 * request.rows.len().pow(2)),
                limit: request.limit,
                push: Encoded::push,
            })
        })
        .await
    }
}
