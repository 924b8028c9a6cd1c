//! The options that all commands share: which workers to call, and where and how to write.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::Args;

use super::{
    error::{Result, file_error, refused, tell},
    output::Output,
    print::{Format, Printer},
};
use crate::{
    client::{Client, Event, Options, Tls},
    server::settings::MAX_THREADS,
};

#[derive(Args)]
pub(super) struct Session {
    /// How to write the results; draw is for the terminal
    #[arg(long, short, global = true, value_enum, default_value = "text", help_heading = "Output")]
    pub format: Format,
    /// Write to a file, which appears only when it is whole
    #[arg(long, short, global = true, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Send the work to these workers, as HOST:PORT with commas between; a name may stand for several
    #[arg(long, global = true, value_name = "ADDRESS", value_delimiter = ',', help_heading = "Workers")]
    server: Vec<String>,
    /// Threads to compute with, when there is no --server [default: one for each core]
    #[arg(long, global = true, value_name = "N", conflicts_with = "server", value_parser = threads, help_heading = "Workers")]
    pub threads: Option<NonZeroUsize>,
    /// Give up when no worker has made progress for this long
    #[arg(long, global = true, value_name = "TIME", default_value = "60s", value_parser = humantime_serde::re::humantime::parse_duration, help_heading = "Workers")]
    retry_for: Duration,
    /// Use TLS, and trust this authority (PEM) [default with https://: the system's]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Workers")]
    tls_ca: Option<PathBuf>,
    /// Use TLS, and show this client certificate (PEM)
    #[arg(long, global = true, value_name = "FILE", requires = "tls_key", help_heading = "Workers")]
    tls_certificate: Option<PathBuf>,
    /// The client certificate's key (PEM)
    #[arg(long, global = true, value_name = "FILE", requires = "tls_certificate", help_heading = "Workers")]
    tls_key: Option<PathBuf>,
    /// Use TLS, and expect this name in the workers' certificates
    #[arg(long, global = true, value_name = "NAME", help_heading = "Workers")]
    tls_name: Option<String>,
}

fn threads(text: &str) -> std::result::Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("must be 1 to {MAX_THREADS}"))
}

impl Session {
    fn check_format(&self, formats: &[Format]) -> Result {
        if !formats.contains(&self.format) {
            let names = formats.iter().map(Format::to_string).collect::<Vec<_>>().join(", ");
            return Err(refused(format_args!("this command has no format {}: it has {names}", self.format)));
        }
        Ok(())
    }

    /// A printer that ignores `--output`.
    pub fn stdout_printer(&self, formats: &[Format]) -> Result<Printer> {
        self.check_format(formats)?;
        Ok(Printer::new(self.format, Output::open(None)?))
    }

    /// Opens the output, if the format is one of those that the command has.
    pub fn printer(&self, formats: &[Format]) -> Result<Printer> {
        self.check_format(formats)?;
        let extension = self.output.as_deref().and_then(|path| path.extension()?.to_str());
        if let (Format::Text, Some(format @ ("arrow" | "parquet"))) = (self.format, extension) {
            return Err(refused(format_args!("--output names a .{format} file, so give --format {format}")));
        }
        Ok(Printer::new(self.format, self.open()?))
    }

    pub fn open(&self) -> Result<Output> {
        let out = Output::open(self.output.as_deref().filter(|&path| path != Path::new("-")))?;
        if (self.format == Format::Packed || self.format.is_columnar()) && out.is_terminal() {
            return Err(refused(format_args!("{} records are not text: give --output, or a pipe", self.format)));
        }
        Ok(out)
    }

    /// Whether any option is given that only a client takes.
    pub fn has_client_options(&self) -> bool {
        !self.server.is_empty() || self.has_tls_options()
    }

    fn has_tls_options(&self) -> bool {
        self.tls_ca.is_some() || self.tls_certificate.is_some() || self.tls_name.is_some()
    }

    pub async fn client(&self) -> Result<Client> {
        if self.server.is_empty() {
            if self.has_tls_options() {
                return Err(refused("the TLS options need --server"));
            }
            return Ok(Client::local(self.threads)?);
        }
        let read = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| std::fs::read(path).map_err(|error| file_error(path.display(), error))).transpose()
        };
        let certificate_and_key = read(&self.tls_certificate)?.zip(read(&self.tls_key)?);
        let tls = Tls { authority: read(&self.tls_ca)?, certificate_and_key, name: self.tls_name.clone() };
        let retry_for = self.retry_for;
        let on_event = Arc::new(move |event| match event {
            Event::WorkerLost { address, reason } => {
                tell(format_args!("lost the worker at {address}: {reason}; its work will be sent again"));
            }
            Event::Retrying { reason } => {
                tell(format_args!("{reason}; trying again for up to {retry_for:?} (--retry-for)"));
            }
        });
        Ok(Client::connect(&self.server, Options { tls, retry_for, on_event }).await?)
    }
}
