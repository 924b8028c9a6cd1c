//! Positions written in chess notation, as a FEN or a grid, or as LeetCode writes them.

use std::io::BufRead;

use serde::Deserialize;

use super::{DEFAULT_SIDE, Error, Kind, MAX_PIECES, MAX_SIDE, Piece, Position};
use crate::{
    GridError, Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, Meaning, Parser, excerpt, is_list},
};

const NAMES: [(Kind, &str); 3] = [(Kind::Rook, "rook"), (Kind::Bishop, "bishop"), (Kind::Queen, "queen")];

const ALPHABET: Alphabet<Kind> = Alphabet {
    meanings: &[
        Meaning { name: "a rook", marks: "R", value: Some(Kind::Rook) },
        Meaning { name: "a bishop", marks: "B", value: Some(Kind::Bishop) },
        Meaning { name: "a queen", marks: "Q", value: Some(Kind::Queen) },
        Meaning { name: "empty", marks: ". ", value: None },
    ],
    is_square: true,
    max_side: MAX_SIDE,
    example: "R../.B./... or the FEN R7/1B6/8/8/8/8/8/8",
};
const ARGUMENTS_EXAMPLE: &str = r#"pieces = ["rook"], positions = [[1,1]]"#;
const OBJECT_EXAMPLE: &str = r#"{"pieces": ["rook"], "positions": [[1, 1]]}"#;

impl Position {
    /// Reads a position in any of these notations. The side is the text's own if it has one, and `side` must then
    /// agree. Otherwise it is `side`, or 8.
    ///
    /// | Notation | Example |
    /// |---|---|
    /// | Chess notation | `Qg4 Bd6` |
    /// | LeetCode's, counted from 1, with or without the names | `pieces = ["queen","bishop"], positions = [[5,7],[3,4]]` |
    /// | The same as a JSON object, perhaps with a `"side"` | `{"pieces": ["rook"], "positions": [[1, 1]]}` |
    /// | A FEN or a grid, with the pieces in reading order | `8/8/3b4/8/6Q1/8/8/8 w - - 0 1`, `R../.B./...` |
    ///
    /// ```
    /// use puzzled::moves::Position;
    ///
    /// assert_eq!(Position::read("8/8/3b4/8/6Q1/8/8/8".as_bytes(), None)?.combination_count(), 281);
    /// # Ok::<(), puzzled::ReadError>(())
    /// ```
    pub fn read(input: impl BufRead, side: Option<u32>) -> Result<Self, ReadError> {
        let text = Lines::of_board(input)?.into_text()?;
        let has_digit = text.contains(|character: char| character.is_ascii_digit());
        let lower_case = text.to_ascii_lowercase();
        let has_name = NAMES.iter().any(|(_, name)| lower_case.contains(name));
        let written = if text.contains(['{', '=']) || is_list(&text) && (has_digit || has_name) {
            LeetCode::read(&text)?.written()?
        } else if let Some(grid) = expand_fen(&text) {
            from_grid(&grid)?
        } else if is_list(&text) || text.contains('/') || !has_digit && text.trim().contains('\n') {
            from_grid(&text)?
        } else {
            from_chess_notation(&text, side.unwrap_or(DEFAULT_SIDE))?
        };
        written.position(side)
    }
}

/// A position as it was written, not yet checked.
#[derive(Default)]
struct Written {
    side: Option<u32>,
    pieces: Vec<Piece>,
    /// What an error calls each piece.
    names: Vec<String>,
}

impl Written {
    fn push(&mut self, piece: Piece, name: String) -> Result<(), String> {
        if self.pieces.len() == MAX_PIECES {
            return Err(format!("{name} is one piece too many: there must be 1 to {MAX_PIECES}"));
        }
        self.pieces.push(piece);
        self.names.push(name);
        Ok(())
    }

    fn position(self, asked_side: Option<u32>) -> Result<Position, ReadError> {
        if let Some((side, asked)) = self.side.zip(asked_side).filter(|(side, asked)| side != asked) {
            return Err(ReadError::new(format_args!("the board's side is {side}, but a side of {asked} is asked for")));
        }
        let position = Position::new(self.side.or(asked_side).unwrap_or(DEFAULT_SIDE), self.pieces);
        position.map_err(|error| match error {
            Error::OffBoard { index, side, .. } => {
                ReadError::new(format_args!("{} is off the {side}×{side} board", self.names[index]))
            }
            Error::SharedSquare { index, .. } => {
                ReadError::new(format_args!("{} stands on the square of an earlier piece", self.names[index]))
            }
            _ => ReadError::new(error),
        })
    }
}

fn from_chess_notation(text: &str, side: u32) -> Result<Written, ReadError> {
    let mut written = Written::default();
    for word in
        text.split(|character: char| character == ',' || character.is_whitespace()).filter(|word| !word.is_empty())
    {
        let name = excerpt(word);
        let piece = chess_piece(&word.to_ascii_lowercase(), side).ok_or_else(|| {
            ReadError::new(format_args!(
                "\"{name}\" is not a piece like Ra8: R, B or Q, the file and the rank; a position may also be a FEN, or \
                 {ARGUMENTS_EXAMPLE}"
            ))
        })?;
        written.push(piece, name).map_err(ReadError::new)?;
    }
    Ok(written)
}

