//! Whole games of Blokus, against a literal reading of the rules.

use std::collections::HashMap;

use fastrand::Rng;
use puzzled::{
    Job, ListJob, Shard, Square,
    blokus::{
        ColouredBoard,
        game::{Action, Error, Game, Move, Position, RandomGame, Rule, Variant},
    },
};

use crate::{
    levels::levels,
    reference::{
        self,
        blokus::{DUO_GAME, Match, Placement, SET_UPS},
    },
};

fn squares(cells: &[reference::Square]) -> Vec<Square> {
    cells.iter().map(|&(row, column)| Square::new(row as u32, column as u32)).collect()
}

fn obvious(next: Move) -> Placement {
    let placement = next.placement();
    Placement {
        piece: placement.name(),
        cells: placement.cells().map(|cell| (cell.row as i32, cell.column as i32)).collect(),
    }
}

fn end_of(record: &str) -> Position {
    let review = Game::read(record).unwrap().review().unwrap();
    assert_eq!(review.fault, None);
    review.position
}

fn random_start(rng: &mut Rng, side: i32) -> (Match, Position) {
    let starts: Vec<_> = (0..rng.usize(1..=4)).map(|_| (rng.i32(0..side), rng.i32(0..side))).collect();
    (Match::new(side, &starts), Position::new(Variant::new(side as u32, &squares(&starts)).unwrap()))
}

fn games(position: &Position, seed: u64, count: u64) -> Vec<RandomGame> {
    position.random_games(seed, count).whole()
}

#[test]
fn random_games_follow_the_rules_at_every_move_and_vector_width() {
    let mut rng = Rng::with_seed(18);
    for side in [1, 2, 3, 4, 5, 6, 7, 8, 9, 11, 14, 17, 32] {
        let (mut game, mut position) = random_start(&mut rng, side);
        let seed = rng.u64(..);
        let played = games(&position, seed, 1).remove(0);
        assert!(
            levels().into_iter().all(|level| games(&position.clone().with_level(level), seed, 1) == [played.clone()])
        );
        for (colour, next) in played.moves() {
            let (to_play, mut expected) = game.to_play().unwrap();
            expected.sort();
            assert_eq!((Some(colour), colour), (position.to_play(), to_play));
            for level in levels() {
                let position = position.clone().with_level(level);
                let mut found: Vec<_> = position.legal_moves().into_iter().map(obvious).collect();
                found.sort();
                assert!(found == expected && position.move_count(colour) as usize == found.len(), "{game:?}");
            }
            assert!(expected.contains(&obvious(next)));
            game.lay(colour, obvious(next));
            position.play(next).unwrap();
            assert_eq!(position.scores(), game.scores());
            position = Position::from_bytes(&position.to_bytes()).unwrap();
        }
        assert!(game.to_play().is_none() && position.to_play().is_none());
        assert!(played.scores().iter().map(|&score| u32::from(score)).eq(game.scores()));
    }
}

#[test]
fn all_pieces_earn_a_bonus_and_the_single_last_another() {
    let alone = Position::new(Variant::new(32, &[Square::new(16, 16)]).unwrap());
    let mut counts = HashMap::new();
    for game in games(&alone, 1, 300) {
        let (_, last) = game.moves().last().unwrap();
        assert_eq!(game.scores(), [if last.placement().name() == "1" { 109 } else { 104 }]);
        let mut end = alone.clone();
        game.moves().for_each(|(_, next)| end.play(next).unwrap());
        assert_eq!(Position::from_bytes(&end.to_bytes()).unwrap().scores(), [u32::from(game.scores()[0])]);
        *counts.entry(game.scores()[0]).or_insert(0) += 1;
    }
    assert_eq!(counts.len(), 2);
}

