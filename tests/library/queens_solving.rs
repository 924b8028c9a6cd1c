//! Finding solutions of queens boards, against the counter and an obvious checker.

use std::{collections::HashSet, num::NonZeroUsize};

use fastrand::Rng;
use puzzled::{
    Resources, Square,
    queens::{Board, Error, FindError, Found, Method, Puzzle},
};

use crate::{levels::levels, reference::queens::is_solution};

/// A board as it is given.
#[derive(Clone, Debug, Default)]
struct Given {
    n: u32,
    placed: Vec<Square>,
    forbidden: Vec<Square>,
}

impl Given {
    fn free(n: u32) -> Self {
        Self { n, ..Self::default() }
    }

    /// Each row has about this many free squares.
    fn blocked(rng: &mut Rng, n: u32, free: f64) -> Self {
        let squares = (0..n * n).map(|cell| Square::new(cell / n, cell % n));
        Self { forbidden: squares.filter(|_| rng.f64() * f64::from(n) >= free).collect(), ..Self::free(n) }
    }

    /// Some queens of a solution, chosen at random.
    fn part_of(rng: &mut Rng, solution: &[u32], queens: usize) -> Self {
        let mut placed: Vec<_> = (0..).zip(solution).map(|(row, &column)| Square::new(row, column)).collect();
        rng.shuffle(&mut placed);
        placed.truncate(queens);
        Self { placed, ..Self::free(solution.len() as u32) }
    }

    /// A small board, from free to hopeless, perhaps with a queen or two.
    fn small(rng: &mut Rng, most_n: u32) -> Self {
        let n = rng.u32(1..=most_n);
        let free = if n <= 8 { 2.0 + rng.f64() * 8.0 } else { 4.0 + rng.f64() * 3.0 };
        let mut given = Self::blocked(rng, n, free);
        for _ in 0..rng.u32(..4) {
            given.placed.push(Square::new(rng.u32(..n), rng.u32(..n)));
            if Board::new(n, &given.placed, &given.forbidden).is_err() {
                given.placed.pop();
            }
        }
        given
    }

    fn puzzle(&self) -> Puzzle {
        Puzzle::new(self.n, &self.placed, &self.forbidden).unwrap()
    }

    fn count(&self) -> usize {
        Board::new(self.n, &self.placed, &self.forbidden).unwrap().solution_count().unwrap() as usize
    }

    /// Checks that these are different solutions of the board.
    #[track_caller]
    fn check(&self, solutions: &[Vec<u32>]) {
        for columns in solutions {
            let has_queen = |square: &Square| columns[square.row as usize] == square.column;
            assert!(columns.len() == self.n as usize && is_solution(columns), "n = {}", self.n);
            assert!(self.placed.iter().all(has_queen) && !self.forbidden.iter().any(has_queen), "n = {}", self.n);
        }
        assert_eq!(solutions.iter().collect::<HashSet<_>>().len(), solutions.len());
    }

    /// Finds solutions within some seconds, and checks them.
    #[track_caller]
    fn find(&self, limit: u64, seed: u64) -> Found {
        let found = self.puzzle().find_within(limit, seed, Resources::default(), 50_000_000).unwrap();
        self.check(&found.solutions);
        assert_eq!(found.is_all, (found.solutions.len() as u64) < limit);
        found
    }
}

/// Queens a knight's jump apart, which solve a side that leaves 0 or 4 when divided by 6.
fn staircase(n: u32) -> Vec<u32> {
    (0..n).map(|row| if row < n / 2 { 2 * row + 1 } else { 2 * row - n }).collect()
}

#[test]
fn the_exact_search_finds_as_many_as_the_counter_at_every_vector_width() {
    let mut rng = Rng::with_seed(1);
    let mut unsolvable = 0;
    for seed in 0..300 {
        let given = Given::small(&mut rng, 20);
        let find = |level, method| {
            given.puzzle().with_level(level).with_method(method).find(u64::MAX, seed, Resources::default()).unwrap()
        };
        for method in [Method::Exact, Method::Any] {
            let answers: Vec<_> = levels().into_iter().map(|level| find(level, method)).collect();
            given.check(&answers[0].solutions);
            assert_eq!((answers[0].solutions.len(), answers[0].is_all), (given.count(), true), "{given:?}");
            assert!(answers.iter().all(|answer| *answer == answers[0]), "{given:?}");
            unsolvable += usize::from(answers[0].solutions.is_empty());
        }
    }
    assert!((100..500).contains(&unsolvable), "{unsolvable}");
}

