//! A puzzle as the search sees it: numbered cells, and classes of blocks that are not told apart.

use super::puzzle::{Axis, Puzzle, Shape};
use crate::{Square, puzzles::STRAIGHT};

/// A cell's number in reading order, within the smallest rectangle that holds all cells but the walls.
pub(super) type Cell = u16;

/// The blocks of a class can change places without making another position.
pub(super) struct Class {
    pub shape: Shape,
    pub axis: Axis,
    /// Their indices in the puzzle, in the reading order of their first cells at the start.
    pub blocks: Vec<usize>,
    /// The cells that a first cell could reach if no other block were in the way, in ascending order.
    pub places: Vec<Cell>,
    /// The cells on which the goal wants a first cell, in ascending order.
    pub goal: Vec<Cell>,
}

/// Where the mirror takes a class: to which other, and each of its places to which cell.
pub(super) struct Image {
    pub class: usize,
    pub cells: Vec<Cell>,
}

pub(super) struct Classes {
    /// The square of cell 0.
    origin: Square,
    rows: u32,
    pub columns: u32,
    /// For each cell, whether it is no wall.
    pub is_open: Vec<bool>,
    pub classes: Vec<Class>,
    /// The first cell of each block of each class in turn, in ascending order within a class. This is the form in
    /// which whole positions are passed around.
    pub start: Vec<Cell>,
}

impl Classes {
    pub fn new(puzzle: &Puzzle) -> Self {
        let setup = puzzle.setup();
        let squares = (0..setup.rows).flat_map(|row| (0..setup.columns).map(move |column| Square::new(row, column)));
        let open: Vec<_> = squares.filter(|square| setup.walls.binary_search(square).is_err()).collect();
        let left = open.iter().map(|square| square.column).fold(u32::MAX, u32::min);
        let columns = open.iter().map(|square| square.column + 1 - left).fold(0, u32::max);
        let origin = Square::new(open[0].row, left);
        let rows = open[open.len() - 1].row + 1 - origin.row;
        let is_open = vec![false; (rows * columns) as usize];
        let mut this = Self { origin, rows, columns, is_open, classes: Vec::new(), start: Vec::new() };
        for square in open {
            let cell = this.cell(square);
            this.is_open[usize::from(cell)] = true;
        }
        let mut is_plain = this.is_open.clone();
        setup.gates.iter().for_each(|&gate| is_plain[usize::from(this.cell(gate))] = false);

        let indices = 0..setup.blocks.len();
        for leader in indices.clone().filter(|&index| puzzle.leaders[index] == index) {
            let mut blocks: Vec<_> = indices.clone().filter(|&index| puzzle.leaders[index] == leader).collect();
            blocks.sort_by_key(|&index| setup.blocks[index].cells[0]);
            let start: Vec<_> = blocks.iter().map(|&index| this.cell(setup.blocks[index].cells[0])).collect();
            let goals = blocks.iter().filter_map(|&index| setup.blocks[index].goal);
            let mut goal: Vec<_> = goals.map(|square| this.cell(square)).collect();
            goal.sort_unstable();

            let block = &setup.blocks[leader];
            let mut class = Class { shape: block.shape(), axis: block.axis, blocks, places: Vec::new(), goal };
            let is_allowed = if puzzle.is_named[leader] { &this.is_open } else { &is_plain };
            let reached = this.flood(&class, &start, |place| this.fits(&class.shape, place, is_allowed));
            class.places = (0..).zip(reached).filter_map(|(cell, from)| from.and(Some(cell))).collect();
            this.classes.push(class);
            this.start.extend(start);
        }
        this
    }

    fn cell(&self, square: Square) -> Cell {
        ((square.row - self.origin.row) * self.columns + square.column - self.origin.column) as Cell
    }

    pub fn square(&self, cell: Cell) -> Square {
        let cell = u32::from(cell);
        Square::new(self.origin.row + cell / self.columns, self.origin.column + cell % self.columns)
    }

    /// The cell that is (down, right) of this one, if there is any.
    pub fn offset(&self, cell: Cell, by: (i32, i32)) -> Option<Cell> {
        let cell = u32::from(cell);
        let square = Square::new(cell / self.columns, cell % self.columns).offset(by, self.rows, self.columns)?;
        Some((square.row * self.columns + square.column) as Cell)
    }

