//! Holds the memory that each list and count claims to what it allocates.

use std::time::Instant;

use super::{
    Square,
    klotski::{Scope, Selection, Tables, TypeId},
    moves::{Kind, Piece, Position},
    queens::{Board, RegionBoard},
    rush_hour::{self, Catalogue},
};
use crate::work::{Cursor, Divisible, SLICE_BYTES, Shard, finish, with_deadline};

/// Runs some steps from several cursors, each on a new thread, which has no memory left from an earlier run.
fn assert_within_claim<D: Divisible>(work: impl Fn() -> D + Sync, max_records: u64, record_bytes: usize) {
    let check = |eighth: Cursor| {
        let mut claim = 0;
        let mut built = None;
        let held = allocation_counter::measure(|| built = Some(work())).bytes_current as usize;
        let work = built.unwrap();
        let from = work.end() / 8 * eighth;
        let span = from..work.reach(from, 20).min(work.end());
        let peak = allocation_counter::measure(|| {
            claim = work.scratch_bytes() + max_records as usize * record_bytes;
            finish(work.run(span, max_records));
        });
        let used = held + peak.bytes_max as usize;
        assert!(used <= claim, "{used} bytes against {claim}, from eighth {eighth}, for {max_records} records");
    };
    for eighth in [0, 3, 6] {
        std::thread::scope(|scope| _ = scope.spawn(|| check(eighth)));
    }
}

fn assert_list_within_claim<D: Divisible>(work: impl Fn() -> D + Sync, record_bytes: usize) {
    for max_records in [1, 1000, (SLICE_BYTES / record_bytes) as u64] {
        assert_within_claim(&work, max_records, record_bytes);
    }
}

#[test]
fn queens_take_no_more_memory_than_they_claim() {
    let free = [1, 4, 8, 9, 10, 12, 13, 14, 15, 16, 17, 19, 20, 24].map(|n| Board::free(n).unwrap());
    let others = [Board::unique(9), Board::unique(14), Board::new(16, &[Square::new(9, 3)], &[Square::new(0, 0)])];
    for board in free.into_iter().chain(others.map(Result::unwrap)) {
        assert_within_claim(|| board.divisible_count(Shard::WHOLE).unwrap(), 1, 0);
        assert_within_claim(|| board.divisible_count(Shard::new(0, 2).unwrap()).unwrap(), 1, 0);
        assert_list_within_claim(|| board.divisible_list(), board.n());
    }
    for n in [18, 21, 22, 23, 26, 27] {
        assert_within_claim(|| Board::free(n).unwrap().divisible_count(Shard::WHOLE).unwrap(), 1, 0);
    }
}

#[test]
fn queens_with_regions_take_no_more_memory_than_they_claim() {
    for n in [1, 6, 11, 18, 32] {
        let rows_as_regions: Vec<_> = (0..n).map(|row| vec![row; n]).collect();
        let board = || RegionBoard::new(format!("{rows_as_regions:?}").parse().unwrap(), &[], &[]).unwrap();
        assert_within_claim(|| board().divisible_count(Shard::WHOLE), 1, 0);
        assert_within_claim(|| board().divisible_list(), 10_000, n);
    }
}

#[test]
fn moves_take_no_more_memory_than_they_claim() {
    for (side, count) in [(1, 1), (8, 2), (8, 6), (5, 10), (16, 10)] {
        let queen = |at: u32| Piece { kind: Kind::Queen, square: Square::new(at % side, (3 * at + at / side) % side) };
        let position = Position::new(side, (0..count).map(queen).collect()).unwrap();
        assert_within_claim(|| position.divisible_count(Shard::WHOLE), 1, 0);
        assert_list_within_claim(|| position.divisible_list(), count as usize);
    }
}

#[test]
fn klotski_lists_take_no_more_memory_than_they_claim() {
    let tables = Tables::default();
    for scope in [Scope::All, Scope::Type(TypeId::new(58).unwrap())] {
        let list = || tables.list(Selection { scope, ..Selection::default() }).unwrap();
        // The first list builds the case index, which the process keeps.
        list().end();
        assert_list_within_claim(list, 8);
    }
}

#[test]
fn the_rush_hour_catalogue_takes_no_more_memory_than_it_claims() {
    for (side, walls) in [(4, 0), (5, 2), (6, 0)] {
        let catalogue = Catalogue::new(side, walls).unwrap();
        assert_list_within_claim(|| catalogue.divisible_list(), catalogue.record_bytes());
    }
}

/// The first board has 541,934 positions, and the second, which cannot be solved, is searched to its end.
#[test]
fn a_rush_hour_search_keeps_to_its_memory_or_says_that_it_ran_out() {
    let large: rush_hour::Board = "BBoCoooDoCEEoDAAFGHoIIFGHoJKKoLLJooo".parse().unwrap();
    let shut_in: rush_hour::Board = "BBoCoooDoCEEoDAAFxHoIIFoHoJKKoLLJooo".parse().unwrap();
    for (most_bytes, fits) in [(256 << 10, false), (1 << 20, false), (96 << 20, true)] {
        let peak = allocation_counter::measure(|| {
            assert_eq!(large.positions_within(most_bytes).ok(), fits.then_some(541_934));
            assert_eq!(finish(shut_in.solve_within(most_bytes)).ok(), fits.then_some(None));
        });
        assert!(peak.bytes_max as usize <= most_bytes, "{} bytes against {most_bytes}", peak.bytes_max);
    }
}

/// A search that paused would take its thread's spare queues with it, which may be larger than it claims.
#[test]
fn a_tiny_board_claims_little_and_never_pauses() {
    let count = Board::free(9).unwrap().divisible_count(Shard::WHOLE).unwrap();
    let list = Board::free(9).unwrap().divisible_list();
    assert!(count.scratch_bytes() < 256 << 10 && list.scratch_bytes() < 320 << 10);

    let mut context = std::task::Context::from_waker(std::task::Waker::noop());
    let mut run = std::pin::pin!(list.run(0..list.end(), u64::MAX));
    let slice = with_deadline(Instant::now(), || run.as_mut().poll(&mut context));
    assert!(matches!(slice, std::task::Poll::Ready(slice) if slice.records == 352));
}
