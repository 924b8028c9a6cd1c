//! Counts that continue where an earlier run stopped.

use std::fs;

use serde_json::{Value, json};

use crate::{
    command::Folder,
    common::{Process, token, wait_for},
};

const CHECKPOINT: &str = "out.checkpoint.json";
const ENDLESS: &str = "queens count 27 --output out";
/// A checkpoint of version 1. Never make it again: every later release must still read it.
const STORED: &str = include_str!("stored/count.checkpoint.json");
const STORED_JOB: &str = "moves count Qa1 Qc4 Qf5 Qh2 Qe8 Qb6 Qg7 Qd3 Be1 --output out";
const STORED_COUNT: u64 = 159_420_278_215;
/// More than a test could count. A sum that has it can only have come from the checkpoint.
const MARK: u64 = 1 << 60;

/// The body of each part's token.
fn tokens(checkpoint: &str) -> Vec<Vec<u8>> {
    let body = |token: &Value| token::body(token.as_str().unwrap());
    serde_json::from_str::<Value>(checkpoint).unwrap()["tokens"].as_array().unwrap().iter().map(body).collect()
}

fn sum(token: &[u8]) -> u64 {
    u64::from_le_bytes(token[33..].try_into().unwrap())
}

/// The checkpoint with `MARK` added to the sum of its first part.
fn marked(checkpoint: &str) -> String {
    let mut checkpoint: Value = serde_json::from_str(checkpoint).unwrap();
    checkpoint["tokens"][0] = json!(token::edited(checkpoint["tokens"][0].as_str().unwrap(), |body| {
        let sum = sum(body) + MARK;
        body[33..].copy_from_slice(&sum.to_le_bytes());
    }));
    checkpoint.to_string()
}

/// Runs until the first part's token is not the one given, and gives that checkpoint.
fn advance(folder: &Folder, arguments: &str, from: &[u8], signal: &str) -> String {
    let mut names_before = folder.names();
    names_before.retain(|name| name != CHECKPOINT);
    names_before.push(CHECKPOINT.into());
    let mut command = folder.start(arguments);
    wait_for(|| fs::read_to_string(folder.path(CHECKPOINT)).ok().filter(|saved| tokens(saved)[0] != from));
    command.signal(signal);
    assert_ne!(command.wait().status, Some(0));
    // Only an outright kill leaves hidden files.
    assert!(if signal == "KILL" { !folder.path("out").exists() } else { folder.names() == names_before });
    folder.read(CHECKPOINT)
}

#[test]
fn an_interrupted_count_continues_on_other_workers() {
    let workers = [(); 2].map(|()| Process::start(&[("server.threads", "1")]));
    let spread = format!("{ENDLESS} --server {},{}", workers[0].address, workers[1].address);
    let embedded = format!("{ENDLESS} --threads 1");
    for (first, signal, second) in [(&embedded, "KILL", &spread), (&spread, "INT", &embedded)] {
        let folder = Folder::new();
        let saved = marked(&advance(&folder, first, &[], signal));
        folder.write(CHECKPOINT, &saved);
        let before = tokens(&saved);
        let after = tokens(&advance(&folder, second, &before[0], "TERM"));
        assert!(sum(&after[0]) >= sum(&before[0]));
        assert_eq!(after[1..], before[1..]);
    }
}

#[test]
fn a_stored_checkpoint_still_continues_with_one_line_and_is_then_removed() {
    for (checkpoint, count) in [(STORED.into(), STORED_COUNT), (marked(STORED), STORED_COUNT + MARK)] {
        let folder = Folder::new();
        folder.write(CHECKPOINT, checkpoint);
        let ended = folder.run(STORED_JOB);
        assert_eq!(
            (ended.text_with(0), ended.errors),
            (String::new(), format!("puzzled: continuing from {CHECKPOINT}\n"))
        );
        assert_eq!((folder.read("out"), folder.names()), (format!("{count}\n"), vec!["out".into()]));
    }
}

/// Release 0.1.0 wrote the tokens and gave the sums. It counted 24 queens by backtracking, and one of those two parts
/// has not begun.
#[test]
fn stored_checkpoints_of_queens_continue_by_their_own_plan() {
    for (checkpoint, job, sum, unit) in [
        (include_str!("stored/queens-18.checkpoint.json"), "18", 666_090_624, ""),
        (include_str!("stored/queens-19.checkpoint.json"), "19 --unique --shard 1/8", 624_618_724, "/8"),
        (include_str!("stored/queens-24.checkpoint.json"), "24 --shard 1/524288", 219_045_346, ""),
    ] {
        let folder = Folder::new();
        folder.write(CHECKPOINT, marked(checkpoint));
        folder.run(&format!("queens count {job} --output out")).text_with(0);
        assert_eq!(folder.read("out"), format!("{}{unit}\n", sum + MARK));
    }
}

#[test]
fn a_checkpoint_that_does_not_fit_is_refused_and_kept() {
    for (checkpoint, arguments, words) in [
        (STORED, "moves count Qa1 --output out", "(delete it to start again): the token belongs to another request"),
        (STORED, &format!("{STORED_JOB} --shard 0/2"), "another request or shard"),
        (r#"{"version": 1, "tokens": ["AAAA"]}"#, STORED_JOB, "the token is damaged"),
        (&STORED[..30], STORED_JOB, "out.checkpoint.json is damaged"),
        (r#"{"version": 2}"#, STORED_JOB, "has format version 2"),
    ] {
        let folder = Folder::new();
        folder.write(CHECKPOINT, checkpoint);
        folder.run(arguments).is_refused(words);
        assert_eq!((folder.read(CHECKPOINT), folder.names()), (checkpoint.into(), vec![CHECKPOINT.into()]));
    }
}

#[test]
fn no_other_fault_is_blamed_on_the_checkpoint() {
    let folder = Folder::new();
    folder.write(CHECKPOINT, STORED);
    let ended = folder.run("queens count 29 --output out");
    ended.is_refused("must be 1 to 28");
    assert!(!ended.errors.contains("delete"), "{}", ended.errors);
}
