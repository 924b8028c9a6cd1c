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

/// A game of several colours, each of which sees the others' cells as `OTHER`.
#[derive(Clone, Debug)]
pub struct Match {
    pub colours: Vec<Game>,
    /// The colour after the one that moved last.
    pub turn: usize,
}

impl Match {
    pub fn new(side: i32, starts: &[Square]) -> Self {
        let colour = |&start| Game::new(Board { starts: vec![start], ..Board::empty(side) });
        Self { colours: starts.iter().map(colour).collect(), turn: 0 }
    }

    /// The first colour from this turn on that has a move, with its moves.
    pub fn to_play(&self) -> Option<(usize, Vec<Placement>)> {
        let in_turn = (0..self.colours.len()).map(|later| (self.turn + later) % self.colours.len());
        in_turn.map(|colour| (colour, self.colours[colour].placements())).find(|(_, moves)| !moves.is_empty())
    }

    pub fn lay(&mut self, colour: usize, placement: Placement) {
        for other in &mut self.colours {
            placement.cells.iter().for_each(|&cell| other.board.set(cell, OTHER));
        }
        self.colours[colour].lay(placement);
        self.turn = (colour + 1) % self.colours.len();
    }

    pub fn scores(&self) -> Vec<u32> {
        let score = |Game { laid, .. }: &Game| {
            let bonus = match laid.get(20) {
                Some(last) if last.piece == "1" => 20,
                Some(_) => 15,
                None => 0,
            };
            laid.iter().map(|piece| piece.cells.len() as u32).sum::<u32>() + bonus
        };
        self.colours.iter().map(score).collect()
    }

    pub fn perft(&self, depth: u32) -> u64 {
        if depth == 0 {
            return 1;
        }
        let moves = self.colours[self.turn].placements();
        if moves.is_empty() {
            return Self { turn: (self.turn + 1) % self.colours.len(), ..self.clone() }.perft(depth - 1);
        }
        let after = |next| {
            let mut game = self.clone();
            game.lay(self.turn, next);
            game.perft(depth - 1)
        };
        if depth == 1 { moves.len() as u64 } else { moves.into_iter().map(after).sum() }
    }
}

/// Pentobi's engine played this game of Duo, and scored it 55 to 59.
pub const DUO_GAME: &str = "\
    (;GM[Blokus Duo];B[d10,e10,d11,e11,f11];W[j5,j6,h7,i7,j7];B[h11,i11,g12,h12,h13];W[f3,f4,f5,g5,g6]\
    ;B[c6,c7,c8,c9];W[e6,d7,e7,e8];B[f7,g7,f8,f9];W[k8,l8,l9,m9,m10];B[h4,i4,j4,h5,h6];W[j11,k11,l11,j12,k12]\
    ;B[k5];W[i9,f10,g10,h10,i10];B[n3,l4,m4,n4,n5];W[d1,e1,f1,g1,e2];B[b10,a11,b11,a12,a13];W[h2,i2,j2,h3,j3]\
    ;B[a4,a5,b5,a6];W[k1,l1,l2,l3,m3];B[e3,d4,e4,d5];W[a1,a2,b2,c2];B[k13,i14,j14,k14,l14]\
    ;W[m12,l13,m13,m14,n14];B[f14,g14];W[n1,n2];B[c13,b14,c14];W[m6,m7,n7];B[h8,i8,j8];W[d3])";

