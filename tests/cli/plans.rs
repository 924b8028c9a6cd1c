//! The two plans of a free queens board.

use crate::{
    command::{Folder, run},
    common::{Process, token, wait_for},
};

fn plan(job: &str) -> String {
    run(&format!("{job} --estimate --format jsonl")).json()[0]["plan"].as_str().unwrap().into()
}

/// OEIS A000170 and A002562.
#[test]
fn shards_by_the_plan_of_the_whole_count_merge_to_the_published_counts() {
    for (job, shards, count) in [
        ("queens count 14", 7, "365596"),
        ("queens count 15 --unique", 5, "285053"),
        ("queens count 16 --unique", 3, "1846955"),
    ] {
        let folder = Folder::new();
        let plan = plan(job);
        for index in 0..shards {
            folder.run(&format!("{job} --plan {plan} --shard {index}/{shards} --output {index}")).text();
        }
        assert_eq!(folder.run("merge .").text().trim(), count);
        assert!(folder.read("0.manifest.json").contains(&plan));
    }
}

#[test]
fn a_shard_with_no_tile_is_empty() {
    let job = "queens count 14";
    assert_eq!(run(&format!("{job} --plan {} --shard 1/4000000000", plan(job))).text(), "0\n");
}

/// If a sum here changes, so must the plan's name.
#[test]
fn tiles_are_always_dealt_to_shards_in_the_same_way() {
    for (job, plan, sum) in [
        ("15 --unique --shard 1/3", "2bfc0828d3b67161", "751248/8"),
        ("16 --shard 1/3", "af26ea5681cbc2ce", "4967612"),
        ("22 --shard 7/20000", "20fc6c7a020935b6", "164137296"),
        ("25 --shard 7/10000000", "4f92e5390db427db", "78857372"),
        ("28 --shard 7/1000000000", "6a3652cb2a7721ba", "4680667240"),
    ] {
        assert_eq!(run(&format!("queens count {job} --plan {plan}")).text().trim(), sum, "{job}");
    }
}

/// Release 0.1.0 gave this plan and this sum, by backtracking.
#[test]
fn a_large_board_is_counted_by_its_earlier_plan_only_on_request() {
    let job = "queens count 24 --shard 3/1048576";
    assert_eq!(run(&format!("{job} --plan 3bc8f4db9512ec12")).text(), "0\n");
    assert_ne!(run(job).text(), "0\n");
}

#[test]
fn the_parts_of_a_spread_count_follow_the_plan_of_the_whole() {
    let workers = [(); 2].map(|()| Process::start(&[("server.threads", "1")]));
    let folder = Folder::new();
    let servers = format!("--server {},{}", workers[0].address, workers[1].address);
    assert_eq!(run(&format!("queens count 15 --unique {servers}")).text(), "285053\n");

    // A token has its plan in bytes 9 to 16.
    let plan_of_checkpoint = |name: &str, servers: &str| {
        let _running = folder.start(&format!("queens count 23 --output {name} {servers}"));
        let saved = wait_for(|| std::fs::read(folder.path(&format!("{name}.checkpoint.json"))).ok());
        let saved: serde_json::Value = serde_json::from_slice(&saved).unwrap();
        let token = saved["tokens"].as_array().unwrap().iter().filter_map(|token| token.as_str()).max().unwrap();
        token::body(token)[9..17].to_vec()
    };
    assert_eq!(plan_of_checkpoint("spread", &servers), plan_of_checkpoint("alone", "--threads 1"));
}

#[test]
fn the_plan_of_another_count_is_refused() {
    let plan = plan("queens count 14");
    for job in ["queens count 15", "queens count 14 --unique", "moves count Qa1"] {
        run(&format!("{job} --plan {plan}")).is_refused("it is of another count");
    }
}
