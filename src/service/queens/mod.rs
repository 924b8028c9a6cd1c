//! `QueensService`.

mod find;

use super::{Context, Encoded, Error, Source, Streaming, Unary, arrow::Column, count, error::InField, list, squares};
use crate::{
    Shard,
    api::{self, Encoding, count_solutions_response, track_solution_count_response},
    engine::Fingerprint,
    queens::{self, Board, MAX_COUNT_SIDE, Plan, REGION_COUNT_PLAN, RegionBoard, Regions, check_side},
    work::Drawable,
};

/// A count of this many takes some milliseconds.
const MAX_BATCH_OPEN_ROWS: usize = 14;
/// The size of a board does not tell how long its search takes. This many steps take about a tenth of a second.
const MAX_BATCH_STEPS: u64 = 1_000_000;

impl From<queens::Error> for Error {
    fn from(error: queens::Error) -> Self {
        let field = match error {
            queens::Error::Side { .. } => "n",
            queens::Error::ForbiddenOffBoard { .. } => "forbidden",
            queens::Error::ShardOfUnique(_) => "unique",
            _ => "placed",
        };
        Self::invalid(field, error)
    }
}

/// The fields in which every request gives its board.
struct Given<'a> {
    n: u32,
    placed: &'a [api::Square],
    forbidden: &'a [api::Square],
    regions: &'a str,
}

macro_rules! given {
    ($request:expr) => {
        Given { n: $request.n, placed: &$request.placed, forbidden: &$request.forbidden, regions: &$request.regions }
    };
}
use given;

impl Given<'_> {
    /// The squares are copied once.
    fn memory(&self) -> usize {
        let regions = if self.regions.is_empty() { 0 } else { Regions::reading_bytes(self.regions.len()) };
        size_of_val(self.placed) + size_of_val(self.forbidden) + regions
    }

    fn regions(&self) -> Result<Option<Regions>, Error> {
        if self.regions.is_empty() {
            return Ok(None);
        }
        let regions: Regions = self.regions.parse().in_field("regions")?;
        if self.n != 0 && self.n != regions.side() {
            return Err(Error::invalid(
                "n",
                format_args!("it is {}, but the regions have {} rows", self.n, regions.side()),
            ));
        }
        Ok(Some(regions))
    }

    /// The board, if it has regions. Its memory is reserved.
    async fn region_board(&self, unique: bool, context: &mut Context) -> Result<Option<RegionBoard>, Error> {
        let Some(regions) = self.regions()? else { return Ok(None) };
        if unique {
            return Err(Error::invalid("unique", "only a board without regions has the symmetries"));
        }
        let side = regions.side();
        let limit = queens::MAX_LIST_SIDE;
        if side > limit {
            return Err(Error::invalid(
                "regions",
                format_args!("they have {side} rows, but a count or a list takes up to {limit}"),
            ));
        }
        context.reserve(RegionBoard::bytes(side as usize) + 2 * size_of_val(self.forbidden)).await?;
        Ok(Some(RegionBoard::new(regions, &squares(self.placed), &squares(self.forbidden))?))
    }

    fn board(&self, unique: bool) -> Result<Board, Error> {
        match (unique, self.placed, self.forbidden) {
            (false, ..) => Ok(Board::new(self.n, &squares(self.placed), &squares(self.forbidden))?),
            (true, [], []) => Ok(Board::unique(self.n)?),
            (true, ..) => Err(Error::invalid(
                "unique",
                "only a board without placed queens and forbidden squares has the symmetries",
            )),
        }
    }

    /// A count allows a smaller side than a list, so that limit is checked first, for the error to name it.
    fn board_to_count(&self, unique: bool) -> Result<Board, Error> {
        check_side(self.n, MAX_COUNT_SIDE)?;
        self.board(unique)
    }

    fn too_long_for_batch(&self, instead: &str) -> Error {
        let field = if self.regions.is_empty() { "n" } else { "regions" };
        let reason =
            format!("a batch takes up to {MAX_BATCH_STEPS} steps of search, but this needs more; call {instead}");
        Error::invalid(field, reason)
    }
}

fn count_fingerprint(board: &Board, plan: Plan, shard: Shard) -> Fingerprint {
    Fingerprint::new("count queens", board.identity(), plan.name(), shard)
}

fn choose_plan(board: &Board, options: &count::Options) -> Plan {
    options.choose(Plan::all(board, options.names_shard), |plan| count_fingerprint(board, plan, options.shard))
}

fn region_count_fingerprint(board: &RegionBoard, shard: Shard) -> Fingerprint {
    Fingerprint::new("count queens with regions", board.identity(), REGION_COUNT_PLAN, shard)
}

/// A sum as a count, or as eighths where it is a shard's part of a unique count.
fn count_or_eighths<T>(sum: u64, unique: bool, shard: Shard, count: fn(u64) -> T, eighths: fn(u64) -> T) -> Option<T> {
    Some(match (unique, shard) {
        (false, _) => count(sum),
        (true, Shard::WHOLE) => count(sum / 8),
        (true, _) => eighths(sum),
    })
}