#[test]
fn the_local_searches_find_a_solution_just_where_the_counter_has_one_at_every_vector_width() {
    let mut rng = Rng::with_seed(2);
    let mut solvable = 0;
    for seed in 0..150 {
        let given = Given::small(&mut rng, 9);
        let is_solvable = given.count() > 0;
        solvable += usize::from(is_solvable);
        for (level, (method, steps)) in
            levels().into_iter().flat_map(|level| [(level, (Method::Swaps, 200)), (level, (Method::Walk, 1))])
        {
            // Where there is none, they go on until they are stopped.
            let steps = if is_solvable { 10_000_000 } else { steps };
            let puzzle = given.puzzle().with_level(level).with_method(method);
            let found = puzzle.find_within(1, seed, Resources::default(), steps);
            let solutions = found.map_or_else(|_| Vec::new(), |found| found.solutions);
            given.check(&solutions);
            assert_eq!(solutions.len(), usize::from(is_solvable), "{method:?} {given:?}");
        }
    }
    assert!((30..120).contains(&solvable), "{solvable}");
}

/// OEIS A000170. Rows of over 8 squares take more than one plane, and the rounds grow to their full size.
#[test]
fn a_free_board_gives_each_of_its_solutions_once() {
    for (n, count) in [(1, 1), (2, 0), (3, 0), (6, 4), (10, 724), (12, 14_200)] {
        assert_eq!(Given::free(n).find(u64::MAX, n.into()).solutions.len(), count);
    }
}

/// A few open rows of a large board, where a solution can be counted by trying every order of their columns.
#[test]
fn few_open_rows_of_a_large_board_are_solved_or_refuted() {
    fn count(columns: &mut Vec<u32>, open_rows: &[usize], forbidden: &[Square]) -> usize {
        let Some((&row, later)) = open_rows.split_first() else { return usize::from(is_solution(columns)) };
        let with_column_of = |&other: &usize| {
            columns.swap(row, other);
            let is_allowed = !forbidden.contains(&Square::new(row as u32, columns[row]));
            let found = if is_allowed { count(columns, later, forbidden) } else { 0 };
            columns.swap(row, other);
            found
        };
        open_rows.iter().map(with_column_of).sum()
    }
    let mut rng = Rng::with_seed(3);
    for seed in 0..6 {
        let mut solution = Given::free(2550).find(1, seed).solutions.remove(0);
        let mut given = Given::part_of(&mut rng, &solution, 2550);
        let open = given.placed.split_off(2544);
        given.forbidden.extend(open.first().filter(|_| seed % 2 == 0));
        let rows: Vec<_> = open.iter().map(|square| square.row as usize).collect();
        assert_eq!(given.find(1000, seed).solutions.len(), count(&mut solution, &rows, &given.forbidden));
    }
}

#[test]
fn boards_with_part_of_a_solution_placed_are_completed() {
    let mut rng = Rng::with_seed(4);
    for n in [100, 1000, 100_000] {
        for solution in [staircase(n), Given::free(n).find(1, 9).solutions.remove(0)] {
            for percent in [10, 50, 90, 99] {
                let given = Given::part_of(&mut rng, &solution, n as usize * percent / 100);
                assert_eq!(given.find(1, rng.u64(..)).solutions.len(), 1, "{n} {percent}");
            }
        }
    }
}

#[test]
fn boards_with_a_fifth_of_their_squares_free_are_completed() {
    let mut rng = Rng::with_seed(5);
    for n in 65..=128 {
        assert_eq!(Given::blocked(&mut rng, n, f64::from(n) / 5.0).find(1, n.into()).solutions.len(), 1);
    }
}

/// These have lines that are too wide for a table, or too many.
#[test]
fn the_exact_search_alone_completes_large_boards_at_every_vector_width() {
    let mut rng = Rng::with_seed(6);
    for given in [Given::free(40), Given::blocked(&mut rng, 50, 13.0), Given::blocked(&mut rng, 100, 20.0)] {
        let find = |level| given.puzzle().with_level(level).with_method(Method::Exact).find(3, 0, Resources::default());
        let answers: Vec<_> = levels().into_iter().map(|level| find(level).unwrap().solutions).collect();
        given.check(&answers[0]);
        assert!(answers.iter().all(|answer| answer.len() == 3 && *answer == answers[0]));
    }
}

/// Each row has the square of one solution, and few others.
#[test]
fn a_large_sparse_board_is_searched_to_its_end() {
    let mut rng = Rng::with_seed(7);
    let solution = Given::free(300).find(1, 0).solutions.remove(0);
    let mut given = Given::blocked(&mut rng, 300, 1.5);
    given.forbidden.retain(|square| solution[square.row as usize] != square.column);
    let found = given.find(1000, 0);
    assert!(found.is_all && found.solutions.contains(&solution));
}

