//! `--estimate`. How near it comes to the real time is a matter of speed, and on the performance page.

use serde_json::Value;

use crate::{
    command::{Folder, run},
    common::Process,
};

fn estimate(arguments: &str) -> Value {
    run(&format!("{arguments} --estimate --format jsonl")).json().remove(0)
}

fn number(estimate: &Value, field: &str) -> f64 {
    estimate[field].as_f64().unwrap()
}

#[test]
fn a_count_that_fits_in_the_sample_has_no_margin() {
    for job in ["queens count 8", "queens count 14 --unique", "moves count Qa1 Rc3"] {
        let estimate = estimate(&format!("{job} --threads 2"));
        assert_eq!((number(&estimate, "margin"), number(&estimate, "threads")), (0.0, 2.0), "{job}");
        assert!(number(&estimate, "seconds") > 0.0, "{job}");
    }
    let lines = run("queens count 8 --estimate --threads 1").lines();
    assert!(lines[0].ends_with(" seconds on 1 thread, ±0%") && lines[1].ends_with(" core-hours"), "{lines:?}");
    assert_eq!(run("queens count 8 --estimate --format csv").lines()[0], "seconds,threads,core_hours,margin,plan");
}

/// The bounds are loose enough for any machine under any load.
#[test]
fn an_endless_count_is_estimated_whole_and_for_a_shard() {
    for job in ["queens count 28", "queens count --input board"] {
        let folder = Folder::new();
        folder.write("board", format!("Q{}\n{}", ".".repeat(27), format!("{}\n", ".".repeat(28)).repeat(27)));
        let [whole, shard] = ["", " --shard 7/1000000"]
            .map(|shard| folder.run(&format!("{job}{shard} --estimate --format jsonl")).json().remove(0));
        assert!(number(&whole, "core_hours") > 1000.0 && number(&whole, "margin") > 0.0, "{whole}");
        assert!(number(&shard, "core_hours") < number(&whole, "core_hours") / 1000.0, "{shard} against {whole}");
        let hours = number(&whole, "seconds") * number(&whole, "threads") / 3600.0;
        assert!((hours / number(&whole, "core_hours") - 1.0).abs() < 0.02, "{whole}");
    }
}

#[test]
fn an_estimate_has_the_threads_of_all_workers() {
    let workers = [(); 2].map(|()| Process::start(&[("server.threads", "3")]));
    let servers = format!("--server {},{}", workers[0].address, workers[1].address);
    assert_eq!(number(&estimate(&format!("queens count 9 {servers}")), "threads"), 6.0);
}

#[test]
fn an_estimate_leaves_the_counts_file_alone() {
    let folder = Folder::new();
    let job = "queens count 9 --shard 0/1 --output out";
    folder.run(job).text();
    assert!(folder.run(&format!("{job} --estimate")).text().contains("core-hours"));
    assert_eq!(folder.run("merge .").text(), "352\n");
}
