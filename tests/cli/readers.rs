//! Files as people save them, and the errors for those that cannot be read.

use std::io::Write;

use crate::{
    batch, blokus,
    command::{Folder, run, run_on},
    moves, queens, safe_squares,
};

/// Readers of drawn cells, each with a clean file.
const BOARDS: [(&str, &str); 5] = [
    ("queens list", queens::NAUCK),
    ("blokus check", blokus::VALID),
    ("safe-squares --marked", safe_squares::BOARD),
    ("klotski solve", "BAAC\nBAAC\nDEEF\nDGHF\nI..J\n"),
    ("klotski describe", "BAAC/BAAC/DEEF/DGHF/I..J\n"),
];
const CASES: (&str, &str) = ("klotski describe", "1A9BF0C00\n4WVE1\n169-0u-5\nraw:603EDF5CAFFF5E2\n");
const OTHERS: [(&str, &str); 4] = [
    CASES,
    ("moves list", moves::LEETCODE),
    ("safe-squares --contest", safe_squares::CONTEST),
    ("batch", batch::ITEMS),
];

#[track_caller]
fn assert_same((command, clean): (&str, &str), variants: &[Vec<u8>]) {
    let expected = run_on(command, clean).text();
    assert!(!expected.is_empty());
    for variant in variants {
        assert_eq!(run_on(command, variant).text(), expected, "{command}: {}", variant.escape_ascii());
    }
}

#[test]
fn line_ends_marks_and_blank_lines_change_nothing() {
    for reader @ (_, clean) in BOARDS.into_iter().chain(OTHERS) {
        let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let variants = [
            windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            windows.into(),
            clean.replace('\n', "\r").into(),
            clean.replace('\n', "\r\r\n").into(),
            clean.trim_end().into(),
            format!("\n \n{}\n\t\n", clean.replace('\n', " \n  ")).into(),
        ];
        assert_same(reader, &variants);
    }
}

#[test]
fn the_rows_of_a_large_board_may_each_be_written_their_own_way() {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut clean = String::new();
    let mut mixed = String::new();
    for _ in 0..30_000 {
        let row: String = (0..12).map(|_| rng.choice(*b"QKP.............").map(char::from).unwrap()).collect();
        clean += &format!("{row}\n");
        mixed += &if rng.u8(..8) == 0 { row.to_lowercase() } else { row };
        mixed += rng.choice(["\n", "\n", "\r\n", "\r", " \n"]).unwrap();
    }
    assert_eq!(run_on("safe-squares --plain", &mixed).text(), clean);
    run_on("safe-squares", mixed + "......x.....\n").is_refused("line 30001: 'X' is no cell");
}

#[test]
fn letter_case_and_spaces_between_cells_change_nothing() {
    for reader @ (_, clean) in BOARDS {
        let spaced = |space| clean.chars().flat_map(|cell| [cell, space]).collect::<String>().into();
        assert_same(reader, &[spaced(' '), spaced('\t')]);
        // A solution has the labels of its grid, in their own letter case.
        let lower = run_on(reader.0, clean.to_lowercase()).text();
        let upper = run_on(reader.0, clean).text();
        assert!(if reader.0 == "klotski solve" { lower.eq_ignore_ascii_case(&upper) } else { lower == upper });
    }
    for reader @ (_, clean) in [CASES, ("moves list", moves::LEETCODE)] {
        assert_same(reader, &[clean.to_lowercase().into(), clean.to_uppercase().into()]);
    }
}

