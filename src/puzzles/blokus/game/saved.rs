//! A position as bytes, which callers keep between moves. They may store these, so the format must not change.
//!
//! It is the version (1), the side, the number of colours and the turn, a byte each. For each colour there follow the
//! row and the column of its start cell, whether its single came last, and its number of pieces, a byte each; and then
//! the number of each piece's placement, in three bytes, little-endian.

use super::{Error, Position, Variant, position::has};
use crate::Square;

const VERSION: u8 = 1;

impl Position {
    /// The position in at most 272 bytes, which any later release reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let variant = self.variant();
        let mut bytes = Vec::with_capacity(272);
        bytes.extend([VERSION, variant.side() as u8, variant.colours() as u8, self.turn as u8]);
        for (start, colour) in variant.start_cells().iter().zip(&self.colours) {
            let laid = colour.laid.iter().flatten();
            bytes.extend([
                start.row as u8,
                start.column as u8,
                colour.was_single_last.into(),
                laid.clone().count() as u8,
            ]);
            laid.for_each(|&laid| bytes.extend(&variant.number(laid).to_le_bytes()[..3]));
        }
        bytes
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        match bytes {
            [VERSION, rest @ ..] => read(rest).ok_or(Error::Damaged),
            [] | [0, ..] => Err(Error::Damaged),
            [version, ..] => Err(Error::Version(*version)),
        }
    }
}

fn read(bytes: &[u8]) -> Option<Position> {
    let (&[side, colours, turn], mut rest) = bytes.split_first_chunk()?;
    let mut starts = Vec::new();
    let mut pieces = Vec::new();
    for _ in 0..colours {
        let &[row, column, was_single_last @ (0 | 1), count] = rest.split_off(..4)? else { return None };
        starts.push(Square::new(row.into(), column.into()));
        pieces.push((was_single_last == 1, rest.split_off(..3 * usize::from(count))?));
    }
    let variant = Variant::new(side.into(), &starts).ok().filter(|_| rest.is_empty())?;
    let mut position = Position::new(variant);
    for (colour, (was_single_last, numbers)) in pieces.into_iter().enumerate() {
        for &[low, middle, high] in numbers.as_chunks().0 {
            let laid = variant.numbered(u32::from_le_bytes([low, middle, high, 0])).ok()?;
            let placement = laid.placement();
            let is_left = position.colours[colour].laid[usize::from(placement.piece)].is_none();
            if !is_left || !placement.cells().all(|cell| has(&position.free, cell)) {
                return None;
            }
            position.lay(colour, laid);
        }
        position.colours[colour].was_single_last = was_single_last;
    }
    position.turn = variant.check_colour(turn.into()).ok()?;
    Some(position)
}
