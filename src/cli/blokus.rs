//! `puzzled blokus`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::{Args, Subcommand};

use super::{
    Session,
    drawing::{Drawing, squares_with},
    failure::{Failure, Outcome},
    list::{draw_pages, each_page},
    output::Output,
    picture::{Gallery, MAX_NOTES, Paint, Picture},
    session::Format,
};
use crate::{api, blokus::MAX_SIDE, client, snippet::Pen};

/// One player's pieces on a Blokus board
#[derive(Subcommand)]
pub(super) enum Blokus {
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
pub(super) struct Board {
    /// A drawn board: X occupied, O another player's, . free; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// A start cell, counted from 0, in place of the four corners; may be repeated
    #[arg(long, value_name = "ROW,COLUMN", value_parser = start_cell)]
    start: Vec<api::Square>,
}

const FORMATS: [Format; 5] = [Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
const DRAWING: Drawing<3> = Drawing {
    cells: *b"XO.",
    legend: "X (occupied), O (another player's) or . (free)",
    is_square: true,
    max_side: MAX_SIDE,
};

fn start_cell(text: &str) -> Result<api::Square, &'static str> {
    let numbers =
        text.split_once(',').and_then(|(row, column)| row.trim().parse().ok().zip(column.trim().parse().ok()));
    numbers.map(|(row, column)| api::Square { row, column }).ok_or("a cell is written ROW,COLUMN, like 4,4")
}

impl Board {
    fn read(self) -> Outcome<api::ValidateBoardRequest> {
        let mut rows = Vec::new();
        DRAWING.read(&self.input, |_, cells| {
            rows.push(String::from_utf8_lossy(cells).into());
            Ok(())
        })?;
        Ok(api::ValidateBoardRequest { rows, start_cells: self.start })
    }
}

impl Blokus {
    pub async fn run(self, session: &Session) -> Outcome {
        let format = session.format_among(&FORMATS)?;
        match self {
            Self::Check { board } => check(session, format, board.read()?).await,
            Self::Placements { board, limit } => placements(session, format, board.read()?, limit).await,
        }
    }
}

/// Ends a line with cells. A crowded board has tens of thousands, which is too many for `write!`.
fn write_cells(out: &mut Output, format: Format, start: &[&str], cells: &[api::Square]) -> io::Result<()> {
    start.iter().try_for_each(|part| out.write_all(part.as_bytes()))?;
    let ([mut gap, opening, between], closing) = if format == Format::Csv { (*b",rc", 0) } else { (*b" (,", 1) };
    let mut text = [0; 64];
    for cell in cells {
        let mut pen = Pen::new(&mut text);
        pen.put_bytes(&[std::mem::replace(&mut gap, b' '), opening]);
        pen.put_number(cell.row as u16);
        pen.put_bytes(&[between]);
        pen.put_number(cell.column as u16);
        pen.put_start_of(b")", closing);
        out.write_all(pen.written())?;
    }
    out.write_all(b"\n")
}

fn picture(board: &api::ValidateBoardRequest, caption: String) -> Picture {
    let side = board.rows.len() as u32;
    let mut picture = Picture::new(side, side, caption);
    board.start_cells.iter().for_each(|cell| picture.put(cell.into(), Paint::Faint, '+'));
    for (row, text) in (0..).zip(&board.rows) {
        for (cell, paint) in [(b'X', Paint::Piece), (b'O', Paint::Other)] {
            squares_with(cell, row, text.as_bytes())
                .for_each(|square| picture.put((&square).into(), paint, cell.into()));
        }
    }
    picture
}

async fn check(session: &Session, format: Format, board: api::ValidateBoardRequest) -> Outcome {
    let mut out = session.open()?;
    let verdict = session.workers().await?.call(board.clone()).await?;
    let word = if verdict.valid { "valid" } else { "invalid" };
    match format {
        Format::Jsonl => out.json_line(&verdict)?,
        Format::Csv => {
            writeln!(out, "kind,name,cells\nverdict,{word},")?;
            verdict.violations.iter().try_for_each(|fault| {
                write_cells(&mut out, format, &["violation,", fault.rule().as_str_name()], &fault.cells)
            })?;
            verdict
                .pieces
                .iter()
                .try_for_each(|piece| write_cells(&mut out, format, &["piece,", &piece.piece], &piece.cells))?;
        }
        Format::Draw | Format::Svg => {
            let mut picture = picture(&board, word.into());
            let letters = ('a'..).take(MAX_NOTES).chain(std::iter::repeat('!'));
            for (fault, letter) in verdict.violations.iter().zip(letters) {
                fault.cells.iter().for_each(|cell| picture.put(cell.into(), Paint::Fault, letter));
                picture.notes.push(format!("{letter}: {}", fault.message));
            }
            Gallery::show(format, [picture], &mut out)?;
        }
        _ => {
            writeln!(out, "{word}")?;
            verdict
                .violations
                .iter()
                .try_for_each(|fault| write_cells(&mut out, format, &[&fault.message, ":"], &fault.cells))?;
            verdict.pieces.iter().try_for_each(|piece| write_placement(&mut out, format, piece))?;
        }
    }
    out.finish()?;
    if verdict.valid { Ok(()) } else { Err(Failure::No) }
}

fn write_placement(out: &mut Output, format: Format, placement: &api::Placement) -> io::Result<()> {
    match format {
        Format::Jsonl => out.json_line(placement),
        _ => write_cells(out, format, &[&placement.piece], &placement.cells),
    }
}

async fn placements(
    session: &Session,
    format: Format,
    board: api::ValidateBoardRequest,
    limit: Option<u64>,
) -> Outcome {
    let request =
        api::ListPlacementsRequest { rows: board.rows.clone(), start_cells: board.start_cells.clone(), limit };
    let (mut out, pages) = (session.open()?, client::plain_list(&session.workers().await?, request));
    if format.is_picture() {
        let draw = |placement: &api::Placement| {
            let mut picture = picture(&board, placement.piece.clone());
            placement.cells.iter().for_each(|cell| picture.put(cell.into(), Paint::Fresh, '#'));
            picture
        };
        return draw_pages(pages, format, out, |page, add| page.placements.iter().map(draw).try_for_each(add)).await;
    }
    let mut header = (format == Format::Csv).then_some("piece,cells\n");
    each_page(pages, out.is_terminal(), |page| {
        out.write_all(header.take().unwrap_or_default().as_bytes())?;
        Ok(page.placements.iter().try_for_each(|placement| write_placement(&mut out, format, placement))?)
    })
    .await?;
    out.finish()
}
