//! How messages cross the wire. Tonic's own codec would grow its buffer by doubling, and prost reads small
//! fields twice as fast from a slice as from that buffer.

use std::marker::PhantomData;

use bytes::{Buf, Bytes};
use prost::Message;
use tonic::{
    Status,
    codec::{self, DecodeBuf, EncodeBuf},
};

/// Writes `Sent` and reads `Received`.
pub struct Codec<Sent, Received>(PhantomData<(Sent, Received)>);

impl<Sent, Received> Default for Codec<Sent, Received> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<Sent: Message + 'static, Received: Message + Default + 'static> codec::Codec for Codec<Sent, Received> {
    type Encode = Sent;
    type Decode = Received;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self::default()
    }

    fn decoder(&mut self) -> Self {
        Self::default()
    }
}

impl<Sent: Message, Received> codec::Encoder for Codec<Sent, Received> {
    type Item = Sent;
    type Error = Status;

    fn encode(&mut self, message: Sent, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.reserve(message.encoded_len());
        message.encode_raw(buffer);
        Ok(())
    }
}

impl<Sent, Received: Message + Default> codec::Decoder for Codec<Sent, Received> {
    type Item = Received;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Received>, Status> {
        let whole = &buffer.copy_to_bytes(buffer.remaining());
        // INTERNAL is gRPC's code for a message that cannot be parsed.
        Received::decode(Reader { rest: whole, whole }).map(Some).map_err(|error| Status::internal(error.to_string()))
    }
}

/// A slice that hands out packed records without copying them.
struct Reader<'a> {
    rest: &'a [u8],
    whole: &'a Bytes,
}

impl Buf for Reader<'_> {
    #[inline]
    fn remaining(&self) -> usize {
        self.rest.len()
    }

    #[inline]
    fn chunk(&self) -> &[u8] {
        self.rest
    }

    #[inline]
    fn advance(&mut self, len: usize) {
        self.rest.advance(len);
    }

    fn copy_to_bytes(&mut self, len: usize) -> Bytes {
        let bytes = self.whole.slice_ref(&self.rest[..len]);
        self.advance(len);
        bytes
    }
}
