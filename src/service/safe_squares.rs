//! `SafeSquaresService`.

use super::{Context, Error, Source, Streaming, Unary, plain_list};
use crate::{
    api,
    safe_squares::{self, Board, Kind, MAX_PIECES, MAX_SIDE},
};

fn board(board: &Option<api::ChessBoard>) -> Result<Board, Error> {
    let api::ChessBoard { rows, columns, queens, knights, pawns, rooks, bishops } =
        board.as_ref().ok_or_else(|| Error::invalid("board", "is required"))?;
    Board::of(*rows, *columns, [queens, knights, pawns, rooks, bishops], |square| square.into()).map_err(|error| {
        let field = match error {
            safe_squares::Error::Rows(_) => "board.rows",
            safe_squares::Error::Columns(_) => "board.columns",
            safe_squares::Error::TooManyPieces(_) => "board",
            safe_squares::Error::OffBoard { kind, .. } | safe_squares::Error::SharedSquare { kind, .. } => match kind {
                Kind::Queen => "board.queens",
                Kind::Knight => "board.knights",
                Kind::Pawn => "board.pawns",
                Kind::Rook => "board.rooks",
                Kind::Bishop => "board.bishops",
            },
        };
        Error::invalid(field, error)
    })
}

/// The pieces are sorted through a few copies, and each row and column has a few numbers.
fn memory(board: &Option<api::ChessBoard>) -> usize {
    let Some(api::ChessBoard { rows, columns, queens, knights, pawns, rooks, bishops }) = board else { return 0 };
    let pieces = queens.len() + knights.len() + pawns.len() + rooks.len() + bishops.len();
    32 * pieces.min(MAX_PIECES) + 16 * (*rows.min(&MAX_SIDE) + *columns.min(&MAX_SIDE)) as usize
}

impl Unary for api::CountSafeSquaresRequest {
    type Response = api::CountSafeSquaresResponse;

    fn memory(&self) -> usize {
        memory(&self.board)
    }

    async fn answer(self, _: &mut Context) -> Result<Self::Response, Error> {
        Ok(api::CountSafeSquaresResponse { count: board(&self.board)?.count_in_turns().await })
    }
}

impl Streaming for api::MarkBoardRequest {
    type Response = api::MarkBoardResponse;

    fn memory(&self) -> usize {
        memory(&self.board)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let rows = board(&self.board)?.draw(!self.plain);
        let expected = self.board.map_or(0, |board| board.rows as usize);
        Ok(plain_list(context, rows, expected, self.limit))
    }
}
