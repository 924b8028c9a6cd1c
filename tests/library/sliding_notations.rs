//! The forms in which a sliding-block puzzle is read.

use fastrand::Rng;
use puzzled::{
    Resources,
    sliding::{Axis, Metric, Puzzle, Setup},
};
use serde_json::json;

use crate::reference::{self, sliding::label};

fn read(text: &str) -> Result<Puzzle, String> {
    Puzzle::new(Setup::read(text).map_err(|error| error.to_string())?).map_err(|error| error.to_string())
}

fn setup(text: &str) -> Setup {
    read(text).unwrap_or_else(|error| panic!("{error}\n{text}")).setup().clone()
}

fn length(text: &str) -> Option<usize> {
    Some(read(text).unwrap().solve(Metric::Moves, Resources::default()).unwrap()?.len())
}

#[test]
fn a_random_puzzle_is_the_same_in_every_form() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..300 {
        let [rows, columns] = [rng.i32(2..=7), rng.i32(2..=7)];
        let puzzle = reference::sliding::Puzzle::random(&mut rng, rows, columns, 6);
        let text = puzzle.text();
        let clean = setup(&text);
        let grids = puzzle.grids();
        let joined = |cells: &str, rows: &str| {
            grids.each_ref().map(|grid| grid.iter().map(|row| row.join(cells)).collect::<Vec<_>>().join(rows))
        };
        let mut forms = vec![
            format!("\u{FEFF}\r\n{}\r\n\r\n", text.replace('\n', " \r\n")),
            text.replace('\n', "\r"),
            format!("```text\n{text}```"),
            joined("", "\n").map(|grid| format!("```\n{grid}\n```")).join("\n"),
            joined("", "/").join("\n\n\n"),
            joined(",", "\n").join("\n,,\n"),
            joined(",", "\n").join("\n\n").replace('.', ""),
            joined("\t", "\n").join("\n\n"),
            grids.each_ref().map(|grid| json!(grid).to_string()).join("\n\n"),
            json!({ "name": "a", "start": grids[0], "goal": joined("", "/")[1] }).to_string(),
        ];
        // A row of empty fields would be a blank line, and a last column of them would be stray commas.
        let has_empty_row = grids.as_slice().concat().iter().any(|row| row.iter().all(|cell| cell == "."));
        if has_empty_row || grids[0].iter().all(|row| row.ends_with(&[".".into()])) {
            forms.remove(6);
        }
        if grids[0].concat().contains(&".".into()) {
            forms.extend([joined(" ", "\n").join("\n\n"), text.replace('.', "0"), text.replace('.', "_")]);
        }
        forms.iter().for_each(|form| assert_eq!(setup(form), clean, "{form}"));

        if puzzle.gates.is_empty() {
            let file = reference::sliding::Puzzle { by_shape: false, ..puzzle }.jimslide();
            let mut read =
                setup(&format!("! A comment.\nBigMem: 4000000000\n{}", file.replace(")\n", "); ! Another.\n  ")));
            read.blocks.sort_by_key(|block| block.cells[0]);
            read.blocks.iter_mut().for_each(|block| block.kind.clear());
            assert_eq!(read, clean);
        }
    }
}

#[test]
fn a_tile_puzzle_has_the_usual_goal_unless_another_is_given() {
    let grids = setup("867/254/3.1\n\n123/456/78.");
    for form in [
        "867/254/301",
        "867254301",
        "8 6 7 2 5 4 3 0 1",
        "[8,6,7,2,5,4,3,0,1]",
        "[[8,6,7],[2,5,4],[3,0,1]]",
        "867254301\n\n123456780",
    ] {
        assert_eq!(setup(form), grids, "{form}");
    }
    assert_eq!(length("1 2 3 4\n5 6 7 8\n9 10 11 12\n0 13 14 15"), Some(3));
    assert_eq!(length("102/345\n\n012/345"), Some(1));
    assert_eq!(length("213/450"), None);
    // Beside a dot, 0 is a label like any other.
    assert_eq!(length("0.\n\n.0"), Some(1));
}

#[test]
fn pieces_of_one_jimslide_type_stand_for_each_other() {
    let lane = "xsize: 4\nysize: 2\nhwall: 1 (3, 0)\npiece: 7 (0,0)\nput: 7 (0,0)\nput: 7 (1,0)\nwin: 7 (3,0)\n";
    assert_eq!(length(lane), Some(1));
    assert_eq!(length(&format!("{lane}win: 7 (2,0)")), Some(2));
    assert_eq!(length(&format!("{lane}locky: 7")), Some(1));
    assert_eq!(length(&format!("{lane}lockx: 7")), None);
    assert_eq!(length(&lane.replace("put: 7 (1", "piece: 8 (0,0)\nput: 8 (1")), None);
}