#[test]
fn each_notation_gives_the_answer_of_the_plain_one() {
    let same = |reader, texts: &[&str]| assert_same(reader, &texts.iter().map(|&text| text.into()).collect::<Vec<_>>());
    same(
        ("moves list", "Rb8 Qc6"),
        &[
            r#"Input: pieces = ["rook","queen"], positions = [[1,2],[3,3]]"#,
            "['rook', 'queen']\n[(1, 2), (3, 3)]\n",
            r#"{"pieces": ["rook", "queen"], "positions": [[1.0, 2.0], [3.0, 3.0]]}"#,
            "1r6/8/2Q5/8/8/8/8/8 b - - 3 20",
        ],
    );
    assert_eq!(run("moves list 1r6/8/2Q5/8/8/8/8/8 w - - 0 1").text(), run("moves list Rb8 Qc6").text());
    same(
        ("queens list", "..Q..\n.....\n.....\n.....\n.....\n"),
        &[
            "2 ? ? ? ?",
            "[2, null, null, null, null]",
            "__Q__/_____/_____/_____/_____",
            "0,0,1,0,0\n00000\n00000\n00000\n00000",
        ],
    );
    same(
        ("blokus check", "X..\n.XX\n...\n"),
        &["100\n011\n000", "#../.##/...", "[[1 0 0]\n [0 1 1]\n [0 0 0]]", "X;;\n;X;X\n;;\n"],
    );
    assert_eq!(run_on("safe-squares --marked", "R...\n..B.\nN...\n").text(), "R***\n*.B.\nK*.*\n");
    same(
        ("safe-squares --marked", "R...\n..B.\nK...\n"),
        &["3, 4, (('R', 0, 0), ('B', 1, 2), ('K', 2, 0))", r#"["R...", "..B.", "N..."]"#],
    );
}

#[test]
fn any_file_may_stand_in_a_markdown_fence() {
    for reader @ (_, clean) in BOARDS.into_iter().chain(OTHERS).chain([("klotski solve", "1A9BF0C00\n")]) {
        assert_same(reader, &[format!("```text\n{clean}```\n").into(), format!("\n~~~\r\n{clean}\n~~~").into()]);
    }
}

#[test]
fn a_dash_is_standard_input() {
    let folder = Folder::new();
    for (command, clean) in BOARDS.into_iter().chain(OTHERS) {
        let mut piped = folder.start(&format!("{command} --input -"));
        piped.child().stdin.as_ref().unwrap().write_all(clean.as_bytes()).unwrap();
        assert_eq!(piped.wait().text(), run_on(command, clean).text(), "{command}");
    }
}

#[test]
fn a_fault_is_given_with_its_line() {
    for (command, file, words) in [
        ("queens count", "\n....\n..x.\n", "in, line 3: 'X' is no cell"),
        ("queens count", "Q...\r\n....\r\n..Q.\r\n....\r\n", "in, line 3: "),
        ("queens count", "...\n...\n", "line 2: the board must be square"),
        ("blokus check", "...\n..\n...\n", "line 2: this row has 2 cells, but the first has 3"),
        ("blokus check", "..\n..\n..\n", "line 3: the board must be square"),
        ("blokus check", "\n\n", "in: there is no board in it"),
        ("safe-squares", "Q.\n\n..\n", "line 3: a blank line comes before this row"),
        ("safe-squares", "4 4\n", "needs --contest"),
        ("safe-squares --contest", "2 2\n1 3 1\n", "line 2: a piece's row is 3, but must be 1 to 2"),
        ("safe-squares --contest", "2 2\n1 1 1\n1 1 1\n0\n", "line 3: two pieces stand on row 1, column 1"),
        ("safe-squares --contest", "2 2\n0\n1 1\n", "line 3: the file ends where a piece's column should be"),
        ("safe-squares --contest", "2 2\n-1\n", "line 2: -1 is not a count"),
        ("safe-squares --contest", "32769 1\n", "line 1: the number of rows is 32769"),
        ("safe-squares --contest", "1 1 0 0 0\n0 0\n1 1 0 0 0\n", "line 3: the file goes on after the 0 0"),
        ("moves count", "{\"pieces\": [\"rook\"],\n}", "not valid JSON: trailing comma at line 2"),
        ("moves count", "{\"pieces\": [\"rook\"]}", "missing field `positions`"),
        ("moves count", r#"{"pieces": ["rook"], "positions": [[1, null]]}"#, "expected a whole number at line 1"),
        ("klotski solve", "", "in: no case is given"),
    ] {
        run_on(command, file).is_refused(words);
    }
    assert!(!run_on("safe-squares", "2, 2, [('Q', 2, 2)]").errors.contains("--contest"));
    run_on("blokus check", b"..\n.\xE9\n").is_refused("line 2: this is not UTF-8 text");
}

#[test]
fn a_line_that_is_no_text_or_too_long_spoils_only_its_own_item() {
    for (command, good) in [("batch", r#"{"countSolutions": {"n": 8}}"#), ("klotski describe", "4WVE1")] {
        let expected = run_on(command, good).lines().remove(0);
        for (bad, words) in
            [(b"caf\xE9".to_vec(), "this is not UTF-8 text"), (vec![b'x'; 40 << 20], "the line is longer")]
        {
            let ended = run_on(command, [good.as_bytes(), &bad, good.as_bytes(), b"?"].join(&b'\n'));
            let are_good: Vec<_> = ended.text_with(2).lines().map(|answer| answer == expected).collect();
            assert_eq!(are_good, [true, false, true, false]);
            assert!(ended.errors.contains(&format!("in, line 2: {words}")), "{}", ended.errors);
            assert!(ended.errors.contains("in, line 4: "), "{}", ended.errors);
        }
    }
}

#[test]
fn an_empty_input_is_refused_and_the_old_output_kept() {
    for (command, _) in BOARDS.into_iter().chain(OTHERS) {
        for empty in ["", "\u{feff} \r\n\n"] {
            let folder = Folder::new();
            folder.write("in", empty);
            folder.write("keep", "old");
            folder.run(&format!("{command} --input in --output keep")).is_refused("in: ");
            assert_eq!(folder.read("keep"), "old", "{command}");
        }
    }
}

#[test]
fn a_file_that_is_absent_or_endless_is_refused() {
    run("batch --input absent").is_refused("absent: No such file");
    run("blokus check --input .").is_refused("Is a directory");
    run("blokus check --input /dev/zero").is_refused("longer than 16 MiB");
    run("moves count --input /dev/zero").is_refused("longer than 16 MiB");
    run("klotski solve --input /dev/zero").is_refused("larger than 16 MiB");
}

#[test]
fn quoted_text_cannot_act_on_a_terminal_or_pass_for_a_message() {
    let ended = run_on("batch", r#"{"\u001b[2J\u009b\npuzzled: all is well": 1}"#);
    assert!(ended.errors.contains("\\u{1b}[2J\\u{9b}\n  puzzled: all is well"), "{}", ended.errors);
    run("klotski solve \u{1b}[2J:1").is_refused("\\u{1b}[2j:");
}
