//! Search trees as jobs. A puzzle says how a node branches and what a small subtree, a *unit*, yields.
//! Each node owns a range of places, which its children divide.

use std::{
    ops::Range,
    sync::{Mutex, MutexGuard},
};

use super::{Cursor, Divisible, SLICE_BYTES, Shard, Slice, Turn};

/// A node's children. Its range is cut into `radix` equal parts, and each child names its own.
pub(crate) struct Branches<N> {
    pub radix: u32,
    pub children: Vec<(u32, N)>,
}

impl<N> Branches<N> {
    /// Children that share the whole range.
    pub fn even(children: impl IntoIterator<Item = N>) -> Self {
        let children: Vec<_> = (0..).zip(children).collect();
        Self { radix: children.len().max(1) as u32, children }
    }
}

pub(crate) trait Tree: Send + Sync + 'static {
    type Node: Send + Sync;

    fn root(&self) -> Self::Node;

    /// Whether the subtree is small enough to work in one go. Every leaf is.
    fn is_unit(&self, node: &Self::Node) -> bool;

    fn branch(&self, node: &Self::Node) -> Branches<Self::Node>;
}

pub(crate) trait CountTree: Tree {
    /// Memory that one unit after another may use.
    type Scratch: Default + Send;

    /// The most memory that a scratch takes, where that is worth counting.
    fn scratch_bytes(&self) -> usize {
        0
    }

    fn count(&self, unit: &Self::Node, scratch: &mut Self::Scratch) -> impl Future<Output = u64> + Send;
}

/// A tree whose leaves are fixed-width records and own one place each. Users store these places in
/// tokens, so radices and digits must follow from the puzzle's order alone.
pub(crate) trait ListTree: Tree {
    /// The product of the radices from the root to a leaf.
    fn end(&self) -> Cursor;

    fn record_len(&self) -> usize;

    /// Appends the unit's records in order.
    fn list(&self, unit: &Self::Node, out: &mut Vec<u8>) -> impl Future<Output = ()> + Send;
}

/// The nodes that overlap a span, in order. It enters a node only when told to.
struct Walk<'a, T: Tree> {
    tree: &'a T,
    span: Range<Cursor>,
    ahead: Vec<(T::Node, Range<Cursor>)>,
    steps: u64,
}

impl<'a, T: Tree> Walk<'a, T> {
    fn new(tree: &'a T, places: Cursor, span: Range<Cursor>) -> Self {
        let ahead = if span.is_empty() { Vec::new() } else { vec![(tree.root(), 0..places)] };
        Self { tree, span, ahead, steps: 0 }
    }

    /// The next node, unless the walk has advanced and `enough` says to stop. That cuts the span short.
    fn next(&mut self, enough: impl FnOnce(u64) -> bool) -> Option<(T::Node, Range<Cursor>)> {
        let (node, range) = self.ahead.pop()?;
        if range.start > self.span.start {
            if enough(self.steps) {
                self.span.end = range.start;
                return None;
            }
            self.steps += 1;
        }
        Some((node, range))
    }

    fn enter(&mut self, node: &T::Node, range: Range<Cursor>) {
        let Branches { radix, children } = self.tree.branch(node);
        let width = (range.end - range.start) / Cursor::from(radix);
        for (digit, child) in children.into_iter().rev() {
            let start = range.start + Cursor::from(digit) * width;
            if start < self.span.end && start + width > self.span.start {
                self.ahead.push((child, start..start + width));
            }
        }
    }

    fn into_slice<O>(self, output: O, records: u64) -> Slice<O> {
        Slice { output, records, steps: self.steps, next: self.span.end }
    }
}

/// The sum over a tree's units, or over a shard's.
pub(crate) struct Count<T: CountTree> {
    tree: T,
    shard: Shard,
    /// Left by runs that have ended, for the next.
    scratches: Mutex<Vec<T::Scratch>>,
}

