//! The options that all commands share: which workers to call, and where and how to write.

use std::{
    num::NonZeroUsize,
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{Args, ValueEnum};

use super::{
    failure::{Outcome, complain, file_fault, refused},
    output::Output,
};
use crate::{
    client::{Remote, Tls, Workers},
    server::settings::MAX_THREADS,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Format {
    Text,
    Jsonl,
    Csv,
    Packed,
    Draw,
    Svg,
    Graphml,
}

impl Format {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Draw | Self::Svg)
    }
}

#[derive(Args)]
pub(super) struct Session {
    /// How to write the results; draw is for the terminal
    #[arg(long, short, global = true, value_enum, default_value = "text", help_heading = "Output")]
    pub format: Format,
    /// Write to a file, which appears only when it is whole
    #[arg(long, short, global = true, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,

    /// Call these workers: HOST:PORT, several with commas, or a name with several addresses
    #[arg(long, global = true, value_name = "ADDRESS", value_delimiter = ',', help_heading = "Workers")]
    server: Vec<String>,
    /// Threads of this process's own worker [default: one a core]
    #[arg(long, global = true, value_name = "N", conflicts_with = "server", value_parser = threads, help_heading = "Workers")]
    pub threads: Option<NonZeroUsize>,
    /// Give up after failing for this long without progress
    // Longer than the 30 seconds for which a cluster's DNS may give the addresses of pods that are gone.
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

fn threads(text: &str) -> Result<NonZeroUsize, String> {
    let threads = text.parse().ok().filter(|threads: &NonZeroUsize| threads.get() <= MAX_THREADS);
    threads.ok_or_else(|| format!("must be 1 to {MAX_THREADS}"))
}

impl Session {
    /// The format, if the command has it.
    pub fn format_among(&self, known: &[Format]) -> Outcome<Format> {
        let names = || known.iter().map(|format| format.name()).collect::<Vec<_>>().join(", ");
        known
            .contains(&self.format)
            .then_some(self.format)
            .ok_or_else(|| refused(format!("this command has no format {}: it has {}", self.format.name(), names())))
    }

    pub fn open(&self) -> Outcome<Output> {
        let out = Output::open(self.output.as_deref().filter(|&path| path != Path::new("-")))?;
        if self.format == Format::Packed && out.is_terminal() {
            return Err(refused("packed records are not text: give --output, or a pipe"));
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

    pub async fn workers(&self) -> Outcome<Workers> {
        if self.server.is_empty() {
            return match self.has_tls_options() {
                true => Err(refused("the TLS options need --server")),
                false => Ok(Workers::embedded(crate::server::embedded(self.threads)?)),
            };
        }
        let read = |path: &Option<PathBuf>| {
            path.as_ref().map(|path| std::fs::read(path).map_err(|error| file_fault(path.display(), error))).transpose()
        };
        let certificate_and_key = read(&self.tls_certificate)?.zip(read(&self.tls_key)?);
        let tls = Tls { authority: read(&self.tls_ca)?, certificate_and_key, name: self.tls_name.clone() };
        let remote = Remote { addresses: self.server.clone(), tls, patience: self.retry_for, warn: complain };
        Ok(Workers::remote(remote).await?)
    }
}
