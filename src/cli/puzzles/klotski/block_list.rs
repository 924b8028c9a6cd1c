//! Reads a case that is a list of blocks in JSON.

use serde_json::Value;

use crate::{
    api,
    cli::error::{Result, refused},
    klotski::{Block, Layout, Shape},
    puzzles::block_list::{BlockList, Entry, pair, wrong},
};

pub fn read(text: &str) -> Result<Layout> {
    let list = BlockList::read(text).map_err(refused)?;
    if list.board_size != BlockList::USUAL_SIZE {
        let other = "for another size, use `puzzled sliding`";
        return Err(refused(format_args!(
            "\"boardSize\" must be [5, 4], since Klotski has 5 rows and 4 columns; {other}"
        )));
    }
    if list.escape_point != BlockList::USUAL_ESCAPE {
        return Err(refused("\"escapePoint\" must be [3, 1]; for another goal, leave it out and use --goal-cell"));
    }
    let blocks = list.blocks(block).map_err(refused)?;
    Layout::from_blocks(blocks.iter().map(|(block, id)| (*block, id.as_str()))).map_err(refused)
}

/// The block and its id.
fn block(entry: &Entry) -> std::result::Result<(Block, String), String> {
    if !entry.directions.is_null() {
        return Err(wrong("directions", &entry.directions, "left out, since every block may slide every way"));
    }
    let sizes = "[2, 2], [2, 1], [1, 2] or [1, 1] (rows, columns), or a name like \"BLOCK_SHAPE_BIG\"";
    let shape = shape(&entry.shape).ok_or_else(|| wrong("shape", &entry.shape, sizes))?;
    Ok((Block { shape, corner: entry.corner()? }, entry.id()?))
}

fn shape(value: &Value) -> Option<Shape> {
    match pair(value) {
        Some((rows, columns)) => Shape::of_size(rows, columns),
        // The API also takes an enum's number, but other programs number the shapes in their own ways.
        None => api::BlockShape::from_str_name(value.as_str()?)?.try_into().ok(),
    }
}
