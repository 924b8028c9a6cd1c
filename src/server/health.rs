//! The standard health service.

use tonic_health::{
    ServingStatus,
    pb::health_server::HealthServer,
    server::{HealthReporter, HealthService},
};

use crate::service::SERVICE_NAMES;

/// For a liveness probe: it stays SERVING while the worker drains.
const LIVENESS: &str = "liveness";

pub(super) struct Health(HealthReporter);

/// The empty name is the whole worker.
fn readiness_names() -> impl Iterator<Item = &'static str> {
    SERVICE_NAMES.iter().copied().chain([""])
}

impl Health {
    pub async fn serving() -> Self {
        let health = Self(HealthReporter::new());
        health.report(ServingStatus::Serving).await;
        health
    }

    pub fn service(&self) -> HealthServer<HealthService> {
        HealthServer::new(HealthService::from_health_reporter(self.0.clone()))
    }

    pub async fn report(&self, readiness: ServingStatus) {
        for name in readiness_names() {
            self.0.set_service_status(name, readiness).await;
        }
        self.0.set_service_status(LIVENESS, ServingStatus::Serving).await;
    }

    /// Says NOT_SERVING, and ends the open watches, which would hold their connections for ever.
    pub async fn close(&mut self) {
        self.report(ServingStatus::NotServing).await;
        for name in readiness_names().chain([LIVENESS]) {
            self.0.clear_service_status(name).await;
        }
        self.report(ServingStatus::NotServing).await;
    }
}
