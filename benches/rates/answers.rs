//! The features that have one answer. Every run's answer must have the [`figure`] that the library gives.

use std::{cell::LazyCell, hint::black_box, rc::Rc, sync::LazyLock};

use puzzled::{
    Resources,
    api::{self, count_cases_request, solve_request::Target},
    blokus,
    klotski::{CaseInfo, CommonCode, Difficulty, Goal, Metric, Scope, Selection, Tables, TypeId},
    moves, queens, rush_hour, sliding,
};

use crate::{
    Build, LIBRARY, Row, Run,
    common::{
        command::first_number,
        inputs::{self, CLASSIC, ChessBoard, EULER, EULER_EXAMPLE, api_case, blokus_rows, pieces, random_cases},
        questions::{Question, ask, ask_all, figure},
        reference::blokus::{DUO_GAME, SET_UPS},
    },
};

pub static TABLES: LazyLock<Tables> = LazyLock::new(Tables::default);

/// Copies of a small question in one batch.
const BATCH: usize = 2000;

const PENNANT: &str = "AABB/AACC/DE../FGHH/FGII\n\n..../..../..../AA../AA..";
const FIFTEEN: &str = "5 1 7 3/9 2 11 4/0 14 15 8/6 13 12 10";

struct Feature {
    name: String,
    library: Rc<dyn Fn() -> u64>,
    question: Question,
    command: Option<Invocation>,
}

/// A command's arguments, its input, and how to find the figure in its output.
struct Invocation(String, String, fn(&str) -> u64);

/// Asks once through one interface, and gives the figure of each answer.
type Figures = Box<dyn Fn(&Build) -> Vec<u64>>;

pub fn rows() -> Vec<Row> {
    let pairs = [
        [moves_count("Qg4 Bd6"), moves_count("Qa1 Qc2 Qe3 Qg5 Qb6 Qd7 Rh8 Bf4")],
        [queens_count(8), queens_count(16)],
        [klotski_count(196), klotski_count(58)],
        [klotski_describe(1), klotski_describe(5000)],
        [klotski_convert(1), klotski_convert(262_144)],
        [klotski_solve(CLASSIC, None), klotski_solve("4FEA13400", Some(14))],
        [klotski_hint(CLASSIC, None), klotski_hint("4FEA13400", Some(14))],
        [klotski_hints(1), klotski_hints(2048)],
        [queens_solve(8), queens_solve(10_000)],
        [sliding_solve("Pennant", PENNANT), sliding_solve("15 tiles", FIFTEEN)],
        [sliding_count(EULER_EXAMPLE), sliding_count(EULER)],
        [rush_hour_solve("BBCooDoCEEDAAFoGGoFHIIJJH"), rush_hour_solve("IBBxooIooLDDJAALooJoKEEMFFKooMGGHHHM")],
        [blokus_check(20), blokus_check(256)],
        [blokus_review(), blokus_perft()],
        [blokus_step(api::MoveForm::Mask), blokus_step(api::MoveForm::Cells)],
        [safe_squares(8, 6), safe_squares(1000, 30_000)],
    ];
    pairs.into_iter().flat_map(|[small, large]| [small.rows(true), large.rows(false)]).flatten().collect()
}

