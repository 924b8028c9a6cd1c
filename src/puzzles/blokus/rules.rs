//! Checks a board against the rules.

use std::{fmt, ops::Range};

use super::{
    Board, OWN, Placement,
    pieces::{MAX_CELLS, PIECES},
};
use crate::puzzles::Square;

/// A rule that a board can break.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// More than five cells share edges.
    RegionTooLarge,
    /// The piece with this name is on the board more than once.
    PieceRepeated(&'static str),
    /// Some regions are not joined through corners to the main cluster: the largest that covers a start
    /// cell, or else the largest.
    NotJoined,
    /// No piece covers a start cell.
    StartNotCovered,
}

/// A broken rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The rule.
    pub rule: Rule,
    /// The cells at fault, in row-major order.
    pub cells: Vec<Square>,
}

impl fmt::Display for Violation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let first = self.cells[0];
        let count = self.cells.len();
        match self.rule {
            Rule::RegionTooLarge => write!(f, "{count} cells from {first} share edges, but a piece has at most 5"),
            Rule::PieceRepeated(name) => write!(f, "piece {name} is used more than once, first at {first}"),
            Rule::NotJoined => write!(f, "the cells from {first} touch no corner of the rest"),
            Rule::StartNotCovered => write!(f, "no piece covers a start cell, such as {first}"),
        }
    }
}

/// What a board holds, and what is wrong with it.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// Empty if the board is valid.
    pub violations: Vec<Violation>,
    /// The regions that are pieces. On a valid board, in an order of play; otherwise by first cell.
    pub pieces: Vec<Placement>,
}

impl Verdict {
    /// Whether legal play could have produced the board.
    pub fn is_valid(&self) -> bool {
        self.violations.is_empty()
    }
}

/// Takes the player's cells off a copy of the board, a cluster at a time, region by region.
struct FloodFill<'a> {
    board: &'a Board,
    left: Vec<u8>,
    /// The cells taken so far. Each region and each cluster is a range of them.
    taken: Vec<usize>,
    regions: Vec<Range<usize>>,
}

impl FloodFill<'_> {
    fn take_region(&mut self, seed: usize) {
        let start = self.taken.len();
        let mut next = start;
        self.left[seed] = 0;
        self.taken.push(seed);
        while let Some(&cell) = self.taken.get(next) {
            for neighbour in self.board.along_edges(cell) {
                if std::mem::take(&mut self.left[neighbour]) == OWN {
                    self.taken.push(neighbour);
                }
            }
            next += 1;
        }
        self.regions.push(start..next);
    }

    /// Each region after the first touches a corner of an earlier one, as in play.
    fn take_cluster(&mut self, seed: usize) -> Range<usize> {
        let start = self.taken.len();
        let mut next = start;
        self.take_region(seed);
        while let Some(&cell) = self.taken.get(next) {
            for neighbour in self.board.at_corners(cell) {
                if self.left[neighbour] == OWN {
                    self.take_region(neighbour);
                }
            }
            next += 1;
        }
        start..next
    }

    fn violation(&self, rule: Rule, cells: Range<usize>) -> Violation {
        let mut cells: Vec<_> = self.taken[cells].iter().map(|&index| self.board.square(index)).collect();
        cells.sort_unstable();
        Violation { rule, cells }
    }
}

impl Board {
    /// Finds the pieces and every broken rule.
    pub fn validate(&self) -> Verdict {
        let own = memchr::memchr_iter(OWN, &self.cells).count();
        let mut fill = FloodFill {
            board: self,
            left: self.cells.clone(),
            taken: Vec::with_capacity(own),
            regions: Vec::with_capacity(own),
        };
        let mut clusters = Vec::new();
        for &start in &self.starts {
            if fill.left[self.index(start)] == OWN {
                clusters.push(fill.take_cluster(self.index(start)));
            }
        }
        let started = clusters.len();
        let mut from = 0;
        while let Some(offset) = memchr::memchr(OWN, &fill.left[from..]) {
            from += offset;
            clusters.push(fill.take_cluster(from));
        }

        let mut verdict = Verdict { violations: Vec::new(), pieces: Vec::with_capacity(fill.regions.len()) };
        let mut uses = [0u32; PIECES];
        for region in &fill.regions {
            if region.len() > MAX_CELLS {
                verdict.violations.push(fill.violation(Rule::RegionTooLarge, region.clone()));
                continue;
            }
            let mut cells = [Square::new(0, 0); MAX_CELLS];
            cells.iter_mut().zip(&fill.taken[region.clone()]).for_each(|(cell, &index)| *cell = self.square(index));
            let placement = Placement::covering(&cells[..region.len()]);
            uses[usize::from(placement.piece)] += 1;
            verdict.pieces.push(placement);
        }
        verdict.violations.sort_unstable_by_key(|violation| violation.cells[0]);

        for piece in (0..PIECES).filter(|&piece| uses[piece] > 1) {
            let copies = || verdict.pieces.iter().filter(|placement| usize::from(placement.piece) == piece);
            let mut cells: Vec<_> = copies().flat_map(Placement::cells).collect();
            cells.sort_unstable();
            let name = copies().next().map_or("", Placement::name);
            verdict.violations.push(Violation { rule: Rule::PieceRepeated(name), cells });
        }

        let candidates = if started > 0 { &clusters[..started] } else { &clusters };
        let main = candidates.iter().rev().max_by_key(|cluster| cluster.len());
        for cluster in clusters.iter().filter(|&cluster| Some(cluster) != main) {
            verdict.violations.push(fill.violation(Rule::NotJoined, cluster.clone()));
        }
        if started == 0 && !clusters.is_empty() {
            verdict.violations.push(Violation { rule: Rule::StartNotCovered, cells: self.starts.clone() });
        }

        if !verdict.violations.is_empty() {
            verdict.pieces.sort_by_cached_key(|placement| placement.cells().next());
        }
        verdict
    }
}
