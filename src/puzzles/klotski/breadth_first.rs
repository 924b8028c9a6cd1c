//! A breadth-first search over a family's slots, as bit sets.
//!
//! All singles of all fillings of a skeleton move at once. *Lifting* a single off cell c clears bit c of
//! the filling, which shifts the bit set. The lifted fillings then spread from cell to neighbouring cell,
//! wherever that is empty, and setting the single down shifts them back. The larger blocks change the
//! skeleton, and move one case at a time.

use fearless_simd::{Level, Simd, dispatch};
use fearless_simd_macros::simd;

use super::{Metric, move_table::MoveTable, skeletons::Skeletons};
use crate::{puzzles::ones, work::pause};

/// The low six bits of a filling pick a bit of a word. For each, the fillings in which it is zero.
const EMPTY_IN_WORD: [u64; 6] = [
    0x5555_5555_5555_5555,
    0x3333_3333_3333_3333,
    0x0F0F_0F0F_0F0F_0F0F,
    0x00FF_00FF_00FF_00FF,
    0x0000_FFFF_0000_FFFF,
    0x0000_0000_FFFF_FFFF,
];

/// A set of slots, with the skeletons that may have any.
struct Slots {
    words: Vec<u64>,
    skeletons: Vec<usize>,
    is_listed: Vec<bool>,
}

impl Slots {
    fn list(&mut self, skeleton: usize) {
        if !std::mem::replace(&mut self.is_listed[skeleton], true) {
            self.skeletons.push(skeleton);
        }
    }
}

pub(super) struct BreadthFirst {
    skeletons: &'static Skeletons,
    metric: Metric,
    /// The number of words for each skeleton.
    width: usize,
    move_tables: Vec<Option<MoveTable>>,
    seen: Vec<u64>,
    layer: Slots,
    next: Slots,
    /// For each free cell, the fillings in which it is empty.
    empty: Vec<u64>,
    /// For each free cell, the fillings over which a lifted single can be there.
    lifted: Vec<u64>,
}

impl BreadthFirst {
    /// A search whose first layer will be these slots.
    pub fn new(skeletons: &'static Skeletons, metric: Metric, starts: impl Iterator<Item = usize>) -> Self {
        let count = skeletons.boards.len();
        let cells = skeletons.free_cells as usize;
        let width = (1usize << cells).div_ceil(64);
        let slots = || Slots { words: vec![0; count * width], skeletons: Vec::new(), is_listed: vec![false; count] };
        let empty_word = |cell: usize, word: usize| match EMPTY_IN_WORD.get(cell) {
            Some(&fillings) => fillings,
            None => (word as u64 >> (cell - 6) & 1).wrapping_sub(1),
        };
        let mut next = slots();
        for slot in starts {
            let skeleton = slot >> cells;
            let filling = slot % (1 << cells);
            next.words[skeleton * width + filling / 64] |= 1 << (filling % 64);
            next.list(skeleton);
        }
        Self {
            skeletons,
            metric,
            width,
            move_tables: (0..count).map(|_| None).collect(),
            seen: vec![0; count * width],
            layer: slots(),
            next,
            empty: (0..cells * width).map(|index| empty_word(index / width, index % width)).collect(),
            lifted: vec![0; cells * width],
        }
    }

    /// Calls `reached` with each slot of the next layer, and says whether there was one.
    pub async fn advance(&mut self, mut reached: impl FnMut(usize)) -> bool {
        // A pause reads the clock, which takes as long as expanding a small skeleton.
        let between_pauses = 256usize.div_ceil(self.width);
        while !self.layer.skeletons.is_empty() {
            dispatch!(Level::new(), simd => expand_some(simd, self, between_pauses));
            pause().await;
        }
        while let Some(skeleton) = self.next.skeletons.pop() {
            self.admit(skeleton, &mut reached);
            if self.next.skeletons.len().is_multiple_of(between_pauses) {
                pause().await;
            }
        }
        !self.layer.skeletons.is_empty()
    }

