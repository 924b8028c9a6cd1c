//! `puzzled queens solve`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::board::{Board, Source};
use crate::{
    api::{self, ListEnd},
    cli::{
        Session,
        error::{CommandError, Result, garbled, tell},
        print::{Column, Format, Picture, Printer, Record, Table, Value, check_drawing_size},
        progress::Progress,
    },
    queens::{MAX_LIST_SIDE, Setup},
};

/// Find a solution or a few, for n up to 10,000,000; exit 1 if there is none
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled queens solve 1000 --seed 7
  puzzled queens solve --input board.txt --limit 2
  echo AABB/AABB/CCDD/CCDD | puzzled queens solve --regions --input - --format draw")]
pub struct Solve {
    #[command(flatten)]
    source: Source,
    /// Find up to this many; fewer means that there are no more, so 2 tests whether a solution is unique
    #[arg(long, value_name = "K", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    limit: u64,
    /// Choose other solutions; the same seed always gives the same ones
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
}

impl Solve {
    pub async fn run(self, session: &Session) -> Result {
        let printer = session.printer(Answer::FORMATS)?;
        let board = self.source.read(Setup::read_to_solve)?;
        if session.format.is_drawing() {
            check_drawing_size(u64::from(board.n()).pow(2))?;
        }
        let request = api::FindSolutionsRequest { limit: Some(self.limit), seed: self.seed, ..board.request() };
        // A line of progress would garble solutions that go to the same screen, so it ends with the first.
        let progress = Some(Progress::new(true));
        let mut receiver = Receiver { board: &board, printer, progress, columns: Vec::new(), printed: 0 };
        let end = session.client().await?.search(request, |response| receiver.take(response).transpose()).await??;

        let Receiver { mut printer, progress, printed, .. } = receiver;
        drop(progress);
        if printed == 0 {
            printer.print([Answer { board: &board, number: 0, columns: None }])?;
            return printer.finish().and(Err(CommandError::No));
        }
        printer.finish()?;
        if end == ListEnd::Exhausted {
            tell(if printed == 1 {
                "this is the only solution".into()
            } else {
                format!("these are all {printed} solutions")
            });
        }
        Ok(())
    }
}

/// Joins the pieces of each solution, and prints it when it is whole.
struct Receiver<'a> {
    board: &'a Board,
    printer: Printer,
    progress: Option<Progress>,
    /// The start of a solution.
    columns: Vec<u32>,
    printed: u64,
}

impl Receiver<'_> {
    /// Says why the search ended, if it has.
    fn take(&mut self, response: api::FindSolutionsResponse) -> Result<Option<ListEnd>> {
        let mut answers = Vec::new();
        // A search that starts again on another worker repeats its solutions.
        for piece in response.pieces.into_iter().filter(|piece| piece.solution >= self.printed) {
            self.columns.truncate(piece.first_row as usize);
            self.columns.extend(piece.columns);
            if piece.last {
                answers.push(Answer {
                    board: self.board,
                    number: piece.solution,
                    columns: Some(std::mem::take(&mut self.columns)),
                });
            }
        }
        if answers.iter().flat_map(|answer| &answer.columns).any(|columns| columns.len() != self.board.n() as usize) {
            return Err(garbled("a solution has the wrong number of rows"));
        }
        if !answers.is_empty() {
            self.progress.take_if(|_| self.printer.out.is_terminal());
            self.printed += answers.len() as u64;
            self.printer.print(answers)?;
        }
        let progress = response.progress.unwrap_or_default();
        if let Some(bar) = &mut self.progress {
            bar.show(progress.fraction, Some(self.printed).filter(|&printed| printed > 0));
        }
        Ok(Some(progress.end()).filter(|&end| end != ListEnd::Unspecified))
    }
}

/// A solution, or that there is none.
#[derive(Serialize)]
struct Answer<'a> {
    #[serde(skip)]
    board: &'a Board,
    #[serde(skip)]
    number: u64,
    columns: Option<Vec<u32>>,
}

struct Queen {
    solution: u64,
    row: u32,
    column: u32,
}

impl Record for Answer<'_> {
    const FORMATS: &'static [Format] =
        &[Format::Text, Format::Jsonl, Format::Csv, Format::Packed, Format::Draw, Format::Svg];
    type Row = Queen;
    const COLUMNS: &'static [Column<Queen>] = &[
        ("solution", |queen| Value::Number(queen.solution)),
        ("row", |queen| queen.row.into()),
        ("column", |queen| queen.column.into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let Some(columns) = &self.columns else { return writeln!(text, "unsolvable") };
        let mut digits = itoa::Buffer::new();
        text.reserve(columns.len() * (digits.format(columns.len()).len() + 1));
        for &column in columns {
            text.extend_from_slice(digits.format(column).as_bytes());
            text.push(b' ');
        }
        text.pop();
        writeln!(text)
    }

    fn write_rows(&self, table: &mut Table<Queen>) {
        for (row, &column) in (0..).zip(self.columns.iter().flatten()) {
            table.push(&Queen { solution: self.number, row, column });
        }
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.columns.iter().flatten().flat_map(|column| column.to_le_bytes()));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let mut caption = Vec::new();
        // A longer line would be wider than its board.
        if self.board.n() <= MAX_LIST_SIDE || self.columns.is_none() {
            self.write_text(&mut caption)?;
        } else {
            write!(caption, "solution {}", self.number)?;
        }
        let caption = String::from_utf8_lossy(&caption).trim_end().into();
        Ok(vec![self.board.picture(self.columns.iter().flatten().copied(), caption)])
    }
}
