//! Lists that one thread makes as fast as they can be sent. They take only a limit.

use std::sync::atomic::Ordering::Relaxed;

use super::{Context, Encoded, Source, list::progress, source};
use crate::{
    api::{ListProgress, Page},
    engine::{Call, Purpose, Sink},
    work::pause,
};

/// A response ends with the record that brings it to this size.
const PAGE_BYTES: usize = 128 * 1024;

/// `expected` is about how many records there are.
pub(super) fn plain_list<P: Page>(
    context: &Context,
    records: impl Iterator<Item = P::Record> + Send + 'static,
    expected: usize,
    limit: Option<u64>,
) -> Source<P> {
    let call = context.call.clone();
    let limit = limit.unwrap_or(u64::MAX);
    let send = move |call: Call, sink: Sink<Encoded<P>>| async move {
        let mut rest = records.peekable();
        let mut count = 0;
        let mut one = P::default();
        loop {
            sink.ready().await?;
            let mut memory = call.account.reservation();
            memory.grow_to(2 * PAGE_BYTES, Purpose::Work).await?;
            let mut bytes = Vec::with_capacity(PAGE_BYTES * 3 / 2);
            let earlier = count;
            while let Some(record) = rest.next_if(|_| count < limit && bytes.len() < PAGE_BYTES) {
                one.records_mut().clear();
                one.records_mut().push(record);
                one.encode(&mut bytes).expect("a vector has room for any message");
                count += 1;
            }
            call.account.records.fetch_add(count - earlier, Relaxed);

            let is_exhausted = rest.peek().is_none();
            let mut page = Encoded::<P>::from_bytes(bytes);
            page.keep(memory);
            *page.rest.progress_mut() = ListProgress {
                fraction: if is_exhausted { 1.0 } else { (count as f64 / expected as f64).min(1.0) },
                ..progress(count, is_exhausted, count == limit)
            };
            sink.send(page).await?;
            if is_exhausted || count == limit {
                return Ok(());
            }
            pause().await;
        }
    };
    source(move |sink| async move { call.spawn(send(call.clone(), sink)).await? })
}
