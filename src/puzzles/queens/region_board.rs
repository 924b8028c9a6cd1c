//! Counts and lists the solutions of a board with regions, by the exact search.

use std::sync::{Arc, OnceLock};

use super::{
    Error, MAX_LIST_SIDE, Puzzle, Regions, Solution, check_side,
    cover::Cover,
    exact::{Event, Search, Subtree, Survey},
};
use crate::{
    Square,
    work::{
        Cursor, Divisible, Drawable, Job, ListJob, Random, Sampler, Shard, finish,
        job::{self, Counted, Listed},
        pause,
        tree::{self, Branches, CountTree, ListTree, Tree},
    },
};

/// Names the way that counts with regions divide into shards and tokens. The units follow from a trial of the exact
/// search, so any change to its order or its steps needs a new name.
pub(crate) const REGION_COUNT_PLAN: &str = "regions 1";

/// A node is a unit if a trial of this many steps finishes at least `UNIT_SHARE` of it.
const TRIAL_STEPS: u64 = 1024;
const UNIT_SHARE: f64 = 1.0 / 64.0;
/// The steps between checks of whether the turn is over.
const STRETCH: u64 = 1 << 12;
/// The most solutions that are sorted at once.
const MOST_SORTED: usize = 8192;

type Record = [u8; MAX_LIST_SIDE as usize];

/// A board of LinkedIn's Queens to count or list, of side up to [`MAX_LIST_SIDE`]. Its methods are those of
/// [`Board`](super::Board).
///
/// ```
/// use puzzled::queens::RegionBoard;
///
/// let board = RegionBoard::new("AABB/AABB/CCDD/CCDD".parse()?, &[], &[])?;
/// assert_eq!(board.solution_count(), 2);
/// assert_eq!(board.solutions().next().unwrap().columns(), [1, 3, 0, 2]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct RegionBoard {
    puzzle: Puzzle,
    cover: Arc<Cover>,
}

impl RegionBoard {
    /// A board with queens already placed, and squares where none may stand.
    pub fn new(regions: Regions, placed: &[Square], forbidden: &[Square]) -> Result<Self, Error> {
        check_side(regions.side(), MAX_LIST_SIDE)?;
        let puzzle = Puzzle::with_regions(regions, placed, forbidden)?;
        let cover = Arc::new(finish(Cover::new(&puzzle, None)));
        Ok(Self { puzzle, cover })
    }

    /// Uses these vector instructions instead of the processor's best, to test or time them.
    #[doc(hidden)]
    pub fn with_level(self, level: fearless_simd::Level) -> Self {
        Self { puzzle: self.puzzle.with_level(level), ..self }
    }

    /// The side of the board.
    pub fn n(&self) -> usize {
        self.puzzle.n
    }

    /// The number of solutions. They are counted one by one, some tens of millions a second.
    pub fn solution_count(&self) -> u64 {
        finish(self.count_within(u64::MAX)).expect("nothing limits the count")
    }

    /// The solutions in lexicographic order. They are found as they are taken.
    pub fn solutions(&self) -> impl Iterator<Item = Solution> + use<> {
        job::records(self.divisible_list(), self.n(), Solution::from_record)
    }

    /// `size` different solutions chosen uniformly at random, in order, or all if there are no more.
    pub fn sample(&self, size: u64, seed: u64) -> impl Iterator<Item = Solution> + use<> {
        let sample = Sampler::new(self.divisible_list(), size, seed).take_on_this_thread();
        job::records(sample, self.n(), Solution::from_record)
    }

    /// The job that counts one shard of the solutions. The counts of all shards add up to the whole count.
    pub fn count(&self, shard: Shard) -> impl Job<Output = u64> + use<> {
        Counted { count: self.divisible_count(shard), answer: |solutions| solutions }
    }

    /// The job that lists the solutions in lexicographic order. A record is n bytes: the column of each row's queen.
    pub fn list(&self) -> impl ListJob<Output = Vec<u8>> + use<> {
        Listed(self.divisible_list())
    }

