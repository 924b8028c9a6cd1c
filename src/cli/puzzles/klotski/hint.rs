//! `puzzled klotski hint`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{Move, Row, describe, notation::WrittenCase, problem::Problem};
use crate::{
    api::{self, hint_request::Target},
    cli::{
        Session,
        error::{CommandError, Result},
        print::{Column, Format, Picture, Record, Table},
    },
    client::Client,
    klotski::Layout,
};

/// Give the length of a shortest solution, and every move that begins one; exit 1 if there is none
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski hint BAAC/BAAC/DEEF/DGHF/I..J
  puzzled klotski hint 1A9BF0C00 --metric steps --format draw")]
pub struct Hint {
    #[command(flatten)]
    problem: Problem,
}

impl Hint {
    pub async fn run(self, session: &Session) -> Result {
        let Self { problem } = self;
        let printer = session.printer(BestMoves::FORMATS)?;
        let (start, goal) = problem.read()?;
        let request = api::HintRequest {
            start: Some(start.with_labels()),
            metric: problem.metric as i32,
            target: problem.goal_cell.map(Target::GoalCell).or(goal.map(Target::GoalCase)),
        };
        let client = session.client().await?;
        let response = client.call(request).await?;
        let is_solvable = response.solvable;
        let start = if is_solvable && session.format.is_drawing() { Some(layout(&client, start).await?) } else { None };
        printer.print_last(BestMoves { moves: super::moves(&response.moves)?, response, problem, start })?;
        if is_solvable { Ok(()) } else { Err(CommandError::No) }
    }
}

/// A hint does not say where the blocks of a code stand, so drawing one takes a second call.
async fn layout(client: &Client, start: WrittenCase) -> Result<Layout> {
    if let Some(layout) = start.layout {
        return Ok(layout);
    }
    let answer = client.call(api::DescribeCasesRequest { cases: vec![start.case] }).await?.cases.pop();
    describe::layout(&*describe::description(answer)?)
}

#[derive(Serialize)]
#[serde(transparent)]
struct BestMoves {
    response: api::HintResponse,
    #[serde(skip)]
    moves: Vec<Move>,
    #[serde(skip)]
    problem: Problem,
    /// The board, if there is one to draw.
    #[serde(skip)]
    start: Option<Layout>,
}

impl Record for BestMoves {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Draw, Format::Svg];
    type Row = Row;
    const COLUMNS: &[Column<Row>] = &[
        ("length", |row| row.number.into()),
        Row::BLOCK,
        Row::SHAPE,
        Row::SOURCE_ROW,
        Row::SOURCE_COLUMN,
        Row::TARGET_ROW,
        Row::TARGET_COLUMN,
        Row::PATH,
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.problem.metric.headline(self.response.length))?;
        self.moves.iter().try_for_each(|next| writeln!(text, "{next}"))
    }

    /// A case that is solved already has one row without a move, which tells it from an unsolvable one.
    fn write_rows(&self, table: &mut Table<Row>) {
        let Some(number) = self.response.length else { return };
        let moves = self.moves.iter().cloned().map(Some).chain(self.moves.is_empty().then_some(None));
        moves.for_each(|moved| table.push(&Row { number, moved, case: String::new() }));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let headline = self.problem.metric.headline(self.response.length);
        let Some(start) = &self.start else { return Ok(vec![Picture::message(headline)]) };
        if self.moves.is_empty() {
            return Ok(vec![self.problem.picture(start, headline)]);
        }
        let draw =
            |next: &Move| self.problem.picture(start, format!("{headline}: {}", next.label)).with_arrow(&next.path);
        self.moves.iter().map(draw).collect()
    }
}
