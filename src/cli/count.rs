//! What the count commands share: shards, progress, checkpoints and the form of the answer.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    time::{Duration, Instant},
};

use clap::Args;
use serde::{Deserialize, Serialize};

use super::{
    Session,
    error::{CommandError, Result, refused, tell},
    input,
    manifest::{Kind, ShardPrinter},
    output::save_json,
    print::{Column, Format, Record, Table, Value, as_string},
    progress::Progress,
};
use crate::{
    Shard,
    api::limits::TOKEN_FIELD,
    client::{self, Tracking},
};

const CHECKPOINT_VERSION: u32 = 1;
/// Just under the time between a worker's reports, so that each of those is saved.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(900);

#[derive(Args)]
pub(super) struct CountOptions {
    /// Count only part I of K parts, with I from 0; the parts add up to the whole count
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
}

/// The resume token of each part of an unfinished count.
#[derive(Serialize, Deserialize)]
pub(super) struct Checkpoint {
    version: u32,
    tokens: Vec<String>,
}

impl Checkpoint {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        input::parse_stored(name, text, CHECKPOINT_VERSION)
    }
}

/// The two layers that can end a tracked count.
enum Ended {
    Client(client::Error),
    Command(CommandError),
}

impl From<client::Error> for Ended {
    fn from(error: client::Error) -> Self {
        Self::Client(error)
    }
}

impl Ended {
    /// Only a refused token is the checkpoint's fault. After any other error it is still worth its hours.
    fn explain(self, checkpoint: Option<&Path>) -> CommandError {
        match (self, checkpoint) {
            (Self::Client(client::Error::Invalid { field, reason }), Some(path)) if field == TOKEN_FIELD => {
                refused(format_args!("cannot continue from {} (delete it to start again): {reason}", path.display()))
            }
            (Self::Client(error), _) => error.into(),
            (Self::Command(error), _) => error,
        }
    }
}

impl CountOptions {
    pub async fn run(self, session: &Session, mut request: impl Tracking) -> Result {
        let mut output = ShardPrinter::new(session.printer(Count::FORMATS)?, self.shard, String::new())?;
        let client = session.client().await?;
        let checkpoint = output.printer.out.companion("checkpoint.json");
        let resumed = checkpoint.as_deref().filter(|path| path.exists());
        let saved = resumed.map(|path| Checkpoint::parse(&input::name(path), &input::text(path)?)).transpose()?;
        let tokens = saved.map(|saved| saved.tokens).unwrap_or_default();
        request.options().shard = self.shard.map(Into::into);

        let mut progress = Progress::new(true);
        let mut last_saved = Instant::now();
        let mut is_first_report = true;
        let mut report = |count: &client::Count| {
            if std::mem::take(&mut is_first_report) {
                output.stop_if_finished(&count.plan)?;
                resumed.inspect(|path| tell(format_args!("continuing from {}", path.display())));
            }
            progress.show(count.fraction, None);
            if let Some(path) = checkpoint.as_ref().filter(|_| last_saved.elapsed() >= CHECKPOINT_INTERVAL) {
                last_saved = Instant::now();
                save_json(path, &Checkpoint { version: CHECKPOINT_VERSION, tokens: count.tokens.clone() })?;
            }
            Ok(())
        };
        let counted = client.track(request, tokens, |count| report(count).map_err(Ended::Command)).await;
        drop(progress);
        let count = counted.map_err(|ended| ended.explain(resumed))?;

        if count.in_eighths {
            output.printer.print([Eighths { eighths: count.sum }])?;
        } else {
            output.printer.print([Count { count: count.sum }])?;
        }
        output.finish(if count.in_eighths { Kind::Eighths } else { Kind::Count }, count.plan, count.sum, true)?;
        checkpoint.map(fs::remove_file);
        Ok(())
    }
}

/// Declares a record that is one number.
macro_rules! number_record {
    ($(#[$doc:meta])* $record:ident { $field:ident }, $text:literal) => {
        $(#[$doc])*
        #[derive(Serialize)]
        pub(super) struct $record {
            #[serde(serialize_with = "as_string")]
            pub $field: u64,
        }

        impl Record for $record {
            const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Packed];
            type Row = Self;
            const COLUMNS: &[Column<Self>] = &[(stringify!($field), |record| Value::Number(record.$field))];

            fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
                writeln!(text, $text, self.$field)
            }

            fn write_rows(&self, table: &mut Table<Self>) {
                table.push(self);
            }

            fn write_packed(&self, bytes: &mut Vec<u8>) {
                bytes.extend(self.$field.to_le_bytes());
            }
        }
    };
}

number_record! {
    /// The answer of a count.
    Count { count }, "{}"
}
number_record! {
    /// One shard of a count whose total is to be divided by 8.
    Eighths { eighths }, "{}/8"
}
