//! Prost, but for a quicker way to read lists of squares, which may be 100,000 long. `build.rs` points the
//! generated code here.

use std::any::Any;

pub use prost::*;

pub mod encoding {
    pub use prost::encoding::*;

    pub mod message {
        pub use prost::encoding::message::*;

        pub use super::super::merge_repeated;
    }
}

use self::encoding::{DecodeContext, WireType};
use super::{Square, wire::key};

#[inline(always)]
pub fn merge_repeated<M: Message + Default + 'static>(
    kind: WireType,
    messages: &mut Vec<M>,
    buffer: &mut impl bytes::Buf,
    context: DecodeContext,
) -> Result<(), DecodeError> {
    if let Some(squares) = (messages as &mut dyn Any).downcast_mut::<Vec<Square>>()
        && kind == WireType::LengthDelimited
        && let Some((square, len)) = usual_square(buffer.chunk())
    {
        squares.push(square);
        buffer.advance(len);
        return Ok(());
    }
    prost::encoding::message::merge_repeated(kind, messages, buffer, context)
}

/// A length, a row and a column, and how many bytes they take. Any other form is left to prost.
#[inline(always)]
fn usual_square(bytes: &[u8]) -> Option<(Square, usize)> {
    let (&len, rest) = bytes.split_first()?;
    let (row, rest) = small_number(1, rest)?;
    let (column, rest) = small_number(2, rest)?;
    let taken = bytes.len() - rest.len();
    (taken == 1 + usize::from(len)).then_some((Square { row, column }, taken))
}

/// A field of up to three bytes, and what follows it.
#[inline(always)]
fn small_number(number: u8, bytes: &[u8]) -> Option<(u32, &[u8])> {
    let seven = |byte: u8, place: u32| u32::from(byte & 0x7F) << (7 * place);
    match *bytes.strip_prefix(&[key(number, WireType::Varint)])? {
        [a @ ..0x80, ref rest @ ..] => Some((seven(a, 0), rest)),
        [a, b @ ..0x80, ref rest @ ..] => Some((seven(a, 0) | seven(b, 1), rest)),
        [a, b, c @ ..0x80, ref rest @ ..] => Some((seven(a, 0) | seven(b, 1) | seven(c, 2), rest)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Placement;

    /// The same message, read by prost alone.
    #[derive(Clone, PartialEq, Message)]
    struct Plain {
        #[prost(string, tag = "1")]
        piece: String,
        #[prost(message, repeated, tag = "2")]
        cells: Vec<Square>,
    }

    #[test]
    fn squares_are_read_as_prost_reads_them_whole_or_damaged() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let mut number = || rng.u32(..) >> rng.u32(..32);
            let cells = (0..3).map(|_| Square { row: number(), column: number() }).collect();
            let mut bytes = Plain { piece: String::new(), cells }.encode_to_vec();
            for _ in 0..rng.usize(..3) {
                let at = rng.usize(..bytes.len());
                bytes[at] = [rng.u8(..), rng.u8(..20)][rng.usize(..2)];
            }
            let ours = Placement::decode(&bytes[..]).map(|placement| placement.cells);
            assert_eq!(ours.ok(), Plain::decode(&bytes[..]).map(|plain| plain.cells).ok(), "{bytes:?}");
        }
    }
}
