//! Reads a board.

use std::str::FromStr;

use super::{
    Board, EMPTY, Error, MAX_LABEL_BYTES, MAX_SIDE, MIN_SIDE, RED_LABEL, WALL,
    layout::{ACROSS, Car, Cells, DOWN, Layout, cell, square},
};
use crate::puzzles::{
    Square,
    grid::{BLANK, Grid, Reader, excerpt},
    ones,
};

/// It has room for boards that are somewhat too large, so that their size can be named.
const READER: Reader = Reader { row_separator: None, columns: MAX_SIDE as usize, max_cells: 256 };

impl FromStr for Board {
    type Err = Error;

    /// Reads a character for each cell, a grid with rows, or a line of Fogleman's database.
    fn from_str(text: &str) -> Result<Self, Error> {
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text);
        let grid = READER.read(in_database_line(text).unwrap_or(text), check_size)?;
        let side = grid.cells().isqrt();
        let mut walls = 0;
        let mut blocks: Vec<(&str, Cells)> = Vec::new();
        for at in 0..grid.cells() {
            let cell = cell(at / side, at % side);
            match grid.label(at) {
                EMPTY | "." | BLANK => {}
                WALL | "#" => walls |= 1 << cell,
                label => match blocks.iter_mut().find(|(other, _)| *other == label) {
                    Some((_, cells)) => *cells |= 1 << cell,
                    None => blocks.push((checked_label(label, square(cell))?, 1 << cell)),
                },
            }
        }

        let red = blocks.iter().position(|&(label, _)| label == RED_LABEL).ok_or(Error::NoRedCar)?;
        blocks[..=red].rotate_right(1);
        let cars: Vec<Car> = blocks.iter().map(|&(label, cells)| car(label, cells)).collect::<Result<_, _>>()?;
        if cars[0].is_vertical() {
            return Err(Error::VerticalRedCar(square(cars[0].start)));
        }
        let mut layout = Layout::new(side, walls, cars[0]);
        cars[1..].iter().for_each(|&car| layout.push(car));
        Ok(Self::new(layout, blocks.iter().map(|&(label, _)| label.into()).collect()))
    }
}

/// The board in a line like `60 IBBx… 2332`, or in such a row of a spreadsheet.
fn in_database_line(text: &str) -> Option<&str> {
    let mut fields =
        text.split(|c: char| c.is_whitespace() || matches!(c, ',' | ';' | '"')).filter(|it| !it.is_empty());
    let is_number = |field: &str| field.parse::<f64>().is_ok();
    fields.next().filter(|moves| is_number(moves))?;
    let board = fields.next().filter(|board| board.len() > MAX_SIDE as usize && !is_number(board))?;
    fields.all(is_number).then_some(board)
}

fn check_size(grid: &Grid) -> Result<(), Error> {
    let rows = grid.row_lengths().len();
    let side = if rows == 1 { grid.cells().isqrt() } else { rows };
    let is_side = (MIN_SIDE as usize..=MAX_SIDE as usize).contains(&side);
    if rows <= 1 {
        return if is_side && side * side == grid.cells() { Ok(()) } else { Err(Error::Cells(grid.cells())) };
    }
    match grid.row_lengths().enumerate().find(|&(_, cells)| cells != side) {
        _ if !is_side => Err(Error::Rows(rows)),
        Some((row, cells)) => Err(Error::Row { row, cells, rows }),
        None => Ok(()),
    }
}

fn checked_label(label: &str, square: Square) -> Result<&str, Error> {
    let is_valid = label.len() <= MAX_LABEL_BYTES && label.chars().all(char::is_alphanumeric);
    if is_valid { Ok(label) } else { Err(Error::Label { label: excerpt(label), square }) }
}

/// The car that has these cells.
fn car(label: &str, cells: Cells) -> Result<Car, Error> {
    let start = cells.trailing_zeros() as u8;
    let step = if cells >> start >> ACROSS & 1 == 1 { ACROSS } else { DOWN };
    let length = (0..).take_while(|&at| cells.unbounded_shr((start + at * step).into()) & 1 == 1).count() as u8;
    let car = Car { start, length, step };
    match ones(cells ^ car.cells()).next() {
        Some(stray) => {
            Err(Error::NotStraight { label: label.into(), first: square(start), stray: square(stray as u8) })
        }
        None if length == 1 => Err(Error::OneCell { label: label.into(), square: square(start) }),
        None => Ok(car),
    }
}