impl Feature {
    fn rows(self, with_batches: bool) -> Vec<Row> {
        let Self { name, library, question, command } = self;
        let reference = library.clone();
        let expected = Rc::new(LazyCell::new(move || reference()));
        let row = |interface, figures: Figures, answers: usize| {
            let expected = expected.clone();
            let feature = name.clone();
            let run: Run = Box::new(move |build, _| {
                let figures = figures(build);
                assert!(figures == vec![**expected; answers], "{feature}: {interface} differs from the library");
                answers as u64
            });
            Row { feature: name.clone(), interface, run }
        };

        // The library sets the figure, so it has nothing to be checked against here.
        let run: Run = Box::new(move |_, _| {
            black_box(library());
            1
        });
        let mut rows = vec![Row { feature: name.clone(), interface: LIBRARY, run }];
        let single = question.clone();
        rows.push(row("gRPC", Box::new(move |build| vec![ask(&build.client, &single)]), 1));
        if let Some(Invocation(arguments, input, read)) = command {
            rows.push(row("command", Box::new(move |build| vec![read(&output(build, &arguments, &input))]), 1));
        }
        if with_batches {
            let item = api::BatchItem { id: String::new(), request: Some(question.clone()) };
            // A baseline may not know these fields.
            let line = serde_json::to_string(&item).unwrap().replace(r#","rooks":[],"bishops":[]"#, "");
            let line = line.replace(r#","regions":"""#, "");
            let lines = (line + "\n").repeat(BATCH);
            let read = |line: &str| figure(&serde_json::from_str::<api::BatchAnswer>(line).unwrap().response.unwrap());
            let by_command = move |build: &Build| output(build, "batch --input -", &lines).lines().map(read).collect();
            let by_call = move |build: &Build| ask_all(&build.client, vec![question.clone(); BATCH]);
            rows.push(row("gRPC, batch", Box::new(by_call), BATCH));
            rows.push(row("command, batch", Box::new(by_command), BATCH));
        }
        rows
    }
}

fn output(build: &Build, arguments: &str, input: &str) -> String {
    let mut output = Vec::new();
    build.command(arguments, input, |bytes| output.extend(bytes));
    String::from_utf8(output).unwrap()
}

/// A feature that is named after its command, which prints the figure first.
fn plain(arguments: String, question: Question, library: impl Fn() -> u64 + 'static) -> Feature {
    let command = Some(Invocation(arguments.clone(), String::new(), first_number));
    Feature { name: arguments, library: Rc::new(library), question, command }
}

fn moves_count(position: &str) -> Feature {
    let (ours, pieces) = pieces(8, position.split(' '));
    let question = Question::CountCombinations(api::CountCombinationsRequest { pieces, ..Default::default() });
    let library = move || moves::Position::new(8, ours.clone()).unwrap().combination_count();
    plain(format!("moves count {position}"), question, library)
}

fn queens_count(n: u32) -> Feature {
    let question = Question::CountSolutions(api::CountSolutionsRequest { n, ..Default::default() });
    plain(format!("queens count {n}"), question, move || queens::Board::free(n).unwrap().solution_count().unwrap())
}

fn klotski_count(type_id: u32) -> Feature {
    let question = Question::CountCases(api::CountCasesRequest {
        scope: Some(count_cases_request::Scope::TypeId(type_id)),
        difficulty: Some(api::Difficulty { solvable: Some(true), ..Default::default() }),
        ..Default::default()
    });
    let scope = Scope::Type(TypeId::new(type_id).unwrap());
    let selection =
        Selection { scope, difficulty: Difficulty::new(Some(true), None, None).unwrap(), ..Default::default() };
    let library = move || TABLES.count(selection.clone()).unwrap();
    plain(format!("klotski cases --count --solvable --type {type_id}"), question, library)
}

fn klotski_solve(start: &'static str, goal_cell: Option<u32>) -> Feature {
    let target = goal_cell.map(Target::GoalCell);
    let question = Question::Solve(api::SolveRequest { start: Some(api_case(start)), target, ..Default::default() });
    let goal = goal_cell.map_or(Goal::STANDARD, |cell| Goal::cell(cell).unwrap());
    let library =
        move || TABLES.solve(start.parse().unwrap(), Metric::Moves, goal, false).unwrap().moves().len() as u64;
    let option = goal_cell.map(|cell| format!(" --goal-cell {cell}")).unwrap_or_default();
    plain(format!("klotski solve {start}{option}"), question, library)
}

fn klotski_hint(start: &'static str, goal_cell: Option<u32>) -> Feature {
    let target = goal_cell.map(api::hint_request::Target::GoalCell);
    let question = Question::Hint(api::HintRequest { start: Some(api_case(start)), target, ..Default::default() });
    let goal = goal_cell.map_or(Goal::STANDARD, |cell| Goal::cell(cell).unwrap());
    let library = move || TABLES.hint(start.parse().unwrap(), Metric::Moves, goal).unwrap().length().into();
    let option = goal_cell.map(|cell| format!(" --goal-cell {cell}")).unwrap_or_default();
    plain(format!("klotski hint {start}{option}"), question, library)
}

fn klotski_hints(cases: usize) -> Feature {
    let codes = random_cases(cases);
    let request = api::HintCasesRequest { packed_cases: inputs::packed_cases(&codes), ..Default::default() };
    let library =
        Rc::new(move || TABLES.hints(&codes, Metric::Moves).flatten().map(|hint| u64::from(hint.length())).sum());
    let name = format!("klotski hints, {cases} at once");
    Feature { name, library, question: Question::HintCases(request), command: None }
}

fn klotski_describe(cases: usize) -> Feature {
    let codes: Vec<_> = random_cases(cases).iter().map(CommonCode::to_string).collect();
    let question = Question::DescribeCases(api::DescribeCasesRequest { cases: codes.iter().map(api_case).collect() });
    fn case_id(line: &str) -> u64 {
        u64::from(line.split(' ').nth(1).unwrap().parse::<CaseInfo>().unwrap().case_id)
    }
    let command =
        Invocation("klotski describe --input -".into(), codes.join("\n"), |output| output.lines().map(case_id).sum());
    let describe = |text: &String| {
        let code: CommonCode = text.parse().unwrap();
        black_box((code.grid(), code.short(), code.raw(), code.mirrors()));
        u64::from(TABLES.info(code).case_id)
    };
    let library = Rc::new(move || codes.iter().map(describe).sum());
    Feature { name: format!("klotski describe, {cases} at once"), library, question, command: Some(command) }
}

fn klotski_convert(cases: usize) -> Feature {
    let codes = random_cases(cases);
    let question = Question::ConvertCases(api::ConvertCasesRequest {
        source: api::Notation::CommonCode.into(),
        target: api::Notation::Info.into(),
        packed_cases: inputs::packed_cases(&codes),
    });
    let library = Rc::new(move || TABLES.infos(&codes).iter().map(|info| u64::from(info.case_id)).sum());
    Feature { name: format!("klotski code to info, {cases} at once"), library, question, command: None }
}

fn queens_solve(n: u32) -> Feature {
    let arguments = format!("queens solve {n}");
    Feature {
        name: format!("`{arguments}`"),
        question: Question::FindFewSolutions(api::FindFewSolutionsRequest { n, ..Default::default() }),
        command: Some(Invocation(arguments, String::new(), |output| output.lines().count() as u64)),
        library: Rc::new(move || queens::Puzzle::new(n, &[], &[]).unwrap().solve(0).into_iter().count() as u64),
    }
}

pub fn sliding_puzzle(text: &str) -> sliding::Puzzle {
    sliding::Puzzle::new(sliding::Setup::read(text).unwrap()).unwrap()
}

fn sliding_solve(name: &str, text: &'static str) -> Feature {
    let solve = move || sliding_puzzle(text).solve(Metric::Moves, Resources::default()).unwrap().unwrap();
    Feature {
        name: format!("sliding solve, {name}"),
        question: Question::SolveSliding(api::SolveSlidingRequest { puzzle: inputs::sliding(text), metric: 0 }),
        command: Some(Invocation("sliding solve --input -".into(), text.into(), first_number)),
        library: Rc::new(move || solve().len() as u64),
    }
}

fn sliding_count(text: &'static str) -> Feature {
    let count = move || sliding_puzzle(text).count(Metric::Moves, Default::default(), Resources::default()).unwrap();
    Feature {
        name: format!("sliding explore --count, {text}"),
        question: Question::CountPositions(api::CountPositionsRequest { exploration: inputs::exploration(text) }),
        command: Some(Invocation("sliding explore --count --input -".into(), text.into(), first_number)),
        library: Rc::new(move || count().iter().map(|(_, count)| count).sum()),
    }
}

fn rush_hour_solve(board: &'static str) -> Feature {
    Feature {
        name: format!("rush-hour solve, side {}", board.len().isqrt()),
        question: Question::SolveRushHour(api::SolveRushHourRequest { board: board.into(), with_positions: false }),
        command: Some(Invocation("rush-hour solve --input -".into(), board.into(), first_number)),
        library: Rc::new(move || board.parse::<rush_hour::Board>().unwrap().solve().unwrap().len() as u64),
    }
}

fn blokus_check(side: i32) -> Feature {
    let rows = blokus_rows(side, 12);
    let question = Question::ValidateBoard(api::ValidateBoardRequest { rows: rows.clone(), start_cells: Vec::new() });
    // The verdict has a line, and then each fault and each piece.
    let command =
        Invocation("blokus check --input -".into(), rows.join("\n"), |output| output.lines().count() as u64 - 1);
    let library = Rc::new(move || {
        let verdict = blokus::Board::new(&rows, &[]).unwrap().validate();
        (verdict.pieces.len() + verdict.violations.len()) as u64
    });
    Feature { name: format!("blokus check, side {side}"), library, question, command: Some(command) }
}

fn blokus_end(record: &str) -> blokus::game::Position {
    blokus::game::Game::read(record).unwrap().review().unwrap().position
}

fn blokus_review() -> Feature {
    let game = inputs::blokus_game(api::blokus_game::Start::Record(DUO_GAME.into()));
    let first_score = |output: &str| first_number(output.split_once("scores").unwrap().1);
    Feature {
        name: "blokus review, a game of Duo".into(),
        question: Question::ReviewGame(api::ReviewGameRequest { game }),
        command: Some(Invocation("blokus review --input -".into(), DUO_GAME.into(), first_score)),
        library: Rc::new(|| blokus_end(DUO_GAME).scores()[0].into()),
    }
}

fn blokus_perft() -> Feature {
    let (record, _) = SET_UPS[1];
    let game = inputs::blokus_game(api::blokus_game::Start::Record(record.into()));
    Feature {
        name: "blokus perft 4".into(),
        question: Question::CountSequences(api::CountSequencesRequest { game, depth: 4, options: None }),
        command: Some(Invocation("blokus perft 4 --input -".into(), record.into(), first_number)),
        library: Rc::new(move || blokus_end(record).perft(4).unwrap()),
    }
}

/// One step of a training loop.
fn blokus_step(form: api::MoveForm) -> Feature {
    let start = blokus_end(SET_UPS[0].0);
    let next = start.legal_moves()[100];
    let question = Question::PlayMove(api::PlayMoveRequest {
        game: inputs::blokus_game(api::blokus_game::Start::Position(start.to_bytes().into())),
        r#move: Some(api::BlokusMove { number: Some(start.variant().number(next)), ..Default::default() }),
        form: form.into(),
    });
    let library = Rc::new(move || {
        let mut position = start.clone();
        position.play(next).unwrap();
        match form {
            api::MoveForm::Mask => position.legal_mask().iter().map(|byte| u64::from(byte.count_ones())).sum(),
            _ => position.legal_moves().len() as u64,
        }
    });
    Feature { name: format!("blokus, a move and the next ones as {form:?}"), library, question, command: None }
}

fn safe_squares(side: u32, pieces: usize) -> Feature {
    let board = ChessBoard::random(side, side, pieces);
    Feature {
        name: format!("safe-squares, side {side}, {pieces} pieces"),
        question: Question::CountSafeSquares(api::CountSafeSquaresRequest { board: board.message() }),
        command: Some(Invocation("safe-squares --input -".into(), board.drawing(), first_number)),
        library: Rc::new(move || board.check().count()),
    }
}
