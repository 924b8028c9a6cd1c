//! N queens against published figures and plain backtracking.

use std::ops::RangeInclusive;

use fastrand::Rng;
use proptest::prelude::*;
use puzzled::{
    Job, Shard,
    api::{self, CountSolutionsRequest, ListSolutionsRequest, count_solutions_response::Sum},
    queens::Board,
};
use sha2::{Digest, Sha256};

use crate::{
    client::{Client, packed, to_api},
    levels::levels,
    property::Checker,
    reference::{
        Square, any_squares,
        queens::{attacks, solutions, unique_solutions},
        sample,
    },
};

/// OEIS A000170, from n = 1.
const TOTALS: [u64; 17] =
    [1, 0, 0, 2, 10, 4, 40, 92, 352, 724, 2680, 14_200, 73_712, 365_596, 2_279_184, 14_772_512, 95_815_104];
/// OEIS A002562, from n = 1.
const UNIQUE: [u64; 17] = [1, 0, 0, 1, 2, 1, 6, 12, 46, 92, 341, 1787, 9233, 45_752, 285_053, 1_846_955, 11_977_939];

#[derive(Clone, Debug, Default)]
pub struct Puzzle {
    pub n: i32,
    pub placed: Vec<Square>,
    pub forbidden: Vec<Square>,
    pub unique: bool,
}

impl Puzzle {
    pub fn free(n: i32, unique: bool) -> Self {
        Self { n, unique, ..Self::default() }
    }

    /// A board of side 1 to 11, with a few placed queens and forbidden squares.
    fn any() -> impl Strategy<Value = Self> {
        let on_board = |n: i32| (Just(n), any_squares(n, n, 3), any_squares(n, n, 2 * n as usize), any::<bool>());
        (1..=11).prop_flat_map(on_board).prop_map(|(n, queens, mut forbidden, is_symmetric)| {
            let mut placed: Vec<Square> = Vec::new();
            for square in queens {
                if !placed.iter().any(|&queen| attacks(queen, square)) {
                    placed.push(square);
                }
            }
            // A count takes a short cut on a board that is its own mirror image.
            if is_symmetric {
                forbidden.extend(forbidden.clone().into_iter().map(|(row, column)| (row, n - 1 - column)));
            }
            forbidden.retain(|square| !placed.contains(square));
            Self { n, placed, forbidden, unique: false }
        })
    }

    pub fn random(rng: &mut Rng) -> Self {
        sample(Self::any(), rng)
    }

    /// A large board on which all but a few queens of one solution are placed.
    fn nearly_solved(n: i32) -> impl Strategy<Value = Self> {
        // Queens a knight's jump apart solve these sizes.
        assert!(!matches!(n % 6, 2 | 3) || n == 32);
        let column = |row: i32| match (n, row < n / 2) {
            (32, true) => (2 * row + 15) % 32,
            (32, false) => 31 - (2 * (31 - row) + 15) % 32,
            (_, true) => 2 * row + 1,
            (_, false) => 2 * (row - n / 2),
        };
        let solution: Vec<_> = (0..n).map(|row| (row, column(row))).collect();
        (Just(solution).prop_shuffle(), 0..=14usize).prop_map(move |(mut placed, open_rows)| {
            placed.truncate(n as usize - open_rows);
            Self { placed, ..Self::free(n, false) }
        })
    }

    pub fn count_request(&self) -> CountSolutionsRequest {
        let ListSolutionsRequest { n, placed, forbidden, unique, .. } = self.list_request();
        CountSolutionsRequest { n, placed, forbidden, unique, ..Default::default() }
    }

    pub fn list_request(&self) -> ListSolutionsRequest {
        let placed = to_api(&self.placed);
        let forbidden = to_api(&self.forbidden);
        ListSolutionsRequest { n: self.n as u32, placed, forbidden, unique: self.unique, ..Default::default() }
    }

    pub fn solutions(&self) -> Vec<Vec<u8>> {
        if self.unique { unique_solutions(self.n) } else { solutions(self.n, &self.placed, &self.forbidden) }
    }

    fn board(&self) -> Board {
        let squares = |squares| to_api(squares).iter().map(Into::into).collect::<Vec<_>>();
        let n = self.n as u32;
        if self.unique { Board::unique(n) } else { Board::new(n, &squares(&self.placed), &squares(&self.forbidden)) }
            .unwrap()
    }
}

fn special_boards() -> Vec<Puzzle> {
    let mut all: Vec<_> = (1..=12).flat_map(|n| [Puzzle::free(n, false), Puzzle::free(n, true)]).collect();
    // A queen in the middle column leaves an odd board its own mirror image.
    all.extend((0..9).map(|row| Puzzle { placed: vec![(row, 4)], ..Puzzle::free(9, false) }));
    all.push(Puzzle { forbidden: (0..8).map(|column| (5, column)).collect(), ..Puzzle::free(8, false) });
    all
}

