//! Packed positions as records.

use std::io::{self, Write};

use serde::{Serialize, Serializer, ser::SerializeStruct};

use super::picture;
use crate::{
    Square, api,
    cli::{
        error::{Result, garbled},
        print::{Column, Format, PACKED_LIST_FORMATS, Picture, Record, Table, label},
    },
    sliding::{Positions, Setup},
};

/// What is worked out once, so as to write millions of positions as grids.
pub struct Board<'a> {
    setup: &'a Setup,
    /// The text of an empty cell, a wall and a gate, and then of each block.
    marks: Vec<String>,
    /// The mark of each cell when there are no blocks.
    bare: Vec<u16>,
    /// Each block's cells, counted in reading order from its first.
    shapes: Vec<Vec<usize>>,
    /// Between cells, if any label is longer than a character.
    separator: &'static str,
}

impl<'a> Board<'a> {
    const FIXED_MARKS: [&'static str; 3] = [".", "#", "-"];

    pub fn new(setup: &'a Setup) -> Self {
        let cell = |square: &Square| (square.row * setup.columns + square.column) as usize;
        let labels = setup.blocks.iter().map(|block| label::as_word(&block.label).into());
        let marks: Vec<String> = Self::FIXED_MARKS.map(String::from).into_iter().chain(labels).collect();
        let mut bare = vec![0; (setup.rows * setup.columns) as usize];
        setup.walls.iter().for_each(|wall| bare[cell(wall)] = 1);
        setup.gates.iter().for_each(|gate| bare[cell(gate)] = 2);
        let shape = |cells: &[Square]| cells.iter().map(|square| cell(square) - cell(&cells[0])).collect();
        let shapes = setup.blocks.iter().map(|block| shape(&block.cells)).collect();
        let separator = if marks.iter().any(|mark| mark.chars().count() > 1) { "," } else { "" };
        Self { setup, marks, bare, shapes, separator }
    }

    pub fn positions(&self, page: &'a api::ListPositionsResponse) -> Result<impl Iterator<Item = Reached<'_>>> {
        let records = page.packed_positions.chunks_exact(2 * self.shapes.len());
        if 4 * records.len() != page.packed_distances.len() {
            return Err(garbled("its columns differ in length"));
        }
        let distances = page.packed_distances.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
        Ok(records.zip(distances).map(|(record, distance)| Reached { board: self, record, distance }))
    }

    /// Appends a position as a grid on one line.
    fn write_grid(&self, record: &[u8], text: &mut Vec<u8>) {
        let columns = self.setup.columns as usize;
        let mut cells = self.bare.clone();
        for ((first, shape), mark) in Positions::squares(record).zip(&self.shapes).zip(Self::FIXED_MARKS.len() as u16..)
        {
            let first = first.row as usize * columns + first.column as usize;
            shape.iter().for_each(|offset| cells.get_mut(first + offset).into_iter().for_each(|cell| *cell = mark));
        }
        for row in cells.chunks(columns) {
            for &cell in row {
                // A copy of an unknown length is a call, which takes several times as long.
                match (self.marks[usize::from(cell)].as_bytes(), self.separator.as_bytes()) {
                    (&[byte], []) => text.push(byte),
                    (mark, separator) => text.extend(mark.iter().chain(separator)),
                }
            }
            text.truncate(text.len() - self.separator.len());
            text.push(b'/');
        }
        text.pop();
    }
}

pub struct Reached<'a> {
    board: &'a Board<'a>,
    record: &'a [u8],
    distance: u32,
}

impl Reached<'_> {
    fn grid(&self) -> String {
        let mut text = Vec::with_capacity(2 * self.board.bare.len());
        self.board.write_grid(self.record, &mut text);
        String::from_utf8(text).expect("it is made of whole strings")
    }
}

impl Serialize for Reached<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Position", 2)?;
        fields.serialize_field("grid", &self.grid())?;
        fields.serialize_field("distance", &self.distance)?;
        fields.end()
    }
}

impl Record for Reached<'_> {
    const FORMATS: &'static [Format] = PACKED_LIST_FORMATS;
    type Row = (String, u32);
    const COLUMNS: &'static [Column<Self::Row>] =
        &[("grid", |row| label::as_value(&row.0)), ("distance", |row| row.1.into())];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        self.board.write_grid(self.record, text);
        text.push(b' ');
        text.extend_from_slice(itoa::Buffer::new().format(self.distance).as_bytes());
        text.write_all(b"\n")
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&(self.grid(), self.distance));
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        bytes.extend_from_slice(self.record);
        bytes.extend(self.distance.to_le_bytes());
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        Ok(vec![picture(self.board.setup, Positions::squares(self.record), format!("distance {}", self.distance))])
    }
}
