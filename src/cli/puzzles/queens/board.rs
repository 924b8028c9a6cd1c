//! The board that a command is given: reading it, sending it and drawing it.

use std::path::PathBuf;

use clap::Args;

use crate::{
    ReadError, Square, api,
    cli::{
        error::Result,
        input::{self, Input},
        print::{Colour, Paint, Picture, Style},
    },
    queens::{Regions, Setup},
};

#[derive(Args)]
pub struct Source {
    /// The side of an empty board
    #[arg(required_unless_present = "input", conflicts_with = "input")]
    n: Option<u32>,
    /// Read a grid (Q or 1 placed, # forbidden, . _ - or 0 free), a line of columns like "1 ? ? 2", or a file of CSPLib; - is standard input
    #[arg(long, short, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Play LinkedIn's Queens: the input is a grid of region labels, and after a blank line perhaps a grid of Q and #
    #[arg(long, conflicts_with = "n")]
    regions: bool,
}

impl Source {
    /// `read` is the reader of a board without regions.
    pub fn read(&self, read: fn(Input) -> std::result::Result<Setup, ReadError>) -> Result<Board> {
        Ok(match &self.input {
            Some(path) if self.regions => {
                let (regions, setup) = input::board(path, Setup::read_with_regions)?;
                Board { setup, regions: Some(regions) }
            }
            Some(path) => Board { setup: input::board(path, read)?, regions: None },
            None => Board { setup: Setup { n: self.n.unwrap_or(0), ..Setup::default() }, regions: None },
        })
    }
}

pub struct Board {
    setup: Setup,
    regions: Option<Regions>,
}

impl Board {
    pub fn n(&self) -> u32 {
        self.setup.n
    }

    /// The board in the fields that every request has.
    pub fn request(&self) -> api::FindSolutionsRequest {
        let squares = |squares: &[Square]| squares.iter().map(|&square| square.into()).collect();
        api::FindSolutionsRequest {
            // Without a side, a worker from before regions refuses them. With one, it would ignore them.
            n: if self.regions.is_some() { 0 } else { self.setup.n },
            placed: squares(&self.setup.placed),
            forbidden: squares(&self.setup.forbidden),
            regions: self.regions.as_ref().map(Regions::to_string).unwrap_or_default(),
            ..Default::default()
        }
    }

    /// The board with a queen in each of these columns, from the top row down. With none, it is the board as given.
    pub fn picture(&self, columns: impl Iterator<Item = u32>, caption: String) -> Picture {
        let Setup { n, placed, forbidden } = &self.setup;
        let mut queens: Vec<_> = (0..).zip(columns).map(|(row, column)| Square::new(row, column)).collect();
        if queens.is_empty() {
            queens.clone_from(placed);
        }
        let style = if self.regions.is_some() { Style::Ruled } else { Style::Chequered };
        let mut picture = Picture::new(style, *n, *n, caption);
        match &self.regions {
            Some(regions) => put_regions(&mut picture, regions, &queens, forbidden),
            None => picture.put(forbidden.iter().copied(), Paint::Tint(Colour::GREY), '#'),
        }
        picture.put(queens, Paint::Figure, '♛');
        placed.iter().for_each(|&square| picture.put([square], Paint::Frame, ""));
        picture
    }
}

/// Every square has its region's colour, and shows its label unless it has something else to show.
fn put_regions(picture: &mut Picture, regions: &Regions, queens: &[Square], forbidden: &[Square]) {
    let n = regions.side();
    let cell = |square: &Square| (square.row * n + square.column) as usize;
    let mut marks = vec![None; (n * n) as usize];
    forbidden.iter().for_each(|square| marks[cell(square)] = Some("#"));
    queens.iter().filter(|square| square.is_within(n, n)).for_each(|square| marks[cell(square)] = Some(""));
    for square in (0..n * n).map(|cell| Square::new(cell / n, cell % n)) {
        let region = regions.of(square);
        picture.put([square], Paint::Tint(Colour::nth(region)), marks[cell(&square)].unwrap_or(regions.label(region)));
    }
}
