//! `puzzled batch`.

use serde_json::json;

use crate::{
    command::{Folder, json_lines, run_on},
    common::Process,
};

pub const ITEMS: &str = r#"{"id": "queens", "countSolutions": {"n": 8}}
{"id": "moves", "count_combinations": {"pieces": [{"kind": "PIECE_KIND_ROOK"}]}}
{"id": "klotski", "solve": {"start": {"shortCode": "4WVE1"}, "goalCase": {"commonCode": "4FEA134"}}}
{"id": "blokus", "validateBoard": {"rows": ["...", ".X.", "..."]}}
{"id": "safe", "countSafeSquares": {"board": {"rows": 3, "columns": 3, "queens": [{}]}}}
"#;

/// Items whose answers differ, in more than one batch.
pub fn many_items() -> String {
    let item =
        |columns| json!({"id": format!("{columns}"), "countSafeSquares": {"board": {"rows": 1, "columns": columns}}});
    (1..=10_000).map(|columns| format!("{}\n", item(columns))).collect()
}

#[test]
fn every_puzzle_is_answered_and_a_no_is_no_failure() {
    let answers = run_on("batch", ITEMS).json();
    assert_eq!(answers[0]["countSolutions"]["count"], "92");
    assert_eq!(answers[1]["countCombinations"]["count"], "15");
    assert_eq!(answers[2]["solve"]["solvable"], false);
    assert_eq!(answers[3]["validateBoard"]["valid"], false);
    assert_eq!(answers[4], json!({"id": "safe", "countSafeSquares": {"count": "2"}}));
}

#[test]
fn answers_keep_their_order_across_batches() {
    let answers = (1..=10_000)
        .map(|number| json!({"id": format!("{number}"), "countSafeSquares": {"count": format!("{number}")}}));
    assert!(run_on("batch", many_items()).json().into_iter().eq(answers));
}

#[test]
fn a_bad_item_gets_its_line_and_the_rest_their_answers() {
    let input = r#"nonsense

{"id": "typo", "countSolution": {"n": 8}}
{"id": "long", "countSolutions": {"n": 24}}
{"id": "good", "countSolutions": {"n": 8}}"#;
    let ended = run_on("batch", input);
    let answers = json_lines(&ended.text_with(2));
    let faults = [("", "line 1: this is not valid JSON"), ("typo", "line 3: unknown field"), ("long", "line 4: n: ")];
    for (answer, (id, words)) in answers.iter().zip(faults) {
        assert_eq!((&answer["id"], &answer["error"]["code"]), (&json!(id), &json!(3)));
        assert!(answer["error"]["message"].as_str().unwrap().starts_with(words), "{answer}");
        assert!(ended.errors.contains(&format!("puzzled: in, {words}")), "{}", ended.errors);
    }
    assert_eq!(answers[3]["countSolutions"]["count"], "92");
}

#[test]
fn an_array_of_items_is_refused_with_the_form_that_works() {
    let text = run_on("batch", r#"[{"countSolutions": {"n": 8}}]"#).text_with(2);
    assert!(text.contains("line 1: an array is no item: write one JSON object a line"), "{text}");
}

#[test]
fn an_item_too_large_for_a_message_fails_alone() {
    let large = json!({"id": "large", "validateBoard": {"rows": [".".repeat(5 << 20)]}});
    let answers = json_lines(&run_on("batch", format!("{large}\n{ITEMS}")).text_with(2));
    assert!(answers[0]["error"]["message"].as_str().unwrap().contains("more than the limit"));
    assert_eq!(answers[1..], run_on("batch", ITEMS).json());
}

#[test]
fn an_id_comes_back_as_it_was_sent() {
    let id = "\"quoted\", <ü>\n\u{1b}[2J";
    let text = run_on("batch", json!({"id": id, "countSolutions": {"n": 1}}).to_string()).text();
    assert!(!text.contains('\u{1b}'));
    assert_eq!(json_lines(&text)[0]["id"], id);
}

#[test]
fn a_caller_that_sends_one_item_and_waits_gets_its_answer() {
    let folder = Folder::new();
    let mut command = folder.start("batch --input -");
    let mut ask = command.converse();
    assert!(ask(r#"{"countSolutions": {"n": 8}}"#).contains(r#""count":"92""#));
    assert!(ask(r#"{"countSolutions": {"n": 6}}"#).contains(r#""count":"4""#));
    drop(ask);
    assert_eq!(command.wait().status, Some(0));
}

#[test]
fn json_is_read_as_data_frames_write_it() {
    let expected = run_on("batch", r#"{"countSolutions": {"n": 10}}"#).text();
    for line in [
        r#"{"countSolutions": {"n": 10.0}}"#,
        r#"{"countSolutions": {"n": 1e1}}"#,
        r#"{"id": null, "countSolutions": {"n": "10", "unique": null, "placed": null, "options": null}}"#,
        r#"{"solve": null, "countSolutions": {"n": 10}, "listTypes": null}"#,
    ] {
        assert_eq!(run_on("batch", line).text(), expected, "{line}");
    }
}

#[test]
fn a_bad_value_is_refused_with_its_field() {
    for (request, words) in [
        (r#"{"n": -1}"#, "countSolutions.n: number too small"),
        (r#"{"n": 8.5}"#, "countSolutions.n: expected integer"),
        (r#"{"n": 8, "placed": [{}, {"row": true}]}"#, "countSolutions.placed[1].row: invalid type: boolean"),
        (r#"{"n": 8.0, "uniq": true}"#, "unrecognized field name 'uniq'"),
        (r#"{"n": 8}, "listTypes": {}"#, "multiple fields"),
        (r#"{"n": 8.0}} {"#, "not valid JSON: trailing characters"),
    ] {
        let text = run_on("batch", format!(r#"{{"countSolutions": {request}}}"#)).text_with(2);
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn an_item_that_can_never_fit_fails_alone_and_names_the_setting() {
    let worker = Process::start(&[("limits.table_mib", "64")]);
    let items = [r#"{"countSolutions": {"n": 8}}"#, r#"{"listTypes": {}}"#, r#"{"countSolutions": {"n": 6}}"#];
    let answers = json_lines(&run_on(&format!("batch --server {}", worker.address), items.join("\n")).text_with(2));
    assert_eq!([&answers[0]["countSolutions"]["count"], &answers[2]["countSolutions"]["count"]], ["92", "4"]);
    assert!(answers[1]["error"]["message"].as_str().unwrap().contains("limits.table_mib"), "{}", answers[1]);
}
