//! `puzzled klotski`.

mod cases;
mod describe;
mod explore;
mod groups;
mod notation;
mod solve;

use clap::{Subcommand, ValueEnum};

use super::{
    Session,
    failure::{Failure, Outcome},
    picture::{Paint, Picture, Tile},
};
use crate::{
    api,
    klotski::{Block, CommonCode, Shape},
};

/// Klotski cases: list, identify, solve and explore
///
/// A CASE is a grid (BAAC/BAAC/DEEF/DGHF/I..J), a common code (1A9BF0C00), a short code (4WVE1), a raw
/// code (0x603EDF5CAFFF5E2) or case info (169-0u-7472). A prefix says which: code:, short:, raw:, grid:
/// or info:.
#[derive(Subcommand)]
pub(super) enum Klotski {
    Cases(cases::Cases),
    Describe(describe::Describe),
    Solve(solve::Solve),
    Explore(explore::Explore),
    /// Describe the 203 types
    #[command(after_help = "Example:\n  puzzled klotski types --format csv")]
    Types,
    Groups(groups::Groups),
}

impl Klotski {
    pub async fn run(self, session: &Session) -> Outcome {
        match self {
            Self::Cases(cases) => cases.run(session).await,
            Self::Describe(describe) => describe.run(session).await,
            Self::Solve(solve) => solve.run(session).await,
            Self::Explore(explore) => explore.run(session).await,
            Self::Types => groups::types(session).await,
            Self::Groups(groups) => groups.run(session).await,
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Metric {
    /// One block slid along any path
    Moves = api::Metric::Moves as isize,
    /// One block slid in a straight line
    Slides = api::Metric::Slides as isize,
    /// One block slid one cell
    Steps = api::Metric::Steps as isize,
}

impl Metric {
    fn name(self) -> String {
        super::last_word(api::Metric::try_from(self as i32).unwrap_or_default().as_str_name()).to_lowercase()
    }
}

/// A worker sent something that is no case.
fn garbled(error: crate::klotski::Error) -> Failure {
    Failure::Failed(format!("the worker's answer is garbled: {error}"))
}

fn unpack(code: &[u8; 8]) -> Outcome<CommonCode> {
    CommonCode::new(u64::from_le_bytes(*code)).map_err(garbled)
}

/// Blocks are labelled from A, in the order given.
fn picture(blocks: impl IntoIterator<Item = Block>, caption: String) -> Picture {
    let mut picture = Picture::new(5, 4, caption);
    picture.tiles.extend(blocks.into_iter().zip('A'..).map(|(Block { shape, corner }, glyph)| {
        let paint = match shape {
            Shape::Big => Paint::Big,
            Shape::Horizontal => Paint::Horizontal,
            Shape::Vertical => Paint::Piece,
            Shape::Single => Paint::Single,
        };
        Tile { corner, rows: shape.height(), columns: shape.width(), paint, glyph }
    }));
    picture
}
