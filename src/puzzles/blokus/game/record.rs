//! Game records in Pentobi's `.blksgf` format, where a1 is at the bottom left.

use super::{
    Action, Game, MAX_ACTIONS, MAX_MOVE_CELLS, Move, Position, Variant,
    sgf::{Value, main_line},
};
use crate::{
    Square,
    input::{ReadError, without_fence},
    puzzles::grid::excerpt,
};

/// The first of each variant is the one that we write.
const GAMES: [(&str, Variant); 4] = [
    ("Blokus", Variant::CLASSIC),
    ("Blokus Two-Player", Variant::CLASSIC),
    ("Blokus Three-Player", Variant::CLASSIC),
    ("Blokus Duo", Variant::DUO),
];
const COLOURS: [&str; 10] = ["B", "W", "1", "2", "3", "4", "BLUE", "YELLOW", "RED", "GREEN"];

impl Variant {
    /// Cells as records have them, like `f9,e10`.
    pub fn cell_names(&self, cells: &[Square]) -> String {
        let mut text = Vec::new();
        self.write_cells(&mut cells.iter().copied().take(MAX_MOVE_CELLS).collect::<Vec<_>>(), &mut text);
        String::from_utf8(text).expect("the names are ASCII")
    }

    /// Records list cells from the bottom row up.
    fn write_cells(&self, cells: &mut [Square], text: &mut Vec<u8>) {
        cells.sort_unstable_by_key(|cell| (!cell.row.cast_signed(), cell.column));
        for (index, cell) in cells.iter().enumerate() {
            if index > 0 {
                text.push(b',');
            }
            let number = self.side().wrapping_sub(cell.row);
            if cell.column >= 27 * 26 || !(1..1000).contains(&number) {
                text.extend(cell.to_string().bytes());
                continue;
            }
            text.extend((cell.column >= 26).then(|| b'a' + (cell.column / 26 - 1) as u8));
            text.push(b'a' + (cell.column % 26) as u8);
            text.extend(
                [100, 10, 1].into_iter().filter(|&unit| number >= unit).map(|unit| b'0' + (number / unit % 10) as u8),
            );
        }
    }

    /// A cell above the board has a row that has wrapped around.
    fn read_cell(&self, name: &str) -> Option<Square> {
        let (letters, digits) = name.split_at(name.find(|c: char| !c.is_ascii_alphabetic())?);
        let number = digits.parse::<u32>().ok().filter(|&number| number < 1000 && matches!(letters.len(), 1 | 2))?;
        let column =
            letters.bytes().fold(0, |column, letter| 26 * column + u32::from(letter.to_ascii_lowercase() - b'a' + 1));
        Some(Square::new(self.side().wrapping_sub(number), column - 1))
    }

    fn read_cells(&self, text: &str) -> Result<Vec<Square>, String> {
        let read = |name: &str| {
            self.read_cell(name.trim()).ok_or_else(|| format!("'{}' is no cell: write them like f9,e10", excerpt(name)))
        };
        text.split(',').take(MAX_MOVE_CELLS).map(read).collect()
    }

    fn read_colour(&self, name: &str) -> Result<usize, String> {
        let old_names = if self.colours() == 4 { &COLOURS[6..] } else { &[] };
        let colour = (0..self.colours()).find(|&colour| self.colour_name(colour) == name);
        colour.or_else(|| old_names.iter().position(|&old| old == name)).ok_or_else(|| {
            let names: Vec<_> = (0..self.colours()).map(|colour| self.colour_name(colour)).collect();
            format!("this game has no colour '{}', only {}", excerpt(name), names.join(", "))
        })
    }
}

