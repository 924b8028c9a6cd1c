//! The files of the Jimslide and js2 solvers: a command on each line, with pairs written (column, row).

use std::collections::BTreeMap;

use super::fill_labels;
use crate::{
    Square,
    input::ReadError,
    puzzles::{
        grid::excerpt,
        sliding::{Axis, Block, Error, MAX_BLOCKS, MAX_SIDE, Setup},
    },
};

/// These say how to search or what to print, and not what the puzzle is.
const IGNORED: [&str; 16] = [
    "bigmem",
    "bigstorage",
    "cachepercent",
    "checkfulltree",
    "cutoff",
    "directed",
    "diskthreads",
    "hexprint",
    "noconcurrent",
    "nograph",
    "numthreads",
    "numworkfiles",
    "smallmem",
    "uselabels",
    "useletters",
    "winonly",
];

/// The command of a line in lower case, and what follows it.
fn command(line: &str) -> Option<(String, &str)> {
    line.split_once(':').map(|(name, rest)| (name.trim().to_lowercase(), rest))
}

pub(super) fn is_jimslide(text: &str) -> bool {
    text.lines().filter_map(command).any(|(name, _)| matches!(&*name, "xsize" | "ysize" | "piece" | "put"))
}

/// A type of piece. Its pieces are the blocks of one kind.
#[derive(Default)]
struct Piece {
    /// As (down, right) from the point by which it is put.
    cells: Vec<(i32, i32)>,
    is_locked: [bool; 2],
}

impl Piece {
    fn cells_at(&self, (down, right): (i32, i32)) -> Result<Vec<Square>, String> {
        self.cells.iter().map(|cell| square(cell.1 + right, cell.0 + down)).collect()
    }
}

#[derive(Default)]
struct File {
    setup: Setup,
    pieces: BTreeMap<i32, Piece>,
    /// The line, the type and the point of each `win`, which may come before the pieces that it is about.
    wins: Vec<(usize, i32, (i32, i32))>,
}

pub(super) fn read(text: &str) -> Result<Setup, ReadError> {
    let mut file = File::default();
    for (line, number) in text.lines().map(str::trim).zip(1..) {
        if !line.is_empty() && !line.starts_with(['!', '#']) {
            file.read_line(line, number).map_err(|reason| ReadError::at(number, reason))?;
        }
    }
    let File { mut setup, pieces, wins } = file;
    if setup.rows == 0 || setup.columns == 0 {
        return Err(ReadError::new("a Jimslide file needs both xsize: and ysize:"));
    }
    for (number, kind, point) in wins {
        let block = setup.blocks.iter_mut().find(|block| block.kind == kind.to_string() && block.goal.is_none());
        let too_few = || ReadError::at(number, format_args!("fewer pieces of type {kind} are put than have a win"));
        let block = block.ok_or_else(too_few)?;
        block.goal = pieces[&kind].cells_at(point).map_err(|reason| ReadError::at(number, reason))?.into_iter().min();
    }
    for (kind, Piece { is_locked: [x, y], .. }) in &pieces {
        let blocks = setup.blocks.iter_mut().filter(|block| block.kind == kind.to_string());
        blocks.for_each(|block| block.axis = Axis::new(!x, !y));
    }
    setup.walls.sort_unstable();
    setup.walls.dedup();
    fill_labels(&mut setup);
    Ok(setup)
}

