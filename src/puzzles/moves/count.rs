//! Counts combinations without visiting each.
//!
//! Pieces that can meet, directly or through others, make a *crowd*. Crowds are counted apart and multiplied.
//! Within one, the moves of a piece that leave the later pieces the same choices are *twins*: the search follows
//! one of them, and multiplies by their number.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{
    Position,
    pairs::{self, MoveSets, Reach, intersect},
};
use crate::work::tree::{Branches, CountTree, Tree};

/// A unit has at most this many choices of twins: some tens of microseconds.
const UNIT_CHOICES: u64 = 200_000;

struct Twins {
    moves: u64,
    /// The moves that they leave to each later piece.
    leave: MoveSets,
}

/// Pieces that can meet.
struct Crowd {
    twins: Vec<Vec<Twins>>,
    all_moves: MoveSets,
}

impl Crowd {
    fn new(pieces: &[&Reach]) -> Self {
        let twins = pairs::compatible(pieces).into_iter().map(|sets| {
            let mut twins: Vec<Twins> = Vec::with_capacity(sets.len());
            for (number, leave) in sets.into_iter().enumerate() {
                let same = |twins: &&mut Twins| twins.leave.iter().zip(&leave).fold(0, |all, (a, b)| all | a ^ b) == 0;
                match twins.iter_mut().find(same) {
                    Some(twins) => twins.moves |= 1 << number,
                    None => twins.push(Twins { moves: 1 << number, leave }),
                }
            }
            twins
        });
        Self { twins: twins.collect(), all_moves: pairs::all_moves(pieces) }
    }

    fn count(&self, piece: usize, open: &MoveSets) -> u64 {
        dispatch!(Level::new(), simd => count_from(simd, &self.twins, piece, open))
    }
}

/// Dispatched for the processor's population count.
#[simd]
fn count_from<S: Simd>(simd: S, twins: &[Vec<Twins>], piece: usize, open: &MoveSets) -> u64 {
    let size = |moves: u64| u64::from(moves.count_ones());
    let mut sum = 0;
    match twins.len() - piece {
        1 => sum = size(open[piece]),
        2 => {
            for next in &twins[piece] {
                sum += size(next.moves & open[piece]) * size(next.leave[piece + 1] & open[piece + 1]);
            }
        }
        _ => {
            for next in twins[piece].iter().filter(|next| next.moves & open[piece] != 0) {
                sum +=
                    size(next.moves & open[piece]) * count_from(simd, twins, piece + 1, &intersect(open, &next.leave));
            }
        }
    }
    sum
}

fn crowds(pieces: &[Reach]) -> Vec<Vec<&Reach>> {
    let meet = |a: &Reach, b: &Reach| {
        let mut any = 0;
        a.collisions(b, |_, colliding| any |= colliding);
        any != 0
    };
    let mut crowds: Vec<Vec<&Reach>> = Vec::new();
    for piece in pieces {
        let met = crowds.extract_if(.., |crowd| crowd.iter().any(|other| meet(other, piece)));
        let joined = met.flatten().chain([piece]).collect();
        crowds.push(joined);
    }
    crowds
}

/// The largest crowd as a tree. The others have at most five pieces each, and are counted at once.
pub(super) struct Counter {
    crowd: Crowd,
    others: u64,
}

pub(super) struct Node {
    piece: usize,
    open: MoveSets,
    weight: u64,
}

impl Counter {
    pub fn new(position: &Position) -> Self {
        let pieces = Reach::all(position);
        let mut crowds: Vec<_> = crowds(&pieces).iter().map(|crowd| Crowd::new(crowd)).collect();
        crowds.sort_by_key(|crowd| crowd.twins.len());
        let crowd = crowds.pop().expect("a position has a piece");
        Self { crowd, others: crowds.iter().map(|crowd| crowd.count(0, &crowd.all_moves)).product() }
    }
}

impl Tree for Counter {
    type Node = Node;

    fn root(&self) -> Node {
        Node { piece: 0, open: self.crowd.all_moves, weight: self.others }
    }

    fn is_unit(&self, node: &Node) -> bool {
        self.crowd.twins[node.piece..].iter().map(|twins| twins.len() as u64).product::<u64>() <= UNIT_CHOICES
    }

    fn branch(&self, &Node { piece, ref open, weight }: &Node) -> Branches<Node> {
        Branches::even(self.crowd.twins[piece].iter().filter_map(|next| {
            let weight = weight * u64::from((next.moves & open[piece]).count_ones());
            (weight > 0).then(|| Node { piece: piece + 1, open: intersect(open, &next.leave), weight })
        }))
    }

    fn most_pending(&self) -> usize {
        self.crowd.twins.iter().map(Vec::len).sum()
    }

    fn scratch_bytes(&self) -> usize {
        self.crowd.twins.iter().map(|twins| size_of_val(twins) + twins.capacity() * size_of::<Twins>()).sum()
    }
}

impl CountTree for Counter {
    type Scratch = ();

    async fn count(&self, unit: &Node, (): &mut ()) -> u64 {
        unit.weight * self.crowd.count(unit.piece, &unit.open)
    }
}
