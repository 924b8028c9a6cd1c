//! Words tens of millions of records from short, ready pieces of text.

use crate::digits::short_decimal;

const WIDTH: usize = 32;

/// Up to 32 bytes. Copying all 32 is one store, where copying the exact length would be a call.
#[derive(Clone, Copy)]
pub(crate) struct Snippet {
    bytes: [u8; WIDTH],
    len: usize,
}

impl Snippet {
    pub fn new(text: impl AsRef<[u8]>) -> Self {
        let (text, mut bytes) = (text.as_ref(), [0; WIDTH]);
        bytes[..text.len()].copy_from_slice(text);
        Self { bytes, len: text.len() }
    }
}

/// Writes over a buffer, which must have a snippet's width to spare.
pub(crate) struct Pen<'a> {
    bytes: &'a mut [u8],
    pub at: usize,
}

/// Words records a few at a time, in a buffer that stays in the cache, and hands each lot to `take`.
/// No record may be longer than 512 bytes.
#[inline(always)]
pub(crate) fn word_each<T, E>(
    records: impl Iterator<Item = T>,
    mut word: impl FnMut(T, &mut Pen) -> Result<(), E>,
    mut take: impl FnMut(&[u8]) -> Result<(), E>,
) -> Result<(), E> {
    const LOT: usize = 64 * 1024;
    let mut bytes = vec![0; LOT + 512 + WIDTH];
    let mut pen = Pen::new(&mut bytes);
    for record in records {
        word(record, &mut pen)?;
        if pen.at >= LOT {
            take(&pen.bytes[..std::mem::take(&mut pen.at)])?;
        }
    }
    take(pen.written())
}

/// Words records into one vector. They may take `most_bytes` in all.
#[inline(always)]
pub(crate) fn word_all<T>(
    records: impl Iterator<Item = T>,
    most_bytes: usize,
    mut word: impl FnMut(T, &mut Pen),
) -> Vec<u8> {
    let mut bytes = vec![0; most_bytes + WIDTH];
    let mut pen = Pen::new(&mut bytes);
    for record in records {
        word(record, &mut pen);
    }
    let len = pen.at;
    bytes.truncate(len);
    bytes
}

impl<'a> Pen<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn written(&self) -> &[u8] {
        &self.bytes[..self.at]
    }

    #[inline(always)]
    pub fn put_number(&mut self, number: u16) {
        let (text, len) = short_decimal(number);
        self.put_start_of(&text, len.into());
    }

    #[inline(always)]
    pub fn put(&mut self, snippet: &Snippet) {
        self.put_start_of(&snippet.bytes, snippet.len);
    }

    #[inline(always)]
    pub fn put_bytes(&mut self, bytes: &[u8]) {
        self.put_start_of(bytes, bytes.len());
    }

    #[inline(always)]
    pub fn put_start_of(&mut self, bytes: &[u8], len: usize) {
        self.bytes[self.at..self.at + bytes.len()].copy_from_slice(bytes);
        self.at += len;
    }

    /// `write` says how many of the bytes it has used.
    #[inline(always)]
    pub fn put_with(&mut self, write: impl FnOnce(&mut [u8; WIDTH]) -> usize) {
        self.at += write(self.bytes[self.at..].first_chunk_mut().expect("the buffer has a width to spare"));
    }

    /// Fills in bytes that were left blank earlier.
    #[inline(always)]
    pub fn amend<const LEN: usize>(&mut self, at: usize, bytes: [u8; LEN]) {
        self.bytes[at..at + LEN].copy_from_slice(&bytes);
    }
}
