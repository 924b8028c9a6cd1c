//! `puzzled queens`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    Square, api,
    cli::{
        Session,
        count::CountOptions,
        error::Result,
        input,
        list::ListOptions,
        print::{Colour, ColumnType, PackedColumn, PackedList, Paint, Picture, Style},
    },
    queens::{MAX_LIST_SIDE, Setup},
};

/// N queens, no two on a row, column or diagonal
#[derive(Subcommand)]
pub enum Queens {
    /// Count the solutions, for n up to 28
    #[command(
        after_help = "Examples:\n  puzzled queens count 12 --unique\n  puzzled queens count 16 --shard 0/4 --output 0.txt"
    )]
    Count {
        #[command(flatten)]
        board: Board,
        #[command(flatten)]
        options: CountOptions,
    },
    /// List the solutions in order, for n up to 32; each gives the queens' columns, from the top row down
    #[command(
        after_help = "Examples:\n  puzzled queens list 8 --limit 3 --format draw\n  puzzled queens list --input board.txt"
    )]
    List {
        #[command(flatten)]
        board: Board,
        #[command(flatten)]
        options: ListOptions,
    },
}

#[derive(Args)]
pub struct Board {
    /// The side of an empty board
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    n: Option<u32>,
    /// Read a grid (Q or 1 placed, # forbidden, . _ - or 0 free), or a line of columns like "1 ? ? 2"; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take solutions that differ by a rotation or reflection as one
    #[arg(long)]
    unique: bool,
}

impl Board {
    fn read(&self) -> Result<api::ListSolutionsRequest> {
        let Setup { n, placed, forbidden } = match &self.input {
            Some(path) => input::board(path, Setup::read)?,
            None => Setup { n: self.n.unwrap_or(0), ..Setup::default() },
        };
        let [placed, forbidden] = [placed, forbidden].map(|squares| squares.into_iter().map(Into::into).collect());
        Ok(api::ListSolutionsRequest { n, placed, forbidden, unique: self.unique, options: None })
    }
}

impl Queens {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Count { board, options } => {
                let api::ListSolutionsRequest { n, placed, forbidden, unique, .. } = board.read()?;
                let request = api::TrackSolutionCountRequest { n, placed, forbidden, unique, options: None };
                options.run(session, request).await
            }
            Self::List { board, options } => {
                let request = board.read()?;
                options.run(session, request.clone(), solutions(request)).await
            }
        }
    }
}

fn solutions(request: api::ListSolutionsRequest) -> PackedList<api::ListSolutionsResponse> {
    let api::ListSolutionsRequest { n, placed, forbidden, .. } = request;
    // The worker will refuse a larger side. Until then, it must not set the size of anything.
    let kind = ColumnType::U8s { len: n.min(MAX_LIST_SIDE) as usize, csv_name: "row" };
    PackedList {
        columns: vec![PackedColumn { name: "columns", kind, values: |page| &page.packed_solutions }],
        draw: Box::new(move |columns, caption| {
            let mut picture = Picture::new(Style::Chequered, n, n, caption);
            picture.put(forbidden.iter().map(Square::from), Paint::Tint(Colour::GREY), '#');
            picture.put((0..).zip(columns).map(|(row, &column)| Square::new(row, column.into())), Paint::Figure, '♛');
            placed.iter().for_each(|square| picture.put([square.into()], Paint::Frame, ""));
            Ok(picture)
        }),
    }
}
