//! `puzzled klotski`.

use std::collections::HashSet;

use serde_json::json;

use crate::command::{Folder, json_lines, run, run_on, sha256, svg_texts};

const CLASSIC: u64 = 0x1_A9BF_0C00;

fn klotski(arguments: &str) -> Vec<String> {
    run(&format!("klotski {arguments}")).lines()
}

#[test]
fn lists_of_cases_have_their_known_digests() {
    let digest = |arguments| sha256(run(&format!("klotski cases {arguments}")).bytes());
    assert_eq!(digest("--type 169"), "ab00b7917064b7982c526101e95b04e34b8675274fdf0f2c855821ba9adc5aba");
    assert_eq!(digest("--group 169-0u"), "21024740c28c9099631eedb28d4a18341f3e6389be5f76e3f3388258972eb639");
    assert_eq!(digest("--with-info"), "c610b6b9ea15e7a3002c7a45a23b1aa77772ad34f379d324ca0dee709afdd31f");
}

#[test]
fn a_case_comes_with_its_info_and_length_in_each_format() {
    let cases = "cases --group 169-0u --with-info --with-length --format";
    assert_eq!(klotski(&format!("{cases} text"))[7472], "1A9BF0C00 169-0u-7472 81");
    let csv = klotski(&format!("{cases} csv --metric steps"));
    assert_eq!([&csv[0], &csv[7473]], ["common_code,info,steps", "1A9BF0C00,169-0u-7472,116"]);
    assert_eq!(
        klotski(&format!("{cases} jsonl"))[7472],
        r#"{"commonCode":"1A9BF0C00","info":"169-0u-7472","length":81}"#
    );
    let record = [&CLASSIC.to_le_bytes()[..], &7472u32.to_le_bytes(), &[0, 0, 169, b'u', 81]].concat();
    assert_eq!(run(&format!("klotski {cases} packed")).bytes().chunks(17).nth(7472).unwrap(), record);
    assert_eq!(klotski(&format!("{cases} draw --limit 1"))[0], "00A6BFC00 169-0u-0 72");
}

#[test]
fn cases_are_filtered_by_difficulty() {
    let count = |filter| klotski(&format!("cases --type 169 --count {filter}"))[0].parse::<usize>().unwrap();
    assert_eq!(count("--solvable") + count("--unsolvable"), count(""));
    let exact = klotski("cases --type 169 --min-length 81 --max-length 81");
    assert!(exact.contains(&"1A9BF0C00".into()));
    assert_eq!(exact.len(), count("--min-length 81 --max-length 81"));

    let first = |format| klotski(&format!("cases --type 169 --unsolvable --with-length --limit 1 --format {format}"));
    let code = first("text")[0].strip_suffix(" unsolvable").unwrap().to_string();
    assert_eq!(first("csv")[1], format!("{code},"));
    assert_eq!(first("jsonl"), [json!({"commonCode": code}).to_string()]);
    assert_eq!(run(&format!("klotski solve {code}")).text_with(1), "unsolvable\n");
}

#[test]
fn every_notation_names_the_same_case() {
    let notations = "1A9BF0C00 1a9bf0c code:1A9BF0C 4WVE1 short:4wve1 0x0603EDF5CAFFF5E2 603EDF5CAFFF5E2 \
                     raw:603edf5cafff5e2 169-0u-7472 info:169-0U-7472 BAAC/BAAC/DEEF/DGHF/I..J \
                     grid:baac_baac_deef_dghf_i@@j 2113211345564786900A ['BAAC','BAAC','DEEF','DGHF','I--J']";
    let line = "1A9BF0C00 169-0u-7472 short:4WVE1 raw:603EDF5CAFFF5E2 BAAC/BAAC/DEEF/DGHF/I..J horizontal=1 vertical=4 \
                single=4 toward=C group_size=25955 mirrors=1A9BF0C00,DC3BE6800,DC3BE6800";
    assert_eq!(klotski(&format!("describe {notations}")), [line; 14]);
}