impl File {
    fn read_line(&mut self, line: &str, number: usize) -> Result<(), String> {
        let unknown = || format!("'{}' is no command of a Jimslide file", excerpt(line));
        let (name, rest) = command(line).ok_or_else(unknown)?;
        if IGNORED.contains(&&*name) {
            return Ok(());
        }
        // A label is in quotes, and a comment may follow it.
        let (arguments, after) = rest.split_at(rest.find(['\'', '!', '#']).unwrap_or(rest.len()));
        let label = after.strip_prefix('\'').and_then(|label| label.chars().next());
        match (&*name, &numbers(arguments)?[..]) {
            ("xsize", &[columns]) if columns > 0 => self.setup.columns = columns.cast_unsigned(),
            ("ysize", &[rows]) if rows > 0 => self.setup.rows = rows.cast_unsigned(),
            ("wall", &[x, y]) => self.setup.walls.push(square(x, y)?),
            ("hwall", &[y, a, b]) => self.add_walls((a.min(b)..=a.max(b)).map(|x| square(x, y)))?,
            ("vwall", &[x, a, b]) => self.add_walls((a.min(b)..=a.max(b)).map(|y| square(x, y)))?,
            ("piece", [kind, pairs @ ..]) if !pairs.is_empty() && pairs.len() % 2 == 0 => self.define(*kind, pairs)?,
            ("lockx", &[kind]) => self.piece(kind)?.is_locked[0] = true,
            ("locky", &[kind]) => self.piece(kind)?.is_locked[1] = true,
            ("put", &[kind, x, y]) => self.put(kind, (y, x), label)?,
            ("win", &[0, _, _]) => return Err("a goal cannot ask for an empty cell, only for blocks".into()),
            ("win", &[kind, x, y]) => self.wins.push((number, kind, (y, x))),
            ("xstep" | "ystep", &[_, 1]) => {}
            ("xstep" | "ystep", _) => return Err(format!("a block may stop on any cell here, so remove {name}:")),
            ("xsize" | "ysize" | "lockx" | "locky", _) => return Err(format!("write it like {name}: 4")),
            ("wall", _) => return Err("write it like wall: (3,4)".into()),
            ("hwall" | "vwall" | "piece" | "put" | "win", _) => return Err(format!("write it like {name}: 1 (0,2)")),
            _ => return Err(unknown()),
        }
        Ok(())
    }

    fn add_walls(&mut self, mut squares: impl Iterator<Item = Result<Square, String>>) -> Result<(), String> {
        squares.try_for_each(|square| square.map(|square| self.setup.walls.push(square)))
    }

    fn define(&mut self, kind: i32, pairs: &[i32]) -> Result<(), String> {
        if pairs.len() / 2 > MAX_SIDE.pow(2) as usize {
            return Err(format!("piece {kind} has more cells than any board"));
        }
        let cells = pairs.as_chunks().0.iter().map(|&[x, y]| (y, x)).collect();
        let earlier = self.pieces.insert(kind, Piece { cells, ..Piece::default() });
        earlier.map_or(Ok(()), |_| Err(format!("piece {kind} is defined twice")))
    }

    fn piece(&mut self, kind: i32) -> Result<&mut Piece, String> {
        self.pieces.get_mut(&kind).ok_or_else(|| format!("no piece {kind} is defined above this line"))
    }

    fn put(&mut self, kind: i32, point: (i32, i32), label: Option<char>) -> Result<(), String> {
        if self.setup.blocks.len() == MAX_BLOCKS {
            return Err(Error::BlockCount(MAX_BLOCKS + 1).to_string());
        }
        let cells = self.piece(kind)?.cells_at(point)?;
        // There a label is only for show, and several pieces may have the same.
        let is_free = |label: &String| self.setup.blocks.iter().all(|block| block.label != *label);
        let label = label.map(String::from).filter(is_free).unwrap_or_default();
        self.setup.blocks.push(Block { label, cells, kind: kind.to_string(), ..Block::default() });
        Ok(())
    }
}

fn numbers(text: &str) -> Result<Vec<i32>, String> {
    let words =
        text.split(|c: char| c.is_whitespace() || matches!(c, '(' | ')' | ',' | ';')).filter(|word| !word.is_empty());
    let number = |word: &str| word.parse::<i16>().map_err(|_| format!("'{}' is no small whole number", excerpt(word)));
    words.map(|word| number(word).map(i32::from)).collect()
}

fn square(x: i32, y: i32) -> Result<Square, String> {
    let within = |number: i32| u32::try_from(number).ok().filter(|&number| number < MAX_SIDE);
    let square = within(y).zip(within(x)).map(|(row, column)| Square::new(row, column));
    square.ok_or_else(|| format!("column {x} of row {y} is off the board"))
}
