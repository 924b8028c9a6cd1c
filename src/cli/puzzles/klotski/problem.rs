//! The options that say what to solve: a start, a metric and a goal.

use clap::Args;

use super::{
    Metric,
    notation::{OneCase, WrittenCase},
    picture, squares,
};
use crate::{
    Square,
    api::Case,
    cli::{
        error::Result,
        print::{Paint, Picture},
    },
    klotski::{Block, Layout, Shape},
};

/// The cell on which the 2×2 is at the exit.
const EXIT_CELL: u32 = 13;

#[derive(Args)]
pub struct Problem {
    #[command(flatten)]
    start: OneCase,
    /// The unit of the solution's length
    #[arg(long, value_enum, default_value = "moves")]
    pub metric: Metric,
    /// Bring the 2×2's top-left corner to this cell, counted row by row from 0 [default: 13]
    #[arg(long, value_name = "CELL", conflicts_with = "goal")]
    pub goal_cell: Option<u32>,
    /// Reach this case
    #[arg(long, value_name = "CASE")]
    goal: Option<String>,
}

impl Problem {
    /// The start, and the goal if that is a case.
    pub fn read(&self) -> Result<(WrittenCase, Option<Case>)> {
        let goal = self.goal.as_deref().map(|goal| self.start.reader.parse(goal).map_err(|error| error.at("--goal")));
        let goal = goal.transpose()?.map(|goal| goal.case);
        Ok((self.start.read()?, goal))
    }

    /// Draws a board, and shows where its 2×2 has to go.
    pub fn picture(&self, layout: &Layout, caption: String) -> Picture {
        let mut picture = picture(layout, caption);
        match self.goal_cell.unwrap_or(EXIT_CELL) {
            _ if self.goal.is_some() => {}
            EXIT_CELL => picture.exit = Some(1..3),
            cell => picture.put(squares(Block { shape: Shape::Big, corner: square(cell) }), Paint::Frame, ""),
        }
        picture
    }
}

/// The square of a cell, counted row by row from 0.
pub fn square(cell: u32) -> Square {
    Square::new(cell / 4, cell % 4)
}
