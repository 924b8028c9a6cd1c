//! The best next moves, without the rest of a solution.

use super::{CommonCode, Goal, LabelledMove, Layout, Metric, ShortestPaths, board::Board, layout::Tracker};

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
        let length = self.length()?;
        let mut next = Vec::new();
        if let Some(left) = length.checked_sub(1) {
            self.next_boards(self.start.1, left, |board| next.push((board.code(), board)));
        }
        next.sort_unstable();
        Some(Hint { start: self.start, length, next })
    }
}

/// The best next moves, if there is a solution. This searches afresh, which takes milliseconds. For many cases,
/// [`Tables::hint`](super::Tables::hint) gives the same hints faster.
pub fn hint(start: CommonCode, metric: Metric, goal: Goal) -> Option<Hint> {
    ShortestPaths::search(start, metric, goal).hint()
}
