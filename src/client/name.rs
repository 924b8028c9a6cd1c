//! An address as the user gives it, and how to connect to the workers behind it.

use std::{net::SocketAddr, time::Duration};

use http::Uri;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use super::Error;
use crate::api::root_cause;

const DEFAULT_PORT: u16 = 50051;
/// A worker that is silent for twice this long is taken for dead.
const KEEPALIVE: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// What a client trusts and shows, in PEM. With none of it, only `https://` addresses use TLS.
#[derive(Default)]
pub struct Tls {
    pub authority: Option<Vec<u8>>,
    pub certificate_and_key: Option<(Vec<u8>, Vec<u8>)>,
    /// The name in the workers' certificates, if it is not that of their address.
    pub name: Option<String>,
}

/// A name that may stand for several workers.
pub(super) struct Name {
    pub uri: Uri,
    tls: Option<ClientTlsConfig>,
}

impl Name {
    pub fn new(address: &str, tls: &Tls) -> Result<Self, Error> {
        let wants_tls = tls.authority.is_some() || tls.certificate_and_key.is_some() || tls.name.is_some();
        let scheme = if wants_tls { "https://" } else { "http://" };
        let malformed =
            || Error::Refused(format!("--server {address:?} is not HOST:PORT, http://HOST:PORT or https://HOST:PORT"));
        let uri: Uri = format!("{}{address}", if address.contains("://") { "" } else { scheme })
            .parse()
            .map_err(|_| malformed())?;
        let (Some(host), Some(authority), "/") = (uri.host(), uri.authority(), uri.path()) else {
            return Err(malformed());
        };
        if host.is_empty() || uri.port().is_none() && authority != host {
            return Err(malformed());
        }
        match uri.scheme_str() {
            Some("http") if wants_tls => {
                return Err(Error::Refused(format!("--server {address} is plaintext, but TLS options are given")));
            }
            Some("http") => return Ok(Self { uri, tls: None }),
            Some("https") => {}
            _ => return Err(malformed()),
        }
        let mut config =
            ClientTlsConfig::new().domain_name(tls.name.as_deref().unwrap_or(host.trim_matches(['[', ']'])));
        config = match &tls.authority {
            Some(authority) => config.ca_certificate(Certificate::from_pem(authority)),
            None => config.with_native_roots(),
        };
        if let Some((certificate, key)) = &tls.certificate_and_key {
            config = config.identity(Identity::from_pem(certificate, key));
        }
        let name = Self { uri, tls: Some(config) };
        // Faults in the certificates show when an endpoint is made.
        name.endpoint(([127, 0, 0, 1], DEFAULT_PORT).into())
            .map_err(|error| Error::Refused(format!("TLS: {}", root_cause(&error))))?;
        Ok(name)
    }

    pub async fn resolve(&self) -> std::io::Result<impl Iterator<Item = SocketAddr>> {
        tokio::net::lookup_host(format!(
            "{}:{}",
            self.uri.host().unwrap_or_default(),
            self.uri.port_u16().unwrap_or(DEFAULT_PORT)
        ))
        .await
    }

    pub fn endpoint(&self, address: SocketAddr) -> Result<Endpoint, tonic::transport::Error> {
        let endpoint = Endpoint::from_shared(format!("{}://{address}", self.uri.scheme_str().unwrap_or_default()))?
            .origin(self.uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_frame_size(1 << 20)
            // Streams that wait their turn hold their windows. They must not use up the connection's.
            .initial_connection_window_size(1 << 30);
        self.tls.iter().try_fold(endpoint, |endpoint, tls| endpoint.tls_config(tls.clone().timeout(CONNECT_TIMEOUT)))
    }
}
