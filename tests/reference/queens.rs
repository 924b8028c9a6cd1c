//! N queens by plain backtracking. A solution is the column of the queen in each row.

use super::Square;

/// Every solution that has the placed queens and avoids the forbidden squares, in order.
pub fn solutions(n: i32, placed: &[Square], forbidden: &[Square]) -> Vec<Vec<u8>> {
    let mut found = Vec::new();
    extend(n, placed, forbidden, &mut Vec::new(), &mut found);
    found
}

fn extend(n: i32, placed: &[Square], forbidden: &[Square], queens: &mut Vec<Square>, found: &mut Vec<Vec<u8>>) {
    let row = queens.len() as i32;
    if row == n {
        found.push(queens.iter().map(|&(_, column)| column as u8).collect());
        return;
    }
    for column in 0..n {
        let square = (row, column);
        if !forbidden.contains(&square) && !queens.iter().chain(placed).any(|&queen| attacks(queen, square)) {
            queens.push(square);
            extend(n, placed, forbidden, queens, found);
            queens.pop();
        }
    }
}

/// A queen does not attack its own square.
pub fn attacks(a: Square, b: Square) -> bool {
    a != b && (a.0 == b.0 || a.1 == b.1 || (a.0 - b.0).abs() == (a.1 - b.1).abs())
}

/// The solutions of a free board that are the least of their rotations and reflections, in order.
pub fn unique_solutions(n: i32) -> Vec<Vec<u8>> {
    solutions(n, &[], &[]).into_iter().filter(|solution| is_least_image(solution)).collect()
}

pub fn is_least_image(solution: &[u8]) -> bool {
    let mut image = solution.to_vec();
    (0..4).all(|_| {
        image = quarter_turn(&image);
        let upside_down: Vec<u8> = image.iter().rev().copied().collect();
        solution <= &image[..] && solution <= &upside_down[..]
    })
}

fn quarter_turn(solution: &[u8]) -> Vec<u8> {
    let mut turned = vec![0; solution.len()];
    for (row, &column) in solution.iter().enumerate() {
        turned[column as usize] = (solution.len() - 1 - row) as u8;
    }
    turned
}

/// Whether these columns, one for each row, are a solution. It takes time in proportion to their number.
pub fn is_solution(columns: &[u32]) -> bool {
    let n = columns.len();
    let mut seen = [vec![false; 2 * n], vec![false; 2 * n], vec![false; 2 * n]];
    columns.iter().map(|&column| column as usize).enumerate().all(|(row, column)| {
        let is_new = |(seen, line): (&mut Vec<bool>, usize)| !std::mem::replace(&mut seen[line], true);
        column < n && seen.iter_mut().zip([column, row + column, n + row - column]).all(is_new)
    })
}

/// Whether two queens may not both stand under LinkedIn's rules. `regions` has the label of each cell.
pub fn clashes(regions: &[Vec<u8>], a: Square, b: Square) -> bool {
    let region = |(row, column): Square| regions[row as usize][column as usize];
    let touch = (a.0 - b.0).abs() <= 1 && (a.1 - b.1).abs() <= 1;
    a != b && (a.0 == b.0 || a.1 == b.1 || touch || region(a) == region(b))
}

/// Every solution under LinkedIn's rules, in order.
pub fn region_solutions(regions: &[Vec<u8>], placed: &[Square], forbidden: &[Square]) -> Vec<Vec<u8>> {
    let mut boards: Vec<Vec<Square>> = vec![Vec::new()];
    for row in 0..regions.len() as i32 {
        let squares =
            (0..regions.len() as i32).map(|column| (row, column)).filter(|square| !forbidden.contains(square));
        let mut longer = Vec::new();
        for queens in &boards {
            let fits = |&square: &Square| !queens.iter().chain(placed).any(|&queen| clashes(regions, queen, square));
            longer.extend(squares.clone().filter(fits).map(|square| [&queens[..], &[square]].concat()));
        }
        boards = longer;
    }
    boards.iter().map(|queens| queens.iter().map(|&(_, column)| column as u8).collect()).collect()
}

/// Regions that grow at random from n cells, as a level editor's do. With `queens`, they grow from those.
pub fn random_regions(rng: &mut fastrand::Rng, n: i32, queens: Option<&[u32]>) -> Vec<Vec<u8>> {
    let mut cells = match queens {
        Some(columns) => (0..).zip(columns.iter().map(|&column| column as i32)).collect(),
        None => super::random_squares(rng, n, n, n as usize),
    };
    let mut regions = vec![vec![u8::MAX; n as usize]; n as usize];
    for (&(row, column), region) in cells.iter().zip(0..) {
        regions[row as usize][column as usize] = region;
    }
    while cells.len() < (n * n) as usize {
        let from = cells[rng.usize(..cells.len())];
        let to = super::add(from, super::STRAIGHT[rng.usize(..4)]);
        if super::on_board(to, n, n) && regions[to.0 as usize][to.1 as usize] == u8::MAX {
            regions[to.0 as usize][to.1 as usize] = regions[from.0 as usize][from.1 as usize];
            cells.push(to);
        }
    }
    regions
}
