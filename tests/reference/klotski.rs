//! Klotski as blocks on a grid, searched breadth first with a hash map.

use std::collections::VecDeque;

use proptest::prelude::*;
use rustc_hash::FxHashMap;

use super::{STRAIGHT, Square, add, on_board, squares};

pub const ROWS: i32 = 5;
pub const COLUMNS: i32 = 4;
/// Where the 2×2's top-left corner is in a solved case.
pub const EXIT: Square = (3, 1);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Metric {
    Moves,
    Slides,
    Steps,
}

pub const METRICS: [Metric; 3] = [Metric::Moves, Metric::Slides, Metric::Steps];

/// The numbers are the digits of a raw code, and but for the 2×2 those of a common code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Shape {
    Horizontal = 1,
    Vertical = 2,
    Single = 3,
    Big = 4,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Block {
    /// The top-left cell.
    pub corner: Square,
    pub shape: Shape,
}

impl Block {
    fn size(self) -> (i32, i32) {
        match self.shape {
            Shape::Horizontal => (1, 2),
            Shape::Vertical => (2, 1),
            Shape::Single => (1, 1),
            Shape::Big => (2, 2),
        }
    }

    pub fn cells(self) -> impl Iterator<Item = Square> {
        let offsets: &[Square] = match self.shape {
            Shape::Horizontal => &[(0, 0), (0, 1)],
            Shape::Vertical => &[(0, 0), (1, 0)],
            Shape::Single => &[(0, 0)],
            Shape::Big => &[(0, 0), (0, 1), (1, 0), (1, 1)],
        };
        offsets.iter().map(move |&offset| add(self.corner, offset))
    }

    /// Where one unit can take its corner.
    fn targets(self, grid: &Grid, metric: Metric) -> Vec<Square> {
        let mut targets = Vec::new();
        self.explore(self.corner, &STRAIGHT, grid, metric, &mut targets);
        targets.sort();
        targets
    }

    fn explore(self, from: Square, steps: &[Square], grid: &Grid, metric: Metric, targets: &mut Vec<Square>) {
        let is_free = |cell| on_board(cell, ROWS, COLUMNS) && grid[index(cell)].is_none_or(|other| other == self);
        for &step in steps {
            let corner = add(from, step);
            if corner != self.corner && (Self { corner, ..self }).cells().all(is_free) && !targets.contains(&corner) {
                targets.push(corner);
                match metric {
                    Metric::Moves => self.explore(corner, &STRAIGHT, grid, metric, targets),
                    Metric::Slides => self.explore(corner, &[step], grid, metric, targets),
                    Metric::Steps => {}
                }
            }
        }
    }
}

/// The block on each cell.
type Grid = [Option<Block>; 20];

/// The blocks, in the order of their corners.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case(Vec<Block>);

impl Case {
    fn new(mut blocks: Vec<Block>) -> Self {
        blocks.sort();
        Self(blocks)
    }

    /// The case that a number is the common code of, if any.
    pub fn from_code(code: u64) -> Option<Self> {
        let head = i32::try_from(code >> 32).ok()?;
        let mut blocks = vec![Block { corner: (head / COLUMNS, head % COLUMNS), shape: Shape::Big }];
        let mut digits = (0..16).rev().map(|digit| (code >> (2 * digit)) as usize & 3);
        for corner in squares(ROWS, COLUMNS) {
            if !blocks.iter().any(|block| block.cells().any(|cell| cell == corner)) {
                let shape =
                    [None, Some(Shape::Horizontal), Some(Shape::Vertical), Some(Shape::Single)][digits.next()?];
                blocks.extend(shape.map(|shape| Block { corner, shape }));
            }
        }
        let mut cells: Vec<_> = blocks.iter().flat_map(|block| block.cells()).collect();
        cells.sort();
        let fits = cells.iter().all(|&cell| on_board(cell, ROWS, COLUMNS)) && cells.windows(2).all(|w| w[0] != w[1]);
        (fits && cells.len() <= 18 && digits.all(|padding| padding == 0)).then(|| Self::new(blocks))
    }

