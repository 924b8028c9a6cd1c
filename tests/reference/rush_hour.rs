//! Rush Hour on the text of a board: a byte for each cell, with `o` for empty, `x` for a wall and `A` for the red car.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};

use fastrand::Rng;

pub type Board = Vec<u8>;

fn side(board: &[u8]) -> usize {
    board.len().isqrt()
}

pub fn cells(board: &[u8], label: u8) -> Vec<usize> {
    (0..board.len()).filter(|&cell| board[cell] == label).collect()
}

fn labels(board: &[u8]) -> BTreeSet<u8> {
    board.iter().copied().filter(|label| !b"ox".contains(label)).collect()
}

fn is_horizontal(board: &[u8], label: u8) -> bool {
    let cells = cells(board, label);
    cells[1] == cells[0] + 1
}

/// The board after a car has gone one cell right or down, or for -1 left or up, if it can.
pub fn step(board: &[u8], label: u8, direction: isize) -> Option<Board> {
    let side = side(board);
    let (down, right) = if is_horizontal(board, label) { (0, direction) } else { (direction, 0) };
    let mut next: Board = board.iter().map(|&cell| if cell == label { b'o' } else { cell }).collect();
    for cell in cells(board, label) {
        let row = (cell / side).checked_add_signed(down).filter(|&row| row < side)?;
        let column = (cell % side).checked_add_signed(right).filter(|&column| column < side)?;
        if std::mem::replace(&mut next[row * side + column], label) != b'o' {
            return None;
        }
    }
    Some(next)
}

fn neighbours(board: &[u8]) -> Vec<Board> {
    let mut all = Vec::new();
    for label in labels(board) {
        for direction in [-1, 1] {
            all.extend(std::iter::successors(step(board, label, direction), |board| step(board, label, direction)));
        }
    }
    all
}

pub fn is_solved(board: &[u8]) -> bool {
    cells(board, b'A').iter().any(|cell| cell % side(board) == side(board) - 1)
}

/// The fewest moves from any of these boards to each board that they reach.
fn distances(starts: Vec<Board>) -> HashMap<Board, u32> {
    let mut distances: HashMap<_, _> = starts.iter().map(|start| (start.clone(), 0)).collect();
    let mut queue = VecDeque::from(starts);
    while let Some(board) = queue.pop_front() {
        let distance = distances[&board] + 1;
        for next in neighbours(&board) {
            distances.entry(next).or_insert_with_key(|next| {
                queue.push_back(next.clone());
                distance
            });
        }
    }
    distances
}

/// The length of a shortest solution, and the size of the cluster.
pub fn solve(board: &[u8]) -> (Option<u32>, usize) {
    let distances = distances(vec![board.into()]);
    (distances.iter().filter(|(board, _)| is_solved(board)).map(|(_, &moves)| moves).min(), distances.len())
}

/// The length of a shortest solution of each board in a cluster. It is empty if they have none.
pub fn moves_to_solve(board: &[u8]) -> HashMap<Board, u32> {
    distances(distances(vec![board.into()]).into_keys().filter(|board| is_solved(board)).collect())
}

pub fn hardest(cluster: &HashMap<Board, u32>) -> Option<&Board> {
    let most = cluster.values().max()?;
    cluster.keys().filter(|&board| cluster[board] == *most).min_by_key(|board| horizontal_and_vertical(board))
}

/// The board with one more car, if it fits.
fn with_car(board: &[u8], label: u8, first: usize, length: usize, is_horizontal: bool) -> Option<Board> {
    let side = side(board);
    let (along, stride) = if is_horizontal { (first % side, 1) } else { (first / side, side) };
    let cells = (0..length).map(|at| first + at * stride);
    let mut next = board.to_vec();
    (along + length <= side && cells.clone().all(|cell| board[cell] == b'o')).then(|| {
        cells.for_each(|cell| next[cell] = label);
        next
    })
}

