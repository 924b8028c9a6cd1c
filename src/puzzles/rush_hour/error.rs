//! Why a board or a catalogue is refused.

use super::{MAX_LABEL_BYTES, MAX_SIDE, MAX_WALLS, MIN_SIDE};
use crate::puzzles::{GridError, Square};

/// Why a board or a catalogue is refused. Rows and columns count from 0.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Grid(#[from] GridError),
    #[error("a board has 16, 25 or 36 cells, like oooBAAoBoooooooo or oooB/AAoB/oooo/oooo, but this has {0}")]
    Cells(usize),
    #[error("a board has {MIN_SIDE} to {MAX_SIDE} rows, but this has {0}")]
    Rows(usize),
    #[error("a board is square, but this has {rows} rows, and row {row} (from 0) has {cells} cells")]
    Row { row: usize, cells: usize, rows: usize },
    #[error(
        "'{label}' at {square} is no label: a car has up to {MAX_LABEL_BYTES} bytes of letters and digits, \
         an empty cell is o or ., and a wall is x"
    )]
    Label { label: String, square: Square },
    #[error("car {label} has only the cell {square}, but a car is at least 2 long{}", hint(label))]
    OneCell { label: String, square: Square },
    #[error("car {label} starts at {first}, but {stray} is not in one unbroken line with it{}", hint(label))]
    NotStraight { label: String, first: Square, stray: Square },
    #[error("the board has no red car, which is a capital A")]
    NoRedCar,
    #[error("the red car, A at {0}, must be horizontal to leave by the right edge")]
    VerticalRedCar(Square),
    #[error("the side must be {MIN_SIDE} to {MAX_SIDE}, not {0}")]
    Side(u32),
    #[error("the catalogue has boards with up to {MAX_WALLS} walls, not {0}")]
    Walls(u32),
}

/// These labels are cars, but are more often meant as something else.
fn hint(label: &str) -> &'static str {
    match label {
        "O" | "0" => "; an empty cell is a small o, or .",
        "X" => "; a wall is a small x",
        _ => "",
    }
}
