//! `puzzled rush-hour solve`.

use std::{
    io::{self, Write},
    path::PathBuf,
};

use clap::Args;
use futures_util::TryStreamExt;
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;

use super::picture;
use crate::{
    Square,
    api::{self, BatchAnswer, BatchItem, batch_answer::Response, batch_item::Request},
    cli::{
        Session,
        error::{CommandError, Result, garbled, refused, tell},
        input::{self, Line, Lines},
        print::{Column, Format, Picture, Record, Table},
        puzzles::block_moves::Metric,
    },
    client,
    rush_hour::Board,
};

/// Find a shortest solution of each board
///
/// A move is a car and the cells that it goes, like F+1 or K-2: plus is right or down. Every board is answered. The
/// exit status is 2 if any was bad, and otherwise 1 if any is unsolvable.
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled rush-hour solve IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM
  puzzled rush-hour solve oooB/AAoB/oooo/CCCo --format svg --output animated.svg
  puzzled rush-hour solve --input boards.txt --format csv")]
pub struct Solve {
    /// Boards as `puzzled rush-hour --help` describes them, or lines of `puzzled rush-hour list`
    #[arg(value_name = "BOARD", required_unless_present = "input", conflicts_with = "input")]
    boards: Vec<String>,
    /// Read one board a line; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Also count the positions that each board can reach
    #[arg(long)]
    with_positions: bool,
    /// In svg, show the board after each move, in place of an animation
    #[arg(long)]
    still: bool,
}

/// Some tens of milliseconds of work, so that a few thousand boards keep several workers busy.
const BOARDS_PER_BATCH: usize = 512;

/// Each board's number, with its text and what that shows, or why it was not sent.
type Notes = Vec<(usize, Result<(String, Board)>)>;

impl Solve {
    pub async fn run(self, session: &Session) -> Result {
        let mut printer = session.printer(Answer::FORMATS)?;
        let lines = self.input.as_deref().map(Lines::open).transpose()?;
        let client = session.client().await?;
        let (sender, batches) = mpsc::channel(2);
        let arguments = self.boards.clone();
        let reader = tokio::task::spawn_blocking(move || read(lines, arguments, self.with_positions, &sender));

        let mut answered = client.batches(ReceiverStream::new(batches));
        let mut bad = 0;
        let mut is_any_unsolvable = false;
        while let Some((responses, notes)) = answered.try_next().await? {
            let answers = self.answers(responses, notes)?;
            for answer in &answers {
                match answer {
                    Answer::Error { .. } => bad += 1,
                    Answer::Solution(solution) => is_any_unsolvable |= !solution.response.solvable,
                }
            }
            printer.print(answers)?;
        }
        reader.await.map_err(io::Error::other)??;
        printer.finish()?;
        let advice =
            if self.input.is_some() { " (each line is one board, so a grid needs / between its rows)" } else { "" };
        match (bad, is_any_unsolvable) {
            (0, false) => Ok(()),
            (0, true) => Err(CommandError::No),
            _ => Err(refused(format_args!("bad boards: {bad}{advice}"))),
        }
    }

    fn answers(&self, responses: Vec<BatchAnswer>, notes: Notes) -> Result<Vec<Answer>> {
        let mut responses = responses.into_iter();
        let mut solution = |(board, start)| match responses.next().and_then(|answer| answer.response) {
            Some(Response::SolveRushHour(response)) => Ok(Solution { board, response, start, is_still: self.still }),
            Some(Response::Error(error)) => Err(client::Error::from(&error).into()),
            _ => Err(garbled("a board is left unanswered")),
        };
        let location = |number| match &self.input {
            Some(path) => format!("{}, line {number}", input::name(path)),
            None => format!("board {number}"),
        };
        let answer = |(number, read): (usize, Result<_>)| match read
            .and_then(&mut solution)
            .map_err(|error| error.at(location(number)))
        {
            Ok(solution) => Ok(Answer::Solution(solution.into())),
            Err(CommandError::Refused(message)) => {
                tell(&message);
                Ok(Answer::Error { code: Code::InvalidArgument.into(), message })
            }
            Err(error) => Err(error),
        };
        notes.into_iter().map(answer).collect()
    }
}