#[test]
fn perft_is_that_of_the_rules_and_has_its_published_values() {
    let mut rng = Rng::with_seed(3);
    for (side, depth) in [(1, 3), (2, 10), (3, 4), (3, 5), (4, 3), (5, 2), (4, 0)] {
        let (game, position) = random_start(&mut rng, side);
        assert_eq!(position.perft(depth), Ok(game.perft(depth)), "{game:?}");
    }
    let empty = [("(;GM[Blokus])", 195_112), ("(;GM[Blokus Duo])", 89_204_762)];
    for (record, count) in SET_UPS.into_iter().chain(empty) {
        let position = end_of(record);
        assert_eq!(position.perft(3), Ok(count));
        assert_eq!(Shard::all(7).map(|shard| position.count(3, shard).unwrap().whole()).sum::<u64>(), count);
    }
    assert_eq!(end_of(DUO_GAME).perft(11), Err(Error::Depth(11)));
}

#[test]
fn each_legal_move_is_equally_likely() {
    let position = end_of(SET_UPS[0].0);
    let legal = position.legal_moves();
    let mut counts: HashMap<_, f64> = legal.iter().map(|&next| (next, 0.0)).collect();
    for game in games(&position, 5, 100 * legal.len() as u64) {
        *counts.get_mut(&game.moves().next().unwrap().1).unwrap() += 1.0;
    }
    // With 501 degrees of freedom, the statistic has a mean of 501 and a standard deviation of 32.
    let chi_squared: f64 = counts.values().map(|count| (count - 100.0).powi(2) / 100.0).sum();
    assert!(legal.len() == 502 && (400.0..600.0).contains(&chi_squared), "{chi_squared}");
}

#[test]
fn a_game_depends_on_its_seed_and_index_alone_and_its_record_reads_back() {
    for start in [Position::new(Variant::DUO), end_of(SET_UPS[1].0), end_of("(;GM[Blokus];1[a20];2[t20])")] {
        let all = games(&start, 9, 20);
        let parts: Vec<_> = Shard::all(3).flat_map(|shard| start.random_games(9, 20).shard(shard).whole()).collect();
        assert!(parts == all && games(&start, 9, 5) == all[..5] && games(&start, 10, 5) != all[..5]);
        for game in all {
            let end = end_of(&start.record(game.moves()).unwrap());
            assert!(
                end.to_play().is_none()
                    && end.scores().into_iter().eq(game.scores().iter().map(|&score| u32::from(score)))
            );
        }
    }
}

#[test]
fn placements_have_fixed_numbers() {
    for (variant, count) in
        [(Variant::CLASSIC, 30_433), (Variant::DUO, 13_729), (Variant::new(2, &[Square::new(0, 0)]).unwrap(), 13)]
    {
        let moves: Vec<_> = (0..count).map(|number| variant.numbered(number).unwrap()).collect();
        assert!(variant.placements() == count && variant.numbered(count).is_err() && moves.is_sorted_by(|a, b| a < b));
        for (number, &next) in (0..).zip(&moves) {
            assert_eq!((variant.number(next), variant.covering(&squares(&obvious(next).cells))), (number, Some(next)));
        }
    }
    // Those who train models store these numbers, and positions as bytes.
    let named = |number| Variant::DUO.cell_names(&squares(&obvious(Variant::DUO.numbered(number).unwrap()).cells));
    assert_eq!([0, 195, 196, 378, 13_728].map(named), ["a14", "n1", "a14,b14", "a13,a14", "l1,l2,m2,n2,n3"]);
    let stored = [1, 14, 2, 1, 4, 4, 1, 1, 60, 0, 0, 9, 9, 0, 0];
    assert_eq!(end_of("(;GM[Blokus Duo];B[e10])").to_bytes(), stored);
    assert_eq!(Position::from_bytes(&[2, 14]).unwrap_err(), Error::Version(2));
    assert!((0..stored.len()).all(|len| Position::from_bytes(&stored[..len]).unwrap_err() == Error::Damaged));
}

