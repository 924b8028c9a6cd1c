//! `MovesService`.

use super::{Context, Encoded, Error, Source, Streaming, Unary, arrow::Column, count, list};
use crate::{
    Shard, Square,
    api::{self, Encoding},
    engine::Fingerprint,
    moves::{self, COUNT_PLAN, DEFAULT_SIDE, Kind, Piece, Position},
};

/// A count of this many takes some milliseconds.
const MAX_BATCH_PIECES: usize = 6;

fn position(pieces: &[api::Piece], side: Option<u32>) -> Result<Position, Error> {
    let piece = |(index, piece): (usize, &api::Piece)| {
        let kind = match piece.kind() {
            api::PieceKind::Rook => Kind::Rook,
            api::PieceKind::Bishop => Kind::Bishop,
            api::PieceKind::Queen => Kind::Queen,
            api::PieceKind::Unspecified => {
                return Err(Error::invalid(format_args!("pieces[{index}].kind"), "must be rook, bishop or queen"));
            }
        };
        Ok(Piece { kind, square: Square::new(piece.row, piece.column) })
    };
    let pieces = pieces.iter().enumerate().map(piece).collect::<Result<_, _>>()?;
    Position::new(side.unwrap_or(DEFAULT_SIDE), pieces).map_err(|error| match error {
        moves::Error::Side(_) => Error::invalid("side", error),
        moves::Error::PieceCount(_) => Error::invalid("pieces", error),
        moves::Error::OffBoard { index, .. } | moves::Error::SharedSquare { index, .. } => {
            Error::invalid(format_args!("pieces[{index}]"), error)
        }
    })
}

fn memory(pieces: &[api::Piece]) -> usize {
    2 * size_of_val(pieces)
}

fn identity(position: &Position) -> impl Iterator<Item = u32> {
    let pieces = position.pieces().iter().flat_map(|piece| [piece.kind as u32, piece.square.row, piece.square.column]);
    [position.side()].into_iter().chain(pieces)
}

fn count_fingerprint(position: &Position, shard: Shard) -> Fingerprint {
    Fingerprint::new("count combinations", identity(position), COUNT_PLAN, shard)
}

impl Unary for api::CountCombinationsRequest {
    type Response = api::CountCombinationsResponse;

    fn memory(&self) -> usize {
        memory(&self.pieces)
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let position = position(&self.pieces, self.side)?;
        let instead = "CountCombinations or TrackCombinationCount";
        context.limit_in_batch("pieces", self.pieces.len(), MAX_BATCH_PIECES, "pieces", instead)?;
        let options = count::Options::new(self.options)?;
        let fingerprint = || count_fingerprint(&position, options.shard);
        let (count, plan) = options.answer(context, position.divisible_count(options.shard), fingerprint).await?;
        Ok(api::CountCombinationsResponse { count, plan })
    }
}

impl Streaming for api::TrackCombinationCountRequest {
    type Response = api::TrackCombinationCountResponse;

    fn memory(&self) -> usize {
        memory(&self.pieces)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let position = position(&self.pieces, self.side)?;
        let options = count::Options::new(self.options)?;
        let fingerprint = count_fingerprint(&position, options.shard);
        let response = |count, progress| api::TrackCombinationCountResponse { count, progress: Some(progress) };
        options.track(context, position.divisible_count(options.tracked_shard()), fingerprint, response).await
    }
}

impl Streaming for api::ListCombinationsRequest {
    type Response = api::ListCombinationsResponse;

    fn memory(&self) -> usize {
        memory(&self.pieces)
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let position = position(&self.pieces, self.side)?;
        let mut options = list::Options::new(self.options, "list combinations", identity(&position))?;
        let pieces = position.pieces().len();
        let side = position.side();
        let squares: Vec<_> = (0..side * side).map(|at| api::Square { row: at / side, column: at % side }).collect();
        let job = position.divisible_list();
        match options.encoding {
            Encoding::Packed => options.list(context, job, pieces, packed).await,
            Encoding::Arrow => {
                let encode = options.arrow(move |records: Vec<u8>| columns(&records, pieces, &squares));
                options.list(context, job, 2 * pieces + pieces.div_ceil(4), encode).await
            }
            _ => {
                options
                    .list(context, job, readable_bytes(pieces), move |records| readable(&records, pieces, &squares))
                    .await
            }
        }
    }
}

fn packed(records: Vec<u8>) -> Encoded<api::ListCombinationsResponse> {
    Encoded::unencoded(api::ListCombinationsResponse { packed_combinations: records.into(), ..Default::default() })
}

fn columns(records: &[u8], pieces: usize, squares: &[api::Square]) -> Vec<Column> {
    let of_piece = |piece: usize| {
        let destinations = records.chunks_exact(pieces).map(|record| squares[usize::from(record[piece])]);
        [
            Column::of_bytes(format!("row_{piece}"), destinations.clone().map(|square| square.row as u8)),
            Column::of_bytes(format!("column_{piece}"), destinations.map(|square| square.column as u8)),
        ]
    };
    (0..pieces).flat_map(of_piece).collect()
}

fn readable_bytes(pieces: usize) -> usize {
    2 + 6 * pieces
}

fn readable(records: &[u8], pieces: usize, squares: &[api::Square]) -> Encoded<api::ListCombinationsResponse> {
    Encoded::records(records.chunks_exact(pieces), readable_bytes(pieces), |record: &mut api::Combination, packed| {
        record.destinations.clear();
        record.destinations.extend(packed.iter().map(|&square| squares[usize::from(square)]));
    })
}
