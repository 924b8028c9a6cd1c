//! `puzzled blokus`.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, Subcommand};
use serde::Serialize;

use crate::{
    Square, api, blokus,
    cli::{
        Session,
        error::{CommandError, Result},
        input,
        list::each_page,
        print::{Colour, Column, Format, MAX_NOTES, Paint, Picture, Record, Style, Table},
    },
};

/// One player's pieces on a Blokus board
#[derive(Subcommand)]
pub enum Blokus {
    /// Say whether the board could have come about in play, and if not, why; exit 1 if not
    #[command(
        after_help = "Examples:\n  puzzled blokus check --input board.txt --format draw\n  puzzled blokus check --input duo.txt --start 4,4 --start 9,9"
    )]
    Check {
        #[command(flatten)]
        board: Board,
    },
    /// List the legal next placements
    #[command(after_help = "Example:\n  puzzled blokus placements --input board.txt --limit 10")]
    Placements {
        #[command(flatten)]
        board: Board,
        /// Stop after this many
        #[arg(long, value_name = "N")]
        limit: Option<u64>,
    },
}

#[derive(Args)]
pub struct Board {
    /// A grid: X, # or 1 occupied, O another player's, . or 0 free; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// A start cell, counted from 0, in place of the four corners; may be repeated
    #[arg(long, value_name = "ROW,COLUMN", value_parser = start_cell)]
    start: Vec<api::Square>,
}

const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];

fn start_cell(text: &str) -> std::result::Result<api::Square, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
    numbers.map(|(row, column)| api::Square { row, column }).ok_or("a cell is written ROW,COLUMN, like 4,4")
}

impl Board {
    fn read(self) -> Result<api::ValidateBoardRequest> {
        let board = input::board(&self.input, |input| blokus::Board::read(input, &[]))?;
        let rows = board.rows().map(String::from).collect();
        Ok(api::ValidateBoardRequest { rows, start_cells: self.start })
    }
}

impl Blokus {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(FORMATS)?;
        match self {
            Self::Check { board } => {
                let board = board.read()?;
                let response = session.client().await?.call(board.clone()).await?;
                let is_valid = response.valid;
                printer.print_last(Verdict { board, response })?;
                if is_valid { Ok(()) } else { Err(CommandError::No) }
            }
            Self::Placements { board, limit } => {
                let board = &board.read()?;
                let api::ValidateBoardRequest { rows, start_cells } = board.clone();
                let pages = session.client().await?.stream(api::ListPlacementsRequest { rows, start_cells, limit });
                each_page(pages, printer.out.is_terminal(), |page| {
                    printer.print(page.placements.into_iter().map(|placement| Placement { board, placement }))
                })
                .await?;
                printer.finish()
            }
        }
    }
}

/// Cells with spaces between, each as its row and column within the given marks.
fn list_cells(cells: &[api::Square], [open, between, close]: [&str; 3]) -> String {
    // A crowded board has tens of thousands, which is too many for `write!`.
    let mut text = String::with_capacity(10 * cells.len());
    let mut digits = [itoa::Buffer::new(); 2];
    for cell in cells {
        let [row, column] = &mut digits;
        text.extend([open, row.format(cell.row), between, column.format(cell.column), close, " "]);
    }
    text.pop();
    text
}

fn csv_cells(cells: &[api::Square]) -> String {
    list_cells(cells, ["r", "c", ""])
}

fn write_line(start: &str, cells: &[api::Square], text: &mut Vec<u8>) -> io::Result<()> {
    writeln!(text, "{start} {}", list_cells(cells, ["(", ",", ")"]))
}

/// Draws the board, and over it some cells of note in a colour of their own.
fn picture(board: &api::ValidateBoardRequest, caption: &str, noted: Vec<Square>, colour: Colour) -> Picture {
    let side = board.rows.len() as u32;
    let mut picture = Picture::new(Style::Ruled, side, side, caption.into());
    for (mark, colour) in [('X', Colour::BLUE), ('O', Colour::GREY)] {
        let cells = (0..)
            .zip(&board.rows)
            .flat_map(|(row, cells)| cells.match_indices(mark).map(move |(column, _)| Square::new(row, column as u32)));
        picture.put(cells, Paint::Block(colour), mark);
    }
    picture.put(noted, Paint::Block(colour), '#');
    let last = side - 1;
    let corners = [(0, 0), (0, last), (last, 0), (last, last)].map(|(row, column)| api::Square { row, column });
    let starts = if board.start_cells.is_empty() { &corners[..] } else { &board.start_cells };
    starts.iter().for_each(|cell| picture.put([cell.into()], Paint::Frame, ""));
    picture
}

#[derive(Serialize)]
#[serde(transparent)]
struct Verdict {
    #[serde(skip)]
    board: api::ValidateBoardRequest,
    response: api::ValidateBoardResponse,
}

impl Verdict {
    fn name(&self) -> &'static str {
        if self.response.valid { "valid" } else { "invalid" }
    }
}

impl Record for Verdict {
    const FORMATS: &[Format] = FORMATS;
    type Row = (&'static str, String, String);
    const COLUMNS: &[Column<Self::Row>] =
        &[("kind", |row| row.0.into()), ("name", |row| row.1.as_str().into()), ("cells", |row| row.2.as_str().into())];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.name())?;
        for violation in &self.response.violations {
            write_line(&format!("{}:", violation.message), &violation.cells, text)?;
        }
        self.response.pieces.iter().try_for_each(|piece| write_line(&piece.piece, &piece.cells, text))
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&("verdict", self.name().into(), String::new()));
        for violation in &self.response.violations {
            table.push(&("violation", violation.rule().as_str_name().into(), csv_cells(&violation.cells)));
        }
        for piece in &self.response.pieces {
            table.push(&("piece", piece.piece.clone(), csv_cells(&piece.cells)));
        }
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let violations = &self.response.violations;
        // The cells of an uncovered start hold no piece of the player's.
        let of_pieces = violations.iter().filter(|violation| violation.rule() != api::BlokusRule::StartNotCovered);
        let at_fault = of_pieces.flat_map(|violation| &violation.cells).map(Square::from).collect();
        let mut picture = picture(&self.board, self.name(), at_fault, Colour::RED);

        // A cell that breaks two rules has both letters.
        let mut badges = BTreeMap::<Square, String>::new();
        for (violation, letter) in violations.iter().zip(('a'..).take(MAX_NOTES).chain(std::iter::repeat('!'))) {
            violation.cells.iter().for_each(|cell| badges.entry(cell.into()).or_default().push(letter));
            picture.notes.push(format!("{letter}: {}", violation.message));
        }
        badges.into_iter().for_each(|(cell, letters)| picture.put([cell], Paint::Badge, letters));
        Ok(vec![picture])
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Placement<'a> {
    #[serde(skip)]
    board: &'a api::ValidateBoardRequest,
    placement: api::Placement,
}

impl Record for Placement<'_> {
    const FORMATS: &'static [Format] = FORMATS;
    type Row = api::Placement;
    const COLUMNS: &'static [Column<Self::Row>] =
        &[("piece", |row| row.piece.as_str().into()), ("cells", |row| csv_cells(&row.cells).into())];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        write_line(&self.placement.piece, &self.placement.cells, text)
    }

    fn write_rows(&self, table: &mut Table<Self::Row>) {
        table.push(&self.placement);
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let cells = self.placement.cells.iter().map(Square::from).collect();
        Ok(vec![picture(self.board, &self.placement.piece, cells, Colour::AMBER)])
    }
}
