//! What is worked out once for each class of a puzzle.

use fearless_simd::Level;

use crate::puzzles::{
    STRAIGHT,
    sliding::{
        Metric,
        bits::Bits,
        classes::{Cell, Class, Classes, Image},
        key::{Field, Layout},
    },
};

/// A step of one cell in one direction.
pub(super) struct Step<const N: usize> {
    /// The places from which it leads to another.
    pub from: Bits<N>,
    /// The cells that the block enters, counted from its first cell before the step.
    pub enters: Vec<i32>,
}

pub(super) struct Table<const N: usize> {
    /// The number of blocks.
    pub count: usize,
    /// A block's cells, counted from its first, as a list and as a set.
    pub offsets: Vec<Cell>,
    pub shape: Bits<N>,
    /// Up, left, right and down.
    pub steps: [Step<N>; 4],
    pub goal: Bits<N>,
    pub fields: Vec<Field>,
    /// The cell of each place's number, and the reverse.
    pub places: Vec<Cell>,
    pub numbers: Vec<u16>,
}

pub(super) struct Tables<const N: usize> {
    pub classes: Vec<Table<N>>,
    pub filler: Option<(usize, Field)>,
    pub mirror: Option<Vec<Image>>,
    pub open: Bits<N>,
    pub columns: Cell,
    pub words: usize,
    pub metric: Metric,
    pub level: Level,
}

impl<const N: usize> Tables<N> {
    pub fn new(board: &Classes, metric: Metric, mirror: Option<Vec<Image>>, level: Level) -> Self {
        let Layout { words, fields, filler } = Layout::new(board);
        Self {
            classes: board.classes.iter().zip(fields).map(|(class, fields)| Table::new(board, class, fields)).collect(),
            filler,
            mirror,
            open: Bits::of((0..).zip(&board.is_open).filter_map(|(cell, is_open)| is_open.then_some(cell))),
            columns: board.columns as Cell,
            words,
            metric,
            level,
        }
    }

    #[inline(always)]
    pub fn is_filler(&self, class: usize) -> bool {
        self.filler.is_some_and(|(filler, _)| filler == class)
    }
}

impl<const N: usize> Table<N> {
    fn new(board: &Classes, class: &Class, fields: Vec<Field>) -> Self {
        let distance = |(down, right): (i32, i32)| down * board.columns.cast_signed() + right;
        let offsets: Vec<Cell> = class.shape.iter().map(|&cell| distance(cell) as Cell).collect();
        let places = Bits::<N>::of(class.places.iter().copied());
        let step = |step: (i32, i32)| {
            let leads_on = |&place: &Cell| board.offset(place, step).is_some_and(|next| places.has(next));
            let from = Bits::of(class.places.iter().copied().filter(|_| class.axis.allows(step)).filter(leads_on));
            let moved = class.shape.iter().map(|(down, right)| (down + step.0, right + step.1));
            let entered = moved.filter(|cell| !from.is_empty() && class.shape.binary_search(cell).is_err());
            Step { from, enters: entered.map(distance).collect() }
        };
        let mut numbers = vec![0; board.is_open.len()];
        (0..).zip(&class.places).for_each(|(number, &place)| numbers[usize::from(place)] = number);
        Self {
            count: class.blocks.len(),
            shape: Bits::of(offsets.iter().copied()),
            offsets,
            steps: STRAIGHT.map(step),
            goal: Bits::of(class.goal.iter().copied()),
            fields,
            places: class.places.clone(),
            numbers,
        }
    }
}
