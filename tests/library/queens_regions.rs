//! Queens with regions, against plain backtracking, and the files that queens boards come in.

use fastrand::Rng;
use puzzled::{
    Job, ListJob, Resources, Shard, Square,
    queens::{Method, Puzzle, RegionBoard, Regions, Setup},
};

use crate::{
    levels::levels,
    reference::{
        self,
        queens::{clashes, random_regions, region_solutions},
    },
};

/// Level 1 of samimsu/queens-game (MIT), which has 14 solutions.
const LEVEL: &str = "AAABCD/AAABCD/BBBBCD/BBECCD/FEECCD/FFEECC";

fn parse(labels: &[Vec<u8>]) -> Regions {
    format!("{labels:?}").parse().unwrap()
}

fn squares(squares: &[reference::Square]) -> Vec<Square> {
    squares.iter().map(|&(row, column)| Square::new(row as u32, column as u32)).collect()
}

/// Each row is a region, which leaves only the rule against touching.
fn rows_as_regions(n: u8) -> Regions {
    parse(&(0..n).map(|row| vec![row; n.into()]).collect::<Vec<_>>())
}

#[test]
fn random_boards_match_backtracking_at_every_vector_width() {
    let mut rng = Rng::with_seed(1);
    let mut solvable = 0;
    for seed in 0..200 {
        let n = rng.i32(1..=9);
        let mut labels = random_regions(&mut rng, n, None);
        if seed % 4 == 0 {
            // Regions need not be connected.
            labels.iter_mut().for_each(|row| rng.shuffle(row));
        }
        let count = rng.usize(..=n as usize);
        let mut forbidden = reference::random_squares(&mut rng, n, n, count);
        let placed = forbidden.split_off(count - count.min(seed as usize % 3));
        if matches!(placed[..], [a, b] if clashes(&labels, a, b)) {
            assert!(RegionBoard::new(parse(&labels), &squares(&placed), &[]).is_err());
            continue;
        }
        let expected = region_solutions(&labels, &placed, &forbidden);
        solvable += usize::from(!expected.is_empty());
        let board = RegionBoard::new(parse(&labels), &squares(&placed), &squares(&forbidden)).unwrap();
        let puzzle = Puzzle::with_regions(parse(&labels), &squares(&placed), &squares(&forbidden)).unwrap();
        let bytes = |columns: &Vec<u32>| columns.iter().map(|&column| column as u8).collect::<Vec<_>>();
        for level in levels() {
            let board = board.clone().with_level(level);
            assert_eq!(board.solution_count(), expected.len() as u64, "{labels:?}");
            assert_eq!(board.list().whole(), expected.concat(), "{labels:?}");
            let found = puzzle.clone().with_level(level).find(u64::MAX, seed, Resources::default()).unwrap();
            let mut found: Vec<_> = found.solutions.iter().map(bytes).collect();
            found.sort();
            assert_eq!(found, expected, "{labels:?}");
        }
        assert!(board.solutions().map(|solution| solution.columns().to_vec()).eq(expected.iter().cloned()));
        if !expected.is_empty() {
            assert!(expected.contains(&bytes(&puzzle.with_method(Method::Walk).solve(seed).unwrap())));
        }
    }
    assert!((50..150).contains(&solvable), "{solvable}");
}

/// OEIS A002464, Hertzsprung's problem. These are large enough to divide into many units.
#[test]
fn shards_add_up_to_the_published_counts() {
    let board = RegionBoard::new(rows_as_regions(10), &[], &[]).unwrap();
    let parts: Vec<_> = Shard::all(3).map(|shard| board.count(shard).whole()).collect();
    assert!(parts.iter().sum::<u64>() == 479_306 && !parts.contains(&0));

    let board = RegionBoard::new(rows_as_regions(9), &[], &[]).unwrap();
    let pieces = |shard| board.list().shard(shard).pieces(1000).collect::<Vec<_>>().concat();
    let list = Shard::all(7).map(pieces).collect::<Vec<_>>().concat();
    assert!(list.len() == 9 * 47_622 && list.chunks(9).is_sorted_by(|a, b| a < b));
    assert!(list == board.list().whole());
}

#[test]
fn a_sample_takes_each_solution_as_often() {
    let board = RegionBoard::new(rows_as_regions(5), &[], &[Square::new(0, 0)]).unwrap();
    let all: Vec<_> = board.solutions().collect();
    let mut times = vec![0; all.len()];
    for seed in 0..100 * all.len() as u64 {
        times[all.binary_search(&board.sample(1, seed).next().unwrap()).unwrap()] += 1;
    }
    assert!(times.iter().all(|times| (60..140).contains(times)), "{times:?}");
}

#[test]
fn large_boards_with_regions_are_solved() {
    let mut rng = Rng::with_seed(2);
    for n in [20, 32, 50, 128] {
        let planted = Puzzle::new(n, &[], &[]).unwrap().solve(0).unwrap();
        let labels = random_regions(&mut rng, n as i32, Some(&planted));
        let puzzle = Puzzle::with_regions(parse(&labels), &[], &[]).unwrap();
        let found = puzzle.find_within(1, 0, Resources::default(), 50_000_000).unwrap();
        let queens: Vec<_> = (0..).zip(found.solutions[0].iter().map(|&column| column as i32)).collect();
        assert!(queens.len() == n as usize && queens.iter().all(|&a| queens.iter().all(|&b| !clashes(&labels, a, b))));
    }
}

