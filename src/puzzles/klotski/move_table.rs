//! The move table of a skeleton: what one move of a metric does to a filling.

use super::{
    Metric,
    board::{Board, Cells, Shape, around, down, each, gather, left, right, up},
    skeletons::Skeletons,
};
use crate::puzzles::ones;

const DIRECTIONS: [fn(Cells) -> Cells; 4] = [left, up, right, down];

/// A move of a domino or the 2×2, by one path to one cell.
pub(super) struct LargeMove {
    /// The skeleton that results.
    pub target: usize,
    /// The bits of the filling that must be empty on the way.
    pub clear: u32,
    /// For each bit that leaves the filling, from the highest: the bits above it.
    above_closed: [u16; 4],
    /// For each bit that joins it, from the lowest: that bit and those above.
    from_opened: [u16; 4],
}

impl LargeMove {
    /// The same singles as a filling of the target. The bits that leave and join are all zero.
    #[inline(always)]
    pub fn refill(&self, filling: u32) -> u32 {
        let closed = self.above_closed.iter().fold(filling, |bits, &above| bits - ((bits & u32::from(above)) >> 1));
        self.from_opened.iter().fold(closed, |bits, &from| bits + (bits & u32::from(from)))
    }
}

pub(super) struct MoveTable {
    pub large: Vec<LargeMove>,
    /// Steps of a single between bits of the filling. One move is any chain of a route's steps, taken in the
    /// route's order. In the moves metric the route is repeated until nothing new is reached.
    pub routes: Vec<Vec<(u8, u8)>>,
}

impl MoveTable {
    pub fn new(skeletons: &Skeletons, skeleton: Board, metric: Metric) -> Self {
        let free = skeleton.empty();
        let mut large = Vec::new();
        for shape in Shape::LARGE {
            for corner in each(skeleton.corners(shape)) {
                for (target, crossed) in ways(shape, corner, free, metric) {
                    let after = skeleton.toggle(shape, corner | target);
                    let mut above_closed = [0; 4];
                    let mut from_opened = [0; 4];
                    for (mask, bit) in above_closed.iter_mut().rev().zip(ones(gather(!after.empty(), free))) {
                        *mask = (u32::MAX << bit << 1) as u16;
                    }
                    for (mask, bit) in from_opened.iter_mut().zip(ones(gather(!free, after.empty()))) {
                        *mask = u16::MAX << bit;
                    }
                    large.push(LargeMove {
                        target: skeletons.number(after),
                        clear: gather(crossed, free),
                        above_closed,
                        from_opened,
                    });
                }
            }
        }
        Self { large, routes: routes(free, metric) }
    }
}

/// Each corner that a block can reach, with the free cells that it crosses on the way. A way is left out if
/// another to the same corner crosses only cells that it does.
fn ways(shape: Shape, corner: Cells, free: Cells, metric: Metric) -> Vec<(Cells, Cells)> {
    let fits = shape.fits(free | shape.cover(corner)) & !corner;
    let crossing = |at: Cells, crossed: Cells| (at, crossed | shape.cover(at) & free);
    let mut ways = Vec::new();
    for step in DIRECTIONS {
        let line = std::iter::successors(Some((corner, 0)), |&(at, crossed)| Some(crossing(step(at) & fits, crossed)));
        ways.extend(line.skip(1).take_while(|&(at, _)| at != 0).take(if metric == Metric::Slides { 4 } else { 1 }));
    }
    let mut extended = 0;
    while let Some(&(at, crossed)) = ways.get(extended).filter(|_| metric == Metric::Moves) {
        for (next, crossed) in each(around(at) & fits).map(|next| crossing(next, crossed)) {
            if !ways.iter().any(|&(known, less)| known == next && less & !crossed == 0) {
                ways.push((next, crossed));
            }
        }
        extended += 1;
    }
    ways
}

fn routes(free: Cells, metric: Metric) -> Vec<Vec<(u8, u8)>> {
    let bit = |cell: Cells| (free & (cell - 1)).count_ones() as u8;
    // Each direction's steps in the order of travel, so that they chain into slides.
    let mut lines = DIRECTIONS.map(|step| {
        let mut line: Vec<_> =
            each(free).filter(|&at| step(at) & free != 0).map(|at| (bit(at), bit(step(at)))).collect();
        if line.first().is_some_and(|(from, to)| to < from) {
            line.reverse();
        }
        line
    });
    match metric {
        Metric::Moves => return vec![lines.concat()],
        Metric::Slides => {}
        Metric::Steps => lines.iter_mut().for_each(|line| line.reverse()),
    }
    lines.into_iter().filter(|line| !line.is_empty()).collect()
}
