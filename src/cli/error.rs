//! The ways in which a command ends early, and their exit statuses.

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use crate::{client, server};

pub(super) type Result<T = ()> = std::result::Result<T, CommandError>;

#[derive(Debug)]
pub(super) enum CommandError {
    /// The rest of the work is not needed: its reader has gone, or its result is already there.
    Needless,
    /// The answer, already given, is no.
    No,
    /// Another try will not mend it.
    Refused(String),
    /// Another try may.
    Failed(String),
}

pub(super) const FAILED: u8 = 3;

pub(super) fn refused(reason: impl Display) -> CommandError {
    CommandError::Refused(reason.to_string())
}

/// A worker sent what no worker should.
pub(super) fn garbled(reason: impl Display) -> CommandError {
    CommandError::Failed(format!("the worker's answer is garbled: {reason}"))
}

/// A file that cannot be used as it was named is the user's to mend. A full disk or a lost mount may pass.
pub(super) fn file_error(location: impl Display, error: io::Error) -> CommandError {
    use io::ErrorKind::*;
    let message = format!("{location}: {error}");
    match error.kind() {
        NotFound | PermissionDenied | IsADirectory | NotADirectory | ReadOnlyFilesystem | InvalidFilename
        | InvalidInput | InvalidData => CommandError::Refused(message),
        _ => CommandError::Failed(message),
    }
}

/// Writes a message to standard error. It may quote a user's text, which must not act on the terminal or pass for
/// another message.
pub(super) fn tell(message: impl Display) {
    let mut text = String::from("puzzled: ");
    for character in message.to_string().trim_end().chars() {
        match character {
            '\n' => text.push_str("\n  "),
            _ if character.is_control() => text.extend(character.escape_default()),
            _ => text.push(character),
        }
    }
    _ = io::stderr().write_all((text + "\n").as_bytes());
}

impl CommandError {
    /// Says where the bad input is.
    pub fn at(self, location: impl Display) -> Self {
        match self {
            Self::Refused(reason) => Self::Refused(format!("{location}: {reason}")),
            other => other,
        }
    }

    pub fn report(self) -> ExitCode {
        if let Self::Refused(message) | Self::Failed(message) = &self {
            tell(message);
        }
        ExitCode::from(match self {
            Self::Needless => 0,
            Self::No => 1,
            Self::Refused(_) => 2,
            Self::Failed(_) => FAILED,
        })
    }
}

impl From<io::Error> for CommandError {
    fn from(error: io::Error) -> Self {
        if error.kind() == io::ErrorKind::BrokenPipe { Self::Needless } else { Self::Failed(error.to_string()) }
    }
}

impl From<arrow_schema::ArrowError> for CommandError {
    fn from(error: arrow_schema::ArrowError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<parquet::errors::ParquetError> for CommandError {
    fn from(error: parquet::errors::ParquetError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl From<client::Error> for CommandError {
    fn from(error: client::Error) -> Self {
        match error {
            client::Error::Failed(reason) => Self::Failed(reason),
            client::Error::Address(reason) => refused(format_args!("--server {reason}")),
            client::Error::NotPlaintext(_) => {
                refused(format_args!("{error}; a worker with TLS needs --tls-ca or https://"))
            }
            _ => refused(error),
        }
    }
}

impl From<server::Error> for CommandError {
    fn from(error: server::Error) -> Self {
        if matches!(error, server::Error::Settings(_)) { refused(error) } else { Self::Failed(error.to_string()) }
    }
}
