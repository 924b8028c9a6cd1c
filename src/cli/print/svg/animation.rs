//! Plays a picture's moves in a loop, with SVG's own animation elements. These also run in an `<img>`.
//!
//! A viewer that ignores them shows the start, with the arrow and the caption of the first move.

use std::{
    io::{self, Write},
    ops::Range,
};

use super::{Picture, SQUARE, escape, tile};
use crate::cli::print::{picture::Move, tile::offset};

/// A tick is the time that a block takes from one square to the next. Before it sets off, its arrow shows for one more.
const TICK_SECONDS: f64 = 0.25;
/// The ticks for which the start and the end stand still.
const REST: usize = 8;

/// Each move with its ticks.
fn schedule(picture: &Picture) -> impl Iterator<Item = (&Move, Range<usize>)> {
    picture.moves.iter().scan(REST, |now, step| {
        let start = *now;
        *now += step.tile.path.len();
        Some((step, start..*now))
    })
}

fn total_ticks(picture: &Picture) -> usize {
    schedule(picture).last().map_or(0, |(_, ticks)| ticks.end) + REST
}

/// The attributes of an animation that takes each value at its tick.
fn timing(keys: &[(usize, impl AsRef<str>)], total: usize) -> String {
    let values: Vec<_> = keys.iter().map(|(_, value)| value.as_ref()).collect();
    let fraction = |tick: usize| (1e5 * tick as f64 / total as f64).round() / 1e5;
    let times: Vec<_> = keys.iter().map(|&(tick, _)| fraction(tick).to_string()).collect();
    let seconds = total as f64 * TICK_SECONDS;
    format!(r#"values="{}" keyTimes="{}" dur="{seconds}s" repeatCount="indefinite""#, values.join(";"), times.join(";"))
}

/// Makes the enclosing element follow all moves of the tile with this index.
pub(super) fn write_motion(picture: &Picture, index: usize, out: &mut impl Write) -> io::Result<()> {
    let mut keys = Vec::new();
    for (step, ticks) in schedule(picture).filter(|(step, _)| step.index == index) {
        keys.extend((ticks.start + 1..).zip(&step.tile.path).map(|(tick, &square)| {
            let (down, right) = offset(picture.tiles[index].cells[0], square);
            (tick, format!("{} {}", right * SQUARE.cast_signed(), down * SQUARE.cast_signed()))
        }));
    }
    let Some((_, end)) = keys.last().cloned() else { return Ok(()) };
    let total = total_ticks(picture);
    keys.insert(0, (0, "0 0".into()));
    keys.push((total, end));
    write!(out, r#"<animateTransform attributeName="transform" type="translate" {}/>"#, timing(&keys, total))
}

/// Shows each move's arrow while the move lasts, and its caption, which ends at the given point.
pub(super) fn write_moves(picture: &Picture, (x, y): (u32, i32), out: &mut impl Write) -> io::Result<()> {
    let total = total_ticks(picture);
    for (step, ticks) in schedule(picture) {
        let at_start = if ticks.start == REST { "visible" } else { "hidden" };
        let timing = timing(&[(0, at_start), (ticks.start, "visible"), (ticks.end, "hidden")], total);
        write!(
            out,
            r#"<g visibility="{at_start}"><animate attributeName="visibility" calcMode="discrete" {timing}/>"#
        )?;
        write!(out, r#"<text x="{x}" y="{y}" text-anchor="end">{}</text>"#, escape(&step.caption))?;
        writeln!(out, "{}</g>", tile::arrow(&step.tile))?;
    }
    Ok(())
}