/// A rank of 0 or past the side gives a row that is off the board.
fn chess_piece(word: &str, side: u32) -> Option<Piece> {
    let [letter, file @ b'a'..=b'z', b'0'..=b'9', ..] = *word.as_bytes() else { return None };
    let (kind, _) = NAMES.into_iter().find(|(_, name)| name.as_bytes()[0] == letter)?;
    let row = side.checked_sub(word[2..].parse().ok()?).unwrap_or(side);
    Some(Piece { kind, square: Square::new(row, (file - b'a').into()) })
}

fn from_grid(text: &str) -> Result<Written, ReadError> {
    let mut written = Written::default();
    let (side, _) = ALPHABET.read(Lines::of_board(text.as_bytes())?, |square, kind| {
        written.push(Piece { kind, square }, format!("the piece on {square}"))
    })?;
    Ok(Written { side: Some(side), ..written })
}

/// If the text is a FEN, its board with each number of empty squares written out. Colours and the later fields make
/// no difference to the puzzle.
fn expand_fen(text: &str) -> Option<String> {
    let mut fields = text.split_whitespace();
    let mut board = fields.next().filter(|board| board.contains('/') && board.len() < 1000)?;
    if text.trim().contains('\n') || !matches!(fields.next(), None | Some("w" | "b" | "W" | "B")) {
        return None;
    }
    let mut grid = text[..text.len() - text.trim_start().len()].to_owned();
    while let Some(start) = board.find(|character: char| character.is_ascii_digit()) {
        let rest = board[start..].trim_start_matches(|character: char| character.is_ascii_digit());
        let number = &board[start..board.len() - rest.len()];
        grid.push_str(&board[..start]);
        // Any other number is left for the grid's reader to refuse.
        match number.parse::<u8>() {
            Ok(empty) if !number.starts_with('0') => grid.push_str(&".".repeat(empty.into())),
            _ => grid.push_str(number),
        }
        board = rest;
    }
    Some(grid + board)
}

/// The arguments of LeetCode's problem 2056. Data frames write whole numbers as `5.0`.
#[derive(Default, Deserialize)]
#[serde(expecting = "an object with \"pieces\" and \"positions\"")]
struct LeetCode {
    #[serde(alias = "PIECES")]
    pieces: Vec<String>,
    #[serde(alias = "POSITIONS")]
    positions: Vec<[f64; 2]>,
    #[serde(alias = "SIDE", default)]
    side: Option<f64>,
}

impl LeetCode {
    fn read(text: &str) -> Result<Self, ReadError> {
        serde_json::from_str(text).or_else(|error| {
            if !text.trim_start().starts_with('{') {
                // An example is often copied with its answer.
                let text = text.split_once("Output:").map_or(text, |(input, _)| input);
                return Parser::whole(text, Self::from_arguments)
                    .map_err(|error| error.in_text(text, ARGUMENTS_EXAMPLE));
            }
            let kind = if error.is_data() { "" } else { "this is not valid JSON: " };
            let reason = error.to_string().replace("expected f64", "expected a whole number");
            // Serde quotes a misplaced string whole.
            Err(ReadError::new(format_args!("{kind}{reason:.120}; write it like {OBJECT_EXAMPLE}")))
        })
    }

    fn from_arguments(parser: &mut Parser<'_>) -> Result<Self, GridError> {
        let mut arguments = Self::default();
        parser.take_name("input", ':');
        parser.take_name("pieces", '=');
        parser.list(|parser| parser.string().map(|name| arguments.pieces.push(name)))?;
        parser.after_comma().take_name("positions", '=');
        parser.list(|parser| {
            let position = parser.tuple(|parser| Ok([parser.number()?, parser.after_comma().number()?]))?;
            arguments.positions.push(position.map(f64::from));
            Ok(())
        })?;
        if parser.after_comma().take_name("side", '=') {
            arguments.side = Some(parser.number()?.into());
        }
        Ok(arguments)
    }

    fn written(self) -> Result<Written, ReadError> {
        let Self { pieces, positions, side } = self;
        if pieces.len() != positions.len() {
            return Err(ReadError::new(format_args!(
                "there are {} pieces but {} positions",
                pieces.len(),
                positions.len()
            )));
        }
        let whole = |number: f64| match f64::from(number as u32) == number {
            true => Ok(number as u32),
            false => Err(ReadError::new(format_args!(
                "{number:?} is no row, column or side: those count from 1, in whole numbers"
            ))),
        };
        let mut written = Written { side: side.map(whole).transpose()?, ..Written::default() };
        for (name, [row, column]) in pieces.iter().zip(positions) {
            let known = NAMES.into_iter().find(|(_, known)| known.eq_ignore_ascii_case(name.trim()));
            let (kind, name) = known
                .ok_or_else(|| ReadError::new(format_args!("\"{}\" is not a rook, bishop or queen", excerpt(name))))?;
            let square = Square::new(whole(row)?.wrapping_sub(1), whole(column)?.wrapping_sub(1));
            let name = format!("the {name} at [{row}, {column}] (counted from 1)");
            written.push(Piece { kind, square }, name).map_err(ReadError::new)?;
        }
        Ok(written)
    }
}
