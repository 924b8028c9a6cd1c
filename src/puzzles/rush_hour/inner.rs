//! The *inner* cars: the few whose offsets, as the digits of a number, give a position's bit in its [`Block`].
//! To move one of them in all the positions of a block is to shift the block.

use fearless_simd::{Simd, prelude::*, u64x4};

use super::{
    block::{Block, LANES, all_if},
    layout::{ACROSS, Car, Cells, Layout},
    track::{MAX_OFFSETS, Track},
};
use crate::puzzles::ones;

#[derive(Clone, Copy, Default)]
struct Digit {
    /// The car's index in the layout.
    car: usize,
    track: Track,
    /// What a step right or down adds to the bit.
    stride: u32,
    /// The bits of a lane at which the car is not at its first offset, and not at its last.
    not_first: u64,
    not_last: u64,
}

pub(super) struct Inner {
    /// The car whose offset is the lane.
    across_lanes: Option<Digit>,
    in_lane: Vec<Digit>,
    /// For each cell, the bits at which no inner car covers it.
    vacant: [Block; 64],
    /// The bits at which no inner car overlaps another, or a fixed cell.
    pub legal: Block,
}

impl Inner {
    pub fn new() -> Self {
        Self { across_lanes: None, in_lane: Vec::new(), vacant: [Block::FULL; _], legal: Block::EMPTY }
    }

    #[inline(always)]
    fn digits(&self) -> impl Iterator<Item = &Digit> {
        self.in_lane.iter().chain(&self.across_lanes)
    }

    /// Chooses the inner cars, and returns their indices as a set. The red car is never one of them.
    #[inline(always)]
    pub fn reset<S: Simd>(&mut self, simd: S, side: u8, tracks: &[Track], fixed: Cells) -> u32 {
        let (chosen, across_lanes) = choose(side, tracks);
        self.across_lanes = across_lanes.map(|car| Digit { car, track: tracks[car], stride: 64, ..Digit::default() });
        self.in_lane.clear();
        let mut stride = 1;
        for car in ones(chosen).filter(|&car| Some(car) != across_lanes) {
            let track = tracks[car];
            let offsets = usize::from(track.offsets);
            let first = AT_FIRST_OFFSET[offsets][stride];
            let last = first << (stride * (offsets - 1));
            self.in_lane.push(Digit { car, track, stride: stride as u32, not_first: !first, not_last: !last });
            stride *= offsets;
        }
        self.mark_cells(simd, u64::MAX >> (64 - stride), fixed);
        chosen
    }

    /// `used` are the bits of a lane that stand for offsets.
    #[inline(always)]
    fn mark_cells<S: Simd>(&mut self, simd: S, used: u64, fixed: Cells) {
        self.vacant[8..56].fill(Block::FULL);
        let mut legal = Block([used, 0, 0, 0]).load(simd);
        if let Some(Digit { track, .. }) = self.across_lanes {
            let mut here = legal;
            legal = Block::EMPTY.load(simd);
            for offset in 0..track.offsets {
                legal |= mark(simd, &mut self.vacant, track.at(offset), here, fixed);
                here = here.shift_elements_right::<1>(0);
            }
        }
        for &Digit { track, stride, not_first, .. } in &self.in_lane {
            let mut here = u64x4::splat(simd, !not_first);
            let mut fits = Block::EMPTY.load(simd);
            for offset in 0..track.offsets {
                fits |= mark(simd, &mut self.vacant, track.at(offset), here, fixed);
                here <<= stride;
            }
            legal &= fits;
        }
        self.legal = Block::of(legal);
    }

    /// The bits at which no inner car covers this cell.
    #[inline(always)]
    pub fn vacant<S: Simd>(&self, simd: S, cell: usize) -> u64x4<S> {
        self.vacant[cell % 64].load(simd)
    }

    /// The bit of a layout whose cars are on their tracks.
    #[inline(always)]
    pub fn bit(&self, layout: &Layout) -> u8 {
        self.digits().map(|digit| digit.track.offset(layout.cars()[digit.car]) * digit.stride as u8).sum()
    }

    /// Puts the inner cars where a bit says that they are.
    #[inline(always)]
    pub fn place(&self, bit: u8, layout: &mut Layout) {
        let mut rest = bit % 64;
        for &Digit { car, track, .. } in &self.in_lane {
            layout.cars_mut()[car] = track.at(rest % track.offsets);
            rest /= track.offsets;
        }
        if let Some(Digit { car, track, .. }) = self.across_lanes {
            layout.cars_mut()[car] = track.at(bit / 64);
        }
    }

