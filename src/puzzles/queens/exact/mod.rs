//! The exact search of a [`Cover`]: it finds every solution, or proves that there is none.
//!
//! It always branches on a line with the fewest free squares. `table.rs` lays out a node's tightest lines, and
//! `lanes.rs` searches them in vectors. A node whose lines are all too wide for that is branched here.
//!
//! Effort is counted in *steps*, not in time. A search that runs out of steps hands back what is left as
//! subtrees, which any thread can take up.

mod lanes;
mod table;

use fearless_simd::Level;
use lanes::{Stack, Stop};
use table::{MAX_WIDTH, Table, Vector};

use super::cover::Cover;
use crate::puzzles::{ones, refill};

/// A node and all below it. Its squares have the cover's numbers.
#[derive(Clone)]
pub(super) struct Subtree {
    pub queens: Vec<u32>,
    /// Squares that other subtrees try.
    banned: Vec<u32>,
    /// An estimate of its part of the whole search.
    pub share: f64,
}

impl Subtree {
    pub fn whole() -> Self {
        Self { queens: Vec::new(), banned: Vec::new(), share: 1.0 }
    }

    pub fn with_queen(&self, square: u32, share: f64) -> Self {
        Self { queens: [&self.queens[..], &[square]].concat(), banned: self.banned.clone(), share }
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of::<u32>() * (self.queens.capacity() + self.banned.capacity())
    }
}

/// What is free at a node.
#[derive(Default)]
pub(super) struct Survey {
    /// For each group, whether it has a queen.
    is_taken: Vec<bool>,
    pub is_free: Vec<bool>,
    /// For each line, its free squares.
    counts: Vec<u32>,
}

impl Survey {
    /// Looks at a node, and returns its open line with the fewest free squares, and their number. It has none if it
    /// is a solution.
    pub fn take(&mut self, cover: &Cover, node: &Subtree) -> Option<(usize, usize)> {
        refill(&mut self.is_taken, cover.groups, false);
        for &group in node.queens.iter().flat_map(|&queen| cover.groups_of(queen)) {
            self.is_taken[group as usize] = true;
        }
        let is_free =
            |square| !cover.groups_of(square).iter().fold(false, |is, &group| is | self.is_taken[group as usize]);
        self.is_free.clear();
        self.is_free.extend((0..cover.squares.len() as u32).map(is_free));
        for &square in &node.banned {
            self.is_free[square as usize] = false;
        }
        let count =
            |line| cover.squares_of(line).iter().map(|&square| u32::from(self.is_free[square as usize])).sum::<u32>();
        self.counts.clear();
        self.counts.extend((0..cover.lines).map(count));
        let open = (0..cover.lines).filter(|&line| !self.is_taken[line]);
        open.map(|line| (line, self.counts[line] as usize)).min_by_key(|&(_, count)| count)
    }

    pub fn free_squares(&self, cover: &Cover, line: usize) -> impl Iterator<Item = u32> {
        cover.squares_of(line).iter().copied().filter(|&square| self.is_free[square as usize])
    }
}

/// Why [`Search::advance`] returned.
pub(super) enum Event {
    Solution(Vec<u32>),
    OutOfSteps,
    Done,
}

/// Searches one subtree after another.
pub(super) struct Search<'a> {
    cover: &'a Cover,
    level: Level,
    /// The subtrees to come, with the next one last.
    pending: Vec<Subtree>,
    /// The node that the table was made for, while the stack has frames.
    current: Option<Subtree>,
    survey: Survey,
    table: Table,
    stack: Stack,
}

impl<'a> Search<'a> {
    pub fn new(cover: &'a Cover, level: Level) -> Self {
        Self {
            cover,
            level,
            pending: Vec::new(),
            current: None,
            survey: Survey::default(),
            table: Table::default(),
            stack: Stack::default(),
        }
    }

    /// Drops any earlier subtree, and begins this one.
    pub fn start(&mut self, root: Subtree) {
        self.current = None;
        self.pending = vec![root];
    }

    /// About the most memory of the subtrees that a task leaves: one for each queen that it placed.
    pub fn most_rest_bytes(cover: &Cover) -> usize {
        let queens = cover.lines.div_ceil(cover.families) + 1;
        queens.min(256) * (2 * size_of::<Subtree>() + size_of::<u32>() * (queens + 2 * MAX_WIDTH))
    }

    /// The most memory that a search takes, besides its subtrees.
    pub fn most_bytes(cover: &Cover) -> usize {
        Table::most_bytes(cover) + 2 * Stack::BYTES + cover.groups + cover.squares.len() + 4 * cover.lines
    }

