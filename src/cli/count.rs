//! What the count commands share: shards, progress, checkpoints and the answer's form.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use clap::Args;
use serde::{Deserialize, Serialize};

use super::{
    Session,
    failure::{Failure, Outcome, refused},
    manifest::{Contents, Kind, ShardOutput},
    output::{load_json, save_json},
    progress::Progress,
    session::Format,
};
use crate::{
    Shard,
    api::limits::TOKEN_FIELD,
    client::{self, Part, Total, Tracking},
};

pub(super) const FORMATS: [Format; 4] = [Format::Text, Format::Jsonl, Format::Csv, Format::Packed];
const CHECKPOINT_SUFFIX: &str = ".checkpoint.json";
const CHECKPOINT_VERSION: u32 = 1;
/// Just under the time between a worker's reports, so that each of those is saved.
const CHECKPOINT_INTERVAL: Duration = Duration::from_millis(900);

#[derive(Args)]
pub(super) struct CountOptions {
    /// Count only shard I of K, from 0; the shards add up to the whole
    #[arg(long, value_name = "I/K")]
    shard: Option<Shard>,
}

/// The resume token of each part of an unfinished count.
#[derive(Serialize, Deserialize)]
struct Checkpoint {
    version: u32,
    tokens: Vec<String>,
}

pub(super) fn word(format: Format, sum: u64, in_eighths: bool) -> Vec<u8> {
    let (name, divisor) = if in_eighths { ("eighths", "/8") } else { ("count", "") };
    match format {
        Format::Packed => sum.to_le_bytes().into(),
        Format::Jsonl => format!("{{\"{name}\":\"{sum}\"}}\n").into(),
        Format::Csv => format!("{name}\n{sum}\n").into(),
        _ => format!("{sum}{divisor}\n").into(),
    }
}

/// Only a refused token is the checkpoint's fault. After any other failure it is still worth its hours.
fn blame_checkpoint(failure: Failure, checkpoint: Option<&Path>) -> Failure {
    let (Failure::Refused(message), Some(path)) = (&failure, checkpoint) else { return failure };
    let Some(reason) = message.strip_prefix(&format!("{TOKEN_FIELD}: ")) else { return failure };
    refused(format_args!("cannot continue from {} (delete it to start again): {reason}", path.display()))
}

impl CountOptions {
    pub async fn run(self, session: &Session, request: impl Tracking) -> Outcome {
        let format = session.format_among(&FORMATS)?;
        let (workers, mut output) = (session.workers().await?, ShardOutput::new(session.open()?, self.shard));
        let checkpoint = output.out.companion(CHECKPOINT_SUFFIX);
        let resumed = checkpoint.as_deref().filter(|path| path.exists());
        let saved = resumed.map(|path| load_json::<Checkpoint>(path, CHECKPOINT_VERSION)).transpose()?;
        let tokens = saved.map(|saved| saved.tokens).unwrap_or_default();

        let (mut progress, mut last_saved) = (Progress::new(true), Instant::now());
        let report = |parts: &[Part]| {
            progress.show(parts.iter().map(|part| part.fraction).sum::<f64>() / parts.len() as f64, None);
            if let Some(path) = checkpoint.as_ref().filter(|_| last_saved.elapsed() >= CHECKPOINT_INTERVAL) {
                last_saved = Instant::now();
                let tokens = parts.iter().map(|part| part.token.clone()).collect();
                save_json(path, &Checkpoint { version: CHECKPOINT_VERSION, tokens })?;
            }
            Ok::<_, Failure>(())
        };
        let counted = client::count(&workers, request, self.shard.unwrap_or(Shard::WHOLE), tokens, report).await;
        drop(progress);
        let Total { sum, in_eighths, plan } = counted.map_err(|failure| blame_checkpoint(failure, resumed))?;

        output.write(&word(format, sum, in_eighths))?;
        let kind = if in_eighths { Kind::Eighths } else { Kind::Count };
        output.finish(
            format,
            Contents { kind, plan, columns: String::new(), count: sum, whole: true, header_bytes: 0 },
        )?;
        checkpoint.map(fs::remove_file);
        Ok(())
    }
}
