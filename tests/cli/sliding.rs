//! `puzzled sliding`.

use serde_json::json;

use crate::{
    command::{Folder, Running, run_on, svg_texts},
    common::Process,
};

/// The Pennant Puzzle, whose shortest solution is published as 59 moves.
const PENNANT: &str = "AABB\nAACC\nDE..\nFGHH\nFGII\n\n....\n....\n....\nAA..\nAA..\n";
const CORNER: &str = "A.#/B.-\n\n.../..A";

#[test]
fn a_solution_is_its_length_and_then_its_moves() {
    let lines = run_on("sliding solve", PENNANT).lines();
    assert_eq!((&*lines[0], lines.len()), ("59 moves", 60));
    assert_eq!(run_on("sliding solve --metric steps", PENNANT).lines()[0], "83 steps");

    assert_eq!(run_on("sliding solve", CORNER).text(), "1 moves\n  1 A (0,0) -> (1,2) via (0,1) (1,1)\n");
    let header = "step,block,source_row,source_column,target_row,target_column,path";
    assert_eq!(run_on("sliding solve -f csv", CORNER).lines(), [header, "0,,,,,,", "1,A,0,0,1,2,r0c0 r0c1 r1c1 r1c2"]);
    let answer = &run_on("sliding solve -f jsonl", CORNER).json()[0];
    assert_eq!((&answer["length"], &answer["moves"][0]["path"][3]), (&json!(1), &json!({ "row": 1, "column": 2 })));
}

#[test]
fn the_options_change_the_rules() {
    let lane = "AB.\n\n..A";
    assert_eq!(run_on("sliding solve", lane).text_with(1), "unsolvable\n");
    assert_eq!(run_on("sliding solve --by-shape", lane).lines(), ["1 moves", "  1 B (0,1) -> (0,2)"]);
    let car = "AA/..\n\n../AA";
    assert_eq!(run_on("sliding solve", car).lines()[0], "1 moves");
    assert_eq!(run_on("sliding solve --along-axis", car).text_with(1), "unsolvable\n");
}

#[test]
fn exploring_counts_and_lists() {
    // The example of Project Euler 766.
    let example = "AAB.\nACD.\nEFGH\n";
    assert_eq!(run_on("sliding explore --count", example).text(), "208\n");
    let positions = run_on("sliding explore", example).lines();
    assert_eq!((&*positions[0], positions.len()), ("AAB./ACD./EFGH 0", 208));
    assert_eq!(run_on("sliding explore --limit 5", example).lines(), positions[..5]);
    assert_eq!(run_on("sliding explore --by-distance --depth 2", "123/450").lines(), ["0 1", "1 2", "2 3"]);
    assert_eq!(run_on("sliding explore --furthest", "123/450").text(), "45./123 21\n");
    assert_eq!(run_on("sliding explore --hardest -f csv", "123/405").lines(), ["grid,distance", "45./123,21"]);
    assert_eq!(run_on("sliding explore --hardest --count", "213/450").text(), "0\n");
    assert_eq!(
        run_on("sliding explore --furthest -f jsonl", "red,.,#").json(),
        [json!({ "grid": ".,red,#", "distance": 1 })]
    );
    assert_eq!(run_on("sliding explore -f packed", "A.").bytes(), [0, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0]);

    let arrow = run_on("sliding explore -f arrow", example).bytes();
    let batches = arrow_ipc::reader::StreamReader::try_new(std::io::Cursor::new(arrow), None).unwrap();
    assert_eq!(batches.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 208);
}

#[test]
fn a_worker_gives_the_same_answers() {
    let worker = Process::start(&[]);
    for command in ["sliding solve", "sliding explore", "sliding explore --count"] {
        assert_eq!(
            run_on(&format!("{command} --server {}", worker.address), PENNANT).text(),
            run_on(command, PENNANT).text()
        );
    }
}

#[test]
fn pictures_show_walls_gates_and_the_goal() {
    let drawn = run_on("sliding solve -f draw", CORNER).lines();
    assert_eq!(drawn[..3], ["1 moves     1: A", " A  .  #     →  ↓  #", " B  . [-]    B  → [A]"]);
    let svg = run_on("sliding solve -f svg", "<.\n\n.<").text();
    assert!(svg_texts(&svg).contains(&"&lt;") && svg.contains("<animateTransform"), "{svg}");
    assert!(!run_on("sliding solve -f svg --still", CORNER).text().contains("<animate"));
    assert_eq!(run_on("sliding explore -f csv", "=.").lines()[1], "'=.,0");
}

#[test]
fn a_refusal_names_the_file_and_the_cause() {
    run_on("sliding solve", "A.").is_refused("in: there is no goal");
    run_on("sliding explore --hardest", "A.").is_refused("in: there is no goal");
    run_on("sliding solve", "A.\n\n.B").is_refused("in: the goal: 'B' at (0,1) names no block of the start");
    run_on("sliding solve", "xsize: 1\nysize: 1\nmove: 1").is_refused("in, line 3: 'move: 1' is no command");
}

#[test]
fn a_search_that_outgrows_its_memory_says_what_to_raise() {
    let folder = Folder::new();
    folder.write("in", "1 2 3 4 5 6 7 8 9 10 11 12 13 15 14 0");
    let mut command = folder.command("sliding solve --input in");
    let ended = Running::spawn(command.env("PUZZLED__LIMITS__BUFFER_MIB", "16")).wait();
    ended.is_refused("it had ruled out solutions of length");
    ended.is_refused("limits.buffer_mib from 16");
}
