//! Reads a puzzle in any of the forms that people have it in.

mod grids;
mod jimslide;
mod json;

use super::{MAX_TEXT_BYTES, Setup};
use crate::input::{ReadError, without_fence};

impl Setup {
    /// Reads the start and the goal as grids with a blank line between them, a tile puzzle with `0` for its gap, a
    /// Jimslide file, or JSON. [`Puzzle::new`](super::Puzzle::new) makes the checks that do not depend on the form.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        if text.len() > MAX_TEXT_BYTES {
            return Err(ReadError::new(format_args!("the text has more than {MAX_TEXT_BYTES} bytes")));
        }
        let text = text.strip_prefix('\u{FEFF}').unwrap_or(text).replace("\r\n", "\n").replace('\r', "\n");
        let inner = without_fence(&text);
        if json::is_json(inner) {
            json::read(inner)
        } else if jimslide::is_jimslide(inner) {
            jimslide::read(inner)
        } else {
            grids::read(&text)
        }
    }
}

/// Gives each block without a label the first of A to Z, a to z, 52, 53 and so on that no other has.
fn fill_labels(setup: &mut Setup) {
    let taken: Vec<_> = setup.blocks.iter().map(|block| block.label.clone()).collect();
    let letters = ('A'..='Z').chain('a'..='z').map(String::from);
    let free = letters.chain((52..).map(|number: u32| number.to_string())).filter(|label| !taken.contains(label));
    for (block, label) in setup.blocks.iter_mut().filter(|block| block.label.is_empty()).zip(free) {
        block.label = label;
    }
}
