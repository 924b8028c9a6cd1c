//! The options for TLS and mutual TLS.

use rcgen::{BasicConstraints, CertificateParams, IsCa, KeyPair};
use tonic::transport::{Identity, Server, ServerTlsConfig, server::TcpIncoming};

use crate::{
    command::{Ended, Folder},
    common::{Process, authority::Authority},
};

/// An authority's `NAME.crt`, and for each holder `HOLDER.crt` and `HOLDER.key`.
fn issue(folder: &Folder, name: &str, holders: &[&str]) {
    let authority = Authority::new();
    folder.write(&format!("{name}.crt"), authority.pem());
    for holder in holders {
        let (certificate, key) = authority.issue(&format!("{holder}.test"));
        folder.write(&format!("{holder}.crt"), certificate);
        folder.write(&format!("{holder}.key"), key);
    }
}

/// A worker with as many of these as are asked for: its certificate, its key, and its clients' authority.
fn start(settings: usize) -> (Folder, Process) {
    let folder = Folder::new();
    issue(&folder, "ours", &["worker", "client"]);
    issue(&folder, "theirs", &["stranger"]);
    let files = ["worker.crt", "worker.key", "ours.crt"].map(|name| folder.path(name).display().to_string());
    let keys = ["tls.certificate", "tls.key", "tls.client_ca"];
    let worker =
        Process::start(&keys.into_iter().zip(files.iter().map(String::as_str)).take(settings).collect::<Vec<_>>());
    (folder, worker)
}

fn count((folder, worker): &(Folder, Process), options: &str) -> Ended {
    folder.run(&format!("queens count 8 --server {} {options}", worker.address))
}

#[test]
fn a_worker_is_trusted_for_its_authority_and_name() {
    let setup @ (folder, worker) = &start(2);
    assert_eq!(count(setup, "--tls-ca ours.crt").text_with(0), "92\n");
    assert_eq!(count(setup, "--tls-ca ours.crt --tls-name worker.test").text_with(0), "92\n");
    count(setup, "--tls-ca theirs.crt").is_refused("the worker's certificate is refused");
    count(setup, "--tls-ca ours.crt --tls-name other.test").is_refused("not valid for name \"other.test\"");
    count(setup, "").is_refused("a worker with TLS needs --tls-ca or https://");

    let mut by_system = folder.command(&format!("queens count 8 --server https://{}", worker.address));
    assert_eq!(Ended::from(by_system.env("SSL_CERT_FILE", "ours.crt").output().unwrap()).text_with(0), "92\n");
}

#[test]
fn mutual_tls_needs_a_certificate_of_the_right_authority() {
    let setup = &start(3);
    let as_holder =
        |holder| count(setup, &format!("--tls-ca ours.crt --tls-certificate {holder}.crt --tls-key {holder}.key"));
    assert_eq!(as_holder("client").text_with(0), "92\n");
    as_holder("stranger").is_refused("the worker refuses this client");
    count(setup, "--tls-ca ours.crt").is_refused("CertificateRequired");
}

#[test]
fn options_that_cannot_work_are_refused() {
    let setup @ (folder, worker) = &start(0);
    count(setup, "--tls-ca ours.crt").is_refused("the worker does not speak TLS");
    count(setup, "--tls-ca absent.crt").is_refused("absent.crt: No such file");
    count(setup, "--tls-certificate client.crt").is_refused("--tls-key");
    count(setup, "--tls-ca ours.crt --tls-certificate client.crt --tls-key client.crt").is_refused("private key");
    folder.run(&format!("queens count 8 --server http://{} --tls-ca ours.crt", worker.address)).is_refused("plaintext");
    folder.run("queens count 8 --tls-ca ours.crt").is_refused("need --server");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_certificate_with_a_usual_fault_is_refused_with_what_to_change() {
    type Spoil = fn(&mut CertificateParams);
    let faults: [(Spoil, &str); 2] = [
        (|params| params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained), "basicConstraints=CA:FALSE"),
        (|params| params.not_after = rcgen::date_time_ymd(2000, 1, 1), "renew it"),
    ];
    let folder = Folder::new();
    let key = KeyPair::generate().unwrap();
    for (spoil, advice) in faults {
        let mut params = CertificateParams::new(["127.0.0.1".into()]).unwrap();
        spoil(&mut params);
        let certificate = params.self_signed(&key).unwrap().pem();
        folder.write("own.crt", &certificate);
        // A worker may refuse to start with such a certificate, but a proxy before it would not.
        let tls = ServerTlsConfig::new().identity(Identity::from_pem(certificate, key.serialize_pem()));
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
        let arguments = format!("queens count 8 --server {} --tls-ca own.crt", incoming.local_addr().unwrap());
        let proxy = Server::builder().tls_config(tls).unwrap().add_service(tonic_health::server::health_reporter().1);
        let proxy = tokio::spawn(proxy.serve_with_incoming(incoming));
        tokio::task::block_in_place(|| folder.run(&arguments)).is_refused(advice);
        proxy.abort();
    }

    let setup @ (folder, _) = &start(3);
    folder.write("old.crt", include_str!("stored/x509-version-1.crt"));
    count(setup, "--tls-ca ours.crt --tls-certificate old.crt --tls-key client.key").is_refused("X.509 version 1");
}
