//! A puzzle in JSON: a list of blocks as jeantimex/klotski writes it, or the two grids as fields.

use serde::Deserialize;
use serde_json::Value;

use super::{fill_labels, grids};
use crate::{
    Square,
    input::{ReadError, json_error},
    puzzles::{
        block_list::{BlockList, Entry, pair, whole, wrong},
        sliding::{Axis, Block, Error, MAX_BLOCKS, MAX_SIDE, Setup},
    },
};

/// Whether it is an object, or a list of objects. A grid may start with a brace too, but has no quoted name after it.
pub(super) fn is_json(text: &str) -> bool {
    let text = text.trim_start();
    let object = text.strip_prefix('[').unwrap_or(text).trim_start().strip_prefix('{');
    object.is_some_and(|fields| fields.trim_start().starts_with(['"', '\'']) || fields.contains(':'))
}

/// Other fields, like a name, are ignored.
#[derive(Deserialize)]
struct Grids {
    start: Value,
    #[serde(default)]
    goal: Value,
    #[serde(default, alias = "alongAxis")]
    along_axis: bool,
    #[serde(default, alias = "byShape")]
    by_shape: bool,
}

pub(super) fn read(text: &str) -> Result<Setup, ReadError> {
    if !serde_json::from_str(text).is_ok_and(|value: Value| value.get("start").is_some()) {
        return block_list(text).map_err(ReadError::new);
    }
    let Grids { start, goal, along_axis, by_shape } =
        serde_json::from_str(text).map_err(|error| ReadError::new(json_error(&error)))?;
    let grid = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let goal = (!goal.is_null()).then(|| grid(&goal));
    Ok(Setup { along_axis, by_shape, ..grids::read_pair(&grid(&start), goal.as_deref())? })
}

fn block_list(text: &str) -> Result<Setup, String> {
    let list = BlockList::read(text)?;
    if list.len() > MAX_BLOCKS {
        return Err(Error::BlockCount(list.len()).to_string());
    }
    let (rows, columns) = list.board_size;
    let mut setup = Setup { rows, columns, blocks: list.blocks(block)?, ..Setup::default() };
    if let Some(first) = setup.blocks.first_mut() {
        first.goal = Some(list.escape_point);
    }
    fill_labels(&mut setup);
    Ok(setup)
}

fn block(entry: &Entry) -> Result<Block, String> {
    let size = pair(&entry.shape).filter(|&(rows, columns)| rows.min(columns) >= 1 && rows.max(columns) <= MAX_SIDE);
    let (rows, columns) = size.ok_or_else(|| wrong("shape", &entry.shape, "[rows, columns], each from 1 to 32"))?;
    let corner = entry.corner()?;
    let cell =
        |down: u32, right: u32| Square::new(corner.row.saturating_add(down), corner.column.saturating_add(right));
    let cells = (0..rows).flat_map(|down| (0..columns).map(move |right| cell(down, right))).collect();
    let wanted = "[0, 2] for down and up, [1, 3] for right and left, all four or none, since a move can be undone";
    let axis = axis(&entry.directions).ok_or_else(|| wrong("directions", &entry.directions, wanted))?;
    Ok(Block { label: entry.id()?, cells, axis, ..Block::default() })
}

fn axis(directions: &Value) -> Option<Axis> {
    let mut is_allowed = [directions.is_null(); 4];
    if !directions.is_null() {
        for direction in directions.as_array()? {
            *is_allowed.get_mut(whole(direction)? as usize)? = true;
        }
    }
    let [down, right, up, left] = is_allowed;
    (down == up && right == left).then_some(Axis::new(right, down))
}
