//! Checks what a request asks of a puzzle.

use crate::{
    api::{self, sliding_puzzle::Form},
    service::{Error, error::InField, metric, squares},
    sliding::{self, Axis, Block, Extent, Keep, MAX_BLOCKS, Metric, Puzzle, Setup},
};

pub(super) struct Solving {
    pub puzzle: Puzzle,
    pub metric: Metric,
}

impl Solving {
    pub fn new(given: Option<api::SlidingPuzzle>, metric_number: i32) -> Result<Self, Error> {
        let puzzle = puzzle(given, "puzzle")?;
        puzzle.check_goal().in_field("puzzle")?;
        Ok(Self { puzzle, metric: metric(metric_number, "metric")? })
    }
}

pub(super) struct Exploring {
    pub puzzle: Puzzle,
    pub metric: Metric,
    pub extent: Extent,
}

impl Exploring {
    pub fn new(exploration: Option<api::Exploration>) -> Result<Self, Error> {
        const FIELD: &str = "exploration.puzzle";
        let exploration = exploration.unwrap_or_default();
        let puzzle = puzzle(exploration.puzzle, FIELD)?;
        let keep = match api::Keep::try_from(exploration.keep).in_field("exploration.keep")? {
            api::Keep::Unspecified => Keep::All,
            api::Keep::Furthest => Keep::Furthest,
            api::Keep::Hardest => puzzle.check_goal().map(|()| Keep::Hardest).in_field(FIELD)?,
        };
        let metric = metric(exploration.metric, "exploration.metric")?;
        Ok(Self { puzzle, metric, extent: Extent { max_depth: exploration.max_depth, keep } })
    }
}

fn puzzle(puzzle: Option<api::SlidingPuzzle>, field: &str) -> Result<Puzzle, Error> {
    let api::SlidingPuzzle { form, along_axis, by_shape } = puzzle.unwrap_or_default();
    let form = form.ok_or_else(|| Error::invalid(field, "give the puzzle as text or as a board"))?;
    let (mut setup, name) = match form {
        Form::Text(text) => (Setup::read(&text).in_field(format_args!("{field}.text"))?, "text"),
        Form::Board(board) => (setup(board, field)?, "board"),
    };
    setup.along_axis |= along_axis;
    setup.by_shape |= by_shape;
    Puzzle::new(setup).in_field(format_args!("{field}.{name}"))
}

fn setup(board: api::SlidingBoard, field: &str) -> Result<Setup, Error> {
    if board.blocks.len() > MAX_BLOCKS {
        return Err(Error::invalid(format_args!("{field}.board"), sliding::Error::BlockCount(board.blocks.len())));
    }
    let block = |(index, block): (usize, api::SlidingBlock)| {
        let axis = match api::Axis::try_from(block.axis).in_field(format_args!("{field}.board.blocks[{index}].axis"))? {
            api::Axis::Unspecified => Axis::Both,
            api::Axis::Horizontal => Axis::Horizontal,
            api::Axis::Vertical => Axis::Vertical,
            api::Axis::Neither => Axis::Neither,
        };
        let goal = block.goal.as_ref().map(Into::into);
        Ok(Block { label: block.label, cells: squares(&block.cells), axis, goal, kind: block.kind })
    };
    Ok(Setup {
        rows: board.rows,
        columns: board.columns,
        walls: squares(&board.walls),
        gates: squares(&board.gates),
        blocks: board.blocks.into_iter().enumerate().map(block).collect::<Result<_, Error>>()?,
        ..Setup::default()
    })
}
