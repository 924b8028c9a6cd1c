//! A board as a list of blocks in JSON, as jeantimex/klotski writes it or as the API does.
//!
//! Each puzzle says which shapes, sizes and directions it takes. An error is a sentence for whoever wrote the list.

use serde::Deserialize;
use serde_json::Value;

use super::Square;
use crate::input::json_error;

const EXAMPLE: &str = r#"{"blocks": [{"id": "A", "shape": [2, 2], "position": [0, 1]}]}"#;

/// Other fields, like a name, are ignored.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "an object with \"blocks\"")]
struct Object {
    blocks: Option<Vec<Entry>>,
    #[serde(alias = "block_list")]
    block_list: Option<Box<Object>>,
    board_size: Value,
    escape_point: Value,
}

#[derive(Deserialize)]
#[serde(expecting = "a block, with \"shape\" and \"position\"")]
pub(crate) struct Entry {
    #[serde(default)]
    id: Value,
    pub shape: Value,
    position: Value,
    #[serde(default)]
    pub directions: Value,
}

pub(crate) struct BlockList {
    entries: Vec<Entry>,
    /// The rows and the columns.
    pub board_size: (u32, u32),
    /// Where the first block must go.
    pub escape_point: Square,
}

impl BlockList {
    /// Those of Klotski, which a list has unless it says otherwise.
    pub const USUAL_SIZE: (u32, u32) = (5, 4);
    pub const USUAL_ESCAPE: Square = Square::new(3, 1);

    pub fn read(text: &str) -> Result<Self, String> {
        let object = match text.trim_start().starts_with('[') {
            true => serde_json::from_str(text).map(|blocks| Object { blocks, ..Object::default() }),
            false => serde_json::from_str(text),
        };
        object.map_err(|error| format!("{}; write it like {EXAMPLE}", json_error(&error)))?.into_list(None)
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// What `read` makes of each entry.
    pub fn blocks<T>(&self, read: impl Fn(&Entry) -> Result<T, String>) -> Result<Vec<T>, String> {
        let read = |(index, entry)| read(entry).map_err(|reason| format!("block {index} (from 0): {reason}"));
        self.entries.iter().enumerate().map(read).collect()
    }
}

impl Object {
    fn into_list(self, outer: Option<((u32, u32), Square)>) -> Result<BlockList, String> {
        let (size, escape) = outer.unwrap_or((BlockList::USUAL_SIZE, BlockList::USUAL_ESCAPE));
        let board_size = match &self.board_size {
            Value::Null => size,
            value => pair(value).ok_or_else(|| wrong("boardSize", value, "[rows, columns]"))?,
        };
        let escape_point =
            if self.escape_point.is_null() { escape } else { square("escapePoint", &self.escape_point)? };
        match (self.blocks, self.block_list) {
            (Some(entries), None) => Ok(BlockList { entries, board_size, escape_point }),
            (None, Some(inner)) => inner.into_list(Some((board_size, escape_point))),
            _ => Err(format!("there must be one list named \"blocks\", like {EXAMPLE}")),
        }
    }
}

impl Entry {
    /// Its top-left square.
    pub fn corner(&self) -> Result<Square, String> {
        square("position", &self.position)
    }

    /// Empty if it has none.
    pub fn id(&self) -> Result<String, String> {
        match &self.id {
            Value::Null => Ok(String::new()),
            Value::String(id) => Ok(id.clone()),
            Value::Number(id) => Ok(id.to_string().trim_end_matches(".0").into()),
            id => Err(wrong("id", id, "a string or a number")),
        }
    }
}

pub(crate) fn wrong(field: &str, value: &Value, wanted: &str) -> String {
    format!("\"{field}\" is {:.40}, but must be {wanted}", value.to_string())
}

fn square(field: &str, value: &Value) -> Result<Square, String> {
    let numbers = value.as_object().map_or(pair(value), |fields| {
        // The API leaves out a field that is 0, so a misspelt one must not pass for a missing one.
        let field = |name| fields.get(name).map_or(Some(0), whole);
        fields.keys().all(|name| name == "row" || name == "column").then_some((field("row")?, field("column")?))
    });
    let wanted = "[row, column] or {\"row\": 0, \"column\": 1}, counted from 0";
    numbers.map(|(row, column)| Square::new(row, column)).ok_or_else(|| wrong(field, value, wanted))
}

pub(crate) fn pair(value: &Value) -> Option<(u32, u32)> {
    let [first, second] = value.as_array()?.as_slice() else { return None };
    whole(first).zip(whole(second))
}

/// A whole number, which may also be written like `2.0` or `"2"`.
pub(crate) fn whole(value: &Value) -> Option<u32> {
    let number = value.as_f64().or_else(|| value.as_str()?.parse().ok())?;
    (f64::from(number as u32) == number).then_some(number as u32)
}
