//! `puzzled queens`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use super::{
    Session,
    byte_records::ByteRecords,
    count::CountOptions,
    drawing::{Drawing, squares_with},
    failure::Outcome,
    list::{ListOptions, Records},
    picture::{Paint, Picture},
};
use crate::{Square, api, queens::MAX_LIST_SIDE};

/// N queens, no two on a row, column or diagonal
#[derive(Subcommand)]
pub(super) enum Queens {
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
    /// List them in order, each as the column of every row's queen, for n up to 32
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
pub(super) struct Board {
    /// The side of a free board
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    n: Option<u32>,
    /// Read a drawn board: Q placed, # forbidden, . free; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Take solutions that differ by a rotation or reflection as one
    #[arg(long)]
    unique: bool,
}

const DRAWING: Drawing<3> = Drawing {
    cells: *b"Q#.",
    legend: "Q (placed), # (forbidden) or . (free)",
    is_square: true,
    max_side: MAX_LIST_SIDE as usize,
};

impl Board {
    fn read(&self) -> Outcome<api::ListSolutionsRequest> {
        let mut request =
            api::ListSolutionsRequest { n: self.n.unwrap_or(0), unique: self.unique, ..Default::default() };
        if let Some(path) = &self.input {
            (request.n, _) = DRAWING.read(path, |row, cells| {
                request.placed.extend(squares_with(b'Q', row, cells));
                request.forbidden.extend(squares_with(b'#', row, cells));
                // Checked row by row, so that an attack is reported with its line.
                let placed: Vec<_> = request.placed.iter().map(Square::from).collect();
                crate::queens::Board::new(MAX_LIST_SIDE, &placed, &[]).map(drop).map_err(super::failure::refused)
            })?;
        }
        Ok(request)
    }
}

impl Queens {
    pub async fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Count { board, options } => {
                let api::ListSolutionsRequest { n, placed, forbidden, unique, .. } = board.read()?;
                options
                    .run(session, api::TrackSolutionCountRequest { n, placed, forbidden, unique, options: None })
                    .await
            }
            Self::List { board, options } => {
                let request = board.read()?;
                let words =
                    ByteRecords::new(session.format, request.n as usize, "columns", |column| column.to_string());
                options.run(session, request.clone(), Solutions { request, words }).await
            }
        }
    }
}

struct Solutions {
    request: api::ListSolutionsRequest,
    words: ByteRecords,
}

impl Records<api::ListSolutionsResponse> for Solutions {
    fn columns(&self) -> String {
        (0..self.request.n.min(MAX_LIST_SIDE)).map(|row| format!("row_{row}")).collect::<Vec<_>>().join(",")
    }

    fn word(&self, page: &api::ListSolutionsResponse, take: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        self.words.word(&page.packed_solutions, take)
    }

    fn pictures(&self, page: &api::ListSolutionsResponse) -> impl Iterator<Item = Outcome<Picture>> {
        let api::ListSolutionsRequest { n, placed, forbidden, .. } = &self.request;
        page.packed_solutions.chunks_exact(*n as usize).map(move |columns| {
            let mut picture = Picture::new(*n, *n, columns.iter().map(u8::to_string).collect::<Vec<_>>().join(" "));
            forbidden.iter().for_each(|square| picture.put(square.into(), Paint::Other, '#'));
            for square in (0..).zip(columns).map(|(row, &column)| Square::new(row, column.into())) {
                picture.put(square, if placed.contains(&square.into()) { Paint::Fresh } else { Paint::Piece }, 'Q');
            }
            Ok(picture)
        })
    }
}
