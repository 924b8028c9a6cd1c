//! Lists solutions in order. A solution's cursor is its rank among all ways of giving the open rows
//! distinct open columns.

use super::{
    Board, Rows,
    lanes::{MOST_FIELDS, PATH, ROWS_PER_WORD, TINY_SIDE, queue_bytes, search},
    partial::Partial,
};
use crate::{
    puzzles::ones,
    work::{
        Cursor, Random,
        tree::{Branches, ListTree, SLACK, Tree},
    },
};

pub(super) struct Lister {
    board: Board,
    /// The most solutions that are sorted at once. A unit's size is only estimated, so forbidden squares can
    /// make one with more. Its children are then listed one by one.
    most_sorted: usize,
}

impl Lister {
    pub fn new(board: Board) -> Self {
        Self { most_sorted: if board.n <= TINY_SIDE { 512 } else { 32_768 }, board }
    }

    /// The least of a solution's images begins with the border queen that is nearest a corner. So in a
    /// unique list, no border queen is nearer a corner than the first.
    fn allowed(&self, node: &Partial) -> Rows {
        let Board { n, mut allowed, unique, .. } = self.board;
        if unique && node.row == 0 {
            allowed[0] &= (1 << n.div_ceil(2)) - 1;
        } else if unique {
            for near in 0..usize::from(node.queens[0]) {
                let far = n - 1 - near;
                allowed[n - 1] &= !(1 << near | 1 << far);
                allowed[near] &= !(1 | 1 << (n - 1));
                allowed[far] &= !(1 | 1 << (n - 1));
            }
        }
        allowed
    }

    /// Lists a unit whose paths fit `KEYS` sort keys of two words each.
    async fn list_with<const FIELDS: usize, const KEYS: usize>(
        &self,
        unit: &Partial,
        out: &mut Vec<u8>,
        max_len: usize,
    ) -> bool {
        let board = &self.board;
        let most = self.most_sorted;
        let mut paths: Vec<[u64; KEYS]> = Vec::with_capacity(most.min(8192));
        let mut found = 0;
        search::<FIELDS>(board.level, unit, &self.allowed(unit), board.n, |count, words| {
            let key = |at: usize, key: usize| u64::from(words[2 * key][at]) << 32 | u64::from(words[2 * key + 1][at]);
            found += count;
            if found <= most {
                paths.extend((0..count).map(|at| std::array::from_fn(|index| key(at, index))));
            }
        })
        .await;
        if found > most || !board.unique && found * board.n > max_len - out.len() {
            return false;
        }
        paths.sort_unstable();
        write(board, unit, &paths, out, max_len)
    }
}

/// Each store is of a fixed size, and a later one overwrites its excess.
fn write<const KEYS: usize>(
    &Board { n, unique, .. }: &Board,
    unit: &Partial,
    paths: &[[u64; KEYS]],
    out: &mut Vec<u8>,
    max_len: usize,
) -> bool {
    let Partial { row, queens, .. } = *unit;
    let start = out.len();
    out.resize(max_len.min(start + paths.len() * n) + SLACK, 0);
    let room = out.as_mut_slice();
    let mut at = start;
    for path in paths {
        let record = &mut room[at..at + SLACK];
        record[..queens.len()].copy_from_slice(&queens);
        for (index, word) in path.iter().flat_map(|&key| [(key >> 32) as u32, key as u32]).enumerate() {
            record[row + index * ROWS_PER_WORD..][..8].copy_from_slice(&spread(word));
        }
        if !unique || is_least(&record[..n]) {
            at += n;
        }
        if at > max_len {
            out.truncate(start);
            return false;
        }
    }
    out.truncate(at);
    true
}

/// The six columns of a path word, a byte each.
fn spread(word: u32) -> [u8; 8] {
    let word = u64::from(word);
    let pairs = (word & 0x3FF0_0000) << 28 | (word & 0xF_FC00) << 22 | (word & 0x3FF) << 16;
    ((pairs & 0x03E0_03E0_03E0_0000) << 3 | pairs & 0x001F_001F_001F_0000).to_be_bytes()
}

/// Whether no rotation or reflection of a solution comes before it.
fn is_least(solution: &[u8]) -> bool {
    let n = solution.len();
    let mut transposed = [0; 32];
    for (row, &column) in solution.iter().enumerate() {
        transposed[usize::from(column)] = row as u8;
    }
    let mirror = |column: &u8| n as u8 - 1 - column;
    let own = || solution.iter().copied();
    [solution, &transposed[..n]].into_iter().all(|image| {
        own().le(image.iter().copied())
            && own().le(image.iter().map(mirror))
            && own().le(image.iter().rev().copied())
            && own().le(image.iter().rev().map(mirror))
    })
}

impl Tree for Lister {
    type Node = Partial;

    fn root(&self) -> Partial {
        Partial::default()
    }

    fn is_unit(&self, node: &Partial) -> bool {
        node.is_unit(&self.board, &self.allowed(node))
    }

    fn branch(&self, node: &Partial) -> Branches<Partial> {
        let board = &self.board;
        let allowed = self.allowed(node);
        let all_columns = u32::MAX >> (32 - board.n);
        let is_placed = board.placed_rows >> node.row & 1 == 1;
        let digits = if is_placed { allowed[node.row] } else { all_columns & !node.columns & !board.placed_columns };
        let children = ones(node.open(&allowed, node.row))
            .map(|column| ((digits & ((1 << column) - 1)).count_ones(), node.with_queen(column)))
            .filter(|(_, child)| !child.is_stuck(board, &allowed));
        Branches { radix: digits.count_ones().max(1), children: children.collect() }
    }

    fn most_pending(&self) -> usize {
        self.board.n.pow(2)
    }

    fn scratch_bytes(&self) -> usize {
        // The last time that the sort keys' vector grows, its old half is there too.
        queue_bytes(self.board.n, SHORT_FIELDS) + self.most_sorted * size_of::<[u64; 2]>() * 3 / 2
    }
}

const SHORT_FIELDS: usize = PATH + 2;

impl ListTree for Lister {
    type Key = [u8; 32];

    fn end(&self) -> Cursor {
        (1..=self.board.open_rows() as Cursor).product()
    }

    fn record_len(&self) -> usize {
        self.board.n
    }

    async fn list(&self, unit: &Partial, out: &mut Vec<u8>, max_len: usize) -> bool {
        if self.board.n - unit.row <= 2 * ROWS_PER_WORD {
            self.list_with::<SHORT_FIELDS, 1>(unit, out, max_len).await
        } else {
            self.list_with::<MOST_FIELDS, 2>(unit, out, max_len).await
        }
    }

    fn draw(&self, random: &mut Random) -> Option<[u8; 32]> {
        let Board { n, ref allowed, unique, .. } = self.board;
        let mut node = Partial::default();
        for row in 0..n {
            // Every path must be equally likely, so the choice is among the most squares that the row could have.
            let most_open = allowed[row].count_ones().min((n - row) as u32);
            node = node.with_queen(ones(node.open(allowed, row)).nth(random.below(most_open.into()) as usize)?);
        }
        (!unique || is_least(&node.queens[..n])).then_some(node.queens)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Job,
        work::{job::Listed, tree::List},
    };

    #[test]
    fn a_unit_with_too_many_solutions_to_sort_is_listed_through_its_children() {
        for board in [Board::free(10), Board::unique(10)].map(Result::unwrap) {
            let cramped = Listed(List(Lister { board: board.clone(), most_sorted: 3 }));
            assert_eq!(cramped.whole(), board.list().whole());
        }
    }
}
