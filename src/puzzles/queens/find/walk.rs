//! A local search of a [`Cover`], for boards with too few free squares for swaps and too many for the exact search.
//!
//! The queens on the board never clash. Each move takes a line that has no queen, puts one on the square where it
//! clashes with the fewest, and takes those off. Most moves so take off one queen at most. A queen that was just taken
//! off may not come straight back.

use crate::{puzzles::queens::cover::Cover, work::Random};

const NONE: u32 = u32::MAX;
/// A square stays closed for at least this many moves after its queen is taken off, and at most twice as many.
const TABU_MOVES: u64 = 2;
/// A closed square ranks as if it had this many clashes, which is more than any has.
const CLOSED: u32 = 8;
/// One move in this many may take off more queens than it puts on. Were all allowed to, the board would never fill.
const UPHILL: u64 = 256;
/// One move in this many takes any square of its line, so that no set of boards can hold the walk for ever.
const ANY_SQUARE: u64 = 2048;

pub(super) struct Walk {
    random: Random,
    /// The square of each group's queen.
    queens: Vec<u32>,
    /// The lines without a queen, and where each line is among them.
    open: Vec<u32>,
    open_at: Vec<u32>,
    /// The move at which each square opens again.
    closed_until: Vec<u64>,
    moves: u64,
}

impl Walk {
    pub fn bytes(cover: &Cover) -> usize {
        size_of::<Self>() + 4 * cover.groups + 8 * cover.lines + 8 * cover.squares.len()
    }

    /// Starts on an empty board. Every line of the cover must have a square.
    pub fn new(cover: &Cover, random: Random) -> Self {
        let open: Vec<_> = (0..cover.lines as u32).collect();
        let closed_until = vec![0; cover.squares.len()];
        Self { random, queens: vec![NONE; cover.groups], open_at: open.clone(), open, closed_until, moves: 0 }
    }

    /// Walks on until it has a solution, or has looked at about this many groups.
    pub fn advance(&mut self, cover: &Cover, groups: usize) -> Option<Vec<u32>> {
        let mut looked_at = 0;
        while !self.open.is_empty() {
            if looked_at >= groups {
                return None;
            }
            let line = self.open[self.random.below(self.open.len() as u64) as usize];
            let choices = cover.squares_of(line as usize);
            looked_at += (choices.len() + 4) * cover.groups_of(choices[0]).len();
            self.moves += 1;
            if let Some(square) = self.choose(cover, choices) {
                self.place(cover, square);
            }
        }
        let mut queens = self.queens[..cover.lines].to_vec();
        queens.sort_unstable();
        queens.dedup();
        // The next solution is sought from an empty board.
        queens.iter().for_each(|&square| self.remove(cover, square));
        Some(queens)
    }

    /// The square to put a queen on, if the move is to be made.
    fn choose(&mut self, cover: &Cover, choices: &[u32]) -> Option<u32> {
        let chance = self.random.below(1 << 32);
        if chance.is_multiple_of(ANY_SQUARE) {
            return Some(choices[self.random.below(choices.len() as u64) as usize]);
        }
        let rank = |&square: &u32| {
            let clashes = clashes(cover, &self.queens, square);
            let is_closed = (clashes > 0) & (self.closed_until[square as usize] > self.moves);
            let tie_break = (square ^ chance as u32).wrapping_mul(0x9E37_79B9) >> 8;
            u64::from(clashes | (u32::from(is_closed) * CLOSED)) << 56 | u64::from(tie_break) << 32 | u64::from(square)
        };
        let best = choices.iter().map(rank).min()?;
        let most_clashes = if chance.is_multiple_of(UPHILL) { CLOSED - 1 } else { 1 };
        ((best >> 56) as u32 <= most_clashes).then_some(best as u32)
    }

    fn place(&mut self, cover: &Cover, square: u32) {
        for &group in cover.groups_of(square) {
            let other = self.queens[group as usize];
            if other != NONE {
                self.remove(cover, other);
            }
            self.queens[group as usize] = square;
        }
        for line in cover.lines_of(square) {
            let at = self.open_at[line];
            self.open.swap_remove(at as usize);
            if let Some(&moved) = self.open.get(at as usize) {
                self.open_at[moved as usize] = at;
            }
        }
    }

    fn remove(&mut self, cover: &Cover, square: u32) {
        for &group in cover.groups_of(square) {
            self.queens[group as usize] = NONE;
        }
        for line in cover.lines_of(square) {
            self.open_at[line] = self.open.len() as u32;
            self.open.push(line as u32);
        }
        self.closed_until[square as usize] = self.moves + TABU_MOVES + self.random.below(TABU_MOVES + 1);
    }
}

/// The number of queens that one on this square would clash with.
#[inline(always)]
fn clashes(cover: &Cover, queens: &[u32], square: u32) -> u32 {
    if let &[row, column, falling, rising] = cover.groups_of(square) {
        // No other square shares two of these.
        return [row, column, falling, rising].iter().map(|&group| u32::from(queens[group as usize] != NONE)).sum();
    }
    let groups = cover.groups_of(square);
    let queen = |group: &u32| queens[*group as usize];
    let is_new =
        |at: usize| queen(&groups[at]) != NONE && groups[..at].iter().all(|other| queen(other) != queen(&groups[at]));
    (0..groups.len()).filter(|&at| is_new(at)).count() as u32
}
