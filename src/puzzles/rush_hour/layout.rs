//! Cars and walls as bits, without their labels.

use crate::puzzles::Square;

/// A set of cells, in rows of eight bits. The board starts at row 1 and column 1, so it has a border all round.
pub(super) type Cells = u64;

/// From a cell to the one on its right.
pub(super) const ACROSS: u8 = 1;
/// From a cell to the one below.
pub(super) const DOWN: u8 = 8;
/// The cells of the border's left column.
pub(super) const COLUMN: Cells = 0x0101_0101_0101_0101;
/// Cars of two cells that fill the largest board.
pub(super) const MAX_CARS: usize = 18;
/// The index of the red car.
pub(super) const RED: usize = 0;

pub(super) fn cell(row: usize, column: usize) -> u8 {
    (8 * (row + 1) + column + 1) as u8
}

pub(super) fn square(cell: u8) -> Square {
    Square::new((cell / 8 - 1).into(), (cell % 8 - 1).into())
}

/// The cells that are not on a board of this side.
#[inline(always)]
pub(super) fn border(side: usize) -> Cells {
    let rows = (COLUMN >> (64 - 8 * side)) << 8;
    !(rows * (((1 << side) - 1) << 1))
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Car {
    /// Its top or left cell.
    pub start: u8,
    pub length: u8,
    /// [`ACROSS`] or [`DOWN`].
    pub step: u8,
}

impl Car {
    #[inline(always)]
    pub fn is_vertical(self) -> bool {
        self.step == DOWN
    }

    #[inline(always)]
    pub fn cells(self) -> Cells {
        let line = if self.step == ACROSS { Cells::MAX } else { COLUMN };
        (line & ((1 << (self.length * self.step)) - 1)) << self.start
    }

    /// The row or column along which it moves, with the border's cells.
    #[inline(always)]
    pub fn line(self) -> Cells {
        if self.step == ACROSS { 0xFF << (self.start & !7) } else { COLUMN << (self.start & 7) }
    }

    /// The car moved right or down, or if `distance` is negative, left or up.
    #[inline(always)]
    pub fn moved(self, distance: i8) -> Self {
        Self { start: self.start.wrapping_add_signed(distance * self.step as i8), ..self }
    }
}

/// A move: a car, by its index, and how far it goes right or down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Slide {
    pub car: usize,
    pub distance: i8,
}

/// A position. The red car comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Layout {
    pub side: u8,
    pub walls: Cells,
    cars: [Car; MAX_CARS],
    len: u8,
}

impl Layout {
    pub fn new(side: usize, walls: Cells, red: Car) -> Self {
        let mut layout = Self { side: side as u8, walls, cars: [Car::default(); _], len: 0 };
        layout.push(red);
        layout
    }

    #[inline(always)]
    pub fn push(&mut self, car: Car) {
        self.cars[usize::from(self.len)] = car;
        self.len += 1;
    }

    #[inline(always)]
    pub fn cars(&self) -> &[Car] {
        &self.cars[..self.len.into()]
    }

    #[inline(always)]
    pub fn cars_mut(&mut self) -> &mut [Car] {
        &mut self.cars[..self.len.into()]
    }

    pub fn without_car(mut self, car: usize) -> Self {
        self.len -= 1;
        self.cars.swap(car, self.len.into());
        self
    }

    pub fn without_wall(mut self, cell: usize) -> Self {
        self.walls &= !(1 << cell);
        self
    }

    /// The move to a layout that differs in one car.
    #[inline(always)]
    pub fn slide_to(&self, next: &Self) -> Slide {
        let car = self.cars.iter().zip(&next.cars).position(|(a, b)| a.start != b.start).expect("one car has moved");
        let Car { start, step, .. } = self.cars[car];
        Slide { car, distance: (next.cars[car].start as i8 - start as i8) >> step.trailing_zeros() }
    }

    /// The walls and the border.
    #[inline(always)]
    pub fn fixed(&self) -> Cells {
        self.walls | border(self.side.into())
    }

    /// The cells of the horizontal cars, and those of the vertical cars.
    #[inline(always)]
    pub fn by_direction(&self) -> [Cells; 2] {
        let mut cells = [0; 2];
        for car in self.cars() {
            cells[usize::from(car.is_vertical())] |= car.cells();
        }
        cells
    }

    /// How far the red car is from the right edge.
    #[inline(always)]
    pub fn distance_to_exit(&self) -> u8 {
        let red = self.cars[RED];
        self.side + 1 - red.start % 8 - red.length
    }
}
