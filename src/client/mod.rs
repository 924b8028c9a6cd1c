//! Calls workers: spreads shards over them, retries, and resumes what breaks.

mod batch;
mod count;
mod list;
mod methods;
mod name;
mod retry;
mod workers;

pub use batch::batch;
pub use count::{Part, Total, count};
pub use list::{list, plain_list};
use methods::Method;
pub use methods::{Listing, Tracking};
pub use name::Tls;
use tonic::{Code, Status};
pub use workers::{Remote, Workers};

use crate::api::root_cause;

/// Why a call has no answer.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Another try will not mend it.
    #[error("{0}")]
    Refused(String),
    #[error("{0}")]
    Failed(String),
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        match status.code() {
            // Tonic gives OUT_OF_RANGE for a request that is too large.
            Code::InvalidArgument | Code::FailedPrecondition | Code::OutOfRange => {
                Self::Refused(status.message().into())
            }
            Code::Unauthenticated | Code::PermissionDenied => Self::Refused(root_cause(&status)),
            _ if std::error::Error::source(&status).is_some() => Self::Failed(root_cause(&status)),
            code => Self::Failed(format!("{} ({code:?})", status.message())),
        }
    }
}

/// Notes the plan of a part, and refuses it if another part's differs.
fn check_plan(known: &mut String, plan: &str) -> Result<(), Error> {
    if known.is_empty() {
        plan.clone_into(known);
    }
    if known == plan {
        Ok(())
    } else {
        Err(Error::Refused(format!(
            "the workers divide this job differently (plans {known} and {plan}); use workers of one release"
        )))
    }
}
