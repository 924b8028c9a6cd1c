//! The largest requests of every method: those that are answered, and those that take most to refuse.

use prost::Message;
use puzzled::api::{
    self,
    Encoding::{Packed, Readable},
    batch_item::Request,
    blokus_game::Start,
};

use super::{MIB, calls, wire::Call};

const FULL: usize = 4 * MIB - 1024;

fn squares(count: usize) -> Vec<api::Square> {
    (0..count as u32).map(|index| api::Square { row: index / 7 * 2, column: index % 7 * 4000 }).collect()
}

fn crowded_board(queens: Vec<api::Square>) -> Option<api::ChessBoard> {
    Some(api::ChessBoard { rows: 32_768, columns: 32_768, queens, ..Default::default() })
}

/// An empty message takes two bytes on the wire, and the most memory for its size.
fn empty<T: Clone + Default>() -> Vec<T> {
    vec![T::default(); FULL / 2]
}

fn info(text: &str) -> Option<api::Case> {
    Some(api::Case { notation: Some(api::case::Notation::Info(text.into())) })
}

fn block_list(blocks: Vec<api::CaseBlock>) -> Option<api::Case> {
    Some(api::Case { notation: Some(api::case::Notation::BlockList(api::BlockList { blocks })) })
}

/// A case with the longest solution, and the longest labels.
fn hardest_with_ids() -> Option<api::Case> {
    let block = |block: puzzled::klotski::Block| api::CaseBlock {
        id: "x".repeat(puzzled::klotski::MAX_LABEL_BYTES),
        shape: api::BlockShape::from(block.shape).into(),
        position: Some(block.corner.into()),
    };
    block_list("4FEA13400".parse::<puzzled::klotski::CommonCode>().unwrap().blocks().map(block).collect())
}

fn sliding_board(blocks: Vec<api::SlidingBlock>) -> Option<api::SlidingPuzzle> {
    let board = api::SlidingBoard { rows: 32, columns: 32, blocks, ..Default::default() };
    Some(api::SlidingPuzzle { form: Some(api::sliding_puzzle::Form::Board(board)), ..Default::default() })
}

/// The first steps on the largest board, with the most blocks, each of which is named in the goal.
fn near_the_most_blocks() -> Option<api::Exploration> {
    let block = |index: u32| {
        let square = api::Square { row: index / 16 * 2, column: index % 16 * 2 };
        api::SlidingBlock {
            label: format!("{index:64}"),
            cells: vec![square],
            goal: Some(square),
            ..Default::default()
        }
    };
    let puzzle = sliding_board((0..255).map(block).collect());
    Some(api::Exploration { puzzle, metric: api::Metric::Steps.into(), max_depth: Some(1), keep: 0 })
}

