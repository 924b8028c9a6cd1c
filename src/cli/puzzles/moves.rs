//! `puzzled moves`.

use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::{
    Square, api,
    cli::{
        Session,
        count::CountOptions,
        error::{Result, refused},
        input,
        list::ListOptions,
        print::{ColumnType, PackedColumn, PackedList, Picture, Style},
    },
    moves::{Kind, Piece, Position},
};

/// Chess move combinations
///
/// Each rook, bishop and queen picks a destination or stays, and all advance one square a second. A
/// combination is valid if no two ever share a square.
#[derive(Subcommand)]
pub enum Moves {
    /// Count the valid combinations
    #[command(
        after_help = "Examples:\n  puzzled moves count Qg4 Bd6\n  puzzled moves count 8/8/3b4/8/6Q1/8/8/8\n  puzzled moves count --input leetcode.json"
    )]
    Count {
        #[command(flatten)]
        pieces: Pieces,
        #[command(flatten)]
        options: CountOptions,
    },
    /// List the valid combinations, each as the destinations of the pieces
    #[command(
        after_help = "Examples:\n  puzzled moves list Ra8 Bb7 --limit 5\n  puzzled moves list Qa1 Qp16 --side 16 --format csv"
    )]
    List {
        #[command(flatten)]
        pieces: Pieces,
        #[command(flatten)]
        options: ListOptions,
    },
}

#[derive(Args)]
pub struct Pieces {
    /// 1 to 10 pieces, like Ra8: R, B or Q, the file and the rank; or a FEN
    #[arg(value_name = "PIECE", required_unless_present = "input", conflicts_with = "input")]
    pieces: Vec<String>,
    /// Read the pieces, a FEN, a grid, or LeetCode's pieces = ["rook"], positions = [[1,1]]; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The side of the board, 1 to 16 [default: that of the FEN or the file, or 8]
    #[arg(long, value_name = "N")]
    side: Option<u32>,
}

impl Pieces {
    fn read(&self) -> Result<(u32, Vec<api::Piece>)> {
        let position = match &self.input {
            Some(path) => input::board(path, |input| Position::read(input, self.side))?,
            None => Position::read(self.pieces.join(" ").as_bytes(), self.side).map_err(refused)?,
        };
        let piece = |&Piece { kind, square }| {
            let kind = match kind {
                Kind::Rook => api::PieceKind::Rook,
                Kind::Bishop => api::PieceKind::Bishop,
                Kind::Queen => api::PieceKind::Queen,
            };
            api::Piece { kind: kind.into(), row: square.row, column: square.column }
        };
        Ok((position.side(), position.pieces().iter().map(piece).collect()))
    }
}

impl Moves {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Count { pieces, options } => {
                let (side, pieces) = pieces.read()?;
                let request = api::TrackCombinationCountRequest { pieces, side: Some(side), options: None };
                options.run(session, request).await
            }
            Self::List { pieces, options } => {
                let (side, pieces) = pieces.read()?;
                let request = api::ListCombinationsRequest { pieces: pieces.clone(), side: Some(side), options: None };
                options.run(session, request, combinations(side, pieces)).await
            }
        }
    }
}

fn combinations(side: u32, pieces: Vec<api::Piece>) -> PackedList<api::ListCombinationsResponse> {
    let kind = ColumnType::Squares { len: pieces.len(), side: side as u8 };
    PackedList {
        columns: vec![PackedColumn { name: "destinations", kind, values: |page| &page.packed_combinations }],
        draw: Box::new(move |destinations, caption| {
            let mut picture = Picture::new(Style::Algebraic, side, side, caption);
            for (piece, cell) in pieces.iter().zip(destinations.iter().copied().map(u32::from)) {
                let figure = match piece.kind() {
                    api::PieceKind::Rook => '♜',
                    api::PieceKind::Bishop => '♝',
                    _ => '♛',
                };
                let destination = Square::new(cell / side % side, cell % side);
                picture.put_moved(line(Square::new(piece.row, piece.column), destination), figure);
            }
            Ok(picture)
        }),
    }
}

/// The squares of a straight or diagonal line, both ends included.
fn line(start: Square, end: Square) -> Vec<Square> {
    let towards = |from: u32, to: u32| to.clamp(from.saturating_sub(1), from + 1);
    let next =
        |&at: &Square| (at != end).then(|| Square::new(towards(at.row, end.row), towards(at.column, end.column)));
    std::iter::successors(Some(start), next).collect()
}
