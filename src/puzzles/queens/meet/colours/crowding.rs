//! Rules out the patterns that crowd one colour's queens too near the centre.
//!
//! By Pythagoras, a square's squared distance from the centre is the same whether it is measured along the rows and
//! columns or across the diagonals. Summed over one colour's queens, the first depends only on the patterns. The second
//! has a least value, since each queen has diagonals of its own. Patterns that fall short of it have no solution.

use super::{BLACK, Colour, WHITE, line, lines, of_colour, tiles::Tile};
use crate::puzzles::ones;

pub(super) struct Crowding {
    n: usize,
    /// By parity, for each set of lines: the sum of their squared distances from the centre, in half squares.
    spreads: [Vec<u32>; 2],
}

impl Crowding {
    pub fn new(n: usize) -> Self {
        let spreads = [0, 1].map(|parity| {
            let squared = |index| (2 * line(n, parity, index)).abs_diff(n - 1).pow(2) as u32;
            (0..1u32 << lines(n, parity)).map(|set| ones(set).map(squared).sum()).collect()
        });
        Self { n, spreads }
    }

    /// Drops each pattern of columns that falls short beside all of the tile's other patterns.
    pub fn narrow(&self, tile: &mut Tile) {
        let colour = std::cmp::max_by_key(BLACK, WHITE, |&colour| tile.queens_on(self.n, colour));
        let spread = |parity: usize, pattern| self.spreads[parity][of_colour(self.n, parity, pattern, colour) as usize];
        let widest = |parity, patterns: &[u32]| patterns.iter().map(|&pattern| spread(parity, pattern)).max();
        let of_rows = spread(0, tile.top) + widest(1, &tile.bottoms).unwrap_or(0);
        let least = self.least_spread(colour, tile.queens_on(self.n, colour));
        for parity in 0..2 {
            let most = widest(1 - parity, &tile.columns[1 - parity]).unwrap_or(0);
            tile.columns[parity].retain(|&pattern| of_rows + most + spread(parity, pattern) >= least);
        }
    }

    /// In each direction, a colour's diagonals are 0, 2, 2, 4, 4 … from the long one, or else 1, 1, 3, 3 ….
    fn least_spread(&self, colour: Colour, queens: usize) -> u32 {
        let nearest = |parity: usize| (0..queens).map(move |queen| ((queen + 1 - parity) / 2 * 2 + parity).pow(2));
        2 * nearest(colour).chain(nearest((self.n - 1 + colour) % 2)).sum::<usize>() as u32
    }
}
