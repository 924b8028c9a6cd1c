//! An address as the caller gives it, and how to connect to the workers behind it.

use std::{io, net::SocketAddr, time::Duration};

use http::Uri;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint, Identity};

use super::{Error, error::with_advice};
use crate::api::root_cause;

const GRPC_PORT: u16 = 50051;
const HTTPS_PORT: u16 = 443;
/// A worker that is silent for twice this long is taken for dead.
const KEEPALIVE: Duration = Duration::from_secs(5);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);

/// What a client trusts and shows. Setting any field turns TLS on; otherwise only `https://` addresses use it.
#[derive(Clone, Default)]
pub struct Tls {
    /// The authority that signed the workers' certificates, in PEM. By default the system's are trusted.
    pub authority: Option<Vec<u8>>,
    /// The client's certificate and its key, in PEM, for mutual TLS.
    pub certificate_and_key: Option<(Vec<u8>, Vec<u8>)>,
    /// The name in the workers' certificates, if it is not the host of their address.
    pub name: Option<String>,
}

impl Tls {
    fn config(&self, host: &str) -> ClientTlsConfig {
        let name = self.name.as_deref().unwrap_or(host.trim_matches(['[', ']']));
        let config = ClientTlsConfig::new().domain_name(name).timeout(CONNECT_TIMEOUT);
        let config = match &self.authority {
            Some(authority) => config.ca_certificate(Certificate::from_pem(authority)),
            None => config.with_native_roots(),
        };
        match &self.certificate_and_key {
            Some((certificate, key)) => config.identity(Identity::from_pem(certificate, key)),
            None => config,
        }
    }
}

/// A host and a port, which may stand for several workers.
pub(super) struct Address {
    pub uri: Uri,
    host_and_port: String,
    tls: Option<ClientTlsConfig>,
}

impl Address {
    pub fn new(text: &str, tls: &Tls) -> Result<Self, Error> {
        let malformed = || Error::Address(format!("{text:?} is not HOST:PORT, http://HOST:PORT or https://HOST:PORT"));
        let wants_tls = tls.authority.is_some() || tls.certificate_and_key.is_some() || tls.name.is_some();
        let has_scheme = text.contains("://");
        let scheme = if wants_tls { "https" } else { "http" };
        let uri = if has_scheme { text.parse::<Uri>() } else { format!("{scheme}://{text}").parse() };
        let uri = uri.map_err(|_| malformed())?;
        let (Some(host), Some(authority), "/") = (uri.host(), uri.authority(), uri.path()) else {
            return Err(malformed());
        };
        if host.is_empty() || uri.port().is_none() && authority != host {
            return Err(malformed());
        }
        let tls = match uri.scheme_str() {
            Some("http") if wants_tls => {
                return Err(Error::Address(format!("{text} is plaintext, but TLS options are given")));
            }
            Some("http") => None,
            Some("https") => Some(tls.config(host)),
            _ => return Err(malformed()),
        };
        let port = uri.port_u16().unwrap_or(if has_scheme && tls.is_some() { HTTPS_PORT } else { GRPC_PORT });
        let address = Self { host_and_port: format!("{host}:{port}"), uri, tls };
        // Tonic reads the certificates when it makes an endpoint, so one is made here and never used.
        if let Err(error) = address.endpoint(([127, 0, 0, 1], port).into()) {
            return Err(Error::Refused(format!("the client's TLS options: {}", with_advice(&root_cause(&error)))));
        }
        Ok(address)
    }

    pub async fn resolve(&self) -> io::Result<impl Iterator<Item = SocketAddr> + use<>> {
        tokio::net::lookup_host(self.host_and_port.clone()).await
    }

    pub fn endpoint(&self, worker: SocketAddr) -> Result<Endpoint, tonic::transport::Error> {
        let endpoint = Endpoint::from_shared(format!("{}://{worker}", self.uri.scheme_str().unwrap_or_default()))?
            .origin(self.uri.clone())
            .connect_timeout(CONNECT_TIMEOUT)
            .http2_keep_alive_interval(KEEPALIVE)
            .keep_alive_timeout(KEEPALIVE)
            .max_frame_size(1 << 20)
            // Streams that wait their turn hold their windows. They must not use up the connection's.
            .initial_connection_window_size(1 << 30);
        self.tls.iter().try_fold(endpoint, |endpoint, tls| endpoint.tls_config(tls.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn the_port_is_443_only_after_https() {
        let authority = rcgen::generate_simple_self_signed([]).unwrap().cert.pem();
        let tls = Tls { authority: Some(authority.into()), ..Tls::default() };
        for (text, port) in [("https://127.0.0.1", 443), ("https://127.0.0.1:7", 7), ("127.0.0.1", 50051)] {
            let mut found = Address::new(text, &tls).unwrap().resolve().await.unwrap();
            assert_eq!(found.next().unwrap().port(), port, "{text}");
        }
    }
}
