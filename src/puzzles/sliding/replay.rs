//! Turns the keys of a solution into moves of the user's own blocks.

use super::{
    Metric,
    classes::{Cell, Classes},
    moves::Moves,
};
use crate::{
    Square,
    work::{Memory, NoRoom, pause},
};

/// One move of a solution.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    /// The index of the block among those of the [`Setup`](super::Setup).
    pub block: usize,
    /// Each square that the block's first cell is on, from where it starts to where it ends.
    pub path: Vec<Square>,
}

/// `way` begins with the key of the start.
pub(super) async fn replay(
    classes: &Classes,
    metric: Metric,
    moves: &mut dyn Moves,
    way: &[Vec<u64>],
    mut memory: Memory,
) -> Result<Vec<Move>, NoRoom> {
    // Unlike a position, this keeps each block in its own slot.
    let mut cells = classes.start.clone();
    let mut solution = Vec::new();
    let mut candidates = Vec::new();
    for key in &way[1..] {
        // A key may stand for a position and its mirror image.
        candidates.clear();
        moves.load(key);
        moves.positions(false, &mut candidates);
        moves.positions(true, &mut candidates);
        let next = candidates.chunks_exact(cells.len()).find_map(|next| move_to(classes, metric, &cells, next));
        let (slot, block, path) = next.expect("each key is one move from the one before");
        cells[slot] = path[path.len() - 1];
        // Besides the move there are its key, its copy in an answer, and that copy encoded.
        memory.add(512 + 3 * path.len() * size_of::<Square>()).await?;
        solution.push(Move { block, path: path.into_iter().map(|cell| classes.square(cell)).collect() });
        pause().await;
    }
    Ok(solution)
}

/// The slot, the block and the path of the move from one position to another, if one move does it.
fn move_to(classes: &Classes, metric: Metric, cells: &[Cell], next: &[Cell]) -> Option<(usize, usize, Vec<Cell>)> {
    let mut is_free = classes.is_open.clone();
    let mut moved = Vec::new();
    let mut slot = 0;
    for ((class, before), (_, after)) in classes.split(cells).zip(classes.split(next)) {
        for (&from, &block) in before.iter().zip(&class.blocks) {
            if after.contains(&from) {
                let covered = class.shape.iter().filter_map(|&by| classes.offset(from, by));
                covered.for_each(|cell| is_free[usize::from(cell)] = false);
            } else {
                moved.push((slot, block, class, from, *after.iter().find(|cell| !before.contains(cell))?));
            }
            slot += 1;
        }
    }
    let [(slot, block, class, from, to)] = moved[..] else { return None };

    let fits = |place| class.places.binary_search(&place).is_ok() && classes.fits(&class.shape, place, &is_free);
    let before = classes.flood(class, &[from], fits);
    let mut path = vec![to];
    while let Some(&last) = path.last().filter(|&&last| last != from) {
        path.push(before[usize::from(last)]?);
    }
    path.reverse();
    // A path is a shortest one, so it is straight if any is.
    let is_straight = path.array_windows().all(|[a, b, c]| a + c == 2 * b);
    let is_one_move = match metric {
        Metric::Moves => true,
        Metric::Slides => is_straight,
        Metric::Steps => path.len() == 2,
    };
    is_one_move.then_some((slot, block, path))
}