#[test]
fn a_description_comes_in_each_format() {
    let described = &run("klotski describe 4WVE1 --format jsonl").json()[0];
    assert_eq!((&described["info"], &described["groupSize"]), (&json!("169-0u-7472"), &json!(25955)));
    let csv = klotski("describe 4WVE1 --format csv");
    let fields: Vec<_> = csv[0].split(',').zip(csv[1].split(',')).collect();
    assert!(
        [("short_code", "4WVE1"), ("case_id", "7472"), ("half_turn", "DC3BE6800")].iter().all(|it| fields.contains(it))
    );
    let drawing =
        ["1A9BF0C00 169-0u-7472", " B  A  A  C", " B  A  A  C", " D  E  E  F", " D  G  H  F", " I  .  .  J", ""];
    assert_eq!(klotski("describe 4WVE1 --format draw"), drawing);
    assert_eq!(svg_texts(&run("klotski describe 4WVE1 --format svg").text())[1..].concat(), "ABCDEFGHIJ");
}

#[test]
fn five_characters_with_two_readings_need_a_prefix() {
    run("klotski solve 1A9BF")
        .is_refused("write code:1A9BF for the common code 1A9BF0000, or short:1A9BF for the short code of 00C20C310");
    let described = klotski("describe code:1A9BF short:1A9BF");
    assert_eq!([&described[0][..9], &described[1][..9]], ["1A9BF0000", "00C20C310"]);
}

#[test]
fn describe_answers_every_case_and_keeps_the_place_of_a_bad_one() {
    let input = "4WVE1\n".repeat(6000) + "\n169-0x-1\n1A9BF\n4FEA134\n";
    let ended = run_on("klotski describe --format jsonl", &input);
    let answers = json_lines(&ended.text_with(2));
    assert_eq!((answers.len(), &answers[6002]["commonCode"]), (6003, &json!("4FEA13400")));
    assert!(answers[6000]["error"]["message"].as_str().unwrap().starts_with("in, line 6002: "));
    assert!(ended.errors.contains("169-0n, 169-0u") && ended.errors.contains("line 6003: 1A9BF is ambiguous"));
    assert!(run("klotski describe nonsense 4WVE1").text_with(2).starts_with("error\n1A9BF0C00 "));
    let rows = run_on("klotski describe", "BAAC\nBAAC\nDEEF\nDGHF\nI..J\n");
    assert!(rows.errors.contains("a grid needs / between its rows"), "{}", rows.errors);
}

#[test]
fn describe_answers_a_caller_that_waits() {
    let folder = Folder::new();
    let mut command = folder.start("klotski describe --input -");
    let mut ask = command.converse();
    assert!(ask("4WVE1").starts_with("1A9BF0C00 "));
    assert!(ask("4FEA134").starts_with("4FEA13400 "));
}

#[test]
fn a_solution_is_shortest_in_its_metric() {
    for (metric, length) in [("moves", 81), ("slides", 90), ("steps", 116)] {
        let lines = klotski(&format!("solve 1A9BF0C00 --metric {metric}"));
        assert_eq!((&lines[0], lines.len()), (&format!("{length} {metric}"), length + 2));
    }
    assert_eq!(klotski("solve 1A9BF0C00 --goal-cell 1")[0], "0 moves");
    assert_eq!(klotski("solve 4WVE1 --goal 1A98FF")[0], "2 moves");
    assert!(klotski("solve 4WVE1 --nearest-goals").last().unwrap().starts_with("nearest goal D"));
}

#[test]
fn a_solution_comes_in_each_format() {
    let solve = |format| run(&format!("klotski solve 4WVE1 --goal 1A98FCC --format {format}"));
    assert_eq!(
        solve("text").lines()[1..],
        ["  0 1A9BF0C00 BAAC/BAAC/DEEF/DGHF/I..J", "  1 1A98FCC00 G single (3,1) -> (4,1)"]
    );
    assert_eq!(solve("csv").lines()[1..], ["0,,,,,,,1A9BF0C00,", "1,G,single,3,1,4,1,1A98FCC00,r3c1 r4c1"]);
    assert_eq!(solve("jsonl").json()[0]["cases"], json!(["1A9BF0C00", "1A98FCC00"]));
    assert_eq!(solve("packed").bytes(), [CLASSIC, 0x1_A98F_CC00].map(u64::to_le_bytes).concat());
    assert_eq!(solve("draw").lines()[4..6], [" D  G  H  F     D  ↓  H  F", " I  .  .  J     I  G  .  J"]);
    assert_eq!(svg_texts(&solve("svg").text())[1], "1: G");
    assert_eq!(svg_texts(&solve("svg --still").text())[11], "1: G");
}

