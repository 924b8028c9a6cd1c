//! Klotski cases as lists of blocks, with the caller's ids.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{
    command::{Folder, run, run_on, svg_texts},
    reference::{
        klotski::{Block, Labelled, Metric, any_case},
        seeded,
    },
};

/// The single must step aside before the 2×2 can go down.
pub const LIST: &str = r#"{"blocks": [
  {"id": "pawn", "shape": [1, 1], "position": [4, 1]},
  {"id": "king", "shape": [2, 2], "position": [2, 1]}
]}
"#;

/// The blocks in each form that is read.
fn forms(blocks: &[(Block, String)]) -> [Value; 4] {
    let list = |write: fn(usize, i32, i32) -> [Value; 2]| {
        let entry = |(Block { corner, shape }, id): &(Block, String)| {
            let [shape, position] = write(*shape as usize - 1, corner.0, corner.1);
            json!({"id": id, "shape": shape, "position": position})
        };
        Value::from_iter(blocks.iter().map(entry))
    };
    let pairs = list(|shape, row, column| [json!([[1, 2], [2, 1], [1, 1], [2, 2]][shape]), json!([row, column])]);
    let named = list(|shape, row, column| {
        let name = ["HORIZONTAL", "VERTICAL", "SINGLE", "BIG"][shape];
        // Protobuf's JSON leaves zeros out.
        let position = [("row", row), ("column", column)].into_iter().filter(|&(_, number)| number > 0);
        [json!(format!("BLOCK_SHAPE_{name}")), Value::from_iter(position)]
    });
    [
        json!({"name": "a: b", "blocks": pairs, "boardSize": [5, 4], "escapePoint": [3, 1]}),
        pairs,
        json!({"blocks": named}),
        json!({"blockList": {"blocks": named}}),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_list_reads_back_and_its_solution_replays_by_id(
        blocks in any_case().prop_flat_map(|case| Just(case.blocks().to_vec()).prop_shuffle()),
        ids in prop::collection::vec(prop::collection::vec(any::<char>(), 1..5).prop_map(String::from_iter), 15),
        form in 0..4usize,
    ) {
        let mut board = Labelled(blocks.into_iter().zip(ids).collect());
        let forms = forms(&board.0);
        let described = run_on("klotski describe --format jsonl", forms.each_ref().map(Value::to_string).join("\n"));
        let codes: Vec<_> = described.json().iter().map(|case| case["commonCode"].clone()).collect();
        prop_assert_eq!(codes, vec![json!(format!("{:09X}", board.case().code())); 4]);

        let solved = run_on("klotski solve --format jsonl", format!("{:#}", forms[form]));
        let solution: puzzled::api::SolveResponse = serde_json::from_slice(&solved.output)?;
        solution.moves.iter().for_each(|step| board.play(&step.label, &step.path, Metric::Moves));
        prop_assert_eq!(board.case().is_solved(), solved.status == Some(0));
    }
}

#[test]
fn a_list_is_read_wherever_a_case_is() {
    let code = "900000030";
    assert_eq!(run_on("klotski explore", LIST).text(), run(&format!("klotski explore {code}")).text());
    assert_eq!(run(&format!("klotski solve {code} --goal {}", LIST.replace(' ', ""))).lines()[0], "0 moves");
    let argument = Folder::new().command("klotski describe").arg(LIST).output().unwrap();
    assert!(argument.stdout.starts_with(code.as_bytes()));
}

#[test]
fn a_block_without_an_id_has_its_index_and_an_id_may_be_a_number() {
    let list = r#"[{"shape": [2.0, 2], "position": ["2", 1], "id": 70.0},
                   {"shape": [1, 1], "position": {"row": 4.0, "column": 1}}]"#;
    let lines = run_on("klotski solve", list).lines();
    assert!(lines[1].ends_with("/.,70,70,./.,1,.,."), "{lines:?}");
    assert!(lines[2].contains(" 1 single (4,1) -> ") && lines[3].ends_with(" 70 big (2,1) -> (3,1)"), "{lines:?}");
}

#[test]
fn an_id_stays_text_in_each_format() {
    let solve = |id: &str, format| {
        let list = LIST.replace("\"king\"", &json!(id).to_string());
        run_on(&format!("klotski solve --format {format}"), list).text()
    };
    for formula in ["=1+1", "+1", "-1", "@A1", " =A1"] {
        assert!(solve(formula, "csv").contains(&format!("\n2,'{formula},big,")));
    }
    assert!(solve("Cao Cao", "text").ends_with(" \"Cao Cao\" big (2,1) -> (3,1)\n"));
    assert!(svg_texts(&solve("</text>&", "svg")).contains(&"2: &lt;/text&gt;&amp;"));
    for format in ["text", "csv", "draw", "svg"] {
        let output = solve("\u{1b}[2J\r\u{9b}\u{202e}\n", format);
        assert!(output.contains(r"\u{1b}[2J\r\u{9b}\u{202e}\n"), "{output}");
        assert!(!output.contains(['\u{1b}', '\r', '\u{9b}', '\u{202e}']), "{output}");
    }
    assert!(solve(&"x".repeat(64), "draw").lines().all(|line| line.chars().count() <= 80));
}

#[test]
fn a_bad_list_is_refused_with_the_cause() {
    for (good, bad, cause) in [
        ("[1, 1]", "[1, 3]", r#"in: block 0 (from 0): "shape" is [1,3], but must be [2, 2], "#),
        ("[1, 1]", "3", r#""shape" is 3"#),
        ("[4, 1]", "[4, 1.5]", r#""position" is [4,1.5]"#),
        ("[4, 1]", "[-1, 1]", r#""position" is [-1,1]"#),
        ("[4, 1]", r#"{"row": 4, "col": 1}"#, r#"must be [row, column] or {"row": 0, "column": 1}"#),
        ("[4, 1]", "[1, 4]", "block 0 (from 0): a single at (1,4) leaves the board"),
        ("[4, 1]", "[3, 1]", "block 1 (from 0): a 2×2 at (2,1) overlaps"),
        ("[4, 1]", r#"[4, 1], "directions": [0, 2]"#, "every block may slide every way"),
        ("[4, 1]", r#"[4, 1], "position": [4, 2]"#, "duplicate field `position` at line 2"),
        ("\"pawn\"", "[]", "a string or a number"),
        ("\"position\"", "\"at\"", "missing field `position` at line 2"),
        ("\"blocks\"", "\"pieces\"", r#"one list named "blocks", like {"#),
        ("\"blocks\"", "blocks", "not valid JSON: key must be a string at line 1"),
        ("\"blocks\"", r#""boardSize": [6, 6], "blocks""#, "must be [5, 4]"),
        ("\"blocks\"", r#""escapePoint": [0, 0], "blocks""#, "use --goal-cell"),
    ] {
        run_on("klotski solve", LIST.replace(good, bad)).is_refused(cause);
    }
}
