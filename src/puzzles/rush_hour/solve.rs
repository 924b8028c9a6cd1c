//! Shortest solutions, and the sizes of clusters.

use std::{fmt, ops::ControlFlow};

use fearless_simd::dispatch;

use super::{
    Board,
    layout::{RED, Slide, square},
    search::Search,
};
use crate::{
    puzzles::Square,
    work::{finish, pause},
};

/// One car slid any distance. It displays as `F+1` or `K-2`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Move {
    /// The car's label on the board.
    pub label: String,
    /// The cells that it goes right or down, or if negative, left or up.
    pub distance: i32,
    /// The squares of its top or left cell, one by one, from where it was to where it stops.
    pub path: Vec<Square>,
}

impl fmt::Display for Move {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:+}", self.label, self.distance)
    }
}

/// A search needed more memory than it was allowed.
#[derive(Debug)]
pub(crate) struct OutOfMemory;

impl Board {
    /// A shortest solution, or `None` if the red car can never get out. It is the same on every machine.
    pub fn solve(&self) -> Option<Vec<Move>> {
        finish(self.solve_within(usize::MAX)).expect("it has no limit")
    }

    /// The number of positions that can be reached from this one, itself among them.
    pub fn positions(&self) -> u32 {
        self.positions_within(usize::MAX).expect("it has no limit")
    }

    pub(crate) async fn solve_within(&self, most_bytes: usize) -> Result<Option<Vec<Move>>, OutOfMemory> {
        let mut search = Search::new(most_bytes);
        dispatch!(self.level, simd => search.start(simd, &self.layout));
        let clear = loop {
            match dispatch!(self.level, simd => search.advance(simd, usize::MAX)) {
                ControlFlow::Break(clear) => break clear,
                ControlFlow::Continue(()) => pause().await,
            }
        };
        // The walk back opens this node, which is too late to run out of memory.
        let Some(clear) = clear.filter(|_| search.graph.take_memory(0)) else {
            return if search.graph.is_cut_short { Err(OutOfMemory) } else { Ok(None) };
        };

        // The moves are found from the last to the first.
        let exit = Slide { car: RED, distance: search.graph.layout(clear).distance_to_exit() as i8 };
        let mut slides = Vec::from_iter((exit.distance > 0).then_some(exit));
        let undo = |slide: Slide| slides.push(Slide { distance: -slide.distance, ..slide });
        dispatch!(self.level, simd => search.walk_back(simd, clear, undo));

        let mut layout = self.layout;
        let play = |&Slide { car: index, distance }: &Slide| {
            let car = &mut layout.cars_mut()[index];
            let path = (0..=distance.abs()).map(|step| square(car.moved(step * distance.signum()).start)).collect();
            *car = car.moved(distance);
            Move { label: self.labels[index].clone(), distance: distance.into(), path }
        };
        Ok(Some(slides.iter().rev().map(play).collect()))
    }

    /// Takes some tens of milliseconds at most, and so has no pause.
    pub(crate) fn positions_within(&self, most_bytes: usize) -> Result<u32, OutOfMemory> {
        let mut search = Search::new(most_bytes);
        dispatch!(self.level, simd => search.flood(simd, &self.layout));
        if search.graph.is_cut_short { Err(OutOfMemory) } else { Ok(search.graph.positions()) }
    }
}