#[test]
fn a_grid_with_two_readings_is_refused_with_both_and_how_to_choose() {
    let grid = "3110/3110/0440/0220/0000";
    let shapes = "--shapes 1=2x2,2=1x2,3=2x1,4=1x1";
    for words in ["BAA./BAA./.CC./.DD./....", "BAA./BAA./.CD./.EE./....", "the prefix grid:", shapes] {
        run(&format!("klotski solve {grid}")).is_refused(words);
    }
    run(&format!("klotski explore {grid}")).is_refused("ambiguous");
    run(&format!("klotski solve 4WVE1 --goal {grid}")).is_refused("--goal: the grid is ambiguous");
    assert_eq!(run(&format!("klotski describe {grid}")).text_with(2), "error\n");

    assert_eq!(klotski(&format!("solve grid:{grid}"))[0], "5 moves");
    assert_eq!(klotski(&format!("solve {grid} {shapes}"))[0], "4 moves");
    assert!(klotski(&format!("describe {grid} {shapes}"))[0].contains(" BAA./BAA./.CD./.EE./.... "));
    assert_eq!(klotski(&format!("solve {grid} {shapes} --goal {grid}"))[0], "0 moves");
}

#[test]
fn a_solution_has_the_labels_of_its_grid() {
    let grid = "ABBC/ABBC/DEEF/DGHF/I..J";
    let shapes = ["vertical", "big", "vertical", "vertical", "horizontal", "vertical"];
    let csv = klotski(&format!("solve {grid} --format csv"));
    for row in &csv[2..] {
        let fields: Vec<_> = row.split(',').collect();
        assert_eq!(fields[2], *shapes.get(usize::from(fields[1].as_bytes()[0] - b'A')).unwrap_or(&"single"), "{row}");
    }
    let text = klotski(&format!("solve {grid}"));
    assert_eq!(text[1], format!("  0 1A9BF0C00 {grid}"));
    assert!(text[82].contains(" B big "), "{}", text[82]);
    assert_eq!(klotski(&format!("solve {grid} --goal 4WVE1 --format draw"))[1], " A  B  B  C");
}

