//! `puzzled queens`.

mod board;
mod solve;

use clap::Subcommand;

use self::board::{Board, Source};
use crate::{
    api,
    cli::{
        Session,
        count::CountOptions,
        error::Result,
        list::ListOptions,
        print::{ColumnType, PackedColumn, PackedList},
    },
    queens::{MAX_LIST_SIDE, Setup},
};

/// N queens, no two on a row, column or diagonal; or LinkedIn's Queens, with regions
#[derive(Subcommand)]
pub enum Queens {
    /// Count the solutions, for n up to 28
    #[command(
        after_help = "Examples:\n  puzzled queens count 12 --unique\n  puzzled queens count 16 --shard 0/4 --output 0.txt"
    )]
    Count {
        #[command(flatten)]
        source: Source,
        /// Take solutions that differ by a rotation or reflection as one
        #[arg(long, conflicts_with = "regions")]
        unique: bool,
        #[command(flatten)]
        options: CountOptions,
    },
    /// List the solutions in order, for n up to 32; each gives the queens' columns, from the top row down
    #[command(
        after_help = "Examples:\n  puzzled queens list 8 --limit 3 --format draw\n  puzzled queens list --input board.txt"
    )]
    List {
        #[command(flatten)]
        source: Source,
        /// Take solutions that differ by a rotation or reflection as one
        #[arg(long, conflicts_with = "regions")]
        unique: bool,
        #[command(flatten)]
        options: ListOptions,
    },
    Solve(solve::Solve),
}

impl Queens {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Count { source, unique, options } => {
                let api::FindSolutionsRequest { n, placed, forbidden, regions, .. } =
                    source.read(Setup::read)?.request();
                let request = api::TrackSolutionCountRequest { n, placed, forbidden, unique, options: None, regions };
                options.run(session, request).await
            }
            Self::List { source, unique, options } => {
                let board = source.read(Setup::read)?;
                let api::FindSolutionsRequest { n, placed, forbidden, regions, .. } = board.request();
                let request = api::ListSolutionsRequest { n, placed, forbidden, unique, options: None, regions };
                options.run(session, request, solutions(board)).await
            }
            Self::Solve(solve) => solve.run(session).await,
        }
    }
}

fn solutions(board: Board) -> PackedList<api::ListSolutionsResponse> {
    // The worker will refuse a larger side. Until then, it must not set the size of anything.
    let kind = ColumnType::U8s { len: board.n().min(MAX_LIST_SIDE) as usize, csv_name: "row" };
    PackedList {
        columns: vec![PackedColumn { name: "columns", kind, values: |page| &page.packed_solutions }],
        draw: Box::new(move |columns, caption| Ok(board.picture(columns.iter().map(|&column| column.into()), caption))),
    }
}
