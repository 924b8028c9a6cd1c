//! Every way a call fails, and its status.

use std::{fmt::Display, time::Duration};

use tonic::{Code, Status};
use tonic_types::{ErrorDetails, StatusExt};

use crate::{
    api::{self, limits::TOKEN_FIELD},
    engine::{Stop, TokenError},
};

/// Long enough for many small jobs to end, and short enough to go unnoticed.
const RETRY_DELAY: Duration = Duration::from_millis(250);

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{field}: {reason}")]
    Invalid { field: String, reason: String },
    #[error("{TOKEN_FIELD}: {0}")]
    Unresumable(TokenError),
    #[error(transparent)]
    Stopped(#[from] Stop),
    /// The caller's own stream of requests failed.
    #[error("{}", .0.message())]
    Transport(Box<Status>),
}

impl Fault {
    pub fn invalid(field: impl Display, reason: impl Display) -> Self {
        Self::Invalid { field: field.to_string(), reason: reason.to_string() }
    }

    fn code(&self) -> Code {
        match self {
            Self::Invalid { .. } => Code::InvalidArgument,
            Self::Unresumable(_) => Code::FailedPrecondition,
            Self::Stopped(Stop::TooManyJobs | Stop::NoBufferMemory | Stop::NoTableMemory | Stop::NoThreads) => {
                Code::ResourceExhausted
            }
            Self::Stopped(Stop::Draining | Stop::Stalled) => Code::Unavailable,
            Self::Stopped(Stop::Deadline) => Code::DeadlineExceeded,
            Self::Stopped(Stop::Panicked) => Code::Internal,
            Self::Transport(status) => status.code(),
        }
    }
}

impl From<TokenError> for Fault {
    fn from(error: TokenError) -> Self {
        match error {
            TokenError::Damaged | TokenError::OtherRequest => Self::invalid(TOKEN_FIELD, error),
            TokenError::OtherPlan | TokenError::Version(_) => Self::Unresumable(error),
        }
    }
}

impl From<Fault> for Status {
    fn from(fault: Fault) -> Self {
        let details = match &fault {
            Fault::Invalid { field, reason } => ErrorDetails::with_bad_request_violation(field, reason),
            _ if fault.code() == Code::ResourceExhausted => ErrorDetails::with_retry_info(Some(RETRY_DELAY)),
            _ => return Self::new(fault.code(), fault.to_string()),
        };
        Self::with_error_details(fault.code(), fault.to_string(), details)
    }
}

impl From<Fault> for api::EntryError {
    fn from(fault: Fault) -> Self {
        let (code, message) = (fault.code().into(), fault.to_string());
        Self { code, message, field: if let Fault::Invalid { field, .. } = fault { field } else { String::new() } }
    }
}

/// Lays an error at a field of the request.
pub(super) trait InField<T> {
    fn in_field(self, field: impl Display) -> Result<T, Fault>;
}

impl<T, E: Display> InField<T> for Result<T, E> {
    fn in_field(self, field: impl Display) -> Result<T, Fault> {
        self.map_err(|reason| Fault::invalid(field, reason))
    }
}

/// Checks a number of entries against its limit.
pub(super) fn at_most(field: &str, count: usize, limit: usize, what: &str) -> Result<(), Fault> {
    if count > limit {
        Err(Fault::invalid(field, format_args!("{count} {what} are more than the limit of {limit}")))
    } else {
        Ok(())
    }
}
