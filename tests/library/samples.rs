//! Uniform samples of the three big lists.

use std::{collections::BTreeMap, fmt::Debug};

use puzzled::{
    Square,
    klotski::{Difficulty, Scope, Selection, Tables, TypeId},
    moves::{Kind, Piece, Position},
    queens::Board,
};

/// Checks, over many seeds, that every set of `size` records comes about equally often.
fn assert_uniform<T: Ord + Clone + Debug>(list: Vec<T>, size: usize, sample: impl Fn(u64, u64) -> Vec<T>) {
    const SEEDS_PER_SET: usize = 20;
    let sets = (0..size).fold(1, |sets, taken| sets * (list.len() - taken) / (taken + 1));
    assert!(sets >= 20, "{sets} sets are too few to tell");
    let mut times = BTreeMap::<Vec<T>, usize>::new();
    for seed in 0..(sets * SEEDS_PER_SET) as u64 {
        let records = sample(size as u64, seed);
        assert!(records.len() == size && records.is_sorted_by(|a, b| a < b), "{records:?}");
        assert!(records.iter().all(|record| list.binary_search(record).is_ok()), "{records:?}");
        *times.entry(records).or_default() += 1;
    }
    assert_eq!(times.len(), sets);
    let deviation = |&times: &usize| times.abs_diff(SEEDS_PER_SET).pow(2) as f64 / SEEDS_PER_SET as f64;
    let chi_squared: f64 = times.values().map(deviation).sum();
    let freedom = (sets - 1) as f64;
    // Too even a spread would show that neighbouring seeds are related.
    assert!((chi_squared - freedom).abs() < 4.0 * (2.0 * freedom).sqrt(), "χ² is {chi_squared} for {sets} sets");
}

fn position(side: u32, pieces: &[(Kind, u32, u32)]) -> Position {
    let pieces = pieces.iter().map(|&(kind, row, column)| Piece { kind, square: Square::new(row, column) });
    Position::new(side, pieces.collect()).unwrap()
}

/// Most draws hit here, so the small sizes are drawn. The largest is scanned.
#[test]
fn samples_of_combinations_are_uniform() {
    let two = position(3, &[(Kind::Rook, 0, 0), (Kind::Bishop, 1, 1)]);
    let three = position(4, &[(Kind::Queen, 1, 1), (Kind::Rook, 0, 2), (Kind::Queen, 3, 3)]);
    for (position, size) in [(&three, 1), (&two, 2), (&two, 3), (&two, two.combinations().count() - 2)] {
        assert_uniform(position.combinations().collect(), size, |size, seed| position.sample(size, seed).collect());
    }
}

/// Few draws hit on a free board. Where each row has only some squares, drawing and scanning both win at times.
#[test]
fn samples_of_queens_are_uniform() {
    let squares = (0..12).flat_map(|row| (0..12).map(move |column| Square::new(row, column)));
    let forbidden: Vec<_> =
        squares.filter(|square| (square.row * 5 + square.column * square.column) % 4 == 0).collect();
    let boards = [
        (Board::free(7), 2),
        (Board::free(9), 1),
        (Board::unique(9), 1),
        (Board::new(12, &[], &forbidden), 1),
        (Board::new(11, &[Square::new(9, 4)], &[]), 1),
    ];
    for (board, size) in boards {
        let board = board.unwrap();
        assert_uniform(board.solutions().collect(), size, |size, seed| board.sample(size, seed).collect());
    }
}

/// These lists are long enough for the draws to win, so the samples are pooled by where they lie in the list.
#[test]
fn drawn_queens_come_evenly_from_the_whole_list() {
    const PARTS: usize = 20;
    for board in [Board::free(12), Board::new(13, &[Square::new(10, 4)], &[Square::new(0, 0)])].map(Result::unwrap) {
        let list: Vec<_> = board.solutions().collect();
        let mut times = [0; PARTS];
        for solution in (0..400).flat_map(|seed| board.sample(1, seed)) {
            times[list.binary_search(&solution).unwrap() * PARTS / list.len()] += 1;
        }
        let chi_squared = times.iter().map(|times| (f64::from(*times) - 20.0).powi(2) / 20.0).sum::<f64>();
        // The 99.9th percentile for 19 degrees of freedom.
        assert!(chi_squared < 43.8, "{times:?}");
    }
}

#[test]
fn samples_of_cases_are_uniform_and_have_the_list_s_columns() {
    let tables = Tables::default();
    let of_type = |id| Selection { scope: Scope::Type(TypeId::new(id).unwrap()), ..Selection::default() };
    let lengths = |min, max| Difficulty::new(None, Some(min), Some(max)).unwrap();
    let group = Scope::Group("169-0u".parse().unwrap());
    for (selection, size) in [
        (of_type(0), 3),
        (Selection { with_info: true, with_length: true, ..of_type(1) }, 1),
        (Selection { difficulty: lengths(1, 1), ..of_type(1) }, 1),
        (Selection { scope: group, difficulty: lengths(80, 200), with_info: true, ..Selection::default() }, 1),
    ] {
        let row = |case: puzzled::klotski::ListedCase| (case.code, case.info.map(|info| info.to_string()), case.length);
        let list = tables.cases(selection.clone()).unwrap().map(row).collect();
        assert_uniform(list, size, |size, seed| {
            tables.sample(selection.clone(), size, seed).unwrap().map(row).collect()
        });
    }
}

#[test]
fn a_sample_of_a_short_list_is_the_list() {
    for board in [Board::free(8), Board::unique(8), Board::free(3), Board::free(1)].map(Result::unwrap) {
        for size in [92, 93, u64::MAX] {
            assert!(board.sample(size, 1).eq(board.solutions()));
        }
        assert_eq!(board.sample(0, 1).next(), None);
    }
}

/// No draw would ever hit on this board.
#[test]
fn a_few_solutions_among_very_many_guesses_are_found() {
    let solution = Board::free(25).unwrap().solutions().next().unwrap();
    let placed: Vec<_> = solution.queens().take(11).collect();
    let board = Board::new(25, &placed, &[]).unwrap();
    let list: Vec<_> = board.solutions().collect();
    assert_eq!(board.sample(1, 5).filter(|solution| list.contains(solution)).count(), 1);
}