impl Game {
    /// Reads the main line of a record of Classic or Duo.
    pub fn read(text: &str) -> Result<Self, ReadError> {
        let text = without_fence(text.strip_prefix('\u{FEFF}').unwrap_or(text));
        // Properties have no order, so the variant is needed first.
        let mut variant = None;
        main_line(text, |value| {
            if value.node == 0 && value.name.eq_ignore_ascii_case("GM") {
                variant = Some(named_variant(value.text)?);
            }
            Ok(())
        })?;
        let variant =
            variant.ok_or_else(|| ReadError::new("the first node has no GM, such as GM[Blokus] or GM[Blokus Duo]"))?;

        let mut actions = Vec::new();
        main_line(text, |value| read_value(&variant, value, &mut actions))?;
        // Within a node, pieces are removed first, and a move is made last.
        actions.sort_by_key(|(node, action)| {
            (*node, !matches!(action, Action::Remove(_)), matches!(action, Action::Play(..)))
        });
        Ok(Self { start: Position::new(variant), actions: actions.into_iter().map(|(_, action)| action).collect() })
    }
}

fn named_variant(name: &str) -> Result<Variant, String> {
    let words = name.split_whitespace().collect::<Vec<_>>().join(" ");
    GAMES.iter().find(|(known, _)| known.eq_ignore_ascii_case(&words)).map(|&(_, variant)| variant).ok_or_else(|| {
        let name: String = name.chars().take(40).flat_map(char::escape_debug).collect();
        format!(
            "GM[{name}] is a game that we do not play: it must be one of {}",
            GAMES.map(|(name, _)| name).join(", ")
        )
    })
}

/// Appends what a value does, with its node. Most properties, such as comments, do nothing.
fn read_value(variant: &Variant, value: Value, actions: &mut Vec<(usize, Action)>) -> Result<(), String> {
    let Value { node, name, is_further, text } = value;
    let name = name.to_ascii_uppercase();
    let action = match (&*name, name.strip_prefix('A')) {
        ("PL", _) => Action::Turn(variant.read_colour(&text.trim().to_ascii_uppercase())?),
        ("AE", _) => Action::Remove(variant.read_cells(text)?),
        (_, Some(colour)) if COLOURS.contains(&colour) => {
            Action::SetUp(variant.read_colour(colour)?, variant.read_cells(text)?)
        }
        _ if !COLOURS.contains(&&*name) => return Ok(()),
        _ if text.trim().is_empty() => return Err("a pass is not written: remove this move".into()),
        _ => match actions.last_mut() {
            // Early versions of Pentobi wrote a value for each cell.
            Some((_, Action::Play(_, cells))) if is_further => {
                cells.extend(variant.read_cells(text)?);
                cells.truncate(MAX_MOVE_CELLS);
                return Ok(());
            }
            _ => Action::Play(Some(variant.read_colour(&name)?), variant.read_cells(text)?),
        },
    };
    actions.push((node, action));
    if actions.len() > MAX_ACTIONS {
        Err(format!("the main line has more than {MAX_ACTIONS} moves and pieces"))
    } else {
        Ok(())
    }
}

impl Position {
    /// The record of a game that has this position as its set-up, and then these moves, each with its colour. Only
    /// Classic and Duo have records.
    pub fn record(&self, moves: impl IntoIterator<Item = (usize, Move)>) -> Option<String> {
        let variant = self.variant();
        let (game, _) = GAMES.iter().find(|(_, known)| known == variant)?;
        let mut text = Vec::with_capacity(512 * variant.colours());
        let write_piece = |piece: Move, text: &mut Vec<u8>| {
            let mut cells = [Square::new(0, 0); 5];
            let len = cells.iter_mut().zip(piece.placement().cells()).map(|(slot, cell)| *slot = cell).count();
            text.push(b'[');
            variant.write_cells(&mut cells[..len], text);
            text.push(b']');
        };
        text.extend(["(;GM[", game, "]"].concat().bytes());
        let mut is_set_up = self.turn != 0;
        for (index, colour) in self.colours.iter().enumerate().filter(|(_, colour)| colour.cell_count > 0) {
            text.extend(["A", variant.colour_name(index)].concat().bytes());
            colour.laid.iter().flatten().for_each(|&piece| write_piece(piece, &mut text));
            is_set_up = true;
        }
        if is_set_up {
            text.extend(["PL[", variant.colour_name(self.to_play().unwrap_or(self.turn)), "]"].concat().bytes());
        }
        for (colour, next) in moves {
            text.push(b';');
            text.extend(variant.colour_name(colour).bytes());
            write_piece(next, &mut text);
        }
        text.push(b')');
        String::from_utf8(text).ok()
    }
}
