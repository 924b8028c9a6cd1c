//! A level as a list, in an order that no timing changes.

use std::{ops::Range, sync::Arc};

use super::{
    classes::Classes,
    key::hash,
    level::{Level, Tickets, runs, total_words},
    moves::Moves,
};
use crate::{
    Square,
    work::{Cursor, Divisible, Memory, NoRoom, Search, Slice, Turn, job::records, pause},
};

/// A position that a search has reached.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// Its distance from the start or, if it is one of the hardest, from the goal.
    pub distance: u32,
    /// The first cell of each block of the [`Setup`](super::Setup). Blocks that are not told apart keep their
    /// reading order.
    pub blocks: Vec<Square>,
}

/// The list's output has two bytes for each block of each position: the row and the column of its first cell.
pub(crate) struct Positions {
    classes: Arc<Classes>,
    moves: Box<dyn Moves>,
    pub distance: u32,
    level: Arc<Level>,
    /// For each part, the cursor of its first key, and the numbers of its keys in the order of their hashes. That is
    /// also the order of the parts, however many they are.
    parts: Vec<(usize, Vec<(u32, u32)>)>,
    _memory: Memory,
}

impl Positions {
    pub(super) async fn new(
        search: &Search,
        classes: Arc<Classes>,
        moves: Box<dyn Moves>,
        distance: u32,
        level: Arc<Level>,
    ) -> Result<Self, NoRoom> {
        let tasks = level.parts.len().min(search.threads());
        let mut memory = search.memory();
        memory.add(level.len * size_of::<(u32, u32)>() + moves.bytes()).await?;
        let tickets = Tickets::new(level.parts.len());
        let sorted = search.run((0..tasks).map(|_| sort_parts(level.clone(), tickets.clone(), search.memory()))).await;
        let mut parts: Vec<_> = sorted.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        parts.sort_unstable_by_key(|&(index, _)| index);
        let mut cursor = 0;
        for (first, order) in &mut parts {
            *first = cursor;
            cursor += order.len();
        }
        Ok(Self { classes, moves, distance, level, parts, _memory: memory })
    }

    pub(super) fn into_positions(self) -> impl Iterator<Item = Position> {
        let distance = self.distance;
        let record_bytes = 2 * self.classes.start.len();
        records(self, record_bytes, move |record| Position { distance, blocks: Self::squares(record).collect() })
    }

    /// The first cells in a record.
    pub fn squares(record: &[u8]) -> impl Iterator<Item = Square> {
        record.as_chunks().0.iter().map(|&[row, column]| Square::new(row.into(), column.into()))
    }

    /// The keys from a cursor on.
    fn keys(&self, from: usize) -> impl Iterator<Item = &[u64]> {
        let words = self.level.words;
        let first = self.parts.partition_point(|&(first, _)| first <= from) - 1;
        self.parts.iter().zip(&self.level.parts).skip(first).flat_map(move |((first, order), part)| {
            let key = move |&(run, index): &(u32, u32)| &part.runs()[run as usize][index as usize * words..][..words];
            order[from.saturating_sub(*first)..].iter().map(key)
        })
    }
}

/// For each part that it gets a ticket for, the run and the index of each key in the list's order.
async fn sort_parts(
    level: Arc<Level>,
    tickets: Tickets,
    mut memory: Memory,
) -> Result<Vec<(usize, Vec<(u32, u32)>)>, NoRoom> {
    let words = level.words;
    let mut sorted = Vec::new();
    while let Some(index) = tickets.take() {
        let part = &level.parts[index..=index];
        let len = total_words(part) / words;
        memory.grow_to(len * size_of::<(u64, u32, u32)>()).await?;
        let mut order = Vec::with_capacity(len);
        for (run, keys) in (0..).zip(runs(part)) {
            order.extend((0..).zip(keys.chunks_exact(words)).map(|(index, key)| (hash(key), run, index)));
        }
        let key = |run: u32, index: u32| &part[0].runs()[run as usize][index as usize * words..][..words];
        order.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| key(a.1, a.2).cmp(key(b.1, b.2))));
        sorted.push((index, order.iter().map(|&(_, run, index)| (run, index)).collect()));
        pause().await;
    }
    Ok(sorted)
}

impl Divisible for Positions {
    type Output = Vec<u8>;

    fn end(&self) -> Cursor {
        self.level.len as Cursor
    }

    fn scratch_bytes(&self) -> usize {
        self.moves.bytes()
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<Vec<u8>> {
        const AT_ONCE: usize = 256;
        let turn = Turn::current();
        let wanted = (span.end - span.start).min(max_records.into()) as usize;
        let mut rest = self.keys(span.start as usize).take(wanted).peekable();
        let blocks: Vec<_> = self.classes.classes.iter().flat_map(|class| &class.blocks).collect();
        let squares = (0..self.classes.is_open.len() as u16).map(|cell| self.classes.square(cell));
        let squares: Vec<_> = squares.map(|square| [square.row as u8, square.column as u8]).collect();

        let mut moves = self.moves.fork();
        let mut output = Vec::with_capacity(wanted * blocks.len());
        let mut keys = Vec::new();
        let mut cells = Vec::new();
        while rest.peek().is_some() && (output.is_empty() || !turn.is_over()) {
            keys.extend(rest.by_ref().take(AT_ONCE).flatten());
            cells.clear();
            while !keys.is_empty() {
                keys.drain(..moves.load(&keys));
                moves.positions(false, &mut cells);
            }
            let start = output.len();
            output.resize(start + cells.len(), [0; 2]);
            for (record, position) in
                output[start..].chunks_exact_mut(blocks.len()).zip(cells.chunks_exact(blocks.len()))
            {
                blocks.iter().zip(position).for_each(|(&&block, &cell)| record[block] = squares[usize::from(cell)]);
            }
        }
        let records = (output.len() / blocks.len()) as u64;
        Slice { output: output.into_flattened(), records, steps: records, next: span.start + Cursor::from(records) }
    }
}
