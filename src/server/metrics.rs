//! Prometheus metrics.

use std::{collections::HashSet, sync::Arc, sync::LazyLock, time::Duration};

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

use crate::{api, service::Worker};

type Labels<const COUNT: usize> = [(&'static str, &'static str); COUNT];

/// Every method served, as `package.Service/Method`.
static METHODS: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let reflection =
        [tonic_reflection::pb::v1::FILE_DESCRIPTOR_SET, tonic_reflection::pb::v1alpha::FILE_DESCRIPTOR_SET];
    let sets = [api::DESCRIPTORS, tonic_health::pb::FILE_DESCRIPTOR_SET].into_iter().chain(reflection);
    let mut methods = HashSet::new();
    for file in
        sets.flat_map(|set| prost_types::FileDescriptorSet::decode(set).expect("the descriptors are valid").file)
    {
        for service in &file.service {
            methods.extend(
                service.method.iter().map(|method| format!("{}.{}/{}", file.package(), service.name(), method.name())),
            );
        }
    }
    methods
});

/// The method that a path names, or `unknown`.
pub(super) fn known_method(path: &str) -> &'static str {
    path.strip_prefix('/').and_then(|method| METHODS.get(method)).map_or("unknown", String::as_str)
}

pub(super) struct Metrics {
    registry: Registry,
    calls: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram>,
    records: Family<Labels<1>, Counter>,
}

impl Metrics {
    pub fn new(worker: Worker) -> Self {
        LazyLock::force(&METHODS);
        let (calls, records) = (Family::default(), Family::default());
        // From a tenth of a millisecond to seven minutes.
        let seconds: Family<_, _> = Family::new_with_constructor(|| Histogram::new(exponential_buckets(1e-4, 4.0, 12)));
        let mut registry = Registry::with_prefix("puzzled");
        registry.register("calls", "Calls that have ended", calls.clone());
        registry.register("call_duration_seconds", "Time from a request to the end of its response", seconds.clone());
        registry.register("records", "Records and batch answers of calls that have ended", records.clone());
        registry.register_collector(Box::new(Gauges(worker)));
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

/// Read when they are scraped.
struct Gauges(Worker);

impl std::fmt::Debug for Gauges {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Gauges")
    }
}

impl Collector for Gauges {
    fn encode(&self, mut encoder: DescriptorEncoder) -> std::fmt::Result {
        let Worker { engine, tables, .. } = &self.0;
        let load = engine.load();
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        for (name, help, value) in [
            ("jobs_running", "Calls that are admitted and whose work has not stopped.", load.jobs),
            ("jobs_limit", "The most calls that are admitted at once.", engine.capacity.jobs),
            ("slices_waiting", "Pieces of work that wait for a thread of the pool.", load.waiting_slices),
            ("pool_threads", "Threads of the pool.", engine.capacity.threads),
            ("buffer_bytes", "Memory reserved for requests and results.", load.buffer_bytes),
            ("buffer_limit_bytes", "The budget for requests and results.", engine.capacity.buffer_bytes),
            ("table_bytes", "Memory of the Klotski tables.", tables.bytes()),
            ("table_limit_bytes", "The budget for Klotski tables.", tables.budget),
            ("tasks", "Asynchronous tasks alive.", tasks),
        ] {
            let gauge = ConstGauge::new(value as i64);
            gauge.encode(encoder.encode_descriptor(name, help, None, gauge.metric_type())?)?;
        }
        let builds = ConstCounter::new(tables.builds());
        builds.encode(encoder.encode_descriptor(
            "table_builds",
            "Klotski tables built.",
            None,
            builds.metric_type(),
        )?)?;
        let busy = ConstCounter::new(load.busy.as_secs_f64());
        busy.encode(encoder.encode_descriptor(
            "pool_busy_seconds",
            "Time spent computing.",
            None,
            busy.metric_type(),
        )?)
    }
}
