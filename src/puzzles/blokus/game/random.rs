//! Games in which each legal move is equally likely.

use std::ops::Range;

use fearless_simd::{Simd, dispatch};

use super::{
    MAX_COLOURS, Move, Position, Variant,
    generator::{Found, Generator, TABLES, Ways},
    position::{MARGIN, NO_CELLS},
};
use crate::{
    puzzles::{Square, blokus::pieces::PIECES},
    work::{Cursor, Divisible, Random, Slice, Turn, job::list_job},
};

/// Names the way that a seed becomes games.
pub(crate) const GAMES_PLAN: &str = "games 1";
/// The games between checks of whether the turn is over.
const STRETCH: u64 = 32;
/// No piece has more than eight corners.
const MOST_ANCHORS: usize = 8 * PIECES;

/// A game that was played to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RandomGame {
    /// Which game of its seed it is, from 0.
    pub index: u64,
    moves: [(u8, Move); PIECES * MAX_COLOURS],
    len: u8,
    scores: [u8; MAX_COLOURS],
    colours: u8,
}

impl RandomGame {
    /// Each move with its colour.
    pub fn moves(&self) -> impl ExactSizeIterator<Item = (usize, Move)> {
        self.moves[..self.len.into()].iter().map(|&(colour, next)| (colour.into(), next))
    }

    /// Each colour's score at the end.
    pub fn scores(&self) -> &[u8] {
        &self.scores[..self.colours.into()]
    }

    fn empty(index: u64, colours: usize) -> Self {
        Self { index, moves: [(0, Move(0)); _], len: 0, scores: [0; _], colours: colours as u8 }
    }

    #[inline(always)]
    fn push(&mut self, colour: usize, next: Move) {
        self.moves[usize::from(self.len)] = (colour as u8, next);
        self.len += 1;
    }

    /// The bytes of a packed game.
    pub(crate) fn packed_len(variant: &Variant) -> usize {
        8 + variant.colours() * (1 + 4 * PIECES)
    }

    /// Appends the packed form, which `blokus.proto` describes.
    pub(crate) fn pack(&self, variant: &Variant, bytes: &mut Vec<u8>) {
        let end = bytes.len() + Self::packed_len(variant);
        bytes.extend(self.index.to_le_bytes());
        bytes.extend(self.scores());
        self.moves()
            .for_each(|(colour, next)| bytes.extend((variant.number(next) | (colour as u32) << 24).to_le_bytes()));
        bytes.resize(end, u8::MAX);
    }

    pub(crate) fn unpack(variant: &Variant, bytes: &[u8]) -> Option<Self> {
        let (index, rest) = bytes.split_first_chunk().filter(|_| bytes.len() == Self::packed_len(variant))?;
        let (scores, moves) = rest.split_at(variant.colours());
        let mut game = Self::empty(u64::from_le_bytes(*index), variant.colours());
        game.scores[..scores.len()].copy_from_slice(scores);
        for &[low, middle, high, colour] in moves.as_chunks().0.iter().take_while(|&&bytes| bytes != [u8::MAX; 4]) {
            let next = variant.numbered(u32::from_le_bytes([low, middle, high, 0])).ok()?;
            game.push(variant.check_colour(colour.into()).ok()?, next);
        }
        Some(game)
    }
}

/// The first games of a seed from one position, as a list. Game k is the same in every list of that seed.
pub struct RandomGames {
    start: Position,
    seed: u64,
    count: u64,
}

list_job!(RandomGames => Vec<RandomGame>);

impl Position {
    /// Games 0 to `count - 1` of a seed.
    pub fn random_games(&self, seed: u64, count: u64) -> RandomGames {
        RandomGames { start: self.clone(), seed, count }
    }
}

impl Divisible for RandomGames {
    type Output = Vec<RandomGame>;

    fn end(&self) -> Cursor {
        self.count.into()
    }

    fn scratch_bytes(&self) -> usize {
        size_of::<Room>()
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Vec<RandomGame>> {
        let turn = Turn::current();
        let mut games = Vec::new();
        let mut room = Box::new(Room { ways: [Ways::default(); _], anchors: [(0, Square::new(0, 0)); _] });
        for (index, played) in (span.start as u64..span.end as u64).zip(1..=max_records) {
            games.push(dispatch!(self.start.level, simd => play(simd, self, index, &mut room)));
            if played % STRETCH == 0 && turn.is_over() {
                break;
            }
        }
        let records = games.len() as u64;
        Slice { output: games, records, steps: records, next: span.start + Cursor::from(records) }
    }
}

/// Room for the moves at each anchor, and for the anchor with the number of moves before those.
struct Room {
    ways: [Ways; MOST_ANCHORS],
    anchors: [(u32, Square); MOST_ANCHORS],
}

#[inline(always)]
fn play(simd: impl Simd, games: &RandomGames, index: u64, room: &mut Room) -> RandomGame {
    let tables = &**TABLES;
    let mut position = games.start.clone();
    let colours = position.variant().colours();
    let mut random = Random::new(games.seed, index);
    let mut game = RandomGame::empty(index, colours);
    // The board only fills and pieces only run out. So an anchor or a colour that has no move never has one again.
    let mut spent = [NO_CELLS; MAX_COLOURS];
    let mut playing = (1u32 << colours) - 1;
    while playing != 0 {
        let later = playing >> position.turn << position.turn;
        let colour = if later != 0 { later } else { playing }.trailing_zeros() as usize;
        let mut count = 0;
        let mut anchors = 0;
        for found in &mut Generator::new(simd, tables, &position, colour, &spent[colour]) {
            let len = found.ways.len();
            spent[colour][MARGIN + found.anchor.row as usize] |= u32::from(len == 0) << found.anchor.column;
            room.ways[anchors] = found.ways;
            room.anchors[anchors] = (count, found.anchor);
            anchors += 1;
            count += len;
        }
        if count == 0 {
            playing ^= 1 << colour;
            continue;
        }
        let choice = random.below(count.into()) as u32;
        let chosen = room.anchors[..anchors].partition_point(|&(before, _)| before <= choice) - 1;
        let (before, anchor) = room.anchors[chosen];
        let next = Found { anchor, ways: room.ways[chosen] }.nth(simd, tables, choice - before);
        position.lay_with(tables, colour, next);
        game.push(colour, next);
    }
    game.scores = std::array::from_fn(|colour| position.score(colour) as u8);
    game
}
