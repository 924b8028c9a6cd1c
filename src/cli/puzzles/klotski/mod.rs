//! `puzzled klotski`.

mod block_list;
mod cases;
mod describe;
mod explore;
mod groups;
mod hint;
mod notation;
mod problem;
mod solve;

use clap::Subcommand;

use super::{
    block_moves::{Metric, Move, Row},
    without_prefix,
};
use crate::{
    Square, api,
    cli::{
        Session,
        error::{Result, garbled},
        print::{Colour, Paint, Picture, Style},
    },
    klotski::{Block, CommonCode, Layout, Shape},
};

/// Klotski, the sliding-block puzzle: list, identify, solve and explore its cases
///
/// A case is an arrangement of blocks on the 5×4 board. Write a CASE as a grid (BAAC/BAAC/DEEF/DGHF/I..J), a
/// common code (1A9BF0C00), a short code (4WVE1), a raw code (0x603EDF5CAFFF5E2) or case info (169-0u-7472).
/// Where it could be read in two ways, a prefix says which: code:, short:, raw:, grid: or info:.
///
/// A CASE may also be a list of blocks in JSON, each with an id of your own, its rows and columns, and its top-left
/// square: `[{"id": "king", "shape": [2, 2], "position": [0, 1]}, ...]`
#[derive(Subcommand)]
pub enum Klotski {
    Cases(cases::Cases),
    Describe(describe::Describe),
    Solve(solve::Solve),
    Hint(hint::Hint),
    Explore(explore::Explore),
    /// Describe the 203 types, each of which is one mix of blocks
    #[command(after_help = "Example:\n  puzzled klotski types --format csv")]
    Types,
    Groups(groups::Groups),
}

impl Klotski {
    pub async fn run(self, session: &Session) -> Result {
        match self {
            Self::Cases(cases) => cases.run(session).await,
            Self::Describe(describe) => describe.run(session).await,
            Self::Solve(solve) => solve.run(session).await,
            Self::Hint(hint) => hint.run(session).await,
            Self::Explore(explore) => explore.run(session).await,
            Self::Types => groups::types(session).await,
            Self::Groups(groups) => groups.run(session).await,
        }
    }
}

fn moves(answers: &[api::BlockMove]) -> Result<Vec<Move>> {
    let read = |answer: &api::BlockMove| {
        let shape = without_prefix(answer.shape().as_str_name()).to_lowercase();
        Move::new(&answer.label, Some(shape), answer.path.iter().copied().map(problem::square))
    };
    answers.iter().map(read).collect()
}

/// Draws a case from its packed common code.
fn draw_packed(code: &[u8], caption: String) -> Result<Picture> {
    let code = u64::from_le_bytes(code.try_into().map_err(garbled)?);
    Ok(picture(&CommonCode::new(code).map_err(garbled)?.into(), caption))
}

fn picture(layout: &Layout, caption: String) -> Picture {
    let mut picture = Picture::new(Style::Tray, 5, 4, caption);
    for (block, label) in layout.blocks() {
        let colour = match block.shape {
            Shape::Big => Colour::RED,
            Shape::Horizontal => Colour::GREEN,
            Shape::Vertical => Colour::BLUE,
            Shape::Single => Colour::AMBER,
        };
        picture.put(squares(block), Paint::Block(colour), label);
    }
    picture
}

/// The squares that a block covers.
fn squares(Block { shape, corner }: Block) -> impl Iterator<Item = Square> {
    let row = move |row| (corner.column..corner.column + shape.width()).map(move |column| Square::new(row, column));
    (corner.row..corner.row + shape.height()).flat_map(row)
}
