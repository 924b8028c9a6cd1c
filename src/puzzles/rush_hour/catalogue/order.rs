//! The order of the catalogue, and so its cursors. Users store those, so nothing here can ever change.
//!
//! Cars never leave their line or pass each other. So a cluster lies inside one *assignment*: the walls, and the
//! lengths of the cars on each line. Assignments that differ only in their last columns make a *group*, and share the
//! work of finding their clusters. Groups differ greatly in cost, so they are shuffled, which makes shards even.
//!
//! A cursor has three digits: a group's place in the shuffle, an assignment's *rank* in the group, and a position.

use crate::{
    puzzles::{
        ones,
        rush_hour::layout::{Car, Cells, Layout, MAX_CARS, border, square},
    },
    work::{Cursor, coprime_from},
};

/// The row of the red car.
pub(super) const RED_ROW: usize = 2;
/// The *kinds* of line: the lengths of its cars, from the left or the top.
pub(super) const LENGTHS: [&[u8]; 6] = [&[], &[2], &[3], &[2, 2], &[2, 3], &[3, 2]];
/// The columns whose kinds are the same in all of a group.
pub(super) const FIXED_COLUMNS: usize = 3;
/// The last digit of a cursor has three bits for each car.
pub(super) const POSITION_BITS: usize = 3 * MAX_CARS;

/// How many kinds leave a cell of a line free.
pub(super) fn kinds(side: usize) -> usize {
    LENGTHS.iter().take_while(|lengths| usize::from(lengths.iter().sum::<u8>()) < side).count()
}

/// Walls, and the kinds of all rows and of the first columns. The red car's row has kind 0.
pub(super) struct Group {
    pub walls: Cells,
    pub rows: [u8; 6],
    pub columns: [u8; FIXED_COLUMNS],
}

pub(super) struct Order {
    side: usize,
    kinds: u64,
    wall_sets: Vec<Cells>,
    pub groups: u64,
    /// The assignments in each group.
    pub ranks: u64,
    /// From one group of the shuffle to the next.
    stride: u64,
}

impl Order {
    pub fn new(side: usize, most_walls: usize) -> Self {
        let mut wall_sets: Vec<Cells> = vec![0];
        for cell in ones(!border(side)) {
            let with_room = wall_sets.iter().filter(|walls| (walls.count_ones() as usize) < most_walls);
            wall_sets.extend(with_room.map(|walls| walls | 1 << cell).collect::<Vec<_>>());
        }
        let kinds = kinds(side) as u64;
        let groups = wall_sets.len() as u64 * kinds.pow((side - 1 + FIXED_COLUMNS) as u32);
        // Steps of the golden ratio fall evenly around a circle, and a stride that shares no factor meets each group once.
        let golden = groups * 618_034 / 1_000_000;
        let stride = coprime_from(golden, groups);
        Self { side, kinds, wall_sets, groups, ranks: kinds.pow((side - FIXED_COLUMNS) as u32), stride }
    }

    /// The group at this place in the shuffle.
    pub fn group(&self, place: u64) -> Group {
        let mut number = place * self.stride % self.groups;
        let mut next_kind = || {
            let kind = number % self.kinds;
            number /= self.kinds;
            kind as u8
        };
        let columns = std::array::from_fn(|_| next_kind());
        let rows = std::array::from_fn(|row| if row == RED_ROW || row >= self.side { 0 } else { next_kind() });
        Group { walls: self.wall_sets[number as usize], rows, columns }
    }

    /// The first cursor of an assignment.
    pub fn cursor(&self, place: u64, rank: u32) -> Cursor {
        Cursor::from(place * self.ranks + u64::from(rank)) << POSITION_BITS
    }

    /// The place of the group that a cursor is in.
    pub fn place(&self, cursor: Cursor) -> u64 {
        (cursor >> POSITION_BITS) as u64 / self.ranks
    }
}

/// The last digit of a puzzle's cursor. Its cars are in the order of their rows and then of their columns, as in a seed.
pub(super) fn position(layout: &Layout) -> Cursor {
    let along = |car: &Car| if car.is_vertical() { square(car.start).row } else { square(car.start).column };
    layout.cars().iter().fold(0, |digits, car| digits << 3 | Cursor::from(along(car)))
}
