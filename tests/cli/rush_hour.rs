//! `puzzled rush-hour`.

use crate::command::{Folder, run, run_on, svg_texts};

pub const EASY: &str = "oooo/oooo/oAAz/xooz";
const SHUT_IN: &str = "oooo/oooo/AAox/oooo";

#[test]
fn a_solution_comes_in_each_format() {
    let solve = |options| run(&format!("rush-hour solve {EASY} {options}"));
    assert_eq!(solve("").text(), "2 moves z-2 A+1\n");
    assert_eq!(solve("--with-positions").text(), "2 moves z-2 A+1 positions=7\n");
    assert_eq!(solve("--format csv").text(), "board,length,moves,positions\noooooooooAAzxooz,2,z-2 A+1,\n");
    let json = solve("--format jsonl").json();
    assert_eq!((&json[0]["board"], &json[0]["moves"][0]["distance"]), (&"oooooooooAAzxooz".into(), &(-2).into()));
    let drawing = [
        "2 moves         1: z-2          2: A+1",
        " .  .  .  .      .  .  .  z      .  .  .  z",
        " .  .  .  .      .  .  .  z      .  .  .  z",
        " .  A  A  z >    .  A  A  ↑ >    .  →  A  A >",
        " x  .  .  z      x  .  .  ↑      x  .  .  .",
    ];
    assert_eq!(solve("--format draw").text(), drawing.join("\n") + "\n\n");
    assert!(solve("--format svg").text().contains("<animateTransform"));
    let sheet = solve("--format svg --still").text();
    assert!(!sheet.contains("<animateTransform") && svg_texts(&sheet).contains(&"1: z-2"));
}

#[test]
fn every_line_is_answered_in_its_place() {
    assert_eq!(run(&format!("rush-hour solve {SHUT_IN} {EASY}")).text_with(1), "unsolvable\n2 moves z-2 A+1\n");

    let ended = run_on("rush-hour solve", format!("\u{FEFF}{EASY}\r\n\r\nAAoo/oBoo/oooo/oooo\r\n{SHUT_IN}\r\n"));
    assert_eq!(ended.text_with(2), "2 moves z-2 A+1\nerror\nunsolvable\n");
    assert!(ended.errors.contains("in, line 3: car B has only the cell (1,1)"), "{}", ended.errors);
    assert!(run_on("rush-hour solve", EASY.replace('/', "\n")).errors.contains("a grid needs / between its rows"));
    run_on("rush-hour solve", "").is_refused("nothing in it");
}

#[test]
fn a_list_can_be_solved_as_it_is() {
    let list = run("rush-hour list --side 5").lines();
    for format in ["text", "csv"] {
        let solutions = run_on("rush-hour solve", run(&format!("rush-hour list --side 5 --format {format}")).text());
        let moves = |line: &String| line.split(' ').next().unwrap().parse::<u32>().unwrap();
        assert!(solutions.lines().iter().map(moves).eq(list.iter().map(moves)));
    }
}

#[test]
fn a_list_comes_in_each_format() {
    let list = |format| run(&format!("rush-hour list --side 4 --max-moves 1 --format {format}"));
    assert_eq!(list("text").text(), "01 ooooooooAAoooooo 3\n");
    assert_eq!(list("csv").text(), "moves,board,positions\n1,ooooooooAAoooooo,3\n");
    assert_eq!(list("jsonl").text(), "{\"moves\":1,\"board\":\"ooooooooAAoooooo\",\"positions\":3}\n");
    assert_eq!(list("packed").bytes(), b"\x01ooooooooAAoooooo\x03\0\0\0");
    assert_eq!(svg_texts(&list("svg").text()), ["01 ooooooooAAoooooo 3", "A"]);
    assert_eq!(
        run("rush-hour list --side 5 --min-moves 20").text(),
        "20 BBCooDoCEEDAAFoGGoFHIIJJH 299\n20 BBCCDEEoFDGAAFoGoHIIJJHoo 299\n"
    );
    run("rush-hour list --sample 3").is_refused("no samples");
    run("rush-hour list --side 4000000000").is_refused("4 to 6");
}

#[test]
fn shards_merge_to_the_whole_list() {
    for format in ["text", "arrow"] {
        let folder = Folder::new();
        let list = format!("rush-hour list --side 4 --format {format}");
        (0..3).for_each(|index| _ = folder.run(&format!("{list} --shard {index}/3 --output {index}.part")).bytes());
        let merged = folder.run("merge .").bytes();
        match format {
            "text" => assert_eq!(merged, run(&list).bytes()),
            _ => {
                let batches = arrow_ipc::reader::StreamReader::try_new(&merged[..], None).unwrap();
                assert!(batches.schema().fields().iter().map(|field| field.name()).eq(["moves", "board", "positions"]));
                assert_eq!(batches.map(|batch| batch.unwrap().num_rows()).sum::<usize>(), 32);
            }
        }
    }
}
