//! `puzzled sliding solve`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{Problem, picture, show};
use crate::{
    api,
    cli::{
        Session,
        error::{CommandError, Result},
        print::{Column, Format, Picture, Record, Table},
        progress::Progress,
        puzzles::block_moves::{Move, Row},
    },
    sliding::Puzzle,
};

/// Find a shortest solution; exit 1 if there is none
#[derive(Args)]
#[command(after_help = r"Examples:
  printf 'AABB/AACC/DE../FGHH/FGII\n\n..../..../..../AA../AA..' | puzzled sliding solve --input -
  echo 867/254/301 | puzzled sliding solve --input - --format svg --output animated.svg")]
pub struct Solve {
    #[command(flatten)]
    problem: Problem,
    /// In svg, show the board after each move, in place of an animation
    #[arg(long)]
    still: bool,
}

impl Solve {
    pub async fn run(self, session: &Session) -> Result {
        let printer = session.printer(Solution::FORMATS)?;
        let (puzzle, given) = self.problem.read(true)?;
        let request = api::TrackSlidingSolutionRequest { puzzle: Some(given), metric: self.problem.metric as i32 };
        let mut line = Progress::of_search(true);
        let read = move |response: api::TrackSlidingSolutionResponse| {
            show(&mut line, response.progress);
            response.answer
        };
        let response = session.client().await?.search(request, read).await?;

        let is_solvable = response.solvable;
        let moves = response.moves.iter().map(|moved| Move::new(&moved.label, None, moved.path.iter().map(Into::into)));
        let moves = moves.collect::<Result<_>>()?;
        let headline = self.problem.metric.headline(response.length);
        printer.print_last(Solution { response, headline, moves, puzzle, is_still: self.still })?;
        if is_solvable { Ok(()) } else { Err(CommandError::No) }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Solution {
    response: api::SolveSlidingResponse,
    #[serde(skip)]
    headline: String,
    #[serde(skip)]
    moves: Vec<Move>,
    #[serde(skip)]
    puzzle: Puzzle,
    #[serde(skip)]
    is_still: bool,
}

impl Record for Solution {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
    type Row = Row;
    const COLUMNS: &[Column<Row>] = &[
        ("step", |row| row.number.into()),
        Row::BLOCK,
        Row::SOURCE_ROW,
        Row::SOURCE_COLUMN,
        Row::TARGET_ROW,
        Row::TARGET_COLUMN,
        Row::PATH,
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.headline)?;
        (1..).zip(&self.moves).try_for_each(|(number, moved)| writeln!(text, "{number:3} {moved}"))
    }

    /// Step 0 is the start, which tells a puzzle that is solved already from an unsolvable one.
    fn write_rows(&self, table: &mut Table<Row>) {
        let moves = self.response.solvable.then_some(None).into_iter().chain(self.moves.iter().cloned().map(Some));
        (0..).zip(moves).for_each(|(number, moved)| table.push(&Row { number, moved, case: String::new() }));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let setup = self.puzzle.setup();
        let start = picture(setup, setup.blocks.iter().map(|block| block.cells[0]), self.headline.clone());
        start.with_moves((1..).zip(&self.moves).map(|(number, moved)| moved.captioned(number)))?.played(self.is_still)
    }
}
