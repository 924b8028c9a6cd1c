//! `puzzled blokus check` and `placements`, which take a board and no record.

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::{Path, PathBuf},
};

use clap::Args;
use serde::Serialize;

use super::{FORMATS, colours::Verdicts, squares};
use crate::{
    Square, api,
    blokus::{self, ColouredBoard},
    cli::{
        Session,
        error::{CommandError, Result},
        input,
        list::each_page,
        print::{Colour, Column, Format, MAX_NOTES, Paint, Picture, Record, Style, Table},
    },
};

/// Say whether a board could have come about in play, and if not, why; exit 1 if not
///
/// A board of several colours, written 1 to 4 or B, Y, R and G, is checked colour by colour. It takes one --start for each.
#[derive(Args)]
#[command(
    after_help = "Examples:\n  puzzled blokus check --input board.txt --format draw\n  puzzled blokus check --input duo.txt --start 4,4 --start 9,9"
)]
pub struct Check {
    #[command(flatten)]
    board: Board,
}

/// List the legal next placements of one player on a board
#[derive(Args)]
#[command(after_help = "Example:\n  puzzled blokus placements --input board.txt --limit 10")]
pub struct Placements {
    #[command(flatten)]
    board: Board,
    /// Stop after this many
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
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

fn start_cell(text: &str) -> std::result::Result<api::Square, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
    numbers.map(|(row, column)| api::Square { row, column }).ok_or("a cell is written ROW,COLUMN, like 4,4")
}

fn request(board: &blokus::Board, start_cells: Vec<api::Square>) -> api::ValidateBoardRequest {
    api::ValidateBoardRequest { rows: board.rows().map(String::from).collect(), start_cells }
}

impl Check {
    pub async fn run(self, session: &Session) -> Result {
        let Board { input: path, start } = self.board;
        check(session, &path, &input::board_text(&path)?, start).await
    }
}

/// Checks the board in a file's text, whether it has one colour or several.
pub async fn check(session: &Session, path: &Path, text: &str, start_cells: Vec<api::Square>) -> Result {
    let printer = session.printer(FORMATS)?;
    let is_valid = match (blokus::Board::read(text.as_bytes(), &[]), ColouredBoard::read(text.as_bytes())) {
        (Ok(board), _) => {
            let board = request(&board, start_cells);
            let response = session.client().await?.call(board.clone()).await?;
            let is_valid = response.valid;
            printer.print_last(Verdict { board, response }).map(|()| is_valid)?
        }
        (_, Ok(board)) => {
            let starts = if start_cells.is_empty() { board.usual_starts() } else { squares(&start_cells) };
            let rows = board.rows().to_vec();
            let response =
                session.client().await?.call(api::ValidateColoursRequest { rows: rows.clone(), start_cells }).await?;
            let is_valid = response.valid;
            printer.print_last(Verdicts { response, rows, starts }).map(|()| is_valid)?
        }
        (Err(of_one), Err(of_several)) => {
            let has = |marks: &str| text.contains(|mark: char| marks.contains(mark));
            let error = if has("234BYRGW") && !has("XxO#") { of_several } else { of_one };
            return Err(input::read_error(&input::name(path), error));
        }
    };
    if is_valid { Ok(()) } else { Err(CommandError::No) }
}

impl Placements {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(FORMATS)?;
        let board = input::board(&self.board.input, |input| blokus::Board::read(input, &[]))?;
        let board = &request(&board, self.board.start);
        let api::ValidateBoardRequest { rows, start_cells } = board.clone();
        let pages = session.client().await?.stream(api::ListPlacementsRequest { rows, start_cells, limit: self.limit });
        each_page(pages, printer.out.is_terminal(), |page| {
            printer.print(page.placements.into_iter().map(|placement| Placement { board, placement }))
        })
        .await?;
        printer.finish()
    }
}

pub fn verdict_name(is_valid: bool) -> &'static str {
    if is_valid { "valid" } else { "invalid" }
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

pub fn csv_cells(cells: &[api::Square]) -> String {
    list_cells(cells, ["r", "c", ""])
}

pub fn write_line(start: &str, cells: &[api::Square], text: &mut Vec<u8>) -> io::Result<()> {
    writeln!(text, "{start} {}", list_cells(cells, ["(", ",", ")"]))
}

pub fn cells_marked(rows: &[String], mark: char) -> impl Iterator<Item = Square> {
    (0..)
        .zip(rows)
        .flat_map(move |(row, cells)| cells.match_indices(mark).map(move |(column, _)| Square::new(row, column as u32)))
}

/// Gives each fault a letter, which stands on its cells and before its message.
pub fn mark_faults<'a>(picture: &mut Picture, faults: impl Iterator<Item = (String, &'a [api::Square])>) {
    // A cell that breaks two rules has both letters.
    let mut badges = BTreeMap::<Square, String>::new();
    for ((message, cells), letter) in faults.zip(('a'..).take(MAX_NOTES).chain(std::iter::repeat('!'))) {
        cells.iter().for_each(|cell| badges.entry(cell.into()).or_default().push(letter));
        picture.notes.push(format!("{letter}: {message}"));
    }
    badges.into_iter().for_each(|(cell, letters)| picture.put([cell], Paint::Badge, letters));
}

/// Draws the board, and over it some cells of note in a colour of their own.
fn picture(board: &api::ValidateBoardRequest, caption: &str, noted: Vec<Square>, colour: Colour) -> Picture {
    let side = board.rows.len() as u32;
    let mut picture = Picture::new(Style::Ruled, side, side, caption.into());
    for (mark, colour) in [('X', Colour::BLUE), ('O', Colour::GREY)] {
        picture.put(cells_marked(&board.rows, mark), Paint::Block(colour), mark);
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
        verdict_name(self.response.valid)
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
        mark_faults(&mut picture, violations.iter().map(|fault| (fault.message.clone(), &fault.cells[..])));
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
