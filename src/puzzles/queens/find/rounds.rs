//! Shares the threads between the exact search and the random walks, so that no timing affects the answer.
//!
//! The work goes in *rounds* of tasks of two or three milliseconds. What a round holds depends only on the rounds before it,
//! and its results are taken in order. The number of threads decides only how far ahead of that they are made.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex},
};

use fearless_simd::Level;

use super::{Method, Progress, Streams, matching, walk::Walk};
use crate::{
    puzzles::queens::{
        Puzzle,
        cover::Cover,
        exact::{self, Event, Subtree},
    },
    work::{Latest, Memory, NoRoom, Random, Search, pause},
};

/// The steps of one task.
const TASK_STEPS: u64 = 1 << 15;
/// A walk looks at about this many groups in the time of a step.
const GROUPS_PER_STEP: u64 = 48;
/// The most tasks of the exact search in one round. Rounds grow to this, so that a small board needs no threads.
const MOST_SUBTREES: u64 = 256;
const MOST_WALKS: u64 = 32;
/// Rounds are made smaller to keep the subtrees, and the walks, to about this much memory.
const MOST_KEPT_BYTES: usize = 8 << 20;
/// A task ends once its solutions have this many queens.
const MOST_QUEENS: usize = 1 << 12;
/// Up to this many open rows, the exact search seldom needs help, and the walks get little of the time.
const EXACT_ROWS: usize = 64;

pub(super) enum Outcome {
    /// A solution of the cover.
    Queens(Vec<u32>),
    Nothing,
    Exhausted,
}

enum Task {
    /// It ends early with this many solutions.
    Exact(Subtree, usize),
    Walk(Box<Walk>),
}

#[derive(Default)]
struct Done {
    solutions: Vec<Vec<u32>>,
    steps: u64,
    /// The share of the exact search that it finished.
    share: f64,
    rest: Vec<Subtree>,
    walk: Option<Box<Walk>>,
}

pub(super) struct Rounds {
    cover: Arc<Cover>,
    level: Level,
    method: Method,
    /// The exact search's subtrees, with the next one last.
    pending: Vec<Subtree>,
    walks: VecDeque<Box<Walk>>,
    /// The round's tasks that have not run, and the results that have not been taken.
    tasks: VecDeque<Task>,
    results: VecDeque<Done>,
    /// What the round's tasks left of their subtrees, from the next one on.
    rests: Vec<Subtree>,
    solutions: VecDeque<Vec<u32>>,
    solutions_found: usize,
    exact_steps: u64,
    walk_steps: u64,
    /// The memory of the subtrees that wait.
    kept_bytes: usize,
    cover_memory: Memory,
    memory: Memory,
}

impl Rounds {
    pub async fn new(puzzle: &Puzzle, search: &Search, random: Random) -> Result<Self, NoRoom> {
        let mut cover_memory = search.memory();
        cover_memory.add(Cover::most_bytes(puzzle.n, puzzle.open_rows(), puzzle.regions.is_some())).await?;
        let cover = Cover::new(puzzle, Some(random)).await;
        let pending = if matching::exists(&cover).await { vec![Subtree::whole()] } else { Vec::new() };
        Ok(Self {
            cover: Arc::new(cover),
            level: puzzle.level,
            method: puzzle.method,
            kept_bytes: pending.iter().map(Subtree::bytes).sum(),
            pending,
            walks: VecDeque::new(),
            tasks: VecDeque::new(),
            results: VecDeque::new(),
            rests: Vec::new(),
            solutions: VecDeque::new(),
            solutions_found: 0,
            exact_steps: 0,
            walk_steps: 0,
            cover_memory,
            memory: search.memory(),
        })
    }

    pub fn cover(&self) -> &Cover {
        &self.cover
    }

    /// Gives the next solution if one is at hand, and otherwise takes one more task's result.
    pub async fn advance(
        &mut self,
        search: &Search,
        streams: &mut Streams,
        progress: &Latest<Progress>,
    ) -> Result<Outcome, NoRoom> {
        if let Some(queens) = self.solutions.pop_front() {
            return Ok(Outcome::Queens(queens));
        }
        if self.results.is_empty() && self.tasks.is_empty() {
            self.pending.extend(self.rests.drain(..).rev());
            // To have tried every way to fill some of the lines proves something only if there was none.
            if self.pending.is_empty() && (self.cover.is_whole || self.solutions_found == 0) {
                return Ok(Outcome::Exhausted);
            }
            self.plan(streams).await?;
        }
        if self.results.is_empty() {
            self.run(search).await?;
        }
        let done = self.results.pop_front().expect("a round has a task");
        progress.update(|progress| {
            progress.steps += done.steps;
            progress.fraction += if self.cover.is_whole { done.share.max(0.0) } else { 0.0 };
        });
        *if done.walk.is_some() { &mut self.walk_steps } else { &mut self.exact_steps } += done.steps;
        self.kept_bytes += done.rest.iter().map(Subtree::bytes).sum::<usize>();
        self.rests.extend(done.rest);
        self.walks.extend(done.walk);
        self.solutions_found += done.solutions.len();
        self.solutions.extend(done.solutions);
        Ok(Outcome::Nothing)
    }

