//! The tree that counts any board: by joining its halves where that serves, and otherwise row by row.

use std::{cmp::Ordering, ops::Range};

use super::{
    Board,
    lanes::{PATH, queue_bytes, search},
    meet::halves::{self, Halves},
    partial::Partial,
    symmetric::HalfTurn,
};
use crate::{
    puzzles::ones,
    work::tree::{Branches, CountTree, Tree},
};

/// A range of split numbers has up to this many children.
const FAN_OUT: u32 = 64;
/// Most numbers stand for no split. With this many to a unit, a shard need not look at those of the others.
const UNIT_NUMBERS: u32 = 8;

pub(super) struct Counter {
    board: Board,
    halves: Option<Halves>,
}

pub(super) enum Node {
    Root,
    /// A board with its first rows filled. It stands for `weight` boards: itself, and perhaps its mirror image.
    Rows {
        partial: Partial,
        weight: u64,
    },
    Splits(Range<u32>),
    Symmetric(HalfTurn),
}

impl Counter {
    pub fn new(board: Board) -> Self {
        let halves = (board.is_free() && Halves::SIDES.contains(&board.n)).then(|| Halves::new(board.n, board.level));
        Self { board, halves }
    }

    fn rows(&self, partial: &Partial, weight: u64) -> impl Iterator<Item = Node> {
        let Board { n, allowed, .. } = &self.board;
        let mirror = |columns: u32| columns.reverse_bits() >> (32 - n);
        // While board and queens are their own mirror image, the right half repeats the left.
        let is_symmetric = mirror(partial.columns) == partial.columns
            && partial.row < 2
            && allowed.iter().all(|&columns| mirror(columns) == columns);
        ones(partial.open(allowed, partial.row)).filter_map(move |column| {
            let images = match (2 * column).cmp(&(n - 1)) {
                Ordering::Less if is_symmetric => 2,
                Ordering::Greater if is_symmetric => 0,
                _ => 1,
            };
            let partial = partial.with_queen(column);
            (images > 0 && !partial.is_stuck(&self.board, allowed))
                .then_some(Node::Rows { partial, weight: weight * images })
        })
    }
}

fn splits(numbers: Range<u32>) -> impl Iterator<Item = Node> {
    let step = (numbers.len() as u32).div_ceil(FAN_OUT).next_multiple_of(UNIT_NUMBERS);
    let end = numbers.end;
    numbers.step_by(step as usize).map(move |start| Node::Splits(start..end.min(start + step)))
}

impl Tree for Counter {
    type Node = Node;

    fn root(&self) -> Node {
        Node::Root
    }

    fn is_unit(&self, node: &Node) -> bool {
        match node {
            Node::Root => false,
            Node::Splits(numbers) => numbers.len() as u32 <= UNIT_NUMBERS,
            Node::Rows { partial, .. } => partial.is_unit(&self.board, &self.board.allowed),
            Node::Symmetric(half) => half.is_unit(),
        }
    }

    fn branch(&self, node: &Node) -> Branches<Node> {
        match node {
            Node::Root => {
                let all = match &self.halves {
                    Some(halves) => splits(halves.numbers()).collect::<Vec<_>>(),
                    None => self.rows(&Partial::default(), 1).collect(),
                };
                let symmetric = self.board.unique.then(|| Node::Symmetric(HalfTurn::new(self.board.n)));
                Branches::even(all.into_iter().chain(symmetric))
            }
            Node::Rows { partial, weight } => Branches::even(self.rows(partial, *weight)),
            Node::Splits(numbers) => Branches::even(splits(numbers.clone())),
            Node::Symmetric(half) => Branches::even(half.children().map(Node::Symmetric)),
        }
    }

    fn most_pending(&self) -> usize {
        // Split numbers have under 30 bits, and so five levels.
        self.board.n.pow(2) + if self.halves.is_some() { 5 * FAN_OUT as usize } else { 0 }
    }

    fn scratch_bytes(&self) -> usize {
        self.halves.as_ref().map_or(queue_bytes(self.board.n, PATH), Halves::scratch_bytes)
    }
}

impl CountTree for Counter {
    type Scratch = halves::Scratch;

    async fn count(&self, unit: &Node, scratch: &mut Self::Scratch) -> u64 {
        let Board { n, allowed, level, .. } = &self.board;
        match unit {
            Node::Root => unreachable!("the root is no unit"),
            Node::Rows { partial, weight } => {
                let mut solutions = 0;
                search::<PATH>(*level, partial, allowed, *n, |count, _| solutions += count as u64).await;
                weight * solutions
            }
            Node::Splits(numbers) => {
                let halves = self.halves.as_ref().expect("only halves have splits");
                halves.count(numbers.clone(), scratch).await
            }
            Node::Symmetric(half) => half.eighths(),
        }
    }
}
