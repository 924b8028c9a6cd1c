//! Sharded runs and `puzzled merge`.

use std::fs;

use crate::command::{Folder, run};

/// Manifests of version 1. Never make these again: every later release must still read them.
const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/stored");

fn sharded(command: &str, shards: u32) -> Folder {
    let folder = Folder::new();
    for index in 0..shards {
        assert_eq!(folder.run(&format!("{command} --shard {index}/{shards} --output {index}")).text(), "");
    }
    folder
}

#[test]
fn merged_shards_are_the_unsharded_output() {
    let jobs = [
        "queens list 9",
        "moves list Qd4 Ra1 Bc1",
        "klotski cases --type 2 --with-info --with-length",
        "blokus games --variant duo --limit 50",
        "queens count 12",
        "queens count 12 --unique",
        "moves count Qa1 Qc4 Qf5 Qh2 Qe8",
    ];
    for job in jobs {
        for format in ["text", "jsonl", "csv", "packed"] {
            let command = format!("{job} --format {format}");
            assert!(sharded(&command, 3).run("merge .").bytes() == run(&command).bytes(), "{command}");
        }
    }
}

#[test]
fn shards_may_be_one_empty_or_more_than_ten() {
    assert_eq!(sharded("queens count 8 --unique", 1).run("merge .").text(), "12\n");
    let folder = sharded("queens list 6 --format csv", 12);
    folder.run("merge . --output whole").text();
    assert_eq!(folder.read("whole"), run("queens list 6 --format csv").text());
}

#[test]
fn a_shard_of_a_unique_count_is_marked_as_eighths() {
    let folder = sharded("queens count 10 --unique", 2);
    let eighths = |name| folder.read(name).strip_suffix("/8\n").unwrap().parse::<u64>().unwrap();
    assert_eq!(eighths("0") + eighths("1"), 8 * 92);
}

#[test]
fn an_unsound_set_of_shards_is_refused_and_nothing_is_written() {
    type Damage = fn(&Folder);
    fn redo(folder: &Folder, arguments: &str) {
        folder.run(arguments).text();
    }
    let damages: [(Damage, &str); 11] = [
        (|it| fs::remove_file(it.path("1.manifest.json")).unwrap(), "1 of 3 shards missing: 1"),
        (|it| fs::remove_file(it.path("1")).unwrap(), "1: No such file"),
        (|it| redo(it, "queens list 8 --shard 1/3 --output again"), "both shard 1: it is repeated"),
        (|it| it.write("1", &it.read("1")[..32]), "1: the file is cut off"),
        (|it| redo(it, "queens list 8 --shard 1/3 --output 1 --limit 2"), "cut off by --limit"),
        (|it| it.write("1", it.read("1").replace('0', "9")), "checksum"),
        (|it| redo(it, "queens list 9 --shard 1/3 --output 1"), "different jobs or plans"),
        (|it| redo(it, "queens list 8 --shard 1/4 --output 1"), "one is of 3 shards and one of 4"),
        (|it| redo(it, "queens list 8 --shard 1/3 --output 1 --format csv"), "formats or columns differ"),
        (|it| it.write("1.manifest.json", "{\"version\": 1, "), "1.manifest.json is damaged"),
        (|it| it.write("1.manifest.json", "{\"version\": 3}"), "has format version 3, but this release reads up to 2"),
    ];
    for (damage, words) in damages {
        let folder = sharded("queens list 8", 3);
        damage(&folder);
        let before = folder.names();
        folder.run("merge . --output whole").is_refused(words);
        assert_eq!(folder.names(), before);
    }
}

#[test]
fn shards_with_other_columns_are_mismatched() {
    let folder = sharded("klotski cases --type 2 --with-length", 2);
    for extra in ["", "--with-length --metric steps"] {
        folder.run(&format!("klotski cases --type 2 {extra} --shard 1/2 --output 1")).text();
        folder.run("merge .").is_refused("mismatched");
    }
}

