//! Goals, and shortest solutions to them.

use rustc_hash::FxHashSet;

use super::{
    CommonCode, Error, LabelledMove, Layout, Metric, Shape, ShortestPaths,
    board::{ALL, Board, cell, square},
    layout::Tracker,
    path::Displacement,
    skeletons::Skeletons,
};
use crate::{
    puzzles::Square,
    work::{finish, pause},
};

/// Where a solution ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Goal(Target);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Target {
    Cell(u32),
    Case(Board),
}

impl Goal {
    /// The 2×2 at the bottom, in the middle.
    pub const STANDARD: Self = Self(Target::Cell(13));

    /// The 2×2's top-left corner on a cell, counted row by row from 0.
    pub fn cell(number: u32) -> Result<Self, Error> {
        let fits = number < 20 && Shape::Big.fits(ALL) & cell(number) != 0;
        if fits { Ok(Self(Target::Cell(number))) } else { Err(Error::GoalCell(number)) }
    }

    /// Exactly this case.
    pub fn case(code: CommonCode) -> Self {
        Self(Target::Case(code.board()))
    }

    /// Whether the goal is a case with other blocks than this board's.
    pub(super) fn has_other_blocks(self, board: Board) -> bool {
        matches!(self.0, Target::Case(case) if case.counts() != board.counts())
    }

    /// Whether the goal is as far from any board as from its horizontal mirror.
    pub(super) fn is_central(self) -> bool {
        matches!(self.0, Target::Cell(number) if number % 4 == 1)
    }

    pub(super) fn is_met(self, board: Board) -> bool {
        match self.0 {
            Target::Cell(number) => board.corners(Shape::Big) == cell(number),
            Target::Case(case) => board == case,
        }
    }

    /// The slots of a family that meet the goal and have a wanted number of singles.
    pub(super) fn slots(self, skeletons: &Skeletons, wanted: impl Fn(u32) -> bool) -> impl Iterator<Item = usize> {
        let cells = skeletons.free_cells;
        let (case, fillings): (_, Vec<usize>) = match self.0 {
            Target::Case(case) => (Some(skeletons.slot(case)), Vec::new()),
            Target::Cell(_) => (None, (0..1usize << cells).filter(|filling| wanted(filling.count_ones())).collect()),
        };
        let numbers = (0..skeletons.boards.len()).filter(move |&number| self.is_met(skeletons.boards[number]));
        numbers
            .flat_map(move |number| fillings.clone().into_iter().map(move |filling| number << cells | filling))
            .chain(case)
    }
}

/// One move of a solution, or one slide or step in those metrics.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BlockMove {
    /// The block's shape.
    pub shape: Shape,
    /// Its top-left square before.
    pub source: Square,
    /// Its top-left square afterwards.
    pub target: Square,
}

/// Of the shortest solutions, the one whose sequence of codes is least.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Solution {
    cases: Vec<(CommonCode, Board)>,
    /// Every goal case as near as this solution's, in ascending order, if asked for.
    pub nearest_goals: Vec<CommonCode>,
}

impl Solution {
    /// The start, then the case after each move.
    pub fn cases(&self) -> impl Iterator<Item = CommonCode> {
        self.cases.iter().map(|&(code, _)| code)
    }

    /// The moves in order. Their number is the solution's length.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = BlockMove> {
        self.cases.array_windows().map(|&[(_, before), (_, after)]| {
            let Displacement { shape, source, target } = Displacement::between(before, after);
            BlockMove { shape, source: square(source), target: square(target) }
        })
    }

    /// The moves in order, each with its path and the label that its block has in `start`.
    ///
    /// ```
    /// use puzzled::klotski::{self, Goal, Layout, Metric};
    ///
    /// let layout = Layout::read("..../..../.KK./.KK./.p..")?;
    /// let solution = klotski::solve(layout.case(), Metric::Moves, Goal::STANDARD).unwrap();
    /// let last = solution.labelled_moves(&layout).last().unwrap();
    /// assert_eq!((last.label, last.path.cells()), ("K", &[9, 13][..]));
    /// # Ok::<(), klotski::Error>(())
    /// ```
    ///
    /// # Panics
    ///
    /// If `start` is not a layout of the case that was solved.
    pub fn labelled_moves<'a>(&self, start: &'a Layout) -> impl ExactSizeIterator<Item = LabelledMove<'a>> {
        let mut blocks = Tracker::new(start, self.cases[0]);
        self.cases[1..].iter().map(move |&(_, board)| blocks.advance(board))
    }
}

impl ShortestPaths {
    /// Walks from the start, always to the least case that is nearer to the goal.
    pub(crate) async fn solution(&self, with_nearest: bool) -> Option<Solution> {
        let length = self.length()?;
        let mut cases = Vec::with_capacity(usize::from(length) + 1);
        cases.push(self.start);
        for left in (0..length).rev() {
            let mut least = None;
            self.next_boards(cases[cases.len() - 1].1, left, |next| {
                least = least.into_iter().chain([(next.code(), next)]).min()
            });
            cases.push(least.expect("a shortest solution goes on"));
        }

        let mut nearest_goals = Vec::new();
        if with_nearest {
            let mut layer = FxHashSet::from_iter([self.start.1]);
            for left in (0..length).rev() {
                for board in std::mem::take(&mut layer) {
                    self.next_boards(board, left, |next| _ = layer.insert(next));
                    pause().await;
                }
            }
            nearest_goals.extend(layer.into_iter().map(Board::code));
            nearest_goals.sort_unstable();
        }
        Some(Solution { cases, nearest_goals })
    }
}

/// A shortest solution, if there is any. This searches afresh, which takes milliseconds. For many cases,
/// [`Tables::solve`](super::Tables::solve) gives the same solutions faster.
pub fn solve(start: CommonCode, metric: Metric, goal: Goal) -> Option<Solution> {
    finish(ShortestPaths::search(start, metric, goal).solution(false))
}
