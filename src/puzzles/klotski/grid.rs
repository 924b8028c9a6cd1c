//! Cases drawn as 20 labelled cells, and the notations that say what the labels mean.

use std::fmt;

use super::{
    CommonCode, Error, Layout, Shapes,
    board::{Board, Cells, Shape, cell, down, first_number, right},
    layout::LETTERS,
};
use crate::puzzles::grid::{BLANK, Grid, Reader, excerpt};

/// What the labels of a grid stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum GridNotation {
    /// Each block has a label of its own: `BAAC/BAAC/DEEF/DGHF/I..J`.
    LabelPerBlock,
    /// Each label stands for any number of blocks of one shape: `3113/3113/3223/3443/4004`.
    Shapes(Shapes),
    /// `1` is the 2×2, `2` a single, `<>` a horizontal domino, and `^` over `v` a vertical one:
    /// `^11^/v11v/^<>^/v22v/2..2`.
    Arrows,
}

/// One of the ways to read an ambiguous grid.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    /// The notation that picks this reading, in [`Layout::read_as`].
    pub notation: GridNotation,
    /// The case that the grid then shows.
    pub case: CommonCode,
}

impl fmt::Display for Reading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} with ", self.case.grid())?;
        match &self.notation {
            GridNotation::LabelPerBlock => f.write_str("a label for each block"),
            GridNotation::Shapes(shapes) => write!(f, "the shapes {shapes}"),
            GridNotation::Arrows => f.write_str("arrows for the dominoes"),
        }
    }
}

impl Layout {
    /// Reads a grid, and works out its notation. White space can be a cell, so do not trim the text.
    ///
    /// Rows are separated by line ends, `/`, `_` or nothing. Cells stand side by side, or are separated by
    /// spaces or commas. The grid may be a JSON or Python list of rows, and may stand in a Markdown fence.
    /// An empty cell is `.`, `@` or `0`; in a grid with none of these it is a space, `-`, `-1` or `一`.
    /// A grid in which `0` or `@` could also be a block's label is refused.
    ///
    /// A grid that shows a case with a label for each block is read so, unless it is also drawn with arrows,
    /// or its labels are at most four digits that can stand for shapes. Any other grid may have arrows, a
    /// label for each shape, or one label for all singles and one for each other block. If that leaves several
    /// cases, the error is [`Error::AmbiguousGrid`].
    pub fn read(text: &str) -> Result<Self, Error> {
        let grid = read_cells(text)?;
        Self::from_cells(Labels::of(&grid).case(None, Labels::only_case)?, &grid)
    }

    /// Reads a grid as [`Layout::read`] does, but in the given notation.
    pub fn read_as(text: &str, notation: &GridNotation) -> Result<Self, Error> {
        let grid = read_cells(text)?;
        Self::from_cells(read_case(&grid, notation)?, &grid)
    }

    /// Each block takes the label of its top-left cell.
    fn from_cells(case: CommonCode, grid: &Grid) -> Result<Self, Error> {
        Self::new(case, |cell| grid.label(cell))
    }
}

impl CommonCode {
    /// Reads a grid in which each block has a label of its own. Upper and lower case are different labels.
    /// [`Layout::read`] says how a grid may be written, and reads the other notations too.
    pub fn from_grid(text: &str) -> Result<Self, Error> {
        read_case(&read_cells(text)?, &GridNotation::LabelPerBlock)
    }

    /// The grid, with `/` between rows. The 2×2 is `A`, and the other blocks follow in reading order.
    pub fn grid(self) -> String {
        with_slashes(&self.cells()).into_iter().map(char::from).collect()
    }

    /// The cells of the [grid](Self::grid) in ASCII, row by row.
    pub fn cells(self) -> [u8; 20] {
        self.paint(b'.', |letter, _| letter)
    }

    /// The [`Shape`] of the block on each cell as a number, row by row, or 0 for an empty cell.
    pub fn cell_shapes(self) -> [u8; 20] {
        self.paint(0, |_, shape| shape as u8)
    }

    /// Gives each block's cells a mark, chosen by its letter and its shape.
    fn paint(self, empty: u8, mark: impl Fn(u8, Shape) -> u8) -> [u8; 20] {
        let board = self.board();
        let mut cells = [empty; 20];
        for (first, letter) in board.block_cells().zip(LETTERS.bytes()) {
            let shape = board.shape_at(first);
            let right = shape.width() - 1;
            let down = 4 * (shape.height() - 1);
            // A smaller block's corners coincide, which is quicker than asking for its shape.
            for corner in [0, right, down, right + down] {
                cells[(first + corner) as usize] = mark(letter, shape);
            }
        }
        cells
    }
}

/// Puts `/` between the rows of a grid.
pub(crate) fn with_slashes(cells: &[u8; 20]) -> [u8; 24] {
    std::array::from_fn(|at| if at % 5 == 4 { b'/' } else { cells[at - at / 5] })
}

