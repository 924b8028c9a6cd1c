//! The counts that shard and resume, as one answer or as a stream of progress.

use std::time::Instant;

use prost::Message;

use super::{
    Context, Encoded, Error, Source,
    resume::{self, REPORT_INTERVAL, fraction, resume},
    source,
};
use crate::{
    api::{
        self, CountProgress,
        limits::{ESTIMATE_FIELD, PLAN_FIELD},
    },
    engine::{Fingerprint, Position, Slices, estimate},
    work::{Cursor, Divisible, Shard},
};

/// The checked options of a count.
pub(super) struct Options {
    pub shard: Shard,
    pub names_shard: bool,
    token: String,
    plan: String,
    estimate: bool,
}

impl Options {
    pub fn new(options: Option<api::CountOptions>) -> Result<Self, Error> {
        let api::CountOptions { shard, resume_token: token, plan, estimate } = options.unwrap_or_default();
        if estimate && !token.is_empty() {
            return Err(Error::invalid(ESTIMATE_FIELD, "an estimate is of a count from its start, and takes no token"));
        }
        Ok(Self { shard: resume::shard(shard)?, names_shard: shard.is_some(), token, plan, estimate })
    }

    /// The shard of the job to pass to [`track`](Self::track). An estimate samples the whole count, since most of a
    /// small shard's cursors have no work.
    pub fn tracked_shard(&self) -> Shard {
        if self.estimate { Shard::WHOLE } else { self.shard }
    }

    /// Of several plans, the one that the options or their token name, or else the first.
    pub fn choose<P: Copy>(&self, plans: &[P], fingerprint: impl Fn(P) -> Fingerprint) -> P {
        let is_named = |&plan: &P| match (&*self.plan, &*self.token) {
            ("", "") => true,
            ("", token) => fingerprint(plan).read(token).is_ok(),
            (named, _) => fingerprint(plan).plan() == named,
        };
        plans.iter().copied().find(is_named).unwrap_or(plans[0])
    }

    fn start(&self, fingerprint: &Fingerprint, end: Cursor) -> Result<Position, Error> {
        if !self.plan.is_empty() && self.plan != fingerprint.plan() {
            return Err(Error::invalid(
                PLAN_FIELD,
                "it is of another count, or of a release that divides this one differently",
            ));
        }
        resume(fingerprint, &self.token, &(0..end))
    }

    /// The sum, and the plan if a shard is named. A plain count needs no fingerprint, and makes none.
    pub async fn answer(
        &self,
        context: &mut Context,
        job: impl Divisible<Output = u64>,
        fingerprint: impl FnOnce() -> Fingerprint,
    ) -> Result<(u64, String), Error> {
        if self.estimate {
            return Err(Error::invalid(ESTIMATE_FIELD, "only a method that tracks a count gives an estimate"));
        }
        let mut from = Position { cursor: 0, sum: 0 };
        let mut plan = String::new();
        if self.names_shard || !self.token.is_empty() || !self.plan.is_empty() {
            let fingerprint = fingerprint();
            from = self.start(&fingerprint, job.end())?;
            if self.names_shard {
                plan = fingerprint.plan();
            }
        }
        Ok((from.sum.strict_add(sum(context, job, from.cursor).await?), plan))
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
        let mut position = self.start(&fingerprint, span.end)?;
        context.reserve(job.scratch_bytes()).await?;
        if self.estimate {
            let call = context.call.clone();
            let shards = f64::from(self.shard.count());
            return Ok(source(move |sink| async move {
                let whole = estimate(&call, job).await?;
                let estimate = Some(api::CountEstimate {
                    core_seconds: whole.core_seconds / shards,
                    margin: whole.margin,
                    threads: whole.threads as u32,
                });
                let progress = CountProgress { plan: fingerprint.plan(), estimate, ..Default::default() };
                Ok(sink.send(Encoded::unencoded(response(0, progress))).await?)
            }));
        }
        let mut slices = Slices::of_count(context.call.clone(), job.into(), position.cursor..span.end);
        Ok(source(move |sink| async move {
            let mut last_sent = None;
            loop {
                let outcome = slices.next().await;
                if let Ok(Some((slice, _))) = &outcome {
                    position = Position { cursor: slice.next, sum: position.sum.strict_add(slice.output) };
                }
                let done = slices.is_finished();
                let is_due = last_sent.is_none_or(|sent: Instant| sent.elapsed() >= REPORT_INTERVAL);
                if done || is_due || outcome.is_err() {
                    let progress = CountProgress {
                        fraction: fraction(&span, position.cursor),
                        resume_token: fingerprint.token(position),
                        done,
                        plan: fingerprint.plan(),
                        estimate: None,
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
            sum = sum.strict_add(slice.output);
        }
    }
    Ok(sum)
}
