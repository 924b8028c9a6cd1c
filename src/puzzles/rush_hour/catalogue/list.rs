//! The catalogue as a list that can be divided.

use std::ops::Range;

use fearless_simd::dispatch;

use super::{
    Catalogue,
    judge::{Hardest, hardest, takes_fewer},
    order::{Order, POSITION_BITS, position},
    puzzle::write_record,
    seeds::Lines,
};
use crate::{
    puzzles::rush_hour::{layout::Layout, search::Search},
    work::{Cursor, Divisible, Slice, Turns, pause},
};

pub(crate) struct List {
    catalogue: Catalogue,
    order: Order,
    lines: Lines,
}

impl List {
    pub(super) fn new(catalogue: Catalogue) -> Self {
        Self { order: Order::new(catalogue.side, catalogue.walls), lines: Lines::new(catalogue.side), catalogue }
    }

    /// Adds the puzzles of one assignment to `puzzles`, given its seeds.
    async fn search_assignment(&self, search: &mut Search, seeds: &mut Vec<Layout>, puzzles: &mut Vec<Hardest>) {
        let Catalogue { level, ref moves, .. } = self.catalogue;
        'clusters: while let Some(seed) = seeds.pop() {
            dispatch!(level, simd => search.flood(simd, &seed));
            seeds.retain(|other| !search.graph.has_reached(other));
            pause_after_large(search).await;
            let Some(puzzle) = dispatch!(level, simd => hardest(simd, search, moves)) else { continue };
            for reduced in puzzle.reductions() {
                pause_after_large(search).await;
                if !dispatch!(level, simd => takes_fewer(simd, search, &reduced, puzzle.moves)) {
                    continue 'clusters;
                }
            }
            puzzles.push(puzzle);
        }
    }
}

/// Most searches take no longer than a few readings of the clock.
async fn pause_after_large(search: &Search) {
    if search.graph.nodes.len() > 1000 {
        pause().await;
    }
}

impl Divisible for List {
    /// Packed records.
    type Output = Vec<u8>;

    fn end(&self) -> Cursor {
        self.order.cursor(self.order.groups, 0)
    }

    /// The largest cluster sets this.
    fn scratch_bytes(&self) -> usize {
        if self.catalogue.side < 6 { 2 << 20 } else { 48 << 20 }
    }

    fn turns_per_slice(&self) -> u32 {
        if self.catalogue.side < 6 { 1 } else { 32 }
    }

    /// A step is an assignment.
    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        ((from >> POSITION_BITS) + Cursor::from(steps)) << POSITION_BITS
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Vec<u8>> {
        let mut turns = Turns::new(self.turns_per_slice());
        let mut search = Search::new(usize::MAX);
        let mut seeds = Vec::new();
        let mut layouts = Vec::new();
        let mut puzzles = Vec::new();
        let mut output = Vec::new();
        let mut records = 0;
        let mut place = self.order.place(span.start);
        let next = 'groups: loop {
            let group = self.order.group(place);
            self.lines.seeds(&group, &mut seeds);
            for seeds in seeds.chunk_by(|a, b| a.rank == b.rank) {
                let first = self.order.cursor(place, seeds[0].rank);
                let end = self.reach(first, 1);
                if end <= span.start || span.end <= first {
                    continue;
                }
                layouts.extend(seeds.iter().map(|seed| self.lines.layout(&group, seed)));
                self.search_assignment(&mut search, &mut layouts, &mut puzzles).await;
                puzzles.sort_unstable_by_key(|puzzle| position(&puzzle.layout));
                for puzzle in puzzles.drain(..) {
                    let cursor = first + position(&puzzle.layout);
                    if span.contains(&cursor) {
                        write_record(&puzzle, &mut output);
                        records += 1;
                        if records == max_records {
                            break 'groups cursor + 1;
                        }
                    }
                }
                if turns.are_over().await {
                    break 'groups end;
                }
            }
            place += 1;
            let end = self.order.cursor(place, 0);
            if end >= span.end || turns.are_over().await {
                break end;
            }
        };
        let next = next.min(span.end);
        Slice { output, records, steps: ((next - span.start) >> POSITION_BITS) as u64, next }
    }
}
