//! Safe squares: draw the pieces on a grid, then walk each one's attacks square by square.

use proptest::prelude::*;

use super::{DIAGONAL, STRAIGHT, Square, add, any_squares, on_board, random_squares};

const JUMPS: [Square; 8] = [(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)];

#[derive(Clone, Debug, Default)]
pub struct Board {
    pub rows: i32,
    pub columns: i32,
    pub queens: Vec<Square>,
    pub knights: Vec<Square>,
    pub pawns: Vec<Square>,
    pub rooks: Vec<Square>,
    pub bishops: Vec<Square>,
}

impl Board {
    /// A board with up to this many pieces, each as likely of one kind as of another.
    pub fn random(rng: &mut fastrand::Rng, rows: i32, columns: i32, pieces: usize) -> Self {
        let mut board = Self { rows, columns, ..Self::default() };
        for square in random_squares(rng, rows, columns, pieces) {
            board.by_kind()[rng.usize(..5)].push(square);
        }
        board
    }

    pub fn by_kind(&mut self) -> [&mut Vec<Square>; 5] {
        [&mut self.pawns, &mut self.knights, &mut self.queens, &mut self.rooks, &mut self.bishops]
    }

    /// `Q`, `K`, `P`, `R` and `B` for the pieces, and `.` for the rest.
    pub fn plain(&self) -> Vec<Vec<u8>> {
        let mut grid = vec![vec![b'.'; self.columns as usize]; self.rows as usize];
        let Self { queens, knights, pawns, rooks, bishops, .. } = self;
        for (letter, pieces) in [(b'Q', queens), (b'K', knights), (b'P', pawns), (b'R', rooks), (b'B', bishops)] {
            for &(row, column) in pieces {
                grid[row as usize][column as usize] = letter;
            }
        }
        grid
    }

    /// The plain grid with `*` on each attacked empty square.
    pub fn marked(&self) -> Vec<Vec<u8>> {
        let mut grid = self.plain();
        for (pieces, steps) in
            [(&self.queens, STRAIGHT), (&self.queens, DIAGONAL), (&self.rooks, STRAIGHT), (&self.bishops, DIAGONAL)]
        {
            for &piece in pieces {
                for step in steps {
                    let mut square = add(piece, step);
                    while self.attack(&mut grid, square) {
                        square = add(square, step);
                    }
                }
            }
        }
        for &knight in &self.knights {
            for jump in JUMPS {
                self.attack(&mut grid, add(knight, jump));
            }
        }
        grid
    }

    pub fn safe_squares(&self) -> u64 {
        self.marked().iter().flatten().filter(|&&square| square == b'.').count() as u64
    }

    /// Marks the square if it is an empty one of the board, and says whether it was.
    fn attack(&self, grid: &mut [Vec<u8>], square: Square) -> bool {
        let row = square.0 as usize;
        let column = square.1 as usize;
        let empty = on_board(square, self.rows, self.columns) && matches!(grid[row][column], b'.' | b'*');
        if empty {
            grid[row][column] = b'*';
        }
        empty
    }
}

pub fn any_board(rows: i32, columns: i32, most_pieces: usize) -> impl Strategy<Value = Board> {
    (any_squares(rows, columns, most_pieces), prop::collection::vec(0..5usize, most_pieces)).prop_map(
        move |(squares, kinds)| {
            let mut board = Board { rows, columns, ..Board::default() };
            for (square, kind) in squares.into_iter().zip(kinds) {
                board.by_kind()[kind].push(square);
            }
            board
        },
    )
}
