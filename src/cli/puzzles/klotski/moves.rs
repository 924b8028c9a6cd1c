//! A move of an answer, as text and as a row of a table.

use std::fmt;

use super::{problem::square, without_prefix};
use crate::{
    Square, api,
    cli::{
        error::{Result, garbled},
        print::{Column, Value, label},
    },
};

#[derive(Clone)]
pub struct Move {
    pub label: String,
    shape: String,
    /// The squares of the block's top-left cell, from the source to the target.
    pub path: Vec<Square>,
}

impl Move {
    pub fn all(moves: &[api::BlockMove]) -> Result<Vec<Self>> {
        moves.iter().map(Self::new).collect()
    }

    fn new(answer: &api::BlockMove) -> Result<Self> {
        if answer.path.len() < 2 {
            return Err(garbled("a move has no path; the worker may be of an earlier release"));
        }
        let shape = without_prefix(answer.shape().as_str_name()).to_lowercase();
        Ok(Self { label: answer.label.clone(), shape, path: answer.path.iter().copied().map(square).collect() })
    }

    fn source(&self) -> Square {
        self.path[0]
    }

    fn target(&self) -> Square {
        self.path[self.path.len() - 1]
    }
}

/// Like `G single (3,1) -> (4,2) via (4,1)`.
impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {} -> {}", label::as_word(&self.label), self.shape, self.source(), self.target())?;
        let between = &self.path[1..self.path.len() - 1];
        f.write_str(if between.is_empty() { "" } else { " via" })?;
        between.iter().try_for_each(|square| write!(f, " {square}"))
    }
}

/// A row of a table of moves. Its move is missing where nothing moves, as at the start.
pub struct Row {
    pub number: u32,
    pub moved: Option<Move>,
    pub case: String,
}

impl Row {
    fn value<'a, V: Into<Value<'a>>>(&'a self, of_move: impl Fn(&'a Move) -> V) -> Value<'a> {
        self.moved.as_ref().map(of_move).into()
    }

    pub const BLOCK: Column<Self> = ("block", |row| row.value(|moved| label::as_value(&moved.label)));
    pub const SHAPE: Column<Self> = ("shape", |row| row.value(|moved| moved.shape.as_str()));
    pub const SOURCE_ROW: Column<Self> = ("source_row", |row| row.value(|moved| moved.source().row));
    pub const SOURCE_COLUMN: Column<Self> = ("source_column", |row| row.value(|moved| moved.source().column));
    pub const TARGET_ROW: Column<Self> = ("target_row", |row| row.value(|moved| moved.target().row));
    pub const TARGET_COLUMN: Column<Self> = ("target_column", |row| row.value(|moved| moved.target().column));
    pub const PATH: Column<Self> = ("path", |row| {
        let name = |square: &Square| format!("r{}c{}", square.row, square.column);
        row.value(|moved| moved.path.iter().map(name).collect::<Vec<_>>().join(" "))
    });
}
