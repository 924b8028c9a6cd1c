//! Prometheus metrics.

use std::{collections::HashMap, sync::Arc, sync::LazyLock, time::Duration};

use prometheus_client::{
    collector::Collector,
    encoding::{DescriptorEncoder, EncodeMetric, text},
    metrics::{
        counter::{ConstCounter, Counter},
        family::Family,
        gauge::ConstGauge,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};
use prost::Message;
use tonic::Code;

use super::{process, tls::Tls};
use crate::{api, engine::Engine};

type Labels<const COUNT: usize> = [(&'static str, &'static str); COUNT];

/// Every method served, as `package.Service/Method`, and whether it answers with a stream.
static METHODS: LazyLock<HashMap<String, bool>> = LazyLock::new(|| {
    let sets = [
        api::DESCRIPTORS,
        tonic_health::pb::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET,
        tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET,
    ];
    let decode = |set| prost_types::FileDescriptorSet::decode(set).expect("the descriptors are valid").file;
    let mut methods = HashMap::new();
    for file in sets.into_iter().flat_map(decode) {
        for service in &file.service {
            for method in &service.method {
                let name = format!("{}.{}/{}", file.package(), service.name(), method.name());
                methods.insert(name, method.server_streaming());
            }
        }
    }
    methods
});

/// The method that a path names, or `unknown`.
pub(super) fn known_method(path: &str) -> &'static str {
    path.strip_prefix('/').and_then(|method| METHODS.get_key_value(method)).map_or("unknown", |(name, _)| name)
}

pub(super) fn is_streaming(method: &str) -> bool {
    METHODS.get(method) == Some(&true)
}

/// The codes that a call of the API can end with.
const CODES: [(Code, &str); 9] = [
    (Code::Ok, "OK"),
    (Code::Cancelled, "CANCELLED"),
    (Code::InvalidArgument, "INVALID_ARGUMENT"),
    (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
    (Code::ResourceExhausted, "RESOURCE_EXHAUSTED"),
    (Code::FailedPrecondition, "FAILED_PRECONDITION"),
    (Code::OutOfRange, "OUT_OF_RANGE"),
    (Code::Internal, "INTERNAL"),
    (Code::Unavailable, "UNAVAILABLE"),
];

pub(super) fn code_name(code: Code) -> &'static str {
    let others = [
        (Code::NotFound, "NOT_FOUND"),
        (Code::Unimplemented, "UNIMPLEMENTED"),
        (Code::PermissionDenied, "PERMISSION_DENIED"),
    ];
    let mut codes = CODES.into_iter().chain(others);
    codes.find(|&(known, _)| known == code).map_or("UNKNOWN", |(_, name)| name)
}

pub(super) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    records: Family<Labels<1>, Counter>,
}

impl Metrics {
    pub fn new(engine: Arc<Engine>, tls: Option<Arc<Tls>>) -> Self {
        let calls = Family::<Labels<2>, Counter>::default();
        let records = Family::<Labels<1>, Counter>::default();
        // From a tenth of a millisecond to seven minutes.
        let seconds: Family<_, _> = Family::new_with_constructor(|| Histogram::new(exponential_buckets(1e-4, 4.0, 12)));
        // Every series starts at 0, since `rate()` would miss the first count of one that appears later.
        for (method, &is_stream) in METHODS.iter().filter(|(method, _)| method.starts_with("puzzled.")) {
            let method = ("method", method.as_str());
            for (_, code) in CODES {
                drop(calls.get_or_create(&[method, ("code", code)]));
            }
            drop(seconds.get_or_create(&[method]));
            if is_stream {
                drop(records.get_or_create(&[method]));
            }
        }

        let mut registry = Registry::default();
        registry.register("puzzled_calls", "Calls that have ended", calls.clone());
        registry.register(
            "puzzled_call_duration_seconds",
            "From a request to the end of its response",
            seconds.clone(),
        );
        registry.register("puzzled_records", "Records and batch answers of calls that have ended", records.clone());
        registry.register_collector(Box::new(Readings { engine, tls }));
        Self { registry, calls, seconds, records }
    }

    pub fn record(&self, method: &'static str, code: &'static str, took: Duration, records: u64) {
        self.calls.get_or_create(&[("method", method), ("code", code)]).inc();
        self.seconds.get_or_create(&[("method", method)]).observe(took.as_secs_f64());
        if records > 0 {
            self.records.get_or_create(&[("method", method)]).inc_by(records);
        }
    }

    pub fn router(self: &Arc<Self>) -> axum::Router {
        let metrics = self.clone();
        let page = async move || {
            let mut page = String::new();
            text::encode(&mut page, &metrics.registry).expect("a string takes any text");
            ([("content-type", "application/openmetrics-text; version=1.0.0; charset=utf-8")], page)
        };
        axum::Router::new().route("/metrics", axum::routing::get(page))
    }
}

/// The metrics that are read when they are scraped.
struct Readings {
    engine: Arc<Engine>,
    tls: Option<Arc<Tls>>,
}

impl std::fmt::Debug for Readings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Readings")
    }
}

impl Collector for Readings {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let engine = &self.engine;
        let usage = process::usage();
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        let gauges = [
            ("puzzled_jobs_running", "Calls that are admitted and whose work has not stopped.", engine.running_jobs()),
            ("puzzled_jobs_limit", "The most calls that are admitted at once.", engine.capacity.jobs),
            ("puzzled_slices_waiting", "Pieces of work that wait for a thread of the pool.", engine.pool.waiting()),
            ("puzzled_pool_threads", "Threads of the pool.", engine.capacity.threads),
            ("puzzled_connections", "Open connections to the API's port.", engine.budget.connections()),
            ("puzzled_buffer_bytes", "Memory reserved for requests, work and results.", engine.budget.used_by_calls()),
            ("puzzled_buffer_limit_bytes", "The budget for those and for connections.", engine.capacity.buffer_bytes),
            ("puzzled_table_bytes", "Memory of tables kept or being built.", engine.tables.bytes()),
            ("puzzled_table_limit_bytes", "The budget for tables.", engine.capacity.table_bytes),
            ("puzzled_tasks", "Asynchronous tasks alive.", tasks),
            ("process_resident_memory_bytes", "Memory of the whole process.", usage.resident_bytes),
        ];
        let certificate = self.tls.iter().map(|tls| {
            ("puzzled_tls_certificate_remaining_seconds", "Time until the certificate expires.", tls.seconds_left())
        });
        for (name, help, value) in
            gauges.map(|(name, help, value)| (name, help, value as i64)).into_iter().chain(certificate)
        {
            let gauge = ConstGauge::new(value);
            gauge.encode(encoder.encode_descriptor(name, help, None, gauge.metric_type())?)?;
        }
        for (name, help, value) in [
            ("puzzled_table_builds", "Tables built.", engine.tables.builds() as f64),
            ("puzzled_pool_busy_seconds", "Time spent computing.", engine.pool.busy().as_secs_f64()),
            ("process_cpu_seconds", "Processor time of the whole process.", usage.cpu_time.as_secs_f64()),
        ] {
            let counter = ConstCounter::new(value);
            counter.encode(encoder.encode_descriptor(name, help, None, counter.metric_type())?)?;
        }
        Ok(())
    }
}
