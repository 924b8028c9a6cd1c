//! The tightest open lines of a node, laid out for the vector search.
//!
//! A table is made afresh for each subtree, from the squares that are still free there. So deep in a large search
//! the board is a few vectors, and the masks fit the processor's first cache.

use super::Survey;
use crate::puzzles::{queens::cover::Cover, refill};

pub(super) const LANES: usize = 32;
pub(super) const MAX_LINES: usize = 128;
/// A line with more free squares than this is left out of a table.
pub(super) const MAX_WIDTH: usize = 32;
/// The layouts that the search is compiled for, as (vectors, planes), from the cheapest.
const SHAPES: [(usize, usize); 8] = [(1, 1), (2, 1), (3, 1), (4, 1), (2, 2), (4, 2), (8, 2), (8, 4)];
const NONE: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Vector(pub [u8; LANES]);

/// It numbers its own lines and squares. Square 0 is on no line and attacks nothing.
pub(super) struct Table {
    pub vectors: usize,
    pub planes: usize,
    pub lines: usize,
    pub has_regions: bool,
    /// Whether a queen on each of these lines makes a solution of the cover.
    pub is_complete: bool,
    pub board: Vec<Vector>,
    /// For each square, the board of all that a queen there does not attack.
    pub masks: Vec<Vector>,
    /// For each square, the lanes of its lines.
    pub lanes_of: Vec<u128>,
    /// The cover's number of each square.
    pub squares: Vec<u32>,
    /// The square of each bit of each line. Narrow lines lie close together, so that they share cache lines.
    line_squares: Box<[u16; (MAX_LINES + 1) * MAX_WIDTH]>,
    /// For each square, the byte and the bit that it has in each of its lines.
    bits_of: Vec<[(u8, u8); 3]>,
    /// For each group that a square here lies in, the board of the group's squares.
    group_boards: Vec<Vector>,
    /// Our numbers for the cover's squares and groups.
    square_numbers: Vec<u16>,
    group_numbers: Vec<u16>,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            vectors: 0,
            planes: 0,
            lines: 0,
            has_regions: false,
            is_complete: false,
            board: Vec::new(),
            masks: Vec::new(),
            lanes_of: Vec::new(),
            squares: Vec::new(),
            line_squares: Box::new([0; _]),
            bits_of: Vec::new(),
            group_boards: Vec::new(),
            square_numbers: Vec::new(),
            group_numbers: Vec::new(),
        }
    }
}

impl Table {
    pub const MAX_VECTORS: usize = 8;
    /// A line whose first bit stands for square 0.
    pub const NO_LINE: usize = MAX_LINES;

    /// The most memory that a table of this cover takes. Its vectors may have doubled as they grew.
    pub fn most_bytes(cover: &Cover) -> usize {
        let squares = cover.squares.len().min(Self::MAX_VECTORS * LANES * 8) + 1;
        let groups = cover.groups.min(7 * squares);
        let boards = (squares + groups + 1) * Self::MAX_VECTORS * size_of::<Vector>();
        2 * (boards + 32 * squares + 2 * (cover.squares.len() + cover.groups)) + 16 * cover.lines + (16 << 10)
    }

    /// The free squares of a line, as bits.
    #[inline(always)]
    pub fn bits(board: &[Vector], planes: usize, line: usize) -> u32 {
        let width = board.len() / planes;
        let byte = |plane: usize| u32::from(board[plane * width + line / LANES].0[line % LANES]) << (8 * plane);
        (0..planes).fold(0, |bits, plane| bits | byte(plane))
    }

    #[inline(always)]
    pub fn square_at(&self, planes: usize, line: usize, bit: usize) -> usize {
        self.line_squares[line * 8 * planes + bit].into()
    }

    /// Lays out a node that has an open line of at most [`MAX_WIDTH`] squares, and none without a square.
    pub fn fill(&mut self, cover: &Cover, survey: &Survey) {
        self.has_regions = cover.families > 2;
        let lines = self.choose_lines(cover, survey);
        self.lay_out(cover, survey, &lines);
        match self.vectors {
            1 => self.make_masks::<1>(cover),
            2 => self.make_masks::<2>(cover),
            3 => self.make_masks::<3>(cover),
            4 => self.make_masks::<4>(cover),
            _ => self.make_masks::<{ Self::MAX_VECTORS }>(cover),
        }
    }

