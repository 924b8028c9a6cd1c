//! `puzzled batch`.

use std::{io::Write, path::PathBuf};

use clap::Args;
use futures_util::StreamExt;
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use super::{
    Session,
    failure::{Failure, Outcome, complain, refused},
    input::{self, Lines},
    session::Format,
};
use crate::{
    api::{BatchItem, EntryError, batch_answer::Response, limits::MAX_ID_BYTES},
    client,
};

/// Answer many small requests, one JSON object a line
///
/// A line is a BatchItem in protobuf's JSON form, and its answer a BatchAnswer. Every line is answered, in
/// order. The exit status is then 2 if any was bad.
#[derive(Args)]
#[command(after_help = r#"Example:
  echo '{"id": "a", "countSolutions": {"n": 8}}' | puzzled batch --input -"#)]
pub(super) struct Batch {
    /// The requests, as JSON Lines; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
}

/// A batch is sent at this many items or bytes, or when the input has no more for now.
const BATCH_ITEMS: usize = 2048;
const BATCH_BYTES: usize = 1 << 19;
/// An item of this size still fits one message with the rest of its batch.
const MAX_ITEM_BYTES: usize = 3 << 20;

/// An item's line, and why it could not be read.
type Note = (usize, Option<String>);

impl Batch {
    pub async fn run(self, session: &Session) -> Outcome {
        session.format_among(&[Format::Text, Format::Jsonl])?;
        // A call takes only the lines that have been read ahead.
        let lines = Lines::reading_ahead(&self.input, 1 << 18)?;
        let (workers, mut out) = (session.workers().await?, session.open()?);
        let (sender, batches) = mpsc::channel(2);
        let reader = tokio::task::spawn_blocking(move || read(lines, &sender));

        let mut answered = client::batch(&workers, ReceiverStream::new(batches));
        let (mut bad, mut failed) = (0, 0);
        while let Some((answers, notes)) = answered.next().await.transpose()? {
            for (mut answer, (line, unreadable)) in answers.into_iter().zip(notes) {
                if let Some(message) = unreadable {
                    let error = EntryError { code: Code::InvalidArgument.into(), message, field: String::new() };
                    answer.response = Some(Response::Error(error));
                }
                if let Some(Response::Error(EntryError { code, message, .. })) = &mut answer.response {
                    *message = format!("line {line}: {message}");
                    complain(&format!("{}, {message}", input::name(&self.input)));
                    *if *code == Code::Internal as i32 { &mut failed } else { &mut bad } += 1;
                }
                out.json_line(&answer)?;
            }
            out.flush()?;
        }
        reader.await.map_err(std::io::Error::other)??;
        out.finish()?;
        match (failed, bad) {
            (0, 0) => Ok(()),
            (0, _) => Err(refused(format_args!("bad items: {bad}"))),
            _ => Err(Failure::Failed(format!("items that the worker failed on: {failed}"))),
        }
    }
}

fn read(mut lines: Lines, batches: &mpsc::Sender<(Vec<BatchItem>, Vec<Note>)>) -> Outcome {
    let (mut items, mut notes, mut bytes) = (Vec::new(), Vec::new(), 0);
    loop {
        let line = lines.next_item();
        if let Ok(Some(line)) = &line {
            // An unreadable line keeps its place in the order as an empty item.
            let (item, unreadable) = match line.as_deref().map_err(|&reason| reason.into()).and_then(parse) {
                Ok(item) => (item, None),
                Err(reason) => {
                    (BatchItem { id: line.as_deref().map(id_of).unwrap_or_default(), request: None }, Some(reason))
                }
            };
            bytes += item.encoded_len();
            items.push(item);
            notes.push((lines.number(), unreadable));
        }
        let has_ended = !matches!(line, Ok(Some(_)));
        if !items.is_empty()
            && (has_ended || items.len() == BATCH_ITEMS || bytes >= BATCH_BYTES || !lines.has_line_ready())
        {
            bytes = 0;
            if batches.blocking_send((std::mem::take(&mut items), std::mem::take(&mut notes))).is_err() {
                return Ok(());
            }
        }
        if has_ended {
            return line.map(drop);
        }
    }
}

fn parse(line: &str) -> Result<BatchItem, String> {
    let item: BatchItem = serde_json::from_str(line)
        .map_err(|error| input::json_fault(&error).replace(" at line 1 column ", " at column "))?;
    match line.len() > MAX_ITEM_BYTES / 2 && item.encoded_len() > MAX_ITEM_BYTES {
        true => Err(format!("the item takes {} bytes, more than the limit of {MAX_ITEM_BYTES}", item.encoded_len())),
        false => Ok(item),
    }
}

/// The id of a line that is JSON but no item.
fn id_of(line: &str) -> String {
    let value = serde_json::from_str::<serde_json::Value>(line).unwrap_or_default();
    value["id"].as_str().filter(|id| id.len() <= MAX_ID_BYTES).unwrap_or_default().into()
}
