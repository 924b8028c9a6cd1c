//! Which shape each label of a grid stands for.

use std::{fmt, str::FromStr};

use super::{Error, Shape};
use crate::puzzles::grid::excerpt;

/// The shape that each label of a grid stands for, written `1=2x2,2=1x2,3=2x1,4=1x1` with rows before
/// columns. Several labels may stand for one shape.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shapes(pub(super) Vec<(String, Shape)>);

impl Shapes {
    /// The shape that `label` stands for.
    pub fn get(&self, label: &str) -> Option<Shape> {
        self.0.iter().find(|(known, _)| known == label).map(|&(_, shape)| shape)
    }
}

impl FromStr for Shapes {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = |entry: &str| {
            let (label, size) = entry.rsplit_once('=')?;
            let (rows, columns) = size.split_once(['x', 'X', '×'])?;
            let shape = Shape::of_size(rows.trim().parse().ok()?, columns.trim().parse().ok()?)?;
            (!label.trim().is_empty()).then(|| (label.trim().to_owned(), shape))
        };
        let mut shapes = Self(Vec::new());
        for entry in entries(text) {
            let (label, shape) = parse(entry).ok_or_else(|| Error::MalformedShape(excerpt(entry)))?;
            if shapes.get(&label).is_some() {
                return Err(Error::RepeatedShapeLabel(excerpt(&label)));
            }
            shapes.0.push((label, shape));
        }
        Ok(shapes)
    }
}

/// Splits at commas, except for one that starts an entry: a comma can be a label too.
fn entries(text: &str) -> impl Iterator<Item = &str> {
    let mut has_label = false;
    text.split(move |character: char| {
        let is_separator = has_label && character == ',';
        has_label = !is_separator && (has_label || !character.is_whitespace());
        is_separator
    })
}

impl fmt::Display for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (label, shape)) in self.0.iter().enumerate() {
            let separator = if index == 0 { "" } else { "," };
            write!(f, "{separator}{label}={}x{}", shape.height(), shape.width())?;
        }
        Ok(())
    }
}
