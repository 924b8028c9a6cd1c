//! Boards as pictures, and the gallery that lays them out for the terminal or as SVG.

use super::{Format, svg, terminal};
use crate::{
    Square,
    cli::error::{Result, refused},
};

/// More than a viewer would open.
const MAX_SQUARES: u64 = 1 << 18;
/// Notes past these are counted, not shown.
pub const MAX_NOTES: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Paint {
    Piece,
    /// What has just moved or been placed.
    Fresh,
    /// What only stands in the way.
    Other,
    /// An empty square of note.
    Faint,
    Attacked,
    Fault,
    Big,
    Horizontal,
    Single,
}

pub(super) type Rgb = (u8, u8, u8);

pub(super) const INK: Rgb = (32, 33, 36);
const WHITE: Rgb = (255, 255, 255);
pub(super) const SQUARES: [Rgb; 2] = [(244, 241, 234), (226, 220, 206)];

impl Paint {
    /// The fill, and the ink on it.
    pub(super) fn colours(self) -> (Rgb, Rgb) {
        match self {
            Self::Piece => ((43, 98, 168), WHITE),
            Self::Fresh => ((240, 180, 41), INK),
            Self::Other => ((110, 116, 124), WHITE),
            Self::Faint => ((200, 216, 236), INK),
            Self::Attacked => ((244, 190, 180), (150, 40, 30)),
            Self::Fault | Self::Big => ((196, 54, 44), WHITE),
            Self::Horizontal => ((38, 128, 96), WHITE),
            Self::Single => ((122, 92, 168), WHITE),
        }
    }
}

/// A rectangle of squares in one paint.
pub struct Tile {
    pub corner: Square,
    pub rows: u32,
    pub columns: u32,
    pub paint: Paint,
    pub label: String,
}

/// A board with a caption.
#[derive(Default)]
pub struct Picture {
    pub(super) rows: u32,
    pub(super) columns: u32,
    pub caption: String,
    /// Lines under the board.
    pub notes: Vec<String>,
    /// Later ones cover earlier ones.
    pub tiles: Vec<Tile>,
    /// Whether it only says that there is no result. A terminal then shows just the caption.
    pub is_placeholder: bool,
}

impl Picture {
    pub fn new(rows: u32, columns: u32, caption: String) -> Self {
        Self { rows, columns, caption, ..Self::default() }
    }

    pub fn put(&mut self, corner: Square, paint: Paint, label: char) {
        self.tiles.push(Tile { corner, rows: 1, columns: 1, paint, label: label.into() });
    }
}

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
        } else if !terminal::fits(&self.waiting, &picture) {
            self.write_waiting(text)?;
        }
        self.waiting.push(picture);
        Ok(())
    }

    pub fn write_waiting(&mut self, text: &mut Vec<u8>) -> Result {
        let pictures = std::mem::take(&mut self.waiting);
        match self.format {
            Format::Svg => Ok(svg::write(&pictures, text)?),
            _ => Ok(terminal::write_row(&pictures, self.has_colour, text)?),
        }
    }
}
