//! Long searches, which report their progress while they run.

use prost::Message;

use super::{Encoded, Error, resume::REPORT_INTERVAL};
use crate::engine::{self, Call, PoolHost, Sink};

/// Runs work on the pool, and sends what `report` gives about once a second until the work ends.
pub(super) async fn with_reports<T: Send + 'static, R: Message + Default>(
    call: &Call,
    sink: &Sink<Encoded<R>>,
    work: impl Future<Output = T> + Send + 'static,
    report: impl Fn() -> R,
) -> Result<T, Error> {
    let mut work = call.spawn(work);
    loop {
        if let Ok(outcome) = tokio::time::timeout(REPORT_INTERVAL, &mut work).await {
            return Ok(outcome?);
        }
        sink.send(Encoded::unencoded(report())).await?;
    }
}

/// The error of a search that was given no more memory. `reached` says how far it had come.
pub(super) fn out_of_memory(host: &PoolHost, reached: impl ToString) -> Error {
    match host.refusal() {
        engine::Error::NeverFits { setting, limit_mib, .. } => {
            Error::Outgrown { reached: reached.to_string(), setting, limit_mib }
        }
        error => error.into(),
    }
}
