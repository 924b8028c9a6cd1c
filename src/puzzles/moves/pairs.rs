//! Which moves of two pieces go together.

use super::{Kind, MAX_PIECES, Piece, Position};
use crate::puzzles::{DIAGONAL, STRAIGHT};

/// A set of moves for each piece. Bit m is the move to its m-th destination in row-major order.
pub(super) type MoveSets = [u64; MAX_PIECES];

pub(super) fn intersect(a: &MoveSets, b: &MoveSets) -> MoveSets {
    std::array::from_fn(|piece| a[piece] & b[piece])
}

/// A square that a piece can reach.
#[derive(Clone, Copy)]
struct Waypoint {
    square: u8,
    /// When the piece gets there. Each line counts from 1; staying is 0.
    second: u8,
    /// The moves that reach the square, whether they end there or go on.
    reaching: u64,
}

/// A piece's moves.
pub(super) struct Reach {
    /// Staying, then each line from its near end.
    waypoints: Vec<Waypoint>,
    /// For each square, its index in `waypoints`, or `u8::MAX`.
    waypoint_at: [u8; 256],
    /// For each square, the number of the move that ends there.
    move_to: [u8; 256],
    pub destinations: Vec<u8>,
}

impl Reach {
    fn new(piece: Piece, side: u32) -> Self {
        let lines: &[_] = match piece.kind {
            Kind::Rook => &[STRAIGHT],
            Kind::Bishop => &[DIAGONAL],
            Kind::Queen => &[STRAIGHT, DIAGONAL],
        };
        let waypoint = |square: crate::Square, second| Waypoint {
            square: (square.row * side + square.column) as u8,
            second,
            reaching: 0,
        };
        let mut waypoints = Vec::with_capacity(64);
        waypoints.push(waypoint(piece.square, 0));
        for &step in lines.as_flattened() {
            let line = std::iter::successors(Some(piece.square), |square| square.offset(step, side, side));
            waypoints.extend(line.zip(0..).skip(1).map(|(square, second)| waypoint(square, second)));
        }

        let mut destinations: Vec<u8> = waypoints.iter().map(|waypoint| waypoint.square).collect();
        destinations.sort_unstable();
        let mut move_to = [0; 256];
        let mut waypoint_at = [u8::MAX; 256];
        for (number, &square) in destinations.iter().enumerate() {
            move_to[usize::from(square)] = number as u8;
        }
        let mut beyond = 0;
        for (index, waypoint) in waypoints.iter_mut().enumerate().rev() {
            waypoint_at[usize::from(waypoint.square)] = index as u8;
            waypoint.reaching = beyond | 1 << move_to[usize::from(waypoint.square)];
            beyond = if waypoint.second == 1 { 0 } else { waypoint.reaching };
        }
        Self { waypoints, waypoint_at, move_to, destinations }
    }

    pub fn all(position: &Position) -> Vec<Self> {
        position.pieces.iter().map(|&piece| Self::new(piece, position.side)).collect()
    }

    fn moves(&self) -> u64 {
        (1 << self.destinations.len()) - 1
    }

    /// Calls `found` with each of this piece's moves and the moves of `other` that collide with it.
    pub fn collisions(&self, other: &Self, mut found: impl FnMut(usize, u64)) {
        let mut on_the_way = 0;
        for waypoint in &self.waypoints {
            if waypoint.second <= 1 {
                on_the_way = 0;
            }
            let mut after_arriving = 0;
            if let Some(theirs) = other.waypoints.get(usize::from(other.waypoint_at[usize::from(waypoint.square)])) {
                match theirs.second.cmp(&waypoint.second) {
                    std::cmp::Ordering::Less => on_the_way |= 1 << other.move_to[usize::from(waypoint.square)],
                    std::cmp::Ordering::Equal => on_the_way |= theirs.reaching,
                    std::cmp::Ordering::Greater => after_arriving = theirs.reaching,
                }
            }
            found(self.move_to[usize::from(waypoint.square)].into(), on_the_way | after_arriving);
        }
    }
}

/// For each piece and each of its moves, the moves that every later piece still has.
pub(super) fn compatible(pieces: &[&Reach]) -> Vec<Vec<MoveSets>> {
    let rows = pieces.iter().enumerate().map(|(index, piece)| {
        let mut sets = vec![[u64::MAX; MAX_PIECES]; piece.destinations.len()];
        for (later, other) in pieces.iter().enumerate().skip(index + 1) {
            piece.collisions(other, |number, colliding| sets[number][later] = !colliding);
        }
        sets
    });
    rows.collect()
}

/// Every move of every piece.
pub(super) fn all_moves(pieces: &[&Reach]) -> MoveSets {
    std::array::from_fn(|index| pieces.get(index).map_or(0, |piece| piece.moves()))
}