/// Sends the boards of the file, or else those of the arguments, in batches.
fn read(
    mut lines: Option<Lines>,
    arguments: Vec<String>,
    with_positions: bool,
    batches: &mpsc::Sender<(Vec<BatchItem>, Notes)>,
) -> Result {
    let mut arguments = (1..).zip(arguments.into_iter().map(Ok));
    loop {
        let entries = match &mut lines {
            Some(lines) => lines.ready(BOARDS_PER_BATCH)?,
            None => arguments.by_ref().take(BOARDS_PER_BATCH).collect(),
        };
        if entries.is_empty() {
            return Ok(());
        }
        let mut items = Vec::new();
        let mut parse = |line: Line| {
            let start: Board = line.map_err(refused)?.parse().map_err(refused)?;
            let board = start.to_string();
            let request = Request::SolveRushHour(api::SolveRushHourRequest { board: board.clone(), with_positions });
            items.push(BatchItem { id: String::new(), request: Some(request) });
            Ok((board, start))
        };
        let boards = entries.into_iter().filter(|(_, line)| !line.as_deref().is_ok_and(is_header));
        let notes = boards.map(|(number, line)| (number, parse(line))).collect();
        if batches.blocking_send((items, notes)).is_err() {
            return Ok(());
        }
    }
}

/// Whether a line is the first of the catalogue as CSV, however a spreadsheet has saved it.
fn is_header(line: &str) -> bool {
    let letters = line.chars().filter(char::is_ascii_alphabetic).map(|letter| letter.to_ascii_lowercase());
    letters.eq("movesboardpositions".chars())
}

/// A bad board has a record too, which keeps the answers in line with the input.
#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Error {
        code: i32,
        message: String,
    },
    #[serde(untagged)]
    Solution(Box<Solution>),
}

#[derive(Serialize)]
struct Solution {
    board: String,
    #[serde(flatten)]
    response: api::SolveRushHourResponse,
    #[serde(skip)]
    start: Board,
    #[serde(skip)]
    is_still: bool,
}

impl Solution {
    fn headline(&self) -> String {
        Metric::Moves.headline(self.response.length)
    }

    /// Like `F+1 K-2`.
    fn moves(&self) -> String {
        Vec::from_iter(self.response.moves.iter().map(written)).join(" ")
    }
}

fn written(moved: &api::RushHourMove) -> String {
    format!("{}{:+}", moved.label, moved.distance)
}

impl Record for Answer {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
    type Row = Solution;
    const COLUMNS: &[Column<Solution>] = &[
        ("board", |solution| solution.board.as_str().into()),
        ("length", |solution| solution.response.length.into()),
        ("moves", |solution| solution.moves().into()),
        ("positions", |solution| solution.response.positions.into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        let Self::Solution(solution) = self else { return writeln!(text, "error") };
        text.write_all(solution.headline().as_bytes())?;
        solution.response.moves.iter().try_for_each(|moved| write!(text, " {}", written(moved)))?;
        solution.response.positions.iter().try_for_each(|positions| write!(text, " positions={positions}"))?;
        writeln!(text)
    }

    fn write_rows(&self, table: &mut Table<Solution>) {
        match self {
            Self::Solution(solution) => table.push(solution),
            Self::Error { .. } => table.push_nulls(),
        }
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let Self::Solution(solution) = self else { return Ok(Vec::new()) };
        let moves = &solution.response.moves;
        let paths = Vec::from_iter(moves.iter().map(|moved| Vec::from_iter(moved.path.iter().map(Square::from))));
        let captions = (1..).zip(moves).map(|(number, moved)| format!("{number}: {}", written(moved)));
        let start = picture(&solution.start, solution.headline());
        start.with_moves(captions.zip(paths.iter().map(Vec::as_slice)))?.played(solution.is_still)
    }
}
