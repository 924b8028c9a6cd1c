//! `ReviewGame`, `FindLegalMoves` and `PlayMove`.

use super::{
    game::{GAME_BYTES, position, read_move, review},
    placement,
};
use crate::{
    Square,
    api::{self, MoveForm, MoveRule},
    blokus::game::{Fault, Position, Review, Rule},
    service::{Context, Error, Unary, error::InField},
};

/// What a move takes as cells, before and after it is encoded.
const PLACEMENT_BYTES: usize = 192;

fn state(position: &Position) -> api::BlokusState {
    let to_play = position.to_play().map(|colour| colour as u32);
    api::BlokusState {
        position: position.to_bytes().into(),
        to_play,
        over: to_play.is_none(),
        scores: position.scores(),
    }
}

fn illegal_move(fault: Fault, side: u32) -> api::IllegalMove {
    let rule = match fault.illegal.rule {
        Rule::GameOver => MoveRule::GameOver,
        Rule::OutOfTurn => MoveRule::OutOfTurn,
        Rule::OffBoard => MoveRule::OffBoard,
        Rule::NotAPiece => MoveRule::NotAPiece,
        Rule::PieceUsed => MoveRule::PieceUsed,
        Rule::Occupied => MoveRule::Occupied,
        Rule::SharesEdge => MoveRule::SharesEdge,
        Rule::MissesStart => MoveRule::MissesStart,
        Rule::NoCorner => MoveRule::NoCorner,
    };
    let cells = fault.illegal.cells.iter().filter(|cell| cell.is_within(side, side));
    let cells = cells.map(|&cell| cell.into()).collect();
    api::IllegalMove { move_number: fault.number, rule: rule.into(), message: fault.to_string(), cells }
}

impl Unary for api::ReviewGameRequest {
    type Response = api::ReviewGameResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn answer(self, _: &mut Context) -> Result<Self::Response, Error> {
        let Review { position, fault } = review(self.game)?;
        let side = position.variant().side();
        let mark = |square| position.owner(square).map_or('.', |colour| char::from(b'1' + colour as u8));
        let pieces = |colour| api::BlokusPieces {
            laid: position.pieces(colour).map(placement).collect(),
            left: position.pieces_left(colour).map(String::from).collect(),
        };
        Ok(api::ReviewGameResponse {
            valid: fault.is_none(),
            illegal_move: fault.map(|fault| illegal_move(fault, side)),
            state: Some(state(&position)),
            rows: (0..side).map(|row| (0..side).map(|column| mark(Square::new(row, column))).collect()).collect(),
            pieces: (0..position.variant().colours()).map(pieces).collect(),
        })
    }
}

/// The state of a position, and its legal moves in a form.
async fn describe(
    context: &mut Context,
    position: &Position,
    form: i32,
) -> Result<(Option<api::BlokusState>, Option<api::LegalMoves>), Error> {
    let state = state(position);
    let variant = position.variant();
    let colour = state.to_play.map(|colour| colour as usize);
    let mut moves =
        api::LegalMoves { count: colour.map_or(0, |colour| position.move_count(colour)), ..Default::default() };
    match MoveForm::try_from(form).in_field("form")? {
        MoveForm::Count => {}
        MoveForm::Numbers => {
            moves.numbers = position.legal_moves().into_iter().map(|next| variant.number(next)).collect()
        }
        MoveForm::Mask => moves.mask = position.legal_mask().into(),
        MoveForm::Unspecified | MoveForm::Cells => {
            context.reserve(moves.count as usize * PLACEMENT_BYTES).await?;
            moves.placements = position.legal_moves().into_iter().map(|next| placement(next.placement())).collect();
        }
    }
    Ok((Some(state), Some(moves)))
}

impl Unary for api::FindLegalMovesRequest {
    type Response = api::FindLegalMovesResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let (state, legal_moves) = describe(context, &position(self.game)?, self.form).await?;
        Ok(api::FindLegalMovesResponse { state, legal_moves })
    }
}

impl Unary for api::PlayMoveRequest {
    type Response = api::PlayMoveResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let mut position = position(self.game)?;
        let (colour, cells) = read_move(position.variant(), &self.r#move.unwrap_or_default(), "move")?;
        position.play_cells(colour, &cells).in_field("move")?;
        let (state, legal_moves) = describe(context, &position, self.form).await?;
        Ok(api::PlayMoveResponse { state, legal_moves })
    }
}
