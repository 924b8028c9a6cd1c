//! Puzzles to time, each in the library's form and the API's. The random ones are seeded.

use std::collections::HashSet;

use fastrand::Rng;
use puzzled::{
    Square, api,
    klotski::CommonCode,
    moves::{Kind, Piece},
    safe_squares,
};

use super::reference::blokus;

pub const ALL_CASES: u64 = 29_334_498;
pub const CLASSIC: &str = "1A9BF0C00";

fn seeded() -> Rng {
    Rng::with_seed(2056)
}

/// A shorter list is the start of a longer one.
pub fn random_cases(count: usize) -> Vec<CommonCode> {
    let mut rng = seeded();
    (0..count).map(|_| CommonCode::from_rank(rng.u32(..ALL_CASES as u32)).unwrap()).collect()
}

pub fn api_case(code: impl ToString) -> api::Case {
    api::Case { notation: Some(api::case::Notation::CommonCode(code.to_string())) }
}

pub fn packed_cases(codes: &[CommonCode]) -> bytes::Bytes {
    codes.iter().flat_map(|code| code.value().to_le_bytes()).collect()
}

fn api_squares(squares: &[Square]) -> Vec<api::Square> {
    squares.iter().map(|&square| square.into()).collect()
}

/// Reads pieces like `Qd5`.
pub fn pieces<'a>(side: u32, words: impl IntoIterator<Item = &'a str>) -> (Vec<Piece>, Vec<api::Piece>) {
    let piece = |word: &str| {
        let (kind, api_kind) = match &word[..1] {
            "R" => (Kind::Rook, api::PieceKind::Rook),
            "B" => (Kind::Bishop, api::PieceKind::Bishop),
            _ => (Kind::Queen, api::PieceKind::Queen),
        };
        let row = side - word[2..].parse::<u32>().unwrap();
        let column = u32::from(word.as_bytes()[1] - b'a');
        (Piece { kind, square: Square::new(row, column) }, api::Piece { kind: api_kind.into(), row, column })
    };
    words.into_iter().map(piece).unzip()
}

/// A Blokus board after so many random turns from the top left corner, or as many as there is room for.
pub fn blokus_rows(side: i32, turns: usize) -> Vec<String> {
    // The reference tries every cell at every turn, so a large board is played in its corner only.
    let corner = blokus::Board { starts: vec![(0, 0)], ..blokus::Board::empty(side.min(20)) };
    let mut board = blokus::Board::empty(side);
    for cell in blokus::Game::random(&mut seeded(), corner, turns).board.own_cells() {
        board.set(cell, blokus::OWN);
    }
    board.rows()
}

/// Distinct squares, without end. The caller must take fewer than the board has.
fn random_squares(rows: u32, columns: u32) -> impl Iterator<Item = Square> {
    let mut rng = seeded();
    let mut seen = HashSet::new();
    std::iter::repeat_with(move || Square::new(rng.u32(..rows), rng.u32(..columns)))
        .filter(move |&square| seen.insert(square))
}

/// A board for safe squares, with queens, knights and pawns in equal numbers.
#[derive(Clone)]
pub struct ChessBoard {
    pub rows: u32,
    pub columns: u32,
    pub pieces: [Vec<Square>; 3],
}

impl ChessBoard {
    pub fn random(rows: u32, columns: u32, pieces: usize) -> Self {
        let mut squares = random_squares(rows, columns);
        Self { rows, columns, pieces: [2, 1, 0].map(|extra| squares.by_ref().take((pieces + extra) / 3).collect()) }
    }

    pub fn check(&self) -> safe_squares::Board {
        let [queens, knights, pawns] = &self.pieces;
        safe_squares::Board::new(self.rows, self.columns, queens, knights, pawns).unwrap()
    }

    /// As the command reads it.
    pub fn drawing(&self) -> String {
        self.check().draw(false).collect::<Vec<_>>().join("\n")
    }

    pub fn message(&self) -> Option<api::ChessBoard> {
        let [queens, knights, pawns] = self.pieces.each_ref().map(|squares| api_squares(squares));
        Some(api::ChessBoard { rows: self.rows, columns: self.columns, queens, knights, pawns, ..Default::default() })
    }
}

pub fn sliding(text: &str) -> Option<api::SlidingPuzzle> {
    Some(api::SlidingPuzzle { form: Some(api::sliding_puzzle::Form::Text(text.into())), ..Default::default() })
}

pub fn exploration(text: &str) -> Option<api::Exploration> {
    Some(api::Exploration { puzzle: sliding(text), ..Default::default() })
}

/// The two boards of Project Euler 766, with 208 and 2,613,742 positions.
pub const EULER_EXAMPLE: &str = "AAB./ACD./EFGH";
pub const EULER: &str = ".AABCC/.ABBCD/EFKKMD/GHKKMN/IJLLNN";

pub fn blokus_game(start: api::blokus_game::Start) -> Option<api::BlokusGame> {
    Some(api::BlokusGame { start: Some(start), ..Default::default() })
}
