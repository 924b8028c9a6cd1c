//! The syntax of the Smart Game Format: a tree of nodes, each with properties that have values.

use crate::{input::ReadError, puzzles::grid::excerpt};

/// A game has at most 84 moves, each of which may begin a variation.
const MAX_NESTING: usize = 1000;

/// One value of a property.
pub(super) struct Value<'a> {
    /// The node, counted from 0 along the main line.
    pub node: usize,
    pub name: &'a str,
    /// Whether the property has had another value before this one.
    pub is_further: bool,
    pub text: &'a str,
}

/// Gives `take` each value on the main line, which follows the first child of each node. Of the other variations it
/// checks only the syntax.
pub(super) fn main_line<'a>(
    text: &'a str,
    mut take: impl FnMut(Value<'a>) -> Result<(), String>,
) -> Result<(), ReadError> {
    let mut rest = text.trim_start();
    let refuse =
        |rest: &str, reason: String| ReadError::at(1 + text[..text.len() - rest.len()].matches('\n').count(), reason);
    let unexpected = |rest: &str, wanted: &str| {
        let found = rest.lines().next().map_or("the text ends".into(), |line| format!("it has \"{}\"", excerpt(line)));
        refuse(rest, format!("the record needs {wanted} here, but {found}; write it like (;GM[Blokus Duo];B[e10])"))
    };
    if !rest.starts_with('(') {
        return Err(unexpected(rest, "'('"));
    }

    let mut nesting = 0;
    let mut nodes = 0;
    let mut is_main_line = true;
    let mut last = ' ';
    loop {
        rest = rest.trim_start();
        let Some(next) = rest.chars().next() else { return Err(unexpected(rest, "')'")) };
        match (last, next) {
            ('(' | ';', ';') => nodes += 1,
            ('(', _) => return Err(unexpected(rest, "';'")),
            (_, '(') if nesting == MAX_NESTING => {
                return Err(refuse(rest, format!("variations are nested more than {MAX_NESTING} deep")));
            }
            (_, '(') => nesting += 1,
            (_, ')') if nesting == 1 => break,
            (_, ')') => (nesting, is_main_line) = (nesting - 1, false),
            (';', 'A'..='Z' | 'a'..='z' | '0'..='9') => {
                let name;
                (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.len()));
                let mut is_further = false;
                while let Some(inside) = rest.trim_start().strip_prefix('[') {
                    let end = value_end(inside)
                        .ok_or_else(|| refuse(inside, format!("a value of {} has no ']'", excerpt(name))))?;
                    if is_main_line {
                        let value = Value { node: nodes - 1, name, is_further, text: &inside[..end] };
                        take(value).map_err(|reason| refuse(inside, reason))?;
                    }
                    is_further = true;
                    rest = &inside[end + 1..];
                }
                if !is_further {
                    return Err(unexpected(rest, "'['"));
                }
                continue;
            }
            (')', _) => return Err(unexpected(rest, "'(' or ')'")),
            _ => return Err(unexpected(rest, "a property, ';' or ')'")),
        }
        last = next;
        rest = &rest[1..];
    }
    match rest[1..].trim_start() {
        "" => Ok(()),
        more if more.starts_with('(') => Err(refuse(more, "a second game begins here; give one at a time".into())),
        more => Err(unexpected(more, "nothing more")),
    }
}

/// Where the first `]` is that no backslash escapes.
fn value_end(text: &str) -> Option<usize> {
    let mut is_escaped = false;
    text.bytes().position(|byte| {
        let is_end = byte == b']' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        is_end
    })
}
