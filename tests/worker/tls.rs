//! TLS and mutual TLS.

use puzzled::api::Encoding::Packed;
use tempfile::TempDir;
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};
use tonic_health::pb::health_check_response::ServingStatus;

use crate::{
    common::{Process, Serving, authority::Authority, channel},
    support::{calls, health, packed_codes, small_call, soon, until},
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
pub fn with_files<T>(files: &[(&str, &str)], run: impl FnOnce(&[(&str, &str)]) -> T) -> T {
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
    let servers = Authority::new();
    let clients = Authority::new();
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

#[test]
fn an_expired_certificate_stops_start_up() {
    let (certificate, key) =
        Authority::new().issue_with(NAME, |params| params.not_after = rcgen::date_time_ymd(2020, 1, 1));
    let files = [("tls.certificate", &*certificate), ("tls.key", &key)];
    let message = with_files(&files, |settings| Serving::start(settings, &[]).failure(2));
    assert!(message.contains("tls.certificate: it expired on") && message.contains("2020"), "{message}");
}

#[test]
fn a_certificate_of_version_1_stops_start_up_with_what_to_change() {
    let (_, key) = Authority::new().issue(NAME);
    let files = [("tls.certificate", include_str!("../cli/stored/x509-version-1.crt")), ("tls.key", &key)];
    let message = with_files(&files, |settings| Serving::start(settings, &[]).failure(2));
    assert!(message.contains("issue it again with extensions"), "{message}");
}

#[tokio::test]
async fn renewed_files_are_taken_up_and_a_half_done_renewal_is_not() {
    const SECONDS_LEFT: &str = "puzzled_tls_certificate_remaining_seconds";
    let folder = TempDir::new().unwrap();
    let [certificate, key, client_ca] = ["crt", "key", "ca"].map(|name| format!("{}/{name}", folder.path().display()));
    let [old, new] = [Authority::new(), Authority::new()];
    let until_year =
        |year| move |params: &mut rcgen::CertificateParams| params.not_after = rcgen::date_time_ymd(year, 1, 1);
    let (old_certificate, old_key) = old.issue_with(NAME, until_year(3000));
    let (new_certificate, new_key) = new.issue_with(NAME, until_year(3001));
    for (path, contents) in [(&certificate, old_certificate), (&key, old_key), (&client_ca, old.pem())] {
        std::fs::write(path, contents).unwrap();
    }
    let worker = Process::start(&[("tls.certificate", &certificate), ("tls.key", &key), ("tls.client_ca", &client_ca)]);
    let call =
        async |authority| small_call(secure_channel(&worker, trusting(authority).identity(identity(authority)))).await;
    let seconds_left = worker.metric(SECONDS_LEFT);

    std::fs::write(&certificate, new_certificate).unwrap();
    while !worker.next_line().contains("cannot be used") {}
    call(&old).await.unwrap();

    std::fs::write(&client_ca, new.pem()).unwrap();
    std::fs::write(&key, new_key).unwrap();
    until("the renewal", || worker.metric(SECONDS_LEFT) > seconds_left + 364.0 * 86_400.0).await;
    call(&new).await.unwrap();
    soon(call(&old)).await.unwrap_err();
}

#[tokio::test]
async fn the_log_says_what_to_change_in_a_client_certificate_that_is_an_authority() {
    let authority = Authority::new();
    let (certificate, key) = authority.issue(NAME);
    let files = [("tls.certificate", &*certificate), ("tls.key", &key), ("tls.client_ca", &authority.pem())];
    let worker = with_files(&files, Process::start);
    let as_authority =
        |params: &mut rcgen::CertificateParams| params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
    let (certificate, key) = authority.issue_with(NAME, as_authority);
    let config = trusting(&authority).identity(Identity::from_pem(certificate, key));
    soon(small_call(secure_channel(&worker, config))).await.unwrap_err();
    let line = worker.next_line();
    assert!(line.contains("CA:FALSE"), "{line}");
}
