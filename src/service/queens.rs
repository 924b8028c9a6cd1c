//! `QueensService`.

use super::{Context, Encoded, Error, Source, Streaming, Unary, arrow::Column, count, list, squares};
use crate::{
    Shard,
    api::{self, Encoding, count_solutions_response, track_solution_count_response},
    engine::Fingerprint,
    queens::{self, Board, COUNT_PLAN, MAX_COUNT_SIDE, check_side},
};

/// A count of this many takes some milliseconds.
const MAX_BATCH_OPEN_ROWS: usize = 14;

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

fn board(n: u32, placed: &[api::Square], forbidden: &[api::Square], unique: bool) -> Result<Board, Error> {
    match (unique, placed, forbidden) {
        (false, ..) => Ok(Board::new(n, &squares(placed), &squares(forbidden))?),
        (true, [], []) => Ok(Board::unique(n)?),
        (true, ..) => {
            Err(Error::invalid("unique", "only a board without placed queens and forbidden squares has the symmetries"))
        }
    }
}

/// The squares are copied once.
fn memory(placed: &[api::Square], forbidden: &[api::Square]) -> usize {
    size_of_val(placed) + size_of_val(forbidden)
}

/// A count allows a smaller side than a list, so that limit is checked first, for the error to name it.
fn board_to_count(n: u32, placed: &[api::Square], forbidden: &[api::Square], unique: bool) -> Result<Board, Error> {
    check_side(n, MAX_COUNT_SIDE)?;
    board(n, placed, forbidden, unique)
}

fn count_fingerprint(board: &Board, shard: Shard) -> Fingerprint {
    Fingerprint::new("count queens", board.identity(), COUNT_PLAN, shard)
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
        memory(&self.placed, &self.forbidden)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        use count_solutions_response::Sum;
        let board = board_to_count(self.n, &self.placed, &self.forbidden, self.unique)?;
        let open_rows = board.n() - self.placed.len();
        let instead = "CountSolutions or TrackSolutionCount";
        context.limit_in_batch("n", open_rows, MAX_BATCH_OPEN_ROWS, "rows without a placed queen", instead)?;
        let options = count::Options::new(self.options)?;
        let shard = options.shard;
        let (sum, plan) =
            options.answer(context, board.divisible_count(shard)?, || count_fingerprint(&board, shard)).await?;
        let sum = count_or_eighths(sum, self.unique, shard, Sum::Count, Sum::Eighths);
        Ok(api::CountSolutionsResponse { sum, plan })
    }
}

impl Streaming for api::TrackSolutionCountRequest {
    type Response = api::TrackSolutionCountResponse;

    fn memory(&self) -> usize {
        memory(&self.placed, &self.forbidden)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        use track_solution_count_response::Sum;
        let board = board_to_count(self.n, &self.placed, &self.forbidden, self.unique)?;
        let options = count::Options::new(self.options)?;
        let shard = options.shard;
        let response = move |sum, progress| api::TrackSolutionCountResponse {
            sum: count_or_eighths(sum, self.unique, shard, Sum::Count, Sum::Eighths),
            progress: Some(progress),
        };
        options.track(context, board.divisible_count(shard)?, count_fingerprint(&board, shard), response).await
    }
}

impl Streaming for api::ListSolutionsRequest {
    type Response = api::ListSolutionsResponse;

    fn memory(&self) -> usize {
        memory(&self.placed, &self.forbidden)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let board = board(self.n, &self.placed, &self.forbidden, self.unique)?;
        let mut options = list::Options::new(self.options, "list queens", board.identity())?;
        let n = board.n();
        let job = board.divisible_list();
        match options.encoding {
            Encoding::Packed => options.list(context, job, n, packed).await,
            Encoding::Arrow => {
                let encode = options.arrow(move |records: Vec<u8>| columns(&records, n));
                options.list(context, job, n + n.div_ceil(8), encode).await
            }
            _ => options.list(context, job, readable_bytes(n), move |records| readable(&records, n)).await,
        }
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