    /// Whether a shape covers only free cells when its first cell is at `place`.
    pub fn fits(&self, shape: &Shape, place: Cell, is_free: &[bool]) -> bool {
        shape.iter().all(|&by| self.offset(place, by).is_some_and(|cell| is_free[usize::from(cell)]))
    }

    /// Slides a block from the `sources` through the places at which it `fits`. For each cell that its first cell can
    /// reach, this gives the one before on a shortest way.
    pub fn flood(&self, class: &Class, sources: &[Cell], fits: impl Fn(Cell) -> bool) -> Vec<Option<Cell>> {
        let mut before = vec![None; self.is_open.len()];
        sources.iter().for_each(|&source| before[usize::from(source)] = Some(source));
        let mut queue = std::collections::VecDeque::from(sources.to_vec());
        while let Some(place) = queue.pop_front() {
            let steps = STRAIGHT.into_iter().filter(|&step| class.axis.allows(step));
            for next in steps.filter_map(|step| self.offset(place, step)) {
                if before[usize::from(next)].is_none() && fits(next) {
                    before[usize::from(next)] = Some(place);
                    queue.push_back(next);
                }
            }
        }
        before
    }

    /// Each class with its part of a position.
    pub fn split<'a>(&self, mut position: &'a [Cell]) -> impl Iterator<Item = (&Class, &'a [Cell])> {
        let part = move |class: &Class| position.split_off(..class.blocks.len()).expect("a position has every block");
        self.classes.iter().zip(self.classes.iter().map(part))
    }

    pub fn is_solved(&self, position: &[Cell]) -> bool {
        self.split(position).all(|(class, cells)| class.goal.iter().all(|cell| cells.contains(cell)))
    }

    /// The goal as a position, if it places every block where that block could be.
    pub fn whole_goal(&self) -> Option<Vec<Cell>> {
        let is_whole = |class: &Class| {
            class.goal.len() == class.blocks.len() && class.goal.iter().all(|cell| class.places.contains(cell))
        };
        self.classes.iter().all(is_whole).then(|| self.classes.iter().flat_map(|class| &class.goal).copied().collect())
    }

    /// The image of each class in a mirror that keeps the board, the blocks and the goal as they are, if there is
    /// one. A position and its image are then equally far from the goal.
    pub fn mirror(&self) -> Option<Vec<Image>> {
        let left_to_right = |(down, right): (i32, i32)| (down, self.columns.cast_signed() - 1 - right);
        let top_to_bottom = |(down, right): (i32, i32)| (self.rows.cast_signed() - 1 - down, right);
        self.images(left_to_right).or_else(|| self.images(top_to_bottom))
    }

    fn images(&self, flip: impl Fn((i32, i32)) -> (i32, i32)) -> Option<Vec<Image>> {
        let columns = self.columns.cast_signed();
        let flip_cell = |cell: Cell| {
            let (down, right) = flip((i32::from(cell) / columns, i32::from(cell) % columns));
            (down * columns + right) as Cell
        };
        if (0..).zip(&self.is_open).any(|(cell, &is_open)| self.is_open[usize::from(flip_cell(cell))] != is_open) {
            return None;
        }
        let image = |(index, class): (usize, &Class)| {
            let mut flipped: Vec<_> = class.shape.iter().map(|&cell| (flip(cell), cell)).collect();
            flipped.sort_unstable();
            let ((top, left), becomes_first) = flipped[0];
            let shape: Shape = flipped.iter().map(|&((down, right), _)| (down - top, right - left)).collect();
            let move_cell = |&place: &Cell| self.offset(place, becomes_first).map_or(0, flip_cell);
            let sorted_images = |cells: &[Cell]| {
                let mut images: Vec<_> = cells.iter().map(move_cell).collect();
                images.sort_unstable();
                images
            };
            let places = sorted_images(&class.places);
            let goal = sorted_images(&class.goal);
            let is_image = |&other: &usize| {
                let other = &self.classes[other];
                (&other.shape, other.axis, other.blocks.len()) == (&shape, class.axis, class.blocks.len())
                    && (&other.places, &other.goal) == (&places, &goal)
            };
            // No two classes agree in all of these, since their goals differ, so the images are distinct too.
            let other = [index].into_iter().chain(0..self.classes.len()).find(is_image)?;
            let mut cells = vec![0; self.is_open.len()];
            class.places.iter().for_each(|place| cells[usize::from(*place)] = move_cell(place));
            Some(Image { class: other, cells })
        };
        self.classes.iter().enumerate().map(image).collect()
    }
}
