//! Readable records in protobuf's wire form. Each is encoded where it is made, so its parts are freed while
//! still in the cache, and the transport has only to copy. The smallest are written with no message at all.

use bytes::{Buf, BufMut};
use prost::{
    DecodeError, Message,
    encoding::{self, DecodeContext, WireType},
};

use crate::{
    api::{ListProgress, Page},
    snippet::Pen,
    work::SLICE_BYTES,
};

/// The field that holds the records, in every response.
const RECORDS: u8 = 1;

/// On the wire, the same as an `R`.
#[derive(Default)]
pub(crate) struct Encoded<R> {
    pub records: Vec<u8>,
    pub rest: R,
}

impl<R: Default> Encoded<R> {
    pub fn records(records: Vec<u8>) -> Self {
        Self { records, rest: R::default() }
    }

    pub fn without_records(rest: R) -> Self {
        Self { records: Vec::new(), rest }
    }

    /// Empty, with room for a slice.
    pub fn for_slice() -> Self {
        Self::records(Vec::with_capacity(SLICE_BYTES))
    }

    /// For records of no known size. The last one may be large.
    pub fn is_full(&self) -> bool {
        self.records.len() >= SLICE_BYTES / 2
    }

    pub fn push(&mut self, record: &impl Message) {
        encoding::message::encode(RECORDS.into(), record, &mut self.records);
    }

    pub fn push_text(&mut self, record: &String) {
        encoding::string::encode(RECORDS.into(), record, &mut self.records);
    }
}

/// Writes a text or a message of under 128 bytes.
#[inline(always)]
pub(super) fn field(pen: &mut Pen, number: u8, content: impl FnOnce(&mut Pen)) {
    let start = pen.at;
    pen.at += 2;
    content(pen);
    let len = pen.at - start - 2;
    debug_assert!(len < 128);
    pen.amend(start, [number << 3 | WireType::LengthDelimited as u8, len as u8]);
}

#[inline(always)]
pub(super) fn record(pen: &mut Pen, fields: impl FnOnce(&mut Pen)) {
    field(pen, RECORDS, fields);
}

impl<R: Message> Message for Encoded<R> {
    fn encode_raw(&self, buffer: &mut impl BufMut) {
        buffer.put_slice(&self.records);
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
        self.records.len() + self.rest.encoded_len()
    }

    fn clear(&mut self) {
        self.records.clear();
        self.rest.clear();
    }
}

impl<R: Page> Page for Encoded<R> {
    fn progress_mut(&mut self) -> &mut ListProgress {
        self.rest.progress_mut()
    }

    fn append(&mut self, later: Self) {
        self.records.extend(later.records);
        self.rest.append(later.rest);
    }
}
