//! Pictures in a grid, as one SVG document.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::picture::{INK, Picture, Rgb, SQUARES, Tile};

const SQUARE: u32 = 28;
const MARGIN: u32 = 16;
const LINE: u32 = 20;
/// The width of a character of the 13-pixel monospace font.
const CHARACTER: u32 = 8;
const PAGE_WIDTH: u32 = 1200;

fn colour((red, green, blue): Rgb) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

/// Text as the content of an element. XML has no way to write most control characters.
fn escape(text: &str) -> String {
    let is_illegal = |character: char| character.is_control() || matches!(character, '\u{FFFE}' | '\u{FFFF}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_illegal, "\u{FFFD}")
}

fn size(picture: &Picture) -> (u32, u32) {
    let longest_text =
        picture.notes.iter().chain([&picture.caption]).map(|text| text.width() as u32).max().unwrap_or(0);
    (
        (picture.columns * SQUARE).max(longest_text * CHARACTER),
        picture.rows * SQUARE + (1 + picture.notes.len() as u32) * LINE,
    )
}

pub(super) fn write(pictures: &[Picture], out: &mut impl Write) -> io::Result<()> {
    let width = pictures.iter().map(|picture| size(picture).0).max().unwrap_or(0) + MARGIN;
    let height = pictures.iter().map(|picture| size(picture).1).max().unwrap_or(0) + MARGIN;
    let count = pictures.len() as u32;
    let across = (PAGE_WIDTH / width).min(count).max(1);
    let page_width = across * width + MARGIN;
    let page_height = count.div_ceil(across) * height + MARGIN;
    let [light, dark] = SQUARES.map(colour);
    let ink = colour(INK);
    let pair = 2 * SQUARE;
    writeln!(
        out,
        r##"<svg xmlns="http://www.w3.org/2000/svg" width="{page_width}" height="{page_height}" viewBox="0 0 {page_width} {page_height}" font-family="monospace" font-size="13" fill="{ink}">
<pattern id="squares" width="{pair}" height="{pair}" patternUnits="userSpaceOnUse"><rect width="{pair}" height="{pair}" fill="{light}"/><path d="M{SQUARE} 0h{SQUARE}v{SQUARE}H0v{SQUARE}h{SQUARE}z" fill="{dark}"/></pattern>
<rect width="100%" height="100%" fill="#fff"/>"##
    )?;
    for (picture, index) in pictures.iter().zip(0..) {
        let x = MARGIN + index % across * width;
        let y = MARGIN + LINE + index / across * height;
        writeln!(out, r#"<g transform="translate({x} {y})">"#)?;
        write_picture(picture, out)?;
        writeln!(out, "</g>")?;
    }
    writeln!(out, "</svg>")
}

fn write_picture(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    let width = picture.columns * SQUARE;
    let height = picture.rows * SQUARE;
    let caption = escape(&picture.caption);
    writeln!(out, r#"<text y="-6">{caption}</text><rect width="{width}" height="{height}" fill="url(#squares)"/>"#)?;
    picture.tiles.iter().try_for_each(|tile| write_tile(tile, out))?;
    for (note, line) in picture.notes.iter().zip(1..) {
        writeln!(out, r#"<text y="{}">{}</text>"#, height + line * LINE, escape(note))?;
    }
    Ok(())
}

fn write_tile(tile: &Tile, out: &mut impl Write) -> io::Result<()> {
    let x = tile.corner.column * SQUARE + 1;
    let y = tile.corner.row * SQUARE + 1;
    let width = tile.columns * SQUARE - 2;
    let height = tile.rows * SQUARE - 2;
    let [fill, ink] = <[Rgb; 2]>::from(tile.paint.colours()).map(colour);
    write!(out, r#"<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="4" fill="{fill}"/>"#)?;
    write!(out, r#"<text x="{}" y="{}" "#, x + width / 2, y + height / 2 + 5)?;
    writeln!(out, r#"text-anchor="middle" font-weight="bold" fill="{ink}">{}</text>"#, escape(&tile.label))
}
