//! The best next moves, without the rest of a solution.

use std::ops::Range;

use super::{
    CommonCode, Goal, LabelledMove, Layout, Metric, ShortestPaths, Tables, UNSOLVABLE, board::Board, layout::Tracker,
};

/// Every move that begins a shortest solution.
///
/// ```
/// use puzzled::klotski::{self, Goal, Layout, Metric};
///
/// let layout = Layout::read("BAAC/BAAC/DEEF/DGHF/I..J")?;
/// let hint = klotski::hint(layout.case(), Metric::Moves, Goal::STANDARD).unwrap();
/// assert_eq!(hint.length(), 81);
/// for next in hint.labelled_moves(&layout) {
///     println!("{} to {}", next.label, next.path.target());
/// }
/// # Ok::<(), klotski::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hint {
    start: (CommonCode, Board),
    length: u16,
    /// In ascending order.
    next: Vec<(CommonCode, Board)>,
}

impl Hint {
    fn add(&mut self, board: Board) {
        let next = (board.code(), board);
        self.next.insert(self.next.partition_point(|&earlier| earlier < next), next);
    }

    /// The length of a shortest solution, its first move included.
    pub fn length(&self) -> u32 {
        self.length.into()
    }

    /// The case after each move, in ascending order. There are none if the start is a goal.
    pub fn cases(&self) -> impl ExactSizeIterator<Item = CommonCode> {
        self.next.iter().map(|&(code, _)| code)
    }

    /// The moves to those cases, in the labels of `start`. The first is that of [`solve`](super::solve).
    ///
    /// # Panics
    ///
    /// If `start` is not a layout of the case that the hint is for.
    pub fn labelled_moves<'a>(&self, start: &'a Layout) -> impl ExactSizeIterator<Item = LabelledMove<'a>> {
        let blocks = Tracker::new(start, self.start);
        self.next.iter().map(move |&(_, board)| blocks.clone().advance(board))
    }
}

impl ShortestPaths {
    pub(crate) fn hint(&self) -> Option<Hint> {
        let mut hint = Hint { start: self.start, length: self.length()?, next: Vec::new() };
        if let Some(left) = hint.length.checked_sub(1) {
            self.next_boards(self.start.1, left, |board| hint.add(board));
        }
        Some(hint)
    }
}

impl Tables {
    /// The hints of many cases, to the standard goal. This is faster than [`Tables::hint`] on each.
    pub fn hints(&self, starts: &[CommonCode], metric: Metric) -> impl Iterator<Item = Option<Hint>> {
        // So few cases' boards stay in the cache.
        starts.chunks(64).flat_map(move |starts| self.hints_at_once(starts, metric))
    }

    fn hints_at_once(&self, starts: &[CommonCode], metric: Metric) -> Vec<Option<Hint>> {
        // Each start's span of these is its own board, and then its neighbours.
        let mut boards = Vec::with_capacity(32 * starts.len());
        let mut entries = Vec::with_capacity(32 * starts.len());
        let mut spans = Vec::with_capacity(starts.len());
        for start in starts {
            let first = boards.len();
            boards.push(start.board());
            boards[first].neighbours(metric, |neighbour| boards.push(neighbour));
            entries.extend(self.distances(start.family(), metric).entries(&boards[first..]));
            spans.push(first..boards.len());
        }
        let lengths: Vec<u8> = entries.into_iter().copied().collect();

        let hint = |(&start, span): (&CommonCode, Range<usize>)| {
            let length = Some(lengths[span.start]).filter(|&length| length != UNSOLVABLE)?;
            let mut hint = Hint { start: (start, boards[span.start]), length: length.into(), next: Vec::new() };
            span.filter(|&index| lengths[index] < length).for_each(|index| hint.add(boards[index]));
            Some(hint)
        };
        starts.iter().zip(spans).map(hint).collect()
    }
}

/// The best next moves, if there is a solution. This searches afresh, which takes milliseconds. For many cases,
/// [`Tables::hint`] gives the same hints faster.
pub fn hint(start: CommonCode, metric: Metric, goal: Goal) -> Option<Hint> {
    ShortestPaths::search(start, metric, goal).hint()
}
