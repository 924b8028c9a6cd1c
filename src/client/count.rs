//! Counts that survive their workers.

use std::cell::RefCell;

use futures_util::{StreamExt, stream::FuturesUnordered};

use super::{
    Error, Tracking, Workers, check_plan,
    retry::{Retry, cut_short},
    workers::LOOKUP_INTERVAL,
};
use crate::Shard;

/// With this many parts a worker, a slow worker delays the end only a little.
const PARTS_A_WORKER: usize = 16;

/// Where one part of a count stands.
#[derive(Clone, Default)]
pub struct Part {
    pub token: String,
    pub fraction: f64,
}

#[derive(Default)]
pub struct Total {
    pub sum: u64,
    /// Whether the sum is a shard's term of a unique count.
    pub in_eighths: bool,
    pub plan: String,
}

/// Counts a shard in parts. `tokens` continues the parts of an earlier run; `report` sees every change.
pub async fn count<T: Tracking, E: From<Error>>(
    workers: &Workers,
    request: T,
    shard: Shard,
    mut tokens: Vec<String>,
    report: impl FnMut(&[Part]) -> Result<(), E>,
) -> Result<Total, E> {
    if tokens.is_empty() {
        let parts = if workers.is_single() { 1 } else { PARTS_A_WORKER * workers.count() };
        tokens = vec![String::new(); parts.min((u32::MAX / shard.count()) as usize)];
    }
    let parts: Vec<_> = tokens.iter().map(|token| Part { token: token.clone(), fraction: 0.0 }).collect();
    let (count, shared) = (parts.len() as u32, RefCell::new((parts, Total::default(), report)));

    let count_part = async |(index, token): (u32, String)| {
        let nested = Shard::new(index, count).ok().and_then(|part| shard.split(part));
        let mut request = request.clone();
        request.options().shard =
            Some(nested.ok_or_else(|| Error::Refused("there are too many parts for this shard".into()))?.into());
        request.options().resume_token = token;
        let mut retry = Retry::new(workers);
        loop {
            let mut reports = retry.call(&request).await?;
            let failure = loop {
                let (sum, in_eighths, progress) = match reports.message().await.map(|report| report.and_then(T::read)) {
                    Ok(Some(report)) => report,
                    Ok(_) => break cut_short(),
                    Err(status) => break status,
                };
                retry.note_progress();
                request.options().resume_token.clone_from(&progress.resume_token);
                if progress.done {
                    // Reading the status lets the worker see the call end well.
                    _ = reports.message().await;
                }

                let (parts, total, report) = &mut *shared.borrow_mut();
                check_plan(&mut total.plan, &progress.plan)?;
                parts[index as usize] = Part { token: progress.resume_token, fraction: progress.fraction };
                report(parts)?;
                if progress.done {
                    (total.sum, total.in_eighths) = (total.sum + sum, in_eighths);
                    return Ok::<_, E>(());
                }
            };
            retry.recover(failure).await?;
        }
    };
    // One part at a time for each worker, however many there are by now.
    let (mut waiting, mut running) = ((0..).zip(tokens), FuturesUnordered::new());
    while !running.is_empty() || waiting.size_hint().0 > 0 {
        running.extend(waiting.by_ref().take(workers.count().saturating_sub(running.len())).map(&count_part));
        if let Ok(Some(counted)) = tokio::time::timeout(LOOKUP_INTERVAL, running.next()).await {
            counted?;
        }
    }
    drop(running);

    let (_, total, _) = shared.into_inner();
    Ok(if total.in_eighths && shard == Shard::WHOLE {
        Total { sum: total.sum / 8, in_eighths: false, ..total }
    } else {
        total
    })
}
