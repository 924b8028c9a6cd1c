//! The sliding-block rows.

use std::thread::available_parallelism;

use puzzled::api;

use crate::{
    common::{
        Sample, command,
        inputs::sliding,
        questions::{Question, ask},
        reference::sliding::Puzzle,
    },
    on_new_worker,
    peers::SLIDING,
    row::Row,
};

/// From GNOME Klotski, lumi-a/sliding-blocks and wfi/sbp-search, with their published lengths.
const CLIMB_12_PRO: (&str, u64) = ("##.##/B...C/BDEEC/FGGHI/FFAII/JAAAK\n\n..A../.AAA./...../...../...../.....", 92);
const TIME_MACHINE: (&str, u64) = (
    "##.AA##/....AB#/.C.BBB./CC.D.EE/CF.G.EH/#FFGGHH/##.G.##\n\n......./.EECAA./.ECCGA./.FCDGG./.FFBGH./.BBBHH./.......",
    39,
);
const LODZIANKA: (&str, u64) =
    ("AABCCDD/AABCCEE/FFGHI../JJJKL../JJJKL..\n\n......./......./......./.....AA/.....AA", 21);
const MINI_CLIMB_PRO: (&str, u64) =
    ("##C##/H.CC./DD.BB/IEEBB/JFEKG/LFMAG/NNAAA\n\n..A../.AAA./...../...../...../...../.....", 561);
const CLIMB_15_WINTER: (&str, u64) =
    ("##.##/B...C/DEFGH/DDFHH/IIJKK/IIJLL/MMANN/MAAAN\n\n..A../.AAA./...../...../...../...../...../.....", 101);

pub fn rows() -> Vec<Row> {
    let large = [("The Time Machine", TIME_MACHINE), ("Lodzianka", LODZIANKA), ("Mini Climb Pro", MINI_CLIMB_PRO)];
    let large = large.map(|(name, puzzle)| against_peer(name, puzzle).runs(1).memory(1.0));
    let beyond_peer = [
        by_command("solve Climb 15 Winter", "sliding solve", CLIMB_15_WINTER),
        // OEIS A151944.
        by_command("count 3×4 tiles", "sliding explore --count", ("1,2,3,4/5,6,7,8/9,10,11,0", 239_500_800)),
    ];
    [against_peer("Climb 12 Pro", CLIMB_12_PRO).runs(3)].into_iter().chain(large).chain(beyond_peer).collect()
}

fn against_peer(name: &str, (text, length): (&'static str, u64)) -> Row {
    let question = Question::SolveSliding(api::SolveSlidingRequest { puzzle: sliding(text), metric: 0 });
    let ours = move || on_new_worker(&[("limits.buffer_mib", "8192")], |client| Sample::of(|| ask(client, &question)));
    let peer = SLIDING.row(available_parallelism().unwrap().to_string(), move || Puzzle::parse(text).jimslide(), 1);
    peer.answer(length).line(format!("Sliding: solve {name}"), 10.0, ours)
}

/// The target is only to finish, with the command's defaults.
fn by_command(name: &str, arguments: &'static str, (text, answer): (&'static str, u64)) -> Row {
    let ours = move || {
        let mut output = Vec::new();
        let mut command = command::puzzled(arguments.split(' ').chain(["--input", "-"]));
        let timed = command::run(&mut command, text.as_bytes(), |bytes| output.extend(bytes));
        Sample { answer: command::first_number(str::from_utf8(&output).unwrap()), ..timed }
    };
    Row::without_peer("none".into()).runs(1).answer(answer).line(format!("Sliding: {name}"), 1.0, ours)
}