#[test]
fn any_label_is_written_safely_in_each_format() {
    let solve = |grid, format| run(&format!("klotski solve {grid} --goal 1A98FCC --format {format}"));
    let marks = "&AA</&AA</DEEF/D\"HF/I..J";
    assert_eq!(solve(marks, "csv").lines()[2], r#"1,"""",single,3,1,4,1,1A98FCC00,r3c1 r4c1"#);
    assert_eq!(svg_texts(&solve(marks, "svg").text())[2..5], ["A", "&amp;", "&lt;"]);
    let numbers = "2,1,1,3/2,1,1,3/4,5,5,6/4,10,8,6/9,.,.,7";
    assert_eq!(solve(numbers, "text").lines()[1], format!("  0 1A9BF0C00 {numbers}"));
    assert_eq!(solve(numbers, "draw").lines()[4], " 4   10  8   6      4   ↓   8   6");
    assert_eq!(
        solve("张曹曹赵/张曹曹赵/马关关黄/马卒卒黄/卒..卒", "draw").lines()[5],
        " 卒  .   .   卒     卒  卒  .   卒"
    );
    solve("\u{7}AAC/\u{7}AAC/DEEF/DGHF/I..J", "text").is_refused("cannot be a label");
}

#[test]
fn unsolvable_is_status_1_in_each_format() {
    let solve = |format| run(&format!("klotski solve 4WVE1 --goal 4FEA134 --format {format}")).text_with(1);
    assert_eq!([solve("text"), solve("draw"), solve("packed")], ["unsolvable\n", "unsolvable\n", ""]);
    assert_eq!(json_lines(&solve("jsonl"))[0]["solvable"], false);
    assert!(solve("csv").starts_with("step,") && solve("csv").lines().count() == 1);
    assert_eq!(svg_texts(&solve("svg")), ["unsolvable"]);
}

#[test]
fn exploring_reaches_the_whole_group() {
    let reached = klotski("explore 4WVE1");
    let mut codes: Vec<_> = reached.iter().map(|line| &line[..9]).collect();
    codes.sort();
    assert_eq!(codes, klotski("cases --group 169-0u"));
    let greatest = &reached.last().unwrap()[9..];
    let furthest: Vec<_> = reached.iter().filter(|line| line.ends_with(greatest)).cloned().collect();
    assert_eq!(klotski("explore 4WVE1 --furthest"), furthest);
}

#[test]
fn an_exploration_comes_in_each_format() {
    let explore = |options| run(&format!("klotski explore 4WVE1 --limit 2 {options}"));
    assert_eq!(explore("--edges").lines(), ["1A9BF0C00 0", "1A98F3C00 1 1A9BF0C00"]);
    assert_eq!(explore("--format csv").lines(), ["common_code,distance", "1A9BF0C00,0", "1A98F3C00,1"]);
    assert_eq!(explore("--format csv --edges").lines(), ["source,target,source_distance", "1A98F3C00,1A9BF0C00,1"]);
    assert_eq!(explore("--format jsonl").json()[0], json!({"commonCode": "1A9BF0C00", "distance": 0}));
    assert_eq!(explore("--format jsonl --edges").json()[1]["neighbors"], json!(["1A9BF0C00"]));
    assert_eq!(explore("--format packed").bytes()[10..], [&0x1_A98F_3C00u64.to_le_bytes()[..], &[1, 0]].concat());
    assert_eq!(explore("--format draw").lines()[0], "1A9BF0C00 0    1A98F3C00 1");
}

#[test]
fn graphml_has_the_edges_of_the_csv_and_a_node_for_each_end() {
    let graph = klotski("explore 4WVE1 --format graphml");
    let attributes =
        |tag| graph.iter().filter(move |line| line.starts_with(tag)).map(|line| line.split('"').collect::<Vec<_>>());
    let nodes: HashSet<_> = attributes("<node").map(|parts| parts[1]).collect();
    assert_eq!((nodes.len(), graph.last().unwrap().as_str()), (25_955, "</graphml>"));
    assert!(attributes("<edge").all(|parts| nodes.contains(parts[1]) && nodes.contains(parts[3])));
    let csv = klotski("explore 4WVE1 --format csv --edges");
    assert!(
        attributes("<edge").map(|parts| [parts[1], parts[3]]).eq(csv[1..].iter().map(|row| [&row[..9], &row[10..19]]))
    );
}

#[test]
fn types_and_groups_account_for_every_case() {
    let total = |rows: &[String], column| -> u64 {
        rows[1..].iter().map(|row| row.split(',').nth(column).unwrap().parse::<u64>().unwrap()).sum()
    };
    let types = klotski("types --format csv");
    let groups = klotski("groups --format csv");
    assert_eq!((types.len(), total(&types, 4), total(&types, 6)), (1 + 203, 29_334_498, 6_577));
    assert_eq!((groups.len(), total(&groups, 5)), (1 + 25_422, 29_334_498));
    let pattern = klotski("groups --type 169 --pattern 0");
    assert_eq!(pattern[1..], klotski("groups 169-0u"));
    assert!(pattern[1].starts_with("169-0u type_id=169 pattern_id=0 toward=C mirror_type=horizontal size=25955 "));
    assert_eq!(run("klotski groups 58-0x --format jsonl").json()[0]["size"], 964_656);
}

#[test]
fn a_bad_case_or_id_is_refused_with_the_cause() {
    for (arguments, cause) in [
        ("cases --type 203 --format csv", "types are 0 to 202"),
        ("cases --group 169-0x", "169-0n, 169-0u"),
        ("groups 169-0x --format csv", "169-0n, 169-0u"),
        ("solve 169-0u-25955", "its cases are 0 to 25954"),
        ("solve grid:2112/2112/2332/2442/4004", "give each block its own label"),
        ("solve BAAC/BAAC", "20 cells, but this has 8"),
        ("solve hello", "no common code"),
        ("solve hex:1A9", "not one of the prefixes"),
        ("solve 4WVE1 --goal 1A9BF", "--goal: 1A9BF is ambiguous"),
        ("explore 1A9BF0C01 --format graphml", "more blocks than the board has room for"),
    ] {
        run(&format!("klotski {arguments}")).is_refused(cause);
    }
}
