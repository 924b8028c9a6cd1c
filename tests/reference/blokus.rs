//! Blokus by the rules of play: pieces are laid one at a time, and each is checked as it is laid.

use std::sync::LazyLock;

use super::{DIAGONAL, STRAIGHT, Square, add, on_board, squares};

pub const OWN: u8 = b'X';
pub const OTHER: u8 = b'O';
pub const FREE: u8 = b'.';

const DRAWINGS: [(&str, &str); 21] = [
    ("1", "X"),
    ("2", "XX"),
    ("I3", "XXX"),
    ("V3", "XX/X"),
    ("I4", "XXXX"),
    ("L4", "XXX/X"),
    ("O", "XX/XX"),
    ("T4", "XXX/.X"),
    ("Z4", "XX/.XX"),
    ("F", ".XX/XX/.X"),
    ("I5", "XXXXX"),
    ("L5", "XXXX/X"),
    ("N", "XXX/..XX"),
    ("P", "XXX/XX"),
    ("T5", "XXX/.X/.X"),
    ("U", "XXX/X.X"),
    ("V5", "XXX/X/X"),
    ("W", "XX/.XX/..X"),
    ("X", ".X/XXX/.X"),
    ("Y", "XXXX/.X"),
    ("Z5", "XX/.X/.XX"),
];

/// A piece and its cells, row by row.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Placement {
    pub piece: &'static str,
    pub cells: Vec<Square>,
}

/// Every piece turned and flipped every way, with its first cell on (0, 0).
pub static ORIENTATIONS: LazyLock<Vec<Placement>> = LazyLock::new(|| {
    let mut all = Vec::new();
    for (piece, drawing) in DRAWINGS {
        let rows: Vec<_> = drawing.split('/').map(str::as_bytes).collect();
        let drawn = |&(row, column): &Square| rows[row as usize].get(column as usize) == Some(&OWN);
        let mut cells: Vec<_> = squares(rows.len() as i32, 5).filter(drawn).collect();
        let mut shapes = Vec::new();
        // Swapping rows with columns, and flipping the rows, by turns, goes through all eight.
        for turn in 0..8 {
            cells = cells.iter().map(|&(r, c)| if turn % 2 == 0 { (c, r) } else { (-r, c) }).collect();
            cells.sort();
            shapes.push(cells.iter().map(|&cell| add(cell, (-cells[0].0, -cells[0].1))).collect::<Vec<_>>());
        }
        shapes.sort();
        shapes.dedup();
        all.extend(shapes.into_iter().map(|cells| Placement { piece, cells }));
    }
    all
});

/// Which cells are held, and by whom.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub grid: Vec<Vec<u8>>,
    pub starts: Vec<Square>,
}

impl Board {
    /// An empty board that starts on the corners.
    pub fn empty(side: i32) -> Self {
        let starts = vec![(0, 0), (0, side - 1), (side - 1, 0), (side - 1, side - 1)];
        Self { grid: vec![vec![FREE; side as usize]; side as usize], starts }
    }

    pub fn side(&self) -> i32 {
        self.grid.len() as i32
    }

    pub fn rows(&self) -> Vec<String> {
        self.grid.iter().map(|row| String::from_utf8(row.clone()).unwrap()).collect()
    }

    pub fn holds(&self, cell: Square, what: u8) -> bool {
        on_board(cell, self.side(), self.side()) && self.grid[cell.0 as usize][cell.1 as usize] == what
    }

    pub fn set(&mut self, cell: Square, what: u8) {
        self.grid[cell.0 as usize][cell.1 as usize] = what;
    }

    /// The player's cells, row by row.
    pub fn own_cells(&self) -> Vec<Square> {
        squares(self.side(), self.side()).filter(|&cell| self.holds(cell, OWN)).collect()
    }

    /// The board before the player's first piece.
    pub fn cleared(&self) -> Self {
        let mut board = self.clone();
        self.own_cells().into_iter().for_each(|cell| board.set(cell, FREE));
        board
    }

    /// Whether a game can end in this board.
    ///
    /// A piece that would lie along a cell still to be covered is passed over, since nothing could
    /// cover that cell afterwards. No other choice rules out a later one, so none is taken back.
    pub fn is_valid(&self) -> bool {
        let mut game = Game::new(self.cleared());
        let mut uncovered = self.own_cells();
        while !uncovered.is_empty() {
            let fits = |cells: &[Square]| {
                cells.iter().all(|&cell| self.holds(cell, OWN))
                    && neighbors(cells, STRAIGHT).all(|cell| cells.contains(&cell) || !self.holds(cell, OWN))
            };
            let Some(next) = placements_from(&uncovered).find(|next| fits(&next.cells) && game.allows(next)) else {
                return false;
            };
            uncovered.retain(|cell| !next.cells.contains(cell));
            game.lay(next);
        }
        true
    }
}

/// A board and the pieces laid on it so far.
#[derive(Clone, Debug)]
pub struct Game {
    pub board: Board,
    pub laid: Vec<Placement>,
}

impl Game {
    /// The board may hold other players' cells, but none of the player's own.
    pub fn new(board: Board) -> Self {
        Self { board, laid: Vec::new() }
    }

    /// Lays up to this many pieces, each chosen evenly from the legal placements.
    pub fn random(rng: &mut fastrand::Rng, board: Board, pieces: usize) -> Self {
        let mut game = Self::new(board);
        for _ in 0..pieces {
            let Some(placement) = rng.choice(game.placements()) else { break };
            game.lay(placement);
        }
        game
    }

    /// The rules.
    pub fn allows(&self, Placement { piece, cells }: &Placement) -> bool {
        let touches = |steps| neighbors(cells, steps).any(|cell| self.board.holds(cell, OWN));
        self.laid.iter().all(|earlier| earlier.piece != *piece)
            && cells.iter().all(|&cell| self.board.holds(cell, FREE))
            && if self.laid.is_empty() {
                cells.iter().any(|cell| self.board.starts.contains(cell))
            } else {
                touches(DIAGONAL) && !touches(STRAIGHT)
            }
    }

    pub fn lay(&mut self, placement: Placement) {
        placement.cells.iter().for_each(|&cell| self.board.set(cell, OWN));
        self.laid.push(placement);
    }

    /// The legal next placements, by piece and then by cells.
    pub fn placements(&self) -> Vec<Placement> {
        let cells: Vec<_> = squares(self.board.side(), self.board.side()).collect();
        let mut legal: Vec<_> = placements_from(&cells).filter(|placement| self.allows(placement)).collect();
        legal.sort_by_key(|placement| DRAWINGS.iter().position(|&(piece, _)| piece == placement.piece));
        legal
    }
}

/// Every orientation of every piece, with its first cell on each of these in turn.
pub fn placements_from(first_cells: &[Square]) -> impl Iterator<Item = Placement> {
    first_cells.iter().flat_map(|&first| {
        ORIENTATIONS.iter().map(move |Placement { piece, cells }| Placement {
            piece,
            cells: cells.iter().map(|&cell| add(cell, first)).collect(),
        })
    })
}

fn neighbors(cells: &[Square], steps: [Square; 4]) -> impl Iterator<Item = Square> {
    cells.iter().flat_map(move |&cell| steps.map(|step| add(cell, step)))
}
