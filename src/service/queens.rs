//! `QueensService`.

use tonic::Request;

use super::{
    Answer, Answers, Context, Encoded, Fault, Opened, Question, Worker, count, list,
    records::{field, record},
    servers::queens_service_server::QueensService,
    squares,
};
use crate::{
    Shard,
    api::{self, count_solutions_response, track_solution_count_response, wire::Wire},
    engine::Stamp,
    queens::{Board, COUNT_PLAN, Error, MAX_COUNT_SIDE, check_side},
    snippet::word_all,
};

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let field = match error {
            Error::Side { .. } => "n",
            Error::ForbiddenOffBoard { .. } => "forbidden",
            Error::ShardOfUnique(_) => "unique",
            Error::QueenOffBoard { .. } | Error::SharedSquare(_) | Error::Attack(..) | Error::OnForbidden(_) => {
                "placed"
            }
        };
        Self::invalid(field, error)
    }
}

fn board(n: u32, placed: &[api::Square], forbidden: &[api::Square], unique: bool) -> Result<Board, Fault> {
    match (unique, placed, forbidden) {
        (false, ..) => Ok(Board::new(n, &squares(placed), &squares(forbidden))?),
        (true, [], []) => Ok(Board::unique(n)?),
        (true, ..) => {
            Err(Fault::invalid("unique", "only a board without placed queens and forbidden squares has the symmetries"))
        }
    }
}

/// Its error gives the limit of a count, which is below that of a board.
fn board_to_count(n: u32, placed: &[api::Square], forbidden: &[api::Square], unique: bool) -> Result<Board, Fault> {
    check_side(n, MAX_COUNT_SIDE)?;
    board(n, placed, forbidden, unique)
}

fn count_stamp(board: &Board, shard: Shard) -> Stamp {
    Stamp::new("count queens", board.identity(), COUNT_PLAN, shard)
}

/// Words a sum as a count, or as eighths where it is a shard's part of a unique count.
fn word_sum<T>(sum: u64, unique: bool, shard: Shard, count: fn(u64) -> T, eighths: fn(u64) -> T) -> Option<T> {
    Some(match (unique, shard) {
        (false, _) => count(sum),
        (true, Shard::WHOLE) => count(sum / 8),
        (true, _) => eighths(sum),
    })
}

fn readable_bytes(n: usize) -> usize {
    4 + n
}

/// Each as a [`api::Solution`]. A column is under 128, so its varint is its byte.
fn readable(records: &[u8], n: usize) -> Vec<u8> {
    word_all(records.chunks_exact(n), records.len() / n * readable_bytes(n), |columns, pen| {
        record(pen, |pen| field(pen, 1, |pen| pen.put_bytes(columns)));
    })
}

impl Question for api::CountSolutionsRequest {
    type Answer = api::CountSolutionsResponse;

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        use count_solutions_response::Sum;
        let (board, options) =
            (board_to_count(self.n, &self.placed, &self.forbidden, self.unique)?, count::Options::new(&self.options)?);
        let (sum, plan) = options
            .answer(context, board.divisible_count(options.shard)?, || count_stamp(&board, options.shard))
            .await?;
        Ok(api::CountSolutionsResponse {
            sum: word_sum(sum, self.unique, options.shard, Sum::Count, Sum::Eighths),
            plan,
        })
    }
}

#[tonic::async_trait]
impl QueensService for Worker {
    type TrackSolutionCountStream = Answers<api::TrackSolutionCountResponse>;
    type ListSolutionsStream = Answers<api::ListSolutionsResponse>;

    async fn count_solutions(
        &self,
        request: Request<api::CountSolutionsRequest>,
    ) -> Answer<api::CountSolutionsResponse> {
        self.ask(request).await
    }

    async fn track_solution_count(
        &self,
        request: Request<api::TrackSolutionCountRequest>,
    ) -> Opened<Self::TrackSolutionCountStream> {
        use track_solution_count_response::Sum;
        self.open(request, |request, context| async move {
            let api::TrackSolutionCountRequest { n, placed, forbidden, unique, options } = request;
            let (board, options) = (board_to_count(n, &placed, &forbidden, unique)?, count::Options::new(&options)?);
            let shard = options.shard;
            options.track(&context, board.divisible_count(shard)?, count_stamp(&board, shard), move |sum, progress| {
                api::TrackSolutionCountResponse {
                    sum: word_sum(sum, unique, shard, Sum::Count, Sum::Eighths),
                    progress: Some(progress),
                }
            })
        })
        .await
    }

    async fn list_solutions(&self, request: Request<api::ListSolutionsRequest>) -> Opened<Self::ListSolutionsStream> {
        self.open(request, |request, _| async move {
            let board = board(request.n, &request.placed, &request.forbidden, request.unique)?;
            let options = list::Options::new(request.options, "list queens", board.identity())?;
            let (n, packed) = (board.n(), options.packed);
            let word = move |records: Vec<u8>| match packed {
                true => Encoded::as_it_is(api::ListSolutionsResponse {
                    packed_solutions: records.into(),
                    ..Default::default()
                }),
                false => Encoded::from_wire(Wire(readable(&records, n))),
            };
            let record_bytes = if packed { n } else { readable_bytes(n) };
            options.list(list::Worded(board.divisible_list(), word), record_bytes)
        })
        .await
    }
}
