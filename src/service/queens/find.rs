//! `FindSolutions` and `FindFewSolutions`.

use std::sync::{Arc, Mutex, MutexGuard};

use super::{Given, MAX_BATCH_STEPS, given};
use crate::{
    api::{self, ListEnd, ListProgress},
    engine::{Call, PoolHost, Sink},
    queens::{FindError, Finder, MAX_REGION_SIDE, MAX_SOLVE_SIDE, Progress, Puzzle},
    service::{
        Context, Encoded, Error, Source, Streaming, Unary,
        search::{out_of_memory, with_reports},
        source, squares,
    },
    work::Latest,
};

/// The most columns of a piece, and of a whole answer of `FindFewSolutions`. They take up to 256 KiB.
const MAX_COLUMNS: usize = 1 << 16;
/// What a solution takes in a response besides its columns, in the room of as many columns.
const SOLUTION_COLUMNS: usize = 32;
/// A response is there four times: gathered, waiting for the reader, encoded and on its way.
const COLUMN_BYTES: usize = 4 * size_of::<u32>();

impl Given<'_> {
    /// The side, or the most that it can be.
    fn most_n(&self) -> usize {
        if self.regions.is_empty() { self.n.min(MAX_SOLVE_SIDE) as usize } else { MAX_REGION_SIDE as usize }
    }

    /// The memory of the puzzle and the responses. The search takes its own as it goes.
    fn find_memory(&self, limit: Option<u64>) -> usize {
        let ruled_out = if self.placed.is_empty() { 0 } else { self.regions.len().min(self.most_n().pow(2)) };
        let puzzle = Puzzle::bytes(self.most_n(), self.placed.len() + self.forbidden.len() + ruled_out);
        let solutions = limit.unwrap_or(1).min(MAX_COLUMNS as u64) as usize;
        let columns = solutions * (self.most_n() + SOLUTION_COLUMNS);
        self.memory() + puzzle + COLUMN_BYTES * columns.min(2 * MAX_COLUMNS)
    }

    fn puzzle(&self) -> Result<Puzzle, Error> {
        let placed = squares(self.placed);
        let forbidden = squares(self.forbidden);
        Ok(match self.regions()? {
            Some(regions) => Puzzle::with_regions(regions, &placed, &forbidden)?,
            None => Puzzle::new(self.n, &placed, &forbidden)?,
        })
    }
}

fn checked_limit(limit: Option<u64>) -> Result<u64, Error> {
    Some(limit.unwrap_or(1)).filter(|&limit| limit > 0).ok_or_else(|| Error::invalid("limit", "it must be at least 1"))
}

fn no_room(host: &PoolHost, progress: &Latest<Progress>) -> Error {
    out_of_memory(host, format_args!("it has taken {} steps", progress.get().steps))
}

impl Unary for api::FindFewSolutionsRequest {
    type Response = api::FindFewSolutionsResponse;

    fn memory(&self) -> usize {
        given!(self).find_memory(self.limit)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let given = given!(self);
        let limit = checked_limit(self.limit)?;
        let puzzle = given.puzzle()?;
        let n = puzzle.n();
        if limit > (MAX_COLUMNS / n) as u64 {
            let reason =
                format!("one answer holds up to {MAX_COLUMNS} columns, which {limit} solutions of side {n} exceed");
            return Err(Error::invalid(if limit == 1 { "n" } else { "limit" }, reason + "; call FindSolutions"));
        }
        context.limit_in_batch("n", n, MAX_REGION_SIDE as usize, "rows", "FindSolutions")?;
        let most_steps = if context.batch_len.is_some() { MAX_BATCH_STEPS } else { u64::MAX };
        let host = PoolHost::new(context.call.clone());
        let finder = Finder::new(puzzle, self.seed, host.search());
        let progress = finder.progress.clone();
        let found = finder.collect(limit, most_steps).await.map_err(|error| match error {
            FindError::OutOfMemory => no_room(&host, &progress),
            FindError::OutOfSteps => given.too_long_for_batch("FindSolutions"),
        })?;
        let solutions = found.solutions.into_iter().map(|columns| api::Solution { columns }).collect();
        Ok(api::FindFewSolutionsResponse { solutions, exhausted: found.is_all })
    }
}

impl Streaming for api::FindSolutionsRequest {
    type Response = api::FindSolutionsResponse;

