//! `puzzled queens solve`, and `--regions`.

use puzzled::api::{FindSolutionsRequest, FindSolutionsResponse, ListEnd, ListProgress, SolutionPiece};
use tonic::Code;

use crate::{
    command::{run, run_on, svg_figures, svg_texts},
    mock::{Mock, Reply},
    queens::NAUCK,
};

const FOUR: &str = "AABB\nAABB\nCCDD\nCCDD\n";
const ONE_QUEEN: &str = ".Q..\n....\n....\n....\n";

#[test]
fn a_solution_comes_in_each_format() {
    let solve = |format| run_on(&format!("queens solve --format {format}"), ONE_QUEEN);
    assert_eq!(solve("text").text(), "1 3 0 2\n");
    assert_eq!(solve("jsonl").text(), "{\"columns\":[1,3,0,2]}\n");
    assert_eq!(solve("csv").text(), "solution,row,column\n0,0,1\n0,1,3\n0,2,0\n0,3,2\n");
    assert_eq!(solve("packed").bytes(), [1u32, 3, 0, 2].map(u32::to_le_bytes).concat());
    assert_eq!(solve("draw").lines()[..2], ["1 3 0 2", "0  . [♛] .  ."]);
    assert_eq!(svg_figures(&solve("svg").text()), [("queen", 0, 1), ("queen", 1, 3), ("queen", 2, 0), ("queen", 3, 2)]);
}

#[test]
fn a_board_without_a_solution_is_said_and_drawn_to_be_so() {
    assert_eq!(run("queens solve 3").text_with(1), "unsolvable\n");
    assert_eq!(run("queens solve 3 --format jsonl").text_with(1), "{\"columns\":null}\n");
    assert_eq!(run("queens solve 3 --format csv").text_with(1), "solution,row,column\n");
    let drawing = run_on("queens solve --format draw", "Q#/..").text_with(1);
    assert_eq!(drawing, "unsolvable\n0 [♛] #\n1  .  .\n   0  1\n\n");
}

#[test]
fn fewer_solutions_than_the_limit_are_said_to_be_all() {
    let ended = run_on("queens solve --limit 3", NAUCK);
    assert!(ended.errors.contains("these are all 2 solutions"), "{}", ended.errors);
    let mut lines: Vec<_> = ended.text_with(0).lines().map(String::from).collect();
    lines.sort();
    assert_eq!(lines, run_on("queens list", NAUCK).lines());
    assert!(run_on("queens solve --limit 2", ONE_QUEEN).errors.contains("the only solution"));
    assert_eq!(run_on("queens solve --limit 2", NAUCK).errors, "");
}

#[test]
fn a_long_solution_is_one_line_that_reads_back_as_a_valid_board() {
    let line = run("queens solve 70000 --seed 3").text();
    assert_eq!(line.split(' ').count(), 70_000);
    assert!(run_on("queens solve", &line).text() == line);
    assert!(run("queens solve 70000 --seed 3 --threads 1").text() == line && run("queens solve 70000").text() != line);
}

#[test]
fn csplibs_files_are_solved_and_counted() {
    let file = "letting n = 4\nletting blocks = [[1,2],\n]";
    assert_eq!(run_on("queens solve", file).text(), "2 0 3 1\n");
    assert_eq!(run_on("queens count", file).text(), "1\n");
}

#[test]
fn regions_are_counted_listed_solved_and_drawn() {
    assert_eq!(run_on("queens count --regions", FOUR).text(), "2\n");
    assert_eq!(
        run_on("queens list --regions --format csv", FOUR).text(),
        "row_0,row_1,row_2,row_3\n1,3,0,2\n2,0,3,1\n"
    );
    let marked = format!("{FOUR}\n#Q..\n....\n....\n....\n");
    assert_eq!(run_on("queens solve --regions", &marked).text(), "1 3 0 2\n");
    assert_eq!(
        run_on("queens solve --regions --format draw", &marked).lines()[1..3],
        ["0  # [♛] B  B", "1  A  A  B  ♛"]
    );
    let svg = run_on("queens list --regions --limit 1 --format svg", FOUR.replace('A', "<")).text();
    assert!(svg_texts(&svg).contains(&"&lt;") && svg_figures(&svg).len() == 4);
}

#[test]
fn a_search_that_starts_again_prints_each_solution_once() {
    fn response(solution: u64, first_row: u32, columns: &[u32], end: ListEnd) -> FindSolutionsResponse {
        let piece = SolutionPiece { solution, first_row, columns: columns.into(), last: first_row > 0 };
        let progress = Some(ListProgress { end: end.into(), ..Default::default() });
        FindSolutionsResponse { pieces: vec![piece], progress, steps: 0 }
    }
    let mock = Mock::<FindSolutionsRequest>::start(|earlier, _| {
        let mut responses = vec![
            response(0, 0, &[1, 3], ListEnd::Unspecified),
            response(0, 2, &[0, 2], ListEnd::Unspecified),
            response(1, 0, &[2, 0], ListEnd::Unspecified),
        ];
        responses.extend((earlier > 0).then(|| response(1, 2, &[3, 1], ListEnd::LimitReached)));
        Reply::Stream(responses, if earlier > 0 { Code::Ok } else { Code::Unavailable })
    });
    assert_eq!(run(&format!("queens solve 4 --limit 2 --server {}", mock.address)).text_with(0), "1 3 0 2\n2 0 3 1\n");
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn bad_boards_are_refused() {
    run("queens solve 10000001").is_refused("must be 1 to 10000000");
    run("queens solve 8 --limit 0").is_refused("--limit");
    run("queens solve 513 --format draw").is_refused("a drawing holds up to");
    run("queens solve 8 --regions").is_refused("--regions");
    run_on("queens count --regions --unique", FOUR).is_refused("--unique");
    run_on("queens solve --regions", "AAB/AAB/AAB").is_refused("needs 3 regions, but this has 2");
    run_on("queens solve", FOUR).is_refused("'A' is no cell");
}
