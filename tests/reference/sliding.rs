//! Sliding blocks, cell by cell.

use std::collections::{BTreeSet, HashMap, HashSet};

use fastrand::Rng;

use super::{STRAIGHT, Square, add, klotski::Metric, on_board, squares};

/// The first cell of each block.
pub type Position = Vec<Square>;
/// What is left of a position when blocks that are not told apart lose their labels.
pub type Anonymous = BTreeSet<(usize, Square)>;

#[derive(Clone, Debug, Default)]
pub struct Puzzle {
    pub rows: i32,
    pub columns: i32,
    pub walls: Vec<Square>,
    pub gates: Vec<Square>,
    /// Each block's cells in reading order, counted from the first.
    pub shapes: Vec<Vec<Square>>,
    pub start: Position,
    /// Blocks, each with the square that its first cell must reach.
    pub goal: Vec<(usize, Square)>,
    pub along_axis: bool,
    pub by_shape: bool,
}

pub fn label(block: usize) -> String {
    char::from_u32(if block < 26 { 'A' as u32 } else { '一' as u32 } + block as u32).unwrap().into()
}

impl Puzzle {
    pub fn cells(&self, block: usize, first: Square) -> impl Iterator<Item = Square> {
        self.shapes[block].iter().map(move |&cell| add(first, cell))
    }

    fn can_stand_for(&self, block: usize, named: usize) -> bool {
        block == named || self.by_shape && self.shapes[block] == self.shapes[named]
    }

    fn is_named(&self, block: usize) -> bool {
        self.goal.iter().any(|&(named, _)| self.can_stand_for(block, named))
    }

    pub fn is_solved(&self, position: &Position) -> bool {
        let is_met = |&(named, square): &(usize, Square)| {
            (0..position.len()).any(|block| self.can_stand_for(block, named) && position[block] == square)
        };
        self.goal.iter().all(is_met)
    }

    /// For each block, the first that it is not told apart from.
    pub fn kinds(&self) -> Vec<usize> {
        let is_alike = |a: usize, b: usize| {
            self.can_stand_for(a, b) || self.shapes[a] == self.shapes[b] && !self.is_named(a) && !self.is_named(b)
        };
        (0..self.start.len()).map(|block| (0..=block).find(|&other| is_alike(block, other)).unwrap()).collect()
    }

    /// Which block is on each cell.
    fn owners(&self, position: &Position) -> HashMap<Square, usize> {
        (0..position.len())
            .flat_map(|block| self.cells(block, position[block]).map(move |cell| (cell, block)))
            .collect()
    }

    /// Whether a block can take a step from a square, with the others where they are.
    fn can_step(&self, owners: &HashMap<Square, usize>, block: usize, from: Square, step: Square) -> bool {
        let shape = &self.shapes[block];
        let is_across = shape.iter().all(|cell| if step.0 == 0 { cell.1 == 0 } else { cell.0 == 0 });
        let is_free = |cell: Square| {
            on_board(cell, self.rows, self.columns)
                && owners.get(&cell).is_none_or(|&owner| owner == block)
                && !self.walls.contains(&cell)
                && (!self.gates.contains(&cell) || self.is_named(block))
        };
        !(self.along_axis && shape.len() > 1 && is_across) && self.cells(block, add(from, step)).all(is_free)
    }

    pub fn next_positions(&self, position: &Position, metric: Metric) -> Vec<Position> {
        let owners = self.owners(position);
        let mut next = Vec::new();
        for block in 0..position.len() {
            let mut seen = HashSet::from([position[block]]);
            let mut open: Vec<_> = STRAIGHT.map(|step| (position[block], step)).into();
            while let Some((from, step)) = open.pop() {
                let to = add(from, step);
                if self.can_step(&owners, block, from, step) && seen.insert(to) {
                    next.push([&position[..block], &[to], &position[block + 1..]].concat());
                    match metric {
                        Metric::Moves => open.extend(STRAIGHT.map(|step| (to, step))),
                        Metric::Slides => open.push((to, step)),
                        Metric::Steps => {}
                    }
                }
            }
        }
        next
    }

