//! Blocks as bit sets of cells. Cell c is bit 19 − c, so reading order runs from the high bit down.

use std::fmt;

use fearless_simd::Level;

use super::{BlockCounts, Error};
use crate::puzzles::{Square, ones, packing};

/// A set of cells.
pub(super) type Cells = u32;

pub(super) const ALL: Cells = 0xF_FFFF;
const LEFT_COLUMN: Cells = 0x8_8888;
const RIGHT_COLUMN: Cells = 0x1_1111;

pub(super) const fn cell(number: u32) -> Cells {
    0x8_0000 >> number
}

/// The number of the first cell of a set.
pub(super) const fn first_number(cells: Cells) -> u32 {
    cells.leading_zeros() - 12
}

/// Each cell of a set, from the last.
#[inline(always)]
pub(super) fn each(cells: Cells) -> impl Iterator<Item = Cells> {
    ones(cells).map(|bit| 1 << bit)
}

pub(super) const fn left(cells: Cells) -> Cells {
    (cells & !LEFT_COLUMN) << 1
}

pub(super) const fn right(cells: Cells) -> Cells {
    (cells & !RIGHT_COLUMN) >> 1
}

pub(super) const fn up(cells: Cells) -> Cells {
    cells << 4 & ALL
}

pub(super) const fn down(cells: Cells) -> Cells {
    cells >> 4
}

pub(super) const fn around(cells: Cells) -> Cells {
    left(cells) | right(cells) | up(cells) | down(cells)
}

/// Everything that repeated steps reach from `cells` without leaving `room`.
#[inline(always)]
pub(super) fn flood(mut cells: Cells, room: Cells, step: impl Fn(Cells) -> Cells) -> Cells {
    loop {
        let more = cells | step(cells) & room;
        if more == cells {
            return cells;
        }
        cells = more;
    }
}

/// The bits of `cells` that lie in `among`, packed together.
#[inline]
pub(super) fn gather(cells: Cells, among: Cells) -> u32 {
    packing::gather(Level::new(), cells.into(), among.into()) as u32
}

/// The shape of a block. Its value is its mark in the raw code, and in the common code if it has one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// A domino of one row and two columns.
    Horizontal = 1,
    /// A domino of two rows and one column.
    Vertical = 2,
    /// One cell.
    Single = 3,
    /// The 2×2.
    Big = 4,
}

impl Shape {
    /// In the order of their values.
    pub(super) const ALL: [Self; 4] = [Self::Horizontal, Self::Vertical, Self::Single, Self::Big];
    /// The shapes of a skeleton.
    pub(super) const LARGE: [Self; 3] = [Self::Horizontal, Self::Vertical, Self::Big];

    /// The shape with this many rows and columns, if a case can have such a block.
    pub fn of_size(rows: u32, columns: u32) -> Option<Self> {
        Self::ALL.into_iter().find(|shape| shape.height() == rows && shape.width() == columns)
    }

    /// The number of columns.
    pub const fn width(self) -> u32 {
        1 + matches!(self, Self::Horizontal | Self::Big) as u32
    }

    /// The number of rows.
    pub const fn height(self) -> u32 {
        1 + matches!(self, Self::Vertical | Self::Big) as u32
    }

    /// The cells of blocks with these top-left corners.
    #[inline(always)]
    pub(super) const fn cover(self, corners: Cells) -> Cells {
        let row = corners | corners >> (self.width() - 1);
        row | row >> (4 * (self.height() - 1))
    }

    /// The top-left corners at which a block lies within `room`.
    #[inline(always)]
    pub(super) const fn fits(self, room: Cells) -> Cells {
        let row = if self.width() == 2 { room & left(room) } else { room };
        if self.height() == 2 { row & up(row) } else { row }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["horizontal domino", "vertical domino", "single", "2×2"][*self as usize - 1])
    }
}

/// A block of a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Block {
    pub shape: Shape,
    /// Its top-left square.
    pub corner: Square,
}

pub(super) fn square(corner: Cells) -> Square {
    Square::new(first_number(corner) / 4, first_number(corner) % 4)
}

/// Three sets of 20 cells: the three bits of each shape's value, at its block's top-left corner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Board(u64);

impl Board {
    fn plane(self, bit: u32) -> Cells {
        (self.0 >> (20 * bit)) as Cells & ALL
    }

