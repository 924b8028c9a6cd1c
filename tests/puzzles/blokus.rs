//! Blokus against known boards and the rules of play.

use std::{
    cell::Cell,
    collections::{BTreeMap, BTreeSet},
};

use fastrand::Rng;
use proptest::{prelude::*, sample::Index};
use puzzled::api::{self, BlokusRule, ListEnd, ListPlacementsRequest, ValidateBoardRequest};

use crate::{
    client::{Client, assert_limited, from_api, to_api},
    property::Checker,
    reference::{
        DIAGONAL, STRAIGHT, Square, add, any_squares,
        blokus::{Board, FREE, Game, ORIENTATIONS, OTHER, OWN, Placement, placements_from},
        sample, squares,
    },
};

pub fn validate_request(board: &Board) -> ValidateBoardRequest {
    let is_default = board.starts == Board::empty(board.side()).starts;
    ValidateBoardRequest { rows: board.rows(), start_cells: if is_default { vec![] } else { to_api(&board.starts) } }
}

fn list_request(board: &Board, limit: Option<u64>) -> ListPlacementsRequest {
    let ValidateBoardRequest { rows, start_cells } = validate_request(board);
    ListPlacementsRequest { rows, start_cells, limit }
}

fn placements(placements: &[api::Placement]) -> Vec<Placement> {
    let name = |name: &str| ORIENTATIONS.iter().find(|known| known.piece == name).unwrap().piece;
    let read =
        |one: &api::Placement| Placement { piece: name(&one.piece), cells: one.cells.iter().map(from_api).collect() };
    placements.iter().map(read).collect()
}

/// Some games have start cells of their own, and some share the board with other players.
fn any_game() -> impl Strategy<Value = Game> {
    let on_board = |side: i32| {
        let starts = any_squares(side, side, 3).prop_filter("a game needs a start", |starts| !starts.is_empty());
        let others = any_squares(side, side, (side * side / 5) as usize);
        (Just(side), prop::option::of(starts), prop::option::of(others))
    };
    let choices = prop::collection::vec(any::<Index>(), 0..=25);
    ((1..=20).prop_flat_map(on_board), choices).prop_map(|((side, starts, others), choices)| {
        let mut board = Board::empty(side);
        board.starts = starts.unwrap_or(board.starts);
        others.into_iter().flatten().for_each(|cell| board.set(cell, OTHER));
        let mut game = Game::new(board);
        for choice in choices {
            let legal = game.placements();
            if legal.is_empty() {
                break;
            }
            game.lay(choice.get(&legal).clone());
        }
        game
    })
}

pub fn random_game(rng: &mut Rng) -> Game {
    sample(any_game(), rng)
}

/// The sets of the player's cells that these steps join, by their first cells.
fn connected(board: &Board, steps: &[Square]) -> Vec<Vec<Square>> {
    let mut left = BTreeSet::from_iter(board.own_cells());
    let mut sets = Vec::new();
    while let Some(first) = left.pop_first() {
        let mut set = Vec::new();
        let mut open = vec![first];
        while let Some(cell) = open.pop() {
            set.push(cell);
            open.extend(steps.iter().filter_map(|&step| left.take(&add(cell, step))));
        }
        set.sort();
        sets.push(set);
    }
    sets
}

