use super::*;
use crate::work::finish;

/// OEIS A000170, from n = 4.
const SOLUTIONS: [u64; 17] = [
    2,
    10,
    4,
    40,
    92,
    352,
    724,
    2680,
    14_200,
    73_712,
    365_596,
    2_279_184,
    14_772_512,
    95_815_104,
    666_090_624,
    4_968_057_848,
    39_029_188_884,
];

fn count_all(colours: &Colours) -> u64 {
    let mut scratch = Scratch::default();
    (0..colours.tiles()).map(|tile| finish(colours.count(tile, &mut scratch))).sum()
}

/// As on the largest boards: the patterns of columns are cut into ranges, and the pairs are found one by one.
fn as_if_large(n: usize) -> Colours {
    Colours { tiles: Tiles::new(n, 1 << (n / 2 - 2) >> 1 | 1), most_dense: 0, ..Colours::new(n, Level::new()) }
}

/// Below [`Colours::SIDES`] too, where ties and empty lattices are common.
#[test]
fn tiles_add_up_to_the_published_counts() {
    for (n, solutions) in (4..=16).zip(SOLUTIONS) {
        assert_eq!(count_all(&Colours::new(n, Level::new())), solutions, "n = {n}");
        assert_eq!(count_all(&as_if_large(n)), solutions, "n = {n}, as if large");
    }
}

#[test]
#[ignore = "takes minutes"]
fn larger_boards_add_up_as_if_they_were_the_largest() {
    for (n, solutions) in (4..).zip(SOLUTIONS).skip(13) {
        assert_eq!(count_all(&as_if_large(n)), solutions, "n = {n}");
    }
}

/// The solutions with these patterns, by plain backtracking over the whole board.
fn backtrack(n: usize, rows: [u32; 2], columns: [u32; 2]) -> u64 {
    let colours = |patterns: [u32; 2]| {
        let mut colours = vec![WHITE; n];
        for parity in 0..2 {
            (0..n).filter(|bit| patterns[parity] >> bit & 1 == 1).for_each(|bit| colours[line(n, parity, bit)] = BLACK);
        }
        colours
    };
    let row_colours = colours(rows);
    let column_colours = colours(columns);
    let is_open = |row: usize, column: usize| [row_colours[row], column_colours[column]] == [(row + column) % 2; 2];
    let mut open: Vec<(usize, u64)> =
        (0..n).map(|row| (row, (0..n).map(|column| u64::from(is_open(row, column)) << column).sum())).collect();
    // A dead end shows sooner if the rows of one colour come together.
    open.sort_by_key(|&(row, _)| row_colours[row]);

    fn fill(rows: &[(usize, u64)], columns: u64, rising: u64, falling: u64) -> u64 {
        let Some((&(row, open), rest)) = rows.split_first() else { return 1 };
        let free = open & !(columns | rising >> row | falling >> (31 - row));
        let queens = crate::puzzles::ones(free).map(|column| 1 << column);
        queens.map(|queen| fill(rest, columns | queen, rising | queen << row, falling | queen << (31 - row))).sum()
    }
    fill(&open, 0, 0, 0)
}

#[test]
fn narrowed_tiles_of_the_largest_boards_agree_with_backtracking() {
    let mut random = fastrand::Rng::with_seed(28);
    for n in 24..=28 {
        let colours = Colours::new(n, Level::new());
        let mut scratch = Scratch::default();
        let mut with_solutions = 0;
        while with_solutions < 4 {
            let mut tile = colours.tiles.get(random.u64(..colours.tiles()));
            // Backtracking takes too long over more lopsided tiles, which seldom have a solution.
            if tile.queens_on(n, BLACK).abs_diff(tile.queens_on(n, WHITE)) > 8 {
                continue;
            }
            tile.columns = tile.columns.map(|patterns| random.choose_multiple(patterns, 2));
            let rows = [tile.top, tile.bottoms[0]];
            let mut expected = 0;
            for &even in &tile.columns[0] {
                for &odd in &tile.columns[1] {
                    let weight = colours.tiles.weight(rows, [even, odd]);
                    expected += u64::from(weight) * backtrack(n, rows, [even, odd]);
                }
            }
            assert_eq!(finish(colours.count_tile(tile.clone(), &mut scratch)), expected, "n = {n}, {tile:?}");
            with_solutions += usize::from(expected > 0);
        }
    }
}

/// Narrowed tiles have few labels and few blocks, so this holds a whole one to its parts.
#[test]
fn a_whole_tile_of_each_large_board_is_the_sum_of_its_parts() {
    for n in 24..=28 {
        let colours = Colours::new(n, Level::new());
        let mut scratch = Scratch::default();
        let mut tiles = (1..).map(|step| colours.tiles.get(step * 0x9E37_79B9 % colours.tiles()));
        let tile = tiles.find(|tile| tile.queens_on(n, BLACK).abs_diff(n / 2) <= 1).unwrap();
        let whole = finish(colours.count_tile(tile.clone(), &mut scratch));
        let mut sum = 0;
        for even in tile.columns[0].chunks(60) {
            for odd in tile.columns[1].chunks(60) {
                let part = Tile { columns: [even.to_vec(), odd.to_vec()], ..tile.clone() };
                sum += finish(colours.count_tile(part, &mut scratch));
            }
        }
        assert!(whole > 0 && whole == sum, "n = {n}: {whole} against {sum}");
    }
}

#[test]
#[should_panic = "may have overflowed"]
fn a_sum_that_may_overflow_is_never_returned() {
    let tiles = Tiles::new(8, MOST_PATTERNS);
    let mut counts = <[Counts; 2]>::default();
    for counts in &mut counts {
        counts.clear(1);
        counts.add([0, 0], 1 << 22);
    }
    dispatch!(Level::new(), simd => multiply(simd, &tiles, &tiles.get(0), 0, 0, &counts));
}
