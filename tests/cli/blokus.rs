//! `puzzled blokus`.

use serde_json::json;

use crate::command::{json_lines, run_on, svg_texts};

pub const VALID: &str = "XX...\nX....\n.XX..\n.....\n....O\n";
/// V3 twice, and a single that touches nothing.
const INVALID: &str = "XX...\nX....\n.XX..\n..X..\n....X\n";

fn empty(side: usize) -> String {
    (".".repeat(side) + "\n").repeat(side)
}

#[test]
fn a_valid_board_gives_an_order_of_play() {
    assert_eq!(run_on("blokus check", VALID).text(), "valid\nV3 (0,0) (0,1) (1,0)\n2 (2,1) (2,2)\n");
    assert_eq!(
        run_on("blokus check --format csv", VALID).text(),
        "kind,name,cells\nverdict,valid,\npiece,V3,r0c0 r0c1 r1c0\npiece,2,r2c1 r2c2\n"
    );
    assert_eq!(run_on("blokus check", empty(256)).text(), "valid\n");
}

#[test]
fn an_invalid_board_is_status_1_with_each_broken_rule() {
    let check = |format| run_on(&format!("blokus check --format {format}"), INVALID).text_with(1);
    let text = check("text");
    assert!(text.starts_with("invalid\n") && text.contains(": (0,0) (0,1) (1,0) (2,1) (2,2) (3,2)\n"), "{text}");
    assert!(check("csv").contains("\nviolation,BLOKUS_RULE_NOT_JOINED,r4c4\n"));
    assert_eq!(json_lines(&check("jsonl"))[0]["violations"][0]["rule"], "BLOKUS_RULE_PIECE_REPEATED");
    assert!(run_on("blokus check --start 3,3", VALID).text_with(1).contains(": (3,3)\n"));
}

#[test]
fn a_drawing_keys_the_cells_at_fault_to_their_rules() {
    let drawing = run_on("blokus check --format draw", INVALID).text_with(1);
    let lines: Vec<_> = drawing.lines().collect();
    let board = [
        "0 [a] a  .  . [.]",
        "1  a  .  .  .  .",
        "2  .  a  a  .  .",
        "3  .  .  a  .  .",
        "4 [.] .  .  . [b]",
        "   0  1  2  3  4",
    ];
    assert_eq!(lines[1..7], board);
    assert!(lines[7].starts_with("a: piece V3") && lines[8].starts_with("b: the cells from (4,4)"), "{drawing}");
    assert!(
        svg_texts(&run_on("blokus check --format svg", INVALID).text_with(1)).ends_with(&["b", lines[7], lines[8]])
    );
}

#[test]
fn a_cell_at_fault_twice_has_both_letters_and_a_bare_start_has_its_own() {
    let check = |format| run_on(&format!("blokus check --start 0,1 --format {format}"), "X..\n...\n..X\n").text_with(1);
    assert!(check("draw").starts_with("invalid\n0  a  [c ] .\n1  .   .   .\n2  .   .   ab\n"), "{}", check("draw"));
    assert_eq!(svg_texts(&check("svg"))[7..10], ["a", "c", "ab"]);
}

#[test]
fn placements_come_in_each_format() {
    let first = |format| run_on(&format!("blokus placements --limit 1 --format {format}"), VALID);
    assert_eq!(first("text").text(), "1 (1,3)\n");
    assert_eq!(first("csv").text(), "piece,cells\n1,r1c3\n");
    assert_eq!(first("jsonl").json(), [json!({"piece": "1", "cells": [{"row": 1, "column": 3}]})]);
    assert_eq!(first("draw").lines()[2], "1  X  .  .  #  .");
    assert_eq!(run_on("blokus placements", empty(20)).lines().len(), 4 * 58);
    assert_eq!(run_on("blokus placements --start 4,4", empty(14)).lines().len(), 414);
}

#[test]
fn bad_requests_are_refused() {
    run_on("blokus placements --format csv", INVALID).is_refused("only a valid board has next placements");
    run_on("blokus check --start 9,9", VALID).is_refused("(9,9) is off the 5×5 board");
    run_on("blokus check --start 9", VALID).is_refused("ROW,COLUMN");
    run_on("blokus check", empty(257)).is_refused("limit of 256");
}
