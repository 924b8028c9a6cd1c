//! What a method works with: its call, and the memory that it has reserved.

use bytes::Bytes;

use super::{Error, Request};
use crate::engine::{Call, Purpose, Reservation};

pub(super) struct Context {
    pub call: Call,
    /// Whether the request is an item of a batch, and how many items its message has.
    pub batch_len: Option<usize>,
    /// What the transport holds for the request. It counts only towards what can never fit.
    received_bytes: usize,
    reserved: usize,
    /// It outlasts an item of a batch, so that the next need not go to the budget again.
    memory: Reservation,
}

impl Context {
    pub fn new(call: Call, received_bytes: usize) -> Self {
        Self { memory: call.account.reservation(), call, batch_len: None, received_bytes, reserved: 0 }
    }

    /// Reserves more memory, until the answer is made or the stream ends. It may wait for room.
    pub async fn reserve(&mut self, bytes: usize) -> Result<(), Error> {
        let reserved = self.reserved + bytes;
        self.call.engine.budget.check_fit(self.received_bytes + reserved, Purpose::Work)?;
        self.memory.grow_to(reserved, Purpose::Work).await?;
        self.reserved = reserved;
        Ok(())
    }

    pub fn reserved(&self) -> usize {
        self.reserved
    }

    pub fn release(&mut self, bytes: usize) {
        self.reserved -= bytes;
        self.memory.set(self.reserved);
    }

    /// Begins the next item of a batch.
    pub fn next_item(&mut self) {
        self.reserved = 0;
    }

    pub fn into_memory(self) -> Reservation {
        self.memory
    }

    /// Refuses an item of a batch that is over a limit, since it would hold up the answers behind it.
    pub fn limit_in_batch(
        &self,
        field: &str,
        count: usize,
        limit: usize,
        what: &str,
        instead: &str,
    ) -> Result<(), Error> {
        if self.batch_len.is_none() || count <= limit {
            return Ok(());
        }
        Err(Error::invalid(
            field,
            format_args!("a batch takes up to {limit} {what}, but this has {count}; call {instead}"),
        ))
    }

    /// Decodes a request, once there is room for the most that it could become.
    pub async fn decode<R: Request>(&mut self, request: Bytes) -> Result<R, Error> {
        self.reserve(R::EXPANSION * request.len()).await?;
        Ok(R::decode(request)?)
    }
}
