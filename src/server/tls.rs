//! The worker's side of TLS. Its files are read again every few seconds, so a renewal needs no restart.

use std::{
    fmt::Display,
    path::Path,
    sync::{Arc, Mutex},
    time::Duration,
};

use tokio_rustls::rustls::{
    self, RootCertStore, ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::WebPkiClientVerifier,
};
use x509_parser::{parse_x509_certificate, time::ASN1Time};

use super::{Error, connection::Connection, port::Protocol, settings};
use crate::{api::certificate_advice, engine::lock};

const RELOAD_INTERVAL: Duration = Duration::from_secs(2);

/// The contents of the files.
#[derive(PartialEq)]
struct Files {
    certificate: Vec<u8>,
    key: Vec<u8>,
    client_ca: Option<Vec<u8>>,
}

struct Loaded {
    files: Files,
    grpc: Arc<ServerConfig>,
    web: Arc<ServerConfig>,
    expires: ASN1Time,
}

pub(super) struct Tls {
    settings: settings::Tls,
    loaded: Mutex<Loaded>,
}

fn unusable(setting: &str, cause: impl Display) -> Error {
    let cause = cause.to_string();
    let advice = certificate_advice(&cause).map(|advice| format!("; {advice}")).unwrap_or_default();
    Error::Settings(format!("{setting}: {cause}{advice}"))
}

fn certificates(setting: &str, pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, Error> {
    let chain: Vec<_> =
        CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>().map_err(|e| unusable(setting, e))?;
    if chain.is_empty() { Err(unusable(setting, "the file holds no PEM certificate")) } else { Ok(chain) }
}

impl Files {
    fn read(settings: &settings::Tls) -> Result<Self, Error> {
        let read = |setting: &str, path: Option<&Path>| {
            let read =
                |path: &Path| std::fs::read(path).map_err(|e| unusable(setting, format!("{}: {e}", path.display())));
            path.map(read).transpose()
        };
        Ok(Self {
            certificate: read("tls.certificate", settings.certificate.as_deref())?.unwrap_or_default(),
            key: read("tls.key", settings.key.as_deref())?.unwrap_or_default(),
            client_ca: read("tls.client_ca", settings.client_ca.as_deref())?,
        })
    }

    fn load(self) -> Result<Loaded, Error> {
        let chain = certificates("tls.certificate", &self.certificate)?;
        let (_, own) = parse_x509_certificate(&chain[0]).map_err(|cause| unusable("tls.certificate", cause))?;
        let expires = own.validity().not_after;
        if expires < ASN1Time::now() {
            return Err(unusable("tls.certificate", format_args!("it expired on {expires}; renew it")));
        }
        if own.is_ca() {
            // Some clients take such a certificate, so it is no reason to stop.
            let cause = unusable("tls.certificate", "many clients will refuse it with CaUsedAsEndEntity");
            tracing::warn!(%cause, "the certificate is an authority's");
        }
        let key = PrivateKeyDer::from_pem_slice(&self.key).map_err(|cause| unusable("tls.key", cause))?;

        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but it is what the client uses too")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut verifier = WebPkiClientVerifier::no_client_auth();
        if let Some(pem) = &self.client_ca {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates("tls.client_ca", pem)?);
            let builder = WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone());
            verifier = builder.build().map_err(|cause| unusable("tls.client_ca", cause))?;
        }
        let builder = ServerConfig::builder_with_provider(provider).with_safe_default_protocol_versions();
        let config =
            builder.and_then(|builder| builder.with_client_cert_verifier(verifier).with_single_cert(chain, key));
        let config = config.map_err(|cause| unusable("tls.certificate or tls.key", cause))?;
        let offering = |protocol: &str| {
            let mut config = config.clone();
            config.alpn_protocols = vec![protocol.into()];
            Arc::new(config)
        };
        Ok(Loaded { files: self, grpc: offering("h2"), web: offering("http/1.1"), expires })
    }
}

impl Tls {
    /// None if the settings do not turn TLS on.
    pub fn load(settings: &settings::Tls) -> Result<Option<Arc<Self>>, Error> {
        let load = |_| Ok(Arc::new(Self { loaded: Files::read(settings)?.load()?.into(), settings: settings.clone() }));
        settings.certificate.as_ref().map(load).transpose()
    }

    /// Negative once the certificate has expired.
    pub fn seconds_left(&self) -> i64 {
        lock(&self.loaded).expires.timestamp() - ASN1Time::now().timestamp()
    }

    /// Files that cannot be used, as in the middle of a renewal, leave the last good ones in place.
    pub async fn keep_reloading(self: Arc<Self>) {
        let mut last_error = None;
        loop {
            tokio::time::sleep(RELOAD_INTERVAL).await;
            let tls = self.clone();
            let Ok(outcome) = tokio::task::spawn_blocking(move || tls.reload()).await else { return };
            let error = outcome.err().map(|error| error.to_string());
            if let Some(cause) = error.as_ref().filter(|_| error != last_error) {
                tracing::warn!(cause, "the changed TLS files cannot be used");
            }
            last_error = error;
        }
    }

    fn reload(&self) -> Result<(), Error> {
        let files = Files::read(&self.settings)?;
        if files != lock(&self.loaded).files {
            let loaded = files.load()?;
            tracing::info!(expires = %loaded.expires, "using the changed TLS files");
            *lock(&self.loaded) = loaded;
        }
        Ok(())
    }

    /// None if the handshake fails. A client is told only that it was refused, so the log says why.
    pub async fn accept(&self, connection: Connection, protocol: Protocol) -> Option<Connection> {
        let peer = connection.peer.address;
        let config = match protocol {
            Protocol::Grpc => lock(&self.loaded).grpc.clone(),
            Protocol::Web => lock(&self.loaded).web.clone(),
        };
        let log = |error: &std::io::Error| match certificate_advice(&error.to_string()) {
            Some(advice) => tracing::warn!(%peer, cause = %error, advice, "a TLS handshake failed"),
            None => tracing::debug!(%peer, cause = %error, "a TLS handshake failed"),
        };
        connection.secure(config.into()).await.inspect_err(log).ok()
    }
}
