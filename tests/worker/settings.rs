//! Where settings come from, and what bad ones do.

use std::net::TcpListener;

use puzzled::server::Settings;
use tempfile::NamedTempFile;

use crate::common::{PUZZLED, Process, Serving, field, metric};

/// The message with which these settings stop start-up.
fn refusal(settings: &[(&str, &str)], flags: &[&str]) -> String {
    Serving::start(settings, flags).failure(2)
}

fn file(contents: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, contents).unwrap();
    file
}

#[test]
fn flags_override_variables_which_override_the_file_and_the_defaults() {
    let file = file("[server]\nthreads = 5\nmetrics_listen = '127.0.0.1:0'\n[limits]\njobs = 7\nbuffer_mib = 20\n");
    let variables = [("server.threads", "4"), ("limits.buffer_mib", "30"), ("limits.jobs", "")];
    let worker = Serving::start(&variables, &["--config", file.path().to_str().unwrap(), "--threads", "3"]);
    let address = field(&worker.next_line(), "metrics").parse().unwrap();
    let series = ["pool_threads", "buffer_limit_bytes", "jobs_limit", "table_limit_bytes"];
    assert_eq!(series.map(|name| metric(address, &format!("puzzled_{name}")) as u64), [3, 30 << 20, 7, 352 << 20]);
}

#[test]
fn the_variables_that_kubernetes_injects_are_not_settings() {
    let injected = [
        ("PUZZLED_PORT", "tcp://127.0.0.1:50051"),
        ("PUZZLED_PORT_50051_TCP_ADDR", "127.0.0.1"),
        ("PUZZLED_SERVICE_HOST", "127.0.0.1"),
        ("PUZZLED_SERVICE_PORT_GRPC", "50051"),
    ];
    assert!(Serving::start(&injected, &[]).next_line().contains("listening"));
}

#[test]
fn the_pool_has_a_thread_for_each_usable_core_unless_told() {
    let cores = std::thread::available_parallelism().unwrap().get();
    assert_eq!(Process::start(&[]).metric("puzzled_pool_threads"), cores as f64);
    let more = Process::start(&[("server.threads", &(cores + 1).to_string())]);
    assert_eq!(more.metric("puzzled_pool_threads"), (cores + 1) as f64);
}

#[test]
fn a_bad_or_unknown_variable_stops_start_up_and_is_named() {
    for (key, value, named) in [
        ("limits.job", "4", "job"),
        ("limit.jobs", "4", "limit"),
        ("limits.jobs", "many", "limits.jobs"),
        ("limits.jobs", "-1", "limits.jobs"),
        ("limits.jobs", "0", "limits.jobs"),
        ("limits.jobs", "4294967297", "limits.jobs"),
        ("limits.buffer_mib", "15", "limits.buffer_mib"),
        ("limits.table_mib", "31", "limits.table_mib"),
        ("limits.stall", "60", "limits.stall"),
        ("limits.stall", "0s", "limits.stall"),
        ("server.threads", "0", "server.threads"),
        ("server.threads", "1025", "server.threads"),
        ("server.listen", "50051", "server.listen"),
        ("server.compression", "brotli", "server.compression"),
        ("server.keepalive", "0s", "server.keepalive"),
        ("server.keepalive", "400000000000y", "server.keepalive"),
        ("klotski.preload", "perhaps", "klotski.preload"),
        ("log.format", "xml", "log.format"),
        ("log.filter", "verbose", "log.filter"),
        ("tls.key", "key.pem", "tls.certificate"),
        ("tls.client_ca", "ca.pem", "tls.certificate"),
    ] {
        let message = refusal(&[(key, value)], &[]);
        assert!(message.contains(named), "{key} = {value}: {message}");
    }
}

#[test]
fn a_bad_file_stops_start_up() {
    for (contents, named) in [("[limits]\nbufer_mib = 64", "bufer_mib"), ("jobs = 4", "jobs"), ("[limits\n", "line 1")]
    {
        let message = refusal(&[], &["--config", file(contents).path().to_str().unwrap()]);
        assert!(message.contains(named), "{message}");
    }
    assert!(refusal(&[], &["--config", "absent.toml"]).contains("absent.toml"));
    assert!(refusal(&[("tls.certificate", "absent.crt"), ("tls.key", "absent.key")], &[]).contains("absent.crt"));
}

#[test]
fn every_value_out_of_range_is_reported_before_a_port_opens() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let message = refusal(&[("limits.jobs", "0"), ("limits.table_mib", "1")], &["--listen", &address]);
    assert!(message.contains("limits.jobs") && message.contains("limits.table_mib"), "{message}");

    let message = Serving::start(&[], &["--listen", &address]).failure(3);
    assert!(message.contains(&address), "{message}");
}

#[test]
fn the_default_is_loopback_only_and_the_manifests_settings_load() {
    let defaults = Settings::default().server;
    assert!(
        defaults.listen.ip().is_loopback() && defaults.health_listen.is_none() && defaults.metrics_listen.is_none()
    );
    Settings::load(Some("deploy/base/puzzled.toml".as_ref())).unwrap();
}

#[test]
fn an_image_can_change_the_default_address_without_overriding_the_file() {
    let address = |flags: &[&str]| {
        let worker = Serving::start(&[("server.listen", ""), ("PUZZLED_DEFAULT_LISTEN", "127.0.0.2:0")], flags);
        field(&worker.next_line(), "address").to_owned()
    };
    assert!(address(&[]).starts_with("127.0.0.2:"));
    let file = file("[server]\nlisten = '127.0.0.3:0'\n");
    assert!(address(&["--config", file.path().to_str().unwrap()]).starts_with("127.0.0.3:"));
}

/// On a host without IPv6 this shows that the worker still starts.
#[test]
fn the_manifests_address_takes_callers_of_ipv4_too() {
    let worker = Serving::start(&[("server.listen", "[::]:0")], &[]);
    let address: std::net::SocketAddr = field(&worker.next_line(), "address").parse().unwrap();
    std::net::TcpStream::connect(("127.0.0.1", address.port())).unwrap();
}

#[test]
fn a_commands_own_worker_takes_its_budgets_from_the_variables() {
    let mut command = std::process::Command::new(PUZZLED);
    let output = command.args(["klotski", "types"]).env("PUZZLED__LIMITS__TABLE_MIB", "32").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8(output.stderr).unwrap().contains("limits.table_mib"));
}
