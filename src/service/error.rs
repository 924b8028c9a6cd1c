//! Every way a call fails, and its status.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{
    api::{self, limits::TOKEN_FIELD},
    engine::{self, TokenError},
};

/// Long enough for many small jobs to end, and short enough to go unnoticed.
const RETRY_DELAY: Duration = Duration::from_millis(250);
/// Where gRPC's own retries look for the delay. They ignore `RetryInfo`.
pub(crate) const PUSHBACK_HEADER: &str = "grpc-retry-pushback-ms";

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    #[error("{field}: {reason}")]
    Invalid { field: String, reason: String },
    #[error("{TOKEN_FIELD}: {0}")]
    Unresumable(TokenError),
    #[error("the search outgrew its memory: {reached}; to go further, raise the worker's {setting} from {limit_mib}")]
    Outgrown { reached: String, setting: &'static str, limit_mib: usize },
    #[error(transparent)]
    Engine(#[from] engine::Error),
    #[error(transparent)]
    Undecodable(#[from] prost::DecodeError),
    /// The caller's own stream of requests failed.
    #[error("{}", .0.message())]
    Transport(Box<Status>),
}

impl Error {
    pub fn invalid(field: impl Display, reason: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), reason: reason.to_string() }
    }

    /// Another try can help after RESOURCE_EXHAUSTED and UNAVAILABLE, and after no other code.
    fn code(&self) -> Code {
        use engine::Error::*;
        match self {
            Self::Invalid { .. } => Code::InvalidArgument,
            Self::Unresumable(_) | Self::Outgrown { .. } | Self::Engine(NeverFits { .. }) => Code::FailedPrecondition,
            Self::Engine(TooManyJobs | NoBufferMemory | NoTableMemory) => Code::ResourceExhausted,
            Self::Engine(Draining | Stalled | GaveWay) => Code::Unavailable,
            Self::Engine(Deadline) => Code::DeadlineExceeded,
            // This is gRPC's code for a message that cannot be parsed.
            Self::Undecodable(_) | Self::Engine(Panicked | NoThreads) => Code::Internal,
            Self::Transport(status) => status.code(),
        }
    }
}

impl From<TokenError> for Error {
    fn from(error: TokenError) -> Self {
        match error {
            TokenError::Damaged | TokenError::OtherRequest => Self::invalid(TOKEN_FIELD, error),
            TokenError::OtherPlan | TokenError::Version(_) => Self::Unresumable(error),
        }
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let details = match &error {
            Error::Invalid { field, reason } => ErrorDetails::with_bad_request_violation(field, reason),
            Error::Unresumable(reason) => ErrorDetails::with_bad_request_violation(TOKEN_FIELD, reason.to_string()),
            Error::Transport(status) => return (**status).clone(),
            _ if error.code() == Code::ResourceExhausted => ErrorDetails::with_retry_info(Some(RETRY_DELAY)),
            _ => return Self::new(error.code(), error.to_string()),
        };
        let mut status = Self::with_error_details(error.code(), error.to_string(), details);
        if error.code() == Code::ResourceExhausted {
            status.metadata_mut().insert(PUSHBACK_HEADER, (RETRY_DELAY.as_millis() as u64).into());
        }
        status
    }
}

impl From<Error> for api::EntryError {
    fn from(error: Error) -> Self {
        let code = error.code().into();
        let message = error.to_string();
        Self { code, message, field: if let Error::Invalid { field, .. } = error { field } else { String::new() } }
    }
}

/// Blames an error on a field of the request.
pub(super) trait InField<T> {
    fn in_field(self, field: impl Display) -> Result<T, Error>;
}

impl<T, E: Display> InField<T> for Result<T, E> {
    fn in_field(self, field: impl Display) -> Result<T, Error> {
        self.map_err(|reason| Error::invalid(field, reason))
    }
}

/// Checks a number of entries against its limit.
pub(super) fn at_most(field: &str, count: usize, limit: usize, what: &str) -> Result<(), Error> {
    if count > limit {
        Err(Error::invalid(field, format_args!("{count} {what} are more than the limit of {limit}")))
    } else {
        Ok(())
    }
}
