//! Writes readable records in protobuf's wire form.

use prost::encoding::WireType;

use crate::{
    api::{
        encoded::Encoded,
        wire::{Content, Wire, key},
    },
    snippet::Pen,
    work::SLICE_BYTES,
};

/// The field that holds the records, in every response.
const RECORDS: u8 = 1;

/// The records of one response, of any size.
pub(super) struct Records(Wire);

impl Records {
    pub fn new() -> Self {
        Self(Wire(Vec::with_capacity(SLICE_BYTES)))
    }

    /// It leaves room, since the last record may be large.
    pub fn is_full(&self) -> bool {
        self.0.0.len() >= SLICE_BYTES / 2
    }

    pub fn push(&mut self, record: &impl Content) {
        self.0.field(RECORDS, record);
    }

    pub fn into_response<R: Default>(self) -> Encoded<R> {
        Encoded::from_wire(self.0)
    }
}

/// Writes a record of under 128 bytes field by field. The big lists have too many for [`Records`].
#[inline(always)]
pub(super) fn record(pen: &mut Pen, fields: impl FnOnce(&mut Pen)) {
    field(pen, RECORDS, fields);
}

/// Writes a text or a message of under 128 bytes.
#[inline(always)]
pub(super) fn field(pen: &mut Pen, number: u8, content: impl FnOnce(&mut Pen)) {
    let start = pen.at;
    pen.at += 2;
    content(pen);
    let len = pen.at - start - 2;
    debug_assert!(len < 128);
    pen.amend(start, [key(number, WireType::LengthDelimited), len as u8]);
}
