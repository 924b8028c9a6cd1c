//! Counts sequences of turns. The colours take strict turns, and one that has no move passes.

use super::{Error, MAX_DEPTH, Move, Position};
use crate::work::{
    Job, Shard,
    job::Counted,
    tree::{Branches, Count, CountTree, Tree},
};

/// Names the way that a count is divided.
pub(crate) const PERFT_PLAN: &str = "two turns a unit";
/// A unit takes some tens of microseconds.
const UNIT_DEPTH: usize = 2;
/// More than any position has.
const MOST_MOVES: usize = 1 << 13;

pub(crate) struct Perft {
    root: Position,
    depth: usize,
}

/// The turns from the root. A position would take thirty times the memory.
#[derive(Clone, Copy)]
pub(crate) struct Node {
    turns: [Option<Move>; MAX_DEPTH as usize - UNIT_DEPTH],
    len: usize,
}

impl Position {
    /// The number of sequences of so many turns.
    pub fn perft(&self, depth: u32) -> Result<u64, Error> {
        Ok(self.count(depth, Shard::WHOLE)?.whole())
    }

    /// One shard of that count, as a job.
    pub fn count(&self, depth: u32, shard: Shard) -> Result<impl Job<Output = u64> + use<>, Error> {
        Ok(Counted { count: self.divisible_count(depth, shard)?, answer: |sum| sum })
    }

    pub(crate) fn divisible_count(&self, depth: u32, shard: Shard) -> Result<Count<Perft>, Error> {
        if depth > MAX_DEPTH {
            return Err(Error::Depth(depth));
        }
        Ok(Count::new(Perft { root: self.clone(), depth: depth as usize }, shard))
    }

    /// Makes a move of the colour whose turn it is, or passes.
    fn take_turn(&mut self, turn: Option<Move>) {
        match turn {
            Some(next) => self.lay(self.turn, next),
            None => self.turn = self.after(self.turn),
        }
    }

    fn turn_count(&self) -> u64 {
        self.move_count(self.turn).max(1).into()
    }
}

impl Perft {
    fn position(&self, node: &Node) -> Position {
        let mut position = self.root.clone();
        node.turns[..node.len].iter().for_each(|&turn| position.take_turn(turn));
        position
    }
}

impl Tree for Perft {
    type Node = Node;

    fn root(&self) -> Node {
        Node { turns: [None; _], len: 0 }
    }

    fn is_unit(&self, node: &Node) -> bool {
        self.depth - node.len <= UNIT_DEPTH
    }

    fn branch(&self, node: &Node) -> Branches<Node> {
        let position = self.position(node);
        let mut moves = Vec::new();
        position.append_moves(position.turn, &mut moves);
        // So that the division does not depend on the order in which they are found.
        moves.sort_unstable();
        let pass = moves.is_empty().then_some(None);
        Branches::even(moves.into_iter().map(Some).chain(pass).map(|turn| {
            let mut child = Node { len: node.len + 1, ..*node };
            child.turns[node.len] = turn;
            child
        }))
    }

    fn most_pending(&self) -> usize {
        MOST_MOVES * self.depth.saturating_sub(UNIT_DEPTH)
    }

    fn scratch_bytes(&self) -> usize {
        4 * MOST_MOVES * size_of::<Move>()
    }
}

impl CountTree for Perft {
    type Scratch = Vec<Move>;

    async fn count(&self, unit: &Node, moves: &mut Vec<Move>) -> u64 {
        let mut position = self.position(unit);
        let colour = position.turn;
        match self.depth - unit.len {
            0 => return 1,
            1 => return position.turn_count(),
            _ => moves.clear(),
        }
        position.append_moves(colour, moves);
        if moves.is_empty() {
            position.take_turn(None);
            return position.turn_count();
        }
        let count_after = |&next: &Move| {
            position.lay(colour, next);
            let count = position.turn_count();
            position.lift(colour, next);
            count
        };
        moves.iter().map(count_after).sum()
    }
}