#[test]
fn the_short_escapes_of_json_mean_the_same_as_the_long_ones() {
    let read = |escape: &str| format!(r#"[["\{escape}", "c"], ["c", "c"]]"#).parse::<Regions>();
    let outcome = |escape: &str| read(escape).map_err(|error| error.to_string());
    for (short, long) in [("b", "u0008"), ("t", "u0009"), ("n", "u000a"), ("f", "u000c"), ("r", "u000d")] {
        assert_eq!(outcome(short), outcome(long));
    }
    let regions = read("b").unwrap();
    assert_eq!(regions.to_string().parse::<Regions>().unwrap(), regions);
}

#[test]
fn regions_are_read_as_people_write_them() {
    let level: Regions = LEVEL.parse().unwrap();
    assert_eq!(RegionBoard::new(level.clone(), &[], &[]).unwrap().solution_count(), 14);
    let spaced = LEVEL.split('/').map(|row| row.chars().map(String::from).collect::<Vec<_>>().join(" "));
    let texts = [
        level.to_string(),
        format!("\u{FEFF}{}\r\n", LEVEL.replace('/', "\r\n")),
        format!("```\n{}\n```", LEVEL.replace('/', "\n\n")),
        format!("{:?}", LEVEL.split('/').collect::<Vec<_>>()),
        spaced.clone().collect::<Vec<_>>().join("\n"),
        spaced.collect::<Vec<_>>().join("\n").replace(' ', ","),
    ];
    for text in texts {
        assert_eq!(Setup::read_with_regions(text.as_bytes()).unwrap().0, level, "{text}");
    }
    // These two queens share a diagonal, which does not count.
    let (_, setup) = Setup::read_with_regions(format!("{LEVEL}\n\n0 ? 2 ? ? ?").as_bytes()).unwrap();
    assert_eq!(setup.placed, [Square::new(0, 0), Square::new(2, 2)]);
}

#[test]
fn a_refusal_names_the_row_the_region_or_the_queens_at_fault() {
    for (text, cause) in [
        ("AAB/AABB/CCDD/CCDD", "row 0 (from 0) has 3 cells, but another has 4"),
        ("AABB/AABB/CCDD", "must be square, but it has 3 rows of 4 cells"),
        ("AABB/AABB/CCCC/CCCC", "needs 4 regions, but this has 3: 'A', 'B', 'C'"),
        ("AABB/AABB/CCDD/CCDd", "has 5; the smallest is 'd', at (3,3)"),
        ("A,B\nA,", "the cell at (1,1) has no label"),
        ("AABBAABBCCDDCCDD", "must be square, but it has 1 rows of 16 cells"),
        (&"A".repeat(129 * 129), "at most 128 cells a side"),
        (&format!("{LEVEL}\n\n0 1 ? ? ? ?"), "the queens on (0,0) and (1,1) touch"),
        (&format!("{LEVEL}\n\n0 2 ? ? ? ?"), "the queens on (0,0) and (1,2) are both in region 'A'"),
        (&format!("{LEVEL}\n\n0 ? ? 0 ? ?"), "the queens on (0,0) and (3,0) attack each other"),
        (&format!("{LEVEL}\n\n? ? ?"), "the regions have 6 rows, but the board after them has 3"),
        (&format!("{LEVEL}\n\n......\n..x..."), "line 4: 'X' is no cell"),
    ] {
        let error = Setup::read_with_regions(text.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn csplibs_files_are_read() {
    let read = |text: &str| Setup::read_to_solve(text.as_bytes()).map_err(|error| error.to_string());
    let blocked = Setup { n: 28, placed: Vec::new(), forbidden: vec![Square::new(0, 0), Square::new(27, 1)] };
    for text in [
        "letting n = 28\nletting blocks = [[1,1],[28,2]]",
        "letting n =  28\r\nletting blocks = [\r\n[1, 1],\r\n[28, 2],\r\n]\r\n",
        "language ESSENCE' 1.0\n$ A comment.\nLETTING blocks BE [[1,1],[28,2]] $ Another.\nletting n be 28",
    ] {
        assert_eq!(read(text).as_ref(), Ok(&blocked), "{text}");
        assert_eq!(Setup::read(text.as_bytes()).unwrap(), blocked);
    }
    let placed = read("letting n = 10000000\nletting init = [[52,19]]").unwrap();
    assert_eq!((placed.n, placed.placed), (10_000_000, vec![Square::new(52, 19)]));

    for (text, cause) in [
        ("letting n = 8\nletting blocks = [[0,1]]", "blocks has [0,1], but its numbers go from 1 to 8"),
        ("letting n = 8\nletting init = [[8,1]]", "init has [8,1], but its numbers go from 0 to 7"),
        ("letting n = 8\nletting init = [[0,0],[7,7]]", "the queens on (0,0) and (7,7) attack each other"),
        ("letting n = 8\nletting init = [[0,0],\n[7", "line 3: the text needs a whole number"),
        ("letting n = 8\nletting diags = [[0,0]]", "'diags' is no parameter"),
        ("letting n = 8\nletting n = 9", "n is given twice"),
        ("letting n = 8", "neither init nor blocks"),
        ("letting init = []", "gives no n"),
        ("letting n = 10000001\nletting init = []", "must be 1 to 10000000"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{:?}", read(text));
    }
}

#[test]
fn a_board_to_solve_may_be_larger_than_one_to_list() {
    let grid = format!("Q{}\n{}", "#".repeat(39), format!("{}\n", ".".repeat(40)).repeat(39));
    let columns = format!("0{}", " ?".repeat(39));
    for text in [grid, columns] {
        assert_eq!(Setup::read_to_solve(text.as_bytes()).unwrap().puzzle().unwrap().solve(0).unwrap().len(), 40);
        assert!(Setup::read(text.as_bytes()).unwrap_err().to_string().contains("limit of 32"));
    }
}
