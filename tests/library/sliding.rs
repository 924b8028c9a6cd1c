//! The sliding-block search, against the obvious one and against Klotski's tables.

use std::{collections::BTreeSet, ops::ControlFlow};

use fastrand::Rng;
use puzzled::{
    Resources, Square,
    klotski::{self, CommonCode, Length, Tables},
    sliding::{Extent, Keep, Metric, Move, Puzzle, Setup},
};

use crate::{
    levels::levels,
    reference::{
        self,
        klotski::{METRICS, any_case},
        sliding::{Anonymous, anonymous, label},
    },
};

type Obvious = reference::sliding::Puzzle;

fn fast(obvious: &Obvious) -> Puzzle {
    let mut setup = Setup::read(&obvious.text()).unwrap_or_else(|error| panic!("{error}\n{}", obvious.text()));
    setup.blocks.sort_by_key(|block| block.label.clone());
    assert!(setup.blocks.iter().enumerate().all(|(index, block)| block.label == label(index)));
    Puzzle::new(Setup { along_axis: obvious.along_axis, by_shape: obvious.by_shape, ..setup }).unwrap()
}

fn threads(count: usize) -> Resources {
    Resources { threads: count.try_into().unwrap(), ..Resources::default() }
}

fn pairs(squares: &[Square]) -> Vec<reference::Square> {
    squares.iter().map(|square| (square.row as i32, square.column as i32)).collect()
}

fn replay(obvious: &Obvious, metric: usize, moves: &[Move]) {
    obvious.replay(METRICS[metric], moves.iter().map(|moved| (moved.block, pairs(&moved.path))));
}

fn listed(puzzle: &Puzzle, metric: Metric, extent: Extent, resources: Resources) -> Vec<(u32, Vec<reference::Square>)> {
    let mut all = Vec::new();
    let outcome = puzzle.explore(metric, extent, resources, |position| {
        all.push((position.distance, pairs(&position.blocks)));
        ControlFlow::Continue(())
    });
    outcome.map(|()| all).unwrap()
}

/// What the checks of random boards came across.
#[derive(Debug, Default)]
struct Seen {
    solved: usize,
    unsolvable: usize,
    hardest: usize,
}

/// Holds everything to the obvious search, as far as that goes within `most` positions.
fn check(obvious: &Obvious, rng: &mut Rng, most: usize, seen: &mut Seen) {
    let context = format!("{obvious:?}\n{}", obvious.text());
    let puzzle = fast(obvious).with_level(rng.choice(levels()).unwrap());
    let index = rng.usize(..3);
    let metric = Metric::ALL[index];
    let kinds = obvious.kinds();
    let assert_lists = |extent: Extent, expected: &[(u32, &Vec<Vec<reference::Square>>)]| {
        let found = listed(&puzzle, metric, extent, threads(1));
        let as_set = |(distance, position): (u32, &Vec<_>)| (distance, anonymous(&kinds, position));
        let found_set: BTreeSet<(u32, Anonymous)> =
            found.iter().map(|(distance, at)| as_set((*distance, at))).collect();
        let all = expected.iter().flat_map(|&(distance, level)| level.iter().map(move |position| (distance, position)));
        assert!(found.len() == found_set.len() && found_set == all.map(as_set).collect(), "{extent:?} {context}");
        assert!(found.is_sorted_by_key(|&(distance, _)| distance));
        let counts: Vec<_> = expected.iter().map(|&(distance, level)| (distance, level.len() as u64)).collect();
        assert_eq!(puzzle.count(metric, extent, threads(2)).unwrap(), counts, "{extent:?} {context}");
    };

    let (levels, is_whole) = obvious.levels(vec![obvious.start.clone()], METRICS[index], most);
    let numbered: Vec<_> = (0..).zip(&levels).collect();
    let max_depth = (!is_whole).then_some(levels.len() as u32 - 1);
    assert_lists(Extent { max_depth, keep: Keep::All }, &numbered);
    assert_lists(Extent { max_depth, keep: Keep::Furthest }, &numbered[levels.len() - 1..]);

    let length = levels.iter().position(|level| level.iter().any(|position| obvious.is_solved(position)));
    if length.is_some() || is_whole {
        let solution = puzzle.solve(metric, threads(1)).unwrap();
        assert_eq!(solution.as_ref().map(Vec::len), length, "{context}");
        solution.iter().for_each(|moves| replay(obvious, index, moves));
        seen.solved += usize::from(length > Some(1));
        seen.unsolvable += usize::from(length.is_none());
    }
    if is_whole {
        let goals: Vec<_> = levels.concat().into_iter().filter(|position| obvious.is_solved(position)).collect();
        let (from_goals, _) = obvious.levels(goals, METRICS[index], most);
        let hardest: Vec<_> = (0..).zip(&from_goals).last().into_iter().filter(|_| length.is_some()).collect();
        assert_lists(Extent { max_depth: None, keep: Keep::Hardest }, &hardest);
        seen.hardest += usize::from(from_goals.len() > 2);
    }
}

