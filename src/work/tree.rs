//! Search trees as divisible work. A puzzle says how a node branches, and what a *unit* yields: a subtree that is
//! small enough to work in one go. Each node owns a range of cursors, which its children divide.

use std::ops::Range;

use super::{Cursor, Divisible, Drawable, Random, SLICE_BYTES, Scratches, Shard, Slice, Turn};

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

    /// The most children of all the nodes on one path from the root, in all.
    fn most_pending(&self) -> usize;

    /// The most memory that the tree and the work on one unit take.
    fn scratch_bytes(&self) -> usize;
}

pub(crate) trait CountTree: Tree {
    /// Memory that one unit after another may use.
    type Scratch: Default + Send;

    fn count(&self, unit: &Self::Node, scratch: &mut Self::Scratch) -> impl Future<Output = u64> + Send;
}

/// A tree whose leaves are fixed-width records and own one cursor each. Users store these cursors in
/// tokens, so radices and digits must follow from the puzzle's order alone.
pub(crate) trait ListTree: Tree {
    /// An array that holds a record, with zeros after it.
    type Key: Copy + Ord + Default + AsRef<[u8]> + AsMut<[u8]> + Send + Sync + 'static;

    /// The product of the radices from the root to a leaf.
    fn end(&self) -> Cursor;

    fn record_len(&self) -> usize;

    /// Appends the unit's records in order, or returns false and leaves `out` as it was if they are too many.
    /// They are if `out` would be longer than `max_len`. Meanwhile it may be longer by [`SLACK`].
    fn list(&self, unit: &Self::Node, out: &mut Vec<u8>, max_len: usize) -> impl Future<Output = bool> + Send;

    /// See [`Drawable::draw`].
    fn draw(&self, random: &mut Random) -> Option<Self::Key>;
}

/// Room after the last record, so that records can be written with stores of a fixed, larger size.
pub(crate) const SLACK: usize = 64;

fn scratch_bytes<T: Tree>(tree: &T) -> usize {
    // While the walk's stack grows it is there twice, once at double the size. The new children are apart.
    tree.scratch_bytes() + 4 * (tree.most_pending() + 1) * size_of::<(T::Node, Range<Cursor>)>()
}

/// The nodes that overlap a span, in order. It enters a node only when told to.
struct Walk<'a, T: Tree> {
    tree: &'a T,
    span: Range<Cursor>,
    ahead: Vec<(T::Node, Range<Cursor>)>,
    steps: u64,
}

impl<'a, T: Tree> Walk<'a, T> {
    fn new(tree: &'a T, end: Cursor, span: Range<Cursor>) -> Self {
        let ahead = if span.is_empty() { Vec::new() } else { vec![(tree.root(), 0..end)] };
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
    scratches: Scratches<T::Scratch>,
}

/// Room for any tree here to divide evenly down to its leaves.
const COUNT_END: Cursor = 1 << 120;

/// A count's cursors are cut into 2^20 blocks, which are dealt out to its shards. A unit belongs to the block
/// of its first cursor.
fn block(cursor: Cursor) -> u32 {
    (cursor >> 100) as u32
}

impl<T: CountTree> Count<T> {
    pub fn new(tree: T, shard: Shard) -> Self {
        Self { tree, shard, scratches: Scratches::default() }
    }

    fn next_unit(&self, walk: &mut Walk<T>, enough: impl Fn(u64) -> bool) -> Option<T::Node> {
        loop {
            let (node, range) = walk.next(&enough)?;
            let first = block(range.start);
            let last = block(range.end - 1);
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
        scratch_bytes(&self.tree)
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        let mut walk = Walk::new(&self.tree, COUNT_END, from..COUNT_END);
        while self.next_unit(&mut walk, |taken| taken + 1 >= steps).is_some() {}
        walk.span.end
    }

    async fn run(&self, span: Range<Cursor>, _: u64) -> Slice<u64> {
        let mut walk = Walk::new(&self.tree, COUNT_END, span);
        let turn = Turn::current();
        let mut scratch = self.scratches.take();
        let mut sum = 0u64;
        while let Some(unit) = self.next_unit(&mut walk, |_| turn.is_over()) {
            sum = sum.strict_add(self.tree.count(&unit, &mut scratch).await);
        }
        self.scratches.put_back(scratch);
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

    fn scratch_bytes(&self) -> usize {
        scratch_bytes(&self.0) + SLACK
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
        // No cursor has more than one record.
        let most = Cursor::from(max_records).min(span.end.saturating_sub(span.start));
        let bytes = |records: Cursor| usize::try_from(records).unwrap_or(usize::MAX).saturating_mul(tree.record_len());
        // All of a worker's slice at once, since growing would copy every record again.
        let mut out = Vec::with_capacity(bytes(most).min(SLICE_BYTES) + SLACK);
        let max_len = bytes(max_records.into());
        let mut walk = Walk::new(tree, self.end(), span);
        let turn = Turn::current();
        // A unit that does not fit is wasted work, so stop when another like the last would not. But a caller
        // who wants only a few records would come straight back for the rest.
        let may_stop_short = max_records > FEW_RECORDS;
        let mut last_unit = 0;
        while let Some((node, range)) = walk.next(|_| out.len() + last_unit.max(1) > max_len || turn.is_over()) {
            if range.start >= walk.span.start && range.end <= walk.span.end && tree.is_unit(&node) {
                let before = out.len();
                if tree.list(&node, &mut out, max_len).await {
                    last_unit = if may_stop_short { out.len() - before } else { 0 };
                    continue;
                }
                // Only some of its records fit. Its children find the cursor at which they end.
            }
            walk.enter(&node, range);
        }
        let records = out.len() / tree.record_len();
        walk.into_slice(out, records as u64)
    }
}

impl<T: ListTree> Drawable for List<T> {
    type Key = T::Key;

    fn draw(&self, random: &mut Random) -> Option<T::Key> {
        self.0.draw(random)
    }

    fn key(&self, records: &Vec<u8>, index: usize) -> T::Key {
        let len = self.0.record_len();
        let mut key = T::Key::default();
        key.as_mut()[..len].copy_from_slice(&records[index * len..][..len]);
        key
    }

    fn output(&self, keys: &[T::Key]) -> Vec<u8> {
        let mut records = Vec::with_capacity(keys.len() * self.0.record_len());
        keys.iter().for_each(|key| records.extend_from_slice(&key.as_ref()[..self.0.record_len()]));
        records
    }
}