impl Unary for api::CountSolutionsRequest {
    type Response = api::CountSolutionsResponse;

    fn memory(&self) -> usize {
        given!(self).memory()
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        use count_solutions_response::Sum;
        let given = given!(self);
        let instead = "CountSolutions or TrackSolutionCount";
        if let Some(board) = given.region_board(self.unique, context).await? {
            let is_plain = self.options.as_ref().is_none_or(|options| *options == Default::default());
            let options = count::Options::new(self.options)?;
            if context.batch_len.is_some() {
                context.reserve(board.search_bytes()).await?;
                let count =
                    board.count_within(MAX_BATCH_STEPS).await.ok_or_else(|| given.too_long_for_batch(instead))?;
                if is_plain {
                    return Ok(api::CountSolutionsResponse { sum: Some(Sum::Count(count)), plan: String::new() });
                }
            }
            let fingerprint = || region_count_fingerprint(&board, options.shard);
            let (sum, plan) = options.answer(context, board.divisible_count(options.shard), fingerprint).await?;
            return Ok(api::CountSolutionsResponse { sum: Some(Sum::Count(sum)), plan });
        }
        let board = given.board_to_count(self.unique)?;
        let open_rows = board.n() - self.placed.len();
        context.limit_in_batch("n", open_rows, MAX_BATCH_OPEN_ROWS, "rows without a placed queen", instead)?;
        let options = count::Options::new(self.options)?;
        let shard = options.shard;
        let plan = choose_plan(&board, &options);
        let fingerprint = || count_fingerprint(&board, plan, shard);
        let (sum, plan) = options.answer(context, board.planned_count(plan, shard)?, fingerprint).await?;
        let sum = count_or_eighths(sum, self.unique, shard, Sum::Count, Sum::Eighths);
        Ok(api::CountSolutionsResponse { sum, plan })
    }
}

impl Streaming for api::TrackSolutionCountRequest {
    type Response = api::TrackSolutionCountResponse;

    fn memory(&self) -> usize {
        given!(self).memory()
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        use track_solution_count_response::Sum;
        let given = given!(self);
        let options = count::Options::new(self.options)?;
        let shard = options.shard;
        let response = move |sum, progress| api::TrackSolutionCountResponse {
            sum: count_or_eighths(sum, self.unique, shard, Sum::Count, Sum::Eighths),
            progress: Some(progress),
        };
        if let Some(board) = given.region_board(self.unique, context).await? {
            let fingerprint = region_count_fingerprint(&board, shard);
            return options.track(context, board.divisible_count(options.tracked_shard()), fingerprint, response).await;
        }
        let board = given.board_to_count(self.unique)?;
        let plan = choose_plan(&board, &options);
        let job = board.planned_count(plan, options.tracked_shard())?;
        options.track(context, job, count_fingerprint(&board, plan, shard), response).await
    }
}

impl Streaming for api::ListSolutionsRequest {
    type Response = api::ListSolutionsResponse;

    fn memory(&self) -> usize {
        given!(self).memory()
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let given = given!(self);
        if let Some(board) = given.region_board(self.unique, context).await? {
            let options = list::Options::new(self.options, "list queens with regions", board.identity())?;
            return list(context, options, board.divisible_list(), board.n()).await;
        }
        let board = given.board(self.unique)?;
        let options = list::Options::new(self.options, "list queens", board.identity())?;
        list(context, options, board.divisible_list(), board.n()).await
    }
}

async fn list(
    context: &mut Context,
    mut options: list::Options,
    job: impl Drawable<Output = Vec<u8>>,
    n: usize,
) -> Result<Source<api::ListSolutionsResponse>, Error> {
    match options.encoding {
        Encoding::Packed => options.list(context, job, n, packed).await,
        Encoding::Arrow => {
            let encode = options.arrow(move |records: Vec<u8>| columns(&records, n));
            options.list(context, job, n + n.div_ceil(8), encode).await
        }
        _ => options.list(context, job, readable_bytes(n), move |records| readable(&records, n)).await,
    }
}

fn packed(records: Vec<u8>) -> Encoded<api::ListSolutionsResponse> {
    Encoded::unencoded(api::ListSolutionsResponse { packed_solutions: records.into(), ..Default::default() })
}

fn columns(records: &[u8], n: usize) -> Vec<Column> {
    let column = |row| Column::of_bytes(format!("row_{row}"), records.chunks_exact(n).map(|record| record[row]));
    (0..n).map(column).collect()
}

fn readable_bytes(n: usize) -> usize {
    4 + n
}

fn readable(records: &[u8], n: usize) -> Encoded<api::ListSolutionsResponse> {
    Encoded::records(records.chunks_exact(n), readable_bytes(n), |record: &mut api::Solution, packed| {
        record.columns.clear();
        record.columns.extend(packed.iter().map(|&column| u32::from(column)));
    })
}
