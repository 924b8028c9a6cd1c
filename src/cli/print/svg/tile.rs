//! Tiles of any shape, and the arrows of their paths.

use std::io::{self, Write};

use unicode_width::UnicodeWidthStr;

use super::{Colour, SQUARE, Style, escape, figures};
use crate::{
    Square,
    cli::print::{
        label::shorten,
        tile::{Paint, Tile, offset},
    },
};

/// A block is drawn this far inside its squares, and a wide stroke then gives it round corners.
const INSET: u32 = 6;

/// A rectangle of squares.
#[derive(Clone, Copy)]
struct Area {
    corner: Square,
    rows: u32,
    columns: u32,
}

impl Area {
    fn square(corner: Square) -> Self {
        Self { corner, rows: 1, columns: 1 }
    }

    /// The area from a tile's first cell to its last, if that is all of the tile.
    fn of(tile: &Tile) -> Option<Self> {
        let (down, right) = offset(tile.cells[0], *tile.cells.last()?);
        let area = Self { corner: tile.cells[0], rows: down.unsigned_abs() + 1, columns: right.unsigned_abs() + 1 };
        area.squares().eq(tile.cells.iter().copied()).then_some(area)
    }

    fn squares(self) -> impl Iterator<Item = Square> {
        let Square { row, column } = self.corner;
        (0..self.rows * self.columns).map(move |at| Square::new(row + at / self.columns, column + at % self.columns))
    }

    fn centre(self) -> (u32, u32) {
        ((2 * self.corner.column + self.columns) * SQUARE / 2, (2 * self.corner.row + self.rows) * SQUARE / 2)
    }

    /// As path data.
    fn outline(self, inset: u32) -> String {
        let [x, y] = [self.corner.column, self.corner.row].map(|squares| squares * SQUARE + inset);
        let [width, height] = [self.columns, self.rows].map(|squares| squares * SQUARE - 2 * inset);
        format!("M{x} {y}h{width}v{height}h-{width}z")
    }
}

/// Rectangles that cover a tile. They overlap wherever its cells share an edge, so they merge into one shape.
fn areas(tile: &Tile) -> Vec<Area> {
    let from = |&corner| [(1, 1), (1, 2), (2, 1), (2, 2)].map(|(rows, columns)| Area { corner, rows, columns });
    let is_inside = |area: &Area| area.squares().all(|square| tile.cells.binary_search(&square).is_ok());
    Area::of(tile).map_or_else(|| tile.cells.iter().flat_map(from).filter(is_inside).collect(), |whole| vec![whole])
}

/// The sides of a tile's cells that no other of its cells is on, as path data.
fn edges(tile: &Tile) -> String {
    let sides = |&Square { row, column }: &Square| {
        let [x, y] = [column * SQUARE, row * SQUARE];
        [
            (Square::new(row.wrapping_sub(1), column), format!("M{x} {y}h{SQUARE}")),
            (Square::new(row, column.wrapping_sub(1)), format!("M{x} {y}v{SQUARE}")),
            (Square::new(row, column + 1), format!("M{} {y}v{SQUARE}", x + SQUARE)),
            (Square::new(row + 1, column), format!("M{x} {}h{SQUARE}", y + SQUARE)),
        ]
    };
    let outer = tile.cells.iter().flat_map(sides).filter(|(beyond, _)| tile.cells.binary_search(beyond).is_err());
    outer.map(|(_, side)| side).collect()
}

/// Where a tile has its label and its arrow: all of it if it is a rectangle, and otherwise its middle cell.
fn core(tile: &Tile) -> Area {
    Area::of(tile).unwrap_or(Area::square(tile.cells[tile.cells.len() / 2]))
}

