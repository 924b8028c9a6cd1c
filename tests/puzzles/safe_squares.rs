//! Safe squares against known boards and the square-by-square walk.

use std::collections::HashSet;

use fastrand::Rng;
use puzzled::api::{ChessBoard, CountSafeSquaresRequest, ListEnd, MarkBoardRequest};

use crate::{
    client::{Client, assert_limited, to_api},
    property::Checker,
    reference::safe_squares::{Board, any_board},
};

pub fn count_request(board: &Board) -> CountSafeSquaresRequest {
    let [queens, knights, pawns, rooks, bishops] =
        [&board.queens, &board.knights, &board.pawns, &board.rooks, &board.bishops].map(|squares| to_api(squares));
    let rows = board.rows as u32;
    let columns = board.columns as u32;
    CountSafeSquaresRequest { board: Some(ChessBoard { rows, columns, queens, knights, pawns, rooks, bishops }) }
}

fn mark_request(board: &Board, plain: bool, limit: Option<u64>) -> MarkBoardRequest {
    MarkBoardRequest { board: count_request(board).board, plain, limit }
}

async fn assert_matches_walk(client: &Client, board: &Board) {
    assert_eq!(client.ask(count_request(board)).await.count, board.safe_squares(), "{board:?}");
    for (plain, expected) in [(true, board.plain()), (false, board.marked())] {
        let rows = client.list(mark_request(board, plain, None)).await.rows;
        assert!(rows.iter().map(String::as_bytes).eq(&expected), "{board:?}");
    }
}

/// From ICPC East Central North America 2005, "Queens, Knights and Pawns".
#[tokio::test]
async fn the_contest_examples_have_their_answers() {
    let client = Client::start();
    let first = Board {
        rows: 4,
        columns: 4,
        queens: vec![(0, 3), (1, 3)],
        knights: vec![(0, 1)],
        pawns: vec![(1, 2)],
        ..Board::default()
    };
    let second = Board { rows: 2, columns: 3, queens: vec![(0, 1)], knights: vec![(0, 0)], ..Board::default() };
    let third = Board { rows: 1000, columns: 1000, queens: vec![(2, 2)], ..Board::default() };
    assert_eq!(client.list(mark_request(&first, false, None)).await.rows, [".K*Q", "..PQ", "*.**", ".*.*"]);
    for (board, safe) in [(first, 6), (second, 0), (third, 996_998)] {
        assert_eq!(client.ask(count_request(&board)).await.count, safe);
    }
}

#[tokio::test]
async fn rooks_and_bishops_attack_along_their_own_lines_and_block_all() {
    let board = Board { rows: 4, columns: 5, rooks: vec![(1, 1)], bishops: vec![(1, 3), (2, 2)], ..Board::default() };
    let rows = Client::start().list(mark_request(&board, false, None)).await.rows;
    assert_eq!(rows, [".**.*", "*R*B.", ".*B.*", ".*.*."]);
}

#[test]
fn random_boards_match_the_walk() {
    let checker = Checker::start();
    // Rows are worked 64 squares at a time, and drawn 8 at a time.
    let sides = [1, 2, 3, 7, 8, 9, 31, 62, 63, 64, 65, 66, 127, 128, 129, 200];
    for rows in sides {
        for columns in sides {
            for most_pieces in [4, rows + columns, rows * columns] {
                let boards = any_board(rows, columns, most_pieces as usize);
                checker.check(1, boards, async |client, board| assert_matches_walk(client, &board).await);
            }
        }
    }
}

#[tokio::test]
async fn large_and_narrow_boards_match_the_walk() {
    let client = Client::start();
    let mut rng = Rng::with_seed(5);
    for (rows, columns, pieces) in
        [(1000, 1000, 300), (2500, 700, 100_000), (32_768, 1, 9), (1, 32_768, 9), (32_768, 5, 999), (5, 32_768, 999)]
    {
        assert_matches_walk(&client, &Board::random(&mut rng, rows, columns, pieces)).await;
    }
}

#[tokio::test]
async fn a_limit_cuts_the_grid_short() {
    let client = Client::start();
    let board = Board::random(&mut Rng::with_seed(6), 900, 2000, 500);
    let grid = board.marked();
    for limit in [0, 1, 500, 899, 900, 901].map(Some) {
        let list = client.list(mark_request(&board, false, limit)).await;
        let rows = assert_limited(&list.progress.unwrap(), limit, grid.len());
        assert!(list.rows.iter().map(String::as_bytes).eq(&grid[..rows]));
    }
}

/// The walk would need a gigabyte here. But with the pieces in the bottom right corner, walled in by
/// pawns, the rest of the board is safe and that corner is a small board of its own.
#[tokio::test]
async fn the_largest_board_with_the_most_pieces_is_counted_and_drawn() {
    const SIDE: i32 = 32_768;
    const CORNER: i32 = 1500;
    let wall: HashSet<_> = (0..CORNER).flat_map(|at| [(0, at), (1, at), (at, 0), (at, 1)]).collect();
    let mut small = Board::random(&mut Rng::with_seed(7), CORNER - 2, CORNER - 2, 100_000 - wall.len());
    shift(&mut small, 2);
    small.pawns.extend(wall);
    let mut large = small.clone();
    shift(&mut large, SIDE - CORNER);

    let client = Client::start();
    let outside = (SIDE * SIDE - CORNER * CORNER) as u64;
    assert_eq!(client.ask(count_request(&large)).await.count, outside + small.safe_squares());

    let empty = vec![b'.'; SIDE as usize];
    let corner = small.marked();
    let mut endings = std::iter::repeat_n(&[][..], (SIDE - CORNER) as usize).chain(corner.iter().map(Vec::as_slice));
    let check = async |page: puzzled::api::MarkBoardResponse| {
        for (row, ending) in page.rows.iter().zip(&mut endings) {
            assert!(row.as_bytes().strip_suffix(ending) == Some(&empty[ending.len()..]));
        }
    };
    let progress = client.each_page(mark_request(&large, false, None), check).await;
    assert_eq!((progress.records, progress.end(), endings.next()), (SIDE as u64, ListEnd::Exhausted, None));

    // A queen in a corner has three lines, each as long as the board.
    let lone = Board { rows: SIDE, columns: SIDE, queens: vec![(SIDE - 1, 0)], ..Board::default() };
    assert_eq!(client.ask(count_request(&lone)).await.count, (SIDE * SIDE - 1 - 3 * (SIDE - 1)) as u64);
}

/// Adds empty rows above the pieces, and as many columns to their left.
fn shift(board: &mut Board, by: i32) {
    board.rows += by;
    board.columns += by;
    for square in board.by_kind().into_iter().flatten() {
        *square = (square.0 + by, square.1 + by);
    }
}