#[test]
fn tight_lines_of_a_loose_board_are_filled_or_refuted() {
    let n = 2000;
    let keep_only = |lines: &[u32], kept: &[u32], is_row: bool| {
        let squares = lines.iter().flat_map(|&line| (0..n).map(move |other| (line, other)));
        let squares = squares.filter(|(_, other)| !kept.contains(other));
        let square = |(line, other)| if is_row { Square::new(line, other) } else { Square::new(other, line) };
        Given { forbidden: squares.map(square).collect(), ..Given::free(n) }
    };
    let lines: Vec<_> = (0..20).map(|index| 900 + 7 * index).collect();
    for is_row in [true, false] {
        assert_eq!(keep_only(&lines, &lines, is_row).find(2, 0).solutions.len(), 2);
        assert_eq!(keep_only(&[1999], &[1000], is_row).find(1, 0).solutions.len(), 1);
        assert!(keep_only(&[5], &[], is_row).find(1, 0).is_all);
        assert!(keep_only(&lines, &lines[1..], is_row).find(1, 0).is_all);
        // These are the boards of side 3, which has a matching but no solution.
        assert!(keep_only(&[7, 8, 9], &[100, 101, 102], is_row).find(1, 0).is_all);
    }
}

#[test]
fn the_answer_depends_on_the_seed_but_not_on_the_threads_or_the_limit() {
    let mut rng = Rng::with_seed(8);
    for given in
        [Given::blocked(&mut rng, 44, 8.0), Given::blocked(&mut rng, 80, 11.0), Given::free(9), Given::free(500)]
    {
        let alone = given.find(12, 5).solutions;
        assert_eq!(alone.len(), 12);
        for threads in [2, 5].map(NonZeroUsize::new).into_iter().flatten() {
            assert_eq!(
                given.puzzle().find(12, 5, Resources { threads, ..Resources::default() }).unwrap().solutions,
                alone
            );
        }
        assert_eq!(given.puzzle().solve(5).as_ref(), alone.first());
        assert_ne!(given.find(12, 6).solutions, alone);
    }
}

#[test]
fn a_search_takes_no_more_memory_than_it_is_given() {
    let mut rng = Rng::with_seed(9);
    let one_tight_row =
        Given { forbidden: (1..3000).map(|column| Square::new(2999, column)).collect(), ..Given::free(3000) };
    let boards =
        [Given::free(10), Given::free(200_000), Given::blocked(&mut rng, 48, 7.1), Given::blocked(&mut rng, 200, 14.0)];
    for (given, limit) in boards.into_iter().chain([one_tight_row]).zip([500, 2, 1, 1, 1]) {
        let puzzle = given.puzzle();
        let find = |memory| puzzle.find(limit, 0, Resources { memory, ..Resources::default() });
        let peak = allocation_counter::measure(|| _ = find(usize::MAX).unwrap()).bytes_max as usize;
        assert_eq!(find(peak - 1), Err(FindError::OutOfMemory), "n = {}", given.n);
    }
}

#[test]
fn a_loose_board_takes_memory_in_proportion_to_its_side() {
    for n in [10_000, 100_000, 1_000_000] {
        let resources = Resources { memory: 10 * n as usize + (32 << 10), ..Resources::default() };
        assert!(is_solution(&Given::free(n).puzzle().find(1, 0, resources).unwrap().solutions[0]));
    }
}

#[test]
fn a_hard_search_gives_up_rather_than_call_a_board_unsolvable() {
    let puzzle = Given::blocked(&mut Rng::with_seed(10), 100, 7.8).puzzle();
    assert_eq!(puzzle.find_within(1, 0, Resources::default(), 100_000), Err(FindError::OutOfSteps));
}

#[test]
fn a_refusal_names_the_two_queens_that_clash() {
    let queen = Square::new(5000, 6000);
    let refusal = |other| Puzzle::new(10_000_000, &[Square::new(0, 1), queen, other], &[]).unwrap_err();
    for other in [(5000, 9), (9, 6000), (9_005_000, 9_006_000), (10_990, 10)] {
        let other = Square::new(other.0, other.1);
        assert_eq!(refusal(other), Error::Attack(queen, other));
    }
    assert_eq!(refusal(queen), Error::SharedSquare(queen));
    assert_eq!(Puzzle::new(7000, &[queen], &[queen]).unwrap_err(), Error::OnForbidden(queen));
    assert_eq!(Puzzle::new(10_000_001, &[], &[]).unwrap_err(), Error::Side { n: 10_000_001, limit: 10_000_000 });
}
