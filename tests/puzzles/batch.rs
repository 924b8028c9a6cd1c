//! `RunBatch`: every item gets what its own call would, in order.

use fastrand::Rng;
use futures_util::{Stream, StreamExt};
use puzzled::api::{
    batch_answer::Response as Reply, batch_item::Request as Asked, batch_service_client::BatchServiceClient, *,
};
use tokio_stream::wrappers::UnboundedReceiverStream;
use tonic::{Status, Streaming};
use tonic_types::StatusExt;

use crate::{
    blokus,
    client::{Client, assert_entry_invalid, assert_invalid, message},
    counts,
    fleet::random_shard,
    klotski::{CLASSIC, by_code, random_crowded_case},
    moves,
    queens::Puzzle,
    reference::{moves::Kind::Rook, safe_squares::Board},
    safe_squares,
};

async fn open(
    client: &Client,
    messages: impl Stream<Item = Vec<BatchItem>> + Send + 'static,
) -> Streaming<RunBatchResponse> {
    let requests = messages.map(|items| RunBatchRequest { items });
    BatchServiceClient::new(client.channel.clone()).run_batch(requests).await.unwrap().into_inner()
}

/// The answers, and the status that ended the stream if it is not OK.
async fn run(client: &Client, messages: Vec<Vec<BatchItem>>) -> (Vec<BatchAnswer>, Option<Status>) {
    let mut responses = open(client, tokio_stream::iter(messages)).await;
    let mut answers = Vec::new();
    loop {
        match responses.message().await {
            Ok(Some(response)) => answers.extend(response.answers),
            end => return (answers, end.err()),
        }
    }
}

/// The replies to one message of items without ids.
pub async fn replies(client: &Client, requests: impl IntoIterator<Item = Asked>) -> Vec<Reply> {
    let (answers, failure) = run(client, vec![requests.into_iter().map(|request| item("", request)).collect()]).await;
    assert!(failure.is_none(), "{failure:?}");
    answers.into_iter().map(|answer| answer.response.unwrap()).collect()
}

fn item(id: impl ToString, request: Asked) -> BatchItem {
    BatchItem { id: id.to_string(), request: Some(request) }
}

/// An empty board of one row, whose answer is its length.
fn row_of(columns: u32) -> (Asked, Reply) {
    let board = Some(ChessBoard { rows: 1, columns, ..Default::default() });
    let reply = Reply::CountSafeSquares(CountSafeSquaresResponse { count: columns.into() });
    (Asked::CountSafeSquares(CountSafeSquaresRequest { board }), reply)
}

/// What the item's own method answers.
async fn by_itself(client: &Client, request: Asked) -> Reply {
    macro_rules! send {
        ($($kind:ident),*) => {
            match request { $(Asked::$kind(request) => client.send(request).await.map(Reply::$kind),)* }
        };
    }
    let reply = send!(
        CountCombinations,
        CountSolutions,
        FindFewSolutions,
        CountCases,
        ListTypes,
        DescribeGroup,
        DescribeCases,
        ConvertCases,
        Solve,
        Hint,
        HintCases,
        SolveSliding,
        CountPositions,
        SolveRushHour,
        ValidateBoard,
        ValidateColours,
        ReviewGame,
        FindLegalMoves,
        PlayMove,
        CountSequences,
        CountSafeSquares
    );
    reply.unwrap_or_else(|status| {
        let field = status.get_details_bad_request().unwrap().field_violations.remove(0).field;
        Reply::Error(EntryError { code: status.code().into(), message: status.message().into(), field })
    })
}

