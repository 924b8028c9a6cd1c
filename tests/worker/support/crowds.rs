//! Many callers that hold on to a worker and hardly use it.

use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use h2::SendStream;
use puzzled::api::Encoding::Packed;
use tokio_util::task::AbortOnDropHandle;

use super::{
    calls,
    wire::{Reply, Wire},
};
use crate::common::Process;

/// Batch streams on one connection that have sent nothing.
pub async fn idle_batches(worker: &Process, count: usize) -> (Wire, Vec<(SendStream<Bytes>, Reply)>) {
    let wire = Wire::connect(worker.address).await;
    let mut idle = Vec::new();
    for _ in 0..count {
        let (upload, pending) = wire.open("BatchService/RunBatch", None).await;
        idle.push((upload, pending.begin().await.unwrap()));
    }
    (wire, idle)
}

/// Readers of a long list, each on a connection of its own, that take 32 KiB a second. It gives those that got in.
pub async fn slow_readers(worker: &Process, count: usize) -> Vec<AbortOnDropHandle<()>> {
    let read_slowly = async |_| {
        let wire = Wire::with_window(worker.address, 1 << 16).await;
        let mut reply = wire.begin(&calls::list_cases(Packed, None)).await.ok()?;
        Some(AbortOnDropHandle::new(tokio::spawn(async move {
            let _wire = wire;
            for _ in 0..200 {
                reply.take(1 << 14).await;
                tokio::time::sleep(Duration::from_millis(500)).await;
            }
        })))
    };
    join_all((0..count).map(read_slowly)).await.into_iter().flatten().collect()
}
