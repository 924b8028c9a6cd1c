//! Numbers the positions that a layout's cars could take.
//!
//! The [inner cars](super::inner) give a position's bit in a block. The other cars that can move are *outer*, and give
//! the block's *key*. Each offset of each outer car is a *slot*, and a key is the set of slots that are taken. So the
//! moves of all outer cars are found at once, by spreading a key through the slots that are free.

use fearless_simd::{Simd, u64x4};

use super::{
    block::{Block, all_if},
    inner::Inner,
    layout::{Car, Cells, Layout, MAX_CARS, RED},
    track::{MAX_OFFSETS, Track, tracks},
};
use crate::puzzles::ones;

/// A set of slots. All the cars of a board have at most 66 offsets, and the inner ones have at least two of those.
/// The red car's slots come first.
pub(super) type Slots = u64;

/// A position's number.
#[derive(Clone, Copy)]
pub(super) struct Index {
    pub key: Slots,
    pub bit: u8,
}

/// The cells between the red car and the exit, at one of its offsets.
#[derive(Clone, Copy, Default)]
pub(super) struct Way {
    /// The bits at which no inner car or fixed cell is in the way.
    pub vacant: Block,
    /// The slots that are in the way.
    pub crossing: Slots,
}

/// It starts with its blocks, so that none of them straddles two cache lines.
#[repr(C, align(32))]
pub(super) struct Space {
    /// By slot: the bits at which no inner car is on it, the slots of other cars that overlap it, and those of its own.
    vacant: [Block; 64],
    overlapping: [Slots; 64],
    own: [Slots; 64],
    /// The slots that overlap no fixed cell.
    usable: Slots,
    /// Each car's first slot.
    firsts: Slots,
    ways: [Way; 8],
    /// Each outer car's index, and its first slot.
    outer: Vec<(usize, u32)>,
    pub inner: Inner,
    tracks: [Track; MAX_CARS],
    layout: Layout,
}

impl Space {
    pub fn new() -> Self {
        Self {
            layout: Layout::new(0, 0, Car::default()),
            tracks: [Track::default(); _],
            inner: Inner::new(),
            outer: Vec::with_capacity(MAX_CARS),
            vacant: [Block::EMPTY; _],
            overlapping: [0; _],
            own: [0; _],
            usable: 0,
            firsts: 0,
            ways: [Way::default(); _],
        }
    }

