//! Why some text or number names no case, type or group.

use super::{GroupId, MAX_LABEL_BYTES, Reading, Shape, TypeId};
use crate::puzzles::{Square, grid};

/// Why some text or number names no case, type or group.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Error {
    #[error("a common code has 1 to 9 hex digits, but this has {0} characters")]
    CodeLength(usize),
    #[error("a raw code has 1 to 16 hex digits, but this has {0} characters")]
    RawLength(usize),
    #[error("{0:?} is not a hex digit")]
    NotHex(char),
    #[error("a common code has 36 bits, but {0:#X} has more")]
    CodeTooWide(u64),
    #[error("the code has more blocks than the board has room for")]
    TooManyBlocks,
    #[error("a {shape} at cell {cell} would leave the board or overlap another block")]
    NoRoom { shape: Shape, cell: u32 },
    #[error("a case has exactly one 2×2 block, but this has {0}")]
    BigBlocks(u32),
    #[error("a case has at least two empty cells, but this has {0}")]
    TooFewEmpty(u32),
    #[error("cell {cell} of the raw code holds {found}, but its blocks call for {expected}")]
    RawCell { cell: u32, found: u64, expected: u64 },
    #[error("the top 4 bits of a raw code must be zero")]
    RawTooWide,
    #[error("a short code has 5 characters, but this has {0}")]
    ShortLength(usize),
    #[error("{0:?} is not in the short code alphabet, which has 1 to 9 and A to Z but for I, L and O")]
    NotShortDigit(char),
    #[error("short code number {rank} is past the last of the {cases} cases")]
    ShortPastEnd { rank: u32, cases: u32 },
    #[error(transparent)]
    Grid(#[from] grid::Error),
    #[error("a grid has 20 cells, but this has {0}; write it like {EXAMPLE}")]
    GridSize(usize),
    #[error(
        "a grid's rows have 4 cells, but row {row} (from 0) has {cells}; write it like {EXAMPLE}, with '.' for an \
         empty cell. A row ends at a line end, / or _, and only spaces and ASCII commas or semicolons separate cells"
    )]
    GridRow { row: usize, cells: usize },
    #[error("label '{label}' covers cells {cells:?}, which are not one block; give each block its own label")]
    GridLabel { label: String, cells: Vec<u32> },
    #[error("label '{label}' stands for a {shape}, but its cells {cells:?} do not divide into such blocks")]
    GridShape { label: String, shape: Shape, cells: Vec<u32> },
    #[error("'{0}' is out of place in a grid of arrows: 1 is the 2×2, 2 a single, and <> or ^ over v a domino")]
    GridArrow(String),
    #[error("a case has at least two empty cells, but this has 0; write '.' for each empty cell")]
    GridFull,
    #[error("both {} and {} could mark the empty cells; write '.' for each empty cell", mark(.0), mark(.1))]
    GridEmptyMarks(String, String),
    #[error(
        "the grid is ambiguous: '{doubtful}' marks empty cells, or it is a block and only '{empty}' does; \
         write '.' for each empty cell, and give such a block another label"
    )]
    GridMarkOrLabel { doubtful: String, empty: String },
    #[error("the grid is ambiguous: it is {}", alternatives(.0))]
    AmbiguousGrid(Vec<Reading>),
    #[error("no shape is given for label '{0}'")]
    LabelWithoutShape(String),
    #[error("shapes are written like 1=2x2,2=1x2,3=2x1,4=1x1, with rows before columns, but this has '{0}'")]
    MalformedShape(String),
    #[error("label '{0}' is given a shape twice")]
    RepeatedShapeLabel(String),
    #[error("the label that starts '{start}' has {bytes} bytes, but the limit is {MAX_LABEL_BYTES}")]
    LongLabel { start: String, bytes: usize },
    #[error("block {index} (from 0): {cause}")]
    Block { index: usize, cause: Box<Error> },
    #[error("a {shape} at {corner} leaves the board, which has rows 0 to 4 and columns 0 to 3")]
    OffBoard { shape: Shape, corner: Square },
    #[error("a {shape} at {corner} overlaps an earlier block")]
    Overlap { shape: Shape, corner: Square },
    #[error("there is no type {0}: types are 0 to 202")]
    UnknownType(u32),
    #[error("a group is written TYPE-PATTERN and a toward letter, like 169-0u")]
    MalformedGroup,
    #[error("case info is written as a group, a dash and the case id, like 169-0u-7472")]
    MalformedInfo,
    #[error("type {type_id} has no pattern {pattern_id}: its patterns are 0 to {last}")]
    UnknownPattern { type_id: TypeId, pattern_id: u32, last: u16 },
    #[error("there is no group {id}: that pattern has {choices}")]
    UnknownToward { id: GroupId, choices: String },
    #[error("group {group} has no case {case_id}: its cases are 0 to {last}")]
    UnknownCase { group: GroupId, case_id: u32, last: u32 },
    #[error("the 2×2's top-left corner cannot stand on cell {0}: it can on 0-2, 4-6, 8-10 and 12-14")]
    GoalCell(u32),
    #[error("the least length, {min}, is above the greatest, {max}")]
    EmptyLengths { min: u32, max: u32 },
    #[error("an unsolvable case has no length to bound")]
    UnsolvableWithLength,
}

const EXAMPLE: &str = "BAAC/BAAC/DEEF/DGHF/I..J";

fn mark(label: &str) -> String {
    if label == grid::BLANK { "a blank or null".into() } else { format!("'{label}'") }
}

fn alternatives(readings: &[Reading]) -> String {
    readings.iter().map(Reading::to_string).collect::<Vec<_>>().join(", or ")
}
