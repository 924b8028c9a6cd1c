//! Perft and random games.

use arrow_array::{Int64Array, UInt8Array, UInt32Array};

use super::game::{GAME_BYTES, position};
use crate::{
    Shard,
    api::{self, Encoding},
    blokus::game::{GAMES_PLAN, PERFT_PLAN, Position, RandomGame, Variant},
    engine::Fingerprint,
    service::{
        Context, Encoded, Error, Source, Streaming, Unary,
        arrow::{Column, lists},
        count,
        error::InField,
        list,
    },
};

/// A count this deep takes up to a tenth of a second.
const MAX_BATCH_DEPTH: usize = 3;
/// So that an index fits a signed column.
const MAX_GAMES: u64 = 1 << 63;
/// The most that a game takes with its record: 84 pieces of five cells, and their numbers.
const READABLE_BYTES: usize = 2560;

fn identity(position: &Position) -> impl Iterator<Item = u32> {
    position.to_bytes().into_iter().map(u32::from)
}

fn perft_fingerprint(position: &Position, depth: u32, shard: Shard) -> Fingerprint {
    Fingerprint::new("blokus perft", identity(position).chain([depth]), PERFT_PLAN, shard)
}

impl Unary for api::CountSequencesRequest {
    type Response = api::CountSequencesResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn answer(self, context: &mut Context) -> Result<Self::Response, Error> {
        let position = position(self.game)?;
        let options = count::Options::new(self.options)?;
        let job = position.divisible_count(self.depth, options.shard).in_field("depth")?;
        context.limit_in_batch("depth", self.depth as usize, MAX_BATCH_DEPTH, "turns", "TrackSequenceCount")?;
        let fingerprint = || perft_fingerprint(&position, self.depth, options.shard);
        // Boxed, so that the future of a batch stays small for its other items.
        let (count, plan) = Box::pin(options.answer(context, job, fingerprint)).await?;
        Ok(api::CountSequencesResponse { count, plan })
    }
}

impl Streaming for api::TrackSequenceCountRequest {
    type Response = api::TrackSequenceCountResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let position = position(self.game)?;
        let options = count::Options::new(self.options)?;
        let job = position.divisible_count(self.depth, options.tracked_shard()).in_field("depth")?;
        let response = |count, progress| api::TrackSequenceCountResponse { count, progress: Some(progress) };
        options.track(context, job, perft_fingerprint(&position, self.depth, options.shard), response).await
    }
}

impl Streaming for api::ListGamesRequest {
    type Response = api::ListGamesResponse;

    fn memory(&self) -> usize {
        GAME_BYTES
    }

    async fn open(self, context: &mut Context) -> Result<Source<Self::Response>, Error> {
        let Self { game, seed, count, options } = self;
        let start = position(game)?;
        if count > MAX_GAMES {
            return Err(Error::invalid("count", format_args!("it is {count}, but must be at most {MAX_GAMES}")));
        }
        if options.as_ref().is_some_and(|options| options.sample.is_some() || options.seed != 0) {
            return Err(Error::invalid("options.sample", "the games are random already: set seed and count instead"));
        }
        let mut options =
            list::Options::new(options, &format!("blokus {GAMES_PLAN} {seed} {count}"), identity(&start))?;
        let job = start.random_games(seed, count);
        let variant = *start.variant();
        // A game is in memory before it is encoded too.
        let game_bytes = size_of::<RandomGame>();
        match options.encoding {
            Encoding::Packed => options.list_all(context, job, game_bytes, move |games| packed(&variant, &games)).await,
            Encoding::Arrow => {
                let encode = options.arrow(move |games: Vec<_>| columns(&variant, &games));
                options.list_all(context, job, game_bytes, encode).await
            }
            _ => options.list_all(context, job, READABLE_BYTES, move |games| readable(&start, &games)).await,
        }
    }
}

fn packed(variant: &Variant, games: &[RandomGame]) -> Encoded<api::ListGamesResponse> {
    let mut bytes = Vec::with_capacity(games.len() * RandomGame::packed_len(variant));
    games.iter().for_each(|game| game.pack(variant, &mut bytes));
    Encoded::unencoded(api::ListGamesResponse { packed_games: bytes.into(), ..Default::default() })
}

fn columns(variant: &Variant, games: &[RandomGame]) -> Vec<Column> {
    let lens = || games.iter().map(|game| game.moves().len());
    let moves = || games.iter().flat_map(RandomGame::moves);
    let score =
        |colour: usize| Column::of_bytes(format!("score_{colour}"), games.iter().map(|game| game.scores()[colour]));
    let columns = [
        Column::new("game", Int64Array::from_iter_values(games.iter().map(|game| game.index.cast_signed()))),
        Column::new(
            "moves",
            lists(lens(), UInt32Array::from_iter_values(moves().map(|(_, next)| variant.number(next)))),
        ),
        Column::new("colours", lists(lens(), UInt8Array::from_iter_values(moves().map(|(colour, _)| colour as u8)))),
    ];
    columns.into_iter().chain((0..variant.colours()).map(score)).collect()
}

fn readable(start: &Position, games: &[RandomGame]) -> Encoded<api::ListGamesResponse> {
    Encoded::records(games.iter(), READABLE_BYTES, |record, game| *record = api::RandomGame::new(start, game))
}
