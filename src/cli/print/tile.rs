//! The things that stand on a pictured board, and their colours.

use crate::Square;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Colour(pub(super) [u8; 3]);

impl Colour {
    pub const BLUE: Self = Self([58, 118, 190]);
    pub const GREEN: Self = Self([44, 145, 100]);
    pub const RED: Self = Self([204, 66, 54]);
    pub const AMBER: Self = Self([240, 180, 60]);
    pub const PURPLE: Self = Self([132, 94, 178]);
    pub const TEAL: Self = Self([32, 138, 150]);
    pub const GREY: Self = Self([124, 130, 138]);
    pub(super) const INK: Self = Self([36, 38, 44]);
    pub(super) const WHITE: Self = Self([255, 255, 255]);
    /// The frame of a board, and its walls.
    pub(super) const WOOD: Self = Self([110, 84, 62]);
    /// The squares of a board.
    pub(super) const LIGHT: Self = Self([246, 241, 230]);
    pub(super) const DARK: Self = Self([219, 205, 178]);

    /// One of many colours, for things that have only to be told apart. They repeat after twenty.
    pub fn nth(index: usize) -> Self {
        const HUES: [Colour; 10] = [
            Colour::BLUE,
            Colour::AMBER,
            Colour::GREEN,
            Colour::RED,
            Colour::PURPLE,
            Colour([90, 205, 220]),
            Colour([240, 130, 190]),
            Colour([160, 205, 60]),
            Colour([150, 100, 60]),
            Colour::GREY,
        ];
        HUES[index % HUES.len()].mix(Self::WHITE, if index / HUES.len() % 2 == 1 { 55 } else { 0 })
    }

    /// With so many per cent of another colour.
    pub(super) fn mix(self, other: Self, share: u32) -> Self {
        let channel = |index: usize| u32::from(self.0[index]) * (100 - share) + u32::from(other.0[index]) * share;
        Self(std::array::from_fn(|index| (channel(index) / 100) as u8))
    }

    pub(super) fn pale(self) -> Self {
        self.mix(Self::WHITE, 40)
    }

    /// The colour of text on this one.
    pub(super) fn ink(self) -> Self {
        if self.0[1] > 150 { Self::INK } else { Self::WHITE }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paint {
    /// One solid piece with an outline. In SVG its label is written once, and only in a tray.
    Block(Colour),
    /// Squares that nothing may enter. A terminal shows the label on each.
    Wall,
    /// Tinted squares, each with the label.
    Tint(Colour),
    /// The label alone, on each square.
    Figure,
    /// The label as a warning, on each square.
    Badge,
    /// A frame around squares of note, such as a start or a goal. What stands on them still shows.
    Frame,
}

/// Any set of squares in one paint.
#[derive(Clone)]
pub(super) struct Tile {
    /// In reading order. There is at least one.
    pub cells: Vec<Square>,
    pub paint: Paint,
    pub label: String,
    /// The way of the first cell, square by square, which is drawn as an arrow. If it starts where the tile stands,
    /// the move is to come. If it ends there, the move is made.
    pub path: Vec<Square>,
}

impl Tile {
    /// There is no tile without cells.
    pub fn new(cells: impl IntoIterator<Item = Square>, paint: Paint, label: String) -> Option<Self> {
        let mut cells = Vec::from_iter(cells);
        cells.sort_unstable();
        (!cells.is_empty()).then_some(Self { cells, paint, label, path: Vec::new() })
    }

    /// The cells that it covers when its first is on this square.
    pub fn cells_at(&self, square: Square) -> impl Iterator<Item = Square> {
        let (down, right) = offset(self.cells[0], square);
        let shift = move |cell: &Square| {
            Square::new(cell.row.wrapping_add_signed(down), cell.column.wrapping_add_signed(right))
        };
        self.cells.iter().map(shift)
    }

    /// The same tile at the end of its path.
    pub fn arrived(&self) -> Self {
        let end = self.path.last().unwrap_or(&self.cells[0]);
        Self { cells: self.cells_at(*end).collect(), ..self.clone() }
    }

    pub fn has_arrived(&self) -> bool {
        self.path.last() == self.cells.first()
    }
}

/// How far down and how far right one square is from another.
pub(super) fn offset(from: Square, to: Square) -> (i32, i32) {
    (to.row.wrapping_sub(from.row).cast_signed(), to.column.wrapping_sub(from.column).cast_signed())
}
