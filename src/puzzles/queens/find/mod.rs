//! Finds solutions of a [`Puzzle`], or proves that there are no more.
//!
//! A board with many open rows is first taken for a loose one, and completed by swaps. If that fails, or the open rows
//! are few, its free squares become a [`Cover`]. The exact search and random walks then share the threads
//! (`rounds.rs`). Only the exact search can end without a solution.
//!
//! Users keep seeds. A change to any of these searches may change which solutions a seed gives.

mod matching;
mod rounds;
mod swaps;
mod walk;

use rounds::Rounds;
use rustc_hash::FxHashSet;

use super::{Puzzle, cover::Cover};
use crate::{
    Square,
    work::{Latest, Memory, NoRoom, Random, Resources, Search, pause},
};

/// With up to this many open rows, the exact search is quick even on a loose board.
const FEW_ROWS: usize = 24;
/// The rows handled between checks of whether the turn is over.
const STRETCH: usize = 1 << 14;

/// Which searches may run.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Any,
    Exact,
    Swaps,
    Walk,
}

/// The answer of [`Puzzle::find`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Found {
    /// Different solutions, each as the column of each row's queen, from the top.
    pub solutions: Vec<Vec<u32>>,
    /// Whether these are proved to be all. That is so exactly when they are fewer than the limit.
    pub is_all: bool,
}

/// Why a search ended without its answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FindError {
    /// It needs more memory than it is allowed.
    #[error("the search outgrew its memory")]
    OutOfMemory,
    /// It needs more steps than it is allowed.
    #[error("the search ran out of steps")]
    OutOfSteps,
}

impl From<NoRoom> for FindError {
    fn from(_: NoRoom) -> Self {
        Self::OutOfMemory
    }
}

impl Puzzle {
    /// One solution, as the column of each row's queen, or `None` if there is none. It runs on the calling thread until
    /// it knows which, and on a large, tight board that can take longer than anyone would wait.
    pub fn solve(&self, seed: u64) -> Option<Vec<u32>> {
        let unlimited = Resources { memory: usize::MAX, ..Resources::default() };
        self.find(1, seed, unlimited).expect("nothing limits the search").solutions.pop()
    }

    /// Up to `limit` different solutions. They depend on the board and the seed alone, and a larger limit only adds
    /// to them. They are neither the first in any order nor a uniform sample.
    ///
    /// ```
    /// use puzzled::{Resources, Square, queens::Puzzle};
    ///
    /// let found = Puzzle::new(4, &[Square::new(0, 1)], &[])?.find(2, 0, Resources::default())?;
    /// assert_eq!(found.solutions, [[1, 3, 0, 2]]);
    /// assert!(found.is_all);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn find(&self, limit: u64, seed: u64, resources: Resources) -> Result<Found, FindError> {
        self.find_within(limit, seed, resources, u64::MAX)
    }

    /// The same, but it gives up after about this many steps. Ten million take a thread about a second, and the same
    /// search always takes the same number.
    pub fn find_within(&self, limit: u64, seed: u64, resources: Resources, steps: u64) -> Result<Found, FindError> {
        resources.run(async |search| Finder::new(self.clone(), seed, search).collect(limit, steps).await)
    }
}

/// How far a search has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    pub steps: u64,
    /// An estimate of how much of the exact search is done.
    pub fraction: f64,
}

/// A search that is under way. It gives one solution at a time.
pub(crate) struct Finder {
    puzzle: Puzzle,
    streams: Streams,
    search: Search,
    /// `None` while swaps serve.
    rounds: Option<Box<Rounds>>,
    failed_swaps: u64,
    /// The fingerprints of the solutions given, since the local searches can repeat any.
    seen: FxHashSet<u128>,
    /// For the set, and for one solution and the making of it.
    memory: Memory,
    pub progress: Latest<Progress>,
}

/// Gives each part of a search random numbers of its own.
struct Streams {
    seed: u64,
    next: u64,
}

impl Streams {
    fn next(&mut self) -> Random {
        self.next += 1;
        Random::new(self.seed, self.next)
    }
}