#[test]
fn a_list_of_blocks_may_have_a_size_a_goal_and_directions() {
    let list = json!({ "boardSize": [3, 4], "escapePoint": [1, 2], "blocks": [
        { "shape": [1, 2], "position": [1, 0], "directions": [1, 3] },
        { "shape": [2, 1], "position": [0, 2], "directions": [0, 2], "id": "A" },
    ] });
    let blocks = setup(&list.to_string()).blocks;
    assert_eq!(
        Vec::from_iter(blocks.iter().map(|block| (&*block.label, block.axis))),
        [("B", Axis::Horizontal), ("A", Axis::Vertical)]
    );
    assert_eq!(length(&list.to_string()), None);
    assert_eq!(length(&list.to_string().replace("[3,4]", "[4,4]")), Some(2));
    // Without a size and a goal, they are Klotski's.
    assert_eq!(
        setup(r#"[{"shape": [2, 2], "position": [0, 1]}]"#),
        setup(".AA./.AA./..../..../....\n\n..../..../..../.AA./.AA.")
    );
}

#[test]
fn a_refusal_names_the_cell_or_the_label() {
    let wide = format!("A{}", ".".repeat(32));
    let crowded = (0..256).map(label).collect::<Vec<_>>().chunks(16).map(<[_]>::concat).collect::<Vec<_>>().join("/");
    let head = "xsize: 2\nysize: 2\npiece: 1 (0,0)\n";
    let refusals: [(&str, &str); _] = [
        (" \n", "there is no board in it"),
        ("AAB/CC", "the start: row 1 (from 0) has 2 cells, but row 0 has 3"),
        ("AAB/CC.\n\n.AA", "the goal: it has 1 rows and 3 columns, but the start has 2 and 3"),
        ("AAB/CC.\n\n.../.aa", "the goal: 'a' at (1,1) names no block of the start"),
        ("AAB/CC.\n\n..A/..A", "the goal: 'A' at (0,2) has another shape"),
        ("AAB/CC.\n\n.AA/#..", "the goal: it has a wall at (1,0)"),
        ("AA#/CC.\n\n.AA/...", "the goal of block 'A' and a wall are both on (0,2)"),
        ("AAB\n\nCC.\n\n.AA\n\n...", "blank lines part the text into 4 grids"),
        ("AAB   ...\nCC.   .AA", "'...' at (0,1) is no label"),
        ("AA B\nAA C", "it has spaces and no empty cell"),
        ("A,B,\nC,.,", "the blank at (0,2) may be an empty cell, or no cell"),
        ("A,B,\nC,D,", "the blank at (0,2) may be an empty cell, or no cell"),
        ("5E+00,1\n4E+00,0", "'5E+00' is no label"),
        (r#"["AAB", "C."]"#, "row 1 (from 0) has 2 cells, but row 0 has 3"),
        ("../..", "there are 0 blocks"),
        (&wide, "the board has 1 rows and 33 columns, but each must be 1 to 32"),
        (&crowded, "there are 256 blocks, but there must be 1 to 255"),
        (&"A".repeat(5000), "the grid has more than"),
        (&"\n".repeat(300_000), "more than 262144 bytes"),
        (&format!("{},.", "x".repeat(65)), "must have 1 to 64 bytes"),
        (&format!("{head}put: 2 (0,0)"), "line 4: no piece 2 is defined"),
        (&format!("{head}put: 1 (0,2)"), "block 'A' is off the board at (2,0)"),
        (&format!("{head}put: 1 (1,0)\nput: 1 (1,0) 'x'"), "block 'x' and block 'A' are both on (0,1)"),
        (&format!("{head}put: 1 (0,0)\nwin: 1 (1,1)\nwin: 1 (1,0)"), "line 6: fewer pieces of type 1"),
        (&format!("{head}win: 0 (1,1)"), "line 4: a goal cannot ask for an empty cell"),
        (&format!("{head}xstep: 1 2"), "line 4: a block may stop on any cell"),
        (&format!("{head}putt: 1 (0,0)"), "line 4: 'putt: 1 (0,0)' is no command"),
        (&format!("{head}put: 1 (0)"), "line 4: write it like put: 1 (0,2)"),
        ("piece: 1 (0,0)", "needs both xsize: and ysize:"),
        (r#"[{"shape": [1, 1], "position": [0, 0], "directions": [0]}]"#, r#"block 0 (from 0): "directions" is [0]"#),
        (r#"[{"shape": [1, 33], "position": [0, 0]}]"#, r#""shape" is [1,33]"#),
        (
            r#"{"blocks": [{"id": 1, "shape": [1, 1], "position": [0, 0]}, {"id": "1", "shape": [1, 1], "position": [0, 1]}]}"#,
            "two blocks have the label '1'",
        ),
        ("{'blocks': []}", "this is not valid JSON"),
    ];
    for (text, words) in refusals {
        let error = read(text).map(drop).expect_err(text);
        assert!(error.contains(words), "{error:?} lacks {words:?}");
    }
}
