//! What a picture of a board shows, whatever it is drawn on.

use std::ops::Range;

use super::{
    check_drawing_size,
    tile::{Paint, Tile},
};
use crate::{
    Square,
    cli::error::{Result, garbled},
};

/// The kind of board.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Style {
    /// A frame in which labelled blocks slide. It has no coordinates.
    #[default]
    Tray,
    /// Ruled squares, with rows and columns numbered from 0.
    Ruled,
    /// Ruled squares, with a1 at the bottom left.
    Lettered,
    /// Light and dark squares, numbered in the same way.
    Chequered,
    /// Light and dark squares, with a1 at the bottom left.
    Algebraic,
}

/// A board with a caption.
#[derive(Clone, Default)]
pub struct Picture {
    pub(super) style: Style,
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub caption: String,
    /// Lines under the board.
    pub notes: Vec<String>,
    /// Later ones cover earlier ones.
    pub(super) tiles: Vec<Tile>,
    /// The columns at which the bottom of a tray is open.
    pub exit: Option<Range<u32>>,
    /// The row at which its right side is open.
    pub exit_row: Option<u32>,
    /// SVG plays these, and a terminal shows the board after each.
    pub(super) moves: Vec<Move>,
}

#[derive(Clone)]
pub(super) struct Move {
    pub caption: String,
    /// Which of the picture's tiles moves.
    pub index: usize,
    /// That tile before the move, with its path.
    pub tile: Tile,
}

impl Picture {
    pub fn new(style: Style, rows: u32, columns: u32, caption: String) -> Self {
        Self { style, rows, columns, caption, ..Self::default() }
    }

    /// Words in place of a board, for when there is none to show.
    pub fn message(caption: String) -> Self {
        Self { caption, ..Self::default() }
    }

    pub fn put(&mut self, cells: impl IntoIterator<Item = Square>, paint: Paint, label: impl Into<String>) {
        self.tiles.extend(Tile::new(cells, paint, label.into()));
    }

    /// Puts a figure at the end of the path that it has taken.
    pub fn put_moved(&mut self, path: Vec<Square>, label: char) {
        let tile = Tile::new(path.last().copied(), Paint::Figure, label.into());
        self.tiles.extend(tile.map(|tile| Tile { path, ..tile }));
    }

    /// Draws an arrow from the block whose first cell is at the start of the path.
    pub fn with_arrow(mut self, path: &[Square]) -> Result<Self> {
        let index = block_at_start(&self.tiles, path)?;
        self.tiles[index].path = path.into();
        Ok(self)
    }

    /// Makes moves one after another. Each is a caption, and the path of a block's first cell.
    pub fn with_moves<'a>(mut self, moves: impl IntoIterator<Item = (String, &'a [Square])>) -> Result<Self> {
        let mut tiles = self.tiles.clone();
        for (caption, path) in moves {
            let index = block_at_start(&tiles, path)?;
            let tile = Tile { path: path.into(), ..tiles[index].clone() };
            tiles[index] = tile.arrived();
            self.moves.push(Move { caption, index, tile });
        }
        Ok(self)
    }

    /// The picture, which plays its moves, or else its stills.
    pub fn played(self, is_still: bool) -> Result<Vec<Self>> {
        if !is_still {
            return Ok(vec![self]);
        }
        check_drawing_size(u64::from(self.rows * self.columns) * self.moves.len() as u64)?;
        Ok(self.stills().collect())
    }

    /// The start, and then the board after each move, with an arrow from where the block was.
    pub fn stills(mut self) -> impl Iterator<Item = Self> {
        let moves = std::mem::take(&mut self.moves);
        let start = self.clone();
        [start].into_iter().chain(moves.into_iter().map(move |Move { caption, index, tile }| {
            self.tiles[index] = tile.arrived();
            let still = Self { caption, ..self.clone() };
            self.tiles[index].path.clear();
            still
        }))
    }

    pub(super) fn row_name(&self, row: u32) -> String {
        match self.style {
            Style::Tray => String::new(),
            Style::Ruled | Style::Chequered => row.to_string(),
            Style::Lettered | Style::Algebraic => (self.rows - row).to_string(),
        }
    }

    /// The columns that are named, with their names. Long numbers leave no room to name them all.
    pub(super) fn column_names(&self) -> impl Iterator<Item = (u32, String)> {
        let named = if self.style == Style::Tray { 0..0 } else { 0..self.columns };
        named.step_by(if self.columns > 100 { 5 } else { 1 }).map(|column| match self.style {
            Style::Lettered | Style::Algebraic => (column, ('a'..).nth(column as usize).unwrap_or('?').into()),
            _ => (column, column.to_string()),
        })
    }

    /// The length of the longest name of a row.
    pub(super) fn row_name_width(&self) -> usize {
        self.row_name(0).len().max(self.row_name(self.rows.saturating_sub(1)).len())
    }
}

fn block_at_start(tiles: &[Tile], path: &[Square]) -> Result<usize> {
    let is_at_start = |tile: &Tile| matches!(tile.paint, Paint::Block(_)) && path.first() == tile.cells.first();
    tiles.iter().position(is_at_start).ok_or_else(|| garbled("it moves a block that is not there"))
}
