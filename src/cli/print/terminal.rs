//! Pictures side by side in a terminal. They can be read without their colours.

use std::io::{self, Write};

use anstyle::{RgbColor, Style};
use unicode_width::UnicodeWidthStr;

use super::picture::{Picture, Rgb, SQUARES};

const SCREEN_WIDTH: usize = 80;
const GAP: &str = "   ";
const EMPTY_INK: Rgb = (150, 146, 138);

/// Each square is as wide as the widest label, with a space on either side.
fn label_width(picture: &Picture) -> usize {
    picture.tiles.iter().map(|tile| tile.label.width()).fold(1, usize::max)
}

fn width(picture: &Picture) -> usize {
    ((label_width(picture) + 2) * picture.columns as usize).max(picture.caption.width())
}

pub(super) fn fits(row: &[Picture], next: &Picture) -> bool {
    row.iter().map(|picture| width(picture) + GAP.len()).sum::<usize>() + width(next) <= SCREEN_WIDTH
}

fn style(fill: Rgb, ink: Rgb) -> Style {
    Style::new().bg_color(Some(RgbColor::from(fill).into())).fg_color(Some(RgbColor::from(ink).into()))
}

/// The caption and the board, each line as wide as the picture.
fn lines(picture: &Picture, has_colour: bool) -> Vec<String> {
    let columns = picture.columns as usize;
    let empty = |index: usize| (style(SQUARES[(index / columns + index % columns) % 2], EMPTY_INK), ".");
    let mut squares: Vec<_> = (0..picture.rows as usize * columns).map(empty).collect();
    for tile in &picture.tiles {
        // Neighbouring blocks of one shape mostly have different labels, and so get different shades.
        let ((red, green, blue), ink) = tile.paint.colours();
        let shade = |channel: u8| channel.saturating_sub(tile.label.bytes().last().unwrap_or(0) % 3 * 16);
        for row in tile.corner.row..tile.corner.row + tile.rows {
            squares[row as usize * columns + tile.corner.column as usize..][..tile.columns as usize]
                .fill((style((shade(red), shade(green), shade(blue)), ink), &tile.label));
        }
    }
    let label_width = label_width(picture);
    let width = width(picture);
    let spaces = " ".repeat(width);
    let draw = |mut line: String, &(style, label): &(Style, &str)| {
        let padding = &spaces[..label_width - label.width()];
        if has_colour {
            line += &format!("{style} {label}{padding} {style:#}");
        } else {
            line.extend([" ", label, padding, " "]);
        }
        line
    };
    let margin = &spaces[(label_width + 2) * columns..];
    let board = squares.chunks(columns).map(|row| row.iter().fold(String::new(), draw) + margin);
    [picture.caption.clone() + &spaces[picture.caption.width()..]].into_iter().chain(board).collect()
}

pub(super) fn write_row(pictures: &[Picture], has_colour: bool, out: &mut impl Write) -> io::Result<()> {
    if pictures.iter().all(|picture| picture.is_placeholder) {
        return pictures.iter().try_for_each(|picture| writeln!(out, "{}", picture.caption));
    }
    let drawn: Vec<_> =
        pictures.iter().map(|picture| (lines(picture, has_colour), " ".repeat(width(picture)))).collect();
    for line in 0..drawn.iter().map(|(lines, _)| lines.len()).max().unwrap_or(0) {
        let parts: Vec<_> = drawn.iter().map(|(lines, blank)| lines.get(line).unwrap_or(blank).as_str()).collect();
        writeln!(out, "{}", parts.join(GAP).trim_end())?;
    }
    pictures.iter().flat_map(|picture| &picture.notes).try_for_each(|note| writeln!(out, "{note}"))?;
    writeln!(out)
}
