//! What the puzzles with sliding blocks share: their metrics, and a move as text and as a row of a table.

use std::fmt;

use clap::ValueEnum;

use super::without_prefix;
use crate::{
    Square, api,
    cli::{
        error::{Result, garbled},
        print::{Column, Value, label},
    },
};

#[derive(Clone, Copy, ValueEnum)]
pub enum Metric {
    /// One block slid along any path
    Moves = api::Metric::Moves as isize,
    /// One block slid in a straight line
    Slides = api::Metric::Slides as isize,
    /// One block slid one cell
    Steps = api::Metric::Steps as isize,
}

impl Metric {
    pub fn name(self) -> String {
        without_prefix(api::Metric::try_from(self as i32).unwrap_or_default().as_str_name()).to_lowercase()
    }

    /// The first line of an answer. An unsolvable puzzle has no length.
    pub fn headline(self, length: Option<u32>) -> String {
        length.map_or("unsolvable".into(), |length| format!("{length} {}", self.name()))
    }
}

#[derive(Clone)]
pub struct Move {
    pub label: String,
    /// Only Klotski's shapes have names.
    shape: Option<String>,
    /// The squares of the block's first cell, from the source to the target.
    pub path: Vec<Square>,
}

impl Move {
    pub fn new(label: &str, shape: Option<String>, path: impl ExactSizeIterator<Item = Square>) -> Result<Self> {
        if path.len() < 2 {
            return Err(garbled("a move has no path; the worker may be of an earlier release"));
        }
        Ok(Self { label: label.into(), shape, path: path.collect() })
    }

    /// The move with this number, as a picture plays it.
    pub fn captioned(&self, number: u32) -> (String, &[Square]) {
        (format!("{number}: {}", self.label), &self.path)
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
        f.write_str(&label::as_word(&self.label))?;
        self.shape.iter().try_for_each(|shape| write!(f, " {shape}"))?;
        write!(f, " {} -> {}", self.source(), self.target())?;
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
    pub const SHAPE: Column<Self> = ("shape", |row| row.value(|moved| moved.shape.as_deref()));
    pub const SOURCE_ROW: Column<Self> = ("source_row", |row| row.value(|moved| moved.source().row));
    pub const SOURCE_COLUMN: Column<Self> = ("source_column", |row| row.value(|moved| moved.source().column));
    pub const TARGET_ROW: Column<Self> = ("target_row", |row| row.value(|moved| moved.target().row));
    pub const TARGET_COLUMN: Column<Self> = ("target_column", |row| row.value(|moved| moved.target().column));
    pub const PATH: Column<Self> = ("path", |row| {
        let name = |square: &Square| format!("r{}c{}", square.row, square.column);
        row.value(|moved| moved.path.iter().map(name).collect::<Vec<_>>().join(" "))
    });
}
