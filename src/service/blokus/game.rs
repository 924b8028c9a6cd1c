//! Reads a `BlokusGame`.

use std::fmt::Display;

use crate::{
    Square,
    api::{self, blokus_game::Start},
    blokus::game::{Action, Game, MAX_ACTIONS, MAX_MOVE_CELLS, Position, Review, Variant},
    service::{
        Error,
        error::{InField, at_most},
        squares,
    },
};

/// What a game's actions take, and the answer about one position, apart from its legal moves.
pub(super) const GAME_BYTES: usize = 192 * 1024;

pub(super) fn review(game: Option<api::BlokusGame>) -> Result<Review, Error> {
    let api::BlokusGame { start, setup, turn, moves } = game.unwrap_or_default();
    let mut game = start_of(start)?;
    let variant = *game.start.variant();
    at_most("game.setup", setup.len(), MAX_ACTIONS, "pieces")?;
    at_most("game.moves", moves.len(), MAX_ACTIONS, "moves")?;
    for (index, piece) in setup.iter().enumerate() {
        let (colour, cells) = read_move(&variant, piece, format_args!("game.setup[{index}]"))?;
        let colour = colour.ok_or("give the colour of a piece that is set up");
        game.actions.push(Action::SetUp(colour.in_field(format_args!("game.setup[{index}].colour"))?, cells));
    }
    if let Some(turn) = turn {
        game.actions.push(Action::Turn(variant.check_colour(turn as usize).in_field("game.turn")?));
    }
    for (index, next) in moves.iter().enumerate() {
        let (colour, cells) = read_move(&variant, next, format_args!("game.moves[{index}]"))?;
        game.actions.push(Action::Play(colour, cells));
    }
    game.review().in_field("game")
}

/// Where a game ends, if all its moves are legal.
pub(super) fn position(game: Option<api::BlokusGame>) -> Result<Position, Error> {
    let Review { position, fault } = review(game)?;
    fault.map_or(Ok(position), Err).in_field("game")
}

fn start_of(start: Option<Start>) -> Result<Game, Error> {
    let missing = || Error::invalid("game", "give a variant, a custom one, a record or a position");
    let start = match start.ok_or_else(missing)? {
        Start::Record(text) => return Game::read(&text).in_field("game.record"),
        Start::Position(bytes) => Position::from_bytes(&bytes).in_field("game.position")?,
        Start::Custom(custom) => {
            Position::new(Variant::new(custom.side, &squares(&custom.start_cells)).in_field("game.custom")?)
        }
        Start::Variant(variant) => Position::new(match api::BlokusVariant::try_from(variant) {
            Ok(api::BlokusVariant::Classic) => Variant::CLASSIC,
            Ok(api::BlokusVariant::Duo) => Variant::DUO,
            _ => return Err(Error::invalid("game.variant", "must be Classic or Duo")),
        }),
    };
    Ok(Game { start, actions: Vec::new() })
}

/// Its colour, if it names one, and its cells.
pub(super) fn read_move(
    variant: &Variant,
    next: &api::BlokusMove,
    field: impl Display,
) -> Result<(Option<usize>, Vec<Square>), Error> {
    let colour = next.colour.map(|colour| variant.check_colour(colour as usize)).transpose();
    let colour = colour.in_field(format_args!("{field}.colour"))?;
    match (next.number, &next.cells[..]) {
        (Some(number), []) => Ok((
            colour,
            variant.numbered(number).in_field(format_args!("{field}.number"))?.placement().cells().collect(),
        )),
        (None, cells @ [_, ..]) => Ok((colour, squares(&cells[..cells.len().min(MAX_MOVE_CELLS)]))),
        _ => Err(Error::invalid(field, "give either its cells or its number")),
    }
}
