//! Shortest solutions. There are three ways to find distances to the goal: a table and two searches. Each ends
//! in the same walk from the start, always to the least case that is nearer, so all give the same solution.

use rustc_hash::FxHashSet;

use super::{
    CommonCode, Error, Metric, Shape, UNSOLVABLE,
    board::{ALL, Board, cell, square},
    case_index::CaseIndex,
    distances::Distances,
    search::{DenseSearch, HashSearch, TooMany},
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

    fn is_met(self, board: Board) -> bool {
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
    boards: Vec<Board>,
    /// Every goal case as near as this solution's, in ascending order, if asked for.
    pub nearest_goals: Vec<CommonCode>,
}

impl Solution {
    /// The start, then the case after each move.
    pub fn cases(&self) -> impl Iterator<Item = CommonCode> {
        self.boards.iter().map(|board| board.code())
    }

    /// The moves in order. Their number is the solution's length.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = BlockMove> {
        self.boards.windows(2).map(|pair| {
            let left = |from: Board, to: Board, shape| from.corners(shape) & !to.corners(shape);
            let shape =
                Shape::ALL.into_iter().find(|&shape| left(pair[0], pair[1], shape) != 0).expect("a block moved");
            BlockMove {
                shape,
                source: square(left(pair[0], pair[1], shape)),
                target: square(left(pair[1], pair[0], shape)),
            }
        })
    }
}

/// `remaining` gives a board's distance to the goal. It may leave out boards that are on no shortest
/// solution from the start.
async fn walk(
    start: Board,
    metric: Metric,
    with_nearest: bool,
    remaining: impl Fn(Board) -> Option<u16>,
) -> Option<Solution> {
    let length = remaining(start)?;
    let downhill = |board: Board, left: u16, found: &mut dyn FnMut(Board)| {
        board.neighbours(metric, |neighbour| {
            if remaining(neighbour) == Some(left) {
                found(neighbour);
            }
        })
    };

    let mut boards = vec![start];
    for left in (0..length).rev() {
        let mut least = None;
        downhill(boards[boards.len() - 1], left, &mut |next| {
            least = least.into_iter().chain([(next.code(), next)]).min()
        });
        boards.push(least.expect("a shortest solution goes on").1);
    }

    let mut nearest_goals = Vec::new();
    if with_nearest {
        let mut layer = FxHashSet::from_iter([start]);
        for left in (0..length).rev() {
            for board in std::mem::take(&mut layer) {
                downhill(board, left, &mut |next| _ = layer.insert(next));
                pause().await;
            }
        }
        nearest_goals.extend(layer.into_iter().map(Board::code));
        nearest_goals.sort_unstable();
    }
    Some(Solution { boards, nearest_goals })
}

impl Distances {
    /// Solves a case of this table's family and metric, to the standard goal.
    pub(crate) async fn solve(&self, start: CommonCode, metric: Metric, with_nearest: bool) -> Option<Solution> {
        let skeletons = CaseIndex::get().skeletons(start.family());
        let remaining =
            |board| Some(self.0[skeletons.slot(board)]).filter(|&length| length != UNSOLVABLE).map(u16::from);
        walk(start.board(), metric, with_nearest, remaining).await
    }
}

/// A shortest solution, if there is any. This searches afresh, which takes milliseconds. For many cases,
/// [`Tables::solve`](super::Tables::solve) gives the same solutions faster.
pub fn solve(start: CommonCode, metric: Metric, goal: Goal) -> Option<Solution> {
    by_search(start, metric, goal, false)
}

pub(super) fn by_search(start: CommonCode, metric: Metric, goal: Goal, with_nearest: bool) -> Option<Solution> {
    finish(search_near(start, metric, goal, with_nearest))
        .unwrap_or_else(|TooMany| finish(search_far(start, metric, goal, with_nearest)))
}

/// Solves by a search outwards from the start, which gives up after a millisecond or two.
pub(crate) async fn search_near(
    start: CommonCode,
    metric: Metric,
    goal: Goal,
    with_nearest: bool,
) -> Result<Option<Solution>, TooMany> {
    let start = start.board();
    let folded = match goal.0 {
        Target::Case(case) if case.counts() != start.counts() => return Ok(None),
        Target::Case(_) => false,
        // A goal in the middle is as far from a board as from its mirror, which halves the search.
        Target::Cell(number) => number % 4 == 1,
    };
    let mut search = HashSearch::new(start, metric, folded);
    while !search.boards[search.last_layer()].iter().any(|&board| goal.is_met(board)) {
        if !search.advance()? {
            return Ok(None);
        }
    }

    // Back from the goals, layer by layer: the boards on shortest solutions.
    let mut is_on_solution = vec![false; search.boards.len()];
    search.last_layer().for_each(|index| is_on_solution[index] = goal.is_met(search.boards[index]));
    for layer in search.layers.iter().rev() {
        for index in layer.clone() {
            if is_on_solution[index] {
                search.boards[index].neighbours(metric, |neighbour| {
                    if let Some(earlier) = search.index_of(neighbour).filter(|&index| index < layer.start) {
                        is_on_solution[earlier] = true;
                    }
                });
            }
        }
    }
    let length = search.layers.len() as u16 - 1;
    let remaining = |board| {
        search.index_of(board).filter(|&index| is_on_solution[index]).map(|index| length - search.depth_at(index))
    };
    Ok(walk(start, metric, with_nearest, remaining).await)
}

/// Solves by a dense search outwards from the goal, which must have the start's blocks if it is a case.
pub(crate) async fn search_far(start: CommonCode, metric: Metric, goal: Goal, with_nearest: bool) -> Option<Solution> {
    let skeletons = CaseIndex::get().skeletons(start.family());
    let start = start.board();
    let goals = goal.slots(skeletons, move |singles| singles == u32::from(start.counts().single));
    let search = DenseSearch::new(skeletons, metric, goals, |search| search.depth_of(start).is_some()).await;
    walk(start, metric, with_nearest, |board| search.depth_of(board)).await
}