#[test]
fn small_boards_of_random_shapes_agree_with_the_obvious_search() {
    let mut rng = Rng::with_seed(16);
    let mut seen = Seen::default();
    for _ in 0..800 {
        let [rows, columns] = [rng.i32(1..=5), rng.i32(2..=5)];
        let empty_cells = rng.usize(2..=5);
        check(&Obvious::random(&mut rng, rows, columns, empty_cells), &mut rng, 600, &mut seen);
    }
    assert!(seen.solved > 50 && seen.unsolvable > 20 && seen.hardest > 50, "{seen:?}");
}

/// These need bitboards and keys of several words.
#[test]
fn large_boards_agree_with_the_obvious_search_near_the_start() {
    let mut rng = Rng::with_seed(32);
    let mut seen = Seen::default();
    for [rows, columns] in [[8, 8], [2, 32], [5, 13], [32, 4], [11, 12], [16, 20], [19, 17], [32, 32]].repeat(4) {
        let empty_cells = rng.usize(2..=4);
        check(&Obvious::random(&mut rng, rows, columns, empty_cells), &mut rng, 1000, &mut seen);
    }
    assert!(seen.solved + seen.unsolvable > 4, "{seen:?}");
}

#[test]
fn klotski_cases_agree_with_the_tables() {
    let mut rng = Rng::with_seed(54);
    let tables = Tables::default();
    // Few families, since each takes a table for each metric.
    let is_classic = |case: &reference::klotski::Case| case.count(reference::klotski::Shape::Vertical) == 4;
    let cases = std::iter::repeat_with(|| reference::sample(any_case(), &mut rng)).filter(is_classic);
    let mut solvable = 0;
    for (case, index) in cases.zip((0..3).cycle()).take(45) {
        let code = CommonCode::new(case.code()).unwrap();
        let metric = Metric::ALL[index];
        let obvious = Obvious::parse(&format!("{}\n\n..../..../..../.AA./.AA.", case.drawing()));
        let puzzle = fast(&obvious);
        let solution = puzzle.solve(metric, threads(1)).unwrap();
        let length = solution.as_ref().map_or(Length::Unsolvable, |moves| Length::Solvable(moves.len() as u8));
        assert_eq!(length, tables.length(code, metric), "{code}");
        solution.iter().for_each(|moves| replay(&obvious, index, moves));
        solvable += usize::from(solution.is_some());

        let distances: Vec<_> =
            klotski::Exploration::new(code, metric, Default::default()).cases().map(|(_, distance)| distance).collect();
        let counts: Vec<_> =
            distances.chunk_by(PartialEq::eq).map(|level| (level[0].into(), level.len() as u64)).collect();
        assert_eq!(puzzle.count(metric, Extent::default(), threads(1)).unwrap(), counts, "{code}");
    }
    assert!((10..45).contains(&solvable), "{solvable}");
}

