//! `Solve` and `Explore`.

use std::time::Duration;

use super::{case, metric, pack, pack_codes, tables, text, write_over};
use crate::{
    api::{self, solve_request},
    digits::hex_digits,
    engine::MIB,
    klotski::{
        BlockMove, CommonCode, Exploration, Extent, Goal, Metric, Reached, Shape, Solution, TableKey, search_far,
        search_near,
    },
    service::{Context, Encoded, Error, Source, Streaming, Unary, error::InField, list},
    work::TableKey as _,
};

/// The most that a search by hashing holds.
const NEAR_SEARCH_BYTES: usize = MIB / 2;
/// An answer leaves within this time. A build that began sooner would compete with it.
const ANSWER_TIME: Duration = Duration::from_millis(2);

/// The most that a search of the start's whole family holds. It is like building the table of distances, but it
/// keeps two bytes for each slot.
fn far_search_bytes(start: CommonCode) -> usize {
    let table = TableKey::Distances(start.family(), Metric::Moves);
    2 * table.bytes() + table.scratch_bytes()
}

/// All three ways give the same answer, so the choice is only about time.
async fn solve(
    context: &mut Context,
    start: CommonCode,
    metric: Metric,
    goal: Goal,
    with_nearest: bool,
) -> Result<Option<Solution>, Error> {
    let is_standard = goal == Goal::STANDARD;
    let table = TableKey::Distances(start.family(), metric);
    // A table takes many times as long as one search, and then makes all later ones quick.
    let is_one_of_many = context.batch_len.is_some_and(|items| items > 1);
    if !(is_standard && (is_one_of_many || context.call.engine.tables.ready(table).is_some())) {
        context.reserve(NEAR_SEARCH_BYTES).await?;
        if let Ok(solution) = search_near(start, metric, goal, with_nearest).await {
            if is_standard {
                context.call.engine.preload(vec![table], ANSWER_TIME);
            }
            return Ok(solution);
        }
    }
    if !is_standard {
        context.reserve(far_search_bytes(start)).await?;
        return Ok(search_far(start, metric, goal, with_nearest).await);
    }
    Ok(tables(context, [table]).await?.distances(start.family(), metric).solve(start, metric, with_nearest).await)
}

fn block_move(BlockMove { shape, source, target }: BlockMove) -> api::BlockMove {
    let shape = match shape {
        Shape::Horizontal => api::BlockShape::Horizontal,
        Shape::Vertical => api::BlockShape::Vertical,
        Shape::Single => api::BlockShape::Single,
        Shape::Big => api::BlockShape::Big,
    };
    api::BlockMove { shape: shape.into(), source: Some(source.into()), target: Some(target.into()) }
}

impl Unary for api::SolveRequest {
    type Response = api::SolveResponse;

    fn memory(&self) -> usize {
        if self.with_nearest_goals { 4 * MIB } else { MIB / 32 }
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let start = case(context, self.start.as_ref(), "start").await?;
        let metric = metric(self.metric)?;
        let goal = match &self.target {
            None => Goal::STANDARD,
            Some(solve_request::Target::GoalCell(cell)) => Goal::cell(*cell).in_field("goal_cell")?,
            Some(solve_request::Target::GoalCase(goal)) => Goal::case(case(context, Some(goal), "goal_case").await?),
        };
        let Some(solution) = solve(context, start, metric, goal, self.with_nearest_goals).await? else {
            return Ok(api::SolveResponse::default());
        };
        Ok(api::SolveResponse {
            solvable: true,
            length: Some(solution.moves().len() as u32),
            moves: solution.moves().map(block_move).collect(),
            cases: solution.cases().map(text).collect(),
            nearest_goals: solution.nearest_goals.iter().copied().map(text).collect(),
        })
    }
}

impl Streaming for api::ExploreRequest {
    type Response = api::ExploreResponse;

    fn memory(&self) -> usize {
        NEAR_SEARCH_BYTES
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let Self { max_depth, furthest_only, with_edges, limit, .. } = self;
        let start = case(context, self.start.as_ref(), "start").await?;
        let metric = metric(self.metric)?;
        let options = list::Options::unsharded(list::is_packed(self.encoding, "encoding")?, limit);

        // The codes take 8 bytes each, and no group has a million.
        let codes_bytes = 8 * TableKey::Distances(start.family(), metric).bytes().min(1_000_000);
        context.reserve(far_search_bytes(start) + codes_bytes).await?;
        let enough_cases = limit.map(|limit| limit.saturating_add(1));
        let job =
            Exploration::search(start, metric, Extent { max_depth, enough_cases, furthest_only, with_edges }).await;

        let edges = if with_edges { Exploration::MOST_EDGES } else { 0 };
        match options.packed {
            true => options.list(context, job, 10 + 16 * edges, packed).await,
            false => options.list(context, job, 18 + 11 * edges, readable).await,
        }
    }
}

fn packed(reached: Reached) -> Encoded<api::ExploreResponse> {
    Encoded::unencoded(api::ExploreResponse {
        packed_codes: pack_codes(&reached.codes),
        packed_distances: pack(&reached.distances, |distance| distance.to_le_bytes()),
        packed_edges: pack_codes(reached.edges.as_flattened()),
        ..Default::default()
    })
}

fn readable(reached: Reached) -> Encoded<api::ExploreResponse> {
    let mut edges = reached.edges.chunk_by(|a, b| a[0] == b[0]).peekable();
    let cases = reached.codes.iter().zip(&reached.distances);
    Encoded::records(cases, 18, |record: &mut api::ReachedCase, (&code, &distance)| {
        let own_edges = edges.next_if(|edges| edges[0][0] == code).unwrap_or_default();
        write_over(&mut record.common_code, &hex_digits(code.value()));
        record.distance = distance.into();
        record.neighbors.clear();
        record.neighbors.extend(own_edges.iter().map(|edge| text(edge[1])));
    })
}