    /// Searches on until it has a solution or has used `steps`, which it counts down. With `solutions`, it counts
    /// them there instead.
    pub fn advance(&mut self, steps: &mut u64, mut solutions: Option<&mut u64>) -> Event {
        loop {
            let queens = if self.current.is_some() {
                let leaves = solutions.as_deref_mut().filter(|_| self.table.is_complete);
                match self.stack.advance(self.level, &self.table, steps, leaves) {
                    Stop::Leaf { share } => self.leaf(share),
                    Stop::OutOfSteps => return Event::OutOfSteps,
                    Stop::Done => self.current.take().and(None),
                }
            } else if self.pending.is_empty() {
                return Event::Done;
            } else if *steps == 0 {
                return Event::OutOfSteps;
            } else {
                self.enter(steps)
            };
            match (queens, &mut solutions) {
                (Some(queens), None) => return Event::Solution(queens),
                (Some(_), Some(solutions)) => **solutions += 1,
                (None, _) => {}
            }
        }
    }

    /// What is left of the search, with the subtree that it would take next last.
    pub fn take_rest(&mut self) -> Vec<Subtree> {
        self.unstack();
        std::mem::take(&mut self.pending)
    }

    /// An estimate of how much is left, as a share.
    pub fn share_left(&self) -> f64 {
        let frames = self.current.iter().flat_map(|_| self.stack.frames(&self.table));
        let stacked = frames.map(|(frame, _)| frame.share * f64::from(frame.untried.count_ones()));
        self.pending.iter().map(|subtree| subtree.share).chain(stacked).sum()
    }

    /// Takes up the next subtree, and returns its queens if it is a solution.
    fn enter(&mut self, steps: &mut u64) -> Option<Vec<u32>> {
        let cover = self.cover;
        let mut node = self.pending.pop()?;
        // A look at eight squares costs about as much as a step. One step stays, so that the search always advances.
        *steps = steps.saturating_sub(cover.squares.len() as u64 / 8 + 1).max(1);
        let Some((line, count)) = self.survey.take(cover, &node) else {
            *steps -= 1;
            return Some(node.queens);
        };
        node.banned
            .retain(|&square| cover.groups_of(square).iter().all(|&group| !self.survey.is_taken[group as usize]));
        if (1..=MAX_WIDTH).contains(&count) {
            self.table.fill(cover, &self.survey);
            self.stack.start(&self.table, node.share);
            self.current = Some(node);
            *steps = steps.saturating_sub(self.table.squares.len() as u64 / 2).max(1);
            return None;
        }
        *steps -= 1;
        let square = self.survey.free_squares(cover, line).next()?;
        let child = node.with_queen(square, node.share / count as f64);
        node.banned.push(square);
        node.share -= child.share;
        self.pending.extend([node, child]);
        None
    }

    /// Every line of the table has its queen. That is a solution, or else the start of a search of the other lines.
    fn leaf(&mut self, share: f64) -> Option<Vec<u32>> {
        let node = self.subtree(self.current.as_ref()?, self.stack.leaf(&self.table), u128::MAX, share);
        if self.table.is_complete {
            return Some(node.queens);
        }
        self.unstack();
        self.pending.push(node);
        None
    }

    /// Turns the stack's frames into pending subtrees.
    fn unstack(&mut self) {
        let Some(root) = self.current.take() else { return };
        let table = &self.table;
        for (frame, board) in self.stack.frames(table) {
            let share = frame.share * f64::from(frame.untried.count_ones());
            let mut node = self.subtree(&root, board, frame.filled, share);
            let tried = Table::bits(board, table.planes, frame.line) & !frame.untried;
            node.banned.extend(ones(tried).map(|bit| table.squares[table.square_at(table.planes, frame.line, bit)]));
            self.pending.push(node);
        }
    }

    /// The node of a board, in which each filled lane holds just its queen.
    fn subtree(&self, root: &Subtree, board: &[Vector], filled: u128, share: f64) -> Subtree {
        let table = &self.table;
        let mut queens = Vec::with_capacity(root.queens.len() + table.lines / 2);
        queens.extend_from_slice(&root.queens);
        let mut lanes = filled & !u128::MAX.unbounded_shl(table.lines as u32);
        while lanes != 0 {
            let line = lanes.trailing_zeros() as usize;
            let square =
                table.square_at(table.planes, line, Table::bits(board, table.planes, line).trailing_zeros() as usize);
            queens.push(table.squares[square]);
            lanes &= !table.lanes_of[square];
        }
        Subtree { queens, banned: root.banned.clone(), share }
    }
}
