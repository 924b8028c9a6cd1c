//! Metrics and logs.

use std::collections::BTreeSet;

use puzzled::api::Encoding::Packed;
use serde_json::{Value, json};
use tonic::Code;

use crate::{
    common::{PATIENCE, Process, Serving, authority::Authority, field, metrics_page, wait_for},
    support::{calls, health, wire::Call, wire::Wire},
    tls::with_files,
};

/// Makes calls that end in different ways, and gives the method, code and records of each.
async fn varied_calls(worker: &Process) -> [(&'static str, &'static str, u64); 6] {
    let wire = Wire::connect(worker.address).await;
    wire.run(&calls::count_solutions(8)).await.unwrap();
    wire.run(&calls::count_solutions(99)).await.unwrap_err();
    wire.run(&calls::list_solutions(8, Packed, None)).await.unwrap();
    wire.run(&calls::batch_of_counts(4, 3)).await.unwrap();
    assert_eq!(wire.run(&Call::new("QueensService/Guess", ())).await.unwrap_err().code(), Code::Unimplemented);
    drop(wire.begin(&calls::track_solutions(27)).await.unwrap());
    worker.until_empty().await;
    [
        ("puzzled.v1.QueensService/CountSolutions", "OK", 0),
        ("puzzled.v1.QueensService/CountSolutions", "INVALID_ARGUMENT", 0),
        ("puzzled.v1.QueensService/ListSolutions", "OK", 92),
        ("puzzled.v1.BatchService/RunBatch", "OK", 3),
        ("unknown", "UNIMPLEMENTED", 0),
        ("puzzled.v1.QueensService/TrackSolutionCount", "CANCELLED", 0),
    ]
}

#[tokio::test]
async fn metrics_count_calls_by_method_and_code_and_their_records() {
    let worker = Process::start(&[]);
    for (method, code, records) in varied_calls(&worker).await {
        worker.until_metric(&format!(r#"puzzled_calls_total{{method="{method}",code="{code}"}}"#), 1.0).await;
        let series = format!(r#"puzzled_records_total{{method="{method}"}}"#);
        worker.until_metric(&series, records as f64).await;
    }
    let durations = r#"puzzled_call_duration_seconds_count{method="puzzled.v1.QueensService/CountSolutions"}"#;
    worker.until_metric(durations, 2.0).await;
    assert!(worker.busy_seconds() > 0.0 && worker.metric("puzzled_tasks") > 0.0);
}

#[test]
fn series_start_at_zero_and_the_process_is_measured() {
    let worker = Process::start(&[]);
    let page = metrics_page(worker.metrics_address);
    for series in [
        r#"puzzled_calls_total{method="puzzled.v1.KlotskiService/Solve",code="INTERNAL"} 0"#,
        r#"puzzled_call_duration_seconds_count{method="puzzled.v1.BatchService/RunBatch"} 0"#,
        r#"puzzled_records_total{method="puzzled.v1.KlotskiService/ListCases"} 0"#,
    ] {
        assert!(page.lines().any(|line| line == series), "{series}");
    }
    let resident = worker.metric("process_resident_memory_bytes") / worker.memory("VmRSS") as f64;
    assert!((0.5..2.0).contains(&resident), "{resident}");
    wait_for(|| (worker.metric("process_cpu_seconds_total") > 0.0).then_some(()));
}

#[tokio::test]
async fn a_log_line_has_the_traceparent_if_it_is_one() {
    let worker = Process::start(&[]);
    let wire = Wire::connect(worker.address).await;
    let good = "00-0123456789abcdef0123456789abcdef-0123456789abcdef-01";
    for (sent, logged) in [(good, json!(good)), ("\" level=ERROR", Value::Null)] {
        let pending = wire.start_with(&calls::count_solutions(8), Some(("traceparent", sent.into()))).await;
        pending.unwrap().finish().await.unwrap();
        assert_eq!(serde_json::from_str::<Value>(&worker.next_line()).unwrap()["traceparent"], logged);
    }
}

#[test]
fn the_manual_lists_exactly_the_metrics_served() {
    let (certificate, key) = Authority::new().issue("puzzled.test");
    let worker = with_files(&[("tls.certificate", &certificate), ("tls.key", &key)], Process::start);
    let page = metrics_page(worker.metrics_address);
    let manual = std::fs::read_to_string("docs/operations.md").unwrap();
    let served: BTreeSet<_> = page.lines().filter_map(|line| line.strip_prefix("# TYPE ")?.split(' ').next()).collect();
    let rows = manual.lines().skip_while(|line| !line.starts_with("| Metric |")).take_while(|line| !line.is_empty());
    let names = rows.filter_map(|line| line.strip_prefix("| `")?.split(['`', '{']).next());
    let listed = names.map(|name| name.trim_end_matches("_total"));
    assert_eq!(served, listed.collect());
    assert!(page.contains("application/openmetrics-text") && page.ends_with("# EOF\n"));
}

#[tokio::test]
async fn each_call_but_a_health_check_is_one_line_of_json() {
    let worker = Process::start(&[]);
    health(worker.channel(), "").await;
    let expected =
        varied_calls(&worker).await.map(|(method, code, records)| json!([method, code, records]).to_string());
    worker.signal("TERM");

    let mut logged = Vec::new();
    while let Ok(line) = worker.log.recv_timeout(PATIENCE) {
        let line: Value = serde_json::from_str(&line).unwrap();
        if line["message"] == "call" {
            assert!(line["ms"].is_number() && line["timestamp"].is_string() && line["peer"].is_string(), "{line}");
            logged.push(json!([line["method"], line["code"], line["records"]]).to_string());
        }
    }
    assert_eq!(logged.len(), expected.len(), "{logged:?}");
    assert_eq!(BTreeSet::from_iter(logged), expected.into());
}

#[tokio::test]
async fn each_call_is_one_line_of_plain_text_by_default() {
    let worker = Serving::start(&[], &[]);
    let wire = Wire::connect(field(&worker.next_line(), "address").parse().unwrap()).await;
    for (n, code, records) in [(8, r#""OK""#, "92"), (99, r#""INVALID_ARGUMENT""#, "0")] {
        _ = wire.run(&calls::list_solutions(n, Packed, None)).await;
        let line = worker.next_line();
        let fields = ["method", "code", "records"].map(|key| field(&line, key));
        assert_eq!(fields, [r#""puzzled.v1.QueensService/ListSolutions""#, code, records]);
        assert!(field(&line, "ms").parse::<f64>().is_ok() && field(&line, "peer").starts_with("127.0.0.1:"));
    }
}