/// Their levels have many parts, and not all are kept for the way back.
#[test]
fn published_puzzles_have_one_solution_on_any_threads() {
    let published = [
        // GNOME Klotski's Climb 12 Pro, which has a mirror, and its Rome, which has gates and no mirror.
        (
            "###.###/#B...C#/#BDEEC#/#FGGHI#/#FFAII#/#JAAAK#/#######\n\n...A.../..AAA../......./......./......./......./.......",
            92,
        ),
        (
            "########/#BCDDAA#/#EEFFGA#/#EEHIGJ#/#...KLJ#/#--#####/......../........\n\n......../......../......../......../......../......../.AA...../..A.....",
            38,
        ),
        // The Time Machine of the Professor Layton games, from lumi-a/sliding-blocks. It is searched from both ends.
        (
            "##.AA##/....AB#/.C.BBB./CC.D.EE/CF.G.EH/#FFGGHH/##.G.##\n\n......./.EECAA./.ECCGA./.FCDGG./.FFBGH./.BBBHH./.......",
            39,
        ),
    ];
    for (text, length) in published {
        let obvious = Obvious::parse(text);
        let [one, several] = [1, 5].map(|count| fast(&obvious).solve(Metric::Moves, threads(count)).unwrap().unwrap());
        assert_eq!((one.len(), &one), (length, &several));
        replay(&obvious, 0, &one);
    }
}

#[test]
fn the_eight_puzzle_has_its_published_positions_in_one_order() {
    // OEIS A089473. Two positions need 31 steps.
    let puzzle = Puzzle::new(Setup::read("123/456/780").unwrap()).unwrap();
    let counts = puzzle.count(Metric::Steps, Extent::default(), threads(3)).unwrap();
    assert_eq!(
        (counts.iter().map(|(_, count)| count).sum::<u64>(), counts[24], counts[31]),
        (181_440, (24, 24_047), (31, 2))
    );
    let [one, several] = [1, 4].map(|count| listed(&puzzle, Metric::Steps, Extent::default(), threads(count)));
    assert!(one == several && BTreeSet::from_iter(one.iter().map(|(_, position)| position)).len() == 181_440);
}

/// Project Euler 766. Every position with the 2×2 where it starts is a goal, so there are very many.
#[test]
fn many_goals_are_a_level_like_any_other() {
    let obvious = Obvious::parse(".BBCDD/.BCCDE/FGAAME/HIAAMK/JNLLKK\n\n....../....../..AA../..AA../......");
    let puzzle = fast(&obvious);
    assert_eq!(
        puzzle.count(Metric::Moves, Extent::default(), threads(2)).unwrap().iter().map(|(_, count)| count).sum::<u64>(),
        2_613_742
    );
    let goals = puzzle.count(Metric::Moves, Extent { max_depth: Some(0), keep: Keep::Hardest }, threads(2)).unwrap();
    // A part holds up to 32,768.
    assert!(goals[0].1 > 32_768, "{goals:?}");
    let (length, start) =
        listed(&puzzle, Metric::Moves, Extent { max_depth: None, keep: Keep::Hardest }, threads(2)).remove(0);
    let hardest = fast(&Obvious { start, ..obvious });
    assert_eq!(hardest.solve(Metric::Moves, threads(2)).unwrap().unwrap().len(), length as usize);
}

/// Each of the first two levels has far more neighbours than the one before led the search to expect.
#[test]
fn a_level_may_take_many_rounds() {
    let text =
        ["ABC".to_owned() + &".".repeat(13), ".".repeat(16), ".".repeat(16), ".".repeat(16), ".".repeat(16)].join("/");
    let puzzle = Puzzle::new(Setup::read(&text).unwrap()).unwrap();
    // Three singles stand on any 3 of 80 cells, and each that is not on a starting cell has taken one move.
    let counts = [(0, 1), (1, 3 * 77), (2, 3 * 77 * 76 / 2), (3, 77 * 76 * 75 / 6)];
    assert_eq!(puzzle.count(Metric::Moves, Extent::default(), threads(3)).unwrap(), counts);
}

#[test]
fn a_search_without_room_says_what_it_ruled_out() {
    // The two last tiles are swapped, which no moves can undo. But that is known only once every position is seen.
    let puzzle = Puzzle::new(Setup::read("1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0").unwrap()).unwrap();
    let within = |memory| puzzle.solve(Metric::Steps, Resources { memory, ..threads(2) }).unwrap_err();
    let [none, little, more] = [0, 2 << 20, 16 << 20].map(within);
    assert!(none.depth == 0 && (10..more.depth).contains(&little.depth) && more.positions > 100_000, "{little} {more}");
}
