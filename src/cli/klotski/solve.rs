//! `puzzled klotski solve`.

use std::io::Write;

use clap::Args;

use super::{Metric, garbled, notation, picture};
use crate::{
    Square,
    api::{self, solve_request::Target},
    cli::{
        Session,
        failure::{Failure, Outcome},
        last_word,
        output::Output,
        picture::{Gallery, Paint},
        session::Format,
    },
    klotski::{Block, CommonCode},
};

/// Find a shortest solution; exit 1 if there is none
#[derive(Args)]
#[command(after_help = "\
Examples:
  puzzled klotski solve BAAC/BAAC/DEEF/DGHF/I..J
  puzzled klotski solve 1A9BF0C00 --metric steps --format svg --output solution.svg")]
pub(in crate::cli) struct Solve {
    #[command(flatten)]
    start: notation::OneCase,
    /// What the length counts
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Bring the 2×2's top-left corner to this cell, counted row by row from 0 [default: 13]
    #[arg(long, value_name = "CELL", conflicts_with = "goal")]
    goal_cell: Option<u32>,
    /// Reach this case
    #[arg(long, value_name = "CASE")]
    goal: Option<String>,
    /// Also give every goal case that is as near (text and jsonl)
    #[arg(long)]
    nearest_goals: bool,
}

const CSV_HEADER: &str = "step,block,shape,source_row,source_column,target_row,target_column,common_code";

/// A move with its block's label, which the block keeps from the start's grid.
struct Step<'a> {
    label: char,
    shape: String,
    source: Square,
    target: Square,
    case: &'a str,
    blocks: Vec<Block>,
}

fn steps(start: CommonCode, solution: &api::SolveResponse) -> Outcome<Vec<Step<'_>>> {
    let mut blocks: Vec<_> = start.blocks().collect();
    let steps = solution.moves.iter().zip(&solution.cases[1..]).map(|(step, case)| {
        let (source, target) = (Square::from(&step.source?), Square::from(&step.target?));
        let (block, label) = blocks.iter_mut().zip('A'..).find(|(block, _)| block.corner == source)?;
        block.corner = target;
        Some(Step {
            label,
            shape: last_word(step.shape().as_str_name()).to_lowercase(),
            source,
            target,
            case,
            blocks: blocks.clone(),
        })
    });
    steps
        .collect::<Option<_>>()
        .ok_or_else(|| Failure::Failed("the worker's solution moves a block that is not there".into()))
}

impl Solve {
    pub async fn run(self, session: &Session) -> Outcome {
        let format = match self.nearest_goals {
            true => session.format_among(&[Format::Text, Format::Jsonl])?,
            false => session.format_among(&crate::cli::list::FORMATS)?,
        };
        let goal_case =
            self.goal.as_deref().map(notation::parse).transpose().map_err(|failure| failure.at("--goal"))?;
        let request = api::SolveRequest {
            start: Some(self.start.read()?),
            metric: self.metric as i32,
            target: self.goal_cell.map(Target::GoalCell).or(goal_case.map(Target::GoalCase)),
            with_nearest_goals: self.nearest_goals,
        };
        let mut out = session.open()?;
        let solution = session.workers().await?.call(request).await?;
        match (format, solution.cases.first()) {
            (Format::Jsonl, _) => out.json_line(&solution)?,
            (_, Some(start)) => self.write(start.parse().map_err(garbled)?, &solution, format, &mut out)?,
            (Format::Text | Format::Draw, None) => writeln!(out, "unsolvable")?,
            (Format::Svg, None) => Gallery::show(format, [picture([], "unsolvable".into())], &mut out)?,
            (Format::Csv, None) => writeln!(out, "{CSV_HEADER}")?,
            (_, None) => {}
        }
        out.finish()?;
        if solution.solvable { Ok(()) } else { Err(Failure::No) }
    }

    fn write(&self, start: CommonCode, solution: &api::SolveResponse, format: Format, out: &mut Output) -> Outcome {
        let steps = steps(start, solution)?;
        let length = format!("{} {}", steps.len(), self.metric.name());
        match format {
            Format::Packed => {
                for case in &solution.cases {
                    out.write_all(&case.parse::<CommonCode>().map_err(garbled)?.value().to_le_bytes())?;
                }
            }
            Format::Csv => {
                writeln!(out, "{CSV_HEADER}\n0,,,,,,,{start}")?;
                for (Step { label, shape, source, target, case, .. }, number) in steps.iter().zip(1..) {
                    out.csv_line(&[
                        &number,
                        label,
                        shape,
                        &source.row,
                        &source.column,
                        &target.row,
                        &target.column,
                        case,
                    ])?;
                }
            }
            Format::Text => {
                writeln!(out, "{length}\n  0 {start} {}", start.grid())?;
                for (Step { label, shape, source, target, case, .. }, number) in steps.iter().zip(1..) {
                    writeln!(out, "{number:3} {case} {label} {shape} {source} -> {target}")?;
                }
                solution.nearest_goals.iter().try_for_each(|goal| writeln!(out, "nearest goal {goal}"))?;
            }
            _ => {
                let later = steps.into_iter().zip(1..).map(|(Step { label, blocks, .. }, number)| {
                    let mut picture = picture(blocks, format!("{number}: {label}"));
                    picture
                        .tiles
                        .iter_mut()
                        .filter(|tile| tile.glyph == label)
                        .for_each(|tile| tile.paint = Paint::Fresh);
                    picture
                });
                Gallery::show(format, [picture(start.blocks(), length)].into_iter().chain(later), out)?;
            }
        }
        Ok(())
    }
}
