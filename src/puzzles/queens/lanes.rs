//! Completes a partial board, a vector of boards at a time.
//!
//! Each row has a queue of boards with the squares that they have yet to try there. Each lane holds a board
//! and tries its lowest square, and takes the queue's next board when it has none left. The new boards that
//! may still be completed join the next row's queue. Lanes are refilled and emptied through masks, so no branch
//! depends on a board. A *pass* works on one queue. It is always the deepest that is well filled, which keeps
//! every queue within a fixed size.

use std::cell::Cell;

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use fearless_simd_macros::simd;

use super::{
    Rows,
    partial::{Partial, UNIT_ROWS},
};
use crate::work::pause;

/// A queue with this many boards is worth a pass.
const PASS: usize = 1024;
/// A queue just short of `PASS` can still receive a vector of up to 16 boards, and a vector of blanks follows.
const CAPACITY: usize = PASS + 2 * 16;
/// With this few rows left, it pays to check that each has an open square. Higher up, checking the next two
/// prunes nearly as much.
const LAST_ROWS: usize = 6;
/// Passes between checks of whether the turn is over.
const PASSES_PER_PAUSE: usize = 256;
/// A word of a path holds this many columns of five bits, the first highest.
pub(super) const ROWS_PER_WORD: usize = 6;

// A board is one 32-bit word in each of these fields. The first four are as in `Partial`.
const UNTRIED: usize = 0;
const COLUMNS: usize = 1;
const FALLING: usize = 2;
const RISING: usize = 3;
/// The fields from here on record the path, in a search that lists.
pub(super) const PATH: usize = 4;
/// The fields of a board whose path is as long as a unit's can be.
pub(super) const MOST_FIELDS: usize = PATH + UNIT_ROWS / ROWS_PER_WORD;
/// The search of a board up to this side is over within `PASSES_PER_PAUSE`, and has at most 352 solutions.
pub(super) const TINY_SIDE: usize = 9;

struct Queue<'a, const FIELDS: usize> {
    fields: &'a mut [[u32; CAPACITY]; FIELDS],
    /// The first board that no lane has taken.
    head: usize,
    len: usize,
}

thread_local! {
    /// The queues' memory, under 1 MiB, from this thread's last search. Clearing new memory would take longer
    /// than a small search does.
    static SPARE: Cell<Vec<u32>> = const { Cell::new(Vec::new()) };
}

/// The most memory that a search holds, on a board of side `n` with this many fields.
pub(super) fn queue_bytes(n: usize, fields: usize) -> usize {
    // A search that pauses takes the thread's spare memory with it, which the largest search may have left.
    let vectors = if n <= TINY_SIDE { (n + 1) * fields } else { (UNIT_ROWS + 1) * MOST_FIELDS };
    vectors * size_of::<[u32; CAPACITY]>() + (n + 1) * size_of::<Queue<PATH>>()
}

/// Calls `found` with the path words of solutions, a number of them at a time, in no order. A board has
/// `FIELDS` words.
pub(super) async fn search<const FIELDS: usize>(
    level: Level,
    start: &Partial,
    allowed: &Rows,
    n: usize,
    mut found: impl FnMut(usize, &[[u32; CAPACITY]]),
) {
    let rows = &allowed[start.row..n];
    // A queue for each row to fill, and one for full boards.
    let words = (rows.len() + 1) * FIELDS * CAPACITY;
    let mut memory = Some(SPARE.take()).filter(|spare| spare.len() >= words).unwrap_or_else(|| vec![0; words]);
    let queues = memory[..words].as_chunks_mut().0.as_chunks_mut::<FIELDS>().0;
    let mut queues: Vec<_> = queues.iter_mut().map(|fields| Queue { fields, head: 0, len: 0 }).collect();

    let untried = if rows.is_empty() { 1 } else { start.open(allowed, start.row) };
    let first = [untried, start.columns, start.falling, start.rising].into_iter().chain(std::iter::repeat(0));
    queues[0].fields.iter_mut().zip(first).for_each(|(field, value)| field[0] = value);
    queues[0].len = 1;
    while !dispatch!(level, simd => advance(simd, &mut queues, rows, &mut found)) {
        pause().await;
    }
    SPARE.set(memory);
}

