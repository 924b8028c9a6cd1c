//! What the worker's tests and the load benchmark share.

// Each of the two uses a part of this module.
#![allow(dead_code)]

pub mod calls;
pub mod cgroup;
pub mod crowds;
pub mod largest;
pub mod overload;
pub mod wire;

use std::time::{Duration, Instant};

use puzzled::api::{self, klotski_service_client::KlotskiServiceClient, queens_service_client::QueensServiceClient};
use tonic::{Code, Status, transport::Channel};
use tonic_health::pb::{HealthCheckRequest, health_check_response::ServingStatus, health_client::HealthClient};
use tonic_types::StatusExt;

use crate::common::{PATIENCE, Process};

pub const MIB: usize = 1 << 20;

/// Polls until the condition holds.
pub async fn until(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "never came about: {what}");
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// Awaits something that a fault could make endless.
pub async fn soon<T>(future: impl Future<Output = T>) -> T {
    tokio::time::timeout(PATIENCE, future).await.expect("it never ended")
}

impl Process {
    pub async fn until_metric(&self, series: &str, value: f64) {
        until(&format!("{series} {value}"), || self.metric(series) == value).await;
    }

    pub fn busy_seconds(&self) -> f64 {
        self.metric("puzzled_pool_busy_seconds_total")
    }

    /// Waits until the pool has done nothing for a while.
    pub async fn until_at_rest(&self) {
        let mut busy = self.busy_seconds();
        let mut since = Instant::now();
        until("a pool at rest", || {
            let now = self.busy_seconds();
            if now != busy || self.metric("puzzled_slices_waiting") > 0.0 {
                (busy, since) = (now, Instant::now());
            }
            since.elapsed() > Duration::from_millis(300)
        })
        .await;
    }

    /// Waits until no call holds anything.
    pub async fn until_empty(&self) {
        for series in ["puzzled_jobs_running", "puzzled_slices_waiting", "puzzled_buffer_bytes"] {
            self.until_metric(series, 0.0).await;
        }
    }

    /// Linux only.
    pub fn descriptors(&self) -> usize {
        std::fs::read_dir(format!("/proc/{}/fd", self.child.id())).unwrap().count()
    }
}

/// Makes a small call, and checks its answer.
pub async fn small_call(channel: Channel) -> Result<(), Status> {
    let request = api::CountSolutionsRequest { n: 8, ..Default::default() };
    let answer = QueensServiceClient::new(channel).count_solutions(request).await?.into_inner();
    assert_eq!(answer.sum, Some(api::count_solutions_response::Sum::Count(92)));
    Ok(())
}

/// The packed codes that a list gives, to its end.
pub async fn packed_codes(channel: Channel, request: api::ListCasesRequest) -> Result<Vec<u8>, Status> {
    let mut pages = KlotskiServiceClient::new(channel).list_cases(request).await?.into_inner();
    let mut codes = Vec::new();
    while let Some(page) = pages.message().await? {
        codes.extend_from_slice(&page.packed_codes);
    }
    Ok(codes)
}

pub async fn health(channel: Channel, service: &str) -> ServingStatus {
    HealthClient::new(channel).check(HealthCheckRequest { service: service.into() }).await.unwrap().get_ref().status()
}

/// Whether a status says to come back, and when.
pub fn is_clean_refusal(status: &Status) -> bool {
    let delay = status.get_details_retry_info().and_then(|info| info.retry_delay);
    let pushback = status.metadata().get("grpc-retry-pushback-ms").is_some_and(|ms| ms == "250");
    status.code() == Code::ResourceExhausted && delay == Some(Duration::from_millis(250)) && pushback
}

#[track_caller]
pub fn assert_refused(status: &Status, cause: &str) {
    assert!(is_clean_refusal(status) && status.message().contains(cause), "{status:?}");
}

/// That a status says that no other try can help, and which setting would.
#[track_caller]
pub fn assert_never_fits(status: &Status, setting: &str) {
    assert!(status.code() == Code::FailedPrecondition && status.message().contains(setting), "{status:?}");
    assert!(status.get_details_retry_info().is_none(), "{status:?}");
}
