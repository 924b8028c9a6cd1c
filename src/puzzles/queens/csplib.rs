//! The parameter files of CSPLib's problems 079 (completion) and 080 (blocked queens), in Essence Prime.
//!
//! ```text
//! letting n = 8
//! letting init = [[4, 1], [3, 3]]      $ placed queens, from 0
//! letting blocks = [[1, 1], [8, 2],]   $ forbidden squares, from 1
//! ```

use super::{Error, Setup, check_side};
use crate::{
    ReadError, Square,
    puzzles::grid::{self, Parser, excerpt},
};

const EXAMPLE: &str = "letting n = 8, and on the next line letting init = [[4,1],[3,3]] or letting blocks = [[1,1]]";

/// Whether a text that starts with this line is a parameter file. No grid has these letters.
pub(super) fn is_first_line(line: &str) -> bool {
    let starts_with = |word: &str| line.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word));
    ["letting", "language", "$"].into_iter().any(starts_with)
}

/// Reads a board whose squares are all on it. Its queens may still attack each other.
pub(super) fn read(text: &str, max_side: u32) -> Result<Setup, ReadError> {
    let text = without_comments(text);
    let mut file = File::default();
    let problem = Parser::whole(&text, |parser| file.statements(parser));
    if let Some(problem) = problem.map_err(|error| error.in_text(&text, EXAMPLE))? {
        return Err(ReadError::new(format_args!("{problem}; write it like {EXAMPLE}")));
    }
    let n = file.n.ok_or_else(|| ReadError::new(format_args!("the file gives no n; write it like {EXAMPLE}")))?;
    check_side(n, max_side).map_err(ReadError::new)?;
    if file.init.is_none() && file.blocks.is_none() {
        return Err(ReadError::new("the file gives neither init nor blocks, so it may be cut off; give [] for none"));
    }
    Ok(Setup { n, placed: squares("init", file.init, 0, n)?, forbidden: squares("blocks", file.blocks, 1, n)? })
}

/// An error in a board that was read, with the numbering that its squares have.
pub(super) fn explain(error: &Error) -> String {
    format!("{error}, counting from 0 as init does")
}

/// The same lines without their comments, and without the line that names the language.
fn without_comments(text: &str) -> String {
    let is_language =
        |line: &str| line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("language"));
    let lines = text.lines().map(|line| if is_language(line) { "" } else { line.split('$').next().unwrap_or("") });
    lines.collect::<Vec<_>>().join("\n")
}

fn squares(name: &str, pairs: Option<Vec<[u32; 2]>>, first: u32, n: u32) -> Result<Vec<Square>, ReadError> {
    let square = |[row, column]: [u32; 2]| {
        let square = Square::new(row.wrapping_sub(first), column.wrapping_sub(first));
        let off_board = || format!("{name} has [{row},{column}], but its numbers go from {first} to {}", n - 1 + first);
        if square.is_within(n, n) { Ok(square) } else { Err(ReadError::new(off_board())) }
    };
    pairs.into_iter().flatten().map(square).collect()
}

#[derive(Default)]
struct File {
    n: Option<u32>,
    init: Option<Vec<[u32; 2]>>,
    blocks: Option<Vec<[u32; 2]>>,
}

impl File {
    /// Reads every statement, and says what is wrong with the first that is well formed but of no use.
    fn statements(&mut self, parser: &mut Parser<'_>) -> Result<Option<String>, grid::Error> {
        let mut problem = None;
        while !parser.rest().is_empty() {
            let name = parser.binding("letting")?.to_ascii_lowercase();
            let is_repeated = match name.as_str() {
                "n" => self.n.replace(parser.number()?).is_some(),
                "init" => self.init.replace(pairs(parser)?).is_some(),
                "blocks" => self.blocks.replace(pairs(parser)?).is_some(),
                _ => {
                    parser.skip_rest();
                    return Ok(Some(format!("'{}' is no parameter: they are n, init and blocks", excerpt(&name))));
                }
            };
            problem = problem.or(is_repeated.then(|| format!("{name} is given twice, but a file holds one board")));
        }
        Ok(problem)
    }
}

fn pairs(parser: &mut Parser<'_>) -> Result<Vec<[u32; 2]>, grid::Error> {
    let mut pairs = Vec::new();
    parser.list(|parser| {
        pairs.push(parser.tuple(|parser| Ok([parser.number()?, parser.after_comma().number()?]))?);
        Ok(())
    })?;
    Ok(pairs)
}
