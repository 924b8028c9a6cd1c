//! A puzzle as its user describes it, and the checks that make it valid.

use fearless_simd::Level;
use rustc_hash::FxHashMap;

use super::{Error, MAX_BLOCKS, MAX_LABEL_BYTES, MAX_SIDE};
use crate::{Square, puzzles::grid::excerpt};

/// The ways in which a block may slide.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Axis {
    /// Along rows and along columns.
    #[default]
    Both,
    /// Only left and right.
    Horizontal,
    /// Only up and down.
    Vertical,
    /// Not at all.
    Neither,
}

impl Axis {
    pub(super) fn new(is_horizontal: bool, is_vertical: bool) -> Self {
        match (is_horizontal, is_vertical) {
            (true, true) => Self::Both,
            (true, false) => Self::Horizontal,
            (false, true) => Self::Vertical,
            (false, false) => Self::Neither,
        }
    }

    /// Whether it allows a step of (down, right).
    pub(super) fn allows(self, (down, _): (i32, i32)) -> bool {
        self == Self::Both || self == if down == 0 { Self::Horizontal } else { Self::Vertical }
    }
}

/// A block. Its *first cell* is the leftmost of its top row, and says where the block is.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Block {
    /// Its name in moves and in messages.
    pub label: String,
    /// Where it starts. The cells move together, even if they do not touch.
    pub cells: Vec<Square>,
    /// The ways in which it may slide.
    pub axis: Axis,
    /// Where its first cell must end, if that matters.
    pub goal: Option<Square>,
    /// Any block of the same kind may take its place in the goal. With an empty kind, none may.
    pub kind: String,
}

/// The cells of a block as (down, right) from its first, in reading order.
pub(super) type Shape = Vec<(i32, i32)>;

impl Block {
    /// The cells must be in reading order.
    pub(super) fn shape(&self) -> Shape {
        let from_first = |cell: &Square| {
            let first = self.cells[0];
            (cell.row.wrapping_sub(first.row).cast_signed(), cell.column.wrapping_sub(first.column).cast_signed())
        };
        self.cells.iter().map(from_first).collect()
    }

    /// The cells that a block of a [`Puzzle`] covers when its first cell is on this square.
    pub fn cells_at(&self, Square { row, column }: Square) -> impl Iterator<Item = Square> + use<> {
        let cell = move |(down, right)| Square::new(row.wrapping_add_signed(down), column.wrapping_add_signed(right));
        self.shape().into_iter().map(cell)
    }

    fn name(&self) -> String {
        format!("block '{}'", excerpt(&self.label))
    }
}

/// A puzzle that is yet to be checked. [`Setup::read`] makes one from text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Setup {
    /// The height of the board.
    pub rows: u32,
    /// Its width.
    pub columns: u32,
    /// Cells that no block may enter.
    pub walls: Vec<Square>,
    /// Cells that only the blocks which can meet the goal may enter.
    pub gates: Vec<Square>,
    /// The blocks, where they start.
    pub blocks: Vec<Block>,
    /// Whether a straight block moves only along its length.
    pub along_axis: bool,
    /// Whether any block of the right shape meets the goal.
    pub by_shape: bool,
}

/// A valid puzzle.
#[derive(Clone, Debug)]
pub struct Puzzle {
    /// Its blocks' cells are in reading order, and their axes follow `along_axis`.
    setup: Setup,
    /// For each block, the first of those that it is not told apart from.
    pub(super) leaders: Vec<usize>,
    /// For each block, whether it can meet a part of the goal.
    pub(super) is_named: Vec<bool>,
    pub(super) level: Level,
}

impl Puzzle {
    /// Checks a setup.
    pub fn new(mut setup: Setup) -> Result<Self, Error> {
        let Setup { rows, columns, along_axis, .. } = setup;
        if !(1..=MAX_SIDE).contains(&rows) || !(1..=MAX_SIDE).contains(&columns) {
            return Err(Error::Size { rows, columns });
        }
        if !(1..=MAX_BLOCKS).contains(&setup.blocks.len()) {
            return Err(Error::BlockCount(setup.blocks.len()));
        }
        check_blocks(&setup.blocks)?;
        let walls = Cover::of_walls(&setup)?;
        walls.clone().add(setup.gates.iter().copied(), Occupant::Gate)?;
        let mut start = walls.clone();
        for block in &setup.blocks {
            start.add(block.cells.iter().copied(), Occupant::Block(block))?;
        }

        for block in &mut setup.blocks {
            block.cells.sort_unstable();
            if along_axis {
                block.axis = along_length(block);
            }
        }
        for squares in [&mut setup.walls, &mut setup.gates] {
            squares.sort_unstable();
        }
        let mut goal = Cover::of_walls(&setup)?;
        for block in &setup.blocks {
            goal.add(block.goal.into_iter().flat_map(|first| block.cells_at(first)), Occupant::Goal(block))?;
        }

        let (leaders, is_named) = group(&setup)?;
        for (block, _) in setup.blocks.iter().zip(&is_named).filter(|(_, is_named)| !**is_named) {
            if let Some(&square) = block.cells.iter().find(|cell| setup.gates.binary_search(cell).is_ok()) {
                return Err(Error::OnGate { label: excerpt(&block.label), square });
            }
        }
        Ok(Self { setup, leaders, is_named, level: Level::new() })
    }

