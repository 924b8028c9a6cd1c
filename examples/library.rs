//! Uses the solvers directly: finds a hardest Klotski case with the classic blocks, and solves it.

use std::error::Error;

use puzzled::klotski::{CommonCode, Difficulty, Goal, Metric, Scope, Selection, Tables};

fn main() -> Result<(), Box<dyn Error>> {
    // Tables are built when first needed, so keep one set for all your questions.
    let tables = Tables::default();
    let classic = CommonCode::from_grid("BAAC/BAAC/DEEF/DGHF/I..J")?;
    let solvable = Selection {
        scope: Scope::Type(classic.type_id()),
        difficulty: Difficulty::new(Some(true), None, None)?,
        with_length: true,
        ..Selection::default()
    };
    let cases: Vec<_> = tables.cases(solvable)?.collect();
    let hardest = cases.iter().max_by_key(|case| case.length).ok_or("no case is solvable")?.code;
    println!("the hardest of {} solvable cases: {}", cases.len(), hardest.grid());

    for metric in Metric::ALL {
        let solution = tables.solve(hardest, metric, Goal::STANDARD, false).ok_or("it has no solution")?;
        println!("{metric:?}: {}", solution.moves().len());
    }
    Ok(())
}