    /// The positions at each distance from the starts, up to the last level that keeps their number within `most`.
    /// Also says whether that was all of them.
    pub fn levels(&self, starts: Vec<Position>, metric: Metric, most: usize) -> (Vec<Vec<Position>>, bool) {
        let kinds = self.kinds();
        let mut seen: HashSet<_> = starts.iter().map(|position| anonymous(&kinds, position)).collect();
        let mut levels = vec![starts];
        loop {
            let mut level = Vec::new();
            for position in levels.last().unwrap() {
                let next = self.next_positions(position, metric).into_iter();
                level.extend(next.filter(|next| seen.insert(anonymous(&kinds, next))));
                if seen.len() > most {
                    return (levels, false);
                }
            }
            if level.is_empty() {
                return (levels, true);
            }
            levels.push(level);
        }
    }

    /// Plays moves from the start, and panics unless each is one legal move and the last reaches the goal.
    pub fn replay(&self, metric: Metric, moves: impl IntoIterator<Item = (usize, Vec<Square>)>) {
        let mut position = self.start.clone();
        for (block, path) in moves {
            let steps: Vec<_> = path.windows(2).map(|pair| (pair[1].0 - pair[0].0, pair[1].1 - pair[0].1)).collect();
            assert_eq!(path[0], position[block]);
            let owners = self.owners(&position);
            for (&from, &step) in path.iter().zip(&steps) {
                assert!(STRAIGHT.contains(&step) && self.can_step(&owners, block, from, step), "{block} {path:?}");
            }
            assert!(match metric {
                Metric::Moves => !steps.is_empty(),
                Metric::Slides => steps.iter().collect::<HashSet<_>>().len() == 1,
                Metric::Steps => steps.len() == 1,
            });
            position[block] = *path.last().unwrap();
        }
        assert!(self.is_solved(&position));
    }

    /// The rows of a board that has only these blocks.
    pub fn grid(&self, blocks: impl IntoIterator<Item = (usize, Square)>) -> Vec<Vec<String>> {
        let mut rows = vec![vec![String::from("."); self.columns as usize]; self.rows as usize];
        let mut put = |(row, column): Square, mark: &str| rows[row as usize][column as usize] = mark.into();
        self.walls.iter().for_each(|&wall| put(wall, "#"));
        self.gates.iter().for_each(|&gate| put(gate, "-"));
        for (block, first) in blocks {
            self.cells(block, first).for_each(|cell| put(cell, &label(block)));
        }
        rows
    }

    pub fn grids(&self) -> [Vec<Vec<String>>; 2] {
        [self.grid(self.start.iter().copied().enumerate()), self.grid(self.goal.iter().copied())]
    }

    /// The start, a blank line and the goal.
    pub fn text(&self) -> String {
        self.grids().map(|rows| rows.iter().map(|row| row.concat() + "\n").collect::<String>()).join("\n")
    }

    /// As a Jimslide file, which has no gates and no axes.
    pub fn jimslide(&self) -> String {
        let pair = |(row, column): Square| format!("({column},{row})");
        let kinds = self.kinds();
        let mut text = format!("xsize: {}\nysize: {}\n", self.columns, self.rows);
        text.extend(self.walls.iter().map(|&wall| format!("wall: {}\n", pair(wall))));
        for (block, &kind) in kinds.iter().enumerate() {
            if block == kind {
                text += &format!(
                    "piece: {} {}\n",
                    kind + 1,
                    String::from_iter(self.shapes[block].iter().copied().map(pair))
                );
            }
            text += &format!("put: {} {} '{}'\n", kind + 1, pair(self.start[block]), label(block));
        }
        text.extend(self.goal.iter().map(|&(block, first)| format!("win: {} {}\n", kinds[block] + 1, pair(first))));
        text
    }

    /// Reads what `text` writes, if the labels are the letters from A.
    pub fn parse(text: &str) -> Self {
        let (start, goal) = text.split_once("\n\n").unwrap_or((text, ""));
        let find = |grid: &str, mark: char| -> Vec<Square> {
            let rows = (0..).zip(grid.split(['/', '\n']));
            let cells =
                rows.flat_map(|(row, text)| (0..).zip(text.chars()).map(move |(column, cell)| ((row, column), cell)));
            cells.filter_map(|(square, cell)| (cell == mark).then_some(square)).collect()
        };
        let rows: Vec<_> = start.split(['/', '\n']).collect();
        let (walls, gates) = (find(start, '#'), find(start, '-'));
        let mut puzzle =
            Self { rows: rows.len() as i32, columns: rows[0].len() as i32, walls, gates, ..Self::default() };
        for (block, letter) in ('A'..='Z').take_while(|&letter| start.contains(letter)).enumerate() {
            puzzle.push(find(start, letter));
            puzzle.goal.extend(find(goal, letter).first().map(|&first| (block, first)));
        }
        puzzle
    }

