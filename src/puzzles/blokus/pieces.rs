//! The 21 pieces, in their 91 orientations.

use std::{cmp::Reverse, sync::LazyLock};

use rustc_hash::FxHashMap;

use crate::puzzles::{Square, ones};

const DRAWINGS: [(&str, &str); 21] = [
    ("1", "X"),
    ("2", "XX"),
    ("I3", "XXX"),
    ("V3", "XX/X"),
    ("I4", "XXXX"),
    ("L4", "XXX/X"),
    ("O", "XX/XX"),
    ("T4", "XXX/.X"),
    ("Z4", "XX/.XX"),
    ("F", ".XX/XX/.X"),
    ("I5", "XXXXX"),
    ("L5", "XXXX/X"),
    ("N", "XXX/..XX"),
    ("P", "XXX/XX"),
    ("T5", "XXX/.X/.X"),
    ("U", "XXX/X.X"),
    ("V5", "XXX/X/X"),
    ("W", "XX/.XX/..X"),
    ("X", ".X/XXX/.X"),
    ("Y", "XXXX/.X"),
    ("Z5", "XX/.X/.XX"),
];

pub(super) const PIECES: usize = DRAWINGS.len();
pub(super) const MAX_CELLS: usize = 5;

/// A shape pushed to the top left of a frame 8 cells wide, a bit a cell.
pub(super) type Outline = u64;

/// Every orientation, at the top left of a board. They are sorted by piece, and then by their cells in reading order.
pub(super) static ORIENTATIONS: LazyLock<Vec<Placement>> = LazyLock::new(|| {
    let mut orientations = Vec::new();
    for ((_, drawing), piece) in DRAWINGS.iter().zip(0..) {
        let rows = drawing.split('/').zip(0..);
        let mut cells: Vec<_> = rows
            .flat_map(|(text, row)| text.match_indices('X').map(move |(column, _)| Square::new(row, column as u32)))
            .collect();
        // Two different reflections, taken in turn, go through all eight symmetries.
        for turn in 0..8 {
            for Square { row, column } in &mut cells {
                (*row, *column) = if turn % 2 == 0 { (*column, *row) } else { (4 - *row, *column) };
            }
            orientations.push(Placement { piece, outline: outline(&cells).0, origin: Square::new(0, 0) });
        }
    }
    // Of two shapes, the one with the first cell that the other lacks comes first.
    orientations.sort_unstable_by_key(|shape| (shape.piece, Reverse(shape.outline.reverse_bits())));
    orientations.dedup();
    orientations
});

/// The index of each outline in `ORIENTATIONS`.
static INDICES: LazyLock<FxHashMap<Outline, u8>> =
    LazyLock::new(|| ORIENTATIONS.iter().map(|shape| shape.outline).zip(0..).collect());

pub(super) fn piece_name(piece: usize) -> &'static str {
    DRAWINGS[piece].0
}

/// The index of the orientation that has just these cells, if one has, and the top left of its frame.
pub(super) fn orientation_of(cells: &[Square]) -> Option<(u8, Square)> {
    let is_near = |a: &Square, b: &Square| a.row.abs_diff(b.row).max(a.column.abs_diff(b.column)) < MAX_CELLS as u32;
    let is_small = cells.len() <= MAX_CELLS && cells.iter().all(|a| cells.iter().all(|b| is_near(a, b)));
    let (outline, origin) = is_small.then(|| outline(cells))?;
    Some((*INDICES.get(&outline).filter(|_| outline.count_ones() as usize == cells.len())?, origin))
}

/// The outline of up to five joined cells, and the top left of its frame.
fn outline(cells: &[Square]) -> (Outline, Square) {
    let far = Square::new(u32::MAX, u32::MAX);
    let origin =
        cells.iter().fold(far, |least, cell| Square::new(least.row.min(cell.row), least.column.min(cell.column)));
    let bit = |cell: &Square| 1 << (8 * (cell.row - origin.row) + cell.column - origin.column);
    (cells.iter().map(bit).fold(0, |outline, bit| outline | bit), origin)
}

/// A piece on the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Placement {
    pub(super) piece: u8,
    pub(super) outline: Outline,
    pub(super) origin: Square,
}

impl Placement {
    /// The piece that up to five edge-connected cells make.
    pub(super) fn covering(cells: &[Square]) -> Self {
        let (outline, origin) = outline(cells);
        Self { origin, ..ORIENTATIONS[usize::from(INDICES[&outline])] }
    }

    /// The piece's usual name.
    pub fn name(&self) -> &'static str {
        piece_name(self.piece.into())
    }

    /// Its cells, in row-major order.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Square> + use<> {
        let origin = self.origin;
        let mut bits = ones(self.outline);
        (0..self.outline.count_ones()).map(move |_| {
            let bit = bits.next().unwrap_or_default() as u32;
            Square::new(origin.row + bit / 8, origin.column + bit % 8)
        })
    }
}
