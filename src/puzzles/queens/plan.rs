//! Chooses how a board is counted.

use std::ops::Range;

use super::{
    Board,
    count::Counter,
    meet::{
        colours::{self, Colours},
        halves::Halves,
    },
    symmetric::HalfTurn,
};
use crate::work::{
    Cursor, Divisible, Shard, Slice, tree,
    units::{self, Units},
};

/// A way to divide a count into shards and tokens. The shards of different plans have different sums.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Plan {
    /// The tree of [`Counter`], which takes any board. It goes by halves where it can, and otherwise row by row.
    Tree,
    /// The tiles of [`Colours`], for a free board.
    Tiles,
}

impl Plan {
    /// The plans by which this board can be counted, whole or as a shard. The first is the default.
    pub fn all(board: &Board, is_shard: bool) -> &'static [Self] {
        if !board.is_free() || !Colours::SIDES.contains(&board.n) {
            &[Self::Tree]
        } else if is_shard && Halves::SIDES.contains(&board.n) {
            // Users have such shards, which a new one must add up with.
            &[Self::Tree, Self::Tiles]
        } else {
            &[Self::Tiles, Self::Tree]
        }
    }

    /// Tokens and manifests hold a hash of this. Any change to a plan's units or to their order needs a new name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Tree => "halves 2",
            Self::Tiles => "colours 1",
        }
    }

    pub(super) fn count(self, board: &Board, shard: Shard) -> Count {
        match self {
            Self::Tree => Count::Tree(tree::Count::new(Counter::new(board.clone()), shard)),
            Self::Tiles => {
                let tiled = Tiled {
                    colours: Colours::new(board.n, board.level),
                    symmetric: board.unique.then(|| HalfTurn::new(board.n)),
                };
                Count::Tiles(units::Count::new(tiled, shard))
            }
        }
    }
}

/// The tiles, and after them the symmetric solutions of a unique count.
pub(super) struct Tiled {
    colours: Colours,
    symmetric: Option<HalfTurn>,
}

impl Units for Tiled {
    type Scratch = colours::Scratch;

    fn end(&self) -> u64 {
        self.colours.tiles() + self.symmetric.map_or(0, |root| root.parts())
    }

    fn scratch_bytes(&self) -> usize {
        self.colours.scratch_bytes()
    }

    /// On these boards a tile takes about a turn. On larger ones it takes many, and is a slice by itself.
    fn turns_per_slice(&self) -> u32 {
        if (18..=23).contains(&self.colours.n) { 8 } else { 1 }
    }

    async fn count(&self, unit: u64, scratch: &mut Self::Scratch) -> u64 {
        match self.symmetric.zip(unit.checked_sub(self.colours.tiles())) {
            Some((root, part)) => root.part(part).map_or(0, |part| part.eighths()),
            None => self.colours.count(unit, scratch).await,
        }
    }
}

pub(super) enum Count {
    Tree(tree::Count<Counter>),
    Tiles(units::Count<Tiled>),
}

macro_rules! either {
    ($self:ident, $count:ident => $body:expr) => {
        match $self {
            Self::Tree($count) => $body,
            Self::Tiles($count) => $body,
        }
    };
}

impl Divisible for Count {
    type Output = u64;

    fn end(&self) -> Cursor {
        either!(self, count => count.end())
    }

    fn scratch_bytes(&self) -> usize {
        either!(self, count => count.scratch_bytes())
    }

    fn turns_per_slice(&self) -> u32 {
        either!(self, count => count.turns_per_slice())
    }

    fn is_shuffled(&self) -> bool {
        either!(self, count => count.is_shuffled())
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        either!(self, count => count.reach(from, steps))
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<u64> {
        either!(self, count => count.run(span, max_records).await)
    }
}
