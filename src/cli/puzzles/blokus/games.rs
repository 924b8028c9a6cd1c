//! `puzzled blokus games`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, ValueEnum};
use serde::{Serialize, Serializer};

use super::{game_from, picture, position_in, spaced};
use crate::{
    Shard, api,
    blokus::game::{self, Position, RandomGame},
    cli::{
        Session,
        error::{Result, garbled},
        list::ListOptions,
        print::{Column, Format, PACKED_LIST_FORMATS, Picture, Printer, Record, Table, Value},
    },
};

/// Play games in which each legal move is equally likely, and print a record on each line
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled blokus games --variant duo --seed 7 --limit 3
  puzzled blokus games --limit 1000 --format parquet --output games.parquet")]
pub struct Games {
    /// The empty board to start from
    #[arg(long, value_enum, default_value = "classic", ignore_case = true)]
    variant: Variant,
    /// Start from the end of this record instead; - is standard input
    #[arg(long, short, value_name = "FILE", conflicts_with = "variant")]
    input: Option<PathBuf>,
    /// Choose other games; game k of a seed is always the same
    #[arg(long, value_name = "S", default_value = "0")]
    seed: u64,
    /// How many games there are, in all shards together
    #[arg(long, value_name = "N")]
    limit: u64,
    /// List only part I of K parts, with I from 0; joined in order, the parts are the whole list
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Variant {
    /// Four colours on 20×20
    Classic,
    /// Two colours on 14×14
    Duo,
}

impl Games {
    pub async fn run(self, session: &Session) -> Result {
        let start = &match (&self.input, self.variant) {
            (Some(path), _) => position_in(path)?,
            (None, Variant::Classic) => Position::new(game::Variant::CLASSIC),
            (None, Variant::Duo) => Position::new(game::Variant::DUO),
        };
        let request =
            api::ListGamesRequest { game: game_from(start), seed: self.seed, count: self.limit, options: None };
        let print = |printer: &mut Printer, page: api::ListGamesResponse| {
            if let Some(arrow) = &page.arrow {
                return printer.print_arrow(arrow);
            }
            let read = |bytes| Some(Played { start, game: RandomGame::unpack(start.variant(), bytes)? });
            let games = page.packed_games.chunks(RandomGame::packed_len(start.variant())).map(read);
            printer.print(games.collect::<Option<Vec<_>>>().ok_or_else(|| garbled("a game is malformed"))?)
        };
        let header = Played::COLUMNS.iter().map(|(name, _)| *name).collect::<Vec<_>>().join(",");
        ListOptions::of_shard(self.shard).run_with(session, request, header, print).await
    }
}

struct Played<'a> {
    start: &'a Position,
    game: RandomGame,
}

impl Played<'_> {
    fn record(&self) -> String {
        self.start.record(self.game.moves()).expect("the command reads only variants that have records")
    }
}

impl Serialize for Played<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        api::RandomGame::new(self.start, &self.game).serialize(serializer)
    }
}

impl Record for Played<'_> {
    const FORMATS: &'static [Format] = PACKED_LIST_FORMATS;
    type Row = (u64, String, String);
    const COLUMNS: &'static [Column<Self::Row>] = &[
        ("game", |row| Value::Number(row.0)),
        ("scores", |row| row.1.as_str().into()),
        ("record", |row| row.2.as_str().into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.record())
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&(self.game.index, spaced(self.game.scores()), self.record()));
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        self.game.pack(self.start.variant(), bytes);
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let mut end = self.start.clone();
        self.game.moves().for_each(|(colour, next)| end.lay(colour, next));
        Ok(vec![picture(&end, format!("game {}, scores {}", self.game.index, spaced(self.game.scores())))])
    }
}