    /// Chooses the next round's tasks.
    async fn plan(&mut self, streams: &mut Streams) -> Result<(), NoRoom> {
        let size = ((self.exact_steps + self.walk_steps) / TASK_STEPS / 2).clamp(1, MOST_SUBTREES);
        let subtrees_that_fit = 1 + MOST_KEPT_BYTES / exact::Search::most_rest_bytes(&self.cover);
        let subtrees = match self.method {
            Method::Walk => 0,
            _ if self.kept_bytes > MOST_KEPT_BYTES => self.pending.len().min(1),
            _ => self.pending.len().min(size as usize).min(subtrees_that_fit),
        };
        let walk_allowance = match self.cover.rows {
            ..=EXACT_ROWS => self.exact_steps / 32,
            _ => self.exact_steps + TASK_STEPS,
        };
        let walks = match self.method {
            _ if subtrees == 0 => size,
            Method::Exact => 0,
            _ => walk_allowance.saturating_sub(self.walk_steps) / TASK_STEPS,
        };
        // A large cover's walks are large too.
        let walks = walks.min(MOST_WALKS).min(1 + (MOST_KEPT_BYTES / Walk::bytes(&self.cover)) as u64);
        for _ in 0..walks {
            let walk = match self.walks.pop_front() {
                Some(walk) => walk,
                None => {
                    self.cover_memory.add(Walk::bytes(&self.cover)).await?;
                    Box::new(Walk::new(&self.cover, streams.next()))
                }
            };
            self.tasks.push_back(Task::Walk(walk));
        }
        // A caller who wants one solution should not wait for more.
        let most_solutions = (self.solutions_found + 1).min(1 + MOST_QUEENS / self.cover.lines.max(1));
        for subtree in self.pending.drain(self.pending.len() - subtrees..).rev() {
            self.kept_bytes -= subtree.bytes();
            self.tasks.push_back(Task::Exact(subtree, most_solutions));
        }
        Ok(())
    }

    /// Runs enough of the round's tasks to keep the threads busy.
    async fn run(&mut self, search: &Search) -> Result<(), NoRoom> {
        let threads = search.threads();
        let count = self.tasks.len().min(if threads == 1 { 1 } else { 32 * threads });
        // Each thread takes one task after another, so only so many hold a table at once.
        let threads = threads.min(count);
        let result_bytes = exact::Search::most_rest_bytes(&self.cover) + 8 * (MOST_QUEENS + self.cover.lines);
        let running_bytes = threads * exact::Search::most_bytes(&self.cover);
        self.memory.grow_to(2 * self.kept_bytes + running_bytes + count * result_bytes).await?;

        let tasks: VecDeque<_> = self.tasks.drain(..count).enumerate().collect();
        let tasks = Arc::new(Mutex::new(tasks));
        let workers = (0..threads).map(|_| {
            let tasks = tasks.clone();
            let cover = self.cover.clone();
            let level = self.level;
            async move {
                let next = || tasks.lock().expect("no task runs under the lock").pop_front();
                let mut exact = exact::Search::new(&cover, level);
                let mut results = Vec::new();
                while let Some((index, task)) = next() {
                    results.push((index, task.run(&cover, &mut exact)));
                    pause().await;
                }
                results
            }
        });
        let mut results: Vec<_> = search.run(workers.collect::<Vec<_>>()).await.into_iter().flatten().collect();
        results.sort_unstable_by_key(|&(index, _)| index);
        self.results.extend(results.into_iter().map(|(_, done)| done));
        Ok(())
    }
}

impl Task {
    fn run(self, cover: &Cover, exact: &mut exact::Search) -> Done {
        match self {
            Self::Walk(mut walk) => {
                let solutions = walk.advance(cover, (TASK_STEPS * GROUPS_PER_STEP) as usize).into_iter().collect();
                Done { solutions, steps: TASK_STEPS, walk: Some(walk), ..Done::default() }
            }
            Self::Exact(subtree, most_solutions) => {
                let share = subtree.share;
                exact.start(subtree);
                let mut steps_left = TASK_STEPS;
                let mut solutions = Vec::new();
                while solutions.len() < most_solutions
                    && let Event::Solution(queens) = exact.advance(&mut steps_left, None)
                {
                    solutions.push(queens);
                }
                let share = share - exact.share_left();
                Done { solutions, steps: TASK_STEPS - steps_left, share, rest: exact.take_rest(), ..Done::default() }
            }
        }
    }
}
