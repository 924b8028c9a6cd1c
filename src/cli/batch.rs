//! `puzzled batch`.

use std::{io, path::PathBuf};

use clap::Args;
use futures_util::TryStreamExt;
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use super::{
    Session,
    error::{CommandError, Result, refused, tell},
    input::{self, Line, Lines},
    print::{Format, Record, write_json},
};
use crate::{
    api::{self, BatchAnswer, BatchItem, EntryError, JsonError, batch_answer::Response, limits::MAX_ID_BYTES},
    client,
    input::json_error,
};

/// Answer many small requests, one JSON object a line
///
/// Each line is a BatchItem of batch.proto in protobuf's JSON form, and its answer is a BatchAnswer. Every line
/// is answered, in order. If any was bad, the exit status is 2.
#[derive(Args)]
#[command(after_help = r#"Example:
  echo '{"id": "a", "countSolutions": {"n": 8}}' | puzzled batch --input -"#)]
pub(super) struct Batch {
    /// The requests, as JSON Lines; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
}

const BATCH_ITEMS: usize = 2048;
/// An item of this size still fits one message with the rest of its batch.
const MAX_ITEM_BYTES: usize = 3 << 20;

/// The number of each line of a batch, with its answer if it is no item and so was not sent.
type Notes = Vec<(usize, Option<BatchAnswer>)>;

impl Batch {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(BatchAnswer::FORMATS)?;
        let lines = Lines::open(&self.input)?;
        let client = session.client().await?;
        let (sender, batches) = mpsc::channel(2);
        let reader = tokio::task::spawn_blocking(move || read(lines, &sender));

        let mut answered = client.batches(ReceiverStream::new(batches));
        let mut bad = 0;
        let mut failed = 0;
        while let Some((answers, notes)) = answered.try_next().await? {
            let mut answers = answers.into_iter();
            printer.print(notes.into_iter().filter_map(|(line, own_answer)| {
                let mut answer = own_answer.or_else(|| answers.next())?;
                if let Some(Response::Error(error)) = &mut answer.response {
                    match client::Error::from(&*error) {
                        client::Error::Failed(_) => failed += 1,
                        _ => bad += 1,
                    }
                    error.message = format!("line {line}: {}", error.message);
                    tell(format_args!("{}, {}", input::name(&self.input), error.message));
                }
                Some(answer)
            }))?;
        }
        reader.await.map_err(io::Error::other)??;
        printer.finish()?;
        match (failed, bad) {
            (0, 0) => Ok(()),
            (0, _) => Err(refused(format_args!("bad items: {bad}"))),
            _ => Err(CommandError::Failed(format!("items that the worker failed on: {failed}"))),
        }
    }
}

impl Record for BatchAnswer {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl];
    type Row = ();

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        write_json(self, text)
    }
}

fn read(mut lines: Lines, batches: &mpsc::Sender<(Vec<BatchItem>, Notes)>) -> Result {
    loop {
        let mut items = Vec::new();
        let mut notes = Vec::new();
        for (number, line) in lines.ready(BATCH_ITEMS)? {
            let outcome = line.as_deref().map_err(ToString::to_string).and_then(parse);
            notes.push((number, outcome.map(|item| items.push(item)).err().map(|reason| refusal(&line, reason))));
        }
        if notes.is_empty() || batches.blocking_send((items, notes)).is_err() {
            return Ok(());
        }
    }
}

/// The answer to a line that is no item. It has the line's id, if that can be read.
fn refusal(line: &Line, message: String) -> BatchAnswer {
    let value = serde_json::from_str::<serde_json::Value>(line.as_deref().unwrap_or_default()).unwrap_or_default();
    let id = value["id"].as_str().filter(|id| id.len() <= MAX_ID_BYTES).unwrap_or_default().into();
    let error = EntryError { code: Code::InvalidArgument.into(), message, field: String::new() };
    BatchAnswer { id, response: Some(Response::Error(error)) }
}

fn parse(line: &str) -> std::result::Result<BatchItem, String> {
    if line.starts_with('[') {
        return Err("an array is no item: write one JSON object a line, as jq -c '.[]' does".into());
    }
    let item = api::from_json::<BatchItem>("BatchItem", line.as_bytes()).map_err(|error| match error {
        JsonError::Syntax(error) => json_error(&error),
        JsonError::Content { field, reason } if field.is_empty() => reason,
        JsonError::Content { field, reason } => format!("{field}: {reason}"),
    });
    let item = item.map_err(|reason| reason.replace(" at line 1 column ", " at column "))?;
    if line.len() > MAX_ITEM_BYTES / 2 && item.encoded_len() > MAX_ITEM_BYTES {
        return Err(format!("the item takes {} bytes, more than the limit of {MAX_ITEM_BYTES}", item.encoded_len()));
    }
    Ok(item)
}
