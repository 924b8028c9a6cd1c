//! Lists combinations in order. A combination's cursor is its move numbers, read as a mixed-radix number.

use std::array::from_fn;

use fearless_simd::{Level, Simd, dispatch, mask8x64, prelude::*, u8x16, u8x64};
use fearless_simd_macros::simd;

use super::{
    MAX_PIECES, Position,
    pairs::{self, MoveSets, Reach, intersect},
};
use crate::{
    puzzles::ones,
    work::{
        Cursor, Random,
        tree::{Branches, ListTree, SLACK, Tree},
    },
};

/// A unit has at most this many records.
const UNIT_RECORDS: u64 = 16_384;
/// Records are written this many bytes at a time, and the next ones overwrite the excess.
const STORE: usize = SLACK;
/// A vector shuffle can quickly pick bytes from a block of this many.
const BLOCK: usize = size_of::<u128>();

pub(super) struct Lister {
    /// For each piece and move, its destination in that piece's byte of a record.
    bytes: Vec<Vec<u128>>,
    /// The destination of each move of the last piece.
    last_squares: [u8; 64],
    compatible: Vec<Vec<MoveSets>>,
    all_moves: MoveSets,
    /// For each byte of a store, the record that it belongs to and its offset there.
    layout: [[u8; STORE]; 2],
    level: Level,
}

/// The pieces before `piece` have chosen.
pub(super) struct Node {
    piece: usize,
    open: MoveSets,
    record: u128,
}

impl Lister {
    pub fn new(position: &Position) -> Self {
        let pieces = Reach::all(position);
        let pieces: Vec<_> = pieces.iter().collect();
        let bytes = pieces
            .iter()
            .enumerate()
            .map(|(index, piece)| piece.destinations.iter().map(|&square| u128::from(square) << (8 * index)).collect());
        let last = &pieces[pieces.len() - 1].destinations;
        Self {
            level: position.level,
            bytes: bytes.collect(),
            last_squares: from_fn(|number| last.get(number).copied().unwrap_or(0)),
            compatible: pairs::compatible(&pieces),
            all_moves: pairs::all_moves(&pieces),
            layout: [from_fn(|byte| (byte / pieces.len()) as u8), from_fn(|byte| (byte % pieces.len()) as u8)],
        }
    }

    #[inline(always)]
    fn child(&self, &Node { piece, ref open, record }: &Node, number: usize) -> Node {
        let open = intersect(open, &self.compatible[piece][number]);
        Node { piece: piece + 1, open, record: record | self.bytes[piece][number] }
    }

    fn most_records(&self, node: &Node) -> u64 {
        node.open[node.piece..self.bytes.len()].iter().map(|moves| u64::from(moves.count_ones())).product()
    }

    /// Appends the unit's records, which take at most `most_bytes`.
    fn append(&self, unit: &Node, most_bytes: usize, out: &mut Vec<u8>) {
        let start = out.len();
        out.resize(start + most_bytes + STORE, 0);
        let end = dispatch!(self.level, simd => write(simd, self, unit, out, start));
        out.truncate(end);
    }
}

/// Writes the node's records from `at`, and returns where they end.
#[simd]
fn write<S: Simd>(simd: S, lister: &Lister, node: &Node, out: &mut [u8], mut at: usize) -> usize {
    let pieces = lister.bytes.len();
    let piece = node.piece;
    match pieces - piece {
        0 => {
            out[at..at + BLOCK].copy_from_slice(&node.record.to_le_bytes());
            at + pieces
        }
        1 => write_last(simd, lister, [(node.record, node.open[piece])].into_iter(), out, at),
        2 => {
            let bytes = &lister.bytes[piece];
            let compatible = &lister.compatible[piece];
            let run =
                |number: usize| (node.record | bytes[number], node.open[piece + 1] & compatible[number][piece + 1]);
            write_last(simd, lister, ones(node.open[piece]).map(run), out, at)
        }
        _ => {
            for number in ones(node.open[piece]) {
                at = write(simd, lister, &lister.child(node, number), out, at);
            }
            at
        }
    }
}

