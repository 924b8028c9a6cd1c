//! `puzzled serve`.

use std::{io::IsTerminal, net::SocketAddr, num::NonZeroUsize, path::PathBuf};

use clap::Args;
use tracing_subscriber::EnvFilter;

use super::{
    Session, block_on,
    error::{Result, refused},
    signal::stop_signal,
};
use crate::server::{
    Server, Settings,
    settings::{Log, LogFormat},
};

/// Run a worker
///
/// A flag overrides a PUZZLED__SECTION__KEY variable, which overrides the settings file.
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled serve
  PUZZLED__LOG__FORMAT=json puzzled serve --listen 0.0.0.0:50051 --config puzzled.toml")]
pub(super) struct Serve {
    /// The address to listen on [default: 127.0.0.1:50051]
    #[arg(long, value_name = "IP:PORT")]
    listen: Option<SocketAddr>,
    /// A TOML file of settings
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl Serve {
    pub fn run(self, session: &Session) -> Result {
        if session.has_client_options() {
            return Err(refused(
                "--server and --tls-… are for clients; a worker takes --listen, and TLS from its settings",
            ));
        }
        let mut settings = Settings::load(self.config.as_deref())?;
        settings.server.listen = self.listen.unwrap_or(settings.server.listen);
        settings.server.threads = session.threads.or(settings.server.threads);
        start_logs(&settings.log)?;
        let threads = settings.server.threads.or_else(|| std::thread::available_parallelism().ok());
        block_on(threads.map_or(1, NonZeroUsize::get), Self::serve(settings))
    }

    async fn serve(settings: Settings) -> Result {
        let stop = stop_signal()?;
        let server = Server::bind(settings)?;
        let side_port = |address: Option<SocketAddr>| address.map(tracing::field::display);
        let health = side_port(server.health_address());
        let metrics = side_port(server.metrics_address());
        let web = side_port(server.web_address());
        tracing::info!(address = %server.address(), web, health, metrics, version = env!("CARGO_PKG_VERSION"), "listening");
        Ok(server.serve(stop).await?)
    }
}

fn start_logs(log: &Log) -> Result {
    // A lone word that is no level would be taken for a target, and silence everything else.
    let is_mistyped = |directive: &str| {
        !directive.contains('=') && directive.trim().parse::<tracing::level_filters::LevelFilter>().is_err()
    };
    let filter = EnvFilter::try_new(&log.filter).ok().filter(|_| !log.filter.split(',').any(is_mistyped));
    let filter = filter.ok_or_else(|| {
        refused("bad settings: log.filter must be a level, like info, or directives like warn,puzzled=debug")
    })?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr).with_target(false);
    match log.format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(panic = ?panic.to_string(), "a task panicked")));
    Ok(())
}
