//! What is left of a board once its placed queens, and all that they rule out, are dropped.
//!
//! Each free square lies in a few *groups*, none of which may hold two queens. The groups that must hold one are
//! the *lines*: open rows, columns and regions. The others are diagonals, or on a board with regions the 2×2 blocks.
//! So the searches need know neither the rules nor the size of the board.

use rustc_hash::FxHashMap;

use super::{Puzzle, puzzle::Bits};
use crate::{
    Square,
    work::{Random, pause},
};

/// The most squares of a cover. One pass over them takes about a millisecond.
pub(super) const MAX_SQUARES: usize = 1 << 18;
/// A cover of part of a board takes any line with this few free squares, and wider ones if all lines could be so.
const TIGHT: usize = 32;
/// The squares looked at between checks of whether the turn is over.
const STRETCH: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Group {
    Row(u32),
    Column(u32),
    Region(u32),
    Falling(u32),
    Rising(u32),
    /// The block whose bottom right square this is. That may be just off the board.
    Block(Square),
}

/// Squares and groups are numbered from 0. The lines are the first groups, and the rows are the first lines.
pub(super) struct Cover {
    pub squares: Vec<Square>,
    pub rows: usize,
    pub lines: usize,
    pub groups: usize,
    /// The kinds of line: rows and columns, and perhaps regions. A square's first groups are of these kinds.
    pub families: usize,
    /// Whether the lines are all that the board has open. If not, they are its tightest, and a solution of the cover
    /// leaves the other rows to fill.
    pub is_whole: bool,
    groups_per_square: usize,
    square_groups: Vec<u32>,
    line_squares: Vec<Vec<u32>>,
}

impl Cover {
    /// The most memory that a cover takes while it is made.
    pub fn most_bytes(n: usize, open_rows: usize, has_regions: bool) -> usize {
        let squares = open_rows.saturating_pow(2).min(MAX_SQUARES);
        let groups = (4 * squares).min(8 * n + if has_regions { n * n } else { 0 });
        let lines = (3 * open_rows).min(MAX_SQUARES);
        8 * open_rows + 80 * squares + 56 * groups + 64 * lines + 1024
    }

    /// `random` shuffles the squares, and with them a search's solutions. Without it they are in reading order.
    pub async fn new(puzzle: &Puzzle, random: Option<Random>) -> Self {
        let rows = open_lines(&puzzle.rows, puzzle.open_rows()).await;
        let columns = open_lines(&puzzle.columns, puzzle.open_rows()).await;
        let (lines, mut squares, is_whole) = match all_squares(puzzle, &rows, &columns).await {
            Some(squares) => (all_lines(puzzle, &rows, &columns), squares, true),
            None => {
                let (lines, squares) = tight_lines(puzzle, &rows, &columns).await;
                (lines, squares, false)
            }
        };
        if let Some(mut random) = random {
            random.shuffle(&mut squares);
        }

        let families = if puzzle.regions.is_some() { 3 } else { 2 };
        let groups_per_square = if puzzle.regions.is_some() { 7 } else { 4 };
        let mut numbers: FxHashMap<_, _> = lines.iter().copied().zip(0..).collect();
        let mut square_groups = Vec::with_capacity(groups_per_square * squares.len());
        let mut line_squares = vec![Vec::new(); lines.len()];
        for (index, &square) in (0..).zip(&squares) {
            for_each_group(puzzle, square, |group| {
                let next = numbers.len() as u32;
                let number = *numbers.entry(group).or_insert(next);
                square_groups.push(number);
                if let Some(line) = line_squares.get_mut(number as usize) {
                    line.push(index);
                }
            });
            if (index as usize + 1).is_multiple_of(STRETCH) {
                pause().await;
            }
        }
        Self {
            squares,
            rows: lines.iter().filter(|line| matches!(line, Group::Row(_))).count(),
            lines: lines.len(),
            groups: numbers.len(),
            families,
            is_whole,
            groups_per_square,
            square_groups,
            line_squares,
        }
    }

    #[inline(always)]
    pub fn groups_of(&self, square: u32) -> &[u32] {
        &self.square_groups[square as usize * self.groups_per_square..][..self.groups_per_square]
    }

