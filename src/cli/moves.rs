//! `puzzled moves`.

use std::path::{Path, PathBuf};

use clap::{Args, Subcommand};
use serde::Deserialize;

use super::{
    Session,
    byte_records::ByteRecords,
    count::CountOptions,
    failure::{Outcome, refused},
    input,
    list::{ListOptions, Records},
    picture::{Paint, Picture},
    session::Format,
};
use crate::{
    Square, api,
    moves::{DEFAULT_SIDE, Error, Kind, Piece, Position},
};

/// Chess move combinations
///
/// Each rook, bishop and queen picks a destination or stays, and all advance one square a second. A
/// combination is valid if no two ever share a square.
#[derive(Subcommand)]
pub(super) enum Moves {
    /// Count the valid combinations
    #[command(after_help = "Examples:\n  puzzled moves count Qg4 Bd6\n  puzzled moves count --input leetcode.json")]
    Count {
        #[command(flatten)]
        pieces: Pieces,
        #[command(flatten)]
        options: CountOptions,
    },
    /// List them, each as the destinations of the pieces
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
pub(super) struct Pieces {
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

/// The side, and the pieces, each with the user's words for it.
type Written = (u32, Vec<(Piece, String)>);

fn typed(arguments: &[String], side: u32) -> Outcome<Written> {
    let piece = |text: &str| match algebraic(text, side) {
        Some(piece) => Ok((piece, text.into())),
        None => Err(refused(format_args!("{text:?} is not a piece like Ra8: R, B or Q, the file and the rank"))),
    };
    let words = arguments.iter().flat_map(|argument| argument.split([' ', ','])).filter(|word| !word.is_empty());
    Ok((side, words.map(piece).collect::<Outcome<_>>()?))
}

fn leetcode(path: &Path, given_side: Option<u32>) -> Outcome<Written> {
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
        serde_json::from_str(&input::text(path)?).map_err(|error| refuse(input::json_fault(&error)))?;
    if let Some((side, given)) = side.zip(given_side).filter(|(side, given)| side != given) {
        return Err(refuse(format!("its side is {side}, but --side is {given}")));
    }
    if pieces.len() != positions.len() {
        return Err(refuse(format!("there are {} pieces but {} positions", pieces.len(), positions.len())));
    }
    let piece = |(name, [row, column]): (&String, [u32; 2])| {
        let known = KINDS.into_iter().find(|(.., known)| known.eq_ignore_ascii_case(name.trim()));
        let (kind, _, name) = known.ok_or_else(|| refuse(format!("{name:?} is not a rook, bishop or queen")))?;
        let words = format!("{}: the {name} at [{row}, {column}] (counted from 1)", input::name(path));
        Ok((Piece { kind, square: Square::new(row.wrapping_sub(1), column.wrapping_sub(1)) }, words))
    };
    Ok((side.or(given_side).unwrap_or(DEFAULT_SIDE), pieces.iter().zip(positions).map(piece).collect::<Outcome<_>>()?))
}

impl Pieces {
    /// Checked here too, so that a fault is named as the user wrote it.
    fn read(&self) -> Outcome<(u32, Vec<api::Piece>)> {
        let (side, read) = match &self.input {
            Some(path) => leetcode(path, self.side)?,
            None => typed(&self.pieces, self.side.unwrap_or(DEFAULT_SIDE))?,
        };
        let (pieces, words): (Vec<_>, Vec<_>) = read.into_iter().unzip();
        let position = Position::new(side, pieces).map_err(|error| match error {
            Error::OffBoard { index, side, .. } => {
                refused(format_args!("{} is off the {side}×{side} board", words[index]))
            }
            Error::SharedSquare { index, .. } => {
                refused(format_args!("{} stands on the square of an earlier piece", words[index]))
            }
            Error::Side(_) | Error::PieceCount(_) => refused(error),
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
    pub async fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Count { pieces, options } => {
                let (side, pieces) = pieces.read()?;
                options
                    .run(session, api::TrackCombinationCountRequest { pieces, side: Some(side), options: None })
                    .await
            }
            Self::List { pieces, options } => {
                let (side, pieces) = pieces.read()?;
                let records = Combinations::new(session.format, side, pieces.clone());
                options
                    .run(session, api::ListCombinationsRequest { pieces, side: Some(side), options: None }, records)
                    .await
            }
        }
    }
}

struct Combinations {
    side: u32,
    pieces: Vec<api::Piece>,
    words: ByteRecords,
}

fn destination(byte: u8, side: u32) -> Square {
    let byte = u32::from(byte) % (side * side);
    Square::new(byte / side, byte % side)
}

fn square_name(Square { row, column }: Square, side: u32) -> String {
    format!("{}{}", char::from(b'a' + column as u8), side - row)
}

impl Combinations {
    fn new(format: Format, side: u32, pieces: Vec<api::Piece>) -> Self {
        let words =
            ByteRecords::new(format, pieces.len(), "destinations", |byte| match (format, destination(byte, side)) {
                (Format::Jsonl, Square { row, column }) => format!("{{\"row\":{row},\"column\":{column}}}"),
                (Format::Csv, Square { row, column }) => format!("{row},{column}"),
                (_, square) => square_name(square, side),
            });
        Self { side, pieces, words }
    }
}

impl Records<api::ListCombinationsResponse> for Combinations {
    fn columns(&self) -> String {
        (0..self.pieces.len()).map(|piece| format!("row_{piece},column_{piece}")).collect::<Vec<_>>().join(",")
    }

    fn word(&self, page: &api::ListCombinationsResponse, take: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        self.words.word(&page.packed_combinations, take)
    }

    fn pictures(&self, page: &api::ListCombinationsResponse) -> impl Iterator<Item = Outcome<Picture>> {
        page.packed_combinations.chunks_exact(self.pieces.len()).map(|record| {
            let squares = record.iter().map(|&byte| destination(byte, self.side));
            let names: Vec<_> = squares.clone().map(|square| square_name(square, self.side)).collect();
            let mut picture = Picture::new(self.side, self.side, names.join(" "));
            self.pieces.iter().for_each(|piece| picture.put(Square::new(piece.row, piece.column), Paint::Faint, 'o'));
            for (piece, square) in self.pieces.iter().zip(squares) {
                picture.put(
                    square,
                    Paint::Piece,
                    super::last_word(piece.kind().as_str_name()).chars().next().unwrap_or('?'),
                );
            }
            Ok(picture)
        })
    }
}