/// Runs some passes, and says whether the search is over.
#[simd]
fn advance<S: Simd, const FIELDS: usize>(
    simd: S,
    queues: &mut [Queue<FIELDS>],
    rows: &[u32],
    found: &mut impl FnMut(usize, &[[u32; CAPACITY]]),
) -> bool {
    for _ in 0..PASSES_PER_PAUSE {
        let well_filled = queues.iter().rposition(|queue| queue.len >= PASS);
        let Some(depth) = well_filled.or_else(|| queues.iter().position(|queue| queue.len > 0)) else {
            return true;
        };
        match &mut queues[depth..] {
            [queue, next, ..] => pass(simd, queue, next, depth, &rows[depth + 1..]),
            [full] => found(std::mem::take(&mut full.len), &full.fields[PATH..]),
            [] => unreachable!("the depth is that of a queue"),
        }
    }
    false
}

/// Tries the squares of a queue's boards, until it runs low or the next is well filled.
#[inline(always)]
fn pass<S: Simd, const FIELDS: usize>(
    simd: S,
    queue: &mut Queue<FIELDS>,
    next: &mut Queue<FIELDS>,
    depth: usize,
    below: &[u32],
) {
    let lanes = S::u32s::LEN;
    let splat = |value: u32| S::u32s::splat(simd, value);
    // A row past the last is always open.
    let (allowed, past) = below.first().map_or((splat(0), splat(1)), |&allowed| (splat(allowed), splat(0)));
    let is_near_end = below.len() <= LAST_ROWS;
    let ahead = if is_near_end { below } else { &below[..2] };
    let to_fill = if is_near_end { below.iter().fold(0, |all, row| all | row) } else { 0 };
    let path_shift = (5 * (ROWS_PER_WORD - 1 - depth % ROWS_PER_WORD)) as u32;

    // A short queue is worked only when no more boards will come.
    let mut head = queue.head;
    let end = queue.len;
    let mut passed = next.len;
    let is_last = queue.len < PASS;
    splat(0).store_slice(&mut queue.fields[UNTRIED][end..end + lanes]);
    let mut board = [splat(0); FIELDS];
    loop {
        let idle = board[UNTRIED].simd_eq(0);
        let at = head.min(end);
        for (values, field) in board.iter_mut().zip(&*queue.fields) {
            *values = S::u32s::from_slice(simd, &field[at..at + lanes]).expand_merge(idle, *values);
        }
        head += idle.to_bitmask().count_ones() as usize;

        let mut child = board;
        board[UNTRIED] &= child[UNTRIED] - 1;
        let queen = board[UNTRIED] ^ child[UNTRIED];
        child[COLUMNS] |= queen;
        child[FALLING] = (child[FALLING] | queen) << 1;
        child[RISING] = (child[RISING] | queen) >> 1;
        child[UNTRIED] = allowed & !(child[COLUMNS] | child[FALLING] | child[RISING]) | past;
        for (word, path) in child[PATH..].iter_mut().enumerate() {
            let here = if word == depth / ROWS_PER_WORD { u32::MAX } else { 0 };
            *path |= ((queen - 1).count_ones() << path_shift) & here;
        }

        // Each row ahead needs an open square, and near the end so does each column.
        let mut falling = child[FALLING];
        let mut rising = child[RISING];
        let mut least = child[UNTRIED].min(queen);
        let mut filled = child[UNTRIED] | child[COLUMNS];
        for &allowed in ahead.iter().skip(1) {
            falling <<= 1;
            rising >>= 1;
            let open = !(child[COLUMNS] | falling | rising) & allowed;
            least = least.min(open);
            filled |= open;
        }
        passed = push::<S, FIELDS>(next, passed, &child, least.simd_ne(0) & (!filled & to_fill).simd_eq(0));
        if passed >= PASS || head >= end && (!is_last || board[UNTRIED].simd_eq(0).all_true()) {
            break;
        }
    }

    // The lanes' boards go back to the front of the queue.
    next.len = passed;
    if head >= end {
        queue.len = push::<S, FIELDS>(queue, 0, &board, board[UNTRIED].simd_ne(0));
        queue.head = 0;
    } else {
        queue.head = head - lanes;
        for (field, values) in queue.fields.iter_mut().zip(board) {
            values.store_slice(&mut field[head - lanes..head]);
        }
    }
}

#[inline(always)]
fn push<S: Simd, const FIELDS: usize>(
    queue: &mut Queue<FIELDS>,
    at: usize,
    boards: &[S::u32s; FIELDS],
    chosen: S::mask32s,
) -> usize {
    for (field, values) in queue.fields.iter_mut().zip(boards) {
        values.compress(chosen).store_slice(&mut field[at..at + S::u32s::LEN]);
    }
    at + chosen.to_bitmask().count_ones() as usize
}
