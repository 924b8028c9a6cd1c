//! Finds the neighbours of positions, a few hundred positions at a time.
//!
//! Each step is one short loop over a whole batch, with the same work for every position and no branch that depends
//! on one. So the steps on bitboards run in vector lanes, and the others do not wait for mispredicted branches.

mod batch;
mod generator;
mod tables;

use fearless_simd::Level;

use self::{generator::Generator, tables::Tables};
use super::{
    Metric,
    classes::{Cell, Classes, Image},
};

/// A batch of positions, and the neighbours of theirs that are still to come. Each thread has its own.
pub(super) trait Moves: Send + Sync {
    /// Another for the same puzzle.
    fn fork(&self) -> Box<dyn Moves>;

    /// The words of a key.
    fn words(&self) -> usize;

    /// The most memory that one of these takes, besides what forks share.
    fn bytes(&self) -> usize;

    /// The key of a position.
    fn encode(&mut self, position: &[Cell]) -> Vec<u64>;

    /// Makes as many of the keys as fit the batch, and says how many words that was.
    fn load(&mut self, keys: &[u64]) -> usize;

    /// Appends the positions of the batch, or their mirror images.
    fn positions(&self, is_mirrored: bool, positions: &mut Vec<Cell>);

    /// Appends the keys of the batch's positions that meet the goal.
    fn goals(&self, keys: &mut Vec<u64>);

    /// Appends the keys of some more neighbours of the batch, or of none if it has no more. It appends to `goals` those
    /// that meet the goal, where the position that they come from does not.
    fn neighbours(&mut self, keys: &mut Vec<u64>, goals: &mut Vec<u64>);
}

/// With a mirror, a position and its image have one key.
pub(super) fn new(classes: &Classes, metric: Metric, mirror: Option<Vec<Image>>, level: Level) -> Box<dyn Moves> {
    match classes.is_open.len() {
        ..=64 => Box::new(Generator::new(Tables::<1>::new(classes, metric, mirror, level).into())),
        65..=128 => Box::new(Generator::new(Tables::<2>::new(classes, metric, mirror, level).into())),
        129..=320 => Box::new(Generator::new(Tables::<5>::new(classes, metric, mirror, level).into())),
        _ => Box::new(Generator::new(Tables::<16>::new(classes, metric, mirror, level).into())),
    }
}
