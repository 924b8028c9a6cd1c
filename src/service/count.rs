//! The counts that shard and resume, as one answer or as a stream of progress.

use std::time::Instant;

use prost::Message;

use super::{
    Context, Fault, Source,
    resume::{self, REPORT_INTERVAL, fraction, resume},
};
use crate::{
    api::{self, CountProgress, encoded::Encoded},
    engine::{Position, Reservation, Sink, Slices, Stamp, Stop},
    work::{Cursor, Divisible, Shard},
};

/// The checked options of a count.
pub(super) struct Options<'a> {
    pub shard: Shard,
    names_shard: bool,
    token: &'a str,
}

impl<'a> Options<'a> {
    pub fn new(options: &'a Option<api::CountOptions>) -> Result<Self, Fault> {
        let shard = options.as_ref().and_then(|options| options.shard);
        let token = options.as_ref().map_or("", |options| &options.resume_token);
        Ok(Self { shard: resume::shard(shard)?, names_shard: shard.is_some(), token })
    }

    /// The sum, and the plan if a shard is named. A plain count needs no stamp, and makes none.
    pub async fn answer(
        &self,
        context: &Context,
        job: impl Divisible<Output = u64>,
        stamp: impl FnOnce() -> Stamp,
    ) -> Result<(u64, String), Fault> {
        let (mut from, mut plan) = (Position { place: 0, sum: 0 }, String::new());
        if self.names_shard || !self.token.is_empty() {
            let stamp = stamp();
            from = resume(&stamp, self.token, &(0..job.end()))?;
            plan = if self.names_shard { stamp.plan() } else { plan };
        }
        Ok((from.sum.wrapping_add(sum(context, job, from.place).await?), plan))
    }

    /// `word` makes a response of the sum so far.
    pub fn track<J: Divisible, F>(
        &self,
        context: &Context,
        job: J,
        stamp: Stamp,
        word: F,
    ) -> Result<Tracked<J, F>, Fault> {
        let from = resume(&stamp, self.token, &(0..job.end()))?;
        Ok(Tracked { _memory: context.call.reserve(job.scratch_bytes())?, job, stamp, from, word })
    }
}

/// Sums from a place to the end. The first slice runs in this very turn, which is all that most need.
pub(super) async fn sum(context: &Context, job: impl Divisible<Output = u64>, from: Cursor) -> Result<u64, Stop> {
    let (end, _memory) = (job.end(), context.call.reserve(job.scratch_bytes())?);
    let first = job.run(from..end, u64::MAX).await;
    let mut sum = first.output;
    if first.next < end {
        let mut slices = Slices::of_count(context.call.clone(), job, first.next..end);
        while let Some(slice) = slices.next().await? {
            sum += slice.output;
        }
    }
    Ok(sum)
}

pub(super) struct Tracked<J, F> {
    job: J,
    stamp: Stamp,
    from: Position,
    word: F,
    _memory: Reservation,
}

impl<J, F, R> Source for Tracked<J, F>
where
    J: Divisible<Output = u64>,
    F: Fn(u64, CountProgress) -> R + Send + Sync + 'static,
    R: Message + Default + 'static,
{
    type Response = R;

    async fn pour(self, context: Context, sink: Sink<Encoded<R>>) -> Result<(), Fault> {
        let Self { job, stamp, from: mut position, word, _memory } = self;
        let span = 0..job.end();
        let mut slices = Slices::of_count(context.call.clone(), job, position.place..span.end);
        let mut last_sent = None;
        loop {
            let outcome = slices.next().await;
            if let Ok(Some(slice)) = &outcome {
                position = Position { place: slice.next, sum: position.sum.wrapping_add(slice.output) };
            }
            let done = slices.is_finished();
            if done || outcome.is_err() || last_sent.is_none_or(|sent: Instant| sent.elapsed() >= REPORT_INTERVAL) {
                let progress = CountProgress {
                    fraction: fraction(&span, position.place),
                    resume_token: stamp.token(position),
                    done,
                    plan: stamp.plan(),
                };
                sink.send(Encoded::as_it_is(word(position.sum, progress))).await?;
                last_sent = Some(Instant::now());
            }
            if outcome?.is_none() || done {
                return Ok(());
            }
        }
    }
}