/// The positions of nikohass/rust-socha2021's benchmark, each with its published perft of 3.
pub const SET_UPS: [(&str, u64); 4] = [
    (
        "(;GM[Blokus]A1[k13,i14,j14,k14,i15][g11,g12,g13,h13,g14][e7,e8,e9,e10,f10][b4,b5,b6,c6,d6]\
         [a1,b1,b2,c2,c3]A2[c18,b19,c19,a20,b20][f18,f19,g19,h19,i19][j18,k18,l18,k19][d15,d16,e16,d17,e17]\
         [c13,d13,e13,b14,c14]A3[r8,r9,q10,r10,s10][p8,m9,n9,o9,p9][q4,q5,q6,q7][t1,s2,t2,r3,s3]\
         A4[r18,s18,s19,t19,t20][o16,o17,n18,o18][s16,t16,t17][r13,r14,p15,q15,r15]PL[3])",
        96_564_378,
    ),
    (
        "(;GM[Blokus]A1[l15,l16,m16,n16,l17][k13,i14,j14,k14,i15][g11,g12,g13,h13,g14][e7,e8,e9,e10,f10]\
         [g9,h9,i9,j9,k9][b4,b5,b6,c6,d6][a1,b1,b2,c2,c3]A2[c18,b19,c19,a20,b20][f18,f19,g19,h19,i19]\
         [j18,k18,l18,k19][d15,d16,e16,d17,e17][i16,g17,h17,i17][c13,d13,e13,b14,c14][b8,b9,b10,b11,b12]\
         A3[m11,m12,n12,o12,o13][j10,k10,l10,j11,k11][r8,r9,q10,r10,s10][p8,m9,n9,o9,p9][t5,t6,s7,t7,t8]\
         [q4,q5,q6,q7][t1,s2,t2,r3,s3]A4[m19,l20,m20,n20,o20][r18,s18,s19,t19,t20][o16,o17,n18,o18][s16,t16,t17]\
         [n13,m14,n14,o14,m15][r13,r14,p15,q15,r15]PL[4])",
        815_135,
    ),
    (
        "(;GM[Blokus]A1[l15,l16,m16,n16,l17][k13,i14,j14,k14,i15][g11,g12,g13,h13,g14][e7,e8,e9,e10,f10]\
         [g9,h9,i9,j9,k9][b4,b5,b6,c6,d6][e5,f5,f6,g6,h6][a1,b1,b2,c2,c3][d1,e1]A2[c18,b19,c19,a20,b20]\
         [f18,f19,g19,h19,i19][j18,k18,l18,k19][a15,a16,a17,b17,a18][d15,d16,e16,d17,e17][i16,g17,h17,i17]\
         [c13,d13,e13,b14,c14][b8,b9,b10,b11,b12]A3[m11,m12,n12,o12,o13][j10,k10,l10,j11,k11][r8,r9,q10,r10,s10]\
         [p8,m9,n9,o9,p9][k5,k6,l6,l7,l8][t5,t6,s7,t7,t8][q4,q5,q6,q7][t1,s2,t2,r3,s3]A4[m19,l20,m20,n20,o20]\
         [r18,s18,s19,t19,t20][o16,o17,n18,o18][s16,t16,t17][n13,m14,n14,o14,m15][r13,r14,p15,q15,r15]\
         [o11,p11,q11,p12,q12][t10,s11,t11,s12]PL[2])",
        200_870,
    ),
    (
        "(;GM[Blokus]A1[l15,l16,m16,n16,l17][k13,i14,j14,k14,i15][g11,g12,g13,h13,g14][e7,e8,e9,e10,f10]\
         [g9,h9,i9,j9,k9][b4,b5,b6,c6,d6][e5,f5,f6,g6,h6][a1,b1,b2,c2,c3][d1,e1]A2[c18,b19,c19,a20,b20]\
         [f18,f19,g19,h19,i19][j18,k18,l18,k19][a15,a16,a17,b17,a18][d15,d16,e16,d17,e17][i16,g17,h17,i17]\
         [c13,d13,e13,b14,c14][b8,b9,b10,b11,b12][a7]A3[m11,m12,n12,o12,o13][j10,k10,l10,j11,k11]\
         [r8,r9,q10,r10,s10][p8,m9,n9,o9,p9][k5,k6,l6,l7,l8][t5,t6,s7,t7,t8][i7,j7][q4,q5,q6,q7][t1,s2,t2,r3,s3]\
         A4[m19,l20,m20,n20,o20][r18,s18,s19,t19,t20][o16,o17,n18,o18][s16,t16,t17][n13,m14,n14,o14,m15]\
         [r13,r14,p15,q15,r15][o11,p11,q11,p12,q12][t10,s11,t11,s12]PL[4])",
        56_253,
    ),
];
