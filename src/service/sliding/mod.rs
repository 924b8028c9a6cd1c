//! The methods of `SlidingService` that take any puzzle.

mod list;
mod puzzle;

use std::sync::Arc;

use prost::Message;

use self::puzzle::{Exploring, Solving};
use super::{
    Context, Encoded, Error, Source, Streaming, Unary,
    search::{out_of_memory, with_reports},
    source,
};
use crate::{
    api,
    engine::{MIB, PoolHost},
    sliding::{Exploration, OutOfMemory, Run},
};

/// A search of this many takes about a tenth of a second.
const MAX_BATCH_POSITIONS: u64 = 1_000_000;
/// What the largest puzzle takes while it is read, or as the tables of its classes.
const LARGEST_PUZZLE_BYTES: usize = 4 * MIB;

/// What a request's puzzle takes, going by the request's size.
fn puzzle_bytes(request: &impl Message) -> usize {
    (MIB / 16 + 4096 * request.encoded_len()).min(LARGEST_PUZZLE_BYTES)
}

/// A search on a call's threads and budget. Clones are the same search.
#[derive(Clone)]
struct Searcher {
    host: Arc<PoolHost>,
    run: Run,
}

impl Searcher {
    fn new(context: &Context) -> Self {
        let host = PoolHost::new(context.call.clone());
        let most_positions = if context.batch_len.is_some() { MAX_BATCH_POSITIONS } else { u64::MAX };
        Self { run: Run { most_positions, ..Run::new(host.search()) }, host }
    }

    fn progress(&self) -> Option<api::SlidingProgress> {
        let progress = self.run.progress.get();
        let memory_bytes = self.host.bytes() as u64;
        Some(api::SlidingProgress { depth: progress.depth, positions: progress.positions, memory_bytes })
    }

    /// `reached` says how deep it came, and `instead` is the method that has no limit on positions.
    fn error(&self, positions: u64, reached: String, field: &str, instead: &str) -> Error {
        if positions > self.run.most_positions {
            let limit = format!("a batch takes searches of up to {MAX_BATCH_POSITIONS} positions");
            return Error::invalid(field, format_args!("{limit}, but this has more; call {instead}"));
        }
        out_of_memory(&self.host, format_args!("{reached}, after {positions} positions"))
    }

    fn exploring_error(&self, OutOfMemory { depth, positions }: OutOfMemory) -> Error {
        let reached = format!("it had seen all up to distance {depth}");
        self.error(positions, reached, "exploration", "TrackPositionCount")
    }

    async fn solve(self, Solving { puzzle, metric }: Solving) -> Result<api::SolveSlidingResponse, Error> {
        let solution = puzzle.solution(metric, self.run.clone()).await.map_err(|OutOfMemory { depth, positions }| {
            let reached = format!("it had ruled out solutions of length {depth} or less");
            self.error(positions, reached, "puzzle", "TrackSlidingSolution")
        });
        let Some(moves) = solution? else { return Ok(api::SolveSlidingResponse::default()) };
        let moves = moves.into_iter().map(|moved| api::SlidingMove {
            label: puzzle.setup().blocks[moved.block].label.clone(),
            path: moved.path.into_iter().map(Into::into).collect(),
        });
        Ok(api::SolveSlidingResponse { solvable: true, length: Some(moves.len() as u32), moves: moves.collect() })
    }

    async fn explore(&self, Exploring { puzzle, metric, extent }: &Exploring) -> Result<Exploration, Error> {
        let exploration = Exploration::new(puzzle, *metric, *extent, self.run.clone()).await;
        exploration.map_err(|error| self.exploring_error(error))
    }

    async fn count(self, exploring: Exploring) -> Result<api::CountPositionsResponse, Error> {
        let counts = self.explore(&exploring).await?.counts().await.map_err(|error| self.exploring_error(error))?;
        let count = counts.iter().map(|(_, count)| count).sum();
        let distances = counts.into_iter().map(|(distance, count)| api::DistanceCount { distance, count }).collect();
        Ok(api::CountPositionsResponse { count, distances })
    }
}

/// Streams the progress of a search, and then its answer.
fn track<A: Send + 'static, R: Message + Default + 'static, F>(
    context: &Context,
    search: impl FnOnce(Searcher) -> F,
    response: fn(Option<api::SlidingProgress>, Option<A>) -> R,
) -> Source<R>
where
    F: Future<Output = Result<A, Error>> + Send + 'static,
{
    let call = context.call.clone();
    let searcher = Searcher::new(context);
    let search = search(searcher.clone());
    source(async move |sink| {
        let answer = with_reports(&call, &sink, search, || response(searcher.progress(), None)).await??;
        let mut last = Encoded::unencoded(response(searcher.progress(), Some(answer)));
        last.keep(call.account.reservation());
        Ok(sink.send(last).await?)
    })
}

impl Unary for api::SolveSlidingRequest {
    type Response = api::SolveSlidingResponse;

    fn memory(&self) -> usize {
        puzzle_bytes(self)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        // The search is boxed, so that the future of a batch stays small for its other items.
        Box::pin(Searcher::new(context).solve(Solving::new(self.puzzle, self.metric)?)).await
    }
}

impl Streaming for api::TrackSlidingSolutionRequest {
    type Response = api::TrackSlidingSolutionResponse;

    fn memory(&self) -> usize {
        puzzle_bytes(self)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let solving = Solving::new(self.puzzle, self.metric)?;
        let response = |progress, answer| api::TrackSlidingSolutionResponse { progress, answer };
        Ok(track(context, |searcher| searcher.solve(solving), response))
    }
}

impl Unary for api::CountPositionsRequest {
    type Response = api::CountPositionsResponse;

    fn memory(&self) -> usize {
        puzzle_bytes(self)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        Box::pin(Searcher::new(context).count(Exploring::new(self.exploration)?)).await
    }
}

impl Streaming for api::TrackPositionCountRequest {
    type Response = api::TrackPositionCountResponse;

    fn memory(&self) -> usize {
        puzzle_bytes(self)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let exploring = Exploring::new(self.exploration)?;
        let response = |progress, answer| api::TrackPositionCountResponse { progress, answer };
        Ok(track(context, |searcher| searcher.count(exploring), response))
    }
}