impl Finder {
    pub fn new(puzzle: Puzzle, seed: u64, search: Search) -> Self {
        Self {
            puzzle,
            streams: Streams { seed, next: 0 },
            memory: search.memory(),
            search,
            rounds: None,
            failed_swaps: 0,
            seen: FxHashSet::default(),
            progress: Latest::default(),
        }
    }

    /// Up to `limit` solutions, at once.
    pub async fn collect(mut self, limit: u64, most_steps: u64) -> Result<Found, FindError> {
        let mut found = Found::default();
        let mut memory = self.search.memory();
        while (found.solutions.len() as u64) < limit && !found.is_all {
            memory.grow_to(found.solutions.len() * (self.puzzle.n * size_of::<u32>() + 64)).await?;
            match self.next(most_steps).await? {
                Some(solution) => found.solutions.push(solution),
                None => found.is_all = true,
            }
        }
        Ok(found)
    }

    /// A solution that it has not given yet, or `None` if it has proved that there is none.
    pub async fn next(&mut self, most_steps: u64) -> Result<Option<Vec<u32>>, FindError> {
        // While the set grows it is there twice, once at double the size.
        let seen_bytes = 4 * (size_of::<u128>() + 1) * self.seen.len().next_power_of_two();
        let puzzle_bytes = Puzzle::bytes(self.puzzle.n, self.puzzle.placed.len() + self.puzzle.forbidden.len());
        self.memory.grow_to(seen_bytes + swaps::bytes(&self.puzzle) + puzzle_bytes).await?;
        loop {
            if self.progress.get().steps > most_steps {
                return Err(FindError::OutOfSteps);
            }
            let attempt = match &mut self.rounds {
                Some(rounds) => match rounds.advance(&self.search, &mut self.streams, &self.progress).await? {
                    rounds::Outcome::Queens(queens) => self.complete(&queens).await,
                    rounds::Outcome::Nothing => continue,
                    rounds::Outcome::Exhausted => return Ok(None),
                },
                None if uses_swaps(&self.puzzle) => self.swap(&[]).await,
                None => None,
            };
            if let Some(solution) = attempt
                && self.seen.insert(fingerprint(&solution).await)
            {
                return Ok(Some(solution));
            }
            if self.rounds.is_none() && self.puzzle.method != Method::Swaps {
                self.rounds = Some(Box::new(Rounds::new(&self.puzzle, &self.search, self.streams.next()).await?));
            }
            pause().await;
        }
    }

    /// A solution of the puzzle from one of its cover.
    async fn complete(&mut self, squares: &[u32]) -> Option<Vec<u32>> {
        let cover: &Cover = self.rounds.as_ref()?.cover();
        let queens: Vec<_> = cover.queens(squares).collect();
        if cover.is_whole { Some(self.puzzle.solution(queens)) } else { self.swap(&queens).await }
    }

    async fn swap(&mut self, queens: &[Square]) -> Option<Vec<u32>> {
        let random = self.streams.next();
        let tries = swaps::most_tries(&self.puzzle, self.failed_swaps + 1);
        let solution = match queens {
            [] => swaps::complete(&self.puzzle, random, tries).await,
            _ => swaps::complete(&self.puzzle.with_queens(queens), random, tries).await,
        };
        let is_failure = u64::from(solution.is_none());
        self.failed_swaps += is_failure;
        self.progress.update(|progress| progress.steps += self.puzzle.n as u64 + is_failure * tries / 2);
        solution
    }
}

fn uses_swaps(puzzle: &Puzzle) -> bool {
    let is_wanted = puzzle.method == Method::Swaps || puzzle.method == Method::Any && puzzle.open_rows() > FEW_ROWS;
    is_wanted && puzzle.regions.is_none()
}

/// 128 bits, so that two solutions are as good as never taken for one.
async fn fingerprint(columns: &[u32]) -> u128 {
    const MULTIPLIER: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;
    let mut hash = 0u128;
    for part in columns.chunks(4 * STRETCH) {
        for four in part.chunks(4) {
            let word = four.iter().fold(0, |word, &column| word << 32 | u128::from(column));
            hash = (hash ^ word).wrapping_mul(MULTIPLIER).rotate_left(61).wrapping_mul(MULTIPLIER);
        }
        pause().await;
    }
    hash
}
