//! The empty board, with its frame and exit or its coordinates. The origin is the corner of its first square.

use std::io::{self, Write};

use super::{CHARACTER, Colour, LINE, Picture, SQUARE, Style};

const FRAME: u32 = 8;
const WOOD: Colour = Colour::WOOD;

/// The room around the squares: above, right, below and left.
pub(super) fn borders(picture: &Picture) -> [u32; 4] {
    match picture.style {
        _ if picture.rows == 0 => [0; 4],
        Style::Tray => [FRAME, FRAME, if picture.exit.is_some() { LINE } else { FRAME }, FRAME],
        _ => [0, 0, LINE, (picture.row_name_width() as u32 + 1) * CHARACTER],
    }
}

pub(super) fn write_definitions(out: &mut impl Write) -> io::Result<()> {
    let pattern =
        |id, side| format!(r#"<pattern id="{id}" width="{side}" height="{side}" patternUnits="userSpaceOnUse">"#);
    let dark = Colour::DARK;
    let dark_squares = format!("M{SQUARE} 0h{SQUARE}v{SQUARE}H0v{SQUARE}h{SQUARE}z");
    writeln!(out, r#"{}<path d="{dark_squares}" fill="{dark}"/></pattern>"#, pattern("chequered", 2 * SQUARE))?;
    let rules = format!(r#"<rect width="{SQUARE}" height="{SQUARE}" fill="none" stroke="{dark}"/>"#);
    writeln!(out, "{}{rules}</pattern>", pattern("ruled", SQUARE))
}

pub(super) fn write(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    let width = picture.columns * SQUARE;
    let height = picture.rows * SQUARE;
    let size = format!(r#"width="{width}" height="{height}""#);
    if picture.style == Style::Tray {
        writeln!(out, r#"<rect {size} stroke="{WOOD}" stroke-width="{}"/>"#, 2 * FRAME)?;
        writeln!(out, r#"<rect {size} fill="{0}" stroke="{0}" stroke-width="3"/>"#, Colour::LIGHT)?;
        return write_exit(picture, out);
    }
    let pattern = if matches!(picture.style, Style::Ruled | Style::Lettered) { "ruled" } else { "chequered" };
    writeln!(out, r#"<rect {size} fill="{}"/><rect {size} fill="url(#{pattern})" stroke="{WOOD}"/>"#, Colour::LIGHT)?;
    write!(out, r#"<g font-size="13" fill="{WOOD}">"#)?;
    for row in 0..picture.rows {
        let y = row * SQUARE + SQUARE / 2 + 5;
        write!(out, r#"<text x="-7" y="{y}" text-anchor="end">{}</text>"#, picture.row_name(row))?;
    }
    for (column, name) in picture.column_names() {
        write!(out, r#"<text x="{}" y="{}">{name}</text>"#, column * SQUARE + SQUARE / 2, height + 16)?;
    }
    writeln!(out, "</g>")
}

fn write_exit(picture: &Picture, out: &mut impl Write) -> io::Result<()> {
    if let Some(row) = picture.exit_row {
        let gap = format!(r#"x="{}" y="{}" width="{FRAME}" height="{SQUARE}""#, picture.columns * SQUARE, row * SQUARE);
        writeln!(out, r#"<rect {gap} fill="{}"/>"#, Colour::RED.pale())?;
    }
    let Some(exit) = &picture.exit else { return Ok(()) };
    let x = exit.start * SQUARE;
    let y = picture.rows * SQUARE;
    let width = (exit.end - exit.start) * SQUARE;
    write!(out, r#"<rect x="{x}" y="{y}" width="{width}" height="{LINE}" fill="{}"/>"#, Colour::LIGHT)?;
    let style = format!(r#"font-size="12" font-weight="bold" fill="{}""#, Colour::RED);
    writeln!(out, r#"<text x="{}" y="{}" {style}>exit</text>"#, x + width / 2, y + 16)
}
