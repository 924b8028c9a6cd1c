//! `puzzled queens`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    Square, api,
    cli::{
        Session,
        board::{BoardSyntax, squares_with},
        count::CountOptions,
        error::{Result, refused},
        list::ListOptions,
        print::{ColumnType, PackedColumn, PackedList, Paint, Picture},
    },
    queens::MAX_LIST_SIDE,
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
    /// Read a drawn board: Q placed, # forbidden, . free; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take solutions that differ by a rotation or reflection as one
    #[arg(long)]
    unique: bool,
}

const SYNTAX: BoardSyntax<3> = BoardSyntax {
    cells: *b"Q#.",
    legend: "Q (placed), # (forbidden) or . (free)",
    is_square: true,
    max_side: MAX_LIST_SIDE as usize,
};

impl Board {
    fn read(&self) -> Result<api::ListSolutionsRequest> {
        let mut request =
            api::ListSolutionsRequest { n: self.n.unwrap_or(0), unique: self.unique, ..Default::default() };
        if let Some(path) = &self.input {
            (request.n, _) = SYNTAX.read(path, |row, cells| {
                request.placed.extend(squares_with(b'Q', row, cells));
                request.forbidden.extend(squares_with(b'#', row, cells));
                // The queens are checked row by row, so that an attack is reported with its line.
                let placed: Vec<_> = request.placed.iter().map(Square::from).collect();
                crate::queens::Board::new(MAX_LIST_SIDE, &placed, &[]).map(drop).map_err(refused)
            })?;
        }
        Ok(request)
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
    // The worker has yet to check the side.
    let kind = ColumnType::U8s { len: n.min(MAX_LIST_SIDE) as usize, csv_name: "row" };
    PackedList {
        columns: vec![PackedColumn { name: "columns", kind, values: |page| &page.packed_solutions }],
        draw: Box::new(move |columns, caption| {
            let mut picture = Picture::new(n, n, caption);
            forbidden.iter().for_each(|square| picture.put(square.into(), Paint::Other, '#'));
            for square in (0..).zip(columns).map(|(row, &column)| Square::new(row, column.into())) {
                picture.put(square, if placed.contains(&square.into()) { Paint::Fresh } else { Paint::Piece }, 'Q');
            }
            Ok(picture)
        }),
    }
}
