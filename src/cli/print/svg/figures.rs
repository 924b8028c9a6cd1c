//! Drawings of the symbols that a viewer's fonts may lack. Each fits a square of 40 units.

use std::io::{self, Write};

/// The symbol, an id for it, and its drawing.
const FIGURES: [(&str, &str, &str); 7] = [
    (
        "♛",
        "queen",
        r#"<path d="M12 29 7 15l7 7-.5-11 4.5 9 2-11 2 11 4.5-9-.5 11 7-7-5 14zM10 31h20v3H10z"/><path d="M7 14h.1M13.4 10h.1M20 8h.1M26.5 10h.1M33 14h.1" stroke="currentColor" stroke-width="4" stroke-linecap="round"/>"#,
    ),
    ("♜", "rook", r#"<path d="M13 29l1.5-12-3.5-3V7h4v3h3V7h4v3h3V7h4v7l-3.5 3L27 29zM10 31h20v3H10z"/>"#),
    (
        "♝",
        "bishop",
        r#"<path d="M14 29l2-4c-6-4-3-11 4-16l3.5 3-4 6 1.5 1 4-5c3 4 3 8-1 11l2 4zM10 31h20v3H10z"/><circle cx="20" cy="7.5" r="2.2"/>"#,
    ),
    (
        "♞",
        "knight",
        r#"<path fill-rule="evenodd" d="M13 29c0-5 5-7 6-11l-5 2-2 2-4-3 6-9 1-4 3 3c9 0 12 9 11 20zM15 13a1 1 0 1 0 2 0a1 1 0 1 0-2 0M10 31h21v3H10z"/>"#,
    ),
    (
        "♙",
        "pawn",
        r#"<path d="M14 29c3-3 4-5 4-8h-3v-2h10v2h-3c0 3 1 5 4 8zM12 31h16v3H12z"/><circle cx="20" cy="14.5" r="4.5"/>"#,
    ),
    (
        "✓",
        "tick",
        r##"<path d="M12 21l6 6 10-13" fill="none" stroke="#fff" stroke-width="4" stroke-linecap="round"/>"##,
    ),
    ("·", "dot", r#"<circle cx="20" cy="20" r="2" opacity=".35"/>"#),
];

pub(super) fn write_definitions(out: &mut impl Write) -> io::Result<()> {
    let ink = super::Colour::INK;
    FIGURES.iter().try_for_each(|(_, id, drawing)| writeln!(out, r#"<g id="{id}" color="{ink}">{drawing}</g>"#))
}

/// The id of a label's drawing, if it has one.
pub(super) fn id(label: &str) -> Option<&'static str> {
    FIGURES.iter().find(|(symbol, ..)| *symbol == label).map(|&(_, id, _)| id)
}
