//! `puzzled moves`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Deserialize;

use super::without_prefix;
use crate::{
    Square, api,
    cli::{
        Session,
        count::CountOptions,
        error::{Result, refused},
        input,
        list::ListOptions,
        print::{ColumnType, PackedColumn, PackedList, Paint, Picture},
    },
    moves::{DEFAULT_SIDE, Error, Kind, Piece, Position},
};

/// Chess move combinations
///
/// Each rook, bishop and queen picks a destination or stays, and all advance one square a second. A
/// combination is valid if no two ever share a square.
#[derive(Subcommand)]
pub enum Moves {
    /// Count the valid combinations
    #[command(after_help = "Examples:\n  puzzled moves count Qg4 Bd6\n  puzzled moves count --input leetcode.json")]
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
    /// 1 to 10 pieces, like Ra8: R, B or Q, the file and the rank
    #[arg(value_name = "PIECE", required_unless_present = "input", conflicts_with = "input")]
    pieces: Vec<String>,
    /// Read {"pieces": ["rook"], "positions": [[1, 1]]}, with rows and columns from 1; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// The side of the board, 1 to 16 [default: the file's "side", or 8]
    #[arg(long, value_name = "N")]
    side: Option<u32>,
}

const KINDS: [(Kind, api::PieceKind, &str); 3] = [
    (Kind::Rook, api::PieceKind::Rook, "rook"),
    (Kind::Bishop, api::PieceKind::Bishop, "bishop"),
    (Kind::Queen, api::PieceKind::Queen, "queen"),
];

/// A rank of 0 or past the side gives a row that is off the board.
fn algebraic(text: &str, side: u32) -> Option<Piece> {
    let text = text.trim().to_ascii_lowercase();
    let [letter, file @ b'a'..=b'z', b'0'..=b'9', ..] = *text.as_bytes() else { return None };
    let (kind, ..) = KINDS.into_iter().find(|(.., name)| name.as_bytes()[0] == letter)?;
    let row = side.checked_sub(text[2..].parse().ok()?).unwrap_or(side);
    Some(Piece { kind, square: Square::new(row, (file - b'a').into()) })
}

/// The side, and the pieces, each with the text that names it in an error.
type Written = (u32, Vec<(Piece, String)>);

fn typed(arguments: &[String], side: u32) -> Result<Written> {
    let piece = |text: &str| match algebraic(text, side) {
        Some(piece) => Ok((piece, text.into())),
        None => Err(refused(format_args!("{text:?} is not a piece like Ra8: R, B or Q, the file and the rank"))),
    };
    let words = arguments.iter().flat_map(|argument| argument.split([' ', ','])).filter(|word| !word.is_empty());
    Ok((side, words.map(piece).collect::<Result<_>>()?))
}

fn leetcode(path: &Path, given_side: Option<u32>) -> Result<Written> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with \"pieces\" and \"positions\"")]
    struct File {
        #[serde(alias = "PIECES")]
        pieces: Vec<String>,
        #[serde(alias = "POSITIONS")]
        positions: Vec<[u32; 2]>,
        #[serde(alias = "SIDE")]
        side: Option<u32>,
    }
    let refuse = |reason: String| refused(reason).at(input::name(path));
    let File { pieces, positions, side } =
        serde_json::from_str(&input::text(path)?).map_err(|error| refuse(input::json_error(&error)))?;
    if let Some((side, given)) = side.zip(given_side).filter(|(side, given)| side != given) {
        return Err(refuse(format!("its side is {side}, but --side is {given}")));
    }
    if pieces.len() != positions.len() {
        return Err(refuse(format!("there are {} pieces but {} positions", pieces.len(), positions.len())));
    }
    let piece = |(name, [row, column]): (&String, [u32; 2])| {
        let known = KINDS.into_iter().find(|(.., known)| known.eq_ignore_ascii_case(name.trim()));
        let (kind, _, name) = known.ok_or_else(|| refuse(format!("{name:?} is not a rook, bishop or queen")))?;
        let label = format!("{}: the {name} at [{row}, {column}] (counted from 1)", input::name(path));
        Ok((Piece { kind, square: Square::new(row.wrapping_sub(1), column.wrapping_sub(1)) }, label))
    };
    Ok((side.or(given_side).unwrap_or(DEFAULT_SIDE), pieces.iter().zip(positions).map(piece).collect::<Result<_>>()?))
}

impl Pieces {
    /// The position is checked here too, so that an error can name a piece as the user wrote it.
    fn read(&self) -> Result<(u32, Vec<api::Piece>)> {
        let (side, read) = match &self.input {
            Some(path) => leetcode(path, self.side)?,
            None => typed(&self.pieces, self.side.unwrap_or(DEFAULT_SIDE))?,
        };
        let (pieces, labels): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let position = Position::new(side, pieces).map_err(|error| match error {
            Error::OffBoard { index, side, .. } => {
                refused(format_args!("{} is off the {side}×{side} board", labels[index]))
            }
            Error::SharedSquare { index, .. } => {
                refused(format_args!("{} stands on the square of an earlier piece", labels[index]))
            }
            _ => refused(error),
        })?;
        let piece = |&Piece { kind, square }| api::Piece {
            kind: KINDS[kind as usize].1.into(),
            row: square.row,
            column: square.column,
        };
        Ok((side, position.pieces().iter().map(piece).collect()))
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
            let mut picture = Picture::new(side, side, caption);
            pieces.iter().for_each(|piece| picture.put(Square::new(piece.row, piece.column), Paint::Faint, 'o'));
            for (piece, cell) in pieces.iter().zip(destinations.iter().copied().map(u32::from)) {
                let initial = without_prefix(piece.kind().as_str_name()).chars().next().unwrap_or('?');
                picture.put(Square::new(cell / side % side, cell % side), Paint::Piece, initial);
            }
            Ok(picture)
        }),
    }
}
