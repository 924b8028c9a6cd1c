//! `--sample` and `--seed`.

use puzzled::api;
use tonic::Code;

use crate::{
    command::{Folder, run},
    common::Process,
    mock::{Mock, Reply},
};

#[test]
fn a_sample_is_the_same_alone_over_workers_and_as_merged_shards() {
    let workers = [Process::start(&[]), Process::start(&[])];
    let servers = format!("--server {},{}", workers[0].address, workers[1].address);
    for list in ["queens list 9", "moves list Ra8 Bb7", "klotski cases --type 169 --solvable --with-length"] {
        let command = format!("{list} --sample 20 --seed 5");
        let sample = run(&command).text();
        let whole = run(list).text();
        let mut later = whole.lines();
        assert_eq!(sample.lines().filter(|&line| later.any(|other| other == line)).count(), 20, "{list}");
        assert_ne!(run(&format!("{list} --sample 20")).text(), sample);
        assert_eq!(run(&format!("{command} {servers}")).text(), sample);

        let folder = Folder::new();
        for index in 0..2 {
            folder.run(&format!("{command} --shard {index}/2 --output {index}.txt")).text();
        }
        assert_eq!(folder.run("merge .").text(), sample);
    }
    run("queens list 8 --seed 1").is_refused("--sample");
}

#[test]
fn a_case_comes_with_its_grid_in_every_format() {
    let first = |format| run(&format!("klotski cases --group 169-0u --limit 1 --with-length --with-grid -f {format}"));
    assert_eq!(first("text").text(), "00A6BFC00 72 AA../AABC/DDBC/EFGH/EFIJ\n");
    assert_eq!(first("csv").text(), "common_code,moves,grid\n00A6BFC00,72,AA../AABC/DDBC/EFGH/EFIJ\n");
    assert_eq!(first("jsonl").json()[0]["grid"], "AA../AABC/DDBC/EFGH/EFIJ");
    assert_eq!(first("packed").bytes()[9..], *b"AA..AABCDDBCEFGHEFIJ");
}

#[test]
fn a_worker_that_ignores_the_sample_is_not_believed() {
    let worker = Mock::<api::ListSolutionsRequest>::start(|_, _| {
        let progress = api::ListProgress { records: 1, end: api::ListEnd::Exhausted.into(), ..Default::default() };
        let page = api::ListSolutionsResponse {
            packed_solutions: vec![1, 3, 0, 2].into(),
            progress: Some(progress),
            ..Default::default()
        };
        Reply::Stream(vec![page], Code::Ok)
    });
    run(&format!("queens list 4 --sample 1 --server {}", worker.address)).is_refused("takes no samples");
}
