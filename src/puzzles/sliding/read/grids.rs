//! The start and the goal as grids of labels.

use crate::{
    GridError, Square,
    input::{ReadError, is_fence},
    puzzles::{
        grid::{BLANK, Grid, Reader, excerpt, is_list, only_row},
        sliding::{Block, MAX_SIDE, Setup},
    },
};

const EXAMPLE: &str = "AAB/CC., then a blank line and the goal, like .AA/...";
const WALL: &str = "#";
const GATE: &str = "-";
/// The first of these that the start has marks its empty cells. The others may then be labels.
const EMPTY_MARKS: [&str; 3] = [".", "_", "0"];
const MAX_CELLS: usize = (MAX_SIDE * MAX_SIDE) as usize;

pub(super) fn read(text: &str) -> Result<Setup, ReadError> {
    let is_blank = |line: &str| is_fence(line) || line.chars().all(|c| c.is_whitespace() || matches!(c, ',' | ';'));
    let lines: Vec<_> = text.lines().collect();
    let mut grids = lines.split(|line| is_blank(line)).filter(|lines| !lines.is_empty()).map(|lines| lines.join("\n"));
    let start = grids.next().ok_or_else(|| ReadError::new("there is no board in it"))?;
    let goal = grids.next();
    match grids.count() {
        0 => read_pair(&start, goal.as_deref()),
        more => Err(ReadError::new(format_args!(
            "blank lines part the text into {} grids, but only the start and the goal may stand in it",
            more + 2
        ))),
    }
}

pub(super) fn read_pair(start: &str, goal: Option<&str>) -> Result<Setup, ReadError> {
    let in_grid = |name: &'static str| move |reason| ReadError::new(format_args!("{name}: {reason}"));
    let start_cells = Cells::read(start, None).map_err(in_grid("the start"))?;
    let empty = EMPTY_MARKS.into_iter().find(|mark| start_cells.has(mark)).unwrap_or(EMPTY_MARKS[0]);
    start_cells.check_blanks(start, empty).map_err(in_grid("the start"))?;
    let mut setup = start_cells.setup(empty);
    match goal {
        Some(goal) => {
            let goal = Cells::read(goal, Some(&start_cells));
            goal.and_then(|goal| goal.set_goals(&mut setup, empty)).map_err(in_grid("the goal"))?;
        }
        None if start_cells.is_tiles() => put_tiles_in_order(&mut setup),
        None => {}
    }
    Ok(setup)
}

fn has_inner_spaces(text: &str) -> bool {
    !is_list(text) && !text.contains([',', ';']) && text.split(['\n', '/']).any(|row| row.trim().contains(' '))
}

/// The usual goal of a tile puzzle, with the gap last.
fn put_tiles_in_order(setup: &mut Setup) {
    for block in &mut setup.blocks {
        let cell = block.label.parse::<u32>().expect("a tile has a number") - 1;
        block.goal = Some(Square::new(cell / setup.columns, cell % setup.columns));
    }
}

/// Why some rows are not the grid that is wanted.
struct Reason(String);

impl From<GridError> for Reason {
    fn from(error: GridError) -> Self {
        Self(format!("{error}; write it like {EXAMPLE}"))
    }
}

/// A rectangle of labels.
struct Cells {
    labels: Vec<String>,
    columns: usize,
}

impl Cells {
    fn read(text: &str, start: Option<&Self>) -> Result<Self, String> {
        // A tile puzzle is often written on one line, which is then read as a square.
        if let Some(labels) = only_row(text, MAX_CELLS + 1) {
            let square = Self { columns: start.map_or(labels.len().isqrt(), |start| start.columns), labels };
            let size = start.map_or(square.columns.pow(2), |start| start.labels.len());
            if square.labels.len() == size && square.is_tiles() {
                return Ok(square);
            }
        }
        let reader =
            Reader { row_separator: None, columns: start.map_or(0, |start| start.columns), max_cells: 2 * MAX_CELLS };
        let check = |grid: &Grid| {
            check_size(grid, start)?;
            // Otherwise a list or a sheet with a fault in it would be read with its punctuation as blocks.
            let mut labels = (0..grid.cells()).map(|cell| grid.label(cell));
            match labels.find(|&label| matches!(label, "," | ";" | "\"" | "[")) {
                Some(label) => Err(format!("'{label}' is no label")),
                None => Ok(()),
            }
        };
        let grid = reader.read(text, |grid| check(grid).map_err(Reason)).map_err(|Reason(reason)| reason)?;
        let labels: Vec<String> = (0..grid.cells()).map(|cell| grid.label(cell).into()).collect();
        let cells = Self { columns: grid.cells() / grid.row_lengths().len(), labels };
        let is_run_of_cells = |label: &str| label.len() > 1 && label.contains(['.', '-']);
        if let Some((square, label)) = cells.iter().find(|(_, label)| is_run_of_cells(label)) {
            return Err(format!(
                "'{}' at {square} is no label: write all the cells of a row side by side, or all apart, and the goal \
                 below the start",
                excerpt(label)
            ));
        }
        Ok(cells)
    }

