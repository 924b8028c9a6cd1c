//! The counts that shard and resume, as one answer or as a stream of progress.

use std::time::Instant;

use prost::Message;

use super::{
    Context, Encoded, Error, Source,
    resume::{self, REPORT_INTERVAL, fraction, resume},
    source,
};
use crate::{
    api::{self, CountProgress},
    engine::{Fingerprint, Position, Slices},
    work::{Cursor, Divisible, Shard},
};

/// The checked options of a count.
pub(super) struct Options {
    pub shard: Shard,
    names_shard: bool,
    token: String,
}

impl Options {
    pub fn new(options: Option<api::CountOptions>) -> Result<Self, Error> {
        let api::CountOptions { shard, resume_token } = options.unwrap_or_default();
        Ok(Self { shard: resume::shard(shard)?, names_shard: shard.is_some(), token: resume_token })
    }

    /// The sum, and the plan if a shard is named. A plain count needs no fingerprint, and makes none.
    pub async fn answer(
        &self,
        context: &mut Context,
        job: impl Divisible<Output = u64>,
        fingerprint: impl FnOnce() -> Fingerprint,
    ) -> Result<(u64, String), Error> {
        let mut from = Position { cursor: 0, sum: 0 };
        let mut plan = String::new();
        if self.names_shard || !self.token.is_empty() {
            let fingerprint = fingerprint();
            from = resume(&fingerprint, &self.token, &(0..job.end()))?;
            if self.names_shard {
                plan = fingerprint.plan();
            }
        }
        Ok((from.sum + sum(context, job, from.cursor).await?, plan))
    }

    /// `response` makes a response of the sum so far.
    pub async fn track<R: Message + Default + 'static>(
        &self,
        context: &mut Context,
        job: impl Divisible<Output = u64>,
        fingerprint: Fingerprint,
        response: impl Fn(u64, CountProgress) -> R + Send + 'static,
    ) -> Result<Source<R>, Error> {
        let span = 0..job.end();
        let mut position = resume(&fingerprint, &self.token, &span)?;
        context.reserve(job.scratch_bytes()).await?;
        let mut slices = Slices::of_count(context.call.clone(), job.into(), position.cursor..span.end);
        Ok(source(move |sink| async move {
            let mut last_sent = None;
            loop {
                let outcome = slices.next().await;
                if let Ok(Some((slice, _))) = &outcome {
                    position = Position { cursor: slice.next, sum: position.sum + slice.output };
                }
                let done = slices.is_finished();
                let is_due = last_sent.is_none_or(|sent: Instant| sent.elapsed() >= REPORT_INTERVAL);
                if done || is_due || outcome.is_err() {
                    let progress = CountProgress {
                        fraction: fraction(&span, position.cursor),
                        resume_token: fingerprint.token(position),
                        done,
                        plan: fingerprint.plan(),
                    };
                    let response = Encoded::unencoded(response(position.sum, progress));
                    sink.send(response).await?;
                    last_sent = Some(Instant::now());
                }
                if outcome?.is_none() || done {
                    return Ok(());
                }
            }
        }))
    }
}

/// Sums from a cursor to the end. The first slice runs in this very turn, which is all that most need.
pub(super) async fn sum(context: &mut Context, job: impl Divisible<Output = u64>, from: Cursor) -> Result<u64, Error> {
    context.reserve(job.scratch_bytes()).await?;
    let end = job.end();
    let first = job.run(from..end, u64::MAX).await;
    let mut sum = first.output;
    if first.next < end {
        let mut slices = Slices::of_count(context.call.clone(), job.into(), first.next..end);
        while let Some((slice, _)) = slices.next().await? {
            sum += slice.output;
        }
    }
    Ok(sum)
}
