//! TLS and mutual TLS.

use puzzled::api::Encoding::Packed;
use tempfile::TempDir;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic_health::pb::health_check_response::ServingStatus;

use crate::{
    common::{Process, Serving, authority::Authority, channel},
    support::{calls, health, packed_codes, small_call, soon},
};

const NAME: &str = "puzzled.test";

fn trusting(authority: &Authority) -> ClientTlsConfig {
    ClientTlsConfig::new().ca_certificate(Certificate::from_pem(authority.pem())).domain_name(NAME)
}

fn identity(authority: &Authority) -> Identity {
    let (certificate, key) = authority.issue(NAME);
    Identity::from_pem(certificate, key)
}

/// Gives `run` the settings that name files with these contents.
fn with_files<T>(files: &[(&str, &str)], run: impl FnOnce(&[(&str, &str)]) -> T) -> T {
    let folder = TempDir::new().unwrap();
    let write = |(key, contents): &(&str, &str)| {
        let path = folder.path().join(key);
        std::fs::write(&path, contents).unwrap();
        path.to_str().unwrap().to_owned()
    };
    let paths: Vec<_> = files.iter().map(write).collect();
    run(&files.iter().zip(&paths).map(|((key, _), path)| (*key, path.as_str())).collect::<Vec<_>>())
}

fn secure_channel(worker: &Process, config: ClientTlsConfig) -> Channel {
    Endpoint::from_shared(format!("https://{}", worker.address)).unwrap().tls_config(config).unwrap().connect_lazy()
}

#[tokio::test]
async fn tls_serves_those_who_trust_the_worker_and_health_stays_plaintext() {
    let authority = Authority::new();
    let (certificate, key) = authority.issue(NAME);
    let worker = with_files(&[("tls.certificate", &certificate), ("tls.key", &key)], Process::start);

    soon(small_call(worker.channel())).await.unwrap_err();
    soon(small_call(secure_channel(&worker, trusting(&Authority::new())))).await.unwrap_err();
    soon(small_call(secure_channel(&worker, trusting(&authority).domain_name("other.test")))).await.unwrap_err();

    let codes = packed_codes(secure_channel(&worker, trusting(&authority)), calls::cases(Packed, Some(500_000))).await;
    assert_eq!(codes.unwrap().len(), 8 * 500_000);
    // The call knows its connection through TLS too, which is what drops a stalled reader.
    assert!(worker.log.recv().unwrap().contains(r#""peer":"127.0.0.1:"#));
    assert_eq!(health(channel(worker.health_address), "").await, ServingStatus::Serving);
    assert_eq!(small_call(channel(worker.health_address)).await.unwrap_err().code(), tonic::Code::Unimplemented);
}

#[tokio::test]
async fn mutual_tls_refuses_no_certificate_and_the_wrong_one() {
    let (servers, clients) = (Authority::new(), Authority::new());
    let (certificate, key) = servers.issue(NAME);
    let files = [("tls.certificate", &*certificate), ("tls.key", &key), ("tls.client_ca", &clients.pem())];
    let worker = with_files(&files, Process::start);

    for config in [trusting(&servers), trusting(&servers).identity(identity(&servers))] {
        soon(small_call(secure_channel(&worker, config))).await.unwrap_err();
    }
    assert_eq!(worker.busy_seconds(), 0.0);
    small_call(secure_channel(&worker, trusting(&servers).identity(identity(&clients)))).await.unwrap();
}

#[test]
fn unusable_files_stop_start_up_and_are_named() {
    let authority = Authority::new();
    let ((certificate, key), (_, other_key), ca) = (authority.issue(NAME), authority.issue(NAME), authority.pem());
    for (certificate, key, client_ca, named) in [
        ("junk", &*key, &*ca, "tls.certificate"),
        (&*certificate, "junk", &*ca, "tls.key"),
        (&*certificate, &*other_key, &*ca, "tls.key"),
        (&*certificate, &*key, "junk", "tls.client_ca"),
        (&*certificate, &*key, "", "tls.client_ca"),
    ] {
        let files = [("tls.certificate", certificate), ("tls.key", key), ("tls.client_ca", client_ca)];
        let message = with_files(&files, |settings| Serving::start(settings, &[]).failure(2));
        assert!(message.contains(named), "{message}");
    }
}
