//! Reads the `packed_cases` of a request.

use super::Entry;
use crate::{
    klotski::{self, CommonCode},
    service::{
        Error,
        error::{InField, at_most},
    },
};

pub(super) fn check_size(packed: &[u8], width: usize, limit: usize) -> Result<(), Error> {
    let bytes = packed.len();
    if !bytes.is_multiple_of(width) {
        let reason = format_args!("{bytes} bytes are no whole number of {width}-byte cases");
        return Err(Error::invalid("packed_cases", reason));
    }
    at_most("packed_cases", bytes / width, limit, "cases")
}

/// Reads cases, the first of which has the index `first` in the request.
pub(super) fn read<const WIDTH: usize, T>(
    packed: &[u8],
    first: usize,
    parse: impl Fn([u8; WIDTH]) -> Result<T, klotski::Error>,
) -> Result<Vec<T>, Error> {
    let entries = packed.as_chunks().0.iter().zip(first..);
    entries.map(|(&entry, index)| parse(entry).in_field(Entry("packed_cases", index))).collect()
}

pub(super) fn common_codes(packed: &[u8], first: usize) -> Result<Vec<CommonCode>, Error> {
    read(packed, first, |code| CommonCode::new(u64::from_le_bytes(code)))
}
