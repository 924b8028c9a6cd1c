//! Tries again, on another worker if there is one, for as long as there is progress.

use std::{
    error::Error as _,
    sync::Arc,
    time::{Duration, Instant},
};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use super::{Error, Method, Workers, workers::Link};
use crate::api::root_cause;

const FIRST_DELAY: Duration = Duration::from_millis(50);
const LONGEST_DELAY: Duration = Duration::from_secs(1);
/// Moving to another worker takes less than this.
const WARN_AFTER: Duration = Duration::from_secs(1);

pub(super) struct Retry<'a> {
    workers: &'a Workers,
    link: Option<Arc<Link>>,
    failing_since: Option<Instant>,
    delay: Duration,
}

impl<'a> Retry<'a> {
    pub fn new(workers: &'a Workers) -> Self {
        Self { workers, link: None, failing_since: None, delay: FIRST_DELAY }
    }

    /// Calls until a worker takes the call.
    pub async fn call<M: Method>(&mut self, request: &M) -> Result<M::Response, Error> {
        loop {
            self.link = self.workers.choose(self.failing_since.is_some());
            let failure = match &self.link {
                Some(link) => match request.clone().send(link.connection.clone()).await {
                    Ok(response) => return Ok(response),
                    Err(status) => status,
                },
                None => match self.workers.resolve().await {
                    Ok(()) => continue,
                    Err(status) => status,
                },
            };
            self.recover(failure).await?;
        }
    }

    pub fn note_progress(&mut self) {
        (self.failing_since, self.delay) = (None, FIRST_DELAY);
        self.workers.note_progress();
    }

    /// Waits until another try is in order, or says why none is.
    pub async fn recover(&mut self, status: Status) -> Result<(), Error> {
        let link = self.link.take();
        let worker =
            link.as_ref().and_then(|link| link.address).map(|address| format!("{address}: ")).unwrap_or_default();
        if let Some(reason) = refused_handshake(&status) {
            return Err(Error::Refused(format!("{worker}{reason}")));
        }
        if !is_breakage(&status) && !matches!(status.code(), Code::Unavailable | Code::ResourceExhausted) {
            return Err(status.into());
        }
        let failing_since = *self.failing_since.get_or_insert_with(Instant::now);
        let (failing_for, patience) =
            (failing_since.max(self.workers.last_progress()).elapsed(), self.workers.patience);
        let trouble = format!("{worker}{}", Error::from(status.clone()));
        if failing_for >= patience {
            return Err(Error::Failed(trouble));
        }
        if failing_for >= WARN_AFTER {
            self.workers.warn_once(&format!("{trouble}; trying again for up to {patience:?} (--retry-for)"));
        }

        link.inspect(|link| link.note_failure());
        if !self.workers.has_fresh_worker() {
            _ = self.workers.resolve().await;
        }
        if !self.workers.has_fresh_worker() {
            let asked = status.get_details_retry_info().and_then(|info| info.retry_delay).unwrap_or_default();
            tokio::time::sleep(self.delay.max(asked)).await;
            self.delay = (2 * self.delay).min(LONGEST_DELAY);
        }
        Ok(())
    }
}

/// Whether a status was made here, from a stream that broke, and not by a worker. Tonic gives those a
/// source, except when a proxy ends a stream early but in good order.
fn is_breakage(status: &Status) -> bool {
    const SIGNS: [&str; 2] = ["Unexpected EOF decoding stream", "protocol error: missing grpc-status trailer"];
    status.source().is_some() || SIGNS.iter().any(|sign| status.message().starts_with(sign))
}

/// The layers below keep only the text of these errors, so their words are all there is to go by.
fn refused_handshake(status: &Status) -> Option<String> {
    const SIGNS: [(&str, &str); 4] = [
        ("invalid peer certificate", "the worker's certificate is refused"),
        ("received fatal alert", "the worker refuses this client"),
        ("received corrupt message", "the worker does not speak TLS"),
        ("frame with invalid size", "the answer is not plaintext gRPC; a worker with TLS needs --tls-ca or https://"),
    ];
    let reason = root_cause(status.source()?);
    SIGNS.iter().find(|(sign, _)| reason.contains(sign)).map(|(_, meaning)| format!("{meaning} ({reason})"))
}

/// A stream that ended in OK without saying that it was whole.
pub(super) fn cut_short() -> Status {
    Status::unavailable("the stream ended before its last response")
}

impl Workers {
    /// A call with one answer.
    pub async fn call<M: Method>(&self, request: M) -> Result<M::Response, Error> {
        Retry::new(self).call(&request).await
    }
}
