//! `Solve` and `Explore`.

use prost::Message;

use super::{case, metric, pack, pack_codes, text};
use crate::{
    api::{self, solve_request},
    engine::MIB,
    klotski::{
        BlockMove, CommonCode, Exploration, Extent, Goal, Metric, Reached, Shape, Solution, TableKey, search_far,
        search_near,
    },
    service::{Context, Encoded, Fault, Question, Records, SWEEP_BYTES, Source, fault::InField, list},
};

/// All three ways give the same answer, so the choice is only about time.
async fn solve(
    context: &Context,
    start: CommonCode,
    metric: Metric,
    goal: Goal,
    with_nearest: bool,
) -> Result<Option<Solution>, Fault> {
    let (family, is_standard) = (start.family(), goal == Goal::STANDARD);
    let table = TableKey::Distances(family, metric);
    let uses_table = is_standard && (context.take_if_built(table) || context.expects_tables());
    if !uses_table && let Ok(solution) = search_near(start, metric, goal, with_nearest).await {
        if is_standard {
            context.build_later(table);
        }
        return Ok(solution);
    }
    if !is_standard {
        let (_permit, _memory) = (context.wait_to_sweep().await, context.call.reserve(SWEEP_BYTES)?);
        return Ok(search_far(start, metric, goal, with_nearest).await);
    }
    context.need(table).await?;
    Ok(context.tables.distances(family, metric).solve(start, metric, with_nearest).await)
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

impl Question for api::SolveRequest {
    type Answer = api::SolveResponse;

    fn memory(&self) -> usize {
        self.encoded_len().max(if self.with_nearest_goals { 4 * MIB } else { MIB / 16 })
    }

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        let (start, metric) = (case(context, self.start.as_ref(), "start").await?, metric(self.metric)?);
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

pub(super) async fn explore(
    request: api::ExploreRequest,
    context: Context,
) -> Result<impl Source<Response = api::ExploreResponse>, Fault> {
    let api::ExploreRequest { max_depth, furthest_only, with_edges, limit, .. } = request;
    let (start, metric) = (case(&context, request.start.as_ref(), "start").await?, metric(request.metric)?);
    let edges = if with_edges { Exploration::MOST_EDGES } else { 0 };
    let (word, record_bytes): (fn(_) -> _, _) = match list::is_packed(request.encoding, "encoding")? {
        true => (packed, 10 + 16 * edges),
        false => (readable, 18 + 11 * edges),
    };

    let memory = context.call.reserve(SWEEP_BYTES)?;
    let exploration = Exploration::search(
        start,
        metric,
        Extent { max_depth, enough_cases: limit.map(|limit| limit.saturating_add(1)), furthest_only, with_edges },
    )
    .await;
    let mut list = list::List::whole(list::Worded(exploration, word), record_bytes, limit);
    list.memory = Some(memory);
    Ok(list)
}

fn packed(reached: Reached) -> Encoded<api::ExploreResponse> {
    Encoded::as_it_is(api::ExploreResponse {
        packed_codes: pack_codes(&reached.codes),
        packed_distances: pack(&reached.distances, |distance| distance.to_le_bytes()),
        packed_edges: pack_codes(reached.edges.as_flattened()),
        ..Default::default()
    })
}

fn readable(reached: Reached) -> Encoded<api::ExploreResponse> {
    let mut edges = reached.edges.chunk_by(|a, b| a[0] == b[0]).peekable();
    let cases = reached.codes.iter().zip(&reached.distances).map(|(&code, &distance)| api::ReachedCase {
        common_code: text(code),
        distance: distance.into(),
        neighbors: edges
            .next_if(|edges| edges[0][0] == code)
            .unwrap_or_default()
            .iter()
            .map(|edge| text(edge[1]))
            .collect(),
    });
    let mut page = Records::new();
    cases.for_each(|case| page.push(&case));
    page.into_response()
}
