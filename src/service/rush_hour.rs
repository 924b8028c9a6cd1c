//! The Rush Hour methods of `SlidingService`.

use arrow_array::{StringArray, UInt32Array};

use super::{
    Context, Encoded, Error, Source, Streaming, Unary,
    arrow::Column,
    error::{InField, at_most},
    list,
};
use crate::{
    api::{self, Encoding},
    engine::MIB,
    rush_hour::{self, Board, Catalogue, MAX_SIDE, Move, OutOfMemory, Puzzle},
};

const MAX_BOARD_BYTES: usize = 4096;
/// A search that outgrows one of these starts again with the next. Nearly every board fits the first, and the largest
/// searches known take less than half of the last.
const SEARCH_BYTES: [usize; 3] = [3 * MIB, 24 * MIB, 96 * MIB];

impl Unary for api::SolveRushHourRequest {
    type Response = api::SolveRushHourResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        at_most("board", self.board.len(), MAX_BOARD_BYTES, "bytes")?;
        let board: Board = self.board.parse().in_field("board")?;
        let mut reserved = 0;
        for bytes in SEARCH_BYTES {
            context.reserve(bytes - reserved).await?;
            reserved = bytes;
            if let Ok(response) = solve(&board, self.with_positions, bytes).await {
                return Ok(response);
            }
        }
        Err(Error::invalid("board", format_args!("its search needs more than {} MiB", reserved / MIB)))
    }
}

async fn solve(board: &Board, with_positions: bool, bytes: usize) -> Result<api::SolveRushHourResponse, OutOfMemory> {
    let positions = with_positions.then(|| board.positions_within(bytes)).transpose()?;
    let moves = board.solve_within(bytes).await?;
    let encode = |Move { label, distance, path }| api::RushHourMove {
        label,
        distance,
        path: path.into_iter().map(Into::into).collect(),
    };
    Ok(api::SolveRushHourResponse {
        solvable: moves.is_some(),
        length: moves.as_ref().map(|moves| moves.len() as u32),
        moves: moves.into_iter().flatten().map(encode).collect(),
        positions,
    })
}

impl Streaming for api::ListRushHourRequest {
    type Response = api::ListRushHourResponse;

    fn memory(&self) -> usize {
        0
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let catalogue = catalogue(&self)?;
        if self.options.as_ref().is_some_and(|options| options.sample.is_some()) {
            let reason =
                "the catalogue has no samples; its order is shuffled, so a limit or a shard gives a mix of puzzles";
            return Err(Error::invalid("options.sample", reason));
        }
        let mut options = list::Options::new(self.options, "list rush hour", catalogue.identity())?;
        let job = catalogue.divisible_list();
        let width = catalogue.record_bytes();
        // Both other encodings add a few bytes to each record.
        let most_bytes = width + 8;
        match options.encoding {
            Encoding::Packed => options.list_all(context, job, width, move |records| packed(&records, width)).await,
            Encoding::Arrow => {
                let encode = options.arrow(move |records: Vec<u8>| columns(&records, width));
                options.list_all(context, job, most_bytes, encode).await
            }
            _ => options.list_all(context, job, most_bytes, move |records| readable(&records, width, most_bytes)).await,
        }
    }
}

fn catalogue(request: &api::ListRushHourRequest) -> Result<Catalogue, Error> {
    let catalogue = Catalogue::new(request.side.unwrap_or(MAX_SIDE), request.walls).map_err(|error| match error {
        rush_hour::Error::Walls(_) => Error::invalid("walls", error),
        _ => Error::invalid("side", error),
    })?;
    let least = request.min_moves.unwrap_or(0);
    let most = request.max_moves.unwrap_or(u32::MAX);
    if least > most {
        return Err(Error::invalid("min_moves", format_args!("{least} is more than the maximum, {most}")));
    }
    Ok(catalogue.with_moves(least..=most))
}

fn packed(records: &[u8], width: usize) -> Encoded<api::ListRushHourResponse> {
    let records = || records.chunks_exact(width).map(Puzzle::split);
    Encoded::unencoded(api::ListRushHourResponse {
        packed_moves: records().map(|(moves, ..)| moves).collect(),
        packed_boards: records().flat_map(|(_, board, _)| board).copied().collect(),
        packed_positions: records().flat_map(|(.., positions)| positions).collect(),
        ..Default::default()
    })
}

fn columns(records: &[u8], width: usize) -> Vec<Column> {
    let puzzles = Vec::from_iter(records.chunks_exact(width).map(Puzzle::from_record));
    vec![
        Column::of_bytes("moves", puzzles.iter().map(|puzzle| puzzle.moves as u8)),
        Column::new("board", StringArray::from_iter_values(puzzles.iter().map(Puzzle::text))),
        Column::new("positions", UInt32Array::from_iter_values(puzzles.iter().map(|puzzle| puzzle.positions))),
    ]
}

fn readable(records: &[u8], width: usize, most_bytes: usize) -> Encoded<api::ListRushHourResponse> {
    Encoded::records(records.chunks_exact(width).map(Puzzle::from_record), most_bytes, |record, puzzle| {
        *record = api::RushHourPuzzle { moves: puzzle.moves, board: puzzle.text().into(), positions: puzzle.positions };
    })
}