/// Checks the pieces and the broken rules of an invalid board against the API's definitions.
fn assert_explains(board: &Board, verdict: &api::ValidateBoardResponse) {
    let faults = |rule| -> BTreeSet<Vec<Square>> {
        let broken = verdict.violations.iter().filter(|violation| violation.rule() == rule);
        broken.map(|violation| violation.cells.iter().map(from_api).collect()).collect()
    };
    let (small, large): (Vec<_>, Vec<_>) = connected(board, &STRAIGHT).into_iter().partition(|cells| cells.len() <= 5);
    assert_eq!(faults(BlokusRule::RegionTooLarge), BTreeSet::from_iter(large));

    let piece = |cells: &Vec<Square>| placements_from(&cells[..1]).find(|placement| placement.cells == *cells).unwrap();
    let pieces: Vec<_> = small.iter().map(piece).collect();
    assert_eq!(placements(&verdict.pieces), pieces);
    let mut copies = BTreeMap::<_, Vec<_>>::new();
    pieces.into_iter().for_each(|placement| copies.entry(placement.piece).or_default().push(placement.cells));
    let repeated = copies.values().filter(|copies| copies.len() > 1).map(|copies| sorted(&copies.concat()));
    assert_eq!(faults(BlokusRule::PieceRepeated), repeated.collect());

    let clusters = BTreeSet::from_iter(connected(board, &[STRAIGHT, DIAGONAL].concat()));
    let starts = BTreeSet::from_iter(&board.starts);
    let rank = |cluster: &Vec<Square>| (cluster.iter().any(|cell| starts.contains(cell)), cluster.len());
    let apart = faults(BlokusRule::NotJoined);
    let best = clusters.iter().map(rank).max().unwrap();
    assert!(apart.is_subset(&clusters));
    assert_eq!(clusters.difference(&apart).map(rank).collect::<Vec<_>>(), [best]);
    let uncovered = (!best.0).then(|| sorted(&board.starts));
    assert_eq!(faults(BlokusRule::StartNotCovered), BTreeSet::from_iter(uncovered));

    for violation in &verdict.violations {
        let api::Square { row, column } = violation.cells[0];
        assert!(violation.message.contains(&format!("({row},{column})")), "{}", violation.message);
    }
}

fn sorted(cells: &[Square]) -> Vec<Square> {
    BTreeSet::from_iter(cells).into_iter().copied().collect()
}

/// Returns the verdict.
async fn assert_follows_the_rules(client: &Client, board: &Board) -> bool {
    let verdict = client.ask(validate_request(board)).await;
    let valid = board.is_valid();
    assert_eq!((verdict.valid, verdict.violations.is_empty()), (valid, valid), "{:#?}", board.rows());
    if valid {
        let mut game = Game::new(board.cleared());
        for placement in placements(&verdict.pieces) {
            assert!(game.allows(&placement), "{placement:?} in {:#?}", board.rows());
            game.lay(placement);
        }
        assert_eq!(game.board, *board);
        let listed = client.list(list_request(board, None)).await.placements;
        assert!(placements(&listed) == game.placements(), "{:#?}", board.rows());
    } else {
        assert_explains(board, &verdict);
        client.refuses(list_request(board, None), "rows", &verdict.violations[0].message).await;
    }
    valid
}

#[test]
fn random_games_are_valid_and_a_changed_cell_is_judged_by_the_rules() {
    let verdicts = [Cell::new(0), Cell::new(0)];
    let changes = prop::collection::vec((any::<Index>(), prop::sample::select(&[FREE, OTHER][..])), 6);
    Checker::start().check(150, (any_game(), changes), async |client, (Game { board, .. }, changes)| {
        assert!(assert_follows_the_rules(client, &board).await);
        let mut unchanged: Vec<_> = squares(board.side(), board.side()).collect();
        for (choice, not_own) in changes.into_iter().take(unchanged.len()) {
            let cell = unchanged.swap_remove(choice.index(unchanged.len()));
            let mut changed = board.clone();
            changed.set(cell, if board.holds(cell, OWN) { not_own } else { OWN });
            verdicts[usize::from(assert_follows_the_rules(client, &changed).await)].update(|boards| boards + 1);
        }
    });
    assert!(verdicts.iter().all(|boards| boards.get() > 50), "too one-sided to tell: {verdicts:?}");
}