/// Each one-answer request, with the most copies that a batch of it should hold.
fn one_answer() -> Vec<(Request, usize)> {
    let describe = |cases| Request::DescribeCases(api::DescribeCasesRequest { cases });
    let convert = |source: api::Notation, target: api::Notation, bytes: Vec<u8>| {
        let packed_cases = bytes.into();
        Request::ConvertCases(api::ConvertCasesRequest { source: source.into(), target: target.into(), packed_cases })
    };
    let validate = |rows, start_cells| Request::ValidateBoard(api::ValidateBoardRequest { rows, start_cells });
    let safe = |queens| Request::CountSafeSquares(api::CountSafeSquaresRequest { board: crowded_board(queens) });
    let queens = |forbidden| api::CountSolutionsRequest { n: 12, forbidden, ..Default::default() };
    let find = Request::FindFewSolutions;
    let moves = |pieces| Request::CountCombinations(api::CountCombinationsRequest { pieces, ..Default::default() });
    let solve = |start, target| api::SolveRequest { start, target, with_nearest_goals: true, ..Default::default() };
    let hint = |start, target| Request::Hint(api::HintRequest { start, target, metric: 0 });
    // No case has more best moves, or longer paths in all.
    let hint_cases = |copies| {
        let packed_cases = 0x5_0000_3C3C_u64.to_le_bytes().repeat(copies).into();
        Request::HintCases(api::HintCasesRequest { packed_cases, metric: 0, as_arrow: true })
    };
    let rush_hour = |board| Request::SolveRushHour(api::SolveRushHourRequest { board, with_positions: true });
    let game = |start, moves| Some(api::BlokusGame { start: Some(start), moves, ..Default::default() });
    let review = |start, moves| Request::ReviewGame(api::ReviewGameRequest { game: game(start, moves) });
    let slide = |puzzle| Request::SolveSliding(api::SolveSlidingRequest { puzzle, metric: 0 });
    let solvable = Some(api::Difficulty { solvable: Some(true), ..Default::default() });
    let type_58 = Some(api::count_cases_request::Scope::TypeId(58));
    let lone_singles = (0..256).map(|row| if row % 2 == 0 { "X.".repeat(128) } else { ".".repeat(256) }).collect();
    vec![
        (describe(vec![calls::case("1"); 5000]), 8),
        (describe(vec![api::Case::default(); 5000]), 8),
        (describe(empty()), 1),
        (convert(api::Notation::ShortCode, api::Notation::Info, vec![0; MIB]), 3),
        (convert(api::Notation::RawCode, api::Notation::Info, vec![0; FULL]), 1),
        (validate(lone_singles, Vec::new()), 4),
        (validate(vec!["X".into()], empty()), 1),
        (validate(empty(), Vec::new()), 1),
        (Request::ValidateColours(api::ValidateColoursRequest { rows: empty(), start_cells: Vec::new() }), 1),
        (review(Start::Record(format!("(;GM[Blokus]{})", ";C[]".repeat(FULL / 4 - 8))), Vec::new()), 1),
        (review(Start::Variant(1), empty()), 1),
        (
            Request::FindLegalMoves(api::FindLegalMovesRequest { game: game(Start::Variant(2), Vec::new()), form: 0 }),
            200,
        ),
        (safe(squares(100_000)), 4),
        (safe(empty()), 1),
        (Request::CountSolutions(queens(empty())), 1),
        (Request::CountSolutions(api::CountSolutionsRequest { n: 1, ..Default::default() }), 16_384),
        (find(api::FindFewSolutionsRequest { n: 128, limit: Some(512), ..Default::default() }), 8),
        (find(api::FindFewSolutionsRequest { n: 128, forbidden: empty(), ..Default::default() }), 1),
        (
            find(api::FindFewSolutionsRequest {
                regions: format!("{0}a,{0}b/{0}a,{0}b", "x".repeat(FULL / 4 - 2)),
                ..Default::default()
            }),
            1,
        ),
        (moves(calls::pieces(6)), 16),
        (moves(empty()), 1),
        (Request::Solve(solve(info("58-0x-0"), info("58-0x-900000").map(api::solve_request::Target::GoalCase))), 2),
        (Request::Solve(solve(Some(calls::case(calls::CLASSIC)), None)), 100),
        (Request::Solve(solve(info(&"9".repeat(FULL)), None)), 1),
        (Request::Solve(solve(hardest_with_ids(), None)), 400),
        (Request::Solve(solve(block_list(empty()), None)), 1),
        (describe(vec![block_list(vec![api::CaseBlock::default()]).unwrap(); FULL / 6]), 1),
        (hint(info("58-0x-0"), info("58-0x-900000").map(api::hint_request::Target::GoalCase)), 2),
        (hint(hardest_with_ids(), None), 4000),
        (hint(block_list(empty()), None), 1),
        (hint_cases(2048), 8),
        (hint_cases(FULL / 8), 1),
        (Request::CountCases(api::CountCasesRequest { scope: type_58, difficulty: solvable, metric: 0 }), 4),
        (slide(calls::sliding("867/254/301")), 20),
        (slide(calls::sliding(&"A".repeat(FULL))), 1),
        (slide(sliding_board(empty())), 1),
        (slide(sliding_board(vec![api::SlidingBlock { cells: empty()[8..].into(), ..Default::default() }])), 1),
        (Request::CountPositions(api::CountPositionsRequest { exploration: near_the_most_blocks() }), 4),
        (rush_hour("BBoCoooDoCEEoDAAFGHoIIFGHoJKKoLLJooo".into()), 2),
        (rush_hour("A".repeat(FULL)), 1),
        (Request::ListTypes(api::ListTypesRequest {}), 200),
        (Request::DescribeGroup(api::DescribeGroupRequest { group: "x".repeat(FULL) }), 1),
    ]
}