/// Five rows of four cells, or one row of 20.
fn read_cells(text: &str) -> Result<Grid, Error> {
    // The limit is well above 20, so that an error can say how many cells a wrong grid has.
    Reader { row_separator: Some('_'), columns: 4, max_cells: 1000 }.read(text, |grid| {
        match grid.row_lengths().enumerate().find(|&(_, cells)| cells != 4) {
            Some((row, cells)) if grid.row_lengths().len() > 1 => Err(Error::GridRow { row, cells }),
            _ if grid.cells() != 20 => Err(Error::GridSize(grid.cells())),
            _ => Ok(()),
        }
    })
}

fn read_case(grid: &Grid, notation: &GridNotation) -> Result<CommonCode, Error> {
    match notation {
        GridNotation::LabelPerBlock => Labels::of(grid).case(None, Labels::by_block),
        GridNotation::Shapes(shapes) => Labels::of(grid).case(Some(shapes), |labels| labels.by_shape(shapes)),
        GridNotation::Arrows => Labels::of(grid).case(None, Labels::by_arrows),
    }
}

/// What may stand for an empty cell. The later a mark comes, the more likely it is a block's label.
const EMPTY_MARKS: [&str; 7] = [".", BLANK, "-", "-1", "一", "@", "0"];

/// These marks may be mixed in one grid. The others mark empty cells only where these are absent.
fn is_usual_mark(label: &str) -> bool {
    matches!(label, "." | "@" | "0")
}

/// The labels of a grid, each with all the cells that bear it, in reading order.
struct Labels<'a>(Vec<(&'a str, Cells)>);

impl<'a> Labels<'a> {
    fn of(grid: &'a Grid) -> Self {
        let mut labels: Vec<(&str, Cells)> = Vec::with_capacity(20);
        for number in 0..20 {
            let label = grid.label(number as usize);
            // Most labels differ in their first byte, which is quicker to compare.
            let first = label.as_bytes()[0];
            match labels.iter_mut().find(|(known, _)| known.as_bytes()[0] == first && *known == label) {
                Some((_, cells)) => *cells |= cell(number),
                None => labels.push((label, cell(number))),
            }
        }
        Self(labels)
    }

    /// The case that `read` makes of the labels, once those of empty cells are taken out. A label to which
    /// `shapes` gives a shape is never an empty cell.
    fn case(
        mut self,
        shapes: Option<&Shapes>,
        read: impl Fn(&Self) -> Result<CommonCode, Error>,
    ) -> Result<CommonCode, Error> {
        let mut marks: Vec<(usize, &str)> = Vec::new();
        for &(label, cells) in self.0.iter().filter(|(label, _)| shapes.is_none_or(|all| all.get(label).is_none())) {
            let Some(doubt) = EMPTY_MARKS.iter().position(|&mark| mark == label) else { continue };
            // A case has two empty cells or more, so a lone `一` is a block, as among 一, 二, 三 and 四.
            if is_usual_mark(label) || label == BLANK || cells.count_ones() > 1 {
                marks.push((doubt, label));
            }
        }
        marks.sort_unstable();
        match marks[..] {
            [] => return Err(Error::GridFull),
            [(_, only)] => self.0.retain(|&(label, _)| label != only),
            [(_, surest), (_, next), ..] => {
                let usual: Vec<&str> = marks.iter().map(|&(_, mark)| mark).filter(|mark| is_usual_mark(mark)).collect();
                if usual.is_empty() || [surest, next].contains(&BLANK) {
                    return Err(Error::GridEmptyMarks(surest.into(), next.into()));
                }
                // Programs often number their blocks from 0.
                if let Some(&doubtful) = usual.iter().find(|&&mark| mark != surest) {
                    let blocks = Self(self.0.iter().copied().filter(|&(label, _)| label != surest).collect());
                    if matches!(read(&blocks), Ok(_) | Err(Error::AmbiguousGrid(_))) {
                        return Err(Error::GridMarkOrLabel { doubtful: doubtful.into(), empty: surest.into() });
                    }
                }
                self.0.retain(|(label, _)| !usual.contains(label));
            }
        }
        read(&self)
    }

    /// The case of the one notation that fits. See [`Layout::read`].
    fn only_case(&self) -> Result<CommonCode, Error> {
        let by_block = self.by_block();
        let mut readings = Vec::new();
        let mut consider = |notation, case: Result<CommonCode, Error>| {
            if let Ok(case) = case
                && readings.iter().all(|known: &Reading| known.case != case)
            {
                readings.push(Reading { notation, case });
            }
        };
        consider(GridNotation::LabelPerBlock, by_block.clone());

        let has_arrows = self.0.iter().any(|(label, _)| matches!(*label, "<" | ">" | "^"));
        let by_arrows = has_arrows.then(|| self.by_arrows());
        let has_digits = self.0.iter().all(|(label, _)| label.bytes().all(|byte| byte.is_ascii_digit()));
        if let Some(Ok(case)) = by_arrows {
            consider(GridNotation::Arrows, Ok(case));
        } else if by_block.is_err() || has_digits {
            let with_shared_singles = self.with_one_label_for_singles().filter(|_| by_block.is_err());
            for shapes in self.with_a_label_per_shape().chain(with_shared_singles) {
                let case = self.by_shape(&shapes);
                consider(GridNotation::Shapes(shapes), case);
            }
        }
        match &readings[..] {
            [] => by_arrows.unwrap_or(by_block),
            [only] => Ok(only.case),
            _ => Err(Error::AmbiguousGrid(readings)),
        }
    }

