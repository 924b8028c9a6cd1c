//! `Solve`, `Hint` and `Explore`.

use std::time::Duration;

use super::{case, columns, layout, pack, pack_codes, text, write_over};
use crate::{
    api::{self, Encoding, hint_request, solve_request},
    digits::hex_digits,
    engine::MIB,
    klotski::{
        CommonCode, Exploration, Extent, Goal, LabelledMove, MAX_LABEL_BYTES, Metric, Reached, ShortestPaths, TableKey,
        typed,
    },
    service::{Context, Encoded, Error, Source, Streaming, Unary, error::InField, list, metric},
    work::TableKey as _,
};

/// The most that a search by hashing holds.
const NEAR_SEARCH_BYTES: usize = MIB / 2;
/// What a move of an answer takes, before and after it is encoded.
const MOVE_BYTES: usize = 256 + 2 * MAX_LABEL_BYTES;
/// More than the steps between any two cases.
const MOST_MOVES: usize = 512;
/// How long a table that is built for later calls waits, so that it does not slow this call's answer.
const ANSWER_TIME: Duration = Duration::from_millis(2);

/// The most that a search of the start's whole family holds. It is like building the table of distances, but it
/// keeps two bytes for each slot.
fn far_search_bytes(start: CommonCode) -> usize {
    let table = TableKey::Distances(start.family(), Metric::Moves);
    2 * table.bytes() + table.scratch_bytes()
}

/// Chooses the quickest of a table of distances, a search near the start, and a search of its whole family.
/// All three give the same answer.
async fn shortest_paths(
    context: &mut Context,
    start: CommonCode,
    metric: Metric,
    goal: Goal,
) -> Result<ShortestPaths, Error> {
    let is_standard = goal == Goal::STANDARD;
    let table = TableKey::Distances(start.family(), metric);
    // A table takes many times as long as one search, and then makes all later ones quick.
    let is_one_of_many = context.batch_len.is_some_and(|items| items > 1);
    if !(is_standard && (is_one_of_many || context.call.engine.tables.ready(table).is_some())) {
        context.reserve(NEAR_SEARCH_BYTES).await?;
        if let Ok(paths) = ShortestPaths::search_near(start, metric, goal) {
            if is_standard {
                context.call.engine.preload(vec![table], ANSWER_TIME);
            }
            return Ok(paths);
        }
    }
    if !is_standard {
        context.reserve(far_search_bytes(start)).await?;
        return Ok(Box::pin(ShortestPaths::search_far(start, metric, goal)).await);
    }
    let (_, distances) = context.call.tables([table]).await?.pop().expect("one table was asked for");
    Ok(ShortestPaths::from_table(start, metric, typed(distances)))
}

async fn goal(context: &Context, target: Option<solve_request::Target>) -> Result<Goal, Error> {
    Ok(match target {
        None => Goal::STANDARD,
        Some(solve_request::Target::GoalCell(cell)) => Goal::cell(cell).in_field("goal_cell")?,
        Some(solve_request::Target::GoalCase(goal)) => Goal::case(case(context, Some(&goal), "goal_case").await?),
    })
}

fn block_move(LabelledMove { label, shape, path }: LabelledMove) -> api::BlockMove {
    api::BlockMove {
        shape: api::BlockShape::from(shape).into(),
        source: Some(path.source().into()),
        target: Some(path.target().into()),
        label: label.into(),
        path: path.cells().iter().map(|&cell| cell.into()).collect(),
    }
}

impl Unary for api::SolveRequest {
    type Response = api::SolveResponse;

    fn memory(&self) -> usize {
        MOST_MOVES * MOVE_BYTES + if self.with_nearest_goals { 4 * MIB } else { 0 }
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let start = layout(context, self.start.as_ref(), "start").await?;
        let metric = metric(self.metric, "metric")?;
        let goal = goal(context, self.target).await?;
        let paths = shortest_paths(context, start.case(), metric, goal).await?;
        let Some(solution) = paths.solution(self.with_nearest_goals).await else {
            return Ok(api::SolveResponse::default());
        };
        Ok(api::SolveResponse {
            solvable: true,
            length: Some(solution.moves().len() as u32),
            moves: solution.labelled_moves(&start).map(block_move).collect(),
            cases: solution.cases().map(text).collect(),
            nearest_goals: solution.nearest_goals.iter().copied().map(text).collect(),
        })
    }
}

impl Unary for api::HintRequest {
    type Response = api::HintResponse;

    fn memory(&self) -> usize {
        // The most moves are those of 8 singles that can each reach 8 empty cells, and of the 2×2.
        (8 * 8 + 11) * MOVE_BYTES
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let start = layout(context, self.start.as_ref(), "start").await?;
        let metric = metric(self.metric, "metric")?;
        let target = self.target.map(|target| match target {
            hint_request::Target::GoalCell(cell) => solve_request::Target::GoalCell(cell),
            hint_request::Target::GoalCase(case) => solve_request::Target::GoalCase(case),
        });
        let goal = goal(context, target).await?;
        let Some(hint) = shortest_paths(context, start.case(), metric, goal).await?.hint() else {
            return Ok(api::HintResponse::default());
        };
        let moves = hint.labelled_moves(&start).map(block_move).collect();
        Ok(api::HintResponse { solvable: true, length: Some(hint.length()), moves })
    }
}

impl Streaming for api::ExploreRequest {
    type Response = api::ExploreResponse;

    fn memory(&self) -> usize {
        // The search, and the codes that it has found.
        2 * NEAR_SEARCH_BYTES
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let Self { max_depth, furthest_only, with_edges, limit, .. } = self;
        let start = case(context, self.start.as_ref(), "start").await?;
        let metric = metric(self.metric, "metric")?;
        let mut options = list::Options::unsharded(Encoding::try_from(self.encoding).in_field("encoding")?, limit);

        let enough_cases = limit.map(|limit| limit.saturating_add(1));
        let extent = Extent { max_depth, enough_cases, furthest_only, with_edges };
        let job = match Exploration::search_near(start, metric, extent) {
            Some(job) => job,
            None => {
                // The codes take 8 bytes each, and no group has a million.
                let codes_bytes = 8 * TableKey::Distances(start.family(), metric).bytes().min(1_000_000);
                context.reserve(far_search_bytes(start) + codes_bytes).await?;
                Exploration::search_far(start, metric, extent).await
            }
        };

        let edges = if with_edges { Exploration::MOST_EDGES } else { 0 };
        match options.encoding {
            Encoding::Packed => options.list_all(context, job, 10 + 16 * edges, packed).await,
            Encoding::Arrow => {
                let encode = options.arrow(move |reached| columns::of_reached(reached, with_edges));
                options.list_all(context, job, 15 + 16 * edges, encode).await
            }
            _ => options.list_all(context, job, 18 + 11 * edges, readable).await,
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
    let cases = reached.codes.iter().zip(&reached.distances).zip(reached.edges_by_case());
    Encoded::records(cases, 18, |record: &mut api::ReachedCase, ((&code, &distance), edges)| {
        write_over(&mut record.common_code, &hex_digits(code.value()));
        record.distance = distance.into();
        record.neighbors.clear();
        record.neighbors.extend(edges.iter().map(|edge| text(edge[1])));
    })
}
