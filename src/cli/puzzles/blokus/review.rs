//! `puzzled blokus review`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{FORMATS, GameFile, board, picture, read_game, spaced, squares};
use crate::{
    api::{self, blokus_game::Start},
    blokus::game::{Game, Position},
    cli::{
        Session,
        error::{CommandError, Result, garbled},
        input,
        print::{Column, Format, Paint, Picture, Record, Table},
    },
};

/// Find a game's first illegal move, or its scores and how it stands; exit 1 if a move is illegal
///
/// Given a board and no record, this does what `check` does.
#[derive(Args)]
#[command(after_help = "\
Examples:
  echo '(;GM[Blokus Duo];B[f9,e10,f10,g10,f11];W[j5])' | puzzled blokus review --input -
  puzzled blokus games --limit 1 | puzzled blokus review --input - --each-move --format svg")]
pub struct Review {
    #[command(flatten)]
    game: GameFile,
    /// In a picture, show the board after each move
    #[arg(long)]
    each_move: bool,
}

impl Review {
    pub async fn run(self, session: &Session) -> Result {
        let path = &self.game.input;
        let text = input::board_text(path)?;
        // A board may be written in round brackets too, but has no square ones then.
        if !(text.contains('(') && text.contains('[')) && !text.trim_start().starts_with("(;") {
            return board::check(session, path, &text, Vec::new()).await;
        }
        let printer = session.printer(FORMATS)?;
        let (game, _) = read_game(path, &text)?;
        let request = api::BlokusGame { start: Some(Start::Record(text)), ..Default::default() };
        let response = session.client().await?.call(api::ReviewGameRequest { game: Some(request) }).await?;

        let is_valid = response.valid;
        let state = response.state.clone().unwrap_or_default();
        let position = Position::from_bytes(&state.position).map_err(garbled)?;
        printer.print_last(Reviewed { response, state, position, game: self.each_move.then_some(game) })?;
        if is_valid { Ok(()) } else { Err(CommandError::No) }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Reviewed {
    response: api::ReviewGameResponse,
    #[serde(skip)]
    state: api::BlokusState,
    #[serde(skip)]
    position: Position,
    /// Only if each of its moves is to be drawn.
    #[serde(skip)]
    game: Option<Game>,
}

impl Reviewed {
    fn verdict(&self) -> &'static str {
        board::verdict_name(self.response.valid)
    }

    fn turn(&self) -> String {
        let to_play = |colour| format!("{} to play", self.position.variant().colour_name(colour));
        self.position.to_play().map_or("game over".into(), to_play)
    }

    /// Each colour's name, and the names of the pieces that it has left.
    fn pieces_left(&self) -> impl Iterator<Item = (&'static str, String)> {
        let variant = self.position.variant();
        (0..variant.colours()).map(|colour| (variant.colour_name(colour), spaced(self.position.pieces_left(colour))))
    }
}

impl Record for Reviewed {
    const FORMATS: &[Format] = FORMATS;
    type Row = (&'static str, &'static str, String);
    const COLUMNS: &[Column<Self::Row>] =
        &[("kind", |row| row.0.into()), ("colour", |row| row.1.into()), ("value", |row| row.2.as_str().into())];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}\nscores {}", self.verdict(), spaced(&self.state.scores))?;
        self.response.illegal_move.iter().try_for_each(|illegal| writeln!(text, "{}", illegal.message))?;
        writeln!(text, "{}", self.turn())?;
        for (colour, left) in self.pieces_left() {
            writeln!(text, "{colour} has left: {}", if left.is_empty() { "nothing" } else { &left })?;
        }
        self.response.rows.iter().try_for_each(|row| writeln!(text, "{row}"))
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&("verdict", "", self.verdict().into()));
        self.response
            .illegal_move
            .iter()
            .for_each(|illegal| table.push(&("illegal_move", "", illegal.message.clone())));
        table.push(&("turn", "", self.turn()));
        for ((colour, left), score) in self.pieces_left().zip(&self.state.scores) {
            table.push(&("score", colour, score.to_string()));
            table.push(&("left", colour, left));
        }
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let mut pictures = Vec::new();
        if let Some(game) = &self.game {
            let draw = |position: &Position, cells: &[_]| {
                let mut picture = picture(position, format!("move {}", pictures.len() + 1));
                picture.put(cells.iter().copied(), Paint::Frame, "");
                pictures.push(picture);
            };
            game.review_with(draw).map_err(garbled)?;
        }
        let caption = format!("{}, scores {}, {}", self.verdict(), spaced(&self.state.scores), self.turn());
        let mut last = picture(&self.position, caption);
        if let Some(illegal) = &self.response.illegal_move {
            last.put(squares(&illegal.cells), Paint::Badge, '!');
            last.notes.push(illegal.message.clone());
        }
        pictures.push(last);
        Ok(pictures)
    }
}
