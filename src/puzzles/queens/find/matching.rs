//! Refutes a board on which some rows have too few columns between them, or the same with regions.
//!
//! A search that branches would try every order of those rows to find that out.

use crate::{puzzles::queens::cover::Cover, work::pause};

const NONE: u32 = u32::MAX;
/// The squares looked at between checks of whether the turn is over.
const STRETCH: usize = 1 << 16;

/// Whether, for any two families, each line of the one can have a group of the other to itself.
pub(super) async fn exists(cover: &Cover) -> bool {
    if (0..cover.lines).any(|line| cover.squares_of(line).is_empty()) {
        return false;
    }
    // On a whole board the families are of one size, so a matching one way is one the other way too.
    let pairs: &[_] = match (cover.families, cover.is_whole) {
        (2, true) => &[(0, 1)],
        (2, false) => &[(0, 1), (1, 0)],
        _ => &[(0, 1), (0, 2), (1, 2)],
    };
    for &(from, to) in pairs {
        if !matches(cover, from, to).await {
            return false;
        }
    }
    true
}

/// Adds one line after another to the matching, each by a shortest augmenting path.
async fn matches(cover: &Cover, from: usize, to: usize) -> bool {
    // The line that each group is matched with, and the other way round.
    let mut line_of = vec![NONE; cover.groups];
    let mut group_of = vec![NONE; cover.lines];
    // For each group, the last line whose search reached it, and the line that it was reached from.
    let mut reached = vec![(NONE, NONE); cover.groups];
    let mut queue = Vec::new();
    let mut looked_at = 0;
    for start in
        (0..cover.lines as u32).filter(|&line| cover.groups_of(cover.squares_of(line as usize)[0])[from] == line)
    {
        queue.clear();
        queue.push(start);
        let mut head = 0;
        let mut group = 'search: loop {
            let Some(&line) = queue.get(head) else { return false };
            head += 1;
            for &square in cover.squares_of(line as usize) {
                let group = cover.groups_of(square)[to];
                looked_at += 1;
                if reached[group as usize].0 != start {
                    reached[group as usize] = (start, line);
                    match line_of[group as usize] {
                        NONE => break 'search group,
                        other => queue.push(other),
                    }
                }
            }
        };
        while group != NONE {
            let (_, line) = reached[group as usize];
            line_of[group as usize] = line;
            group = std::mem::replace(&mut group_of[line as usize], group);
        }
        if looked_at >= STRETCH {
            looked_at = 0;
            pause().await;
        }
    }
    true
}