pub(super) fn write_definitions(out: &mut impl Write) -> io::Result<()> {
    let marker = r#"id="head" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="4" markerHeight="4" orient="auto""#;
    writeln!(out, r#"<marker {marker} overflow="visible"><path d="M1.5 0l6 3-6 3z" fill="{}"/></marker>"#, Colour::INK)
}

pub(super) fn write(tile: &Tile, style: Style, out: &mut impl Write) -> io::Result<()> {
    let squares = || tile.cells.iter().map(|&cell| Area::square(cell));
    let shape = |inset| areas(tile).iter().map(|area| area.outline(inset)).collect::<String>();
    match tile.paint {
        Paint::Block(fill) => {
            let shape = shape(INSET);
            write!(out, r#"<path d="{shape}" stroke="{}" stroke-width="9"/>"#, fill.mix(Colour::INK, 45))?;
            write!(out, r#"<path d="{shape}" fill="{fill}" stroke="{fill}" stroke-width="6"/>"#)?;
            if style == Style::Tray {
                return write_label(&tile.label, core(tile), fill.ink(), out);
            }
            // Studs let one count the cells of a block that has no label.
            let studs: String = squares().map(|square| square.outline(2 * INSET)).collect();
            write!(out, r#"<path d="{studs}" fill="{}"/>"#, fill.mix(Colour::WHITE, 18))
        }
        // The stroke joins a wall to the frame.
        Paint::Wall => {
            write!(out, r#"<path d="{}" fill="{1}" stroke="{1}" stroke-width="4"/>"#, shape(0), Colour::WOOD)
        }
        Paint::Tint(colour) => {
            let shape: String = squares().map(|square| square.outline(1)).collect();
            write!(out, r#"<path d="{shape}" fill="{}"/>"#, colour.pale())?;
            squares().try_for_each(|square| write_figure(&tile.label, square, out))
        }
        Paint::Figure => squares().try_for_each(|square| write_figure(&tile.label, square, out)),
        Paint::Badge => squares().try_for_each(|square| {
            let (x, y) = square.centre();
            write!(out, r##"<circle cx="{x}" cy="{y}" r="14" fill="#fff" stroke="{}"/>"##, Colour::RED)?;
            write_label(&tile.label, square, Colour::RED, out)
        }),
        Paint::Frame => {
            let frame = format!(
                r#"<path d="{}" fill="none" stroke-width="2.5""#,
                Area::of(tile).map_or_else(|| edges(tile), |area| area.outline(2))
            );
            write!(out, r##"{frame} stroke="#fff"/>{frame} stroke="{}" stroke-dasharray="5 4"/>"##, Colour::INK)
        }
    }
}

fn write_figure(label: &str, square: Area, out: &mut impl Write) -> io::Result<()> {
    let Some(id) = figures::id(label) else { return write_label(label, square, Colour::INK, out) };
    write!(out, r##"<use href="#{id}" x="{}" y="{}"/>"##, square.corner.column * SQUARE, square.corner.row * SQUARE)
}

/// A long label is written smaller, and cut where it would be too small to read.
fn write_label(label: &str, area: Area, ink: Colour, out: &mut impl Write) -> io::Result<()> {
    let room = area.columns * SQUARE - INSET;
    let label = shorten(label, room as usize / 4);
    // A bold character is about 0.7 times as wide as the font's size.
    let size = (7 * room / 5 / label.width().max(1) as u32).min(if area.rows * area.columns < 4 { 17 } else { 26 });
    let (x, y) = area.centre();
    let style = format!(r#"font-size="{size}" font-weight="bold" fill="{ink}""#);
    write!(out, r#"<text x="{x}" y="{}" {style}>{}</text>"#, y + (size + 1) / 3, escape(&label))
}

/// The arrow of a tile's path, or nothing. It joins the tile's edge to the furthest squares that the tile covers.
pub(super) fn arrow(tile: &Tile) -> String {
    let mut outwards = tile.path.clone();
    if tile.has_arrived() {
        outwards.reverse();
    }
    let (Some(&[first, second]), Some(&[last_but_one, last])) = (outwards.first_chunk(), outwards.last_chunk()) else {
        return String::new();
    };
    let core = core(tile);
    let (x, y) = core.centre();
    // The tile's centre when its first cell is on a square, moved in a direction to so far within the tile's edge.
    let point = |square, (down, right): (i32, i32), within: u32| {
        let (rows, columns) = offset(first, square);
        let [half_width, half_height] =
            [core.columns, core.rows].map(|side| (side * SQUARE / 2 - within).cast_signed());
        let x = x.cast_signed() + columns * SQUARE.cast_signed() + right * half_width;
        let y = y.cast_signed() + rows * SQUARE.cast_signed() + down * half_height;
        format!("{x} {y}")
    };
    let mut points = vec![point(first, offset(first, second), 4)];
    let turns = outwards.array_windows().filter(|&&[from, at, to]| offset(from, at) != offset(at, to));
    points.extend(turns.map(|&[_, at, _]| point(at, (0, 0), 0)));
    points.push(point(last, offset(last_but_one, last), 16));
    if tile.has_arrived() {
        points.reverse();
    }
    let style = format!(r#"fill="none" stroke="{}" stroke-width="3" marker-end="url(#head)""#, Colour::INK);
    format!(r#"<path d="M{}" {style}/>"#, points.join(" "))
}