    /// The top-left corners of the blocks of one shape.
    #[inline(always)]
    pub fn corners(self, shape: Shape) -> Cells {
        match shape {
            Shape::Horizontal => self.plane(0) & !self.plane(1),
            Shape::Vertical => self.plane(1) & !self.plane(0),
            Shape::Single => self.plane(0) & self.plane(1),
            Shape::Big => self.plane(2),
        }
    }

    /// Adds blocks where there are none and removes them where there are, so two corners make a move.
    #[inline(always)]
    pub fn toggle(self, shape: Shape, corners: Cells) -> Self {
        let value = shape as u64;
        Self(self.0 ^ (u64::from(corners) * (value & 1 | (value & 2) << 19 | (value & 4) << 38)))
    }

    /// The blocks of two boards that do not overlap.
    pub fn join(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn empty(self) -> Cells {
        Shape::ALL.iter().fold(ALL, |empty, &shape| empty & !shape.cover(self.corners(shape)))
    }

    pub fn skeleton(self) -> Self {
        self.toggle(Shape::Single, self.corners(Shape::Single))
    }

    /// Adds a block to a board under construction.
    pub fn with(self, shape: Shape, number: u32) -> Result<Self, Error> {
        if shape.fits(self.empty()) & cell(number) == 0 {
            return Err(Error::NoRoom { shape, cell: number });
        }
        Ok(self.toggle(shape, cell(number)))
    }

    /// The value of the shape whose top-left corner is on this cell, or 0.
    pub fn mark(self, number: u32) -> u64 {
        let bits = self.0 >> (19 - number);
        bits & 1 | bits >> 19 & 2 | bits >> 38 & 4
    }

    /// The shape of the block whose top-left corner is on this cell.
    pub fn shape_at(self, number: u32) -> Shape {
        Shape::ALL[self.mark(number) as usize - 1]
    }

    /// The top-left corners of all blocks.
    pub fn all_corners(self) -> Cells {
        self.plane(0) | self.plane(1) | self.plane(2)
    }

    /// The cell of each block's top-left corner: the 2×2, then the others in reading order.
    pub fn block_cells(self) -> impl Iterator<Item = u32> {
        let big = self.corners(Shape::Big);
        let others = ones((self.all_corners() ^ big).reverse_bits() >> 12).map(|number| number as u32);
        std::iter::once(first_number(big)).chain(others)
    }

    /// In the order of [`Board::block_cells`].
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        self.block_cells().map(move |number| Block { shape: self.shape_at(number), corner: square(cell(number)) })
    }

    pub fn counts(self) -> BlockCounts {
        let count = |shape| self.corners(shape).count_ones() as u8;
        BlockCounts {
            horizontal: count(Shape::Horizontal),
            vertical: count(Shape::Vertical),
            single: count(Shape::Single),
        }
    }

    /// Left and right swapped.
    #[inline(always)]
    pub fn mirror_horizontal(self) -> Self {
        const ODD: u64 = 0x5555_5555_5555_5555;
        const LOW_PAIRS: u64 = 0x3333_3333_3333_3333;
        let swapped = (self.0 & ODD) << 1 | self.0 >> 1 & ODD;
        let flipped = Self((swapped & LOW_PAIRS) << 2 | swapped >> 2 & LOW_PAIRS);
        flipped.shift_corners([Shape::Horizontal, Shape::Big], 1)
    }

    /// Top and bottom swapped.
    pub fn mirror_vertical(self) -> Self {
        let turned = (0..3).fold(0, |bits, bit| bits | u64::from(self.plane(bit).reverse_bits() >> 12) << (20 * bit));
        Self(turned)
            .shift_corners([Shape::Horizontal, Shape::Big], 1)
            .shift_corners([Shape::Vertical, Shape::Big], 4)
            .mirror_horizontal()
    }

    /// A flip leaves the mark of a long block at its far end. This moves it back to the top left.
    #[inline(always)]
    fn shift_corners(self, shapes: [Shape; 2], bits: u32) -> Self {
        let marks = shapes.iter().fold(Self(0), |marks, &shape| marks.toggle(shape, self.corners(shape)));
        Self(self.0 ^ marks.0 | marks.0 << bits)
    }
}