    pub(crate) fn divisible_count(&self, shard: Shard) -> impl Divisible<Output = u64> + use<> {
        tree::Count::new(Counter(self.clone()), shard)
    }

    pub(crate) fn divisible_list(&self) -> impl Drawable<Output = Vec<u8>> + use<> {
        tree::List(Lister(self.clone()))
    }

    /// The number of solutions, unless it takes more than about this many steps.
    pub(crate) async fn count_within(&self, steps: u64) -> Option<u64> {
        self.count_below(Subtree::whole(), steps).await
    }

    /// The most memory that a board of this side takes while it is made.
    pub(crate) fn bytes(n: usize) -> usize {
        Cover::most_bytes(n, n, true) + 2 * Puzzle::bytes(n, n * n)
    }

    /// The most memory that one search of it takes.
    pub(crate) fn search_bytes(&self) -> usize {
        Search::most_bytes(&self.cover) + 2 * Search::most_rest_bytes(&self.cover)
    }

    /// Numbers that tell this board from any that is searched differently, for the fingerprint in a token.
    pub(crate) fn identity(&self) -> impl Iterator<Item = u32> {
        let Self { puzzle, cover } = self;
        let region = |square| puzzle.regions.as_ref().map_or(0, |regions| regions.of(square) as u32);
        let squares = puzzle.placed.iter().chain(&cover.squares);
        let squares = squares.flat_map(move |&square| [square.row, square.column, region(square)]);
        [puzzle.n as u32, puzzle.placed.len() as u32].into_iter().chain(squares)
    }

    fn search(&self, root: Subtree) -> Search<'_> {
        let mut search = Search::new(&self.cover, self.puzzle.level);
        search.start(root);
        search
    }

    async fn count_below(&self, root: Subtree, most_steps: u64) -> Option<u64> {
        let mut search = self.search(root);
        let mut solutions = 0;
        for _ in 0..most_steps.div_ceil(STRETCH) {
            if let Event::Done = search.advance(&mut { STRETCH }, Some(&mut solutions)) {
                return Some(solutions);
            }
            pause().await;
        }
        None
    }

    fn trial<'a>(&self, node: &'a Node) -> &'a Trial {
        node.trial.get_or_init(|| {
            let mut search = self.search(node.subtree.clone());
            let mut solutions = 0;
            // The first step makes the table, whose cost is no part of the trial.
            search.advance(&mut 1, Some(&mut solutions));
            match search.advance(&mut { TRIAL_STEPS }, Some(&mut solutions)) {
                Event::Done => Trial::Counted(solutions),
                _ if search.share_left() <= 1.0 - UNIT_SHARE => Trial::Small,
                _ => Trial::Large,
            }
        })
    }

    fn record(&self, queens: &[u32]) -> Record {
        let mut record = Record::default();
        for square in self.puzzle.placed.iter().copied().chain(self.cover.queens(queens)) {
            record[square.row as usize] = square.column as u8;
        }
        record
    }

    fn most_pending(&self) -> usize {
        self.n().pow(2)
    }

    /// With the queens of the nodes that a walk of the tree holds.
    fn scratch_bytes(&self) -> usize {
        Self::bytes(self.n()) + self.search_bytes() + self.most_pending() * self.n() * size_of::<u32>()
    }
}

struct Node {
    subtree: Subtree,
    trial: OnceLock<Trial>,
}

enum Trial {
    Counted(u64),
    Small,
    Large,
}

impl Node {
    fn new(subtree: Subtree) -> Self {
        Self { subtree, trial: OnceLock::new() }
    }

    fn with_queen(&self, square: u32) -> Self {
        Self::new(self.subtree.with_queen(square, 1.0))
    }
}

/// Branches on the line with the fewest free squares.
struct Counter(RegionBoard);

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
struct Lister(RegionBoard);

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