/// The rule that the literal reading finds broken first.
fn broken_rule(game: &Match, colour: usize, cells: &[reference::Square]) -> Option<Rule> {
    use reference::blokus::{FREE, ORIENTATIONS, OWN};
    let own = &game.colours[colour];
    let mut sorted = cells.to_vec();
    sorted.sort();
    let shape: Vec<_> = sorted.iter().map(|cell| (cell.0 - sorted[0].0, cell.1 - sorted[0].1)).collect();
    let piece = ORIENTATIONS.iter().find(|known| known.cells == shape).map(|known| known.piece);
    let side = own.board.side();
    let is_beside_own =
        |&cell| reference::STRAIGHT.iter().any(|&step| own.board.holds(reference::add(cell, step), OWN));
    Some(match piece {
        _ if !cells.iter().all(|&cell| reference::on_board(cell, side, side)) => Rule::OffBoard,
        None => Rule::NotAPiece,
        Some(piece) if own.laid.iter().any(|laid| laid.piece == piece) => Rule::PieceUsed,
        _ if !cells.iter().all(|&cell| own.board.holds(cell, FREE)) => Rule::Occupied,
        _ if cells.iter().any(is_beside_own) => Rule::SharesEdge,
        Some(piece) if own.allows(&Placement { piece, cells: sorted }) => return None,
        _ if own.laid.is_empty() => Rule::MissesStart,
        _ => Rule::NoCorner,
    })
}

#[test]
fn a_spoiled_game_is_blamed_for_the_right_rule_and_move() {
    let mut rng = Rng::with_seed(21);
    let whole = Game::read(DUO_GAME).unwrap();
    assert_eq!(end_of(DUO_GAME).scores(), [55, 59]);
    let fault = |actions: &[Action], next: Action| {
        let actions = [actions, &[next]].concat();
        whole_with(&whole, actions).review().unwrap().fault.map(|fault| (fault.number as usize, fault.illegal.rule))
    };
    let mut game = Match::new(14, &[(4, 4), (9, 9)]);
    let mut seen = Vec::new();
    for (index, action) in whole.actions.iter().enumerate() {
        let Action::Play(Some(colour), cells) = action.clone() else { panic!("{action:?}") };
        let before = &whole.actions[..index];
        assert_eq!(fault(before, Action::Play(Some(1 - colour), cells.clone())), Some((index + 1, Rule::OutOfTurn)));
        let placement = obvious(Variant::DUO.covering(&cells).unwrap());
        for _ in 0..40 {
            let step = (rng.i32(-3..=3), rng.i32(-3..=3));
            let mut spoiled: Vec<_> = placement.cells.iter().map(|&cell| reference::add(cell, step)).collect();
            match rng.u8(..6) {
                0 => spoiled.push(reference::add(spoiled[0], (rng.i32(-1..=1), rng.i32(-9..=9)))),
                1 if spoiled.len() > 1 => _ = spoiled.remove(rng.usize(..spoiled.len())),
                _ => rng.shuffle(&mut spoiled),
            }
            let rule = broken_rule(&game, colour, &spoiled);
            assert_eq!(
                fault(before, Action::Play(Some(colour), squares(&spoiled))),
                rule.map(|rule| (index + 1, rule)),
                "{spoiled:?}"
            );
            seen.extend(rule.filter(|rule| !seen.contains(rule)));
        }
        game.lay(colour, placement);
    }
    assert_eq!(seen.len(), 7, "{seen:?}");
    assert_eq!(fault(&whole.actions, Action::Play(None, squares(&[(0, 1)]))), Some((29, Rule::GameOver)));
}

fn whole_with(game: &Game, actions: Vec<Action>) -> Game {
    Game { actions, ..game.clone() }
}

#[test]
fn a_record_is_the_same_however_it_is_written() {
    let clean = end_of("(;GM[Blokus Duo];B[f9,e10,f10];W[j5])").to_bytes();
    let forms = [
        "\u{FEFF}(\r\n;FF[4]CA[UTF-8]C[a \\] b; (c) \\\\]GM[Blokus Duo]PB[Ann]\r\n\r\n;B [F10, e10 ,f9]TE[1]\r\n;W[J5]\r\n)\r\n",
        "```sgf\n(;gm[blokus  duo];b[f9,e10,f10];w[j5])\n```",
        "(;GM[Blokus Duo](;B[f9,e10,f10](;C[a];W[j5])(;W[zz99]))(;B[a1]))",
        "(;GM[Blokus Duo];B[f9][e10][f10];W[j5])",
        "(;AB[f9,e10,f10][a1,a2]PL[W]GM[Blokus Duo];W[j5]AE[a2,a1])",
    ];
    forms.iter().for_each(|form| assert_eq!(end_of(form).to_bytes(), clean, "{form}"));
    let classic = end_of("(;GM[Blokus];1[a20];2[t20])").to_bytes();
    for form in ["(;GM[Blokus Two-Player];1[a20];2[t20])", "(;GM[Blokus Three-Player];BLUE[a20];YELLOW[t20])"] {
        assert_eq!(end_of(form).to_bytes(), classic);
    }
}

