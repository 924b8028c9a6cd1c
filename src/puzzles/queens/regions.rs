//! The regions of a board of LinkedIn's Queens.

use std::{fmt, str::FromStr};

use rustc_hash::FxHashMap;

use crate::{
    ReadError, Square,
    puzzles::grid::{self, BLANK, Grid, Reader, excerpt},
};

/// The largest board that can have regions.
pub const MAX_REGION_SIDE: u32 = 128;

const EXAMPLE: &str = "AABB/AABB/CCDD/CCDD";

/// A square board whose cells each have a label, with as many labels as rows. The cells of one label are a region, and
/// need not be connected. It is read from a grid, and displays as one.
///
/// ```
/// use puzzled::{Square, queens::Regions};
///
/// let regions: Regions = "AABB/AABB/CCDD/CCDD".parse()?;
/// assert_eq!(regions.label(regions.of(Square::new(3, 0))), "C");
/// # Ok::<(), puzzled::ReadError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Regions {
    /// The region of each cell, in reading order.
    cells: Vec<u8>,
    labels: Vec<String>,
}

impl Regions {
    /// The side of the board, which is also the number of regions.
    pub fn side(&self) -> u32 {
        self.labels.len() as u32
    }

    /// The region of a square of the board. Regions are numbered from 0, as their labels first appear in reading order.
    pub fn of(&self, square: Square) -> usize {
        self.cells[square.row as usize * self.labels.len() + square.column as usize].into()
    }

    /// The label of a region.
    pub fn label(&self, region: usize) -> &str {
        &self.labels[region]
    }

    /// The most memory that reading a text of this length takes.
    pub(crate) fn reading_bytes(text_len: usize) -> usize {
        8 * text_len + 96 * text_len.min((MAX_REGION_SIDE as usize).pow(2)) + 1024
    }

    fn from_grid(grid: &Grid) -> Result<Self, Refusal> {
        let n = grid.row_lengths().len();
        let mut numbers = FxHashMap::default();
        let mut regions = Self { cells: Vec::with_capacity(n * n), labels: Vec::new() };
        let mut numbered = Vec::with_capacity(n * n);
        for label in (0..n * n).map(|cell| grid.label(cell)) {
            let next = numbers.len();
            numbered.push(*numbers.entry(label).or_insert(next));
            if numbers.len() > next {
                regions.labels.push(label.into());
            }
        }
        if regions.labels.len() != n {
            return Err(Refusal::Shape(miscount(&regions.labels, &numbered, n)));
        }
        regions.cells.extend(numbered.into_iter().map(|region| region as u8));
        Ok(regions)
    }
}

/// Says that there are too few or too many labels. One too many is likely a slip, so it names the smallest region.
fn miscount(labels: &[String], cells: &[usize], n: usize) -> String {
    let start = format!("a board of side {n} needs {n} regions, but this has {}", labels.len());
    if labels.len() < n {
        let all: Vec<_> = labels.iter().take(12).map(|label| format!("'{}'", excerpt(label))).collect();
        return format!("{start}: {}{}", all.join(", "), if labels.len() > all.len() { ", …" } else { "" });
    }
    let mut sizes = vec![0; labels.len()];
    cells.iter().for_each(|&region| sizes[region] += 1);
    let (cell, &smallest) = cells.iter().enumerate().min_by_key(|&(_, &region)| sizes[region]).expect("it has cells");
    let square = Square::new((cell / n) as u32, (cell % n) as u32);
    format!(
        "{start}; the smallest is '{}', at {square}, and capitals differ from small letters",
        excerpt(&labels[smallest])
    )
}

enum Refusal {
    Grid(grid::Error),
    Shape(String),
}

impl From<grid::Error> for Refusal {
    fn from(error: grid::Error) -> Self {
        Self::Grid(error)
    }
}

fn check_square(grid: &Grid) -> Result<(), Refusal> {
    let refuse = |reason: String| Err(Refusal::Shape(format!("{reason}; write it like {EXAMPLE}")));
    let rows = grid.row_lengths().len();
    let Some(columns) = grid.row_lengths().next() else { return refuse("there is no board in it".into()) };
    // Where the first row is the odd one, the number of rows shows it.
    let expected = if grid.row_lengths().any(|len| len == rows) { rows } else { columns };
    if let Some((row, len)) = grid.row_lengths().enumerate().find(|&(_, len)| len != expected) {
        return refuse(format!("row {row} (from 0) has {len} cells, but another has {expected}"));
    }
    if rows != columns {
        return refuse(format!("the board must be square, but it has {rows} rows of {columns} cells"));
    }
    // As a last resort the reader takes a word for one cell, which here is a board that lacks its row ends.
    if grid.cells() == 1 && grid.label(0).chars().count() > 1 {
        return refuse("the board must be square, but it has one row".into());
    }
    match (0..grid.cells()).find(|&cell| grid.label(cell) == BLANK) {
        Some(cell) => {
            refuse(format!("the cell at {} has no label", Square::new((cell / rows) as u32, (cell % rows) as u32)))
        }
        None => Ok(()),
    }
}

impl FromStr for Regions {
    type Err = ReadError;

    fn from_str(text: &str) -> Result<Self, ReadError> {
        let reader = Reader { row_separator: None, columns: 0, max_cells: (MAX_REGION_SIDE as usize).pow(2) };
        reader.read(text, check_square).and_then(|grid| Self::from_grid(&grid)).map_err(|refusal| match refusal {
            Refusal::Grid(grid::Error::TooLarge(_)) => {
                ReadError::new(format_args!("a board with regions has at most {MAX_REGION_SIDE} cells a side"))
            }
            Refusal::Grid(error) => error.in_text(text.trim(), EXAMPLE),
            Refusal::Shape(reason) => ReadError::new(reason),
        })
    }
}

/// A JSON list of rows, which holds any label and is read back as the same regions.
impl fmt::Display for Regions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let labels = |row: &[u8]| row.iter().map(|&region| self.label(region.into())).collect::<Vec<_>>();
        let rows: Vec<_> = self.cells.chunks(self.labels.len()).map(labels).collect();
        f.write_str(&serde_json::to_string(&rows).map_err(|_| fmt::Error)?)
    }
}
