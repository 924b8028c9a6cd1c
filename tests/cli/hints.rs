//! `puzzled klotski hint`.

use serde_json::json;

use crate::command::{json_lines, run, svg_texts};

#[test]
fn a_hint_is_the_length_left_and_each_move_that_shortens_it() {
    for (metric, length) in [("moves", 81), ("slides", 90), ("steps", 116)] {
        let lines = run(&format!("klotski hint 1A9BF0C00 --metric {metric}")).lines();
        assert_eq!(lines[0], format!("{length} {metric}"));
        let neighbours = run(&format!("klotski explore 1A9BF0C00 --depth 1 --metric {metric}")).lines();
        let is_nearer = |line: &&String| {
            run(&format!("klotski solve {} --metric {metric}", &line[..9])).lines().len() == 2 + length - 1
        };
        assert_eq!(lines.len() - 1, neighbours.iter().filter(is_nearer).count());
        assert!(run(&format!("klotski solve 1A9BF0C00 --metric {metric}")).lines()[2].ends_with(&lines[1]));
    }
}

#[test]
fn a_hint_comes_in_each_format_with_the_labels_of_its_grid() {
    let goal = "abbc/abbc/deef/d.hf/i.gj";
    let hint = |format| run(&format!("klotski hint abbc/abbc/deef/dghf/i..j --goal {goal} --format {format}"));
    assert_eq!(hint("text").lines(), ["1 moves", "g single (3,1) -> (4,2) via (4,1)"]);
    assert_eq!(
        hint("csv").lines(),
        [
            "length,block,shape,source_row,source_column,target_row,target_column,path",
            "1,g,single,3,1,4,2,r3c1 r4c1 r4c2"
        ]
    );
    let answer = &hint("jsonl").json()[0];
    assert_eq!([&answer["length"], &answer["moves"][0]["path"]], [&json!(1), &json!([13, 17, 18])]);
    assert_eq!(hint("draw").lines()[4..6], [" d  g  h  f", " i  ↓  →  j"]);
    assert_eq!(svg_texts(&hint("svg").text()).concat(), "1 moves: gbacdefghij");
    hint("packed").is_refused("no format packed");
}

#[test]
fn a_hint_for_a_code_is_drawn_with_the_usual_letters() {
    let drawing = run("klotski hint 169-0u-7472 --format draw").text();
    assert_eq!(drawing, run("klotski hint BAAC/BAAC/DEEF/DGHF/I..J --format draw").text());
    assert_eq!(drawing.matches("81 moves: ").count(), run("klotski hint 4WVE1").lines().len() - 1);
}

#[test]
fn a_solved_case_has_no_moves_and_an_unsolvable_one_is_status_1() {
    let solved = |format| run(&format!("klotski hint 4WVE1 --goal-cell 1 --format {format}")).lines();
    assert_eq!(solved("text"), ["0 moves"]);
    assert_eq!(solved("csv")[1..], ["0,,,,,,,"]);
    assert_eq!(solved("draw")[..2], ["0 moves", " B [A][A] C"]);

    let unsolvable = |format| run(&format!("klotski hint 4WVE1 --goal 4FEA134 --format {format}")).text_with(1);
    assert_eq!([unsolvable("text"), unsolvable("draw")], ["unsolvable\n"; 2]);
    assert_eq!(json_lines(&unsolvable("jsonl"))[0]["solvable"], false);
    assert_eq!(unsolvable("csv").lines().count(), 1);
    assert_eq!(svg_texts(&unsolvable("svg")), ["unsolvable"]);
}
