//! What the count commands share: shards, estimates, progress and checkpoints.

use std::{
    fs,
    path::Path,
    time::{Duration, Instant},
};

use clap::Args;
use serde::{Deserialize, Serialize};

use super::{
    Session,
    error::{CommandError, Result, refused, tell},
    estimate::Estimate,
    input,
    manifest::Kind,
    output::save_json,
    print::{Count, Eighths, Record},
    progress::Progress,
    shard_printer::ShardPrinter,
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
    /// Divide the count by this plan, as named in another shard's manifest or by --estimate
    #[arg(long)]
    plan: Option<String>,
    /// Do not count or write --output, but say how long it would take, from a sample of a few seconds
    #[arg(long)]
    estimate: bool,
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
        request.options().shard = self.shard.map(Into::into);
        request.options().plan = self.plan.unwrap_or_default();
        if self.estimate {
            // `--output` names the count's file, which may hold hours of work.
            let mut printer = session.stdout_printer(Estimate::FORMATS)?;
            printer.print([Estimate::from(session.client().await?.estimate(request).await?)])?;
            return printer.finish();
        }
        let mut output = ShardPrinter::new(session.printer(Count::FORMATS)?, self.shard, String::new())?;
        let client = session.client().await?;
        let checkpoint = output.printer.out.companion("checkpoint.json");
        let resumed = checkpoint.as_deref().filter(|path| path.exists());
        let saved = resumed.map(|path| Checkpoint::parse(&input::name(path), &input::text(path)?)).transpose()?;
        let tokens = saved.map(|saved| saved.tokens).unwrap_or_default();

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
