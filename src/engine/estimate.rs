//! Estimates how long a job would take, by timing a sample of it.
//!
//! The job's cursors are cut into equal spans, and some from all over the job are worked. A span should take long
//! enough that finding its start costs little, and no longer, so that there are many. Short trials find that length.

use std::{
    future::poll_fn,
    ops::Range,
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use futures_util::future::try_join_all;

use super::{Call, Error, Purpose};
use crate::work::{Cursor, Divisible, Shuffle, part, pause};

const SPAN_SECONDS: f64 = 0.004;
const TRIAL: Duration = Duration::from_millis(60);
const MOST_TRIALS: usize = 8;
const SAMPLING: Duration = Duration::from_secs(3);
/// The standard errors in a margin that holds 19 times in 20.
const CONFIDENCE: f64 = 1.96;

pub struct Estimate {
    /// The time of all threads together.
    pub core_seconds: f64,
    /// The error of sampling, as a share of that.
    pub margin: f64,
    /// The threads that the job would have.
    pub threads: usize,
}

/// The scratch memory of one run is the caller's to reserve.
pub async fn estimate<J: Divisible>(call: &Call, job: J) -> Result<Estimate, Error> {
    let mut scratch = call.account.reservation();
    let mut threads = 1;
    while threads < call.engine.capacity.threads
        && scratch.try_grow_to(threads * job.scratch_bytes(), Purpose::WorkingAhead)
    {
        threads += 1;
    }
    let job = Arc::new(job);
    let most_spans = u64::try_from(job.end()).unwrap_or(u64::MAX);
    let mut spans = 1;
    for _ in 0..MOST_TRIALS {
        let trial = sample(call, &job, spans, threads, TRIAL).await?;
        let tried = spans;
        spans = ((trial.core_seconds / SPAN_SECONDS) as u64).clamp(1, most_spans);
        if spans / 2 <= tried && tried / 2 <= spans {
            break;
        }
    }
    sample(call, &job, spans, threads, SAMPLING).await
}

/// Cuts the job into this many spans, and works them until the time is up.
async fn sample<J: Divisible>(
    call: &Call,
    job: &Arc<J>,
    spans: u64,
    threads: usize,
    time: Duration,
) -> Result<Estimate, Error> {
    let deadline = Instant::now() + time;
    let order = Shuffle::new(spans);
    let taken = Arc::new(AtomicU64::new(0));
    let timers = (0..threads).map(|_| {
        let job = job.clone();
        let taken = taken.clone();
        call.spawn(async move {
            let mut times = Vec::new();
            while times.is_empty() || Instant::now() < deadline {
                let Some(index) = Some(taken.fetch_add(1, Relaxed)).filter(|&index| index < spans) else { break };
                // A second shuffle would undo the even spread of the first.
                let span = if job.is_shuffled() { index } else { order.get(index) };
                times.push(time_span(&*job, part(job.end(), span, spans), deadline).await);
            }
            times
        })
    });
    let times = call.engine.cut_off.run_until_cancelled(try_join_all(timers)).await.ok_or(Error::Draining)??;
    let (core_seconds, margin) = extrapolate(&times.concat(), spans);
    Ok(Estimate { core_seconds, margin, threads })
}

/// The seconds that a span takes. What is left of it at the deadline is taken to go at the same pace.
async fn time_span<J: Divisible>(job: &J, span: Range<Cursor>, deadline: Instant) -> f64 {
    let mut next = span.start;
    let mut took = Duration::ZERO;
    loop {
        // Only the turns count, and not the waits between them, in which the thread serves other calls.
        let mut run = pin!(job.run(next..span.end, u64::MAX));
        let slice = poll_fn(|context| {
            let began = Instant::now();
            let outcome = run.as_mut().poll(context);
            took += began.elapsed();
            outcome
        });
        next = slice.await.next;
        pause().await;
        if next == span.end || Instant::now() >= deadline {
            return took.as_secs_f64() * (span.end - span.start) as f64 / (next - span.start) as f64;
        }
    }
}

/// The total of a population and its margin, from a sample that was drawn without replacement.
fn extrapolate(sample: &[f64], population: u64) -> (f64, f64) {
    let size = sample.len() as f64;
    let mean = sample.iter().sum::<f64>() / size;
    // One value says nothing of the spread, so it is taken to be as large as the value.
    let variance = match sample {
        [_] => mean * mean,
        _ => sample.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (size - 1.0),
    };
    let unsampled = 1.0 - size / population as f64;
    (mean * population as f64, CONFIDENCE * (variance / size * unsampled).sqrt() / mean.max(f64::MIN_POSITIVE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_whole_population_has_no_margin() {
        assert_eq!(extrapolate(&[1.0, 2.0, 6.0], 3), (9.0, 0.0));
    }

    #[test]
    fn the_margin_holds_about_19_times_in_20() {
        let mut random = fastrand::Rng::with_seed(19);
        let mut population: Vec<_> = (0..2000).map(|_| random.f64().powi(3)).collect();
        let truth: f64 = population.iter().sum();
        let holds = (0..1000).filter(|_| {
            random.shuffle(&mut population);
            let (total, margin) = extrapolate(&population[..300], 2000);
            (total - truth).abs() <= margin * total
        });
        assert!((925..=975).contains(&holds.count()));
    }
}
