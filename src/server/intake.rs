//! Holds requests to the memory budget while they arrive.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use axum::body::{Body, BodyDataStream};
use bytes::Bytes;
use futures_util::{StreamExt, stream};
use tonic::Status;

use super::connection::{Peer, Wait};
use crate::{
    engine::{self, Account, MIB, Purpose, Reservation},
    service::{self, WINDOW_BYTES},
};

/// A call's account covers a message of this size from the start. Health checks never come near it.
pub(super) const SMALL_BYTES: usize = 4 * 1024;
/// Tonic's limit on a message, compressed or not.
pub(super) const MOST_BYTES: usize = 4 * MIB;
/// Before each message: whether it is compressed (1 byte), and its length (4, big-endian).
pub(super) const PREFIX_LEN: usize = 5;

/// Finds the sizes of the messages in a stream of bytes.
#[derive(Default)]
struct Sizes {
    prefix: [u8; PREFIX_LEN],
    prefix_len: usize,
    /// Of the current message.
    bytes_left: usize,
}

impl Sizes {
    /// The most memory that a message announced in these next bytes can take in tonic's buffers.
    fn largest(&mut self, mut bytes: &[u8]) -> usize {
        let mut largest = 0;
        loop {
            let skipped = self.bytes_left.min(bytes.len());
            self.bytes_left -= skipped;
            let Some((&byte, rest)) = bytes[skipped..].split_first() else { return largest };
            self.prefix[self.prefix_len] = byte;
            self.prefix_len = (self.prefix_len + 1) % PREFIX_LEN;
            bytes = rest;
            if self.prefix_len == 0 {
                let [compressed, length @ ..] = self.prefix;
                self.bytes_left = u32::from_be_bytes(length) as usize;
                // A buffer grows by doubling. Tonic refuses a message past its limit unread.
                let received = if self.bytes_left <= MOST_BYTES { 2 * self.bytes_left } else { 0 };
                largest = largest.max(received + if compressed == 0 { 0 } else { MOST_BYTES });
            }
        }
    }

    fn is_between_messages(&self) -> bool {
        self.bytes_left + self.prefix_len == 0
    }
}

struct Intake {
    body: BodyDataStream,
    account: Arc<Account>,
    peer: Peer,
    sizes: Sizes,
    memory: Reservation,
    wait: Option<Wait>,
}

/// A request's body that passes on no byte of a message before there is room for all of it.
pub(super) fn within_budget(body: tonic::body::Body, account: Arc<Account>, peer: Peer) -> Body {
    let body = Body::new(body).into_data_stream();
    let intake = Intake { body, memory: account.reservation(), account, peer, sizes: Sizes::default(), wait: None };
    Body::from_stream(stream::try_unfold(intake, async |mut intake| {
        Ok::<_, Status>(intake.next().await?.map(|bytes| (bytes, intake)))
    }))
}

impl Intake {
    async fn next(&mut self) -> Result<Option<Bytes>, Status> {
        let is_batch = self.account.is_open_stream.load(Relaxed);
        if is_batch && self.sizes.is_between_messages() {
            self.memory.set(0);
        }
        let next = self.account.must_give_way.run_until_cancelled(self.body.next()).await;
        let next = next.ok_or_else(|| service::Error::from(engine::Error::GaveWay))?;
        let Some(bytes) = next.transpose().map_err(|error| Status::from_error(error.into_inner()))? else {
            return Ok(None);
        };

        self.account.note_progress();
        let size = self.sizes.largest(&bytes);
        if size > self.memory.bytes().max(2 * SMALL_BYTES) {
            self.make_room(size).await.map_err(service::Error::from)?;
            // A batch may take its time.
            self.wait = self.wait.take().or_else(|| (!is_batch).then(|| self.peer.wait()));
        }
        Ok(Some(bytes))
    }

    async fn make_room(&mut self, bytes: usize) -> Result<(), engine::Error> {
        if self.memory.try_grow_to(bytes, Purpose::Request) {
            return Ok(());
        }
        // While the request waits, the caller fills the stream's window. Those who wait must leave room for others.
        let mut window = self.account.reservation();
        if !window.try_grow_to(self.sizes.bytes_left.min(WINDOW_BYTES), Purpose::Waiting) {
            self.account.reclaim(engine::Resource::Memory, bytes);
            return Err(engine::Error::NoBufferMemory);
        }
        self.memory.grow_to(bytes, Purpose::Request).await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_found_wherever_the_stream_is_cut() {
        let message = |length: u32| [&[0][..], &length.to_be_bytes(), &vec![0xFF; length as usize]].concat();
        let stream = [message(7), message(0), message(300), message(2)].concat();
        for frame_len in 1..=stream.len() {
            let mut sizes = Sizes::default();
            assert_eq!(stream.chunks(frame_len).map(|frame| sizes.largest(frame)).max(), Some(2 * 300));
            assert_eq!(sizes.largest(&[1, 0, 0, 0, 9]), 2 * 9 + MOST_BYTES);
        }
    }
}
