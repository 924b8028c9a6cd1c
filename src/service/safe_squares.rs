//! `SafeSquaresService`.

use tonic::Request;

use super::{
    Answer, Answers, Context, Fault, Opened, Question, Worker, list::PlainList,
    servers::safe_squares_service_server::SafeSquaresService,
};
use crate::{
    api::{self, wire::Text},
    safe_squares::{Board, Error, Kind, MAX_PIECES},
};

fn board(board: &Option<api::ChessBoard>) -> Result<Board, Fault> {
    let api::ChessBoard { rows, columns, queens, knights, pawns } =
        board.as_ref().ok_or_else(|| Fault::invalid("board", "is required"))?;
    Board::of(*rows, *columns, [queens, knights, pawns], |square| square.into()).map_err(|error| {
        let field = match error {
            Error::Rows(_) => "board.rows",
            Error::Columns(_) => "board.columns",
            Error::TooManyPieces(_) => "board",
            Error::OffBoard { kind, .. } | Error::SharedSquare { kind, .. } => match kind {
                Kind::Queen => "board.queens",
                Kind::Knight => "board.knights",
                Kind::Pawn => "board.pawns",
            },
        };
        Fault::invalid(field, error)
    })
}

impl Question for api::CountSafeSquaresRequest {
    type Answer = api::CountSafeSquaresResponse;

    fn memory(&self) -> usize {
        let pieces = |board: &api::ChessBoard| board.queens.len() + board.knights.len() + board.pawns.len();
        let pieces = self.board.as_ref().map_or(0, pieces);
        // Too many are only held, and refused.
        16 * pieces + 112 * pieces.min(MAX_PIECES) + 16 * 1024
    }

    async fn answer(&self, _: &Context) -> Result<Self::Answer, Fault> {
        Ok(api::CountSafeSquaresResponse { count: board(&self.board)?.count_in_turns().await })
    }
}

#[tonic::async_trait]
impl SafeSquaresService for Worker {
    type MarkBoardStream = Answers<api::MarkBoardResponse>;

    async fn count_safe_squares(
        &self,
        request: Request<api::CountSafeSquaresRequest>,
    ) -> Answer<api::CountSafeSquaresResponse> {
        self.ask(request).await
    }

    async fn mark_board(&self, request: Request<api::MarkBoardRequest>) -> Opened<Self::MarkBoardStream> {
        self.open(request, |request, _| async move {
            let records = board(&request.board)?.draw(!request.plain);
            let expected = request.board.map_or(0, |board| board.rows as usize);
            Ok(PlainList::new(records.map(Text), expected, request.limit))
        })
        .await
    }
}
