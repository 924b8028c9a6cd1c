//! The cases that a case reaches, by distance and then code.

use std::ops::Range;

use super::{
    CommonCode, Metric,
    board::Board,
    case_index::CaseIndex,
    search::{DenseSearch, HashSearch, TooMany},
};
use crate::work::{Cursor, Divisible, Slice, finish, job::list_job, pause};

/// How much of a group to explore.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extent {
    /// The greatest distance.
    pub max_depth: Option<u32>,
    /// Search no further once this many cases are found. The last distance is still completed, so there may be
    /// more. It has no effect with `furthest_only`.
    pub enough_cases: Option<u64>,
    /// Keep only the cases at the greatest distance found.
    pub furthest_only: bool,
    /// Give the edges between the cases kept.
    pub with_edges: bool,
}

impl Extent {
    fn is_covered(&self, layers: usize, cases: usize) -> bool {
        self.max_depth.is_some_and(|depth| layers > depth as usize)
            || !self.furthest_only && self.enough_cases.is_some_and(|enough| cases as u64 >= enough)
    }

    fn first_kept(&self, layers: usize) -> usize {
        if self.furthest_only { layers - 1 } else { 0 }
    }
}

/// Some cases of an exploration.
#[derive(Debug, Default)]
pub struct Reached {
    /// By distance, then code.
    pub codes: Vec<CommonCode>,
    /// The distance of each.
    pub distances: Vec<u16>,
    /// Each of these cases with each earlier case that is one move away, in order.
    pub edges: Vec<[CommonCode; 2]>,
}

impl Reached {
    /// The edges of each case in turn, which may be none.
    #[cfg(feature = "grpc")]
    pub(crate) fn edges_by_case(&self) -> impl ExactSizeIterator<Item = &[[CommonCode; 2]]> {
        let mut runs = self.edges.chunk_by(|a, b| a[0] == b[0]).peekable();
        self.codes.iter().map(move |&code| runs.next_if(|run| run[0][0] == code).unwrap_or_default())
    }
}

type DepthOf = Box<dyn Fn(Board) -> Option<u16> + Send + Sync>;

/// The cases that one case reaches, found by a breadth-first search.
///
/// ```
/// use puzzled::klotski::{Exploration, Extent, Metric};
///
/// let near = Extent { max_depth: Some(1), ..Extent::default() };
/// let exploration = Exploration::new("1A9BF0C00".parse()?, Metric::Moves, near);
/// assert_eq!(exploration.cases().filter(|&(_, distance)| distance == 1).count(), 8);
/// # Ok::<(), puzzled::klotski::Error>(())
/// ```
pub struct Exploration {
    metric: Metric,
    codes: Vec<CommonCode>,
    first_depth: u16,
    /// Where each distance ends in `codes`.
    layer_ends: Vec<usize>,
    /// Kept only for the edges.
    depth_of: Option<DepthOf>,
}

impl Exploration {
    /// The most edges that one case has: eight singles times eight empty cells, and the 2×2's targets.
    pub const MOST_EDGES: usize = 64 + 11;

    /// Searches from a case, with distances in `metric`.
    pub fn new(start: CommonCode, metric: Metric, extent: Extent) -> Self {
        Self::search_near(start, metric, extent).unwrap_or_else(|| finish(Self::search_far(start, metric, extent)))
    }

    /// Each case that was kept, with its distance from the start, by distance and then code. The edges come
    /// only through [`Job`](crate::Job).
    pub fn cases(&self) -> impl Iterator<Item = (CommonCode, u16)> {
        let starts = std::iter::once(&0).chain(&self.layer_ends);
        let layers = starts.zip(&self.layer_ends).map(|(&start, &end)| &self.codes[start..end]);
        layers.zip(self.first_depth..).flat_map(|(layer, distance)| layer.iter().map(move |&code| (code, distance)))
    }

    /// Needs little memory and no index, but gives up after some thousands of cases.
    pub(crate) fn search_near(start: CommonCode, metric: Metric, extent: Extent) -> Option<Self> {
        Some(Self::keep(by_hash_search(start, metric, extent).ok()?, metric, extent))
    }

