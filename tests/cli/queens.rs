//! `puzzled queens`.

use crate::command::{run, run_on, sha256, svg_figures, svg_texts};

/// Nauck's problem of 1850, which has two completions.
pub const NAUCK: &str = "........\n........\n........\n...Q....\n.Q......\n........\n........\n........\n";

#[test]
fn a_count_comes_in_each_format() {
    assert_eq!(run("queens count 8").text(), "92\n");
    assert_eq!(run("queens count 8 --unique").text(), "12\n");
    assert_eq!(run("queens count 3").text(), "0\n");
    assert_eq!(run("queens count 8 --format csv").text(), "count\n92\n");
    assert_eq!(run("queens count 8 --format jsonl").text(), "{\"count\":\"92\"}\n");
    assert_eq!(run("queens count 8 --format packed").bytes(), 92u64.to_le_bytes());
}

#[test]
fn a_list_comes_in_each_format() {
    let list = |format| run(&format!("queens list 4 --format {format}")).text();
    assert_eq!(list("text"), "1 3 0 2\n2 0 3 1\n");
    assert_eq!(list("csv"), "row_0,row_1,row_2,row_3\n1,3,0,2\n2,0,3,1\n");
    assert_eq!(list("jsonl"), "{\"columns\":[1,3,0,2]}\n{\"columns\":[2,0,3,1]}\n");
    let svg = list("svg");
    assert_eq!(svg_texts(&svg).concat(), ["1 3 0 2", "0123", "0123", "2 0 3 1", "0123", "0123"].concat());
    assert_eq!(svg_figures(&svg)[..4], [("queen", 0, 1), ("queen", 1, 3), ("queen", 2, 0), ("queen", 3, 2)]);
    let drawing = [
        "1 3 0 2          2 0 3 1",
        "0  .  ♛  .  .    0  .  .  ♛  .",
        "1  .  .  .  ♛    1  ♛  .  .  .",
        "2  ♛  .  .  .    2  .  .  .  ♛",
        "3  .  .  ♛  .    3  .  ♛  .  .",
        "   0  1  2  3       0  1  2  3",
    ];
    assert_eq!(list("draw"), drawing.join("\n") + "\n\n");
    assert_eq!(
        sha256(run("queens list 11 --format packed").bytes()),
        "bd0a3477491adf4ce06ffb3c24122efb1ae804a204160396278a3f5b73ab31ba"
    );
}

#[test]
fn a_list_may_be_limited_unique_or_empty() {
    assert_eq!(run("queens list 8 --limit 2").text(), "0 4 7 5 2 6 1 3\n0 5 7 2 6 3 1 4\n");
    assert_eq!(run("queens list 8 --limit 0").text(), "");
    assert_eq!(run("queens list 8 --unique").lines().len(), 12);
    assert_eq!(run("queens list 1").text(), "0\n");
    assert_eq!(run("queens list 3 --format csv").text(), "row_0,row_1,row_2\n");
}

#[test]
fn a_drawn_board_places_queens_and_forbids_squares() {
    assert_eq!(run_on("queens count", NAUCK).text(), "2\n");
    assert_eq!(run_on("queens list", NAUCK).text(), "4 0 7 3 1 6 2 5\n4 6 0 3 1 7 5 2\n");
    assert_eq!(run_on("queens list", ".#..\n....\n....\n....\n").text(), "2 0 3 1\n");
    assert_eq!(run_on("queens list --format draw", ".#Q.\n....\n....\n....\n").lines()[1], "0  .  # [♛] .");
    assert_eq!(run_on("queens count", "Q...\n....\n....\n....\n").text(), "0\n");
}

#[test]
fn bad_requests_are_refused() {
    run("queens count 29").is_refused("29, but must be 1 to 28");
    run("queens list 0").is_refused("0, but must be 1 to 32");
    run("queens list 4000000000 --format csv").is_refused("must be 1 to 32");
    run("queens count 8 --shard 3/3").is_refused("there is no shard 3 of 3");
    run("queens count 8 --format svg").is_refused("no format svg: it has text, jsonl, csv, packed");
    run("queens count").is_refused("required");
    run_on("queens count --unique", NAUCK).is_refused("unique");
}