/// A good item of every kind.
fn good_items(rng: &mut Rng) -> Vec<Asked> {
    let (side, mut position) = moves::random_position(rng, 1_000_000);
    position.truncate(6);
    let code = random_crowded_case(rng).code();
    let sharded = counts::options(Some(random_shard(rng, 4)), "");
    vec![
        Asked::CountCombinations(moves::count_request(side, &position)),
        Asked::CountSolutions(Puzzle::random(rng).count_request()),
        Asked::CountSolutions(message!(CountSolutionsRequest { "n": 10, "unique": true, "options": sharded })),
        Asked::CountSolutions(message!(CountSolutionsRequest { "regions": "AABB/AABB/CCDD/CCDD", "options": sharded })),
        Asked::FindFewSolutions(message!(FindFewSolutionsRequest { "n": rng.u32(1..60), "limit": 2 })),
        Asked::CountCases(
            message!(CountCasesRequest { "type_id": rng.u32(160..203), "difficulty": { "max_length": 9 } }),
        ),
        Asked::ListTypes(ListTypesRequest {}),
        Asked::DescribeGroup(DescribeGroupRequest { group: format!("{}-0x", rng.u32(..15)) }),
        Asked::DescribeCases(message!(DescribeCasesRequest { "cases": [by_code(code), { "grid": "?" }] })),
        Asked::ConvertCases(ConvertCasesRequest {
            source: 1,
            target: 4,
            packed_cases: code.to_le_bytes().to_vec().into(),
        }),
        Asked::Solve(message!(SolveRequest { "start": by_code(code), "metric": rng.u8(..4) })),
        Asked::HintCases(HintCasesRequest { packed_cases: code.to_le_bytes().to_vec().into(), ..Default::default() }),
        Asked::SolveRushHour(message!(SolveRushHourRequest { "board": "BBCooDoCEEDAAFoGGoFHIIJJH" })),
        Asked::ValidateBoard(blokus::validate_request(&blokus::random_game(rng).board)),
        Asked::CountSafeSquares(safe_squares::count_request(&Board::random(rng, 40, 70, 20))),
    ]
}

/// A bad item of every kind that can be one.
fn bad_items() -> Vec<Asked> {
    vec![
        Asked::CountCombinations(Default::default()),
        Asked::CountCombinations(moves::count_request(16, &Vec::from_iter((0..11).map(|row| (Rook, (row, 0)))))),
        Asked::CountSolutions(Puzzle::free(29, false).count_request()),
        Asked::CountCases(message!(CountCasesRequest { "type_id": 203 })),
        Asked::DescribeGroup(DescribeGroupRequest { group: "169-0x".into() }),
        Asked::DescribeCases(DescribeCasesRequest { cases: vec![Case::default(); 5001] }),
        Asked::FindFewSolutions(Default::default()),
        Asked::ConvertCases(Default::default()),
        Asked::Solve(Default::default()),
        Asked::HintCases(HintCasesRequest { metric: 9, ..Default::default() }),
        Asked::ValidateColours(Default::default()),
        Asked::ReviewGame(Default::default()),
        Asked::FindLegalMoves(Default::default()),
        Asked::PlayMove(Default::default()),
        Asked::CountSequences(Default::default()),
        Asked::SolveSliding(Default::default()),
        Asked::CountPositions(Default::default()),
        Asked::SolveRushHour(Default::default()),
        Asked::ValidateBoard(Default::default()),
        Asked::CountSafeSquares(Default::default()),
    ]
}

#[tokio::test]
async fn mixed_items_get_the_answers_of_their_own_calls_in_order() {
    let alone = Client::start();
    let mut rng = Rng::with_seed(24);
    let mut requests: Vec<_> = (0..30).flat_map(|_| good_items(&mut rng)).chain(bad_items()).collect();
    rng.shuffle(&mut requests);
    let mut items = Vec::new();
    let mut expected = Vec::new();
    for request in requests {
        // Ids are the caller's: they may repeat or be empty.
        let id = "é".repeat(rng.usize(..=128));
        expected.push(BatchAnswer { id: id.clone(), response: Some(by_itself(&alone, request.clone()).await) });
        items.push(item(id, request));
    }
    let errors = expected.iter().filter(|answer| matches!(answer.response, Some(Reply::Error(_))));
    assert_eq!(errors.count(), bad_items().len());

    for (threads, message_len) in [(1, items.len()), (2, 1), (7, 50)] {
        let messages = items.chunks(message_len).flat_map(|items| [items.to_vec(), Vec::new()]).collect();
        let (answers, failure) = run(&Client::with_threads(threads), messages).await;
        assert!(failure.is_none() && answers == expected, "{threads} threads: {failure:?}");
    }
}