    /// Every way to give each label a shape that no other has.
    fn with_a_label_per_shape(&self) -> impl Iterator<Item = Shapes> {
        let labels = self.0.len();
        // Two bits for each label choose its shape.
        let choices = if labels <= Shape::ALL.len() { 1usize << (2 * labels) } else { 0 };
        let shape = |choice: usize, index: usize| Shape::ALL[choice >> (2 * index) & 3];
        let all_differ =
            move |&choice: &usize| (0..labels).all(|a| (0..a).all(|b| shape(choice, a) != shape(choice, b)));
        (0..choices).filter(all_differ).filter_map(move |choice| self.shapes(|index, _| Some(shape(choice, index))))
    }

    /// Every way to make one label stand for all singles, and each other label for one larger block.
    fn with_one_label_for_singles(&self) -> impl Iterator<Item = Shapes> {
        (0..self.0.len()).filter_map(|singles| {
            self.shapes(|index, cells| match index == singles {
                true => Some(Shape::Single),
                false => shape_of(cells).filter(|&shape| shape != Shape::Single),
            })
        })
    }

    /// Gives each label a shape, chosen by its index and its cells.
    fn shapes(&self, choose: impl Fn(usize, Cells) -> Option<Shape>) -> Option<Shapes> {
        let entry = |(index, &(label, cells)): (usize, &(&str, Cells))| Some((label.into(), choose(index, cells)?));
        let mut shapes: Vec<(String, Shape)> = self.0.iter().enumerate().map(entry).collect::<Option<_>>()?;
        shapes.sort_by(|a, b| a.0.cmp(&b.0));
        Some(Shapes(shapes))
    }

    fn by_block(&self) -> Result<CommonCode, Error> {
        self.build(|label, cells| {
            let shape =
                shape_of(cells).ok_or_else(|| Error::GridLabel { label: excerpt(label), cells: numbers(cells) });
            Ok(Board::default().toggle(shape?, cell(first_number(cells))))
        })
    }

    fn by_shape(&self, shapes: &Shapes) -> Result<CommonCode, Error> {
        self.build(|label, cells| {
            tile(label, cells, shapes.get(label).ok_or_else(|| Error::LabelWithoutShape(excerpt(label)))?)
        })
    }

    fn by_arrows(&self) -> Result<CommonCode, Error> {
        let cells_of = |wanted| self.0.iter().find(|&&(label, _)| label == wanted).map_or(0, |&(_, cells)| cells);
        // An arrow that points off the board has no partner cell, which the counts show.
        let pair = |start, end, step: fn(Cells) -> Cells| {
            step(cells_of(start)) == cells_of(end) && cells_of(start).count_ones() == cells_of(end).count_ones()
        };
        self.build(|label, cells| match label {
            "1" => tile(label, cells, Shape::Big),
            "2" => tile(label, cells, Shape::Single),
            "<" if pair("<", ">", right) => Ok(Board::default().toggle(Shape::Horizontal, cells)),
            "^" if pair("^", "v", down) => Ok(Board::default().toggle(Shape::Vertical, cells)),
            ">" if pair("<", ">", right) => Ok(Board::default()),
            "v" if pair("^", "v", down) => Ok(Board::default()),
            _ => Err(Error::GridArrow(excerpt(label))),
        })
    }

    /// The case made of the blocks that each label yields.
    fn build(&self, blocks: impl Fn(&str, Cells) -> Result<Board, Error>) -> Result<CommonCode, Error> {
        let mut board = Board::default();
        for &(label, cells) in &self.0 {
            board = board.join(blocks(label, cells)?);
        }
        Ok(board.checked()?.code())
    }
}

/// The shape of the one block that covers exactly these cells.
fn shape_of(cells: Cells) -> Option<Shape> {
    let corner = cell(first_number(cells));
    Shape::ALL.into_iter().find(|shape| shape.fits(cells) == corner && shape.cover(corner) == cells)
}

/// Divides a label's cells into blocks of one shape. The first cell left must be a block's top-left corner,
/// so there is at most one way.
fn tile(label: &str, cells: Cells, shape: Shape) -> Result<Board, Error> {
    let mut board = Board::default();
    let mut rest = cells;
    while rest != 0 {
        let corner = cell(first_number(rest));
        if shape.fits(rest) & corner == 0 {
            return Err(Error::GridShape { label: excerpt(label), shape, cells: numbers(cells) });
        }
        board = board.toggle(shape, corner);
        rest &= !shape.cover(corner);
    }
    Ok(board)
}

fn numbers(cells: Cells) -> Vec<u32> {
    (0..20).filter(|&number| cells & cell(number) != 0).collect()
}