/// Writes every completion of some records. Each of `runs` is a record that lacks only its last piece, with the
/// moves that are open to that piece.
#[inline(always)]
fn write_last<S: Simd>(
    simd: S,
    lister: &Lister,
    runs: impl Iterator<Item = (u128, u64)>,
    out: &mut [u8],
    mut at: usize,
) -> usize {
    let pieces = lister.bytes.len();
    let records_per_store = (STORE / pieces).min(BLOCK);
    let record_of = u8x64::from_slice(simd, &lister.layout[0]);
    let piece_of = u8x64::from_slice(simd, &lister.layout[1]);
    let is_last = piece_of.simd_eq(pieces as u8 - 1);
    let squares = u8x64::from_slice(simd, &lister.last_squares);
    let mut chosen = [0; 64 + BLOCK];
    for (record, moves) in runs {
        squares.compress(mask8x64::from_bitmask(simd, moves)).store_slice(&mut chosen[..64]);
        let copies = pick(simd, &record.to_le_bytes(), piece_of);
        let count = moves.count_ones() as usize;
        let mut first = 0;
        while first < count {
            let lasts = pick(simd, &chosen[first..][..BLOCK], record_of);
            is_last.select(lasts, copies).store_slice(&mut out[at + first * pieces..][..STORE]);
            first += records_per_store;
        }
        at += count * pieces;
    }
    at
}

#[inline(always)]
fn pick<S: Simd>(simd: S, block: &[u8], indices: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::from_slice(simd, block)).swizzle_dyn_within_blocks(indices)
}

impl Tree for Lister {
    type Node = Node;

    fn root(&self) -> Node {
        Node { piece: 0, open: self.all_moves, record: 0 }
    }

    fn is_unit(&self, node: &Node) -> bool {
        self.most_records(node) <= UNIT_RECORDS
    }

    fn branch(&self, node: &Node) -> Branches<Node> {
        let children = ones(node.open[node.piece]).map(|number| (number as u32, self.child(node, number)));
        Branches { radix: self.bytes[node.piece].len() as u32, children: children.collect() }
    }

    fn most_pending(&self) -> usize {
        self.bytes.iter().map(Vec::len).sum()
    }

    fn scratch_bytes(&self) -> usize {
        let tables = self.most_pending() * size_of::<(u128, MoveSets)>() + 2 * self.bytes.len() * size_of::<Vec<u8>>();
        tables + self.most_records(&self.root()).min(UNIT_RECORDS) as usize * self.record_len() + STORE
    }
}

impl ListTree for Lister {
    type Key = [u8; MAX_PIECES];

    fn end(&self) -> Cursor {
        self.bytes.iter().map(|moves| moves.len() as Cursor).product()
    }

    fn record_len(&self) -> usize {
        self.bytes.len()
    }

    async fn list(&self, unit: &Node, out: &mut Vec<u8>, max_len: usize) -> bool {
        let most_bytes = self.most_records(unit) as usize * self.record_len();
        let room = max_len - out.len();
        if most_bytes <= room {
            self.append(unit, most_bytes, out);
            return true;
        }
        // Collisions may still leave few enough records.
        let mut apart = Vec::new();
        self.append(unit, most_bytes, &mut apart);
        if apart.len() <= room {
            out.extend_from_slice(&apart);
        }
        apart.len() <= room
    }

    fn draw(&self, random: &mut Random) -> Option<[u8; MAX_PIECES]> {
        let leaf = self.bytes.iter().try_fold(self.root(), |node, moves| {
            let number = random.below(moves.len() as u64);
            (node.open[node.piece] >> number & 1 == 1).then(|| self.child(&node, number as usize))
        })?;
        leaf.record.to_le_bytes().first_chunk().copied()
    }
}