/// Any board that can be given to solve: the red car is on any row, and cars have any length.
pub fn random_board(rng: &mut Rng, side: usize, least_filled: usize) -> Board {
    let mut board = vec![b'o'; side * side];
    let red_length = if rng.u32(..8) == 0 { 3 } else { 2 };
    let red = rng.usize(..side) * side + rng.usize(..=side - red_length).min(rng.usize(..side));
    board[red..red + red_length].fill(b'A');
    let filled = rng.usize(least_filled..=side * side - 2);
    let mut label = b'B';
    for _ in 0..300 {
        if side * side - cells(&board, b'o').len() >= filled {
            break;
        }
        let length = [1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3, 4][rng.usize(..20)];
        let first = rng.usize(..side * side);
        let is_horizontal = rng.bool();
        // Too many of these would leave few boards that can be solved.
        let shuts_exit = first / side == red / side && (is_horizontal || length == 1);
        if shuts_exit && rng.u32(..8) > 0 {
            continue;
        }
        if let Some(next) = with_car(&board, if length == 1 { b'x' } else { label }, first, length, is_horizontal) {
            board = next;
            label += u8::from(length > 1);
        }
    }
    board
}

/// Gives `take` every way to put cars and up to `walls` walls on the empty cells from `first` on.
fn fill(board: &[u8], first: usize, walls: usize, take: &mut impl FnMut(&[u8])) {
    if first == board.len() {
        return take(board);
    }
    fill(board, first + 1, walls, take);
    if let Some(next) = with_car(board, b'x', first, 1, true).filter(|_| walls > 0) {
        fill(&next, first + 1, walls - 1, take);
    }
    let label = labels(board).last().unwrap() + 1;
    for (length, is_horizontal) in [(2, true), (3, true), (2, false), (3, false)] {
        if let Some(next) = with_car(board, label, first, length, is_horizontal) {
            fill(&next, first + 1, walls, take);
        }
    }
}

/// The cells of the horizontal cars and the walls, and those of the vertical cars, as bits.
fn horizontal_and_vertical(board: &[u8]) -> (u64, u64) {
    let bits = |test: &dyn Fn(u8) -> bool| (0..board.len()).map(|cell| u64::from(test(board[cell])) << cell).sum();
    let is_vertical = |label| !b"ox".contains(&label) && !is_horizontal(board, label);
    (bits(&|label| label != b'o' && !is_vertical(label)), bits(&is_vertical))
}

fn is_allowed(board: &[u8]) -> bool {
    let side = side(board);
    let (horizontal, vertical) = horizontal_and_vertical(board);
    let red = cells(board, b'A')[0];
    let spoils_red_row =
        |cell: usize| horizontal >> cell & 1 == 1 && board[cell] != b'A' && (board[cell] != b'x' || cell > red);
    let is_filled = |line| {
        (0..side).all(|at| horizontal >> (line * side + at) & 1 == 1)
            || (0..side).all(|at| vertical >> (at * side + line) & 1 == 1)
    };
    !(2 * side..3 * side).any(spoils_red_row) && !(0..side).any(is_filled)
}

fn in_reading_order(board: &[u8]) -> Board {
    let mut cars = Vec::from_iter(labels(board).into_iter().filter(|&label| label != b'A'));
    cars.sort_by_key(|&label| cells(board, label));
    board.iter().map(|cell| cars.iter().position(|car| car == cell).map_or(*cell, |at| b'B' + at as u8)).collect()
}

/// The lines of the catalogue, sorted, by the letter of its definition.
pub fn catalogue(side: usize, walls: usize) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut lines = Vec::new();
    // Each cluster that can be solved has a position in which the red car is out.
    let solved = with_car(&vec![b'o'; side * side], b'A', 3 * side - 2, 2, true).unwrap();
    fill(&solved, 0, walls, &mut |board| {
        if !is_allowed(board) || seen.contains(board) {
            return;
        }
        let cluster = moves_to_solve(board);
        seen.extend(cluster.keys().filter(|board| is_solved(board)).map(|board| in_reading_order(board)));
        let hardest = hardest(&cluster).unwrap();
        let moves = cluster[hardest];
        let cars = labels(hardest).into_iter().filter(|&label| label != b'A').map(|label| cells(hardest, label));
        let mut pieces = cars.chain(cells(hardest, b'x').into_iter().map(|wall| vec![wall]));
        let shortens = |piece: Vec<usize>| {
            let mut without = hardest.clone();
            piece.into_iter().for_each(|cell| without[cell] = b'o');
            solve(&without).0.unwrap() < moves
        };
        if pieces.all(shortens) {
            let text = String::from_utf8(in_reading_order(hardest)).unwrap();
            lines.push(format!("{moves:02} {text} {}", cluster.len()));
        }
    });
    lines.sort();
    lines
}
