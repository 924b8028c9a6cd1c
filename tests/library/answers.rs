//! Plain answers, typed iterators and jobs.

use puzzled::{
    Job, ListJob, Shard, Square,
    klotski::{self, CommonCode, Difficulty, Exploration, Extent, Goal, Length, Metric, Scope, Selection, Tables},
    moves::{Kind, Piece, Position},
    queens::{self, Board, Eighths},
};

use crate::reference;

/// OEIS A002562.
#[test]
fn a_unique_count_is_in_solutions_and_only_its_shards_are_in_eighths() {
    for (n, expected) in [(1, 1), (8, 12), (14, 45_752)] {
        let board = Board::unique(n).unwrap();
        let job = board.count(Shard::WHOLE).unwrap();
        assert_eq!(job.whole(), expected);
        assert_eq!(job.pieces(1).sum::<u64>(), expected);
        assert_eq!(board.solution_count(), Ok(expected));

        let first = Shard::new(0, 5).unwrap();
        assert_eq!(board.count(first).err(), Some(queens::Error::ShardOfUnique(first)));
        let sum: Eighths = Shard::all(5).map(|shard| queens::count_eighths(n, shard).unwrap()).sum();
        assert_eq!(sum, Eighths(8 * expected));
        assert_eq!(sum.solutions(), Some(expected));
    }
    assert_eq!(Eighths(92).solutions(), None);
}

#[test]
fn solutions_are_those_of_backtracking() {
    let solutions: Vec<_> = Board::free(10).unwrap().solutions().collect();
    assert!(solutions.iter().map(queens::Solution::columns).eq(reference::queens::solutions(10, &[], &[])));
    assert!(solutions[0].queens().take(2).eq([Square::new(0, 0), Square::new(1, 2)]));
    let unique = Board::unique(10).unwrap().solutions().map(|solution| solution.columns().to_vec());
    assert!(unique.eq(reference::queens::unique_solutions(10)));
    assert_eq!(Board::free(3).unwrap().solutions().next(), None);
    // The whole of this list would take years.
    assert_eq!(Board::free(25).unwrap().solutions().next().unwrap().columns()[..6], [0, 2, 4, 1, 3, 8]);
}

#[test]
fn combinations_are_those_of_the_simulation() {
    use reference::moves::Kind::{Queen, Rook};
    let pieces = [(Kind::Queen, Square::new(15, 15)), (Kind::Rook, Square::new(15, 0))];
    let position = Position::new(16, pieces.map(|(kind, square)| Piece { kind, square }).into()).unwrap();
    let expected = reference::moves::combinations(16, &[(Queen, (15, 15)), (Rook, (15, 0))]);
    assert_eq!(position.combination_count(), expected.len() as u64);
    let pair = |square: Square| (square.row as i32, square.column as i32);
    assert!(position.combinations().map(|found| Vec::from_iter(found.destinations().map(pair))).eq(expected));
}

#[test]
fn klotski_cases_come_with_what_was_asked() {
    let tables = Tables::default();
    let classic: CommonCode = "1A9BF0C00".parse().unwrap();
    let plain = Selection { scope: Scope::Type(classic.type_id()), metric: Metric::Steps, ..Selection::default() };
    let cases: Vec<_> =
        tables.cases(Selection { with_info: true, with_length: true, ..plain.clone() }).unwrap().collect();
    assert!(cases.iter().map(|case| case.code).eq(tables.list(plain.clone()).unwrap().whole().codes));
    assert_eq!(tables.count(plain.clone()), Ok(cases.len() as u64));
    for case in &cases {
        assert_eq!(case.info, Some(tables.info(case.code)));
        assert_eq!(case.length, Some(tables.length(case.code, Metric::Steps)));
    }
    assert!(tables.cases(plain.clone()).unwrap().all(|case| case.info.is_none() && case.length.is_none()));
    assert_eq!(tables.length(classic, Metric::Steps), Length::Solvable(116));

    let solvable = Selection { difficulty: Difficulty::new(Some(true), None, None).unwrap(), ..plain };
    assert_eq!(tables.count(solvable), Ok(53_954));
    assert_eq!(cases.iter().filter(|case| case.length != Some(Length::Unsolvable)).count(), 53_954);
    for case in cases.iter().step_by(1999) {
        let by_table = tables.solve(case.code, Metric::Steps, Goal::STANDARD, false);
        assert_eq!(klotski::solve(case.code, Metric::Steps, Goal::STANDARD), by_table);
    }
}

#[test]
fn an_exploration_gives_each_case_with_its_distance() {
    let start = reference::klotski::Case::from_code(0x1_A9BF_0C00).unwrap();
    let distances = reference::klotski::distances([start], reference::klotski::Metric::Moves);
    let mut expected: Vec<_> = distances.iter().map(|(case, &distance)| (distance as u16, case.code())).collect();
    expected.sort_unstable();
    for furthest_only in [false, true] {
        let extent = Extent { furthest_only, ..Extent::default() };
        let exploration = Exploration::new("1A9BF0C00".parse().unwrap(), Metric::Moves, extent);
        let kept = expected.iter().filter(|case| !furthest_only || case.0 == expected[expected.len() - 1].0);
        assert!(exploration.cases().map(|(code, distance)| (distance, code.value())).eq(kept.copied()));
    }
}

fn assert_shards_make_the_list<L: ListJob, T: PartialEq>(list: impl Fn() -> L, records: fn(L::Output) -> Vec<T>) {
    let whole = records(list().whole());
    assert!(!whole.is_empty());
    for count in [1, 7] {
        let shards: Vec<_> = Shard::all(count).map(|shard| list().shard(shard)).collect();
        assert!(shards.iter().flat_map(|shard| records(shard.whole())).eq(records(list().whole())));
        assert!(shards.iter().flat_map(|shard| shard.pieces(100)).flat_map(records).collect::<Vec<_>>() == whole);
    }
}

#[test]
fn the_shards_of_each_list_make_the_whole() {
    assert_shards_make_the_list(|| Board::unique(11).unwrap().list(), |bytes| bytes);
    let rooks = (0..3).map(|at| Piece { kind: Kind::Rook, square: Square::new(at, at) }).collect();
    let position = Position::new(8, rooks).unwrap();
    assert_shards_make_the_list(|| position.list(), |bytes| bytes);

    let tables = Tables::default();
    let classic: CommonCode = "1A9BF0C00".parse().unwrap();
    let selection = Selection { scope: Scope::Type(classic.type_id()), ..Selection::default() };
    assert_shards_make_the_list(|| tables.list(selection.clone()).unwrap(), |cases| cases.codes);
    assert_shards_make_the_list(|| Exploration::new(classic, Metric::Moves, Extent::default()), |found| found.codes);
}
