//! A case with the caller's labels, and moves in those labels.

use std::borrow::Cow;

use super::{
    Block, CommonCode, Error, Path, Shape,
    board::{ALL, Board, cell, first_number},
    path::Displacement,
};
use crate::puzzles::{Square, grid::excerpt};

/// The longest label or id of a block, in bytes of UTF-8.
pub const MAX_LABEL_BYTES: usize = 64;

/// The labels of a case that has none of its own. No case has more blocks.
pub(super) const LETTERS: &str = "ABCDEFGHIJKLMNO";

/// A case together with the labels that its author gave to the blocks.
///
/// ```
/// use puzzled::klotski::{Error, GridNotation, Layout};
///
/// let layout = Layout::read("[[2,1,1,3],[2,1,1,3],[4,5,5,6],[4,7,8,6],[9,0,0,10]]")?;
/// assert_eq!(layout.case().to_string(), "1A9BF0C00");
/// assert_eq!(layout.blocks().last().unwrap().1, "10");
///
/// // `44` may be one domino or two singles, so the caller has to say.
/// let text = "3110/3110/0440/0220/0000";
/// assert!(matches!(Layout::read(text), Err(Error::AmbiguousGrid(_))));
/// let shapes = GridNotation::Shapes("1=2x2,2=1x2,3=2x1,4=1x1".parse()?);
/// assert_eq!(Layout::read_as(text, &shapes)?.case().grid(), "BAA./BAA./.CD./.EE./....");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    case: CommonCode,
    /// The labels back to back, in the order of [`CommonCode::blocks`]. A batch makes a layout for every item.
    text: Cow<'static, str>,
    /// Where each label starts in `text`, and where the last one ends.
    edges: [u16; LETTERS.len() + 1],
}

/// A move as the author of a [`Layout`] would make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LabelledMove<'a> {
    /// The block's label. If blocks share it, the start of the path tells them apart.
    pub label: &'a str,
    /// The block's shape.
    pub shape: Shape,
    /// The way of its top-left cell.
    pub path: Path,
}

impl Layout {
    /// `label` gives the label of the block whose top-left corner is on a cell.
    pub(super) fn new<'a>(case: CommonCode, label: impl Fn(usize) -> &'a str) -> Result<Self, Error> {
        let mut text = String::with_capacity(LETTERS.len());
        let mut edges = [0; _];
        for (corner, edge) in case.board().block_cells().zip(&mut edges[1..]) {
            text.push_str(check_label(label(corner as usize))?);
            *edge = text.len() as u16;
        }
        Ok(Self { case, text: text.into(), edges })
    }

    /// A case from its blocks, in any order, each with an id to be its label. Blocks may share an id. One whose
    /// id is empty is labelled with its index in the list, from 0.
    ///
    /// ```
    /// use puzzled::Square;
    /// use puzzled::klotski::{Block, Layout, Shape};
    ///
    /// let pawn = Block { shape: Shape::Single, corner: Square::new(4, 1) };
    /// let king = Block { shape: Shape::Big, corner: Square::new(2, 1) };
    /// let layout = Layout::from_blocks([(pawn, "pawn"), (king, "king")])?;
    /// assert_eq!(layout.case().grid(), "..../..../.AA./.AA./.B..");
    /// # Ok::<(), puzzled::klotski::Error>(())
    /// ```
    pub fn from_blocks<'a>(blocks: impl IntoIterator<Item = (Block, &'a str)>) -> Result<Self, Error> {
        let mut board = Board::default();
        let mut labels = [const { Cow::Borrowed("") }; 20];
        for (index, (Block { shape, corner }, id)) in blocks.into_iter().enumerate() {
            let blame = |cause| Error::Block { index, cause: Box::new(cause) };
            let number = cell_number(shape, corner).map_err(blame)?;
            board = board.with(shape, number).map_err(|_| blame(Error::Overlap { shape, corner }))?;
            check_label(id).map_err(blame)?;
            labels[number as usize] = if id.is_empty() { index.to_string().into() } else { id.into() };
        }
        Self::new(board.checked()?.code(), |corner| &labels[corner])
    }

    /// The case, which does not tell blocks of one shape apart.
    pub fn case(&self) -> CommonCode {
        self.case
    }

    /// The 2×2, then the other blocks in reading order, each with its label. In a grid that is the label of its
    /// top-left cell, so blocks share a label if they do there.
    pub fn blocks(&self) -> impl Iterator<Item = (Block, &str)> {
        self.case.blocks().enumerate().map(|(index, block)| (block, self.label(index)))
    }

    fn label(&self, index: usize) -> &str {
        &self.text[self.edges[index].into()..self.edges[index + 1].into()]
    }
}

/// Labels the blocks as [`CommonCode::grid`] does.
impl From<CommonCode> for Layout {
    fn from(case: CommonCode) -> Self {
        let counts = case.counts();
        let blocks = usize::from(1 + counts.horizontal + counts.vertical + counts.single);
        let edges = std::array::from_fn(|index| if index <= blocks { index as u16 } else { 0 });
        Self { case, text: LETTERS[..blocks].into(), edges }
    }
}

fn check_label(label: &str) -> Result<&str, Error> {
    if label.len() > MAX_LABEL_BYTES {
        return Err(Error::LongLabel { start: excerpt(label), bytes: label.len() });
    }
    Ok(label)
}

/// The cell of a block's corner, if all of the block is on the board.
fn cell_number(shape: Shape, corner: Square) -> Result<u32, Error> {
    let number = corner.is_within(5, 4).then(|| 4 * corner.row + corner.column);
    number.filter(|&number| shape.fits(ALL) & cell(number) != 0).ok_or(Error::OffBoard { shape, corner })
}

/// Follows a layout's blocks as they move.
#[derive(Clone)]
pub(super) struct Tracker<'a> {
    layout: &'a Layout,
    board: Board,
    /// For each cell that is a block's top-left corner, the index of its label.
    labels: [u8; 20],
}

impl<'a> Tracker<'a> {
    /// Panics if the layout is not of the start.
    pub fn new(layout: &'a Layout, (start, board): (CommonCode, Board)) -> Self {
        assert_eq!(layout.case, start, "the layout is not that of the start");
        let mut labels = [0; 20];
        board.block_cells().zip(0..).for_each(|(corner, index)| labels[corner as usize] = index);
        Self { layout, board, labels }
    }

    /// Makes the move that leads to a neighbouring board.
    pub fn advance(&mut self, next: Board) -> LabelledMove<'a> {
        let moved = Displacement::between(self.board, next);
        let path = moved.path(self.board);
        let index = self.labels[first_number(moved.source) as usize];
        self.labels[first_number(moved.target) as usize] = index;
        self.board = next;
        LabelledMove { label: self.layout.label(index.into()), shape: moved.shape, path }
    }
}
