//! `puzzled klotski solve`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{Move, Row, problem::Problem, squares};
use crate::{
    api::{self, solve_request::Target},
    cli::{
        Session,
        error::{CommandError, Result, garbled},
        print::{Column, Format, Picture, Record, Table, label},
    },
    klotski::{CommonCode, Layout},
};

/// Find a shortest solution; exit 1 if there is none
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski solve BAAC/BAAC/DEEF/DGHF/I..J
  puzzled klotski solve 1A9BF0C00 --format svg --output animated.svg
  puzzled klotski solve 1A9BF0C00 --metric steps --format svg --still --output sheet.svg")]
pub struct Solve {
    #[command(flatten)]
    problem: Problem,
    /// Also list every goal case that a solution of the same length reaches (text and jsonl)
    #[arg(long)]
    nearest_goals: bool,
    /// In svg, show the board after each move, in place of an animation
    #[arg(long)]
    still: bool,
}

impl Solve {
    pub async fn run(self, session: &Session) -> Result {
        let printer =
            session.printer(if self.nearest_goals { &[Format::Text, Format::Jsonl] } else { Solution::FORMATS })?;
        let (start, goal) = self.problem.read()?;
        let request = api::SolveRequest {
            start: Some(start.with_labels()),
            metric: self.problem.metric as i32,
            target: self.problem.goal_cell.map(Target::GoalCell).or(goal.map(Target::GoalCase)),
            with_nearest_goals: self.nearest_goals,
        };
        let response = session.client().await?.call(request).await?;
        let is_solvable = response.solvable;
        printer.print_last(Solution::new(self, start.layout, response)?)?;
        if is_solvable { Ok(()) } else { Err(CommandError::No) }
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Solution {
    response: api::SolveResponse,
    #[serde(skip)]
    command: Solve,
    /// If the case is unsolvable, this and the rest are empty.
    #[serde(skip)]
    start: Option<Layout>,
    /// The start, and then the case after each move.
    #[serde(skip)]
    cases: Vec<CommonCode>,
    #[serde(skip)]
    steps: Vec<Row>,
}

impl Solution {
    fn new(command: Solve, written: Option<Layout>, response: api::SolveResponse) -> Result<Self> {
        let cases: Vec<CommonCode> =
            response.cases.iter().map(|case| case.parse().map_err(garbled)).collect::<Result<_>>()?;
        let start = cases.first().map(|&case| written.unwrap_or_else(|| case.into()));
        let moves = [None].into_iter().chain(super::moves(&response.moves)?.into_iter().map(Some));
        let step = |((number, moved), case): (_, &CommonCode)| Row { number, moved, case: case.to_string() };
        let steps = (0..).zip(moves).zip(&cases).map(step).collect();
        Ok(Self { response, command, start, cases, steps })
    }

    fn headline(&self) -> String {
        self.command.problem.metric.headline(self.response.length)
    }
}

/// A board on one line. Its cells have commas between them if any label is longer than a character.
fn grid(layout: &Layout) -> String {
    let mut rows = [["."; 4]; 5].map(|row| row.map(Into::into));
    for (block, name) in layout.blocks() {
        squares(block).for_each(|square| rows[square.row as usize][square.column as usize] = label::as_word(name));
    }
    let separator = if rows.as_flattened().iter().any(|cell| cell.chars().count() > 1) { "," } else { "" };
    rows.map(|row| row.join(separator)).join("/")
}

impl Record for Solution {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Packed, Format::Draw, Format::Svg];
    type Row = Row;
    const COLUMNS: &[Column<Row>] = &[
        ("step", |step| step.number.into()),
        Row::BLOCK,
        Row::SHAPE,
        Row::SOURCE_ROW,
        Row::SOURCE_COLUMN,
        Row::TARGET_ROW,
        Row::TARGET_COLUMN,
        ("common_code", |step| step.case.as_str().into()),
        Row::PATH,
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.headline())?;
        let Some(start) = &self.start else { return Ok(()) };
        for Row { number, moved, case } in &self.steps {
            writeln!(text, "{number:3} {case} {}", moved.as_ref().map_or_else(|| grid(start), Move::to_string))?;
        }
        self.response.nearest_goals.iter().try_for_each(|goal| writeln!(text, "nearest goal {goal}"))
    }

    fn write_rows(&self, table: &mut Table<Row>) {
        self.steps.iter().for_each(|step| table.push(step));
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.cases.iter().flat_map(|case| case.value().to_le_bytes()));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        let Some(start) = &self.start else { return Ok(vec![Picture::message(self.headline())]) };
        let moves = self.steps.iter().filter_map(|step| Some(step.moved.as_ref()?.captioned(step.number)));
        self.command.problem.picture(start, self.headline()).with_moves(moves)?.played(self.command.still)
    }
}