#[tokio::test]
async fn a_caller_may_send_one_item_and_wait() {
    let client = Client::start();
    let (sender, messages) = tokio::sync::mpsc::unbounded_channel();
    let mut responses = open(&client, UnboundedReceiverStream::new(messages)).await;
    for columns in 1..=20 {
        let (request, reply) = row_of(columns);
        sender.send(vec![item(columns, request)]).unwrap();
        let answers = responses.message().await.unwrap().unwrap().answers;
        assert_eq!(answers, [BatchAnswer { id: columns.to_string(), response: Some(reply) }]);
    }
    drop(sender);
    assert_eq!(responses.message().await.unwrap(), None);
}

#[tokio::test]
async fn a_count_too_long_for_a_batch_points_to_its_track_method() {
    let client = Client::start();
    let rooks = |count| {
        let position: Vec<_> = (0..count).map(|at| (Rook, (at, at))).collect();
        Asked::CountCombinations(moves::count_request(8, &position))
    };
    let queens = |n, placed| Asked::CountSolutions(Puzzle { placed, ..Puzzle::free(n, false) }.count_request());
    let longest = [rooks(6), queens(14, vec![]), queens(15, vec![(7, 0)])];
    let replies = replies(&client, [rooks(7), queens(15, vec![])].into_iter().chain(longest.clone())).await;
    let [Reply::Error(pieces), Reply::Error(rows), answered @ ..] = &replies[..] else { panic!("{replies:?}") };
    for (error, field, causes) in [
        (pieces, "pieces", ["up to 6 pieces, but this has 7", "TrackCombinationCount"]),
        (rows, "n", ["up to 14 rows without a placed queen, but this has 15", "TrackSolutionCount"]),
    ] {
        causes.into_iter().for_each(|cause| assert_entry_invalid(error, field, cause));
    }
    assert_eq!(answered.len(), longest.len());
    for (request, reply) in longest.into_iter().zip(answered) {
        assert!(!matches!(reply, Reply::Error(_)) && *reply == by_itself(&client, request).await, "{reply:?}");
    }
}

#[tokio::test]
async fn an_item_without_a_request_or_with_too_long_an_id_gets_its_own_error() {
    let (request, reply) = row_of(5);
    let items =
        vec![BatchItem { id: "a".into(), request: None }, item("b".repeat(257), request.clone()), item("c", request)];
    let (answers, failure) = run(&Client::start(), vec![items]).await;
    assert!(failure.is_none());
    assert_eq!(Vec::from_iter(answers.iter().map(|answer| &answer.id)), ["a", "", "c"]);
    let replies: Vec<_> = answers.into_iter().filter_map(|answer| answer.response).collect();
    let [Reply::Error(empty), Reply::Error(long), last] = &replies[..] else { panic!("{replies:?}") };
    assert_entry_invalid(empty, "request", "no request");
    assert_entry_invalid(long, "id", "257 bytes are more than the limit of 256");
    assert_eq!(*last, reply);
}

#[tokio::test]
async fn full_messages_are_answered_in_order_and_one_item_more_ends_the_stream() {
    let message = |len| Vec::from_iter((1..=len).map(|columns| item(columns, row_of(columns).0)));
    let (answers, failure) = run(&Client::start(), [16_384, 16_384, 16_385, 1].map(message).into()).await;
    let answer = |columns: u32| BatchAnswer { id: columns.to_string(), response: Some(row_of(columns).1) };
    assert!(answers.into_iter().eq((1..=16_384).chain(1..=16_384).map(answer)));
    assert_invalid(&failure.unwrap(), "items", "16385 items in one message are more than the limit of 16384");
}

#[tokio::test]
async fn large_answers_are_spread_over_messages_that_a_default_client_accepts() {
    let client = Client::start();
    let requests = [
        (Asked::ConvertCases(ConvertCasesRequest { source: 2, target: 1, packed_cases: vec![0; 4 << 18].into() }), 3),
        (Asked::DescribeCases(DescribeCasesRequest { cases: vec![by_code(CLASSIC).unwrap(); 5000] }), 12),
        (Asked::ListTypes(ListTypesRequest {}), 2000),
    ];
    for (request, copies) in requests {
        let expected = by_itself(&client, request.clone()).await;
        assert!(copies * expected.encoded_len() > 4 << 20);
        assert!(replies(&client, vec![request; copies]).await == vec![expected; copies]);
    }
}

#[tokio::test]
async fn a_batch_of_nothing_ends_well() {
    let (answers, failure) = run(&Client::start(), Vec::new()).await;
    assert!(answers.is_empty() && failure.is_none());
}
