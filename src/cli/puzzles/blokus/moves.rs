//! `puzzled blokus moves`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{FORMATS, GameFile, game_from, picture, position_in, put};
use crate::{
    api::{self, MoveForm},
    blokus::{Placement, game::Position},
    cli::{
        Session,
        error::{Result, garbled},
        print::{Column, Count, Format, Paint, Picture, Record, Table},
    },
};

/// List the legal moves of the colour to play, each as its cells
#[derive(Args)]
#[command(after_help = "\
Examples:
  echo '(;GM[Blokus Duo])' | puzzled blokus moves --input - --count
  echo '(;GM[Blokus];1[a20])' | puzzled blokus moves --input - --format csv")]
pub struct Moves {
    #[command(flatten)]
    game: GameFile,
    /// Print only how many there are
    #[arg(long)]
    count: bool,
}

impl Moves {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(if self.count { Count::FORMATS } else { FORMATS })?;
        let position = &position_in(&self.game.input)?;
        let request = api::FindLegalMovesRequest { game: game_from(position), form: MoveForm::Numbers.into() };
        let moves = session.client().await?.call(request).await?.legal_moves.unwrap_or_default();
        if self.count {
            return printer.print_last(Count { count: moves.count.into() });
        }
        let legal = |number| {
            let placement = position.variant().numbered(number).map_err(garbled)?.placement();
            let cells = position.variant().cell_names(&placement.cells().collect::<Vec<_>>());
            Ok(Legal { number, piece: placement.name(), cells, placement, position })
        };
        printer.print(moves.numbers.into_iter().map(legal).collect::<Result<Vec<_>>>()?)?;
        printer.finish()
    }
}

#[derive(Serialize)]
struct Legal<'a> {
    number: u32,
    piece: &'static str,
    cells: String,
    #[serde(skip)]
    placement: Placement,
    #[serde(skip)]
    position: &'a Position,
}

impl Record for Legal<'_> {
    const FORMATS: &'static [Format] = FORMATS;
    type Row = (u32, &'static str, String);
    const COLUMNS: &'static [Column<Self::Row>] =
        &[("number", |row| row.0.into()), ("piece", |row| row.1.into()), ("cells", |row| row.2.as_str().into())];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.cells)
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&(self.number, self.piece, self.cells.clone()));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let mut picture = picture(self.position, self.cells.clone());
        put(&mut picture, self.position, self.position.to_play().unwrap_or(0), self.placement);
        picture.put(self.placement.cells(), Paint::Frame, "");
        Ok(vec![picture])
    }
}
