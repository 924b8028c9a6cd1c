//! Responses that prost has encoded on the pool, and the codec that passes them to the transport.

use std::marker::PhantomData;

use bytes::{Buf, BufMut, Bytes};
use prost::Message;
use tonic::{
    Status,
    codec::{self, DecodeBuf, EncodeBuf},
};

use crate::{api::Page, engine::Reservation};

/// A response in two parts. In protobuf, two messages one after the other are read as one with the fields of both.
#[derive(Default)]
pub(crate) struct Encoded<M> {
    bytes: Vec<u8>,
    /// Left for the transport to encode. For packed records that is one copy, which encoding here would double.
    pub rest: M,
    /// Keeps the response in the budget until the transport has it.
    memory: Option<Reservation>,
}

impl<M: Message + Default> Encoded<M> {
    pub fn from_bytes(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }

    pub fn unencoded(rest: M) -> Self {
        Self { rest, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.bytes.len() + self.rest.encoded_len()
    }

    /// Takes over the memory in which the response was made, and gives back what it no longer needs.
    pub fn keep(&mut self, mut memory: Reservation) {
        memory.set(self.len());
        self.memory = Some(memory);
    }
}

impl<P: Page> Encoded<P> {
    /// Encodes readable records of about `record_bytes` each. `fill` writes over an earlier record, so that it can
    /// use its strings and vectors again.
    pub fn records<T>(
        mut items: impl ExactSizeIterator<Item = T>,
        record_bytes: usize,
        mut fill: impl FnMut(&mut P::Record, T),
    ) -> Self {
        const AT_ONCE: usize = 64;
        let mut page = P::default();
        page.records_mut().resize_with(AT_ONCE, Default::default);
        let mut bytes = Vec::with_capacity(items.len() * record_bytes);
        while items.len() > 0 {
            let records = page.records_mut();
            records.truncate(items.len());
            records.iter_mut().zip(&mut items).for_each(|(record, item)| fill(record, item));
            page.encode(&mut bytes).expect("a vector has room for any message");
        }
        Self::from_bytes(bytes)
    }

    /// Adds the records of the next response to this one's.
    pub fn append(&mut self, mut later: Self) {
        self.bytes.append(&mut later.bytes);
        self.rest.append(later.rest);
    }
}

/// Writes an [`Encoded`] response, and reads a request as its bytes.
pub(crate) struct Codec<M> {
    /// The transport keeps a buffer for the largest response so far, for as long as it keeps this.
    buffer_memory: Option<Reservation>,
    response: PhantomData<M>,
}

impl<M> Default for Codec<M> {
    fn default() -> Self {
        Self { buffer_memory: None, response: PhantomData }
    }
}

impl<M: Message + Default + 'static> codec::Codec for Codec<M> {
    type Encode = Encoded<M>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<M: Message + Default> codec::Encoder for Codec<M> {
    type Item = Encoded<M>;
    type Error = Status;

    fn encode(&mut self, response: Encoded<M>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.reserve(response.len());
        self.buffer_memory =
            self.buffer_memory.take().into_iter().chain(response.memory).max_by_key(Reservation::bytes);
        buffer.put_slice(&response.bytes);
        response.rest.encode(buffer).map_err(|error| Status::internal(error.to_string()))
    }
}

impl<M> codec::Decoder for Codec<M> {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
