//! Collects pictures, to lay them out for the terminal or as SVG.

use super::{Format, Picture, svg, terminal};
use crate::cli::error::{Result, refused};

/// More than a viewer would open.
const MAX_SQUARES: u64 = 1 << 18;
/// Notes past these are counted, not shown.
pub const MAX_NOTES: usize = 12;

pub fn check_drawing_size(squares: u64) -> Result {
    if squares > MAX_SQUARES {
        let advice = "ask for fewer results or another format";
        return Err(refused(format_args!("a drawing holds up to {MAX_SQUARES} squares; {advice}")));
    }
    Ok(())
}

/// Holds pictures until a row of the terminal is full, or until the end for SVG.
pub(super) struct Gallery {
    format: Format,
    has_colour: bool,
    waiting: Vec<Picture>,
    squares: u64,
}

impl Gallery {
    pub fn new(format: Format, has_colour: bool) -> Self {
        Self { format, has_colour, waiting: Vec::new(), squares: 0 }
    }

    pub fn add(&mut self, mut picture: Picture, text: &mut Vec<u8>) -> Result {
        if picture.notes.len() > MAX_NOTES {
            let more = picture.notes.split_off(MAX_NOTES).len();
            picture.notes.push(format!("and {more} more"));
        }
        if self.format == Format::Svg {
            self.squares += u64::from(picture.rows * picture.columns);
            check_drawing_size(self.squares)?;
        } else if !picture.moves.is_empty() {
            return picture.stills().try_for_each(|still| self.add(still, text));
        } else if !terminal::fits(&self.waiting, &picture) {
            terminal::write_row(&std::mem::take(&mut self.waiting), self.has_colour, text)?;
        }
        self.waiting.push(picture);
        Ok(())
    }

    pub fn finish(&mut self, text: &mut Vec<u8>) -> Result {
        // The last picture always waits, so there has been none.
        if self.waiting.is_empty() {
            self.waiting.push(Picture::message("no results".into()));
        }
        match self.format {
            Format::Svg => Ok(svg::write(&self.waiting, text)?),
            _ => Ok(terminal::write_row(&self.waiting, self.has_colour, text)?),
        }
    }
}
