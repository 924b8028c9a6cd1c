//! The client's errors, and what a gRPC status means for a call.

use std::{error::Error as StdError, fmt::Display, iter::successors};

use tonic::{Code, Status};
use tonic_types::StatusExt;

use crate::api::{EntryError, certificate_advice, root_cause};

/// Why a call has no answer. Only after [`Error::Failed`] can another try help.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A field of the request is at fault.
    #[error("{field}: {reason}")]
    Invalid {
        /// The path of the field, like `board.queens[3]`.
        field: String,
        /// What is wrong with it.
        reason: String,
    },
    /// An address is malformed, or does not go with the TLS options.
    #[error("{0}")]
    Address(String),
    /// The worker at this address does not answer in plaintext gRPC. Most likely it wants TLS.
    #[error("{0}: the answer is not plaintext gRPC")]
    NotPlaintext(String),
    /// Something else must change first, such as a certificate or a setting of the worker.
    #[error("{0}")]
    Refused(String),
    /// No worker took the call in time, or one failed at it.
    #[error("{0}")]
    Failed(String),
}

impl Error {
    /// The field of the request that is at fault, if one is.
    pub fn field(&self) -> Option<&str> {
        if let Self::Invalid { field, .. } = self { Some(field) } else { None }
    }

    pub(super) fn invalid(field: &str, reason: impl Display) -> Self {
        Self::Invalid { field: field.into(), reason: reason.to_string() }
    }
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        if let Some(violation) = status.get_details_bad_request().and_then(|mut bad| bad.field_violations.pop()) {
            return Self::Invalid { field: violation.field, reason: violation.description };
        }
        match status.code() {
            _ if is_refusal(&status) => Self::Refused(status.message().into()),
            Code::Unauthenticated | Code::PermissionDenied => Self::Refused(root_cause(&status)),
            _ if status.source().is_some() => Self::Failed(root_cause(&status)),
            code => Self::Failed(format!("{} ({code:?})", status.message())),
        }
    }
}

impl From<&EntryError> for Error {
    fn from(EntryError { code, message, field }: &EntryError) -> Self {
        if field.is_empty() {
            return Status::new(Code::from(*code), message).into();
        }
        // The message names the field too, for callers that show nothing else.
        Self::invalid(field, message.strip_prefix(&format!("{field}: ")).unwrap_or(message))
    }
}

impl From<tokio::task::JoinError> for Error {
    fn from(panic: tokio::task::JoinError) -> Self {
        Self::Failed(panic.to_string())
    }
}

/// A stream that ended in OK without saying that it was whole.
pub(super) fn cut_short() -> Status {
    Status::unavailable("the stream ended before its last response")
}

/// Whether the worker will never take this request. Tonic gives OUT_OF_RANGE for a message that is too large.
pub(super) fn is_refusal(status: &Status) -> bool {
    matches!(status.code(), Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange)
}

/// Whether the worker turned the request away only for now, or the connection broke.
pub(super) fn is_transient(status: &Status) -> bool {
    // Tonic gives a broken stream's status a source, except when a proxy ends the stream early but in good order.
    const ENDED_EARLY: [&str; 2] = ["Unexpected EOF decoding stream", "protocol error: missing grpc-status trailer"];
    matches!(status.code(), Code::Unavailable | Code::ResourceExhausted)
        || status.source().is_some()
        || ENDED_EARLY.iter().any(|start| status.message().starts_with(start))
}

/// Whether HTTP/2 guarantees that no worker has begun a request that got no response headers.
pub(super) fn is_unsent(status: &Status) -> bool {
    let mut causes = successors(status.source(), |&error| error.source());
    match causes.find_map(<dyn StdError>::downcast_ref::<h2::Error>) {
        Some(error) => error.is_remote() && (error.is_go_away() || error.reason() == Some(h2::Reason::REFUSED_STREAM)),
        // Hyper cancels the requests that are still in its queue when their connection closes.
        None => status.source().is_some() && status.code() == Code::Cancelled,
    }
}

/// The error of a handshake that will never succeed. Tonic keeps only the text of these errors.
pub(super) fn handshake_error(worker: &str, status: &Status) -> Option<Error> {
    const MEANINGS: [(&str, &str); 3] = [
        ("invalid peer certificate", "the worker's certificate is refused"),
        ("received fatal alert", "the worker refuses this client"),
        ("received corrupt message", "the worker does not speak TLS"),
    ];
    let cause = root_cause(status.source()?);
    if cause.contains("frame with invalid size") {
        return Some(Error::NotPlaintext(worker.into()));
    }
    let (_, meaning) = MEANINGS.iter().find(|(words, _)| cause.contains(words))?;
    Some(Error::Refused(format!("{worker}: {meaning} ({})", with_advice(&cause))))
}

/// A TLS error's text, and what to change if it is one of the usual faults of a certificate.
pub(super) fn with_advice(cause: &str) -> String {
    let Some(advice) = certificate_advice(cause) else { return cause.into() };
    format!("{cause}; {advice}; see \"Make certificates\" in docs/operations.md")
}
