//! Counts a free board by meeting in the middle.
//!
//! The queens are divided into groups that have rows and columns of their own. The placements of each group are
//! listed apart, each as the set of diagonals that it holds. Two placements go together exactly when their sets are
//! disjoint, and such pairs are found hundreds at a time.
//!
//! [`colours`] groups the queens by the colour of their squares, and is by far the faster. [`halves`] groups them
//! into left and right. The sums of its shards are in users' files, so those shards are still counted in that way.

mod block;
pub(super) mod colours;
mod disjoint;
pub(super) mod halves;
mod placements;
mod sets;

/// A solution has eight *orientations*, by rotation and reflection. Both methods give each edge of the board a rank,
/// and search only for orientations in which no edge outranks the top. An edge *ties* if it has the top's rank.
///
/// This is such an orientation's weight, by whether the bottom ties and by how many of left and right do. The edges
/// with the highest rank share the weight of 8: two have 4 each and four have 2. Of three, the outer two have 4 each.
const WEIGHTS: [[u32; 3]; 2] = [[8, 4, 0], [4, 4, 2]];

/// For each diagonal its bit, if it is one of these, and otherwise 0.
fn diagonal_bits(n: usize, in_order: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut bits = vec![0; 4 * n];
    in_order.into_iter().enumerate().for_each(|(bit, diagonal)| bits[diagonal] = 1 << bit);
    bits
}

/// The numbers of a square's two diagonals, which are below `4 * n`.
fn diagonals(n: usize, row: usize, column: usize) -> [usize; 2] {
    [2 * (row + column), 2 * (row + n - 1 - column) + 1]
}
