//! `puzzled klotski solve`.

use std::io::{self, Write};

use clap::Args;
use serde::Serialize;

use super::{Metric, notation, picture, without_prefix};
use crate::{
    Square,
    api::{self, solve_request::Target},
    cli::{
        Session,
        error::{CommandError, Result, garbled},
        print::{Column, Format, Paint, Picture, Record, Table},
    },
    klotski::{Block, CommonCode, Layout},
};

/// Find a shortest solution; exit 1 if there is none
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski solve BAAC/BAAC/DEEF/DGHF/I..J
  puzzled klotski solve 1A9BF0C00 --metric steps --format svg --output solution.svg")]
pub struct Solve {
    #[command(flatten)]
    start: notation::OneCase,
    /// The unit of the solution's length
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Bring the 2×2's top-left corner to this cell, counted row by row from 0 [default: 13]
    #[arg(long, value_name = "CELL", conflicts_with = "goal")]
    goal_cell: Option<u32>,
    /// Reach this case
    #[arg(long, value_name = "CASE")]
    goal: Option<String>,
    /// Also list every goal case that a solution of the same length reaches (text and jsonl)
    #[arg(long)]
    nearest_goals: bool,
}

impl Solve {
    pub async fn run(self, session: &Session) -> Result {
        let printer =
            session.printer(if self.nearest_goals { &[Format::Text, Format::Jsonl] } else { Solution::FORMATS })?;
        let goal = self.goal.as_deref().map(|goal| self.start.reader.parse(goal).map_err(|error| error.at("--goal")));
        let goal = goal.transpose()?;
        let start = self.start.read()?;
        let request = api::SolveRequest {
            start: Some(start.case),
            metric: self.metric as i32,
            target: self.goal_cell.map(Target::GoalCell).or(goal.map(|goal| Target::GoalCase(goal.case))),
            with_nearest_goals: self.nearest_goals,
        };
        let response = session.client().await?.call(request).await?;
        let is_solvable = response.solvable;
        let steps = replay(start.layout, &response)?;
        printer.print_last(Solution { response, steps, metric: self.metric })?;
        if is_solvable { Ok(()) } else { Err(CommandError::No) }
    }
}

/// The start, or the board after a move.
struct Step {
    number: u32,
    case: CommonCode,
    /// Each block keeps the label that it has at the start.
    blocks: Vec<(Block, String)>,
    moved: Option<Move>,
}

struct Move {
    label: String,
    shape: String,
    source: Square,
    target: Square,
}

/// Plays a solution on the user's own grid, or on the usual lettering if the start was a code.
fn replay(layout: Option<Layout>, response: &api::SolveResponse) -> Result<Vec<Step>> {
    let cases = response.cases.iter().map(|case| case.parse().map_err(garbled)).collect::<Result<Vec<CommonCode>>>()?;
    let Some((&start, later)) = cases.split_first() else { return Ok(Vec::new()) };
    let layout = layout.unwrap_or_else(|| start.into());
    let mut blocks: Vec<_> = layout.blocks().map(|(block, label)| (block, label.to_owned())).collect();
    let mut steps = vec![Step { number: 0, case: start, blocks: blocks.clone(), moved: None }];
    for ((step, &case), number) in response.moves.iter().zip(later).zip(1..) {
        let source = Square::from(&step.source.unwrap_or_default());
        let target = Square::from(&step.target.unwrap_or_default());
        let found = blocks.iter_mut().find(|(block, _)| block.corner == source);
        let (block, label) = found.ok_or_else(|| garbled("it moves a block that is not there"))?;
        block.corner = target;
        let shape = without_prefix(step.shape().as_str_name()).to_lowercase();
        let moved = Some(Move { label: label.clone(), shape, source, target });
        steps.push(Step { number, case, blocks: blocks.clone(), moved });
    }
    Ok(steps)
}

impl Step {
    /// The board on one line. Its cells have commas between them if any label is longer than a character.
    fn grid(&self) -> String {
        let mut rows = [["."; 4]; 5];
        for (Block { shape, corner }, label) in &self.blocks {
            for row in &mut rows[corner.row as usize..][..shape.height() as usize] {
                row[corner.column as usize..][..shape.width() as usize].fill(label);
            }
        }
        let separator = if self.blocks.iter().any(|(_, label)| label.chars().count() > 1) { "," } else { "" };
        rows.map(|row| row.join(separator)).join("/")
    }
}

#[derive(Serialize)]
#[serde(transparent)]
struct Solution {
    response: api::SolveResponse,
    /// There are none if the case is unsolvable.
    #[serde(skip)]
    steps: Vec<Step>,
    #[serde(skip)]
    metric: Metric,
}

impl Solution {
    fn headline(&self) -> String {
        self.steps.last().map_or("unsolvable".into(), |last| format!("{} {}", last.number, self.metric.name()))
    }
}

impl Record for Solution {
    const FORMATS: &[Format] = &[Format::Text, Format::Jsonl, Format::Csv, Format::Packed, Format::Draw, Format::Svg];
    type Row = Step;
    const COLUMNS: &[Column<Step>] = &[
        ("step", |step| step.number.into()),
        ("block", |step| step.moved.as_ref().map(|moved| &*moved.label).into()),
        ("shape", |step| step.moved.as_ref().map(|moved| &*moved.shape).into()),
        ("source_row", |step| step.moved.as_ref().map(|moved| moved.source.row).into()),
        ("source_column", |step| step.moved.as_ref().map(|moved| moved.source.column).into()),
        ("target_row", |step| step.moved.as_ref().map(|moved| moved.target.row).into()),
        ("target_column", |step| step.moved.as_ref().map(|moved| moved.target.column).into()),
        ("common_code", |step| step.case.to_string().into()),
    ];

    fn write_text(&self, text: &mut Vec<u8>) -> io::Result<()> {
        writeln!(text, "{}", self.headline())?;
        for step in &self.steps {
            write!(text, "{:3} {} ", step.number, step.case)?;
            match &step.moved {
                Some(Move { label, shape, source, target }) => writeln!(text, "{label} {shape} {source} -> {target}")?,
                None => writeln!(text, "{}", step.grid())?,
            }
        }
        self.response.nearest_goals.iter().try_for_each(|goal| writeln!(text, "nearest goal {goal}"))
    }

    fn write_rows(&self, table: &mut Table<Step>) {
        self.steps.iter().for_each(|step| table.push(step));
    }

    fn write_packed(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.steps.iter().flat_map(|step| step.case.value().to_le_bytes()));
    }

    fn pictures(&self) -> Result<Vec<Picture>> {
        if self.steps.is_empty() {
            let mut nothing = picture([], self.headline());
            nothing.is_placeholder = true;
            return Ok(vec![nothing]);
        }
        let draw = |step: &Step| {
            let blocks = step.blocks.iter().map(|(block, label)| (*block, label.as_str()));
            let Some(moved) = &step.moved else { return picture(blocks, self.headline()) };
            let mut picture = picture(blocks, format!("{}: {}", step.number, moved.label));
            for tile in picture.tiles.iter_mut().filter(|tile| tile.corner == moved.target) {
                tile.paint = Paint::Fresh;
            }
            picture
        };
        Ok(self.steps.iter().map(draw).collect())
    }
}