fn stored(name: &str) -> Folder {
    let folder = Folder::new();
    for entry in fs::read_dir(format!("{STORED}/{name}")).unwrap().map(Result::unwrap) {
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

fn edit(folder: &Folder, manifest: &str, field: &str, value: u64) {
    let mut fields: serde_json::Value = serde_json::from_str(&folder.read(manifest)).unwrap();
    fields[field] = value.into();
    folder.write(manifest, format!("{fields:#}"));
}

#[test]
fn a_manifest_with_any_field_changed_is_refused() {
    let edits: [&[_]; 5] = [
        &[("1", "header_bytes", 64)],
        &[("0", "shard_index", 1), ("1", "shard_index", 0)],
        &[("0", "shard_count", 1)],
        &[("0", "count", 1)],
        &[("0", "version", 1)],
    ];
    for edits in edits {
        let folder = sharded("queens list 8 --format csv", 2);
        edits.iter().for_each(|(shard, field, value)| edit(&folder, &format!("{shard}.manifest.json"), field, *value));
        folder.run("merge .").is_refused("is damaged: its checksum");
    }
    // The layout of the JSON is no part of the checksum.
    let folder = sharded("queens count 8", 1);
    edit(&folder, "0.manifest.json", "count", 92);
    assert_eq!(folder.run("merge .").text(), "92\n");
}

#[test]
fn manifests_of_version_1_are_checked_as_far_as_they_allow() {
    for (name, manifest, field, value, words) in [
        ("list", "1.csv.manifest.json", "header_bytes", 48, "header_bytes is not the length"),
        ("list", "1.csv.manifest.json", "shard_index", 2, "shard_index is not less"),
        ("list", "1.csv.manifest.json", "shard_count", 3, "mismatched"),
        ("count", "0.txt.manifest.json", "count", 93, "not the one in the file"),
    ] {
        let folder = stored(name);
        edit(&folder, manifest, field, value);
        folder.run("merge .").is_refused(words);
    }
}

#[test]
fn a_shard_written_through_a_link_has_its_manifest_beside_the_link() {
    let folder = Folder::new();
    let elsewhere = Folder::new();
    elsewhere.write("real", "old");
    std::os::unix::fs::symlink(elsewhere.path("real"), folder.path("0")).unwrap();
    folder.run("queens count 8 --shard 0/1 --output 0").text();
    assert_eq!((folder.run("merge .").text(), elsewhere.names()), ("92\n".into(), vec!["real".into()]));
}

#[test]
fn a_finished_shard_is_left_as_it_is_and_any_other_is_made_again() {
    use std::os::unix::fs::MetadataExt;
    for job in ["queens list 8", "queens count 8", "queens count 8 --unique"] {
        let folder = sharded(job, 2);
        let again = format!("{job} --shard 0/2 --output 0");
        let inode = || fs::metadata(folder.path("0")).unwrap().ino();
        let before = (inode(), folder.names());
        let contents = folder.read("0");
        folder.run(&again).fails(0, "already finished");
        assert_eq!((inode(), folder.names()), before);

        folder.write("0", contents.replace(char::is_numeric, "x"));
        folder.run(&again).text();
        assert_eq!(folder.read("0"), contents);
        for other in [again.replace('8', "9"), again.replace("0/2", "1/2"), format!("{again} --format csv")] {
            folder.run(&other).text();
            assert_eq!(folder.read("0"), folder.run(&other.replace("--output 0", "")).text());
            folder.run(&again).text();
        }
    }
}

#[test]
fn what_merge_cannot_do_is_refused() {
    run("merge .").is_refused("there is no *.manifest.json in it");
    run("merge absent").is_refused("absent: No such file");
    run("queens list 8 --shard 0/2 --output 0 --format svg").is_refused("drawings cannot be merged");
    let folder = sharded("queens list 8", 2);
    folder.run("merge . --format csv").is_refused("does not convert");
    folder.run("merge . --output 1").is_refused("names one of the shards");
    folder.run("merge . --server 127.0.0.1:1").is_refused("takes no --server");
}

#[test]
fn stored_manifests_still_merge() {
    let merge = |name| Folder::new().command("merge").arg(format!("{STORED}/{name}")).output().unwrap().stdout;
    assert_eq!(merge("count"), run("moves count Qg4 Bd6 Ra1 Qh8").bytes());
    assert_eq!(merge("unique"), b"{\"count\":\"1787\"}\n");
    assert_eq!(merge("list"), run("queens list 6 --format csv").bytes());
}

#[test]
fn a_stored_shard_of_a_list_joins_one_made_today() {
    let folder = sharded("queens list 6 --format csv", 2);
    for name in ["0", "0.manifest.json"] {
        fs::copy(format!("{STORED}/list/{}", name.replacen('0', "0.csv", 1)), folder.path(name)).unwrap();
    }
    assert_eq!(folder.run("merge .").text(), run("queens list 6 --format csv").text());
}

/// Shards of one plan are added up, whichever release made them. If a sum here changes, so must its plan's name.
#[test]
fn a_plan_always_divides_its_count_in_the_same_way() {
    for (job, plan, sum) in [
        ("queens count 12", "83bbd521cb8b916e", "3262"),
        ("queens count 12 --unique", "5e32601551cb208f", "2330/8"),
        ("queens count 16", "ffdd3d8b7ed2c703", "4757638"),
        ("queens count 15", "7e12af3172d0e1c5", "742280"),
        ("moves count Qa1 Qc2 Qe3 Qg5 Qb6 Qd7", "ae80c98e4317da89", "12971521"),
    ] {
        let folder = Folder::new();
        folder.run(&format!("{job} --shard 1/3 --output out")).text();
        let manifest: serde_json::Value = serde_json::from_str(&folder.read("out.manifest.json")).unwrap();
        assert_eq!((manifest["plan"].as_str(), folder.read("out").trim()), (Some(plan), sum), "{job}");
    }
}
