//! Messages that are encoded where they are made. Their parts are then freed while still in the cache,
//! the transport has only to copy, and a request can be sent again at no cost.

use bytes::{Buf, BufMut, Bytes};
use prost::{
    DecodeError, Message,
    encoding::{DecodeContext, WireType},
};

use super::{
    ListProgress, Page,
    wire::{Content, Wire},
};

/// On the wire, the same as an `M`.
#[derive(Clone, Default)]
pub(crate) struct Encoded<M> {
    /// Some fields in wire form.
    wire: Bytes,
    rest: M,
}

impl<M: Default> Encoded<M> {
    pub fn new(wire: Wire, rest: M) -> Self {
        Self { wire: wire.0.into(), rest }
    }

    pub fn of(content: &impl Content<Form = M>) -> Self {
        let mut wire = Wire::default();
        content.write(&mut wire);
        Self::from_wire(wire)
    }

    pub fn from_wire(wire: Wire) -> Self {
        Self::new(wire, M::default())
    }

    /// Leaves it to the transport. Encoding packed records here would only copy them once more.
    pub fn as_it_is(rest: M) -> Self {
        Self::new(Wire::default(), rest)
    }
}

impl<M: Message> Message for Encoded<M> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.wire);
        self.rest.encode_raw(buffer);
    }

    fn merge_field(
        &mut self,
        tag: u32,
        wire: WireType,
        buffer: &mut impl Buf,
        context: DecodeContext,
    ) -> Result<(), DecodeError> {
        self.rest.merge_field(tag, wire, buffer, context)
    }

    fn encoded_len(&self) -> usize {
        self.wire.len() + self.rest.encoded_len()
    }

    fn clear(&mut self) {
        self.wire.clear();
        self.rest.clear();
    }
}

impl<P: Page> Page for Encoded<P> {
    fn progress_mut(&mut self) -> &mut ListProgress {
        self.rest.progress_mut()
    }

    fn append(&mut self, later: Self) {
        let mut wire = Vec::from(std::mem::take(&mut self.wire));
        wire.extend_from_slice(&later.wire);
        self.wire = wire.into();
        self.rest.append(later.rest);
    }
}
