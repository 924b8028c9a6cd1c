//! `BatchService`. Each message's items are a list whose records are their answers.

use std::{ops::Range, sync::atomic::Ordering::Relaxed};

use bytes::Bytes;
use prost::Message;

use self::undecoded::{batch_answer::Response, batch_item::Request};
use super::{Context, Encoded, Error, Source, WINDOW_BYTES, answer, error::at_most, source};
use crate::{
    api::{self, limits::MAX_ID_BYTES},
    engine::{Call, Purpose, Sink, Slices},
    work::{Cursor, Divisible, Slice, Turn},
};

/// The messages of a batch, with each item's request and response left as bytes.
#[allow(clippy::all)]
mod undecoded {
    tonic::include_proto!("undecoded");
}

/// The most items in one message.
const MAX_ITEMS: usize = 16_384;
/// Fewer quick items than this are not worth a thread of their own.
const LEAST_SHARE: usize = 128;
/// What a short answer takes, with its id.
const ANSWER_BYTES: usize = 32;

macro_rules! batch_items {
    ($($kind:ident($request:ident),)*) => {
        async fn answer_item(item: &undecoded::BatchItem, context: &mut Context) -> Result<Response, Error> {
            at_most("id", item.id.len(), MAX_ID_BYTES, "bytes")?;
            Ok(match &item.request {
                None => return Err(Error::invalid("request", "the item holds no request that this worker knows")),
                $(Some(Request::$kind(bytes)) => Response::$kind(answer::<api::$request>(bytes.clone(), context).await?.into()),)*
            })
        }
    };
}

include!(concat!(env!("OUT_DIR"), "/batch_items.rs"));

pub(super) fn open(call: Call, mut requests: tonic::Streaming<Bytes>) -> Source<api::RunBatchResponse> {
    source(async move |sink| {
        // The transport keeps a buffer for the largest message so far. From now on it is counted here.
        call.account.is_open_stream.store(true, Relaxed);
        let mut received = call.account.reservation();
        while let Some(message) = requests.message().await.map_err(|status| Error::Transport(status.into()))? {
            received.set(received.bytes().max(message.len()));
            answer_message(&call, message, received.bytes(), &sink).await?;
        }
        Ok(())
    })
}

async fn answer_message(
    call: &Call,
    message: Bytes,
    received_bytes: usize,
    sink: &Sink<Encoded<api::RunBatchResponse>>,
) -> Result<(), Error> {
    // The caller may send on while the worker is not reading.
    let mut memory = call.account.reservation();
    memory.set(WINDOW_BYTES);

    let count = undecoded::CountedItems::decode(&*message)?.items.len();
    at_most("items", count, MAX_ITEMS, "items in one message")?;
    let call = call.admit().await?;
    // Ids are copied, and a growing vector takes up to twice its length.
    let decoded_bytes = message.len() + 2 * count * size_of::<undecoded::BatchItem>();
    memory.grow_to(WINDOW_BYTES + decoded_bytes, Purpose::Work).await?;
    let items = undecoded::RunBatchRequest::decode(message)?.items;

    // The transport has reserved twice the message's size, and the stream once.
    let items = Items { items, call: call.clone(), received_bytes: 3 * received_bytes + memory.bytes() };
    // A message of quick items fits one turn, so its first slice would leave no work for the other threads.
    let share = count.div_ceil(call.engine.capacity.threads).max(LEAST_SHARE);
    let mut slices =
        Slices::of_list(call.clone(), items.into(), 0..count as Cursor, ANSWER_BYTES, None).with_stride(share as u64);
    while let Some((slice, _)) = slices.next().await? {
        call.account.records.fetch_add(slice.records, Relaxed);
        sink.send(slice.output).await?;
        if !slices.is_finished() {
            slices.wait_for_reader(sink).await?;
        }
    }
    Ok(())
}

struct Items {
    items: Vec<undecoded::BatchItem>,
    call: Call,
    received_bytes: usize,
}

impl Divisible for Items {
    type Output = Encoded<api::RunBatchResponse>;

    fn end(&self) -> Cursor {
        self.items.len() as Cursor
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Self::Output> {
        let mut context = Context::new(self.call.clone(), self.received_bytes);
        context.batch_len = Some(self.items.len());
        let turn = Turn::current();
        let mut bytes = Vec::new();
        let mut one = undecoded::RunBatchResponse::default();
        let mut records = 0;
        for item in &self.items[span.start as usize..span.end as usize] {
            context.next_item();
            let response = answer_item(item, &mut context).await;
            let response =
                response.unwrap_or_else(|error| Response::Error(api::EntryError::from(error).encode_to_vec().into()));
            let id = if item.id.len() <= MAX_ID_BYTES { item.id.clone() } else { String::new() };
            one.answers.clear();
            one.answers.push(undecoded::BatchAnswer { id, response: Some(response) });
            one.encode(&mut bytes).expect("a vector has room for any message");
            records += 1;
            // It stops at half its room, since the last answer may be large.
            if records == max_records || 2 * bytes.len() >= max_records as usize * ANSWER_BYTES || turn.is_over() {
                break;
            }
        }
        let mut output = Encoded::from_bytes(bytes);
        output.keep(context.into_memory());
        Slice { output, records, steps: records, next: span.start + Cursor::from(records) }
    }
}