    /// Becomes the space of this layout's cluster.
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, layout: &Layout) {
        self.layout = *layout;
        self.tracks = tracks(layout);
        let tracks = &self.tracks[..layout.cars().len()];
        let mut fixed = layout.fixed();
        let mut movable = 1_u32 << RED;
        for (car, track) in tracks.iter().enumerate().skip(1) {
            movable |= u32::from(track.offsets > 1) << car;
            fixed |= if track.offsets > 1 { 0 } else { track.first.cells() };
        }
        let inner = self.inner.reset(simd, layout.side, tracks, fixed);
        let covering = self.lay_slots(simd, movable & !inner, fixed);
        self.lay_ways(simd, &covering, fixed);
    }

    /// Numbers the slots of these cars, and returns those that cover each cell.
    #[inline(always)]
    fn lay_slots<S: Simd>(&mut self, simd: S, cars: u32, fixed: Cells) -> [Slots; 64] {
        self.outer.clear();
        self.usable = 0;
        self.firsts = 0;
        let mut covering = [0; 64];
        let mut cells = [0; 64];
        let mut slot = 0;
        for car in ones(cars) {
            let track = self.tracks[car];
            let own = ((1 << track.offsets) - 1) << slot;
            self.outer.push((car, slot as u32));
            self.firsts |= 1 << slot;
            for offset in 0..track.offsets {
                cells[slot] = track.at(offset).cells();
                let mut vacant = Block::FULL.load(simd);
                for cell in ones(cells[slot]) {
                    vacant &= self.inner.vacant(simd, cell);
                    covering[cell % 64] |= 1 << slot;
                }
                self.vacant[slot] = Block::of(vacant);
                self.own[slot] = own;
                self.usable |= u64::from(cells[slot] & fixed == 0) << slot;
                slot += 1;
            }
        }
        for (slot, &cells) in cells[..slot].iter().enumerate() {
            self.overlapping[slot] = ones(cells).fold(0, |all, cell| all | covering[cell % 64]) & !self.own[slot];
        }
        covering
    }

    #[inline(always)]
    fn lay_ways<S: Simd>(&mut self, simd: S, covering: &[Slots; 64], fixed: Cells) {
        let red = self.tracks[RED].first;
        let nose = usize::from(red.start + red.length - 1);
        let edge = usize::from((red.start & !7) + self.layout.side);
        let mut vacant = Block::FULL.load(simd);
        let mut crossing = 0;
        for cell in (nose..edge + 1).rev() {
            self.ways[(cell - nose) % 8] = Way { vacant: Block::of(vacant), crossing: crossing & !self.own[0] };
            vacant &= self.inner.vacant(simd, cell) & all_if(fixed >> cell & 1 == 0);
            crossing |= covering[cell % 64];
        }
    }

    /// The red car's way out of the positions with this key.
    #[inline(always)]
    pub fn way(&self, key: Slots) -> &Way {
        &self.ways[key.trailing_zeros() as usize % 8]
    }

    /// The slot in which the red car is out, or none if its track ends before the exit.
    #[inline(always)]
    pub fn exit(&self) -> Slots {
        let red = self.tracks[RED].first;
        self.own[0] & 1 << (self.layout.side + 1 - red.start % 8 - red.length)
    }

    /// The bits at which the cars of a key overlap no inner car, and the slots to which they could go but for those.
    #[inline(always)]
    pub fn survey<S: Simd>(&self, simd: S, key: Slots) -> (u64x4<S>, Slots) {
        let mut legal = self.inner.legal.load(simd);
        let mut free = self.usable;
        for slot in ones(key) {
            legal &= self.vacant(simd, slot);
            free &= !self.overlapping[slot % 64];
        }
        let forwards = free & !self.firsts;
        let backwards = free & !(self.firsts >> 1);
        let mut reached = key;
        for _ in 1..MAX_OFFSETS {
            reached |= reached << 1 & forwards | reached >> 1 & backwards;
        }
        (legal, reached ^ key)
    }

    /// The key after a car has gone to `slot`, and the slot halfway there.
    #[inline(always)]
    pub fn go(&self, key: Slots, slot: usize) -> (Slots, usize) {
        let from = key & self.own[slot % 64];
        (key ^ from ^ 1 << slot, (from.trailing_zeros() as usize + slot) / 2)
    }

    /// The bits at which no inner car overlaps a slot.
    #[inline(always)]
    pub fn vacant<S: Simd>(&self, simd: S, slot: usize) -> u64x4<S> {
        self.vacant[slot % 64].load(simd)
    }

    /// The bits at which no inner car is in the way of a move. Cars are so long, and moves so short, that the
    /// slots at its start, halfway and at its end cover all its cells.
    #[inline(always)]
    pub fn passable<S: Simd>(&self, simd: S, halfway: usize, slot: usize) -> u64x4<S> {
        self.vacant(simd, halfway) & self.vacant(simd, slot)
    }

    /// The index of a layout with the same cars, unless one of them is off its track.
    #[inline(always)]
    pub fn index(&self, layout: &Layout) -> Option<Index> {
        let cars = layout.cars();
        if self.tracks.iter().zip(cars).any(|(track, &car)| track.offset(car) >= track.offsets) {
            return None;
        }
        let slot = |&(car, first): &(usize, u32)| 1 << (first + u32::from(self.tracks[car].offset(cars[car])));
        Some(Index { key: self.outer.iter().map(slot).sum(), bit: self.inner.bit(layout) })
    }

    #[inline(always)]
    pub fn layout(&self, index: Index) -> Layout {
        let mut layout = self.layout;
        for &(car, first) in &self.outer {
            layout.cars_mut()[car] = self.tracks[car].at((index.key >> first).trailing_zeros() as u8);
        }
        self.inner.place(index.bit, &mut layout);
        layout
    }
}
