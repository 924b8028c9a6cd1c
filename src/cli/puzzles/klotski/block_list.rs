//! Reads a case that is a list of blocks in JSON, as jeantimex/klotski writes it or as the API does.

use serde::Deserialize;
use serde_json::Value;

use crate::{
    Square, api,
    cli::{
        error::{Result, refused},
        input,
    },
    klotski::{Block, Layout, Shape},
};

const EXAMPLE: &str = r#"{"blocks": [{"id": "A", "shape": [2, 2], "position": [0, 1]}]}"#;

/// Other fields, like a name, are ignored. Those that would change the puzzle are read, so as to refuse them.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object with \"blocks\"")]
struct List {
    blocks: Option<Vec<Entry>>,
    #[serde(alias = "block_list")]
    block_list: Option<Box<List>>,
    board_size: Value,
    escape_point: Value,
}

#[derive(Deserialize)]
#[serde(expecting = "a block, with \"shape\" and \"position\"")]
struct Entry {
    #[serde(default)]
    id: Value,
    shape: Value,
    position: Value,
    #[serde(default)]
    directions: Value,
}

pub fn read(text: &str) -> Result<Layout> {
    let list = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text).map(|blocks| List { blocks, ..List::default() }),
        false => serde_json::from_str(text),
    };
    let list = list.map_err(|error| refused(format_args!("{}; write it like {EXAMPLE}", input::json_error(&error))))?;
    let read =
        |(index, entry): (usize, &Entry)| entry.read().map_err(|error| error.at(format!("block {index} (from 0)")));
    let blocks = list.entries()?.iter().enumerate().map(read).collect::<Result<Vec<_>>>()?;
    Layout::from_blocks(blocks.iter().map(|(block, id)| (*block, id.as_str()))).map_err(refused)
}

impl List {
    fn entries(self) -> Result<Vec<Entry>> {
        let differs = |value: &Value, usual| !value.is_null() && pair(value) != Some(usual);
        if differs(&self.board_size, (5, 4)) {
            return Err(refused("\"boardSize\" must be [5, 4], since Klotski has 5 rows and 4 columns"));
        }
        if differs(&self.escape_point, (3, 1)) {
            return Err(refused("\"escapePoint\" must be [3, 1]; for another goal, leave it out and use --goal-cell"));
        }
        match (self.blocks, self.block_list) {
            (Some(blocks), None) => Ok(blocks),
            (None, Some(list)) => list.entries(),
            _ => Err(refused(format_args!("there must be one list named \"blocks\", like {EXAMPLE}"))),
        }
    }
}

impl Entry {
    /// The block and its id, which is empty if it has none.
    fn read(&self) -> Result<(Block, String)> {
        let wrong = |field, value: &Value, wanted| {
            refused(format_args!("\"{field}\" is {:.40}, but must be {wanted}", value.to_string()))
        };
        if !self.directions.is_null() {
            return Err(wrong("directions", &self.directions, "left out, since every block may slide every way"));
        }
        let sizes = "[2, 2], [2, 1], [1, 2] or [1, 1] (rows, columns), or a name like \"BLOCK_SHAPE_BIG\"";
        let shape = shape(&self.shape).ok_or_else(|| wrong("shape", &self.shape, sizes))?;
        let squares = "[row, column] or {\"row\": 0, \"column\": 1}, counted from 0";
        let corner = square(&self.position).ok_or_else(|| wrong("position", &self.position, squares))?;
        let id = match &self.id {
            Value::Null => String::new(),
            Value::String(id) => id.clone(),
            Value::Number(id) => id.to_string().trim_end_matches(".0").into(),
            id => return Err(wrong("id", id, "a string or a number")),
        };
        Ok((Block { shape, corner }, id))
    }
}

fn shape(value: &Value) -> Option<Shape> {
    match pair(value) {
        Some((rows, columns)) => Shape::of_size(rows, columns),
        // The API also takes an enum's number, but other programs number the shapes in their own ways.
        None => api::BlockShape::from_str_name(value.as_str()?)?.try_into().ok(),
    }
}

fn square(value: &Value) -> Option<Square> {
    let Some(fields) = value.as_object() else { return pair(value).map(|(row, column)| Square::new(row, column)) };
    // The API leaves out a field that is 0, so a misspelt one must not pass for a missing one.
    let field = |name| fields.get(name).map_or(Some(0), whole);
    fields.keys().all(|name| name == "row" || name == "column").then_some(Square::new(field("row")?, field("column")?))
}

fn pair(value: &Value) -> Option<(u32, u32)> {
    let [first, second] = value.as_array()?.as_slice() else { return None };
    whole(first).zip(whole(second))
}

/// A whole number, which may also be written like `2.0` or `"2"`.
fn whole(value: &Value) -> Option<u32> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (f64::from(number as u32) == number).then_some(number as u32)
}