    /// Picks the cheapest shape that holds most of the lines, since a line that is left out prunes nothing.
    fn choose_lines(&mut self, cover: &Cover, survey: &Survey) -> Vec<usize> {
        let width = |line: usize| survey.counts[line] as usize;
        let is_row = |line: usize| line < cover.rows;
        let open = || (0..cover.lines).filter(|&line| !survey.is_taken[line]);
        let open_rows = open().filter(|&line| is_row(line)).count();
        // Regions are counted, so their search should never leave the vectors, as it must if it lacks a row.
        let needs_rows = self.has_regions && open_rows <= MAX_WIDTH;
        let widest_row = if needs_rows { open().take(open_rows).map(width).max().unwrap_or(0) } else { 0 };

        let mut lines: Vec<_> = open().filter(|&line| width(line) <= MAX_WIDTH).collect();
        lines.sort_by_key(|&line| width(line));
        let most = lines.len().min(MAX_LINES);
        // A wide region can still be the line that runs out of squares, which a wide row of queens seldom is.
        let percentile = if self.has_regions { 90 } else { 75 };
        let needed_width = width(lines[(most - 1) * percentile / 100]).max(widest_row).min(MAX_WIDTH);
        self.planes = needed_width.div_ceil(8).next_power_of_two();
        lines.retain(|&line| width(line) <= 8 * self.planes);

        let capacity = |vectors: usize| vectors / self.planes * LANES;
        let shapes = SHAPES.into_iter().filter(|&(_, planes)| planes == self.planes).map(|(vectors, _)| vectors);
        let holds_nearly_all = |&vectors: &usize| capacity(vectors) >= lines.len() - lines.len() / 20;
        self.vectors =
            shapes.clone().find(holds_nearly_all).or(shapes.max()).expect("each of these planes has a shape");
        if needs_rows {
            lines.sort_by_key(|&line| !is_row(line));
        }
        lines.truncate(capacity(self.vectors));
        self.lines = lines.len();
        self.is_complete = cover.is_whole && lines.iter().filter(|&&line| is_row(line)).count() == open_rows;
        lines
    }

    fn lay_out(&mut self, cover: &Cover, survey: &Survey, lines: &[usize]) {
        let plane_bytes = self.vectors / self.planes * LANES;
        refill(&mut self.board, self.vectors, Vector::default());
        refill(&mut self.square_numbers, cover.squares.len(), NONE);
        refill(&mut self.squares, 1, 0);
        refill(&mut self.lanes_of, 1, 0);
        refill(&mut self.bits_of, 1, Default::default());
        self.line_squares[Self::NO_LINE * 8 * self.planes] = 0;
        for (lane, &line) in lines.iter().enumerate() {
            let free = cover.squares_of(line).iter().filter(|&&square| survey.is_free[square as usize]);
            for (bit, &square) in free.enumerate() {
                let number = &mut self.square_numbers[square as usize];
                if *number == NONE {
                    *number = self.squares.len() as u16;
                    self.squares.push(square);
                    self.lanes_of.push(0);
                    self.bits_of.push(Default::default());
                }
                self.line_squares[lane * 8 * self.planes + bit] = *number;
                let number = usize::from(*number);
                let byte_and_bit = ((bit / 8 * plane_bytes + lane) as u8, 1 << (bit % 8));
                self.bits_of[number][self.lanes_of[number].count_ones() as usize] = byte_and_bit;
                self.lanes_of[number] |= 1 << lane;
                toggle(&mut self.board, &[byte_and_bit]);
            }
        }
        // A lane without a line looks like one that has its queen.
        for lane in lines.len()..plane_bytes {
            toggle(&mut self.board, &[(lane as u8, 1)]);
        }
    }

    /// A queen attacks the other squares of its groups. A board has `N` vectors.
    fn make_masks<const N: usize>(&mut self, cover: &Cover) {
        refill(&mut self.group_numbers, cover.groups, NONE);
        let numbers = self.group_numbers.as_mut_slice();
        let mut groups = 0;
        for &square in &self.squares[1..] {
            for &group in cover.groups_of(square) {
                let number = &mut numbers[group as usize];
                let is_new = *number == NONE;
                // NONE is the greatest number, so this needs no branch.
                *number = groups.min(*number);
                groups += u16::from(is_new);
            }
        }
        refill(&mut self.group_boards, usize::from(groups) * N, Vector::default());
        let group_boards = self.group_boards.as_chunks_mut::<N>().0;
        let squares = self.squares.iter().zip(&self.bits_of).skip(1);
        for (&square, bits) in squares.clone() {
            for &group in cover.groups_of(square) {
                toggle(&mut group_boards[usize::from(numbers[group as usize])], &bits[..cover.families]);
            }
        }

        let spares_all = [Vector([u8::MAX; LANES]); N];
        self.masks.clear();
        self.masks.extend(spares_all);
        for (&square, _) in squares.clone() {
            let mut mask = spares_all;
            for &group in cover.groups_of(square) {
                for (mask, attacked) in mask.iter_mut().zip(&group_boards[usize::from(numbers[group as usize])]) {
                    mask.0.iter_mut().zip(attacked.0).for_each(|(byte, attacked)| *byte &= !attacked);
                }
            }
            self.masks.extend(mask);
        }
        for (mask, (_, bits)) in self.masks.as_chunks_mut::<N>().0[1..].iter_mut().zip(squares) {
            toggle(mask, bits);
        }
    }
}

#[inline(always)]
fn toggle(board: &mut [Vector], bits: &[(u8, u8)]) {
    for &(byte, bit) in bits {
        board[usize::from(byte) / LANES].0[usize::from(byte) % LANES] ^= bit;
    }
}