    fn rows(&self) -> usize {
        self.labels.len() / self.columns
    }

    fn iter(&self) -> impl Iterator<Item = (Square, &str)> {
        let square = |cell: usize| Square::new((cell / self.columns) as u32, (cell % self.columns) as u32);
        self.labels.iter().enumerate().map(move |(cell, label)| (square(cell), label.as_str()))
    }

    fn has(&self, label: &str) -> bool {
        self.labels.iter().any(|other| other == label)
    }

    /// Refuses white space and blank fields that may be empty cells, or may be only layout.
    fn check_blanks(&self, text: &str, empty: &str) -> Result<(), String> {
        if [empty, BLANK, GATE].iter().all(|mark| !self.has(mark)) && has_inner_spaces(text) {
            return Err(
                "it has spaces and no empty cell, so they may be empty cells or may stand between cells: write . \
                for an empty cell, or commas between cells"
                    .into(),
            );
        }
        let all_rows_end_blank = self.labels.chunks(self.columns).all(|row| row[self.columns - 1] == BLANK);
        match self.iter().find(|&(_, label)| label == BLANK).filter(|_| self.has(empty) || all_rows_end_blank) {
            Some((square, _)) => {
                Err(format!("the blank at {square} may be an empty cell, or no cell: write {empty} or remove it"))
            }
            None => Ok(()),
        }
    }

    /// Whether the labels are the numbers from 0, each once.
    fn is_tiles(&self) -> bool {
        self.labels.len() > 1 && (0..self.labels.len()).all(|number| self.has(&number.to_string()))
    }

    fn setup(&self, empty: &str) -> Setup {
        let mut setup = Setup { rows: self.rows() as u32, columns: self.columns as u32, ..Setup::default() };
        for (square, label) in self.iter().filter(|&(_, label)| label != empty) {
            match (label, setup.blocks.iter_mut().find(|block| block.label == label)) {
                (BLANK, _) => {}
                (WALL, _) => setup.walls.push(square),
                (GATE, _) => setup.gates.push(square),
                (_, Some(block)) => block.cells.push(square),
                (_, None) => setup.blocks.push(Block { label: label.into(), cells: vec![square], ..Block::default() }),
            }
        }
        setup
    }

    /// Takes this grid as the goal of a start. It may show the walls and the gates again.
    fn set_goals(&self, start: &mut Setup, empty: &str) -> Result<(), String> {
        let mut goal = self.setup(empty);
        goal.blocks.retain(|block| block.label != EMPTY_MARKS[0]);
        for (name, own, shown) in [("wall", &start.walls, &goal.walls), ("gate", &start.gates, &goal.gates)] {
            if let Some(square) = shown.iter().find(|square| !own.contains(square)) {
                return Err(format!("it has a {name} at {square}, and the start has none there"));
            }
        }
        for wanted in goal.blocks {
            let name = format!("'{}' at {}", excerpt(&wanted.label), wanted.cells[0]);
            let block = start.blocks.iter_mut().find(|block| block.label == wanted.label);
            let block = block.ok_or_else(|| format!("{name} names no block of the start"))?;
            if block.shape() != wanted.shape() {
                return Err(format!("{name} has another shape than in the start, and blocks never change or turn"));
            }
            block.goal = Some(wanted.cells[0]);
        }
        Ok(())
    }
}

fn check_size(grid: &Grid, start: Option<&Cells>) -> Result<(), String> {
    let columns = grid.row_lengths().next().ok_or("it has no cells")?;
    if let Some((row, length)) = grid.row_lengths().enumerate().find(|&(_, length)| length != columns) {
        return Err(format!("row {row} (from 0) has {length} cells, but row 0 has {columns}"));
    }
    // Any rows at all could be taken for a single column of long labels.
    if columns == 1 && (0..grid.cells()).any(|cell| grid.label(cell).chars().count() > 1) {
        return Err("a grid of one column must have labels of one character".into());
    }
    let rows = grid.row_lengths().len();
    match start.filter(|start| (start.rows(), start.columns) != (rows, columns)) {
        None => Ok(()),
        Some(start) => Err(format!(
            "it has {rows} rows and {columns} columns, but the start has {} and {}",
            start.rows(),
            start.columns
        )),
    }
}
