//! The verdict on a board of several colours.

use std::io::{self, Write};

use serde::Serialize;

use super::{
    COLOURS, FORMATS,
    board::{cells_marked, csv_cells, mark_faults, verdict_name, write_line},
    spaced,
};
use crate::{
    Square, api,
    cli::{
        error::Result,
        print::{Column, Format, Paint, Picture, Record, Style, Table},
    },
};

#[derive(Serialize)]
#[serde(transparent)]
pub struct Verdicts {
    pub response: api::ValidateColoursResponse,
    #[serde(skip)]
    pub rows: Vec<String>,
    #[serde(skip)]
    pub starts: Vec<Square>,
}

impl Verdicts {
    /// Each fault, with its colour from 1.
    fn violations(&self) -> impl Iterator<Item = (u32, &api::Violation)> {
        let colours = (1..).zip(&self.response.colours);
        colours.flat_map(|(colour, verdict)| verdict.violations.iter().map(move |violation| (colour, violation)))
    }
}

impl Record for Verdicts {
    const FORMATS: &[Format] = FORMATS;
    type Row = (&'static str, Option<u32>, String, String);
    const COLUMNS: &[Column<Self::Row>] = &[
        ("kind", |row| row.0.into()),
        ("colour", |row| row.1.into()),
        ("value", |row| row.2.as_str().into()),
        ("cells", |row| row.3.as_str().into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}\nscores {}", verdict_name(self.response.valid), spaced(&self.response.scores))?;
        self.violations().try_for_each(|(colour, fault)| {
            write_line(&format!("colour {colour}: {}:", fault.message), &fault.cells, text)
        })
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&("verdict", None, verdict_name(self.response.valid).into(), String::new()));
        for (colour, score) in (1..).zip(&self.response.scores) {
            table.push(&("score", Some(colour), score.to_string(), String::new()));
        }
        for (colour, fault) in self.violations() {
            table.push(&("violation", Some(colour), fault.rule().as_str_name().into(), csv_cells(&fault.cells)));
        }
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let side = self.rows.len() as u32;
        let caption = format!("{}, scores {}", verdict_name(self.response.valid), spaced(&self.response.scores));
        let mut picture = Picture::new(Style::Ruled, side, side, caption);
        for (mark, colour) in ('1'..).zip(COLOURS) {
            picture.put(cells_marked(&self.rows, mark), Paint::Block(colour), mark);
        }
        self.starts.iter().for_each(|&start| picture.put([start], Paint::Frame, ""));
        let faults =
            self.violations().map(|(colour, fault)| (format!("colour {colour}: {}", fault.message), &fault.cells[..]));
        mark_faults(&mut picture, faults);
        Ok(vec![picture])
    }
}