    /// The same puzzle, searched with these vector instructions and not the best that the processor has. For tests.
    #[doc(hidden)]
    pub fn with_level(self, level: Level) -> Self {
        Self { level, ..self }
    }

    /// What it was made from, with every list of squares in reading order.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Refuses a puzzle in which no block has a goal. Such a puzzle counts as solved, which is seldom what was meant.
    pub fn check_goal(&self) -> Result<(), Error> {
        if self.is_named.contains(&true) { Ok(()) } else { Err(Error::NoGoal) }
    }
}

fn check_blocks(blocks: &[Block]) -> Result<(), Error> {
    for (index, Block { label, cells, .. }) in blocks.iter().enumerate() {
        if !(1..=MAX_LABEL_BYTES).contains(&label.len()) {
            return Err(Error::LabelLength(excerpt(label)));
        }
        if blocks[..index].iter().any(|earlier| earlier.label == *label) {
            return Err(Error::SameLabel(excerpt(label)));
        }
        if cells.is_empty() {
            return Err(Error::NoCells(excerpt(label)));
        }
    }
    Ok(())
}

/// A block's axis, less the way across its length if it is straight. A single cell has no length.
fn along_length(Block { cells, axis, .. }: &Block) -> Axis {
    let is_wide = cells.iter().any(|cell| cell.column != cells[0].column);
    let is_tall = cells.iter().any(|cell| cell.row != cells[0].row);
    Axis::new(axis.allows((0, 1)) && (is_wide || !is_tall), axis.allows((1, 0)) && (is_tall || !is_wide))
}

/// The fields `leaders` and `is_named` of a puzzle.
fn group(Setup { blocks, by_shape, .. }: &Setup) -> Result<(Vec<usize>, Vec<bool>), Error> {
    let mut forms = FxHashMap::default();
    let first_of_form = |(index, block): (usize, &Block)| *forms.entry((block.shape(), block.axis)).or_insert(index);
    let forms: Vec<usize> = blocks.iter().enumerate().map(first_of_form).collect();

    let mut kinds = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let first = blocks.iter().position(|other| !block.kind.is_empty() && other.kind == block.kind).unwrap_or(index);
        if forms[first] != forms[index] {
            return Err(Error::MixedKind(excerpt(&blocks[first].label), excerpt(&block.label)));
        }
        kinds.push(if *by_shape { forms[index] } else { first });
    }

    let has_goal = |kind: &usize| blocks.iter().zip(&kinds).any(|(block, other)| other == kind && block.goal.is_some());
    let is_named: Vec<bool> = kinds.iter().map(has_goal).collect();
    let leader = |index: usize| match is_named[index] {
        true => kinds[index],
        false => (0..index).find(|&other| !is_named[other] && forms[other] == forms[index]).unwrap_or(index),
    };
    Ok(((0..blocks.len()).map(leader).collect(), is_named))
}

#[derive(Clone, Copy)]
enum Occupant<'a> {
    Wall,
    Gate,
    Block(&'a Block),
    Goal(&'a Block),
}

impl Occupant<'_> {
    fn name(self) -> String {
        match self {
            Self::Wall => "a wall".into(),
            Self::Gate => "a gate".into(),
            Self::Block(block) => block.name(),
            Self::Goal(block) => format!("the goal of {}", block.name()),
        }
    }
}

/// What is on each cell of a board.
#[derive(Clone)]
struct Cover<'a> {
    rows: u32,
    columns: u32,
    cells: Vec<Option<Occupant<'a>>>,
}

impl<'a> Cover<'a> {
    fn of_walls(&Setup { rows, columns, ref walls, .. }: &Setup) -> Result<Self, Error> {
        let mut cover = Self { rows, columns, cells: vec![None; (rows * columns) as usize] };
        cover.add(walls.iter().copied(), Occupant::Wall).map(|()| cover)
    }

    fn add(&mut self, squares: impl Iterator<Item = Square>, occupant: Occupant<'a>) -> Result<(), Error> {
        for square in squares {
            if !square.is_within(self.rows, self.columns) {
                return Err(Error::OffBoard { what: occupant.name(), square });
            }
            if let Some(other) = self.cells[(square.row * self.columns + square.column) as usize].replace(occupant) {
                return Err(Error::Overlap { what: occupant.name(), other: other.name(), square });
            }
        }
        Ok(())
    }
}
