//! The commands of `puzzled blokus` that take whole games.

use crate::{
    command::{run, run_on, svg_texts},
    reference::blokus::{DUO_GAME, SET_UPS},
};

const OPENING: &str = "(;GM[Blokus Duo];B[e10,f10];W[j5])";

#[test]
fn a_review_has_the_verdict_the_scores_and_the_position() {
    let lines = run_on("blokus review", DUO_GAME).lines();
    assert_eq!(lines[..3], ["valid", "scores 55 59", "game over"]);
    assert!(lines[3].starts_with("B has left: ") && lines.len() == 5 + 14);
    assert_eq!(run_on("blokus review -f jsonl", OPENING).json()[0]["state"]["toPlay"], 0);
    assert!(run_on("blokus review -f csv", OPENING).text().contains("\nturn,,B to play\nscore,B,2\nleft,B,1 I3 "));

    let spoiled = run_on("blokus review", OPENING.replace(')', ";B[g10])")).text_with(1);
    assert!(spoiled.starts_with(
        "invalid\nscores 2 1\nmove 3 is illegal: it shares an edge with its own colour: g10\nB to play\n"
    ));
    run_on("blokus review", "(;GM[Callisto])").is_refused("in, line 1: GM[Callisto] is a game that we do not play");
    run_on("blokus moves", "(;GM[Blokus];1[b2])").is_refused("in: move 1 is illegal: a first piece must cover a20: b2");
}

#[test]
fn a_board_of_several_colours_is_checked_without_its_record() {
    for command in ["blokus check", "blokus review"] {
        assert_eq!(run_on(command, "BB.Y/..B./..../G..R").text(), "valid\nscores 3 1 1 1\n");
        let invalid = run_on(command, "1.2/.../3..").text_with(1);
        assert_eq!(invalid, "invalid\nscores 1 1 1 0\ncolour 3: no piece covers a start cell, such as (2,2): (2,2)\n");
        // With 1 and 0 alone it is one colour, which may start in any corner.
        assert_eq!(run_on(command, "00/01").text(), "valid\n1 (1,1)\n");
        run_on(command, "12/5.").is_refused("'5' is no cell, at (1,0): use 1 or B (blue)");
    }
    assert_eq!(run_on("blokus check --start 0,0 --start 1,1", "1./.2").lines()[0], "valid");
}

#[test]
fn legal_moves_are_listed_and_counted() {
    assert_eq!(run_on("blokus moves --count", "(;GM[Blokus Duo])").text(), "414\n");
    let moves = run_on("blokus moves", "(;GM[Blokus])").lines();
    assert_eq!((moves.len(), &*moves[0], &*moves[1]), (58, "a20", "a20,b20"));
    assert_eq!(
        run_on("blokus moves -f csv", "(;GM[Blokus])").lines()[..3],
        ["number,piece,cells", "0,1,a20", "400,2,\"a20,b20\""]
    );
    assert_eq!(run_on("blokus moves", DUO_GAME).text(), "");
    assert_eq!(run_on("blokus perft 3", SET_UPS[0].0).text(), format!("{}\n", SET_UPS[0].1));
}

#[test]
fn random_games_are_records_that_review_accepts() {
    let games = run("blokus games --variant duo --seed 7 --limit 3").lines();
    // Users keep seeds, so a seed's games must not change unless their plan does.
    assert!(games[2].starts_with("(;GM[Blokus Duo];B[g9,d10,e10,f10,g10];W[j4,h5,i5,j5,h6];B[h7,h8];"));
    assert!(games[2].ends_with(";B[b13,a14,b14,c14];B[i6,j6,j7,k7,l7];B[k2,k3,k4,k5])"));
    assert_eq!(run("blokus games --variant duo --seed 7 --limit 3 --shard 1/3").lines(), games[1..2]);
    let scores =
        run("blokus games --variant duo --seed 7 --limit 1 -f csv").lines()[1].split(',').nth(1).unwrap().to_owned();
    assert_eq!(run_on("blokus review", &games[0]).lines()[..3], ["valid", &format!("scores {scores}"), "game over"]);
    assert_eq!(run("blokus games --variant duo --seed 7 --limit 1 -f jsonl").json()[0]["record"], *games[0]);
    assert!(run_on("blokus games --limit 1", OPENING).text().starts_with("(;GM[Blokus Duo]AB[e10,f10]AW[j5]PL[B];B["));
}

#[test]
fn pictures_name_cells_as_records_do() {
    let drawn = run_on("blokus review -f draw", OPENING).lines();
    assert_eq!(drawn[0], "valid, scores 2 1, B to play");
    assert!(drawn[5].starts_with("10  .  .  .  .  B  B  .") && drawn[15].trim().starts_with("a  b  c"), "{drawn:#?}");
    let svg = run_on("blokus review -f svg --each-move", OPENING).text();
    assert!(["move 1", "move 2"].iter().all(|caption| svg_texts(&svg).contains(caption)));
}
