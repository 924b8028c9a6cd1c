//! Counts that are split over the workers, and survive them.

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::sync::mpsc;
use tonic::Status;

use super::{
    Client, Error, Tracking, check_plan, checked_shard,
    error::cut_short,
    retry::{Call, Retry},
};
use crate::{
    Shard,
    api::{
        CountEstimate, CountProgress,
        limits::{ESTIMATE_FIELD, TOKEN_FIELD},
    },
};

/// With this many parts for each worker, a slow worker delays the end only a little.
const PARTS_PER_WORKER: usize = 16;

/// Where a count stands, or its result.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Count {
    /// The sum so far, and in the end the answer.
    pub sum: u64,
    /// Whether the sum is in eighths, as for one of several shards of a count of unique solutions. Add up all the
    /// shards, and then divide by 8.
    pub in_eighths: bool,
    /// A fingerprint of the request and of how it is divided. Add shards only if their plans are equal.
    pub plan: String,
    /// An estimate of how much is done, from 0 to 1.
    pub fraction: f64,
    /// A resume token for each part. [`Client::track`] continues from these, on any workers.
    pub tokens: Vec<String>,
}

/// How long a count would take.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// The time of all threads together.
    pub core_seconds: f64,
    /// The error of sampling, as a share of that time. It is meant to hold 19 times in 20.
    pub margin: f64,
    /// The threads of all workers, if they are like the one that was asked.
    pub threads: u32,
    /// The plan by which the count would be divided.
    pub plan: String,
}

impl Client {
    /// Has one worker time a sample of the count, for a few seconds.
    pub async fn estimate(&self, mut request: impl Tracking) -> Result<Estimate, Error> {
        request.options().estimate = true;
        let CountProgress { estimate, plan, .. } = Retry::new(self).run(&mut FirstReport(request)).await?;
        let too_old = || Error::Refused("the worker is of a release that gives no estimates".into());
        let CountEstimate { core_seconds, margin, threads } = estimate.ok_or_else(too_old)?;
        Ok(Estimate { core_seconds, margin, threads: threads * self.pool.size() as u32, plan })
    }

    /// Counts on all workers. If the request names a shard, this is the count of that shard.
    pub async fn count(&self, request: impl Tracking) -> Result<Count, Error> {
        self.track(request, Vec::new(), |_| Ok(())).await
    }

    /// Counts as [`count`](Self::count) does, and shows `report` each change. An error of `report` ends the count.
    ///
    /// To continue an earlier count of the same request, pass the [`tokens`](Count::tokens) of any of its reports.
    pub async fn track<T: Tracking, E: From<Error>>(
        &self,
        mut request: T,
        mut tokens: Vec<String>,
        mut report: impl FnMut(&Count) -> Result<(), E>,
    ) -> Result<Count, E> {
        let shard = checked_shard(request.options().shard)?;
        if request.options().estimate {
            return Err(Error::invalid(ESTIMATE_FIELD, "call Client::estimate for an estimate").into());
        }
        if tokens.is_empty() {
            let token = request.options().resume_token.clone();
            let parts =
                if self.pool.is_single() || !token.is_empty() { 1 } else { PARTS_PER_WORKER * self.pool.size() };
            tokens = vec![token; parts.min((u32::MAX / shard.count()) as usize)];
        }
        let (sender, mut updates) = mpsc::unbounded_channel();
        let mut waiting = Vec::new();
        for (index, token) in tokens.iter().enumerate().rev() {
            let part = Shard::new(index as u32, tokens.len() as u32).ok().and_then(|part| shard.split(part));
            let part = part.ok_or_else(|| Error::invalid(TOKEN_FIELD, "there are too many parts for this shard"))?;
            let mut request = request.clone();
            if tokens.len() > 1 {
                request.options().shard = Some(part.into());
            }
            request.options().resume_token.clone_from(token);
            waiting.push(Part { index, request, updates: sender.clone() });
        }

        // Each report is held to this plan, since a worker from before plans could be chosen ignores the choice.
        let mut plan = request.options().plan.clone();
        if waiting.len() > 1 && plan.is_empty() {
            // A part that has not begun must follow the plan of those that have, or else that of the undivided count.
            let begun = waiting.iter().find(|part| !tokens[part.index].is_empty());
            let asked = begun.map_or(request, |part| part.request.clone());
            plan = Retry::new(self).run(&mut FirstReport(asked)).await?.plan;
            waiting.iter_mut().for_each(|part| part.request.options().plan.clone_from(&plan));
        }

        let mut sums = vec![0; tokens.len()];
        let mut fractions = vec![0.0; tokens.len()];
        let mut unfinished = tokens.len();
        let mut count = Count { tokens, plan, ..Count::default() };
        let mut running = FuturesUnordered::new();
        while unfinished > 0 {
            // Each worker has one part at a time, however many workers there are by now.
            while let Some(mut part) = waiting.pop_if(|_| running.len() < self.pool.size()) {
                running.push(async move { Retry::new(self).run(&mut part).await });
            }
            let (index, (sum, in_eighths, progress)) = tokio::select! {
                Some(update) = updates.recv() => update,
                Some(ended) = running.next() => {
                    ended?;
                    continue;
                }
            };
            check_plan(&mut count.plan, &progress.plan)?;
            count.sum = (count.sum - sums[index]).checked_add(sum).ok_or_else(impossible_sum)?;
            sums[index] = sum;
            fractions[index] = progress.fraction;
            count.fraction = fractions.iter().sum::<f64>() / fractions.len() as f64;
            count.in_eighths = in_eighths;
            count.tokens[index] = progress.resume_token;
            unfinished -= usize::from(progress.done);
            report(&count)?;
        }

        if count.in_eighths && shard == Shard::WHOLE {
            if !count.sum.is_multiple_of(8) {
                return Err(impossible_sum().into());
            }
            count.sum /= 8;
            count.in_eighths = false;
        }
        Ok(count)
    }
}

/// Workers never give such sums, but they trust those in the tokens.
fn impossible_sum() -> Error {
    Error::invalid(TOKEN_FIELD, "the sums in the tokens do not add up to a count")
}

/// Starts a count, and cancels it after its first report.
struct FirstReport<T>(T);

impl<T: Tracking> Call for FirstReport<T> {
    type Output = CountProgress;

    async fn attempt(&mut self, retry: &mut Retry) -> Result<CountProgress, Status> {
        let mut reports = retry.send(&self.0).await?;
        let (_, _, progress) = reports.message().await?.and_then(T::read).ok_or_else(cut_short)?;
        retry.note_progress();
        if progress.done || progress.estimate.is_some() {
            // Reading the status lets the worker see the call end well.
            _ = reports.message().await;
        }
        Ok(progress)
    }
}

struct Part<T> {
    index: usize,
    request: T,
    updates: mpsc::UnboundedSender<(usize, (u64, bool, CountProgress))>,
}

impl<T: Tracking> Call for Part<T> {
    type Output = ();

    async fn attempt(&mut self, retry: &mut Retry) -> Result<(), Status> {
        let mut reports = retry.send(&self.request).await?;
        loop {
            let (sum, in_eighths, progress) = reports.message().await?.and_then(T::read).ok_or_else(cut_short)?;
            retry.note_progress();
            self.request.options().resume_token.clone_from(&progress.resume_token);
            let is_done = progress.done;
            if is_done {
                // Reading the status lets the worker see the call end well.
                _ = reports.message().await;
            }
            _ = self.updates.send((self.index, (sum, in_eighths, progress)));
            if is_done {
                return Ok(());
            }
        }
    }
}
