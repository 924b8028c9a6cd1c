//! What the pictures of all puzzles share, and the animation of a solution.

use crate::command::{attribute, run, run_on, svg_texts};

fn numbers(list: &str) -> Vec<f64> {
    list.split([';', ' ']).map(|number| number.parse().unwrap()).collect()
}

#[test]
fn the_picture_in_the_docs_is_what_the_command_draws() {
    let command = "klotski solve BAAC/BAAC/DEEF/DGHF/I..J --format svg";
    let svg = run(command).text();
    let shown = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/klotski.svg")).unwrap();
    assert!(svg == shown, "run: puzzled {command} --output docs/klotski.svg");
    assert!(svg.len() < 50_000);
}

#[test]
fn an_animation_takes_one_block_at_a_time_along_the_paths_of_the_solution() {
    let svg = run("klotski solve 4WVE1 --format svg").text();
    // Each step from a square to the next: when it starts and ends, the block's label, and its change of cell.
    let mut steps = Vec::new();
    for block in svg.lines().filter(|line| line.contains("<animateTransform")) {
        let label = block.split("</text>").next().unwrap().rsplit('>').next().unwrap();
        let times = numbers(attribute(block, "keyTimes"));
        let cells: Vec<_> =
            numbers(attribute(block, "values")).chunks(2).map(|at| (at[0] + 4.0 * at[1]) / 40.0).collect();
        assert!(times.is_sorted() && times[0] == 0.0 && times[times.len() - 1] == 1.0 && times.len() == cells.len());
        for (&[start, end], [from, to]) in times.array_windows().zip(cells.array_windows()) {
            steps.extend((from != to).then_some((start, end, label, (to - from) as i64)));
        }
    }
    steps.sort_by(|a, b| a.0.total_cmp(&b.0));
    assert!(steps.array_windows().all(|[earlier, later]| earlier.1 <= later.0));

    let solution: puzzled::api::SolveResponse =
        serde_json::from_slice(&run("klotski solve 4WVE1 --format jsonl").bytes()).unwrap();
    let expected = solution.moves.iter().flat_map(|one| {
        one.path.array_windows().map(|&[from, to]| (one.label.as_str(), i64::from(to) - i64::from(from)))
    });
    assert_eq!(Vec::from_iter(steps.iter().map(|step| (step.2, step.3))), Vec::from_iter(expected));
    // A viewer that does not animate shows the first move's arrow, and no other.
    assert_eq!([r#"visibility="visible""#, "marker-end"].map(|text| svg.matches(text).count()), [1, 81]);
}

#[test]
fn a_still_solution_has_a_board_and_an_arrow_for_each_move() {
    let svg = run("klotski solve 4WVE1 --format svg --still").text();
    assert_eq!([">exit<", "marker-end", "<animate"].map(|text| svg.matches(text).count()), [82, 81, 0]);
}

#[test]
fn a_terminal_shows_the_way_of_each_block_and_the_exit_or_the_goal() {
    let solve = |options| run(&format!("klotski solve ..../.KK./.KK./..../.... --format draw {options}")).lines();
    let to_exit = [
        "1 moves        1: K",
        " .  .  .  .     .  .  .  .",
        " .  K  K  .     .  ↓  ↓  .",
        " .  K  K  .     .  ↓  ↓  .",
        " .  .  .  .     .  K  K  .",
        " .  .  .  .     .  K  K  .",
        "   └exit┘         └exit┘",
        "",
    ];
    assert_eq!(solve(""), to_exit);
    assert_eq!(solve("--goal-cell 4")[2], "[.][K] K  .    [K][K] ←  .");
}

#[test]
fn an_empty_result_says_so() {
    for (command, input) in
        [("queens list", "...\n...\n...\n"), ("blokus placements", "X\n"), ("klotski explore --limit 0", "4WVE1")]
    {
        assert_eq!(run_on(&format!("{command} --format draw"), input).text(), "no results\n");
        assert_eq!(svg_texts(&run_on(&format!("{command} --format svg"), input).text()), ["no results"]);
    }
}