    fn push(&mut self, mut cells: Vec<Square>) {
        cells.sort();
        self.shapes.push(cells.iter().map(|cell| (cell.0 - cells[0].0, cell.1 - cells[0].1)).collect());
        self.start.push(cells[0]);
    }

    /// A board of this size with blocks of random shapes, some of whose cells do not touch. Its goal is often a few
    /// random moves away. One board in three is its own mirror image, goal and all, though its start is not.
    pub fn random(rng: &mut Rng, rows: i32, columns: i32, empty_cells: usize) -> Self {
        let mut puzzle =
            Self { rows, columns, along_axis: rng.u8(..5) == 0, by_shape: rng.u8(..3) == 0, ..Self::default() };
        let is_symmetric = rng.u8(..3) == 0;
        let flips_rows = rng.bool();
        let image = |(row, column): Square| match (is_symmetric, flips_rows) {
            (false, _) => (row, column),
            (true, false) => (row, columns - 1 - column),
            (true, true) => (rows - 1 - row, column),
        };
        let mut order: Vec<_> = squares(rows, columns).collect();
        rng.shuffle(&mut order);
        let mut free: BTreeSet<_> = order.iter().copied().collect();
        let largest = rng.usize(1..=4) + free.len() / 150;
        for first in order {
            if !free.contains(&first)
                || !puzzle.start.is_empty() && free.len() <= empty_cells
                || puzzle.start.len() > 253
            {
                continue;
            }
            let mut cells = BTreeSet::from([first]);
            let kind = if puzzle.start.is_empty() { 2 } else { rng.u8(..16) };
            for _ in 1..if kind < 2 { 1 } else { rng.usize(1..=largest) } {
                let step =
                    if rng.u8(..12) == 0 { (rng.i32(-2..=2), rng.i32(-2..=2)) } else { rng.choice(STRAIGHT).unwrap() };
                cells.extend(Some(add(*rng.choice(&cells).unwrap(), step)).filter(|cell| free.contains(cell)));
            }
            let mirrored: BTreeSet<_> = cells.iter().copied().map(image).collect();
            let both = &cells | &mirrored;
            free = &free - &both;
            match kind {
                0 => puzzle.walls.extend(both),
                1 => puzzle.gates.extend(both),
                _ if cells.is_disjoint(&mirrored) => {
                    [cells, mirrored].into_iter().for_each(|cells| puzzle.push(Vec::from_iter(cells)))
                }
                _ => puzzle.push(Vec::from_iter(both)),
            }
        }

        // The goal is where a random walk to the start began.
        let mut goal: Vec<_> = puzzle.start.iter().copied().enumerate().collect();
        for _ in 0..rng.usize(..if goal.len() < 20 { 40 } else { 8 }) {
            puzzle.start = rng.choice(puzzle.next_positions(&puzzle.start, Metric::Moves)).unwrap_or(puzzle.start);
        }
        if !is_symmetric {
            goal.sort_by_key(|&(block, first)| puzzle.start[block] == first);
        }
        goal.truncate([1, 2, 2, goal.len()][rng.usize(..4)]);
        if rng.u8(..3) == 0 {
            let others: HashSet<_> = goal[1..].iter().flat_map(|&(block, first)| puzzle.cells(block, first)).collect();
            let is_open =
                |cell| on_board(cell, rows, columns) && !puzzle.walls.contains(&cell) && !others.contains(&cell);
            let places = squares(rows, columns).filter(|&first| puzzle.cells(goal[0].0, first).all(is_open));
            goal[0].1 = rng.choice(Vec::from_iter(places)).unwrap();
        }
        goal.sort();
        puzzle.goal = goal;
        puzzle
    }
}

pub fn anonymous(kinds: &[usize], position: &Position) -> Anonymous {
    kinds.iter().copied().zip(position.iter().copied()).collect()
}