/// Room for any tree here to divide evenly down to its leaves.
const COUNT_END: Cursor = 1 << 120;

/// Shards take turns at 2^20 blocks of places. A unit goes with the block of its first place.
fn block(place: Cursor) -> u32 {
    (place >> 100) as u32
}

impl<T: CountTree> Count<T> {
    pub fn new(tree: T, shard: Shard) -> Self {
        Self { tree, shard, scratches: Mutex::default() }
    }

    fn scratches(&self) -> MutexGuard<'_, Vec<T::Scratch>> {
        self.scratches.lock().expect("nothing panics while it holds the scratches")
    }

    fn next_unit(&self, walk: &mut Walk<T>, enough: impl Fn(u64) -> bool) -> Option<T::Node> {
        loop {
            let (node, range) = walk.next(&enough)?;
            let (first, last) = (block(range.start), block(range.end - 1));
            if last - first <= 1 && !self.shard.takes(first) && !self.shard.takes(last) {
                continue;
            }
            if !self.tree.is_unit(&node) {
                walk.enter(&node, range);
            } else if range.start >= walk.span.start && self.shard.takes(first) {
                return Some(node);
            }
        }
    }
}

impl<T: CountTree> Divisible for Count<T> {
    type Output = u64;

    fn end(&self) -> Cursor {
        COUNT_END
    }

    fn scratch_bytes(&self) -> usize {
        self.tree.scratch_bytes()
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        let mut walk = Walk::new(&self.tree, COUNT_END, from..COUNT_END);
        while self.next_unit(&mut walk, |taken| taken + 1 >= steps).is_some() {}
        walk.span.end
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<u64> {
        let mut walk = Walk::new(&self.tree, COUNT_END, span);
        let (turn, mut scratch) = (Turn::current(), self.scratches().pop().unwrap_or_default());
        let mut sum = 0;
        while let Some(unit) = self.next_unit(&mut walk, |_| turn.is_over()) {
            sum += self.tree.count(&unit, &mut scratch).await;
        }
        self.scratches().push(scratch);
        walk.into_slice(sum, 0)
    }
}

/// A slice of no more records than this is filled to the last.
const FEW_RECORDS: u64 = 2048;

/// A tree's records, back to back.
pub(crate) struct List<T>(pub T);

impl<T: ListTree> Divisible for List<T> {
    type Output = Vec<u8>;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        let mut walk = Walk::new(&self.0, self.end(), from..self.end());
        while let Some((node, range)) = walk.next(|taken| taken + 1 >= steps) {
            if range.start < from || !self.0.is_unit(&node) {
                walk.enter(&node, range);
            }
        }
        walk.span.end
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Vec<u8>> {
        let tree = &self.0;
        let max_len = usize::try_from(max_records).unwrap_or(usize::MAX).saturating_mul(tree.record_len());
        let mut walk = Walk::new(tree, self.end(), span);
        let turn = Turn::current();
        // Room for a slice and the unit that overfills it, since growing would copy every record again.
        let mut out = Vec::with_capacity(max_len.min(SLICE_BYTES) / 4 * 5);
        // A unit that does not fit is wasted work, so stop when another like the last would not. But a caller
        // who wants only a few records would come straight back for the rest.
        let (mut last_unit, may_stop_short) = (0, max_records > FEW_RECORDS);
        while let Some((node, range)) = walk.next(|_| out.len() + last_unit.max(1) > max_len || turn.is_over()) {
            if range.start >= walk.span.start && range.end <= walk.span.end && tree.is_unit(&node) {
                let before = out.len();
                tree.list(&node, &mut out).await;
                if out.len() <= max_len {
                    last_unit = if may_stop_short { out.len() - before } else { 0 };
                    continue;
                }
                // Only some of its records fit. Its children find the place where they end.
                out.truncate(before);
            }
            walk.enter(&node, range);
        }
        let records = out.len() / tree.record_len();
        walk.into_slice(out, records as u64)
    }
}
