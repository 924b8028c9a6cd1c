//! Pictures in a grid, as one SVG document that needs no script, no other file and no particular font.

mod animation;
mod board;
mod figures;
mod tile;

use std::{
    fmt,
    io::{self, Write},
};

use unicode_width::UnicodeWidthStr;

use super::{
    label::printable,
    picture::{Picture, Style},
    tile::Colour,
};

const SQUARE: u32 = 40;
const MARGIN: u32 = 16;
/// The height of a line of text.
const LINE: u32 = 22;
/// Enough for the average character of a caption, in the widest of the usual fonts.
const CHARACTER: u32 = 9;
const PAGE_WIDTH: u32 = 1400;

impl fmt::Display for Colour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "#{}", hex::encode(self.0))
    }
}

/// Text as the content of an element.
fn escape(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn text_width(text: &str) -> u32 {
    printable(text).width() as u32 * CHARACTER
}

/// The caption of a move stands to the right of the picture's own.
fn width(picture: &Picture) -> u32 {
    let longest_move = picture.moves.iter().map(|step| CHARACTER + text_width(&step.caption)).max().unwrap_or(0);
    let [_, right, _, left] = board::borders(picture);
    let others = [text_width(&picture.caption) + longest_move, left + picture.columns * SQUARE + right];
    picture.notes.iter().map(|note| text_width(note)).chain(others).fold(0, u32::max)
}

/// The height of the caption and the board.
fn height_above_notes(picture: &Picture) -> u32 {
    let [top, _, bottom, _] = board::borders(picture);
    LINE + top + picture.rows * SQUARE + bottom
}

fn height(picture: &Picture) -> u32 {
    height_above_notes(picture) + picture.notes.len() as u32 * LINE
}

pub(super) fn write(pictures: &[Picture], out: &mut impl Write) -> io::Result<()> {
    let width = pictures.iter().map(width).max().unwrap_or(0) + MARGIN;
    let height = pictures.iter().map(height).max().unwrap_or(0) + MARGIN;
    let count = pictures.len() as u32;
    let across = (PAGE_WIDTH / width).min(count).max(1);
    let page_width = across * width + MARGIN;
    let page_height = count.div_ceil(across) * height + MARGIN;
    // A small board by itself is shown larger.
    let zoom = if page_width.max(page_height) < PAGE_WIDTH / 4 { 1.5 } else { 1.0 };
    let [shown_width, shown_height] = [page_width, page_height].map(|length| (f64::from(length) * zoom).round());
    let ink = Colour::INK;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{shown_width}" height="{shown_height}" viewBox="0 0 {page_width} {page_height}" font-family="sans-serif" font-size="14" fill="{ink}" stroke-linejoin="round">
<defs>"##
    )?;
    board::write_definitions(out)?;
    tile::write_definitions(out)?;
    if pictures.iter().any(|picture| picture.style != Style::Tray) {
        figures::write_definitions(out)?;
    }
    writeln!(out, "</defs>\n<rect width=\"100%\" height=\"100%\" rx=\"8\" fill=\"#fff\"/>")?;
    for (picture, index) in pictures.iter().zip(0..) {
        let x = MARGIN + index % across * width;
        let y = MARGIN + index / across * height;
        writeln!(out, r#"<g transform="translate({x} {y})">"#)?;
        write_picture(picture, out)?;
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

fn write_picture(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, r#"<text y="14">{}</text>"#, escape(&picture.caption))?;
    if picture.rows > 0 {
        let [top, _, _, left] = board::borders(picture);
        writeln!(out, r#"<g transform="translate({left} {})" text-anchor="middle">"#, LINE + top)?;
        board::write(picture, out)?;
        animation::write_moves(picture, (width(picture) - left, 14 - (LINE + top).cast_signed()), out)?;
        write_tiles(picture, out)?;
        writeln!(out, "</g>")?;
    }
    for (note, line) in picture.notes.iter().zip(1..) {
        writeln!(out, r#"<text y="{}">{}</text>"#, height_above_notes(picture) + line * LINE - 4, escape(note))?;
    }
    Ok(())
}

fn write_tiles(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    let arrows: String = picture.tiles.iter().map(tile::arrow).collect();
    // An arrow has to show on the edge of its block, but must not hide a figure that it crosses.
    let [under, over] = if picture.style == Style::Tray { ["", &arrows] } else { [&arrows, ""] };
    out.write_all(under.as_bytes())?;
    for (index, tile) in picture.tiles.iter().enumerate() {
        write!(out, "<g>")?;
        tile::write(tile, picture.style, out)?;
        animation::write_motion(picture, index, out)?;
        writeln!(out, "</g>")?;
    }
    out.write_all(over.as_bytes())
}
