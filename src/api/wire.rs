//! Writes protobuf's wire form. Prost does most of it, but takes over twice as long for a list of squares.

use prost::{
    Message,
    encoding::{WireType, encode_varint, encoded_len_varint},
};

use crate::Square;

/// The fields of a message.
#[derive(Default)]
pub(crate) struct Wire(pub Vec<u8>);

/// What can be the content of a message or a field.
pub(crate) trait Content {
    /// What a reader takes it for.
    type Form;

    fn write(&self, wire: &mut Wire);
}

impl<M: Message> Content for M {
    type Form = M;

    fn write(&self, Wire(bytes): &mut Wire) {
        // Small fields go faster into a slice than into a vector.
        let start = bytes.len();
        bytes.resize(start + self.encoded_len(), 0);
        self.encode_raw(&mut &mut bytes[start..]);
    }
}

impl Content for Wire {
    type Form = Self;

    fn write(&self, wire: &mut Wire) {
        wire.0.extend_from_slice(&self.0);
    }
}

/// The content of a `string` field. To prost, a bare `String` is a message that wraps one.
pub(crate) struct Text<T>(pub T);

impl<T: AsRef<str>> Content for Text<T> {
    type Form = Self;

    fn write(&self, wire: &mut Wire) {
        wire.0.extend_from_slice(self.0.as_ref().as_bytes());
    }
}

/// What a field begins with.
pub(crate) const fn key(number: u8, kind: WireType) -> u8 {
    debug_assert!(number < 16, "a higher number takes two bytes");
    number << 3 | kind as u8
}

/// A number's field in the low bytes of a word, and their count. A zero is left out.
#[inline(always)]
fn number_field(number: u8, value: u32) -> (u64, usize) {
    let (value, len) = (u64::from(value), encoded_len_varint(value.into()));
    let sevens = (0..5).fold(0, |sevens, byte| sevens | value << byte & 0x7F << (8 * byte));
    let more_follow = 0x80_8080_8080 >> (8 * (6 - len));
    let field = (sevens | more_follow) << 8 | u64::from(key(number, WireType::Varint));
    if value == 0 { (0, 0) } else { (field, 1 + len) }
}

impl Wire {
    pub fn field(&mut self, number: u8, content: &impl Content) {
        self.nest(number, |wire| content.write(wire));
    }

    /// A field that holds whatever `write` adds.
    pub fn nest(&mut self, number: u8, write: impl FnOnce(&mut Self)) {
        self.0.extend([key(number, WireType::LengthDelimited), 0]);
        let start = self.0.len();
        write(self);
        match self.0.len() - start {
            len @ ..128 => self.0[start - 1] = len as u8,
            len => {
                let mut varint = [0; 10];
                encode_varint(len as u64, &mut &mut varint[..]);
                self.0.splice(start - 1..start, varint[..encoded_len_varint(len as u64)].iter().copied());
            }
        }
    }

    /// A repeated field.
    pub fn squares(&mut self, number: u8, squares: impl IntoIterator<Item = Square>) {
        for Square { row, column } in squares {
            let ((row, row_len), (column, column_len)) = (number_field(1, row), number_field(2, column));
            let (start, len) = (self.0.len(), row_len + column_len);
            // Writing too much and cutting it off is a few stores, where the exact length would be a call.
            self.0.extend_from_slice(&[0; 16]);
            let bytes = &mut self.0[start..];
            bytes[..2].copy_from_slice(&[key(number, WireType::LengthDelimited), len as u8]);
            bytes[2..][..8].copy_from_slice(&row.to_le_bytes());
            bytes[2 + row_len..][..8].copy_from_slice(&column.to_le_bytes());
            self.0.truncate(start + 2 + len);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api;

    #[test]
    fn squares_are_written_as_prost_writes_them_at_every_length() {
        let edges = || (0..32).flat_map(|power| [(1 << power) - 1, 1 << power]).chain([u32::MAX]);
        let all: Vec<_> = edges().flat_map(|row| edges().map(move |column| Square::new(row, column))).collect();
        for count in (0..64).chain([all.len()]) {
            let squares = || all[..count].iter().copied();
            let mut wire = Wire::default();
            wire.nest(1, |wire| wire.squares(3, squares()));
            let board = api::ChessBoard { queens: squares().map(Into::into).collect(), ..Default::default() };
            assert_eq!(wire.0, api::CountSafeSquaresRequest { board: Some(board) }.encode_to_vec());
        }
    }
}
