//! The moves of a board.

use super::board::{Board, Cells, Shape, around, down, each, flood, left, right, up};

/// What a solution's length counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Metric {
    /// One block slid along any path.
    #[default]
    Moves,
    /// One block slid in a straight line.
    Slides,
    /// One block slid one cell.
    Steps,
}

impl Metric {
    /// Every metric.
    pub const ALL: [Self; 3] = [Self::Moves, Self::Slides, Self::Steps];

    /// The other corners that one move of this metric takes a block to, given those at which it fits.
    #[inline(always)]
    fn targets(self, corner: Cells, fits: Cells) -> Cells {
        let reached = match self {
            Self::Moves => flood(corner, fits, around),
            Self::Slides => {
                flood(corner, fits, |at| left(at) | right(at)) | flood(corner, fits, |at| up(at) | down(at))
            }
            Self::Steps => around(corner) & fits,
        };
        reached & !corner
    }
}

/// The corners from which a block could take a step into empty cells.
#[inline(always)]
fn could_step(shape: Shape, empty: Cells) -> Cells {
    let side = if shape.height() == 2 { Shape::Vertical.fits(empty) } else { empty };
    let end = if shape.width() == 2 { Shape::Horizontal.fits(empty) } else { empty };
    let rightwards = if shape.width() == 2 { left(left(side)) } else { left(side) };
    right(side) | rightwards | down(end) | end << (4 * shape.height())
}

impl Board {
    /// Calls `found` with each board that is one move of the metric away.
    #[inline(always)]
    pub(super) fn neighbours(self, metric: Metric, mut found: impl FnMut(Self)) {
        let empty = self.empty();
        // Unrolled by hand, so that each shape's masks are constants.
        self.slide(Shape::Single, empty, metric, &mut found);
        self.slide(Shape::Vertical, empty, metric, &mut found);
        self.slide(Shape::Horizontal, empty, metric, &mut found);
        self.slide(Shape::Big, empty, metric, &mut found);
    }

    #[inline(always)]
    fn slide(self, shape: Shape, empty: Cells, metric: Metric, found: &mut impl FnMut(Self)) {
        for corner in each(self.corners(shape) & could_step(shape, empty)) {
            for target in each(metric.targets(corner, shape.fits(empty | shape.cover(corner)))) {
                found(self.toggle(shape, corner | target));
            }
        }
    }
}
