//! Finds a few positions of each cluster, from which to search it.
//!
//! A cluster that is worth a look has a position in which the red car is out and could move back. Push the other cars
//! left and up until none can go further, keeping the cell behind the red car empty: that is a *seed*. Once the
//! horizontal cars are placed, the columns of a seed do not depend on each other, so none is tried in vain.

use super::order::{FIXED_COLUMNS, Group, LENGTHS, RED_ROW, kinds};
use crate::puzzles::{
    ones,
    rush_hour::layout::{ACROSS, COLUMN, Car, DOWN, Layout, cell},
};

/// Cars on one line.
#[derive(Clone)]
struct Placement {
    /// An index into [`LENGTHS`].
    kind: u8,
    /// Each car's first cell and length.
    cars: Vec<(u8, u8)>,
    cells: u8,
    /// The cells just before cars that must be taken, for these cars to be pushed as far as they go.
    stops: u8,
}

/// What is the same for every line of a board of one side.
pub(super) struct Lines {
    side: usize,
    kinds: usize,
    placements: Vec<Placement>,
    /// Sets of placements: those of each kind, and by a set of cells, those that leave it free, those that it keeps
    /// from being pushed, and those that cover it.
    of_kind: [u32; 6],
    clear_of: [u32; 64],
    stopped_by: [u32; 64],
    covering: [u32; 64],
}

/// The placement of each row and of each column.
#[derive(Clone, Copy)]
pub(super) struct Seed {
    /// The kinds of the columns that the group leaves open, as the digits of a number.
    pub rank: u32,
    rows: [u8; 6],
    columns: [u8; 6],
}

impl Lines {
    pub fn new(side: usize) -> Self {
        let kinds = kinds(side);
        let mut placements = Vec::new();
        for (kind, lengths) in LENGTHS[..kinds].iter().enumerate() {
            let none = Placement { kind: kind as u8, cars: Vec::new(), cells: 0, stops: 0 };
            place(none, lengths, side as u8, &mut placements);
        }
        let those = |test: &dyn Fn(&Placement) -> bool| {
            placements.iter().enumerate().map(|(at, placement)| u32::from(test(placement)) << at).sum()
        };
        Self {
            side,
            kinds,
            of_kind: std::array::from_fn(|kind| those(&|it| usize::from(it.kind) == kind)),
            clear_of: std::array::from_fn(|taken| those(&|it| it.cells & taken as u8 == 0)),
            stopped_by: std::array::from_fn(|taken| those(&|it| it.stops & !taken as u8 == 0)),
            covering: std::array::from_fn(|cells| those(&|it| cells as u8 & !it.cells == 0)),
            placements,
        }
    }

    /// The seeds of a group, in the order of their ranks.
    pub fn seeds(&self, group: &Group, seeds: &mut Vec<Seed>) {
        seeds.clear();
        let row_walls = |row: usize| (group.walls >> cell(row, 0)) as u8;
        let exit = 0b111 << (self.side - 3);
        let is_filled = |row: usize| {
            let cars: u8 = LENGTHS[usize::from(group.rows[row])].iter().sum();
            usize::from(cars) + row_walls(row).count_ones() as usize >= self.side
        };
        if row_walls(RED_ROW) & exit != 0 || (0..self.side).any(is_filled) {
            return;
        }
        let mut taken = by_column(exit, RED_ROW);
        for row in 0..self.side {
            taken |= by_column(row_walls(row), row);
        }
        let mut seed = Seed { rank: 0, rows: [0; _], columns: [0; _] };
        self.place_rows(group, 0, taken, 0, &mut seed, seeds);
        seeds.sort_unstable_by_key(|seed| seed.rank);
    }

    /// `taken` and `needed` have a byte for each column: the cells that vertical cars cannot cover, and those that
    /// they must.
    fn place_rows(&self, group: &Group, row: usize, taken: u64, needed: u64, seed: &mut Seed, seeds: &mut Vec<Seed>) {
        let in_column = |cells: u64, column: usize| (cells >> (8 * column)) as usize % 64;
        let fitting = |column: usize| {
            let of_kind = group.columns.get(column).map_or(u32::MAX, |&kind| self.of_kind[usize::from(kind)]);
            of_kind & self.clear_of[in_column(taken, column)] & self.covering[in_column(needed, column)]
        };
        if (0..FIXED_COLUMNS).any(|column| fitting(column) == 0) {
            return;
        }
        if row == self.side {
            let choices: [u32; 6] =
                std::array::from_fn(|column| fitting(column) & self.stopped_by[in_column(taken, column)]);
            if !choices[..self.side].contains(&0) {
                self.place_columns(&choices[..self.side], 0, *seed, seeds);
            }
            return;
        }
        let walls = (group.walls >> cell(row, 0)) as u8;
        for at in ones(self.of_kind[usize::from(group.rows[row])]) {
            let Placement { cells, stops, .. } = self.placements[at];
            if cells & walls == 0 {
                seed.rows[row] = at as u8;
                let taken = taken | by_column(cells, row);
                self.place_rows(group, row + 1, taken, needed | by_column(stops & !walls, row), seed, seeds);
            }
        }
    }

    fn place_columns(&self, choices: &[u32], column: usize, seed: Seed, seeds: &mut Vec<Seed>) {
        let Some(&these) = choices.get(column) else { return seeds.push(seed) };
        for at in ones(these) {
            let mut seed = seed;
            seed.columns[column] = at as u8;
            if column >= FIXED_COLUMNS {
                seed.rank = seed.rank * self.kinds as u32 + u32::from(self.placements[at].kind);
            }
            self.place_columns(choices, column + 1, seed, seeds);
        }
    }

    /// Seeds of one rank have their cars in the same order.
    pub fn layout(&self, group: &Group, seed: &Seed) -> Layout {
        let red = Car { start: cell(RED_ROW, self.side - 2), length: 2, step: ACROSS };
        let mut layout = Layout::new(self.side, group.walls, red);
        for line in 0..self.side {
            for &(column, length) in &self.placements[usize::from(seed.rows[line])].cars {
                layout.push(Car { start: cell(line, column.into()), length, step: ACROSS });
            }
        }
        for line in 0..self.side {
            for &(row, length) in &self.placements[usize::from(seed.columns[line])].cars {
                layout.push(Car { start: cell(row.into(), line), length, step: DOWN });
            }
        }
        layout
    }
}

/// Lists every way to add cars of these lengths after those that are placed.
fn place(placed: Placement, lengths: &[u8], side: u8, all: &mut Vec<Placement>) {
    let Some((&length, rest)) = lengths.split_first() else { return all.push(placed) };
    let free = placed.cars.last().map_or(0, |(start, length)| start + length);
    for start in free..=side - length {
        let mut more = placed.clone();
        more.cars.push((start, length));
        more.cells |= ((1 << length) - 1) << start;
        more.stops |= if start > free { 1 << (start - 1) } else { 0 };
        place(more, rest, side, all);
    }
}

/// Some cells of a row, with a byte for each column.
fn by_column(cells: u8, row: usize) -> u64 {
    // Each term of the product moves one bit to the start of a byte, and the terms are too far apart to overlap.
    ((u64::from(cells & 0x3F) * 0x0002_0408_1020_4081) & COLUMN) << row
}
