//! Which slots of a family reach each other.
//!
//! Singles move freely within each connected region of a skeleton's free cells. So what a case reaches
//! depends only on its *state*: its skeleton and the number of singles in each region. Steps of the larger
//! blocks join states, of which there are far fewer than cases.

use super::{
    board::{Board, Cells, Shape, around, down, each, flood, right},
    skeletons::Skeletons,
};
use crate::{puzzles::ones, work::pause};

/// A skeleton's states, numbered in mixed radix: a single adds the weight of its cell.
struct States {
    first: u32,
    weights: [u32; 20],
}

/// Disjoint sets of states.
struct UnionFind {
    parents: Vec<u32>,
}

impl UnionFind {
    fn find(&mut self, mut state: u32) -> u32 {
        while self.parents[state as usize] != state {
            let grandparent = self.parents[self.parents[state as usize] as usize];
            self.parents[state as usize] = grandparent;
            state = grandparent;
        }
        state
    }

    /// The lesser root stays, so a parent is never after its child.
    fn union(&mut self, a: u32, b: u32) {
        let a = self.find(a);
        let b = self.find(b);
        self.parents[a.max(b) as usize] = a.min(b);
    }

    /// Numbers the sets from 0, and gives each state's set and the number of sets.
    fn into_numbers(self) -> (Vec<u32>, usize) {
        let mut numbers = self.parents;
        let mut parts = 0;
        for state in 0..numbers.len() {
            let parent = numbers[state] as usize;
            numbers[state] = if parent == state { parts } else { numbers[parent] };
            parts += u32::from(parent == state);
        }
        (numbers, parts as usize)
    }
}

/// The connected components: the number of each slot's component, and how many components there are.
pub(super) async fn components(skeletons: &Skeletons) -> (Vec<u32>, usize) {
    let mut count = 0;
    let states: Vec<_> = skeletons.boards.iter().map(|&skeleton| states(skeleton, &mut count)).collect();
    let mut sets = UnionFind { parents: (0..count).collect() };
    let mut pairs = Vec::new();
    for (&skeleton, before) in skeletons.boards.iter().zip(&states) {
        for stepped in steps(skeleton) {
            let after = &states[skeletons.number(stepped)];
            state_pairs(before, after, skeleton.empty() & stepped.empty(), &mut pairs);
            pairs.iter().for_each(|&(a, b)| sets.union(a, b));
        }
        pause().await;
    }

    let (numbers, parts) = sets.into_numbers();
    let mut slots = Vec::with_capacity(skeletons.slots());
    for (skeleton, states) in skeletons.boards.iter().zip(&states) {
        let start = slots.len();
        slots.push(states.first);
        for bit in ones(skeleton.empty()) {
            let with_single = slots.len();
            slots.extend_from_within(start..);
            slots[with_single..].iter_mut().for_each(|state| *state += states.weights[bit]);
        }
        slots[start..].iter_mut().for_each(|state| *state = numbers[*state as usize]);
        pause().await;
    }
    (slots, parts)
}

fn states(skeleton: Board, count: &mut u32) -> States {
    let mut free = skeleton.empty();
    let mut weights = [0; 20];
    let mut weight = 1;
    while let Some(seed) = each(free).next() {
        let region = flood(seed, free, around);
        ones(region).for_each(|bit| weights[bit] = weight);
        weight *= region.count_ones() + 1;
        free &= !region;
    }
    *count += weight;
    States { first: *count - weight, weights }
}

/// The skeletons one step right or down. Steps left and up are the same pairs, seen from the other side.
fn steps(skeleton: Board) -> impl Iterator<Item = Board> {
    Shape::LARGE.into_iter().flat_map(move |shape| {
        each(skeleton.corners(shape)).flat_map(move |corner| {
            let fits = shape.fits(skeleton.empty() | shape.cover(corner));
            each((right(corner) | down(corner)) & fits).map(move |target| skeleton.toggle(shape, corner | target))
        })
    })
}

/// The states before and after a step, for every way to put singles on the cells that stay free. Cells
/// with the same two weights are alike, so only their number of singles matters.
fn state_pairs(before: &States, after: &States, mut cells: Cells, pairs: &mut Vec<(u32, u32)>) {
    pairs.clear();
    pairs.push((before.first, after.first));
    let weights = |bit: usize| (before.weights[bit], after.weights[bit]);
    while let Some(first) = ones(cells).next() {
        let alike: Cells = ones(cells).filter(|&bit| weights(bit) == weights(first)).map(|bit| 1 << bit).sum();
        for index in 0..pairs.len() * alike.count_ones() as usize {
            pairs.push((pairs[index].0 + weights(first).0, pairs[index].1 + weights(first).1));
        }
        cells &= !alike;
    }
}
