//! Counts and lists the solutions of a board with regions, by the exact search.

mod trees;

use std::sync::{Arc, OnceLock};

use trees::{Counter, Lister};

use super::{
    Error, MAX_LIST_SIDE, Puzzle, Regions, Solution, check_side,
    cover::Cover,
    exact::{Event, Search, Subtree},
};
use crate::{
    Square,
    work::{
        Divisible, Drawable, Job, ListJob, Sampler, Shard, finish,
        job::{self, Counted, Listed},
        pause, tree,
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

pub(super) struct Node {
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
