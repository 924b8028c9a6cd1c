//! Decides what one cluster adds to the catalogue.

use std::ops::{ControlFlow, RangeInclusive};

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use crate::puzzles::{
    ones,
    rush_hour::{
        layout::{Layout, RED},
        search::Search,
    },
};

/// The hardest position of a cluster.
pub(super) struct Hardest {
    pub layout: Layout,
    pub moves: u32,
    pub positions: u32,
    /// The cars, as a set of indices, that one of its shortest solutions does not move.
    idle: u32,
}

/// The hardest position of the cluster that `search` has flooded, if its moves are among those wanted.
#[simd]
pub(super) fn hardest<S: Simd>(simd: S, search: &mut Search, wanted: &RangeInclusive<u32>) -> Option<Hardest> {
    let positions = search.graph.positions();
    search.spread_from_exit(simd);
    let moves = search.depth() as u32 + 1;
    if !wanted.contains(&moves) {
        return None;
    }
    let place = search.least_of_last_level(simd);
    let layout = search.graph.layout(place);
    let mut idle = ((1 << layout.cars().len()) - 1) & !(1 << RED);
    search.walk_back(simd, place, |slide| idle &= !(1 << slide.car));
    Some(Hardest { layout, moves, positions, idle })
}

impl Hardest {
    /// The layout without each of the cars and walls that may make no difference. A car that moves in a shortest
    /// solution does make one, since the solution without its moves is shorter.
    pub fn reductions(&self) -> impl Iterator<Item = Layout> {
        let without_car = ones(self.idle).map(|car| self.layout.without_car(car));
        without_car.chain(ones(self.layout.walls).map(|wall| self.layout.without_wall(wall)))
    }
}

/// Whether a layout, whose red car is not out, can be solved in fewer than `moves`.
#[simd]
pub(super) fn takes_fewer<S: Simd>(simd: S, search: &mut Search, layout: &Layout, moves: u32) -> bool {
    // The last move is the red car's, once its way is clear.
    let Some(most_moves) = moves.checked_sub(2) else { return false };
    search.start(simd, layout);
    loop {
        if let ControlFlow::Break(clear) = search.advance(simd, most_moves as usize) {
            return clear.is_some();
        }
    }
}
