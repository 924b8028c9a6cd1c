//! Requests of known weight.

use puzzled::api;

use super::wire::Call;

pub const CLASSIC: &str = "1A9BF0C00";

pub fn options(encoding: api::Encoding, limit: Option<u64>) -> Option<api::ListOptions> {
    Some(api::ListOptions { encoding: encoding.into(), limit, ..Default::default() })
}

pub fn cases(encoding: api::Encoding, limit: Option<u64>) -> api::ListCasesRequest {
    api::ListCasesRequest { options: options(encoding, limit), ..Default::default() }
}

pub fn case(code: &str) -> api::Case {
    api::Case { notation: Some(api::case::Notation::CommonCode(code.into())) }
}

/// Queens that get in each other's way.
pub fn pieces(count: u32) -> Vec<api::Piece> {
    let queen = |index| api::Piece { kind: api::PieceKind::Queen.into(), row: index * 3 % 8, column: index * 5 % 7 };
    (0..count).map(queen).collect()
}

pub fn list_cases(encoding: api::Encoding, limit: Option<u64>) -> Call {
    Call::new("KlotskiService/ListCases", cases(encoding, limit))
}

pub fn list_solutions(n: u32, encoding: api::Encoding, limit: Option<u64>) -> Call {
    let request = api::ListSolutionsRequest { n, options: options(encoding, limit), ..Default::default() };
    Call::new("QueensService/ListSolutions", request)
}

/// Without a limit it is endless, and as fast as any reader.
pub fn list_combinations(encoding: api::Encoding, limit: Option<u64>) -> Call {
    let request =
        api::ListCombinationsRequest { pieces: pieces(10), side: Some(16), options: options(encoding, limit) };
    Call::new("MovesService/ListCombinations", request)
}

/// The three lists that shard and resume, each of hundreds of megabytes or more.
pub fn big_lists(encoding: api::Encoding) -> [Call; 3] {
    [list_cases(encoding, None), list_combinations(encoding, None), list_solutions(16, encoding, None)]
}

pub fn count_solutions(n: u32) -> Call {
    Call::new("QueensService/CountSolutions", api::CountSolutionsRequest { n, ..Default::default() })
}

pub fn track_solutions(n: u32) -> Call {
    Call::new("QueensService/TrackSolutionCount", api::TrackSolutionCountRequest { n, ..Default::default() })
}

/// A long count that reserves 48 MiB.
pub fn count_of_48_mib() -> Call {
    let options = Some(api::CountOptions { shard: Some(api::Shard { index: 0, count: 2 }), ..Default::default() });
    Call::new(
        "QueensService/TrackSolutionCount",
        api::TrackSolutionCountRequest { n: 22, options, ..Default::default() },
    )
}

/// An endless count that needs next to no memory, since it goes row by row.
pub fn small_endless_count() -> Call {
    let forbidden = vec![api::Square::default()];
    Call::new(
        "QueensService/TrackSolutionCount",
        api::TrackSolutionCountRequest { n: 27, forbidden, ..Default::default() },
    )
}

/// A request of 2 MiB with an answer of 2 MiB.
pub fn convert_many() -> Call {
    let codes = u64::from_str_radix(CLASSIC, 16).unwrap().to_le_bytes().repeat(1 << 18);
    let source = api::Notation::CommonCode.into();
    let target = api::Notation::RawCode.into();
    Call::new("KlotskiService/ConvertCases", api::ConvertCasesRequest { source, target, packed_cases: codes.into() })
}

/// A response of a gibibyte.
pub fn mark_largest_board() -> Call {
    let board = Some(api::ChessBoard { rows: 32_768, columns: 32_768, ..Default::default() });
    Call::new("SafeSquaresService/MarkBoard", api::MarkBoardRequest { board, ..Default::default() })
}

/// Every case of the largest group.
pub fn explore_largest_group(encoding: api::Encoding) -> Call {
    let start = Some(api::Case { notation: Some(api::case::Notation::Info("58-0x-0".into())) });
    let request = api::ExploreRequest { start, encoding: encoding.into(), with_edges: true, ..Default::default() };
    Call::new("KlotskiService/Explore", request)
}

/// Tiles with no solution, and more positions than any memory holds.
pub const LONG_AND_NARROW: &str = "1,2,3,4,5,6,7,8/9,10,11,12,13,15,14,0";

pub fn sliding(text: &str) -> Option<api::SlidingPuzzle> {
    Some(api::SlidingPuzzle { form: Some(api::sliding_puzzle::Form::Text(text.into())), ..Default::default() })
}

pub fn exploration(text: &str) -> Option<api::Exploration> {
    Some(api::Exploration { puzzle: sliding(text), ..Default::default() })
}

/// They end only for lack of memory.
pub fn endless_searches() -> [Call; 3] {
    let exploration = exploration(LONG_AND_NARROW);
    let list = api::ListPositionsRequest {
        exploration: exploration.clone(),
        limit: None,
        encoding: api::Encoding::Packed.into(),
    };
    [
        Call::new(
            "SlidingService/SolveSliding",
            api::SolveSlidingRequest { puzzle: sliding(LONG_AND_NARROW), metric: 0 },
        ),
        Call::new("SlidingService/TrackPositionCount", api::TrackPositionCountRequest { exploration }),
        Call::new("SlidingService/ListPositions", list),
    ]
}

/// One message of a batch that holds the same request many times.
pub fn batch(request: api::batch_item::Request, items: usize) -> Call {
    let item = api::BatchItem { id: String::new(), request: Some(request) };
    Call::new("BatchService/RunBatch", api::RunBatchRequest { items: vec![item; items] })
}

pub fn batch_of_counts(n: u32, items: usize) -> Call {
    batch(api::batch_item::Request::CountSolutions(api::CountSolutionsRequest { n, ..Default::default() }), items)
}

/// A call of each method that can run for longer than anyone waits.
pub fn endless() -> [Call; 8] {
    let pieces = pieces(10);
    let side = Some(16);
    let one = Some(api::ListOptions { sample: Some(1), ..Default::default() });
    let forbidden = vec![api::Square { row: 0, column: 1 }];
    [
        count_solutions(27),
        track_solutions(27),
        list_solutions(24, api::Encoding::Packed, None),
        Call::new(
            "QueensService/ListSolutions",
            api::ListSolutionsRequest { n: 30, options: one, ..Default::default() },
        ),
        Call::new(
            "MovesService/CountCombinations",
            api::CountCombinationsRequest { pieces: pieces.clone(), side, options: None },
        ),
        Call::new(
            "MovesService/TrackCombinationCount",
            api::TrackCombinationCountRequest { pieces, side, options: None },
        ),
        list_combinations(api::Encoding::Packed, None),
        batch(
            api::batch_item::Request::CountSolutions(api::CountSolutionsRequest {
                n: 14,
                forbidden,
                ..Default::default()
            }),
            16_384,
        ),
    ]
}
