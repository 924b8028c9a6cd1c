//! Any of the big lists, read in either encoding.

use futures_util::{StreamExt, TryStreamExt, stream::BoxStream};
use puzzled::api::{self, Encoding, ListEnd, ListOptions, ListProgress, Shard};
use tonic::Status;

use crate::{
    client::Client,
    klotski::{code, pack_info},
};

#[derive(Clone, Debug)]
pub enum List {
    Combinations(api::ListCombinationsRequest),
    Solutions(api::ListSolutionsRequest),
    Cases(api::ListCasesRequest),
    RushHour(api::ListRushHourRequest),
}

/// One or more responses, with the records in packed form whatever form they came in.
#[derive(Default)]
pub struct Part {
    pub records: Vec<u8>,
    pub progress: ListProgress,
}

impl Part {
    fn new(is_packed: bool, packed: &[u8], readable: impl Iterator<Item = u8>, progress: Option<ListProgress>) -> Self {
        let readable: Vec<_> = readable.collect();
        assert!(if is_packed { readable.is_empty() } else { packed.is_empty() }, "records in the wrong encoding");
        Self { records: [packed, &readable].concat(), progress: progress.unwrap() }
    }
}

impl List {
    /// The bytes of a record. A case's are its code, then its info and length if they are asked for.
    pub fn width(&self) -> usize {
        match self {
            Self::Combinations(request) => request.pieces.len(),
            Self::Solutions(request) => request.n as usize,
            Self::Cases(request) => 8 + 8 * usize::from(request.with_info) + usize::from(request.with_length),
            Self::RushHour(request) => 5 + request.side.unwrap_or(6).pow(2) as usize,
        }
    }

    pub async fn open(
        &self,
        client: &Client,
        options: ListOptions,
    ) -> Result<BoxStream<'static, Result<Part, Status>>, Status> {
        let is_packed = options.encoding() == Encoding::Packed;
        let options = Some(options);
        Ok(match self.clone() {
            Self::Combinations(request) => {
                let side = request.side.unwrap_or(8);
                let part = move |page: api::ListCombinationsResponse| {
                    let squares = page.combinations.iter().flat_map(|combination| &combination.destinations);
                    let readable = squares.map(|square| (square.row * side + square.column) as u8);
                    Part::new(is_packed, &page.packed_combinations, readable, page.progress)
                };
                client.send(api::ListCombinationsRequest { options, ..request }).await?.map_ok(part).boxed()
            }
            Self::Solutions(request) => {
                let part = move |page: api::ListSolutionsResponse| {
                    let columns = page.solutions.iter().flat_map(|solution| &solution.columns);
                    Part::new(is_packed, &page.packed_solutions, columns.map(|&column| column as u8), page.progress)
                };
                client.send(api::ListSolutionsRequest { options, ..request }).await?.map_ok(part).boxed()
            }
            Self::RushHour(request) => {
                let cells = self.width() - 5;
                let part = move |page| part_of_puzzles(page, is_packed, cells);
                client.send(api::ListRushHourRequest { options, ..request }).await?.map_ok(part).boxed()
            }
            Self::Cases(request) => {
                let with_length = request.with_length;
                let part = move |page| part_of_cases(page, is_packed, with_length);
                client.send(api::ListCasesRequest { options, ..request }).await?.map_ok(part).boxed()
            }
        })
    }

    pub async fn parts(&self, client: &Client, options: ListOptions) -> Vec<Part> {
        let parts: Vec<Part> = self.open(client, options).await.unwrap().try_collect().await.unwrap();
        let mut bytes = 0;
        for (index, Part { records, progress }) in parts.iter().enumerate() {
            bytes += records.len();
            assert_eq!(progress.records as usize * self.width(), bytes, "{self:?}");
            assert_eq!(progress.end() == ListEnd::Unspecified, index + 1 < parts.len(), "{self:?}");
        }
        parts
    }

    pub async fn read(&self, client: &Client, options: ListOptions) -> Part {
        let join = |all: Part, next: Part| Part { records: [all.records, next.records].concat(), ..next };
        self.parts(client, options).await.into_iter().reduce(join).unwrap()
    }
}

fn part_of_cases(page: api::ListCasesResponse, is_packed: bool, with_length: bool) -> Part {
    let mut infos = page.packed_infos.chunks(8);
    let mut lengths = page.packed_lengths.chunks(1);
    let mut packed = Vec::new();
    for code in page.packed_codes.chunks(8) {
        packed.extend([Some(code), infos.next(), lengths.next()].into_iter().flatten().flatten());
    }
    assert_eq!((infos.next(), lengths.next()), (None, None));
    let readable = page.cases.iter().flat_map(|case| {
        let info = (!case.info.is_empty()).then(|| pack_info(&case.info));
        let length = case.length.or(with_length.then_some(255)).map(|length| length as u8);
        code(&case.common_code).to_le_bytes().into_iter().chain(info.into_iter().flatten()).chain(length)
    });
    Part::new(is_packed, &packed, readable, page.progress)
}

fn part_of_puzzles(page: api::ListRushHourResponse, is_packed: bool, cells: usize) -> Part {
    let columns =
        page.packed_moves.chunks(1).zip(page.packed_boards.chunks(cells)).zip(page.packed_positions.chunks(4));
    let packed = Vec::from_iter(columns.flat_map(|((moves, board), positions)| [moves, board, positions].concat()));
    let readable = page.puzzles.iter().flat_map(|puzzle| {
        [&[puzzle.moves as u8][..], puzzle.board.as_bytes(), &puzzle.positions.to_le_bytes()].concat()
    });
    Part::new(is_packed, &packed, readable, page.progress)
}

pub fn options(shard: Option<Shard>, token: &str, limit: Option<u64>) -> ListOptions {
    ListOptions { shard, resume_token: token.into(), limit, encoding: Encoding::Packed.into(), ..Default::default() }
}
