//! Boards written as a grid, or as a size and a list of pieces.

use std::io::BufRead;

use super::{Kind, MAX_PIECES, MAX_SIDE, Setup};
use crate::{
    GridError, Square,
    input::{Lines, ReadError},
    puzzles::grid::{Alphabet, Marks, Meaning, Parser, is_list},
};

/// A marked board reads as the board that it marks.
const ALPHABET: Alphabet<Kind> = Alphabet {
    meanings: &[
        Meaning { name: "a queen", marks: "Q", value: Some(Kind::Queen) },
        Meaning { name: "a rook", marks: "R", value: Some(Kind::Rook) },
        Meaning { name: "a bishop", marks: "B", value: Some(Kind::Bishop) },
        Meaning { name: "a knight", marks: "KN", value: Some(Kind::Knight) },
        Meaning { name: "a pawn", marks: "P", value: Some(Kind::Pawn) },
        Meaning { name: "empty", marks: ". ", value: None },
        Meaning { name: "empty and attacked", marks: "*", value: None },
    ],
    is_square: false,
    max_side: MAX_SIDE,
    example: "Q../..K or 2, 3, (('Q', 0, 0), ('K', 1, 2))",
};

impl Setup {
    /// Reads a valid board: a grid of the pieces' [letters](Kind), in which a knight may also be `N`, and `.` or `*`
    /// is empty; or the rows, the columns and a list of pieces with their squares, counted from 0. A grid with a
    /// row on each line is read as a stream, so it need not fit in memory.
    ///
    /// ```
    /// use puzzled::safe_squares::Setup;
    ///
    /// let setup = Setup::read("R../..N".as_bytes())?;
    /// assert_eq!(setup, Setup::read("2, 3, (('R', 0, 0), ('K', 1, 2))".as_bytes())?);
    /// assert_eq!(setup.board()?.count(), 1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn read(input: impl BufRead) -> Result<Self, ReadError> {
        let starts_with_digit = |text: &str| text.trim_start().starts_with(|first: char| first.is_ascii_digit());
        let lines = Lines::of_board(input)?;
        if !starts_with_digit(lines.line()) && !is_list(lines.line()) {
            return Self::from_grid(lines);
        }
        let text = lines.into_text()?;
        // A FEN starts with a digit too. The grid's reader says why it is none of ours.
        if !text.contains('/') && (starts_with_digit(&text) || starts_with_digit(&text.trim_start()[1..])) {
            Self::from_tuples(&text)
        } else {
            Self::from_grid(Lines::of_board(text.as_bytes())?)
        }
    }

    fn from_grid(lines: Lines<impl BufRead>) -> Result<Self, ReadError> {
        let mut setup = Self::default();
        (setup.rows, setup.columns) = ALPHABET.read(lines, |square, kind| setup.put(square, kind))?;
        Ok(setup)
    }

    /// The arguments of Dodona's exercise: `4, 4, (('K', 0, 1), ('Q', 0, 3))`, perhaps in brackets of their own.
    fn from_tuples(text: &str) -> Result<Self, ReadError> {
        let mut setup = Self::default();
        let mut pieces = Vec::new();
        let mut arguments = |parser: &mut Parser<'_>| -> Result<(), GridError> {
            setup.rows = parser.number()?;
            setup.columns = parser.after_comma().number()?;
            parser.after_comma().list(|parser| {
                let piece = parser.tuple(|parser| {
                    let letter = parser.cell()?.into_owned();
                    let row = parser.after_comma().number()?;
                    Ok((letter, Square::new(row, parser.after_comma().number()?)))
                })?;
                // One more than the limit is enough for its error.
                pieces.extend((pieces.len() <= MAX_PIECES).then_some(piece));
                Ok(())
            })
        };
        Parser::whole(text, |parser| if is_list(text) { parser.tuple(arguments) } else { arguments(parser) })
            .map_err(|error| error.in_text(text, ALPHABET.example))?;

        let mut marks = Marks::new(&ALPHABET);
        for (letter, square) in pieces {
            let kind = marks.of_label(&letter, square).map_err(ReadError::new)?;
            let kind =
                kind.ok_or_else(|| ReadError::new(format_args!("the piece on {square} needs a letter, like 'Q'")))?;
            setup.put(square, kind).map_err(ReadError::new)?;
        }
        match setup.board() {
            Ok(_) => Ok(setup),
            Err(error @ super::Error::OffBoard { .. }) => {
                Err(ReadError::new(format_args!("{error}; a square is its row and then its column, counted from 0")))
            }
            Err(error) => Err(ReadError::new(error)),
        }
    }

    fn put(&mut self, square: Square, kind: Kind) -> Result<(), String> {
        let Self { queens, knights, pawns, rooks, bishops, .. } = self;
        if queens.len() + knights.len() + pawns.len() + rooks.len() + bishops.len() == MAX_PIECES {
            return Err(format!("the board has more than {MAX_PIECES} pieces"));
        }
        let squares = match kind {
            Kind::Queen => queens,
            Kind::Knight => knights,
            Kind::Pawn => pawns,
            Kind::Rook => rooks,
            Kind::Bishop => bishops,
        };
        squares.push(square);
        Ok(())
    }
}