    #[inline(always)]
    pub fn lines_of(&self, square: u32) -> impl Iterator<Item = usize> {
        self.groups_of(square)[..self.families].iter().map(|&group| group as usize).filter(|&group| group < self.lines)
    }

    #[inline(always)]
    pub fn squares_of(&self, line: usize) -> &[u32] {
        &self.line_squares[line]
    }

    pub fn queens(&self, squares: &[u32]) -> impl Iterator<Item = Square> {
        squares.iter().map(|&square| self.squares[square as usize])
    }
}

/// The rows or columns without a queen, in order.
async fn open_lines(lines: &Bits, count: usize) -> Vec<u32> {
    let mut open = Vec::with_capacity(count);
    for run in lines.runs(4 * STRETCH) {
        lines.push_open(run, &mut open);
        pause().await;
    }
    open
}

fn for_each_group(puzzle: &Puzzle, square: Square, mut take: impl FnMut(Group)) {
    let Square { row, column } = square;
    take(Group::Row(row));
    take(Group::Column(column));
    if let Some(regions) = &puzzle.regions {
        take(Group::Region(regions.of(square) as u32));
        for (down, right) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            take(Group::Block(Square::new(row + down, column + right)));
        }
    } else {
        let [falling, rising] = puzzle.diagonals.of(square);
        take(Group::Falling(falling as u32));
        take(Group::Rising(rising as u32));
    }
}

fn all_lines(puzzle: &Puzzle, rows: &[u32], columns: &[u32]) -> Vec<Group> {
    let mut lines: Vec<_> = rows.iter().copied().map(Group::Row).collect();
    lines.extend(columns.iter().copied().map(Group::Column));
    if let Some(regions) = &puzzle.regions {
        let is_open = |&region: &usize| puzzle.placed.iter().all(|&queen| regions.of(queen) != region);
        lines.extend((0..puzzle.n).filter(is_open).map(|region| Group::Region(region as u32)));
    }
    lines
}

/// The free squares, unless there are too many.
async fn all_squares(puzzle: &Puzzle, rows: &[u32], columns: &[u32]) -> Option<Vec<Square>> {
    if 2 * rows.len() > MAX_SQUARES {
        return None;
    }
    let mut squares = Vec::new();
    let mut scan = Scan { puzzle, looked_at: 0 };
    for &row in rows {
        let room = MAX_SQUARES - squares.len();
        scan.line(columns, |column| Square::new(row, column), room, &mut squares).await.then_some(())?;
    }
    Some(squares)
}

/// The rows and columns that have few free squares, as far as a cover has room, and those squares.
async fn tight_lines(puzzle: &Puzzle, rows: &[u32], columns: &[u32]) -> (Vec<Group>, Vec<Square>) {
    let most = TIGHT.max(MAX_SQUARES / (2 * rows.len()));
    let mut lines = Vec::new();
    let mut squares = Vec::new();
    let mut scan = Scan { puzzle, looked_at: 0 };
    for (is_row, these, others) in [(true, rows, columns), (false, columns, rows)] {
        for &line in these {
            let square = |other| if is_row { Square::new(line, other) } else { Square::new(other, line) };
            let room = most.min(MAX_SQUARES - squares.len());
            if lines.len() < MAX_SQUARES && scan.line(others, square, room, &mut squares).await {
                lines.push(if is_row { Group::Row(line) } else { Group::Column(line) });
            }
        }
    }
    squares.sort_unstable();
    squares.dedup();
    (lines, squares)
}

struct Scan<'a> {
    puzzle: &'a Puzzle,
    looked_at: usize,
}

impl Scan<'_> {
    /// Appends a line's free squares, or returns false and appends nothing if there are more than `most`.
    async fn line(
        &mut self,
        across: &[u32],
        square: impl Fn(u32) -> Square,
        most: usize,
        out: &mut Vec<Square>,
    ) -> bool {
        let start = out.len();
        for part in across.chunks(2 * TIGHT) {
            out.extend(part.iter().map(|&other| square(other)).filter(|&square| self.puzzle.is_free(square)));
            self.looked_at += part.len();
            if self.looked_at >= STRETCH {
                self.looked_at = 0;
                pause().await;
            }
            if out.len() - start > most {
                out.truncate(start);
                return false;
            }
        }
        true
    }
}
