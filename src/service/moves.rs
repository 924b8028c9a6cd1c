//! `MovesService`.

use prost::Message;
use tonic::Request;

use super::{
    Answer, Answers, Context, Encoded, Fault, Opened, Question, Worker, count, list, records::record,
    servers::moves_service_server::MovesService,
};
use crate::{
    Shard, Square,
    api::{self, wire::Wire},
    engine::Stamp,
    moves::{COUNT_PLAN, DEFAULT_SIDE, Error, Kind, Piece, Position},
    snippet::{Snippet, word_all},
};

fn position(pieces: &[api::Piece], side: Option<u32>) -> Result<Position, Fault> {
    let piece = |(index, piece): (usize, &api::Piece)| {
        let kind = match piece.kind() {
            api::PieceKind::Rook => Kind::Rook,
            api::PieceKind::Bishop => Kind::Bishop,
            api::PieceKind::Queen => Kind::Queen,
            api::PieceKind::Unspecified => {
                return Err(Fault::invalid(format_args!("pieces[{index}].kind"), "must be rook, bishop or queen"));
            }
        };
        Ok(Piece { kind, square: Square::new(piece.row, piece.column) })
    };
    Position::new(side.unwrap_or(DEFAULT_SIDE), pieces.iter().enumerate().map(piece).collect::<Result<_, _>>()?)
        .map_err(|error| match error {
            Error::Side(_) => Fault::invalid("side", error),
            Error::PieceCount(_) => Fault::invalid("pieces", error),
            Error::OffBoard { index, .. } | Error::SharedSquare { index, .. } => {
                Fault::invalid(format_args!("pieces[{index}]"), error)
            }
        })
}

fn identity(position: &Position) -> impl Iterator<Item = u32> {
    let pieces = position.pieces().iter().flat_map(|piece| [piece.kind as u32, piece.square.row, piece.square.column]);
    [position.side()].into_iter().chain(pieces)
}

fn count_stamp(position: &Position, shard: Shard) -> Stamp {
    Stamp::new("count combinations", identity(position), COUNT_PLAN, shard)
}

/// For each square, a combination of that alone. One after another, they are a combination of them all.
fn encoded_squares(side: u32) -> Vec<Snippet> {
    let alone =
        |square| api::Combination { destinations: vec![api::Square { row: square / side, column: square % side }] };
    (0..side * side).map(|square| Snippet::new(alone(square).encode_to_vec())).collect()
}

fn readable_bytes(pieces: usize) -> usize {
    2 + 6 * pieces
}

fn readable(records: &[u8], pieces: usize, squares: &[Snippet]) -> Vec<u8> {
    word_all(records.chunks_exact(pieces), records.len() / pieces * readable_bytes(pieces), |destinations, pen| {
        record(pen, |pen| destinations.iter().for_each(|&square| pen.put(&squares[usize::from(square)])));
    })
}

impl Question for api::CountCombinationsRequest {
    type Answer = api::CountCombinationsResponse;

    async fn answer(&self, context: &Context) -> Result<Self::Answer, Fault> {
        let (position, options) = (position(&self.pieces, self.side)?, count::Options::new(&self.options)?);
        let (count, plan) = options
            .answer(context, position.divisible_count(options.shard), || count_stamp(&position, options.shard))
            .await?;
        Ok(api::CountCombinationsResponse { count, plan })
    }
}

#[tonic::async_trait]
impl MovesService for Worker {
    type TrackCombinationCountStream = Answers<api::TrackCombinationCountResponse>;
    type ListCombinationsStream = Answers<api::ListCombinationsResponse>;

    async fn count_combinations(
        &self,
        request: Request<api::CountCombinationsRequest>,
    ) -> Answer<api::CountCombinationsResponse> {
        self.ask(request).await
    }

    async fn track_combination_count(
        &self,
        request: Request<api::TrackCombinationCountRequest>,
    ) -> Opened<Self::TrackCombinationCountStream> {
        self.open(request, |request, context| async move {
            let (position, options) =
                (position(&request.pieces, request.side)?, count::Options::new(&request.options)?);
            let word = |count, progress| api::TrackCombinationCountResponse { count, progress: Some(progress) };
            options.track(
                &context,
                position.divisible_count(options.shard),
                count_stamp(&position, options.shard),
                word,
            )
        })
        .await
    }

    async fn list_combinations(
        &self,
        request: Request<api::ListCombinationsRequest>,
    ) -> Opened<Self::ListCombinationsStream> {
        self.open(request, |request, _| async move {
            let position = position(&request.pieces, request.side)?;
            let options = list::Options::new(request.options, "list combinations", identity(&position))?;
            let pieces = position.pieces().len();
            let squares = (!options.packed).then(|| encoded_squares(position.side()));
            let record_bytes = if options.packed { pieces } else { readable_bytes(pieces) };
            let word = move |records: Vec<u8>| match &squares {
                Some(squares) => Encoded::from_wire(Wire(readable(&records, pieces, squares))),
                None => Encoded::as_it_is(api::ListCombinationsResponse {
                    packed_combinations: records.into(),
                    ..Default::default()
                }),
            };
            options.list(list::Worded(position.divisible_list(), word), record_bytes)
        })
        .await
    }
}
