//! The Blokus rows, in process and on one thread, from the four positions of the peer's own benchmark.

use std::hint::black_box;

use puzzled::{
    Job,
    blokus::game::{Game, Move, Position},
};

use crate::{
    common::{Sample, reference::blokus::SET_UPS},
    peers::BLOKUS,
    row::Row,
};

const GAMES_EACH: u64 = 50_000;

pub fn rows() -> Vec<Row> {
    let perft = BLOKUS.row("perft 3".into(), String::new, 1).answer(SET_UPS.iter().map(|(_, count)| count).sum());
    let perft =
        perft.line("Blokus perft of 3, counting the last moves", 30.0, || sum(|position| position.perft(3).unwrap()));
    let listed =
        |position: &Position| listing(position, position.to_play().unwrap(), &mut [Vec::new(), Vec::new(), Vec::new()]);
    let perft = perft.line("Blokus perft of 3, listing them", 3.0, move || sum(listed));

    let games = 4 * GAMES_EACH as usize;
    let play = |position: &Position| {
        position.random_games(1, GAMES_EACH).pieces(256).map(|games| black_box(games).len() as u64).sum()
    };
    let random = BLOKUS.row(format!("games {GAMES_EACH}"), String::new, games);
    vec![perft, random.line("Blokus random games, each", 2.0, move || sum(play).per(games))]
}

fn sum(figure: impl Fn(&Position) -> u64) -> Sample {
    let positions = SET_UPS.map(|(record, _)| Game::read(record).unwrap().review().unwrap().position);
    Sample::of(|| positions.iter().map(figure).sum())
}

/// Perft as a user of the library would write it, with a list for each turn that is left.
fn listing(position: &Position, colour: usize, lists: &mut [Vec<Move>]) -> u64 {
    let Some((moves, later)) = lists.split_first_mut() else { return 1 };
    moves.clear();
    position.append_moves(colour, moves);
    let next_colour = (colour + 1) % position.variant().colours();
    if moves.is_empty() {
        return listing(position, next_colour, later);
    }
    if later.is_empty() {
        return black_box(moves).len() as u64;
    }
    let after = |&next: &Move| {
        let mut position = position.clone();
        position.lay(colour, next);
        listing(&position, next_colour, later)
    };
    moves.iter().map(after).sum()
}
