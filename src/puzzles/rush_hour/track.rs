//! How far each car could ever go.

use super::layout::{Car, Layout, MAX_CARS};

/// The offsets of a car of two cells on a line of six.
pub(super) const MAX_OFFSETS: usize = 5;

/// The places that a car can take on its line. Its *offset* counts them from the left or the top.
#[derive(Clone, Copy, Default)]
pub(super) struct Track {
    /// The car at offset 0.
    pub first: Car,
    pub offsets: u8,
}

impl Track {
    #[inline(always)]
    pub fn at(self, offset: u8) -> Car {
        self.first.moved(offset as i8)
    }

    /// It is at least `self.offsets` for a car on the same line that is off the track.
    #[inline(always)]
    pub fn offset(self, car: Car) -> u8 {
        car.start.wrapping_sub(self.first.start) >> car.step.trailing_zeros()
    }
}

/// The track of each car. It ends at a wall, and leaves room for the other cars of its line.
#[inline(always)]
pub(super) fn tracks(layout: &Layout) -> [Track; MAX_CARS] {
    let parallel = layout.by_direction();
    let fixed = layout.fixed();
    let mut tracks = [Track::default(); _];
    // A cell that a car never leaves is a wall to those that cross its line. The second round passes that on.
    let mut held = [0; 2];
    for _ in 0..2 {
        for (track, &car) in tracks.iter_mut().zip(layout.cars()) {
            let direction = usize::from(car.is_vertical());
            let stops = (fixed | held[1 - direction]) & car.line();
            let room = car.line() & !parallel[direction];
            let earlier = (1 << car.start) - 1;
            let before = room & earlier & (!1 << (stops & earlier).ilog2());
            let after = room & !earlier & ((1 << (stops & !earlier).trailing_zeros()) - 1);
            let steps = (before | after).count_ones() as u8;
            *track = Track { first: car.moved(-(before.count_ones() as i8)), offsets: steps + 1 };
            held[direction] |= track.first.cells() & track.at(steps).cells();
        }
    }
    tracks
}