    pub(crate) async fn search_far(start: CommonCode, metric: Metric, extent: Extent) -> Self {
        Self::keep(by_dense_search(start, metric, extent).await, metric, extent)
    }

    fn keep((codes, sizes, depth_of): Found, metric: Metric, extent: Extent) -> Self {
        let first = extent.first_kept(sizes.len());
        let layer_ends =
            sizes[first..].iter().scan(0, |end, size| Some(*end + size).inspect(|&sum| *end = sum)).collect();
        Self { metric, codes, first_depth: first as u16, layer_ends, depth_of: extent.with_edges.then_some(depth_of) }
    }

    fn add_edges(&self, depth_of: &DepthOf, code: CommonCode, depth: u16, edges: &mut Vec<[CommonCode; 2]>) {
        let start = edges.len();
        code.board().neighbours(self.metric, |neighbour| {
            if let Some(theirs) = depth_of(neighbour).filter(|theirs| (self.first_depth..=depth).contains(theirs)) {
                edges.extend(Some([code, neighbour.code()]).filter(|&[_, other]| (theirs, other) < (depth, code)));
            }
        });
        edges[start..].sort_unstable();
    }
}

/// The cases kept, the size of every layer, and the distance of any case found.
type Found = (Vec<CommonCode>, Vec<usize>, DepthOf);

fn by_hash_search(start: CommonCode, metric: Metric, extent: Extent) -> Result<Found, TooMany> {
    let mut search = HashSearch::new(start.board(), metric, false);
    while !extent.is_covered(search.layers.len(), search.boards.len()) && search.advance()? {}
    let mut codes = Vec::new();
    for layer in &search.layers[extent.first_kept(search.layers.len())..] {
        let start = codes.len();
        codes.extend(search.boards[layer.clone()].iter().map(|board| board.code()));
        codes[start..].sort_unstable();
    }
    let sizes = search.layers.iter().map(|layer| layer.len()).collect();
    Ok((codes, sizes, Box::new(move |board| search.index_of(board).map(|index| search.depth_at(index)))))
}

async fn by_dense_search(start: CommonCode, metric: Metric, extent: Extent) -> Found {
    let case_index = CaseIndex::get();
    let family = start.family();
    let singles = start.counts().single;
    let skeletons = case_index.skeletons(family);
    let enough = |search: &DenseSearch| extent.is_covered(search.layer_sizes.len(), search.layer_sizes.iter().sum());
    let search = DenseSearch::new(skeletons, metric, [skeletons.slot(start.board())].into_iter(), enough).await;

    // Dealing the type's cases out by distance, in code order, leaves every layer sorted.
    let sizes = search.layer_sizes.clone();
    let first = extent.first_kept(sizes.len());
    let mut next: Vec<usize> = (first..sizes.len()).map(|depth| sizes[first..depth].iter().sum()).collect();
    let mut codes = vec![start; sizes[first..].iter().sum()];
    for (index, run) in case_index.runs(family, singles..singles + 1).enumerate() {
        for (slot, code) in run.slots(case_index).zip(run.codes(case_index)) {
            if let Some(layer) = search.at(slot.index()).and_then(|depth| usize::from(depth).checked_sub(first)) {
                codes[next[layer]] = code;
                next[layer] += 1;
            }
        }
        if index % 256 == 0 {
            pause().await;
        }
    }
    (codes, sizes, Box::new(move |board| search.depth_of(board)))
}

list_job!(Exploration => Reached);

impl Divisible for Exploration {
    type Output = Reached;

    fn end(&self) -> Cursor {
        self.codes.len() as Cursor
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Reached> {
        let span = span.start as usize..span.end.min(span.start + Cursor::from(max_records)) as usize;
        let mut reached = Reached { codes: self.codes[span.clone()].to_vec(), ..Reached::default() };
        for (&end, depth) in self.layer_ends.iter().zip(self.first_depth..) {
            reached.distances.resize(end.clamp(span.start, span.end) - span.start, depth);
        }
        if let Some(depth_of) = &self.depth_of {
            for (&code, &depth) in reached.codes.iter().zip(&reached.distances) {
                self.add_edges(depth_of, code, depth, &mut reached.edges);
            }
        }
        Slice { output: reached, records: span.len() as u64, steps: span.len() as u64, next: span.end as Cursor }
    }
}
