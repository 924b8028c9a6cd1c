//! `puzzled sliding`.

mod explore;
mod positions;
mod solve;

use std::path::PathBuf;

use clap::{Args, Subcommand};
use indicatif::{HumanBytes, HumanCount};

use super::block_moves::Metric;
use crate::{
    Square,
    api::{self, sliding_puzzle::Form},
    cli::{
        Session,
        error::{Result, refused},
        input,
        print::{Colour, Paint, Picture, Style},
        progress::Progress,
    },
    sliding::{Block, Puzzle, Setup},
};

/// Any sliding-block puzzle: solve it, or explore its positions
///
/// The file holds the start as a grid, a blank line, and the goal as a grid of the same size. `.` is an empty cell,
/// `#` a wall, and `-` a gate, which only the blocks in the goal may enter. Any other label is a block, of any shape.
/// The goal shows only the blocks that matter.
///
/// It may also be a tile puzzle in numbers with 0 for the gap, a Jimslide file, or a list of blocks in JSON.
#[derive(Subcommand)]
pub enum Sliding {
    Solve(solve::Solve),
    Explore(explore::Explore),
}

impl Sliding {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Solve(solve) => solve.run(session).await,
            Self::Explore(explore) => explore.run(session).await,
        }
    }
}

/// The options that say what the puzzle is.
#[derive(Args)]
struct Problem {
    /// The puzzle; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: PathBuf,
    /// The unit of lengths and distances
    #[arg(long, value_enum, default_value = "moves")]
    metric: Metric,
    /// Let a straight block move only along its length, as a car does
    #[arg(long)]
    along_axis: bool,
    /// Let any block of the right shape meet the goal
    #[arg(long)]
    by_shape: bool,
}

impl Problem {
    /// The puzzle, and the same as a worker takes it.
    fn read(&self, needs_goal: bool) -> Result<(Puzzle, api::SlidingPuzzle)> {
        let Self { along_axis, by_shape, .. } = *self;
        let name = input::name(&self.input);
        let text = input::text(&self.input)?;
        let setup = Setup::read(&text).map_err(|error| input::read_error(&name, error))?;
        let puzzle = Puzzle::new(setup)
            .and_then(|puzzle| if needs_goal { puzzle.check_goal().map(|()| puzzle) } else { Ok(puzzle) });
        let puzzle = puzzle.map_err(|error| refused(error).at(&name))?;
        Ok((puzzle, api::SlidingPuzzle { form: Some(Form::Text(text)), along_axis, by_shape }))
    }
}

fn show(line: &mut Progress, progress: Option<api::SlidingProgress>) {
    let api::SlidingProgress { depth, positions, memory_bytes } = progress.unwrap_or_default();
    line.tell(format_args!("depth {depth}, {} positions, {}", HumanCount(positions), HumanBytes(memory_bytes)));
}

/// Draws the board with the first cell of each block on a square, and frames where the goal's blocks must go.
fn picture(setup: &Setup, firsts: impl Iterator<Item = Square>, caption: String) -> Picture {
    let mut picture = Picture::new(Style::Tray, setup.rows, setup.columns, caption);
    picture.put(setup.walls.iter().copied(), Paint::Wall, "#");
    picture.put(setup.gates.iter().copied(), Paint::Tint(Colour::GREY), "-");
    let goals = || setup.blocks.iter().filter_map(|block| Some(block.cells_at(block.goal?)));
    // Where all blocks matter, neither red nor frames would pick any out.
    let are_few = goals().count() < setup.blocks.len().max(2);
    for (block, first) in setup.blocks.iter().zip(firsts) {
        let colour = if are_few && block.goal.is_some() { Colour::RED } else { colour(block) };
        picture.put(block.cells_at(first), Paint::Block(colour), &block.label);
    }
    goals().filter(|_| are_few).for_each(|cells| picture.put(cells, Paint::Frame, ""));
    picture
}

/// Those of Klotski for its shapes, and others for the rest.
fn colour(Block { cells, .. }: &Block) -> Colour {
    let is_one_row = cells.iter().all(|cell| cell.row == cells[0].row);
    let is_one_column = cells.iter().all(|cell| cell.column == cells[0].column);
    match (is_one_row, is_one_column) {
        (true, true) => Colour::AMBER,
        (true, false) => Colour::GREEN,
        (false, true) => Colour::BLUE,
        (false, false) if cells.len() % 2 == 0 => Colour::TEAL,
        (false, false) => Colour::PURPLE,
    }
}
