//! `puzzled rush-hour`.

mod solve;

use clap::{Args, Subcommand};

use crate::{
    Square, api,
    cli::{
        Session,
        error::{Result, garbled},
        list::ListOptions,
        print::{Colour, ColumnType, PackedColumn, PackedList, Paint, Picture, Style},
    },
    rush_hour::{Board, Car, MAX_SIDE},
};

/// Rush Hour: solve boards, and list every puzzle worth playing
///
/// A BOARD has a character for each of its 16, 25 or 36 cells, row by row, with or without / between the rows.
/// o or . is empty, x is a wall, and any other letter or digit is a car. A is the red car, which must reach the
/// right edge.
#[derive(Subcommand)]
pub enum RushHour {
    Solve(solve::Solve),
    List(List),
}

impl RushHour {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Solve(solve) => solve.run(session).await,
            Self::List(list) => list.run(session).await,
        }
    }
}

/// List every puzzle worth playing: its moves, its board, and the positions that it can reach
///
/// Such a puzzle is the hardest of the positions that can reach each other, and is easier without any one of its
/// cars or walls.
#[derive(Args)]
#[command(
    mut_arg("sample", |sample| sample.hide(true)),
    mut_arg("seed", |seed| seed.hide(true)),
    after_help = "\
Examples:
  puzzled rush-hour list --side 5 --min-moves 18 --format draw
  puzzled rush-hour list --shard 0/1000 --format parquet --output 0.parquet"
)]
pub struct List {
    /// The side of the boards, 4 to 6
    #[arg(long, value_name = "N", default_value_t = MAX_SIDE)]
    side: u32,
    /// The most walls on a board, 0 to 2
    #[arg(long, value_name = "N", default_value_t = 0)]
    walls: u32,
    /// Only puzzles that need at least this many moves
    #[arg(long, value_name = "N")]
    min_moves: Option<u32>,
    /// Only puzzles that need at most this many moves
    #[arg(long, value_name = "N")]
    max_moves: Option<u32>,
    #[command(flatten)]
    options: ListOptions,
}

impl List {
    async fn run(self, session: &Session) -> Result {
        let Self { side, walls, min_moves, max_moves, options } = self;
        let request = api::ListRushHourRequest { side: Some(side), walls, min_moves, max_moves, options: None };
        options.run(session, request, puzzles(side)).await
    }
}

fn puzzles(side: u32) -> PackedList<api::ListRushHourResponse> {
    // The worker will refuse a larger side. Until then, it must not set the size of anything.
    let len = side.min(MAX_SIDE).pow(2) as usize;
    PackedList {
        columns: vec![
            PackedColumn { name: "moves", kind: ColumnType::PaddedU8, values: |page| &page.packed_moves },
            PackedColumn { name: "board", kind: ColumnType::Letters { len }, values: |page| &page.packed_boards },
            PackedColumn { name: "positions", kind: ColumnType::U32, values: |page| &page.packed_positions },
        ],
        // A record's line of text is one of the ways to write its board.
        draw: Box::new(|_, line| Ok(picture(&line.parse().map_err(garbled)?, line))),
    }
}

fn picture(board: &Board, caption: String) -> Picture {
    let mut picture = Picture::new(Style::Tray, board.side(), board.side(), caption);
    picture.put(board.walls(), Paint::Wall, "x");
    for (index, car) in board.cars().enumerate() {
        let colour = match car {
            _ if index == 0 => Colour::RED,
            Car { rows: 1, .. } => Colour::GREEN,
            _ => Colour::BLUE,
        };
        picture.put(squares(car), Paint::Block(colour), car.label);
    }
    picture.exit_row = board.cars().next().map(|red| red.square.row);
    picture
}

fn squares(Car { square, rows, columns, .. }: Car) -> impl Iterator<Item = Square> {
    (0..rows * columns).map(move |at| Square::new(square.row + at / columns, square.column + at % columns))
}