    fn memory(&self) -> usize {
        given!(self).find_memory(self.limit)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let limit = checked_limit(self.limit)?;
        let call = context.call.clone();
        let host = PoolHost::new(call.clone());
        let finder = Box::new(Finder::new(given!(self).puzzle()?, self.seed, host.search()));
        let outbox = Arc::new(Outbox { progress: finder.progress.clone(), limit, waiting: Mutex::default() });
        Ok(source(move |sink| send(call, host, finder, outbox, sink)))
    }
}

async fn send(
    call: Call,
    host: Arc<PoolHost>,
    mut finder: Box<Finder>,
    outbox: Arc<Outbox>,
    sink: Sink<Encoded<api::FindSolutionsResponse>>,
) -> Result<(), Error> {
    loop {
        let gathering = outbox.clone();
        let work = async move { (gathering.gather(&mut finder).await, finder) };
        let outcome;
        (outcome, finder) = with_reports(&call, &sink, work, || outbox.take(ListEnd::Unspecified)).await?;
        let end = match outcome {
            Ok(Gathered::Long(columns)) => {
                for first_row in (0..columns.len()).step_by(MAX_COLUMNS) {
                    if first_row > 0 {
                        sink.send(Encoded::unencoded(outbox.take(ListEnd::Unspecified))).await?;
                    }
                    let end = columns.len().min(first_row + MAX_COLUMNS);
                    outbox.waiting().push(first_row, columns[first_row..end].to_vec(), end == columns.len());
                }
                outbox.end()
            }
            Ok(Gathered::Enough) => outbox.end(),
            Ok(Gathered::All) => ListEnd::Exhausted,
            Err(_) => {
                // What it has found is still the caller's.
                sink.send(Encoded::unencoded(outbox.take(ListEnd::Unspecified))).await?;
                return Err(no_room(&host, &outbox.progress));
            }
        };
        sink.send(Encoded::unencoded(outbox.take(end))).await?;
        if end != ListEnd::Unspecified {
            return Ok(());
        }
    }
}

/// The solutions that are found and not yet sent. Short ones share a response, and none waits past the next report.
struct Outbox {
    progress: Latest<Progress>,
    limit: u64,
    waiting: Mutex<Waiting>,
}

#[derive(Default)]
struct Waiting {
    pieces: Vec<api::SolutionPiece>,
    /// The whole solutions so far, sent or not.
    solutions: u64,
}

impl Waiting {
    fn push(&mut self, first_row: usize, columns: Vec<u32>, last: bool) {
        self.pieces.push(api::SolutionPiece { solution: self.solutions, first_row: first_row as u32, columns, last });
        self.solutions += u64::from(last);
    }
}

enum Gathered {
    /// A response is full, or the limit is reached.
    Enough,
    /// This solution needs several responses.
    Long(Vec<u32>),
    /// There are no more.
    All,
}

impl Outbox {
    fn waiting(&self) -> MutexGuard<'_, Waiting> {
        self.waiting.lock().expect("nothing panics while it holds the outbox")
    }

    /// Runs on the pool.
    async fn gather(&self, finder: &mut Finder) -> Result<Gathered, FindError> {
        loop {
            let Some(columns) = finder.next(u64::MAX).await? else { return Ok(Gathered::All) };
            let n = columns.len();
            if n > MAX_COLUMNS {
                return Ok(Gathered::Long(columns));
            }
            let mut waiting = self.waiting();
            waiting.push(0, columns, true);
            if waiting.solutions == self.limit || waiting.pieces.len() * (n + SOLUTION_COLUMNS) >= MAX_COLUMNS {
                return Ok(Gathered::Enough);
            }
        }
    }

    fn end(&self) -> ListEnd {
        if self.waiting().solutions == self.limit { ListEnd::LimitReached } else { ListEnd::Unspecified }
    }

    fn take(&self, end: ListEnd) -> api::FindSolutionsResponse {
        let Progress { steps, fraction } = self.progress.get();
        let fraction = if end == ListEnd::Exhausted { 1.0 } else { fraction.min(1.0) };
        let mut waiting = self.waiting();
        let progress = ListProgress { records: waiting.solutions, fraction, end: end.into(), ..Default::default() };
        api::FindSolutionsResponse { pieces: std::mem::take(&mut waiting.pieces), progress: Some(progress), steps }
    }
}