#[tokio::test]
async fn every_board_of_side_three_is_judged_by_the_rules() {
    let client = Client::start();
    for bits in 0..1 << 9 {
        let mut board = Board::empty(3);
        squares(3, 3).filter(|(row, column)| bits >> (3 * row + column) & 1 == 1).for_each(|cell| board.set(cell, OWN));
        assert_follows_the_rules(&client, &board).await;
    }
}

#[tokio::test]
async fn all_91_orientations_get_their_names() {
    let client = Client::start();
    assert_eq!(ORIENTATIONS.len(), 91);
    for placement in placements_from(&[(0, 3)]) {
        let mut game = Game::new(Board { starts: vec![(0, 3)], ..Board::empty(8) });
        game.lay(placement);
        assert_eq!(placements(&client.ask(validate_request(&game.board)).await.pieces), game.laid);
    }
}

#[tokio::test]
async fn first_placements_number_58_on_a_corner_and_414_in_blokus_duo() {
    let client = Client::start();
    for (side, starts, count) in [(20, vec![(0, 0)], 58), (14, vec![(4, 4)], 414), (14, vec![(4, 4), (9, 9)], 828)] {
        let board = Board { starts, ..Board::empty(side) };
        let expected = Game::new(board.clone()).placements();
        assert_eq!(expected.len(), count);
        for limit in [None, Some(0), Some(57), Some(count as u64), Some(9999)] {
            let list = client.list(list_request(&board, limit)).await;
            assert_eq!(placements(&list.placements), expected[..assert_limited(&list.progress.unwrap(), limit, count)]);
        }
    }
}

#[tokio::test]
async fn cells_are_read_in_either_case() {
    let client = Client::start();
    let request = |rows: [&str; 3]| ListPlacementsRequest { rows: rows.map(String::from).into(), ..Default::default() };
    assert_eq!(client.list(request(["x..", "..o", "..."])).await, client.list(request(["X..", "..O", "..."])).await);
}

#[tokio::test]
async fn the_largest_board_is_judged_whatever_it_holds() {
    let client = Client::start();
    let mut rng = Rng::with_seed(9);
    // A game in the last corner, where the cells' numbers are the greatest.
    let small = Game::random(&mut rng, Board { starts: vec![(29, 29)], ..Board::empty(30) }, 12).board;
    let mut board = Board::empty(256);
    small.own_cells().into_iter().for_each(|cell| board.set(add(cell, (226, 226)), OWN));
    assert!(assert_follows_the_rules(&client, &board).await);

    // The most clusters, the most pieces and the largest region: the longest answers.
    let patterns: [fn(&Square) -> bool; 3] =
        [|(row, column)| row % 2 == 1 && column % 2 == 1, |(row, column)| (row + column) % 2 == 0, |_| true];
    for pattern in patterns {
        let mut board =
            Board { starts: squares(256, 256).filter(|cell| !pattern(cell)).collect(), ..Board::empty(256) };
        board.starts.push((0, 0));
        squares(256, 256).filter(pattern).for_each(|cell| board.set(cell, OWN));
        assert_explains(&board, &client.ask(validate_request(&board)).await);
    }
}

#[tokio::test]
async fn every_cell_may_be_a_start_cell() {
    let client = Client::start();
    let anywhere = |side| Board { starts: squares(side, side).collect(), ..Board::empty(side) };
    // These take several responses.
    let listed = client.list(list_request(&anywhere(20), None)).await.placements;
    assert!(placements(&listed) == Game::new(anywhere(20)).placements());

    let list = client.list(list_request(&anywhere(256), Some(70_000))).await;
    let singles = squares(256, 256).map(|cell| Placement { piece: "1", cells: vec![cell] });
    assert!(placements(&list.placements).into_iter().take(1 << 16).eq(singles));
    let progress = list.progress.unwrap();
    assert_eq!((progress.records, progress.end()), (70_000, ListEnd::LimitReached));
    // There are nearly six million.
    assert!((0.011..0.013).contains(&progress.fraction), "{}", progress.fraction);
}