    /// The positions `from`, and those that one move of an inner car leads to. If `ONWARDS`, each car also moves from
    /// where the cars before it have led, which reaches further but does not count moves.
    #[inline(always)]
    pub fn slide<S: Simd, const ONWARDS: bool>(&self, from: u64x4<S>, legal: u64x4<S>) -> u64x4<S> {
        // Lanes 0 and 1 trade, as do 2 and 3. Then 1 and 2 trade, and then the pairs again.
        let middle = Block([0, u64::MAX, u64::MAX, 0]).load(from.simd);
        let mut all = from;
        all |= all.slide_within_blocks::<1>(all) & legal;
        all |= all.reverse() & (legal & middle);
        all |= all.slide_within_blocks::<1>(all) & legal;
        for digit in &self.in_lane {
            let not_first = legal & digit.not_first;
            let not_last = legal & digit.not_last;
            let mut forwards = if ONWARDS { all } else { from };
            let mut backwards = forwards;
            for _ in 1..digit.track.offsets {
                forwards = (forwards << digit.stride) & not_first;
                backwards = (backwards >> digit.stride) & not_last;
                all |= forwards | backwards;
            }
        }
        all
    }

    /// The positions from which no step left or up leads to another of the set.
    #[inline(always)]
    pub fn corners<S: Simd>(&self, positions: u64x4<S>) -> u64x4<S> {
        let mut behind = positions.shift_elements_right::<1>(0);
        for digit in &self.in_lane {
            behind |= (positions << digit.stride) & digit.not_first;
        }
        positions & !behind
    }
}

/// Marks a car's cells as taken at the bits `here`, and returns those of them at which it fits.
#[inline(always)]
fn mark<S: Simd>(simd: S, vacant: &mut [Block; 64], car: Car, here: u64x4<S>, fixed: Cells) -> u64x4<S> {
    let mut fits = here & all_if(car.cells() & fixed == 0);
    for cell in ones(car.cells()) {
        let before = vacant[cell % 64].load(simd);
        fits &= before;
        vacant[cell % 64] = Block::of(before & !here);
    }
    fits
}

/// The freest cars that fit a block together, and the one of them that is to move across the lanes.
#[inline(always)]
fn choose(side: u8, tracks: &[Track]) -> (u32, Option<usize>) {
    let mut by_freedom = [0_u32; 8];
    for (car, &track) in tracks.iter().enumerate().skip(1) {
        by_freedom[freedom(side, track) % 8] |= u32::from(track.offsets > 1) << car;
    }
    let mut chosen = 0;
    let mut across_lanes = None;
    let mut lanes = 1;
    let mut bits = 1;
    for &cars in by_freedom.iter().rev() {
        for car in ones(cars) {
            let offsets = usize::from(tracks[car].offsets);
            let is_across_lanes = lanes < offsets && offsets <= LANES;
            if bits * offsets <= 64 * if is_across_lanes { offsets } else { lanes } {
                chosen |= 1 << car;
                bits *= offsets;
                if is_across_lanes {
                    across_lanes = Some(car);
                    lanes = offsets;
                }
            }
        }
    }
    (chosen, across_lanes)
}

/// Ranks a car by how freely it is likely to move, from 0 to 7. The freest cars fill a block best, and fewer cars
/// cross a line near the edge.
#[inline(always)]
fn freedom(side: u8, track: Track) -> usize {
    let line = if track.first.step == ACROSS { track.first.start / 8 } else { track.first.start % 8 };
    let from_edge = (line - 1).min(side - line);
    usize::from(track.offsets.saturating_sub(2) + (4 >> (2 * from_edge)))
}

/// By a digit's number of offsets and its stride, the bits of a lane at which it is 0.
static AT_FIRST_OFFSET: [[u64; 33]; MAX_OFFSETS + 1] = {
    let mut table = [[0; _]; _];
    let mut at = 0;
    while at < MAX_OFFSETS * 32 * 64 {
        let offsets = at / (32 * 64) + 1;
        let stride = at / 64 % 32 + 1;
        let bit = at % 64;
        table[offsets][stride] |= ((bit / stride % offsets == 0) as u64) << bit;
        at += 1;
    }
    table
};