    pub fn code(&self) -> u64 {
        let big = self.big();
        let grid = self.grid();
        let mut digits = squares(ROWS, COLUMNS).filter_map(|cell| match grid[index(cell)] {
            None => Some(0),
            Some(block) => (block.corner == cell && block.shape != Shape::Big).then_some(block.shape as u64),
        });
        (0..16).fold(index(big) as u64, |code, _| code << 2 | digits.next().unwrap_or(0))
    }

    pub fn raw_code(&self) -> u64 {
        let grid = self.grid();
        let digit =
            |cell| grid[index(cell)].map_or(0, |block| if block.corner == cell { block.shape as u64 } else { 7 });
        squares(ROWS, COLUMNS).map(|cell| digit(cell) << (3 * index(cell))).sum()
    }

    /// Like `BAAC/BAAC/DEEF/DGHF/I..J`.
    pub fn drawing(&self) -> String {
        let mut letters = ['.'; 20];
        let mut labels = 'B'..;
        for block in &self.0 {
            let label = if block.shape == Shape::Big { 'A' } else { labels.next().unwrap() };
            block.cells().for_each(|cell| letters[index(cell)] = label);
        }
        letters.chunks(COLUMNS as usize).map(String::from_iter).collect::<Vec<_>>().join("/")
    }

    pub fn blocks(&self) -> &[Block] {
        &self.0
    }

    /// The top-left cell of the 2×2.
    pub fn big(&self) -> Square {
        self.0.iter().find(|block| block.shape == Shape::Big).unwrap().corner
    }

    pub fn is_solved(&self) -> bool {
        self.big() == EXIT
    }

    pub fn count(&self, shape: Shape) -> u32 {
        self.0.iter().filter(|block| block.shape == shape).count() as u32
    }

    pub fn mirrored(&self, left_right: bool, top_bottom: bool) -> Self {
        let mirror = |&block: &Block| {
            let (row, column) = block.corner;
            let (rows, columns) = block.size();
            let row = if top_bottom { ROWS - rows - row } else { row };
            let column = if left_right { COLUMNS - columns - column } else { column };
            Block { corner: (row, column), ..block }
        };
        Self::new(self.0.iter().map(mirror).collect())
    }

    /// The cases one unit away.
    pub fn next_cases(&self, metric: Metric) -> Vec<Self> {
        let grid = self.grid();
        let moves =
            |&block: &Block| block.targets(&grid, metric).into_iter().map(move |target| self.moved(block, target));
        self.0.iter().flat_map(moves).collect()
    }

    /// The case after the block's corner goes to the target, if that is one legal unit.
    pub fn play(&self, block: Block, target: Square, metric: Metric) -> Option<Self> {
        let is_legal = self.0.contains(&block) && block.targets(&self.grid(), metric).contains(&target);
        is_legal.then(|| self.moved(block, target))
    }

    fn moved(&self, block: Block, corner: Square) -> Self {
        Self::new(self.0.iter().map(|&other| if other == block { Block { corner, ..block } } else { other }).collect())
    }

    fn grid(&self) -> Grid {
        let mut grid = [None; 20];
        for &block in &self.0 {
            block.cells().for_each(|cell| grid[index(cell)] = Some(block));
        }
        grid
    }
}

/// Any case. It shrinks toward a 2×2 alone in the top-left corner.
pub fn any_case() -> impl Strategy<Value = Case> {
    let shapes = [None, Some(Shape::Single), Some(Shape::Horizontal), Some(Shape::Vertical)];
    let wishes = prop::collection::vec(prop::sample::select(shapes.to_vec()), 20);
    ((0..ROWS - 1, 0..COLUMNS - 1), wishes).prop_map(|(big, wishes)| {
        let mut blocks = vec![Block { corner: big, shape: Shape::Big }];
        for (corner, shape) in squares(ROWS, COLUMNS).zip(wishes) {
            let Some(block) = shape.map(|shape| Block { corner, shape }) else { continue };
            let taken: Vec<_> = blocks.iter().flat_map(|block| block.cells()).collect();
            let fits = block.cells().all(|cell| on_board(cell, ROWS, COLUMNS) && !taken.contains(&cell));
            if fits && taken.len() + block.cells().count() <= 18 {
                blocks.push(block);
            }
        }
        Case::new(blocks)
    })
}

fn index((row, column): Square) -> usize {
    (row * COLUMNS + column) as usize
}

