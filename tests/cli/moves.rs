//! `puzzled moves`.

use serde_json::json;

use crate::command::{Folder, run, run_on, svg_figures, svg_texts};

pub const LEETCODE: &str = "{\"pieces\": [\"queen\", \"bishop\"],\n \"positions\": [[5, 7], [3, 4]]}\n";

#[test]
fn algebraic_and_leetcode_pieces_name_the_same_squares() {
    assert_eq!(run("moves count Qg4 Bd6").text(), "281\n");
    assert_eq!(run_on("moves count", LEETCODE).text(), "281\n");
    assert_eq!(run_on("moves list", LEETCODE).text(), run("moves list qG4,bd6").text());
    assert_eq!(Folder::new().command("moves count").arg("Qg4, Bd6").output().unwrap().stdout, b"281\n");
}

#[test]
fn the_side_comes_from_the_option_or_the_file() {
    let file = r#"{"pieces": ["rook"], "positions": [[1, 1]], "side": 16}"#;
    assert_eq!(run("moves count Rp16 --side 16").text(), "31\n");
    assert_eq!(run_on("moves count", file).text(), "31\n");
    assert_eq!(run_on("moves count --side 3", r#"{"pieces": ["rook"], "positions": [[1, 1]]}"#).text(), "5\n");
    run_on("moves count --side 8", file).is_refused("the board's side is 16, but a side of 8 is asked for");
}

#[test]
fn a_list_comes_in_each_format() {
    let list = |format| run(&format!("moves list Ra8 Bb7 --limit 2 --format {format}"));
    assert_eq!(list("text").text(), "a8 c8\na8 b7\n");
    assert_eq!(list("csv").text(), "row_0,column_0,row_1,column_1\n0,0,0,2\n0,0,1,1\n");
    assert_eq!(list("jsonl").json()[0], json!({"destinations": [{"row": 0, "column": 0}, {"row": 0, "column": 2}]}));
    assert_eq!(list("packed").bytes(), [0, 2, 0, 9]);
    let drawing = list("draw").lines();
    assert_eq!(drawing[1], "8  ♜  .  ♝  .  .  .  .  .    8  ♜  .  .  .  .  .  .  .");
    assert_eq!(drawing[2], "7  .  ↗  .  .  .  .  .  .    7  .  ♝  .  .  .  .  .  .");
    assert_eq!(drawing[9], "   a  b  c  d  e  f  g  h       a  b  c  d  e  f  g  h");
    let svg = list("svg").text();
    assert_eq!(svg_texts(&svg)[..17].concat(), "a8 c887654321abcdefgh");
    assert_eq!(svg_figures(&svg), [("rook", 0, 0), ("bishop", 0, 2), ("rook", 0, 0), ("bishop", 1, 1)]);
    assert_eq!(svg.matches("marker-end").count(), 1);
}

#[test]
fn the_widest_records_are_written_whole() {
    let last = |format| run(&format!("moves list Rp1 --side 16 --format {format}")).lines().pop().unwrap();
    assert_eq!(last("text"), "p1");
    assert_eq!(last("jsonl"), r#"{"destinations":[{"row":15,"column":15}]}"#);
    assert_eq!(run("moves list Rp1 --side 16 --limit 1").text(), "p16\n");
}

#[test]
fn a_fault_is_named_as_the_user_wrote_it() {
    run("moves count Ra9").is_refused("Ra9 is off the 8×8 board");
    run("moves count Ra0").is_refused("Ra0 is off the 8×8 board");
    run("moves count Ri1").is_refused("Ri1 is off the 8×8 board");
    run("moves count Ra1 Qa1").is_refused("Qa1 stands on the square of an earlier piece");
    run("moves count Ka1").is_refused("\"Ka1\" is not a piece");
    run("moves list Ra1 --side 17").is_refused("must be 1 to 16");
    let file =
        |pieces, positions| run_on("moves count", format!(r#"{{"pieces": {pieces}, "positions": {positions}}}"#));
    file(r#"["rook"]"#, "[[0, 1]]").is_refused("in: the rook at [0, 1] (counted from 1) is off");
    file(r#"["king"]"#, "[[1, 1]]").is_refused("\"king\" is not a rook, bishop or queen");
    file(r#"["rook"]"#, "[]").is_refused("1 pieces but 0 positions");
    file("[]", "[]").is_refused("1 to 10");
}
