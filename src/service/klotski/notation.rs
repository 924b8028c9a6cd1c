//! Reads a `Case` in any notation.

use std::fmt::Display;

use super::tables;
use crate::{
    api::{self, case::Notation},
    klotski::{self, Block, CaseInfo, CommonCode, GridNotation, Layout, Shape, TableKey},
    service::{Context, Error, error::InField},
};

pub(super) async fn case(
    context: &Context,
    case: Option<&api::Case>,
    field: impl Display,
) -> Result<CommonCode, Error> {
    Ok(layout(context, case, field).await?.case())
}

/// The case with the caller's labels, or with letters if it is a code.
pub(super) async fn layout(context: &Context, case: Option<&api::Case>, field: impl Display) -> Result<Layout, Error> {
    let missing =
        || Error::invalid(&field, "give the case as a grid, common_code, short_code, raw_code, info or block_list");
    let (code, notation) = match case.and_then(|case| case.notation.as_ref()).ok_or_else(missing)? {
        Notation::Grid(text) => {
            return Layout::read_as(text, &GridNotation::LabelPerBlock).in_field(format_args!("{field}.grid"));
        }
        Notation::BlockList(list) => return block_list(&list.blocks, format_args!("{field}.block_list.blocks")),
        Notation::CommonCode(text) => (text.trim().parse(), "common_code"),
        Notation::ShortCode(text) => (CommonCode::from_short(text.trim()), "short_code"),
        Notation::RawCode(text) => (CommonCode::from_raw_hex(text.trim()), "raw_code"),
        Notation::Info(text) => match text.trim().parse::<CaseInfo>() {
            Ok(info) => (tables(context, [TableKey::Members(info.group.type_id().family())]).await?.code(info), "info"),
            Err(error) => (Err(error), "info"),
        },
    };
    code.map(Layout::from).in_field(format_args!("{field}.{notation}"))
}

fn block_list(blocks: &[api::CaseBlock], field: impl Display) -> Result<Layout, Error> {
    // Even singles overlap if there are more of them than cells, so the rest of a long list need not be read.
    let mut labelled = Vec::with_capacity(blocks.len().min(21));
    for (index, block) in blocks.iter().enumerate().take(21) {
        let invalid = |part, reason| Error::invalid(format_args!("{field}[{index}].{part}"), reason);
        let shape = block.shape().try_into().map_err(|reason| invalid("shape", reason))?;
        let corner = block.position.as_ref().ok_or_else(|| invalid("position", "give the block's top-left square"))?;
        labelled.push((Block { shape, corner: corner.into() }, block.id.as_str()));
    }
    Layout::from_blocks(labelled).map_err(|error| match error {
        klotski::Error::Block { index, cause } => {
            let part = if let klotski::Error::LongLabel { .. } = *cause { "id" } else { "position" };
            Error::invalid(format_args!("{field}[{index}].{part}"), cause)
        }
        error => Error::invalid(field, error),
    })
}

impl TryFrom<api::BlockShape> for Shape {
    type Error = &'static str;

    fn try_from(shape: api::BlockShape) -> Result<Self, Self::Error> {
        match shape {
            api::BlockShape::Horizontal => Ok(Self::Horizontal),
            api::BlockShape::Vertical => Ok(Self::Vertical),
            api::BlockShape::Single => Ok(Self::Single),
            api::BlockShape::Big => Ok(Self::Big),
            api::BlockShape::Unspecified => Err("must be horizontal, vertical, single or big"),
        }
    }
}

impl From<Shape> for api::BlockShape {
    fn from(shape: Shape) -> Self {
        match shape {
            Shape::Horizontal => Self::Horizontal,
            Shape::Vertical => Self::Vertical,
            Shape::Single => Self::Single,
            Shape::Big => Self::Big,
        }
    }
}