    /// Moves a skeleton's unseen slots from `next` into the layer.
    fn admit(&mut self, skeleton: usize, reached: &mut impl FnMut(usize)) {
        self.next.is_listed[skeleton] = false;
        let mut any = 0;
        for (word, index) in (skeleton * self.width..).take(self.width).enumerate() {
            let fresh = std::mem::take(&mut self.next.words[index]) & !self.seen[index];
            self.seen[index] |= fresh;
            self.layer.words[index] = fresh;
            any |= fresh;
            ones(fresh).for_each(|bit| reached(skeleton << self.skeletons.free_cells | word << 6 | bit));
        }
        if any != 0 {
            self.layer.skeletons.push(skeleton);
        }
    }

    #[inline(always)]
    fn expand(&mut self, skeleton: usize) {
        let Self { skeletons, metric, width, .. } = *self;
        let table = self.move_tables[skeleton]
            .get_or_insert_with(|| MoveTable::new(skeletons, skeletons.boards[skeleton], metric));
        let layer = &self.layer.words[skeleton * width..][..width];

        for large in &table.large {
            let in_word = ones(large.clear % 64).fold(u64::MAX, |fillings, cell| fillings & EMPTY_IN_WORD[cell]);
            let next = &mut self.next.words[large.target * width..][..width];
            let clear_words = large.clear as usize / 64;
            let mut word = 0;
            let mut any = 0;
            while word < width {
                any |= layer[word] & in_word;
                for bit in ones(layer[word] & in_word) {
                    let filling = large.refill((word << 6 | bit) as u32);
                    next[filling as usize / 64] |= 1 << (filling % 64);
                }
                // The next word in which the way is clear.
                word = ((word | clear_words) + 1) & !clear_words;
            }
            if any != 0 {
                self.next.list(large.target);
            }
        }

        let next = &mut self.next.words[skeleton * width..][..width];
        for route in &table.routes {
            lift(layer, &self.empty, &mut self.lifted);
            while spread(route, width, &self.empty, &mut self.lifted) && metric == Metric::Moves {}
            set_down(&self.lifted, next);
        }
        self.next.list(skeleton);
    }
}

/// Dispatched so that the loops over words use the widest vectors.
#[simd]
fn expand_some<S: Simd>(_simd: S, search: &mut BreadthFirst, count: usize) {
    for _ in 0..count {
        let Some(skeleton) = search.layer.skeletons.pop() else { return };
        search.expand(skeleton);
    }
}

/// How far a single on this cell moves a filling: in words, and in bits of a word.
#[inline(always)]
fn shift(cell: usize) -> (usize, u32) {
    ((1 << cell) / 64, (1 << cell) % 64)
}

#[inline(always)]
fn lift(layer: &[u64], empty: &[u64], lifted: &mut [u64]) {
    for (cell, (lifted, empty)) in lifted.chunks_exact_mut(layer.len()).zip(empty.chunks_exact(layer.len())).enumerate()
    {
        // The last words, which this leaves alone, have a single on the cell and stay zero.
        let (words, bits) = shift(cell);
        for ((lifted, empty), fillings) in lifted.iter_mut().zip(empty).zip(&layer[words..]) {
            *lifted = fillings >> bits & empty;
        }
    }
}

/// Says whether any lifted single got further.
#[inline(always)]
fn spread(route: &[(u8, u8)], width: usize, empty: &[u64], lifted: &mut [u64]) -> bool {
    let mut gained = 0;
    for &(from, to) in route {
        let words = |cell: u8| usize::from(cell) * width..(usize::from(cell) + 1) * width;
        let [source, target] = lifted.get_disjoint_mut([words(from), words(to)]).expect("a step joins two cells");
        for ((target, source), empty) in target.iter_mut().zip(source).zip(&empty[words(to)]) {
            let fresh = *source & empty & !*target;
            *target |= fresh;
            gained |= fresh;
        }
    }
    gained != 0
}

#[inline(always)]
fn set_down(lifted: &[u64], next: &mut [u64]) {
    for (cell, lifted) in lifted.chunks_exact(next.len()).enumerate() {
        let (words, bits) = shift(cell);
        for (next, fillings) in next[words..].iter_mut().zip(lifted) {
            *next |= fillings << bits;
        }
    }
}
