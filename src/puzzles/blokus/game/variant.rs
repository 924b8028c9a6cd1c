//! The board and the colours of a game, and the numbers of its placements.

use std::sync::LazyLock;

use super::{Error, MAX_COLOURS, MAX_SIDE};
use crate::puzzles::{
    Square,
    blokus::{
        Placement,
        pieces::{ORIENTATIONS, orientation_of},
    },
};

/// A piece in one orientation at one place, for any colour. Moves sort in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Move(pub(super) u32);

impl Move {
    /// The origin is the top left of the piece's frame.
    #[inline(always)]
    pub(super) fn new(orientation: usize, origin: Square) -> Self {
        Self((orientation as u32) << 16 | origin.row << 8 | origin.column)
    }

    #[inline(always)]
    pub(super) fn orientation(self) -> usize {
        self.0 as usize >> 16
    }

    #[inline(always)]
    pub(super) fn origin(self) -> Square {
        Square::new(self.0 >> 8 & 0xFF, self.0 & 0xFF)
    }

    /// The piece and its cells.
    #[inline]
    pub fn placement(self) -> Placement {
        Placement { origin: self.origin(), ..ORIENTATIONS[self.orientation()] }
    }
}

/// The side of the board, and a start cell for each colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variant {
    side: u32,
    colours: usize,
    starts: [Square; MAX_COLOURS],
}

/// How the placements on a board of one side are numbered.
struct Numbering {
    /// For each orientation, the number of its first placement, and how many fit side by side.
    orientations: Vec<(u32, u32)>,
    placements: u32,
}

static NUMBERINGS: LazyLock<Vec<Numbering>> = LazyLock::new(|| (0..=MAX_SIDE).map(Numbering::new).collect());

impl Numbering {
    fn new(side: u32) -> Self {
        let mut placements = 0;
        let number = |shape: &Placement| {
            let room = |of: fn(Square) -> u32| side.saturating_sub(shape.cells().map(of).fold(0, u32::max));
            let across = room(|cell| cell.column);
            let first = placements;
            placements += across * room(|cell| cell.row);
            (first, across)
        };
        Self { orientations: ORIENTATIONS.iter().map(number).collect(), placements }
    }
}

impl Variant {
    /// Blue, yellow, red and green on 20×20.
    pub const CLASSIC: Self = Self::with_corners(20);
    /// Two colours on 14×14.
    pub const DUO: Self = {
        let unused = Square::new(0, 0);
        Self { side: 14, colours: 2, starts: [Square::new(4, 4), Square::new(9, 9), unused, unused] }
    };

    /// Four colours, which start in the corners, clockwise from the top left.
    pub(in crate::puzzles::blokus) const fn with_corners(side: u32) -> Self {
        let last = side - 1;
        let starts = [Square::new(0, 0), Square::new(0, last), Square::new(last, last), Square::new(last, 0)];
        Self { side, colours: 4, starts }
    }

    /// A board of any side, with a colour for each start cell.
    pub fn new(side: u32, start_cells: &[Square]) -> Result<Self, Error> {
        if !(1..=MAX_SIDE).contains(&side) {
            return Err(Error::Side(side));
        }
        let colours = start_cells.len();
        if !(1..=MAX_COLOURS).contains(&colours) {
            return Err(Error::Colours(colours));
        }
        if let Some(&square) = start_cells.iter().find(|square| !square.is_within(side, side)) {
            return Err(Error::StartOffBoard { square, side });
        }
        let mut starts = [Square::new(0, 0); MAX_COLOURS];
        starts[..colours].copy_from_slice(start_cells);
        Ok(Self { side, colours, starts })
    }

    /// The side of the board.
    pub fn side(&self) -> u32 {
        self.side
    }

    /// The number of colours.
    pub fn colours(&self) -> usize {
        self.colours
    }

    /// The cell that each colour's first piece must cover.
    pub fn start_cells(&self) -> &[Square] {
        &self.starts[..self.colours]
    }

    /// A colour's name in records: `B` and `W` in a game of two, and otherwise `1` to `4`.
    pub fn colour_name(&self, colour: usize) -> &'static str {
        if self.colours == 2 { ["B", "W"][colour] } else { ["1", "2", "3", "4"][colour] }
    }

    pub(crate) fn check_colour(&self, colour: usize) -> Result<usize, Error> {
        if colour < self.colours { Ok(colour) } else { Err(Error::NoSuchColour { colour, colours: self.colours }) }
    }

    /// The number of placements on the empty board.
    pub fn placements(&self) -> u32 {
        NUMBERINGS[self.side as usize].placements
    }

    /// The fixed number of a move on this board: by piece, then by orientation, then by row and by column.
    pub fn number(&self, of: Move) -> u32 {
        let (first, across) = NUMBERINGS[self.side as usize].orientations[of.orientation()];
        first + of.origin().row * across + of.origin().column
    }

    /// The move with this number.
    pub fn numbered(&self, number: u32) -> Result<Move, Error> {
        let &Numbering { ref orientations, placements } = &NUMBERINGS[self.side as usize];
        if number >= placements {
            return Err(Error::NoSuchNumber { number, placements });
        }
        let orientation = orientations.partition_point(|&(first, _)| first <= number) - 1;
        let (first, across) = orientations[orientation];
        Ok(Move::new(orientation, Square::new((number - first) / across, (number - first) % across)))
    }

    /// The move that covers just these cells, if they are a piece on this board.
    pub fn covering(&self, cells: &[Square]) -> Option<Move> {
        let (orientation, origin) = orientation_of(cells)?;
        cells.iter().all(|cell| cell.is_within(self.side, self.side)).then(|| Move::new(orientation.into(), origin))
    }
}