#[test]
fn a_bad_record_is_refused_with_its_cause() {
    let nested = format!("(;GM[Blokus]{}", "(;".repeat(1_000_000));
    let long = format!("(;GM[Blokus]{})", ";A1[a1];AE[a1]".repeat(501));
    let refusals: [(&str, &str); _] = [
        ("", "needs '(' here, but the text ends"),
        ("(;GM[Blokus Trigon])", "GM[Blokus Trigon] is a game that we do not play"),
        ("(;GM[1];B[aa])", "GM[1] is a game"),
        ("(;FF[4];GM[Blokus])", "the first node has no GM"),
        ("(;GM[Blokus]\n;1[a20]", "line 2: the record needs ')' here"),
        ("(;GM[Blokus];1[a20", "a value of 1 has no ']'"),
        ("(;GM[Blokus];1 a20)", "needs '[' here"),
        ("(GM[Blokus])", "needs ';' here"),
        ("(;GM[Blokus](;1[a20]);2[t20])", "needs '(' or ')' here"),
        ("(;GM[Blokus])\n(;GM[Blokus])", "line 2: a second game begins here"),
        ("(;GM[Blokus];B[a20])", "this game has no colour 'B', only 1, 2, 3, 4"),
        ("(;GM[Blokus Duo]PL[3])", "no colour '3', only B, W"),
        ("(;GM[Blokus];1[])", "a pass is not written"),
        ("(;GM[Blokus];1[a20 b20])", "'a20 b20' is no cell"),
        ("(;GM[Blokus]A1[a1]A2[a1,a2])", "a piece cannot be set up: it covers another piece: a1"),
        ("(;GM[Blokus]A1[a1][c3])", "piece 1 is laid already: c3"),
        ("(;GM[Blokus]A1[u21])", "it is off the board: u21"),
        ("(;GM[Blokus]A1[a1,a2];AE[a1])", "no piece has just the cells a1"),
        (&nested, "nested more than 1000 deep"),
        (&long, "more than 1000 moves and pieces"),
    ];
    for (text, words) in refusals {
        let outcome = Game::read(text).map_err(|error| error.to_string());
        let error = outcome.and_then(|game| game.review().map_err(|error| error.to_string())).unwrap_err();
        assert!(error.contains(words), "{error:?} lacks {words:?}");
    }
}

#[test]
fn the_board_of_any_game_is_valid_in_every_colour() {
    for variant in [Variant::CLASSIC, Variant::DUO] {
        let start = Position::new(variant);
        for game in games(&start, 4, 20) {
            let end = end_of(&start.record(game.moves()).unwrap());
            let grid = |marks: [char; 4]| {
                let mark = |row, column| end.owner(Square::new(row, column)).map_or('.', |colour| marks[colour]);
                let row = |row| (0..variant.side()).map(|column| mark(row, column)).chain(['\n']).collect::<String>();
                ColouredBoard::read((0..variant.side()).map(row).collect::<String>().as_bytes()).unwrap()
            };
            let board = grid(['1', '2', '3', '4']);
            assert_eq!(board, grid(['b', 'Y', 'R', 'g']));
            let verdicts = board.validate(&[]).unwrap();
            assert!(verdicts.iter().all(|verdict| verdict.is_valid()));
            assert_eq!(verdicts.iter().map(|verdict| verdict.score()).collect::<Vec<_>>(), end.scores());
            assert!(grid(['2', '1', '3', '4']).validate(&[]).unwrap()[..2].iter().all(|verdict| !verdict.is_valid()));
        }
    }
}