/// Every case that the starts reach, with its distance from the nearest of them.
pub fn distances(starts: impl IntoIterator<Item = Case>, metric: Metric) -> FxHashMap<Case, u32> {
    let mut distances: FxHashMap<Case, u32> = starts.into_iter().map(|start| (start, 0)).collect();
    let mut queue: VecDeque<Case> = distances.keys().cloned().collect();
    while let Some(case) = queue.pop_front() {
        let distance = distances[&case] + 1;
        for next in case.next_cases(metric) {
            if !distances.contains_key(&next) {
                distances.insert(next.clone(), distance);
                queue.push_back(next);
            }
        }
    }
    distances
}

/// The common codes along the least of the shortest ways to a goal, and those of the nearest goals.
pub fn solve(start: &Case, metric: Metric, is_goal: impl Fn(&Case) -> bool) -> Option<(Vec<u64>, Vec<u64>)> {
    let from_start = distances([start.clone()], metric);
    let goals = || from_start.keys().filter(|case| is_goal(case));
    // Every unit can be undone, so the distance from the goals is the distance to them.
    let to_goal = distances(goals().cloned(), metric);
    let length = *to_goal.get(start)?;

    let mut way = vec![start.clone()];
    for left in (0..length).rev() {
        let nearer = way[way.len() - 1].next_cases(metric).into_iter().filter(|next| to_goal[next] == left);
        way.push(nearer.min_by_key(Case::code).unwrap());
    }
    let mut nearest: Vec<_> = goals().filter(|goal| from_start[*goal] == length).map(Case::code).collect();
    nearest.sort();
    Some((way.iter().map(Case::code).collect(), nearest))
}

/// The cases along a solution, the start included, or the first move that is not one legal unit.
pub fn replay(start: &Case, metric: Metric, moves: &[(Block, Square)]) -> Result<Vec<Case>, String> {
    let mut cases = vec![start.clone()];
    for (number, &(block, target)) in moves.iter().enumerate() {
        let next = cases[number].play(block, target, metric);
        cases.push(next.ok_or_else(|| format!("move {number}, {block:?} to {target:?}, is illegal"))?);
    }
    Ok(cases)
}

/// A caller's own board: a label on each block, which moves with it.
#[derive(Clone, Debug)]
pub struct Labelled(pub Vec<(Block, String)>);

impl Labelled {
    /// With the labels of [`Case::drawing`].
    pub fn lettered(case: &Case) -> Self {
        let letters: Vec<char> = case.drawing().chars().filter(|&letter| letter != '/').collect();
        Self(case.0.iter().map(|&block| (block, letters[index(block.corner)].into())).collect())
    }

    pub fn case(&self) -> Case {
        Case::new(self.0.iter().map(|&(block, _)| block).collect())
    }

    /// Takes the block with this label along a path of cell numbers. Panics unless that is one legal unit, by
    /// the least of the shortest paths.
    pub fn play(&mut self, label: &str, path: &[u32], metric: Metric) {
        let path: Vec<Square> = path.iter().map(|&cell| (cell as i32 / COLUMNS, cell as i32 % COLUMNS)).collect();
        let case = self.case();
        let found = self.0.iter_mut().find(|(block, own)| own == label && block.corner == path[0]);
        let (block, _) = found.unwrap_or_else(|| panic!("no block {label:?} is at the start of {path:?}"));
        let target = path[path.len() - 1];
        assert!(case.play(*block, target, metric).is_some(), "{label:?} cannot take {path:?}");

        let mut walks = vec![vec![block.corner]];
        while walks.iter().all(|walk| walk.last() != Some(&target)) {
            let longer = |walk: &Vec<Square>| {
                let corner = walk[walk.len() - 1];
                let steps = Block { corner, ..*block }.targets(&case.moved(*block, corner).grid(), Metric::Steps);
                Vec::from_iter(
                    steps.into_iter().filter(|step| !walk.contains(step)).map(|step| [walk, &[step][..]].concat()),
                )
            };
            walks = walks.iter().flat_map(longer).collect();
        }
        assert_eq!(Some(path), walks.into_iter().filter(|walk| walk.last() == Some(&target)).min());
        block.corner = target;
    }
}
