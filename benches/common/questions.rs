//! The one-answer requests, as calls of their own and as items of a batch.

use bytes::Bytes;
pub use puzzled::api::{batch_answer::Response as Answer, batch_item::Request as Question};
use puzzled::{
    api::{self, count_solutions_response::Sum, described_case::Outcome},
    klotski::UNSOLVABLE,
};

use super::client::{Client, decode, encode};

const RUN_BATCH: &str = "BatchService/RunBatch";
/// The size that the API recommends.
const ITEMS_PER_MESSAGE: usize = 1000;

/// A question as a call of its own.
struct Unary {
    method: &'static str,
    request: Bytes,
    read: fn(Bytes) -> Answer,
}

impl Unary {
    fn new(question: &Question) -> Self {
        macro_rules! by_method {
            ($($service:ident: $($method:ident)*;)*) => {
                match question {$($(
                    Question::$method(request) => Self {
                        method: concat!(stringify!($service), "/", stringify!($method)),
                        request: encode(request),
                        read: |bytes| Answer::$method(decode(bytes)),
                    },
                )*)*}
            };
        }
        by_method! {
            MovesService: CountCombinations;
            QueensService: CountSolutions FindFewSolutions;
            KlotskiService: CountCases ListTypes DescribeGroup DescribeCases ConvertCases Solve Hint HintCases;
            SlidingService: SolveSliding CountPositions SolveRushHour;
            BlokusService: ValidateBoard ValidateColours ReviewGame FindLegalMoves PlayMove CountSequences;
            SafeSquaresService: CountSafeSquares;
        }
    }
}

/// Makes one call, and gives its answer's [`figure`].
pub fn ask(client: &Client, question: &Question) -> u64 {
    let Unary { method, request, read } = Unary::new(question);
    let mut sum = 0;
    client.call(method, [request], |bytes| sum += figure(&read(bytes)));
    sum
}

/// The questions as messages of `RunBatch`, which are encoded as they are taken.
fn batches(questions: Vec<Question>) -> impl Iterator<Item = Bytes> + Send + 'static {
    let mut items = questions
        .into_iter()
        .zip(0u32..)
        .map(|(question, id)| api::BatchItem { id: id.to_string(), request: Some(question) });
    std::iter::from_fn(move || {
        let items: Vec<_> = items.by_ref().take(ITEMS_PER_MESSAGE).collect();
        (!items.is_empty()).then(|| encode(&api::RunBatchRequest { items }))
    })
}

/// The [`figure`] of each answer in a response of `RunBatch`.
fn figures(response: Bytes) -> impl Iterator<Item = u64> {
    decode::<api::RunBatchResponse>(response).answers.into_iter().map(|answer| figure(&answer.response.unwrap()))
}

/// Sends the questions through one stream, and gives each answer's [`figure`].
pub fn ask_all(client: &Client, questions: Vec<Question>) -> Vec<u64> {
    let count = questions.len();
    let mut all = Vec::new();
    client.call(RUN_BATCH, batches(questions), |response| all.extend(figures(response)));
    assert_eq!(all.len(), count, "every item is answered");
    all
}

/// One number by which to check an answer.
pub fn figure(answer: &Answer) -> u64 {
    match answer {
        Answer::CountCombinations(answer) => answer.count,
        Answer::CountSolutions(answer) => match answer.sum.unwrap() {
            Sum::Count(sum) | Sum::Eighths(sum) => sum,
        },
        Answer::FindFewSolutions(answer) => answer.solutions.len() as u64,
        Answer::CountCases(answer) => answer.count,
        Answer::ListTypes(answer) => answer.types.iter().map(|summary| u64::from(summary.groups)).sum(),
        Answer::DescribeGroup(answer) => answer.group.as_ref().unwrap().size.into(),
        Answer::DescribeCases(answer) => {
            let case_id = |case: &api::DescribedCase| match &case.outcome {
                Some(Outcome::Description(description)) => u64::from(description.case_id),
                other => panic!("a case was not described: {other:?}"),
            };
            answer.cases.iter().map(case_id).sum()
        }
        // Of infos, these are the case ids.
        Answer::ConvertCases(answer) => {
            answer.packed_cases.as_chunks().0.iter().map(|&packed| u64::from_le_bytes(packed) % (1 << 32)).sum()
        }
        Answer::Solve(answer) => answer.moves.len() as u64,
        Answer::Hint(answer) => answer.length().into(),
        Answer::HintCases(answer) => {
            answer.packed_lengths.iter().filter(|&&length| length != UNSOLVABLE).map(|&length| u64::from(length)).sum()
        }
        Answer::SolveSliding(answer) => answer.moves.len() as u64,
        Answer::CountPositions(answer) => answer.count,
        Answer::SolveRushHour(answer) => answer.length().into(),
        Answer::ValidateBoard(answer) => (answer.pieces.len() + answer.violations.len()) as u64,
        Answer::ValidateColours(answer) => answer.scores.iter().sum::<u32>().into(),
        Answer::ReviewGame(answer) => answer.state.as_ref().unwrap().scores[0].into(),
        Answer::FindLegalMoves(answer) => answer.legal_moves.as_ref().unwrap().count.into(),
        Answer::PlayMove(answer) => answer.legal_moves.as_ref().unwrap().count.into(),
        Answer::CountSequences(answer) => answer.count,
        Answer::CountSafeSquares(answer) => answer.count,
        Answer::Error(error) => panic!("an item failed: {}", error.message),
    }
}
