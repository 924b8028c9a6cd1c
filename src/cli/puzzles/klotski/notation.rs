//! Tells which notation a case is written in.

use std::path::PathBuf;

use clap::Args;

use super::block_list;
use crate::{
    api::{self, Case, case::Notation},
    cli::{
        error::{Result, refused},
        input,
    },
    klotski::{Block, CommonCode, Error, GridNotation, Layout, Shapes},
};

/// This is several times the longest code, and short enough that a request with many is small.
const MAX_CODE_BYTES: usize = 256;

/// A case as the user wrote it.
pub struct WrittenCase {
    /// It is always a code, without labels.
    pub case: Case,
    /// The user's labels, if it is a grid or a list of blocks.
    pub layout: Option<Layout>,
}

impl WrittenCase {
    /// The case for a request whose answer names blocks.
    pub fn with_labels(&self) -> Case {
        let Some(layout) = &self.layout else { return self.case.clone() };
        let block = |(Block { shape, corner }, label): (_, &str)| api::CaseBlock {
            id: label.into(),
            shape: api::BlockShape::from(shape).into(),
            position: Some(corner.into()),
        };
        Case { notation: Some(Notation::BlockList(api::BlockList { blocks: layout.blocks().map(block).collect() })) }
    }
}

impl From<Layout> for WrittenCase {
    fn from(layout: Layout) -> Self {
        Self { case: Case { notation: Some(Notation::CommonCode(layout.case().to_string())) }, layout: Some(layout) }
    }
}

#[derive(Args)]
pub struct CaseReader {
    /// Read grids with one label for each shape, like 1=2x2,2=1x2,3=2x1,4=1x1 (rows x columns)
    #[arg(long, value_name = "LABEL=SHAPE,...")]
    shapes: Option<Shapes>,
}

impl CaseReader {
    pub fn parse(&self, text: &str) -> Result<WrittenCase> {
        let notation = match text.split_once(':') {
            None => match detect_notation(text.trim())? {
                // Spaces at the ends of a grid may be its empty cells.
                Notation::Grid(_) => return read_grid(text, self.shapes.clone().map(GridNotation::Shapes)),
                notation => notation,
            },
            // The colon is that of a JSON object's first field.
            Some((start, _)) if start.contains('{') => return Ok(block_list::read(text)?.into()),
            Some((prefix, rest)) => match prefix.trim().to_lowercase().as_str() {
                "grid" => return read_grid(rest, Some(GridNotation::LabelPerBlock)),
                "code" => Notation::CommonCode(rest.trim().into()),
                "short" => Notation::ShortCode(rest.trim().into()),
                "raw" => Notation::RawCode(rest.trim().into()),
                "info" => Notation::Info(rest.trim().into()),
                prefix => {
                    let known = "code:, short:, raw:, grid: and info:";
                    return Err(refused(format_args!("{prefix:.20}: is not one of the prefixes {known}")));
                }
            },
        };
        if text.trim().len() > MAX_CODE_BYTES {
            return Err(refused("the text is too long to be a case"));
        }
        Ok(WrittenCase { case: Case { notation: Some(notation) }, layout: None })
    }
}

/// Grids are read here, because the API's have only one notation.
fn read_grid(text: &str, notation: Option<GridNotation>) -> Result<WrittenCase> {
    let layout = notation.map_or_else(|| Layout::read(text), |notation| Layout::read_as(text, &notation));
    let layout = layout.map_err(|error| match &error {
        Error::AmbiguousGrid(readings) => {
            let choice = |notation: &GridNotation, case: CommonCode| match notation {
                GridNotation::LabelPerBlock => "the prefix grid:".into(),
                GridNotation::Shapes(shapes) => format!("--shapes {shapes}"),
                _ => format!("code:{case}"),
            };
            let choices: Vec<_> = readings.iter().map(|reading| choice(&reading.notation, reading.case)).collect();
            refused(format_args!("{error}; choose with {}", choices.join(", or ")))
        }
        _ => refused(error).at("grid"),
    })?;
    // In a grid, such a character is more likely damage than a label.
    if let Some((_, label)) = layout.blocks().find(|(_, label)| label.contains(char::is_control)) {
        return Err(refused(format_args!("grid: the control character {label:?} cannot be a label")));
    }
    Ok(layout.into())
}

/// A case given as an argument, or as the whole of a file, where it may take several lines.
#[derive(Args)]
pub struct OneCase {
    /// A grid like BAAC/BAAC/DEEF/DGHF/I..J, a code like 1A9BF0C00, or any other notation of `puzzled klotski --help`
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    case: Option<String>,
    /// Read the case from a file; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    #[command(flatten)]
    pub reader: CaseReader,
}

impl OneCase {
    pub fn read(&self) -> Result<WrittenCase> {
        match &self.input {
            Some(path) => self.reader.parse(&input::text(path)?).map_err(|error| error.at(input::name(path))),
            None => self.reader.parse(self.case.as_deref().unwrap_or_default()),
        }
    }
}

/// Tells the notation of a case that has no prefix by its length and its characters.
fn detect_notation(text: &str) -> Result<Notation> {
    let is_drawn = text.contains(['/', '_', '.', '@', '[', ',']) || text.contains(char::is_whitespace);
    Ok(match text.chars().count() {
        0 => return Err(refused("no case is given")),
        20 => Notation::Grid(text.into()),
        _ if is_drawn && text.len() > 16 => Notation::Grid(text.into()),
        _ if text.contains('-') => Notation::Info(text.into()),
        _ if is_drawn => Notation::Grid(text.into()),
        _ if text.to_lowercase().starts_with("0x") => Notation::RawCode(text.into()),
        5 => five_characters(text)?,
        1..10 => Notation::CommonCode(text.into()),
        10..=16 => Notation::RawCode(text.into()),
        _ => Notation::Grid(text.into()),
    })
}

fn five_characters(text: &str) -> Result<Notation> {
    match (text.parse::<CommonCode>(), CommonCode::from_short(text)) {
        (Ok(_), Err(_)) => Ok(Notation::CommonCode(text.into())),
        (Err(_), Ok(_)) => Ok(Notation::ShortCode(text.into())),
        (Ok(common), Ok(short)) => Err(refused(format_args!(
            "{text} is ambiguous: write code:{text} for the common code {common}, or short:{text} for the short code of {short}"
        ))),
        (Err(common), Err(short)) => {
            Err(refused(format_args!("{text} is no common code ({common}) and no short code ({short})")))
        }
    }
}
