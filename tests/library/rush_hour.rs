//! Rush Hour against an obvious search, and its reader.

use fastrand::Rng;
use puzzled::{
    Job, ListJob, Shard, Square,
    rush_hour::{Board, Catalogue, Move},
};

use crate::reference::rush_hour as obvious;

/// The hardest puzzle of Fogleman's database.
const HARDEST: &str = "IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM";

/// Plays the moves by the rules, and checks their paths and that they end with the red car out.
fn replay(start: &[u8], moves: &[Move]) {
    let side = start.len().isqrt() as u32;
    let mut board = start.to_vec();
    for Move { label, distance, path } in moves {
        let label = label.as_bytes()[0];
        let corner = |board: &[u8]| obvious::cells(board, label)[0] as u32;
        let mut corners = vec![corner(&board)];
        for _ in 0..distance.abs() {
            board = obvious::step(&board, label, distance.signum() as isize).expect("the move is legal");
            corners.push(corner(&board));
        }
        assert_eq!(*path, Vec::from_iter(corners.iter().map(|cell| Square::new(cell / side, cell % side))));
    }
    assert!(obvious::is_solved(&board));
}

#[test]
fn random_boards_have_the_lengths_and_clusters_of_an_obvious_search() {
    let mut rng = Rng::with_seed(16);
    let mut lengths = Vec::new();
    for (side, least_filled, boards) in [(4, 2, 300), (5, 8, 300), (6, 27, 120)] {
        for _ in 0..boards {
            let mut cells = obvious::random_board(&mut rng, side, least_filled);
            // Few random boards need more than a few moves.
            if rng.bool() {
                cells = obvious::hardest(&obvious::moves_to_solve(&cells)).cloned().unwrap_or(cells);
            }
            let text = str::from_utf8(&cells).unwrap();
            let board: Board = text.parse().unwrap();
            let solution = board.solve();
            let length = solution.as_ref().map(|moves| moves.len() as u32);
            assert_eq!((length, board.positions() as usize), obvious::solve(&cells), "{text}");
            solution.inspect(|moves| replay(&cells, moves));
            lengths.push(length);
        }
    }
    assert!(lengths.contains(&None) && lengths.contains(&Some(0)) && lengths.iter().max() > Some(&Some(10)));
}

/// Lines of Fogleman's database, the last two from the comments of his enumerator.
#[test]
fn published_puzzles_have_their_lengths_and_clusters() {
    for (moves, text, positions) in [
        (1, "ooooooooooooAAoooooooooooooooooooooo", 5),
        (60, HARDEST, 2332),
        (51, "BCDDEoBCFoEGBoFAAGHHHIoGooJIKKLLJMMo", 4780),
        (15, "BBoCoooDoCEEoDAAFGHoIIFGHoJKKoLLJooo", 541_934),
    ] {
        let board: Board = text.parse().unwrap();
        let solution = board.solve().unwrap();
        assert_eq!((solution.len(), board.positions()), (moves, positions), "{text}");
        replay(text.as_bytes(), &solution);
    }
}

#[test]
fn the_catalogue_of_side_4_is_what_its_definition_says() {
    for walls in [0, 1] {
        let mut lines = Vec::from_iter(Catalogue::new(4, walls).unwrap().puzzles().map(|puzzle| puzzle.to_string()));
        lines.sort();
        assert_eq!(lines, obvious::catalogue(4, walls as usize));
    }
}

#[test]
fn each_puzzle_of_side_6_has_the_moves_and_positions_that_it_says() {
    for puzzle in Catalogue::new(6, 2).unwrap().puzzles().skip(25).take(15) {
        let (moves, positions) = obvious::solve(puzzle.text().as_bytes());
        assert_eq!((moves, positions), (Some(puzzle.moves), puzzle.positions as usize), "{puzzle}");
        replay(puzzle.text().as_bytes(), &puzzle.board().solve().unwrap());
    }
}

#[test]
fn a_filter_keeps_the_order_and_the_shards() {
    let all = Catalogue::new(5, 0).unwrap();
    let some = all.clone().with_moves(8..=10);
    for shard in [Shard::new(0, 7).unwrap(), Shard::new(4, 7).unwrap()] {
        let records = all.list().shard(shard).whole();
        let expected =
            Vec::from_iter(records.chunks(all.record_bytes()).filter(|record| (8..=10).contains(&record[0])));
        assert!(expected.len() > 20);
        assert_eq!(Vec::from_iter(some.list().shard(shard).pieces(1)).concat(), expected.concat());
    }
}

#[test]
fn a_board_is_read_in_every_form() {
    let expected = HARDEST.parse::<Board>().unwrap().solve();
    let rows = Vec::from_iter(HARDEST.as_bytes().chunks(6).map(|row| str::from_utf8(row).unwrap()));
    let parted = |separator| {
        Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.chars().map(String::from)).join(separator)))
    };
    for text in [
        HARDEST.replace('o', "."),
        HARDEST.replace('x', "#"),
        format!("60 {HARDEST} 2332"),
        format!("\u{FEFF}60\t{HARDEST}\t2332\r\n"),
        format!("60,\"{HARDEST}\",2332"),
        format!("  {HARDEST}  "),
        rows.join("/"),
        rows.join(" "),
        rows.join("\r\n"),
        parted(" ").join("\n"),
        parted(",").join("\n").replace('o', ""),
        format!("{rows:?}"),
        format!("```text\n{}\n```", rows.join("\n")),
    ] {
        assert_eq!(text.parse::<Board>().map(|board| board.solve()), Ok(expected.clone()), "{text}");
    }

    let written =
        |text: &str| Vec::from_iter(text.parse::<Board>().unwrap().solve().unwrap().iter().map(Move::to_string));
    assert_eq!(written("oooO/AAoO/oooo/XXoo"), ["O+2", "A+2"]);
    assert_eq!(written(". . . ./. . . ./A A . 10/. . . 10"), ["10-2", "A+2"]);
}

#[test]
fn a_refusal_names_the_cell_or_the_label() {
    for (text, reason) in [
        ("", "but this has 0"),
        (&HARDEST[1..], "but this has 35"),
        (&"o".repeat(49), "but this has 49"),
        (&"o".repeat(100_000), "more than 256 cells"),
        ("AAo/ooo/ooo", "4 to 6 rows, but this has 3"),
        ("AAoo/ooo/oooo/oooo", "row 1 (from 0) has 3 cells"),
        ("BBoo/oooo/oooo/oooo", "no red car"),
        ("aaoo/oooo/oooo/oooo", "capital A"),
        ("oAoo/oAoo/oooo/oooo", "A at (0,1), must be horizontal"),
        ("AAoo/ooBo/oooo/oooo", "car B has only the cell (1,2)"),
        ("AAoo/oooB/Booo/oooo", "car B starts at (1,3), but (2,0) is not"),
        ("AAoo/oBBo/oBoo/oooo", "car B starts at (1,1), but (2,1) is not"),
        ("AAoo/BBoB/oooo/oooo", "car B starts at (1,0), but (1,3) is not"),
        (&HARDEST.to_uppercase(), "car X has only the cell (0,3), but a car is at least 2 long; a wall is a small x"),
        ("AAoo/o**o/oooo/oooo", "'*' at (1,1) is no label"),
        ("AAoo/o\u{1B}oo/oooo/oooo", "'\\u{1b}' at (1,1) is no label"),
    ] {
        let message = text.parse::<Board>().unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}
