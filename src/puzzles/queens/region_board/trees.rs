//! The two trees that divide the work on a board with regions: one to count, and one to list in order.

use super::{Node, Record, RegionBoard, STRETCH, Trial};
use crate::{
    puzzles::queens::exact::{Event, Subtree, Survey},
    work::{
        Cursor, Random, pause,
        tree::{Branches, CountTree, ListTree, Tree},
    },
};

/// The most solutions that are sorted at once.
const MOST_SORTED: usize = 8192;

/// Branches on the line with the fewest free squares.
pub(super) struct Counter(pub RegionBoard);

impl Tree for Counter {
    type Node = Node;

    fn root(&self) -> Node {
        Node::new(Subtree::whole())
    }

    fn is_unit(&self, node: &Node) -> bool {
        !matches!(self.0.trial(node), Trial::Large)
    }

    fn branch(&self, node: &Node) -> Branches<Node> {
        let cover = &self.0.cover;
        let mut survey = Survey::default();
        let (line, _) = survey.take(cover, &node.subtree).expect("a solution is a unit");
        Branches::even(survey.free_squares(cover, line).map(|square| node.with_queen(square)))
    }

    fn most_pending(&self) -> usize {
        self.0.most_pending()
    }

    fn scratch_bytes(&self) -> usize {
        self.0.scratch_bytes()
    }
}

impl CountTree for Counter {
    type Scratch = ();

    async fn count(&self, unit: &Node, _: &mut ()) -> u64 {
        match self.0.trial(unit) {
            &Trial::Counted(solutions) => solutions,
            _ => self.0.count_below(unit.subtree.clone(), u64::MAX).await.expect("nothing limits the count"),
        }
    }
}

/// Branches on the open rows in order. A solution's cursor is its rank among all ways of giving the open rows
/// distinct open columns.
pub(super) struct Lister(pub RegionBoard);

impl Lister {
    /// The columns that have no queen at a node, as bits.
    fn open_columns(&self, queens: &[u32]) -> u32 {
        let RegionBoard { puzzle, cover } = &self.0;
        let queens = puzzle.placed.iter().copied().chain(cover.queens(queens));
        queens.fold(u32::MAX >> (32 - puzzle.n), |open, queen| open & !(1 << queen.column))
    }
}

impl Tree for Lister {
    type Node = Node;

    fn root(&self) -> Node {
        Node::new(Subtree::whole())
    }

    fn is_unit(&self, node: &Node) -> bool {
        !matches!(self.0.trial(node), Trial::Large)
    }

    fn branch(&self, node: &Node) -> Branches<Node> {
        let cover = &self.0.cover;
        let mut survey = Survey::default();
        survey.take(cover, &node.subtree);
        let open = self.open_columns(&node.subtree.queens);
        let digit = |square: u32| (open & ((1 << cover.squares[square as usize].column) - 1)).count_ones();
        let squares = survey.free_squares(cover, node.subtree.queens.len());
        Branches {
            radix: open.count_ones(),
            children: squares.map(|square| (digit(square), node.with_queen(square))).collect(),
        }
    }

    fn most_pending(&self) -> usize {
        self.0.most_pending()
    }

    fn scratch_bytes(&self) -> usize {
        // The last time that the records' vector grows, its old half is there too.
        self.0.scratch_bytes() + MOST_SORTED * size_of::<Record>() * 3 / 2
    }
}

impl ListTree for Lister {
    type Key = Record;

    fn end(&self) -> Cursor {
        (1..=self.0.puzzle.open_rows() as Cursor).product()
    }

    fn record_len(&self) -> usize {
        self.0.n()
    }

    async fn list(&self, unit: &Node, out: &mut Vec<u8>, max_len: usize) -> bool {
        let board = &self.0;
        let most = MOST_SORTED.min((max_len - out.len()) / board.n());
        match board.trial(unit) {
            Trial::Counted(0) => return true,
            &Trial::Counted(solutions) if solutions > most as u64 => return false,
            _ => {}
        }
        let mut search = board.search(unit.subtree.clone());
        let mut records = Vec::new();
        let mut steps = STRETCH;
        loop {
            match search.advance(&mut steps, None) {
                Event::Solution(_) if records.len() == most => return false,
                Event::Solution(queens) => records.push(board.record(&queens)),
                Event::OutOfSteps => {
                    steps = STRETCH;
                    pause().await;
                }
                Event::Done => break,
            }
        }
        records.sort_unstable();
        records.iter().for_each(|record| out.extend_from_slice(&record[..board.n()]));
        true
    }

    fn draw(&self, random: &mut Random) -> Option<Record> {
        let cover = &self.0.cover;
        let mut queens = Vec::with_capacity(cover.rows);
        let mut is_taken = vec![false; cover.groups];
        for row in 0..cover.rows {
            // Every path must be equally likely, so the choice is among the most squares that the row could have.
            let squares = cover.squares_of(row);
            let is_free = |square: &&u32| cover.groups_of(**square).iter().all(|&group| !is_taken[group as usize]);
            let choice = random.below(squares.len().min(cover.rows - row) as u64);
            let square = *squares.iter().filter(is_free).nth(choice as usize)?;
            cover.groups_of(square).iter().for_each(|&group| is_taken[group as usize] = true);
            queens.push(square);
        }
        Some(self.0.record(&queens))
    }
}