fn alone(request: &Request) -> Call {
    let (method, bytes) = match request {
        Request::CountCombinations(request) => ("MovesService/CountCombinations", request.encode_to_vec()),
        Request::CountSolutions(request) => ("QueensService/CountSolutions", request.encode_to_vec()),
        Request::FindFewSolutions(request) => ("QueensService/FindFewSolutions", request.encode_to_vec()),
        Request::CountCases(request) => ("KlotskiService/CountCases", request.encode_to_vec()),
        Request::ListTypes(request) => ("KlotskiService/ListTypes", request.encode_to_vec()),
        Request::DescribeGroup(request) => ("KlotskiService/DescribeGroup", request.encode_to_vec()),
        Request::DescribeCases(request) => ("KlotskiService/DescribeCases", request.encode_to_vec()),
        Request::ConvertCases(request) => ("KlotskiService/ConvertCases", request.encode_to_vec()),
        Request::Solve(request) => ("KlotskiService/Solve", request.encode_to_vec()),
        Request::Hint(request) => ("KlotskiService/Hint", request.encode_to_vec()),
        Request::HintCases(request) => ("KlotskiService/HintCases", request.encode_to_vec()),
        Request::SolveSliding(request) => ("SlidingService/SolveSliding", request.encode_to_vec()),
        Request::CountPositions(request) => ("SlidingService/CountPositions", request.encode_to_vec()),
        Request::SolveRushHour(request) => ("SlidingService/SolveRushHour", request.encode_to_vec()),
        Request::ValidateBoard(request) => ("BlokusService/ValidateBoard", request.encode_to_vec()),
        Request::ValidateColours(request) => ("BlokusService/ValidateColours", request.encode_to_vec()),
        Request::ReviewGame(request) => ("BlokusService/ReviewGame", request.encode_to_vec()),
        Request::FindLegalMoves(request) => ("BlokusService/FindLegalMoves", request.encode_to_vec()),
        Request::PlayMove(request) => ("BlokusService/PlayMove", request.encode_to_vec()),
        Request::CountSequences(request) => ("BlokusService/CountSequences", request.encode_to_vec()),
        Request::CountSafeSquares(request) => ("SafeSquaresService/CountSafeSquares", request.encode_to_vec()),
    };
    Call::of_bytes(method, &bytes)
}

fn streams() -> Vec<Call> {
    let mark = |queens| {
        let request = api::MarkBoardRequest { board: crowded_board(queens), plain: false, limit: Some(200) };
        Call::new("SafeSquaresService/MarkBoard", request)
    };
    let place = |start_cells| {
        let request = api::ListPlacementsRequest { rows: vec![".".repeat(256); 256], start_cells, limit: Some(50_000) };
        Call::new("BlokusService/ListPlacements", request)
    };
    let every_cell = (0..1 << 16).map(|cell| api::Square { row: cell >> 8, column: cell & 255 }).collect();
    let mut streams = vec![
        mark(squares(100_000)),
        mark(empty()),
        place(every_cell),
        place(empty()),
        Call::new("QueensService/FindSolutions", api::FindSolutionsRequest { n: 1_000_000, ..Default::default() }),
        Call::new("KlotskiService/ListGroups", api::ListGroupsRequest::default()),
        Call::new(
            "QueensService/ListSolutions",
            api::ListSolutionsRequest { n: 12, forbidden: empty(), ..Default::default() },
        ),
        Call::new(
            "QueensService/TrackSolutionCount",
            api::TrackSolutionCountRequest { n: 12, placed: empty(), ..Default::default() },
        ),
        Call::new(
            "MovesService/ListCombinations",
            api::ListCombinationsRequest { pieces: empty(), ..Default::default() },
        ),
        Call::new(
            "MovesService/TrackCombinationCount",
            api::TrackCombinationCountRequest { pieces: empty(), ..Default::default() },
        ),
        Call::new("BatchService/RunBatch", api::RunBatchRequest { items: empty() }),
        Call::of_bytes("KlotskiService/ConvertCases", &vec![0; 4 * MIB + 1]),
    ];
    for (encoding, limit) in [(Packed, Some(600_000)), (Readable, Some(200_000))] {
        let cases = api::ListCasesRequest { with_length: true, ..calls::cases(encoding, limit) };
        let explore = api::ExploreRequest {
            start: info("58-0x-0"),
            encoding: encoding.into(),
            with_edges: true,
            limit: Some(31_000),
            ..Default::default()
        };
        let options = Some(api::ListOptions { sample: limit, encoding: encoding.into(), ..Default::default() });
        streams.extend([
            Call::new("KlotskiService/ListCases", api::ListCasesRequest { options, ..Default::default() }),
            Call::new("KlotskiService/ListCases", cases),
            Call::new("KlotskiService/Explore", explore),
            calls::list_combinations(encoding, limit),
            calls::list_solutions(15, encoding, limit),
        ]);
    }
    streams
}

/// Calls that end by themselves: every method, and every one-answer request in a batch too.
pub fn finite() -> Vec<Call> {
    let both_ways = |(request, copies)| [alone(&request), calls::batch(request, copies)];
    one_answer().into_iter().flat_map(both_ways).chain(streams()).collect()
}

/// Calls that hold much for as long as they are left open.
pub fn lasting() -> Vec<Call> {
    let describe = |cases| calls::batch(Request::DescribeCases(api::DescribeCasesRequest { cases }), 160);
    let mut calls = vec![describe(vec![calls::case("1"); 5000]), describe(vec![api::Case::default(); 5000])];
    calls.extend([calls::mark_largest_board(), calls::explore_largest_group(Readable)]);
    calls.extend([Packed, Readable, api::Encoding::Arrow].into_iter().flat_map(calls::big_lists));
    calls
}
