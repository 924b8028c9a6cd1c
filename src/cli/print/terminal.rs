//! Pictures side by side in a terminal. They can be read without their colours.

use std::{
    borrow::Cow,
    io::{self, Write},
};

use anstyle::RgbColor;
use unicode_width::UnicodeWidthStr;

use super::{
    label::{printable, shorten},
    picture::{Picture, Style},
    tile::{Colour, Paint, Tile, offset},
};
use crate::Square;

const SCREEN_WIDTH: usize = 80;
const GAP: &str = "   ";
/// Four squares with such labels still fit the screen.
const MAX_LABEL_WIDTH: usize = 16;
const ARROWS: [[&str; 3]; 3] = [["↖", "↑", "↗"], ["←", ".", "→"], ["↙", "↓", "↘"]];

#[derive(Clone)]
struct Cell<'a> {
    label: Cow<'a, str>,
    fill: Colour,
    ink: Colour,
    is_framed: bool,
}

/// Each square is as wide as the widest label, with a space on either side.
fn square_width(picture: &Picture) -> usize {
    2 + picture.tiles.iter().map(|tile| shorten(&tile.label, MAX_LABEL_WIDTH).width()).fold(1, usize::max)
}

/// The room for the names of the rows.
fn indent(picture: &Picture) -> usize {
    if picture.style == Style::Tray { 0 } else { picture.row_name_width() + 1 }
}

fn width(picture: &Picture) -> usize {
    let exit = usize::from(picture.exit_row.is_some());
    (indent(picture) + square_width(picture) * picture.columns as usize + exit).max(printable(&picture.caption).width())
}

pub(super) fn fits(row: &[Picture], next: &Picture) -> bool {
    row.is_empty() || row.iter().map(|picture| width(picture) + GAP.len()).sum::<usize>() + width(next) <= SCREEN_WIDTH
}

/// The squares that a tile passes over, each with the arrow of the step that enters it, or that left it.
fn trail(tile: &Tile) -> impl Iterator<Item = (Square, &'static str)> {
    tile.path.array_windows().flat_map(|&[from, to]| {
        let (down, right) = offset(from, to);
        let arrow = ARROWS[(down.signum() + 1) as usize][(right.signum() + 1) as usize];
        tile.cells_at(if tile.has_arrived() { from } else { to }).map(move |square| (square, arrow))
    })
}

/// The board, row by row.
fn cells(picture: &Picture) -> Vec<Vec<Cell<'_>>> {
    let is_chequered = matches!(picture.style, Style::Chequered | Style::Algebraic);
    let empty = |row: u32, column: u32| {
        let fill = if is_chequered && (row + column) % 2 == 1 { Colour::DARK } else { Colour::LIGHT };
        Cell { label: ".".into(), fill, ink: Colour::GREY, is_framed: false }
    };
    let mut rows: Vec<Vec<_>> =
        (0..picture.rows).map(|row| (0..picture.columns).map(|column| empty(row, column)).collect()).collect();
    for (square, arrow) in picture.tiles.iter().flat_map(trail) {
        if let Some(cell) = cell_at(&mut rows, square) {
            *cell = Cell { label: arrow.into(), ink: Colour::INK, ..*cell };
        }
    }
    for (tile, index) in picture.tiles.iter().zip(0..) {
        for &square in &tile.cells {
            let Some(cell) = cell_at(&mut rows, square) else { continue };
            cell.fill = match tile.paint {
                // Shades tell neighbouring blocks of one colour apart.
                Paint::Block(colour) if picture.style == Style::Tray => colour.mix(Colour::INK, index % 3 * 7),
                Paint::Block(colour) => colour,
                Paint::Wall => Colour::WOOD,
                Paint::Tint(colour) => colour.pale(),
                Paint::Badge => Colour::RED,
                Paint::Figure => cell.fill,
                Paint::Frame => {
                    cell.is_framed = true;
                    continue;
                }
            };
            cell.ink = cell.fill.ink();
            cell.label = shorten(&tile.label, MAX_LABEL_WIDTH);
        }
    }
    rows
}

fn cell_at<'a, 'b>(rows: &'a mut [Vec<Cell<'b>>], square: Square) -> Option<&'a mut Cell<'b>> {
    rows.get_mut(square.row as usize)?.get_mut(square.column as usize)
}

fn spaces(count: usize) -> impl Iterator<Item = char> {
    std::iter::repeat_n(' ', count)
}

fn pad(mut line: String, width: usize) -> String {
    line.extend(spaces(width.saturating_sub(line.width())));
    line
}

/// The caption, the board and what is under it, each line as wide as the picture.
fn lines(picture: &Picture, has_colour: bool) -> Vec<String> {
    let width = width(picture);
    let indent = indent(picture);
    let square_width = square_width(picture);
    let mut lines = vec![pad(printable(&picture.caption).into(), width)];
    for (row, cells) in (0..).zip(cells(picture)) {
        let mut line = pad(format!("{:>1$}", picture.row_name(row), picture.row_name_width()), indent);
        for Cell { label, fill, ink, is_framed } in &cells {
            let [open, close] = if *is_framed { ["[", "]"] } else { [" ", " "] };
            let text = pad([open, label].concat(), square_width - 1) + close;
            let [fill, ink] = [fill, ink].map(|&Colour([red, green, blue])| Some(RgbColor(red, green, blue).into()));
            let style = anstyle::Style::new().bg_color(fill).fg_color(ink);
            line += &if has_colour { format!("{style}{text}{style:#}") } else { text };
        }
        let exit = if picture.exit_row == Some(row) { ">" } else { "" };
        lines.push(line + &pad(exit.into(), width - indent - square_width * cells.len()));
    }

    let mut footer = String::new();
    for (column, name) in picture.column_names() {
        footer.extend(spaces((indent + square_width * column as usize + 1).saturating_sub(footer.len())));
        footer += &name;
    }
    if let Some(exit) = &picture.exit {
        footer.extend(spaces(square_width * exit.start as usize));
        footer += &format!("└{:─^1$}┘", "exit", square_width * exit.len() - 2);
    }
    lines.extend((!footer.is_empty()).then(|| pad(footer, width)));
    lines
}

pub(super) fn write_row(pictures: &[Picture], has_colour: bool, out: &mut impl Write) -> io::Result<()> {
    let drawn: Vec<_> =
        pictures.iter().map(|picture| (lines(picture, has_colour), " ".repeat(width(picture)))).collect();
    let height = drawn.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0);
    for line in 0..height {
        let parts: Vec<_> = drawn.iter().map(|(lines, blank)| lines.get(line).unwrap_or(blank).as_str()).collect();
        writeln!(out, "{}", parts.join(GAP).trim_end())?;
    }
    pictures.iter().flat_map(|picture| &picture.notes).try_for_each(|note| writeln!(out, "{}", printable(note)))?;
    // A message is a line like any other, but boards need room between them.
    if height > 1 { writeln!(out) } else { Ok(()) }
}
