//! Lists the placements of a lattice, for each pattern of columns in a tile.

use fearless_simd::Simd;
use fearless_simd_macros::simd;

use super::{Colour, counts::LABEL_SHIFT, line, lines, of_colour};
use crate::puzzles::{
    ones,
    queens::meet::{
        block::MOST_DIAGONALS,
        diagonal_bits, diagonals,
        placements::{Placements, Squares},
        sets::Sets,
    },
};

/// The two lattices of one colour.
pub(super) struct Lattices {
    n: usize,
    colour: Colour,
    /// By the parity of the lattice's columns, and by its row.
    squares: [Vec<Squares>; 2],
    /// This many of the low bits are diagonals, the longest first.
    pub bits: usize,
}

/// The sets of columns that are part of some pattern.
#[derive(Default)]
pub(super) struct ColumnSets {
    by_size: Vec<Vec<u32>>,
    is_listed: Vec<bool>,
}

impl Lattices {
    pub fn new(n: usize, colour: Colour) -> Self {
        let mut lengths = vec![0; 4 * n];
        for row in 0..n {
            for column in ((row + colour) % 2..n).step_by(2) {
                diagonals(n, row, column).into_iter().for_each(|diagonal| lengths[diagonal] += 1);
            }
        }
        // A diagonal of one square needs no bit.
        let mut order: Vec<_> = (0..4 * n).filter(|&diagonal| lengths[diagonal] > 1).collect();
        order.sort_by_key(|&diagonal| std::cmp::Reverse(lengths[diagonal]));
        assert!(order.len() <= MOST_DIAGONALS, "the diagonals must leave room for a label");
        let bits = diagonal_bits(n, order.iter().copied());

        let squares = [0, 1].map(|parity| {
            let row_squares = |row| {
                let mut squares = Squares::default();
                for (column, square) in squares.iter_mut().enumerate().take(lines(n, parity)) {
                    let both = diagonals(n, line(n, parity ^ colour, row), line(n, parity, column));
                    *square = both.iter().map(|&diagonal| bits[diagonal]).sum();
                }
                squares
            };
            (0..lines(n, parity ^ colour)).map(row_squares).collect()
        });
        Self { n, colour, squares, bits: order.len() }
    }
}

/// Lists the placements of the lattice whose columns have this parity. They come in the order of the patterns of
/// columns, each with its pattern's index as a label.
#[simd]
pub(super) fn place<S: Simd>(
    simd: S,
    lattices: &Lattices,
    parity: usize,
    (rows, columns): (u32, &[u32]),
    placements: &mut Placements,
    column_sets: &mut ColumnSets,
    spare: &mut Sets,
) {
    let &Lattices { n, colour, .. } = lattices;
    let rows = of_colour(n, parity ^ colour, rows, colour);
    let queens = rows.count_ones() as usize;
    let patterns = columns.iter().map(|&pattern| of_colour(n, parity, pattern, colour));
    column_sets.list(lines(n, parity), queens, patterns);

    placements.clear(lines(n, parity));
    for (size, row) in (1..).zip(ones(rows)) {
        let label_step = u64::from(size == queens) << LABEL_SHIFT;
        let labels = (0..).map(|index: u64| index * label_step);
        let labelled = column_sets.by_size[size].iter().copied().zip(labels);
        placements.add_row(simd, &lattices.squares[parity][row], u32::MAX, labelled, spare);
    }
}

impl ColumnSets {
    #[inline(always)]
    fn list(&mut self, columns: usize, queens: usize, patterns: impl Iterator<Item = u32>) {
        self.by_size.resize_with(self.by_size.len().max(queens + 1), Vec::new);
        self.is_listed.clear();
        self.is_listed.resize(1 << columns, false);
        self.by_size[queens].clear();
        self.by_size[queens].extend(patterns);
        for size in (1..queens).rev() {
            let [sets, larger] = self.by_size.get_disjoint_mut([size, size + 1]).expect("the sizes differ");
            // Each set is written, and kept only if it is new. A branch here would be mispredicted half the time.
            sets.resize(larger.len() * (size + 1), 0);
            let mut len = 0;
            for &larger in &*larger {
                for column in ones(larger) {
                    let set = larger ^ 1 << column;
                    sets[len] = set;
                    len += usize::from(!std::mem::replace(&mut self.is_listed[set as usize], true));
                }
            }
            sets.truncate(len);
        }
    }
}