async fn assert_published_counts(sides: RangeInclusive<usize>) {
    let client = Client::start();
    for n in sides {
        for (unique, expected) in [(false, TOTALS[n - 1]), (true, UNIQUE[n - 1])] {
            let whole = Puzzle::free(n as i32, unique).count_request();
            assert_eq!(client.ask(whole.clone()).await.sum, Some(Sum::Count(expected)), "{whole:?}");

            let count = 2 + n as u32 % 6;
            let mut eighths = 0;
            for index in 0..count {
                let options = api::CountOptions { shard: Some(api::Shard { index, count }), ..Default::default() };
                let shard = CountSolutionsRequest { options: Some(options), ..whole.clone() };
                eighths += match (unique, client.ask(shard).await.sum) {
                    (false, Some(Sum::Count(count))) => 8 * count,
                    (true, Some(Sum::Eighths(eighths))) => eighths,
                    wrong => panic!("{wrong:?}"),
                };
            }
            assert_eq!(eighths, 8 * expected, "{count} shards of {whole:?}");
        }
    }
}

#[tokio::test]
async fn counts_up_to_15_are_the_published_ones_whole_and_in_shards() {
    assert_published_counts(1..=15).await;
}

#[tokio::test]
async fn counts_of_16_and_17_are_the_published_ones_whole_and_in_shards() {
    assert_published_counts(16..=17).await;
}

#[tokio::test]
async fn lists_have_the_known_digests() {
    let client = Client::start();
    for (n, digest) in [
        (8, "a68bf4dc730abf1c1b2e6d1c037ce9ccbae6ac23d93d70db377968b725639d5a"),
        (11, "bd0a3477491adf4ce06ffb3c24122efb1ae804a204160396278a3f5b73ab31ba"),
    ] {
        let list = client.list(ListSolutionsRequest { n, options: packed(), ..Default::default() }).await;
        assert_eq!(hex::encode(Sha256::digest(list.packed_solutions)), digest);
    }
}

/// A list of the right length that ascends and holds only solutions is the right list.
#[tokio::test]
async fn lists_past_the_reach_of_backtracking_ascend_through_all_solutions() {
    let client = Client::start();
    for (n, unique, expected) in [(13, false, TOTALS[12]), (14, false, TOTALS[13]), (14, true, UNIQUE[13])] {
        let list = client.list(ListSolutionsRequest { n, unique, options: packed(), ..Default::default() }).await;
        let records: Vec<_> = list.packed_solutions.chunks(n as usize).collect();
        assert_eq!(records.len() as u64, expected);
        assert!(records.is_sorted_by(|a, b| a < b) && records.iter().all(|record| is_solution(record)));
        assert!(!unique || records.iter().all(|record| crate::reference::queens::is_least_image(record)));
    }
}

pub fn is_solution(columns: &[u8]) -> bool {
    let queens = || (0..).zip(columns.iter().map(|&column| i32::from(column)));
    queens().all(|a| a.1 < columns.len() as i32 && queens().all(|b| !attacks(a, b)))
}

#[tokio::test]
async fn naucks_problem_of_1850_has_two_completions() {
    let nauck = Puzzle { placed: vec![(4, 1), (3, 3)], ..Puzzle::free(8, false) };
    assert_eq!(Client::start().ask(nauck.count_request()).await.sum, Some(Sum::Count(2)));
}

/// The API does not choose the width, so the narrower ones are asked of the library.
async fn assert_matches_backtracking(client: &Client, puzzle: Puzzle) {
    let expected = puzzle.solutions();
    let count = expected.len() as u64;
    let is_countable = puzzle.n <= 28;
    let list = client.list(ListSolutionsRequest { options: packed(), ..puzzle.list_request() }).await;
    assert!(list.packed_solutions == expected.concat(), "{puzzle:?}");
    if is_countable {
        assert_eq!(client.ask(puzzle.count_request()).await.sum, Some(Sum::Count(count)), "{puzzle:?}");
    }
    for level in levels() {
        let board = puzzle.board().with_level(level);
        assert!(board.list().whole() == expected.concat(), "{level:?} {puzzle:?}");
        if is_countable {
            assert_eq!(board.count(Shard::WHOLE).unwrap().whole(), count, "{level:?} {puzzle:?}");
        }
    }
}

#[tokio::test]
async fn special_boards_match_backtracking_at_every_vector_width() {
    let client = Client::start();
    for puzzle in special_boards() {
        assert_matches_backtracking(&client, puzzle).await;
    }
}

#[test]
fn random_boards_match_backtracking_at_every_vector_width() {
    let checker = Checker::start();
    checker.check(200, Puzzle::any(), assert_matches_backtracking);
    for n in [16, 17, 19, 22, 25, 28, 29, 31, 32] {
        checker.check(4, Puzzle::nearly_solved(n), assert_matches_backtracking);
    }
}

#[test]
fn larger_free_boards_count_right_at_every_vector_width() {
    for level in levels() {
        for n in 13..=15 {
            let count = |board: Board| board.with_level(level).count(Shard::WHOLE).unwrap().whole();
            assert_eq!(count(Board::free(n as u32).unwrap()), TOTALS[n - 1], "{level:?}");
            assert_eq!(count(Board::unique(n as u32).unwrap()), UNIQUE[n - 1], "{level:?}");
            // Shards are counted in another way.
            let board = Board::free(n as u32).unwrap().with_level(level);
            let shards = Shard::all(2).map(|shard| board.count(shard).unwrap().whole());
            assert_eq!(shards.sum::<u64>(), TOTALS[n - 1], "{level:?}");
        }
    }
}
