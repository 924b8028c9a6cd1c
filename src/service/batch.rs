//! `BatchService`. Each message's items are a job whose places are the items.

use std::ops::Range;

use prost::Message;
use tonic::{Request, Streaming};

use super::{
    Answers, Context, Encoded, Fault, Opened, Question, Records, STREAM_BYTES, Source, Worker, fault::at_most, respond,
    servers::batch_service_server::BatchService,
};
use crate::{
    api::{
        self,
        batch_answer::Response as Reply,
        batch_item::Request as Asked,
        limits::MAX_ID_BYTES,
        wire::{Content, Text, Wire},
    },
    engine::{Sink, Slices},
    work::{Cursor, Divisible, Slice, Turn},
};

/// The most items in one message.
const MAX_ITEMS: usize = 16_384;
/// Counts within these bounds take some milliseconds. A longer one would hold up the answers behind it.
const MAX_PIECES: usize = 6;
const MAX_OPEN_ROWS: usize = 14;
/// What a short answer takes, with its id.
const ANSWER_BYTES: usize = 32;

/// Writes the field of an [`api::BatchAnswer`] that holds this kind of reply.
fn reply<R: Default>(kind: fn(R) -> Reply, content: &impl Content<Form = R>, wire: &mut Wire) {
    let mut key_and_len = [0; 2];
    kind(R::default()).encode(&mut &mut key_and_len[..]);
    wire.field(key_and_len[0] >> 3, content);
}

/// Writes nothing if it fails.
async fn answer(item: &api::BatchItem, context: &Context, wire: &mut Wire) -> Result<(), Fault> {
    at_most("id", item.id.len(), MAX_ID_BYTES, "bytes")?;
    let too_long = |field, count, what, limit, method| {
        Fault::invalid(field, format_args!("a batch takes up to {limit} {what}, but this has {count}; call {method}"))
    };
    match item
        .request
        .as_ref()
        .ok_or_else(|| Fault::invalid("request", "the item holds no request that this worker knows"))?
    {
        Asked::CountCombinations(request) => match request.pieces.len() {
            pieces @ ..=crate::moves::MAX_PIECES if pieces > MAX_PIECES => {
                return Err(too_long(
                    "pieces",
                    pieces,
                    "pieces",
                    MAX_PIECES,
                    "CountCombinations or TrackCombinationCount",
                ));
            }
            _ => reply(Reply::CountCombinations, &request.answer(context).await?, wire),
        },
        Asked::CountSolutions(request) => match (request.n as usize).saturating_sub(request.placed.len()) {
            rows if rows > MAX_OPEN_ROWS && request.n <= crate::queens::MAX_COUNT_SIDE => {
                return Err(too_long(
                    "n",
                    rows,
                    "rows without a placed queen",
                    MAX_OPEN_ROWS,
                    "CountSolutions or TrackSolutionCount",
                ));
            }
            _ => reply(Reply::CountSolutions, &request.answer(context).await?, wire),
        },
        Asked::CountCases(request) => reply(Reply::CountCases, &request.answer(context).await?, wire),
        Asked::ListTypes(request) => reply(Reply::ListTypes, &request.answer(context).await?, wire),
        Asked::DescribeGroup(request) => reply(Reply::DescribeGroup, &request.answer(context).await?, wire),
        Asked::DescribeCases(request) => reply(Reply::DescribeCases, &request.answer(context).await?, wire),
        Asked::ConvertCases(request) => reply(Reply::ConvertCases, &request.answer(context).await?, wire),
        Asked::Solve(request) => reply(Reply::Solve, &request.answer(context).await?, wire),
        Asked::ValidateBoard(request) => reply(Reply::ValidateBoard, &request.answer(context).await?, wire),
        Asked::CountSafeSquares(request) => reply(Reply::CountSafeSquares, &request.answer(context).await?, wire),
    }
    Ok(())
}

struct Items {
    items: Vec<api::BatchItem>,
    context: Context,
}

impl Divisible for Items {
    type Output = Encoded<api::RunBatchResponse>;

    fn end(&self) -> Cursor {
        self.items.len() as Cursor
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Self::Output> {
        // A context of its own lets go of the tables when the slice ends.
        let (context, turn) = (self.context.fork(), Turn::current());
        let items = &self.items[span.start as usize..span.end.min(span.start + Cursor::from(max_records)) as usize];
        let (mut answers, mut records, mut wire) = (Records::new(), 0, Wire::default());
        for item in items {
            wire.0.clear();
            if (1..=MAX_ID_BYTES).contains(&item.id.len()) {
                wire.field(1, &Text(&item.id));
            }
            if let Err(fault) = answer(item, &context, &mut wire).await {
                reply(Reply::Error, &api::EntryError::from(fault), &mut wire);
            }
            answers.push(&wire);
            records += 1;
            if answers.is_full() || turn.is_over() {
                break;
            }
        }
        Slice { output: answers.into_response(), records, steps: records, next: span.start + Cursor::from(records) }
    }
}

impl Source for Streaming<api::RunBatchRequest> {
    type Response = api::RunBatchResponse;

    async fn pour(mut self, context: Context, sink: Sink<Encoded<Self::Response>>) -> Result<(), Fault> {
        while let Some(request) = self.message().await.map_err(|status| Fault::Transport(status.into()))? {
            at_most("items", request.items.len(), MAX_ITEMS, "items in one message")?;
            let _memory = context.call.reserve(4 * request.encoded_len() + size_of_val(&*request.items))?;
            let job = Items { items: request.items, context: context.fork() };
            let span = 0..job.end();
            let mut slices = Slices::of_list(context.call.clone(), job, span, ANSWER_BYTES, None);
            while let Some(slice) = slices.next().await? {
                context.count_records(slice.records);
                sink.send(slice.output).await?;
            }
        }
        Ok(())
    }
}

#[tonic::async_trait]
impl BatchService for Worker {
    type RunBatchStream = Answers<api::RunBatchResponse>;

    async fn run_batch(&self, request: Request<Streaming<api::RunBatchRequest>>) -> Opened<Self::RunBatchStream> {
        Ok(respond(self.admit(&request, STREAM_BYTES)?, request.into_inner()))
    }
}
