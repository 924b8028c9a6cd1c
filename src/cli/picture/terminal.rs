//! Pictures side by side in a terminal. They can be read without their colours.

use std::io::{self, Write};

use anstyle::{RgbColor, Style};

use super::{Picture, Rgb, SQUARES, Tile};
use crate::cli::output::Output;

const SCREEN_WIDTH: usize = 80;
const SQUARE_WIDTH: usize = 3;
const GAP: usize = 3;

fn width(picture: &Picture) -> usize {
    (SQUARE_WIDTH * picture.columns as usize).max(picture.caption.chars().count())
}

pub(super) fn fits(row: &[Picture], next: &Picture) -> bool {
    row.iter().map(|picture| width(picture) + GAP).sum::<usize>() + width(next) <= SCREEN_WIDTH
}

fn style(fill: Rgb, ink: Rgb) -> Style {
    Style::new().bg_color(Some(RgbColor::from(fill).into())).fg_color(Some(RgbColor::from(ink).into()))
}

/// The caption and the board, each line as wide as the picture.
fn lines(picture: &Picture, has_colour: bool) -> Vec<String> {
    let (rows, columns, width) = (picture.rows as usize, picture.columns as usize, width(picture));
    let bare = |index: usize| (style(SQUARES[(index / columns + index % columns) % 2], (150, 146, 138)), '.');
    let mut squares: Vec<_> = (0..rows * columns).map(bare).collect();
    for &Tile { corner, rows, columns: across, paint, glyph } in &picture.tiles {
        // Neighbouring blocks of one shape have different letters, and so get different shades.
        let ((red, green, blue), ink) = paint.colours();
        let shade = |channel: u8| channel.saturating_sub(glyph as u8 % 3 * 16);
        for row in corner.row..corner.row + rows {
            squares[row as usize * columns + corner.column as usize..][..across as usize]
                .fill((style((shade(red), shade(green), shade(blue)), ink), glyph));
        }
    }
    let padding = " ".repeat(width - SQUARE_WIDTH * columns);
    let draw = |mut line: String, &(style, glyph): &(Style, char)| {
        match has_colour {
            true => line += &format!("{style} {glyph} {style:#}"),
            false => line.extend([' ', glyph, ' ']),
        }
        line
    };
    let board = squares.chunks(columns).map(|row| row.iter().fold(String::new(), draw) + &padding);
    [format!("{:width$}", picture.caption)].into_iter().chain(board).collect()
}

pub(super) fn write_row(pictures: &[Picture], out: &mut Output) -> io::Result<()> {
    if pictures.is_empty() {
        return Ok(());
    }
    let has_colour = out.has_colour();
    let drawn: Vec<_> =
        pictures.iter().map(|picture| (lines(picture, has_colour), " ".repeat(width(picture)))).collect();
    for line in 0..drawn.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0) {
        let parts: Vec<_> = drawn.iter().map(|(lines, blank)| lines.get(line).unwrap_or(blank).as_str()).collect();
        out.line(&[parts.join(&" ".repeat(GAP)).trim_end()])?;
    }
    pictures.iter().flat_map(|picture| &picture.notes).try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out)
}
