//! Rush Hour: cars slide along their rows and columns until the red one reaches the right edge.
//!
//! ```
//! use puzzled::rush_hour::Board;
//!
//! let board: Board = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM".parse()?;
//! assert_eq!(board.solve().unwrap().len(), 60);
//! assert_eq!(board.positions(), 2332);
//! # Ok::<(), puzzled::rush_hour::Error>(())
//! ```
//!
//! A *cluster* is the positions that can reach each other. Cars never leave their line, so a position is one small
//! number for each car. Searches keep the positions that differ only in the four or five freest cars as one vector of
//! bits, and move a car in all of them at once. `space.rs` has the numbering, and `search.rs` the searches.

mod block;
mod catalogue;
mod error;
mod graph;
mod inner;
mod keys;
mod layout;
mod read;
mod search;
mod solve;
mod space;
mod track;

use std::fmt;

use fearless_simd::Level;

use self::layout::{Layout, border, square};
pub(crate) use self::solve::OutOfMemory;
pub use self::{
    catalogue::{Catalogue, Puzzle},
    error::Error,
    solve::Move,
};
use super::{Square, ones};

/// The side of the smallest board.
pub const MIN_SIDE: u32 = 4;
/// The side of the largest board, which is that of the toy.
pub const MAX_SIDE: u32 = 6;
/// The most walls on a board of the catalogue. A board to solve can have any number.
pub const MAX_WALLS: u32 = 2;
/// The longest label of a car.
pub const MAX_LABEL_BYTES: usize = 16;

const RED_LABEL: &str = "A";
const EMPTY: &str = "o";
const WALL: &str = "x";

/// A position to solve, with the caller's labels. It is read with [`str::parse`].
#[derive(Clone, Debug)]
pub struct Board {
    layout: Layout,
    /// In the order of the layout's cars.
    labels: Vec<String>,
    level: Level,
}

/// A car of a [`Board`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Car<'a> {
    /// Its label on the board.
    pub label: &'a str,
    /// Its top or left cell.
    pub square: Square,
    /// Its cells from top to bottom: 1 for a horizontal car.
    pub rows: u32,
    /// Its cells from left to right: 1 for a vertical car.
    pub columns: u32,
}

impl Board {
    fn new(layout: Layout, labels: Vec<String>) -> Self {
        Self { layout, labels, level: Level::new() }
    }

    /// The number of rows, and of columns.
    pub fn side(&self) -> u32 {
        self.layout.side.into()
    }

    /// The red car, and then the others in reading order.
    pub fn cars(&self) -> impl ExactSizeIterator<Item = Car<'_>> {
        self.layout.cars().iter().zip(&self.labels).map(|(car, label)| Car {
            label,
            square: square(car.start),
            rows: if car.is_vertical() { car.length.into() } else { 1 },
            columns: if car.is_vertical() { 1 } else { car.length.into() },
        })
    }

    /// The walls, in reading order.
    pub fn walls(&self) -> impl Iterator<Item = Square> {
        ones(self.layout.walls).map(|cell| square(cell as u8))
    }

    /// The same board, searched with these vector instructions, so that tests can try each width.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }
}

/// A character for each cell, or if any label is longer, a grid like `o,o,o,10/A,A,o,10/…`.
impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut labels = [EMPTY; 64];
        ones(self.layout.walls).for_each(|cell| labels[cell] = WALL);
        for (car, label) in self.layout.cars().iter().zip(&self.labels) {
            ones(car.cells()).for_each(|cell| labels[cell] = label);
        }
        let is_separated = self.labels.iter().any(|label| label.chars().count() > 1);
        let side = usize::from(self.layout.side);
        for (at, cell) in ones(!border(side)).enumerate() {
            if is_separated && at > 0 {
                f.write_str(if at % side == 0 { "/" } else { "," })?;
            }
            f.write_str(labels[cell])?;
        }
        Ok(())
    }
}
