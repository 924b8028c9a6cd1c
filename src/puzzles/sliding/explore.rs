//! The positions that can be reached from the start, a level at a time.

use std::{ops::ControlFlow, sync::Arc};

use super::{
    Metric, OutOfMemory, Position, Positions, Puzzle, Run,
    breadth_first::{BreadthFirst, Frontier},
    classes::Classes,
    level::{Level, Part, Tickets, runs},
    moves::{self, Moves},
};
use crate::work::{NoRoom, Resources, Search, pause};

/// Which of the positions to keep.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Keep {
    /// All, nearest first.
    #[default]
    All,
    /// Those at the greatest distance from the start.
    Furthest,
    /// Those whose shortest solution is longest. Their distance is its length. If no position meets the goal, there
    /// are none.
    Hardest,
}

/// How much to explore.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// The greatest distance to go to. For the hardest positions, that is their distance from the goal.
    pub max_depth: Option<u32>,
    /// Which positions to keep.
    pub keep: Keep,
}

/// An exploration under way.
pub(crate) struct Exploration {
    classes: Arc<Classes>,
    engine: BreadthFirst,
    /// There is none once the last level has been given.
    frontier: Option<Frontier>,
    extent: Extent,
    has_begun: bool,
}

/// The positions at one distance.
struct Reached {
    distance: u32,
    level: Arc<Level>,
}

impl Reached {
    fn count(&self) -> u64 {
        self.level.len as u64
    }
}

impl Exploration {
    pub async fn new(puzzle: &Puzzle, metric: Metric, extent: Extent, run: Run) -> Result<Self, OutOfMemory> {
        let classes = Arc::new(Classes::new(puzzle));
        let start = async {
            let mut engine = BreadthFirst::new(run.clone(), moves::new(&classes, metric, None, puzzle.level)).await?;
            let start = Level::of_key(&run.search, &engine.moves.encode(&classes.start)).await?;
            Ok((engine, Frontier::new(&run, start)?))
        };
        let (engine, frontier) = start.await.map_err(|NoRoom| run.progress.get())?;
        Ok(Self { classes, engine, frontier: Some(frontier), extent, has_begun: false })
    }

    /// The next level that is kept. It is never empty.
    async fn next(&mut self) -> Result<Option<Reached>, OutOfMemory> {
        self.next_level().await.map_err(|NoRoom| self.out_of_memory())
    }

    /// The number of positions in each level that is left, with its distance.
    pub async fn counts(&mut self) -> Result<Vec<(u32, u64)>, OutOfMemory> {
        let mut counts = Vec::new();
        let mut memory = self.engine.run.search.memory();
        while let Some(reached) = self.next().await? {
            counts.push((reached.distance, reached.count()));
            // The counts are copied into an answer, and that is encoded.
            memory
                .grow_to(3 * size_of::<(u32, u64)>() * counts.capacity())
                .await
                .map_err(|NoRoom| self.out_of_memory())?;
        }
        Ok(counts)
    }

    /// The next level that is kept, as a list.
    pub async fn next_list(&mut self) -> Result<Option<Positions>, OutOfMemory> {
        let Some(Reached { distance, level }) = self.next().await? else { return Ok(None) };
        let moves = self.engine.moves.fork();
        let list = Positions::new(&self.engine.run.search, self.classes.clone(), moves, distance, level).await;
        list.map(Some).map_err(|NoRoom| self.out_of_memory())
    }

    fn out_of_memory(&self) -> OutOfMemory {
        self.engine.run.progress.get().into()
    }

    async fn next_level(&mut self) -> Result<Option<Reached>, NoRoom> {
        let Some(mut frontier) = self.frontier.take() else { return Ok(None) };
        let reached = |frontier: &Frontier| Reached { distance: frontier.depth, level: frontier.current.clone() };
        if self.extent.keep == Keep::All {
            if std::mem::replace(&mut self.has_begun, true)
                && !self.advance(&mut frontier, self.extent.max_depth).await?
            {
                return Ok(None);
            }
            return Ok(Some(reached(self.frontier.insert(frontier))));
        }
        if self.extent.keep == Keep::Hardest {
            frontier = self.goals(frontier).await?;
        }
        let mut last = reached(&frontier);
        while self.advance(&mut frontier, self.extent.max_depth).await? {
            last = reached(&frontier);
        }
        Ok(Some(last).filter(|last| last.count() > 0))
    }

    /// Moves on by a level, and says whether there was one.
    async fn advance(&mut self, frontier: &mut Frontier, max_depth: Option<u32>) -> Result<bool, NoRoom> {
        if Some(frontier.depth) == max_depth {
            return Ok(false);
        }
        self.engine.advance(frontier).await?;
        let is_more = frontier.current.len > 0;
        self.engine
            .run
            .progress
            .update(|progress| progress.depth = progress.depth.max(frontier.depth - u32::from(!is_more)));
        Ok(is_more)
    }

    /// Visits every position, and gives those that meet the goal as the start of another search.
    async fn goals(&mut self, mut frontier: Frontier) -> Result<Frontier, NoRoom> {
        let search = self.engine.run.search.clone();
        let mut goals = Vec::new();
        loop {
            let level = &frontier.current;
            let tickets = Tickets::new(level.parts.len());
            let task = |_| goals_in(level.clone(), tickets.clone(), self.engine.moves.fork(), search.clone());
            for found in search.run((0..level.parts.len().min(search.threads())).map(task)).await {
                goals.extend(Some(found?).filter(|part| !part.runs().is_empty()));
            }
            if !self.advance(&mut frontier, None).await? {
                let goals = Level::of_unsorted(&search, goals, self.engine.moves.words()).await?;
                return Frontier::new(&self.engine.run, goals);
            }
        }
    }
}

/// The keys that meet the goal, in the parts for which it gets a ticket.
async fn goals_in(
    level: Arc<Level>,
    tickets: Tickets,
    mut moves: Box<dyn Moves>,
    search: Search,
) -> Result<Part, NoRoom> {
    let mut memory = search.memory();
    memory.add(moves.bytes()).await?;
    let mut found = Part::new(&search);
    let mut goals = Vec::new();
    while let Some(index) = tickets.take() {
        for mut keys in runs(&level.parts[index..=index]) {
            while !keys.is_empty() {
                keys = &keys[moves.load(keys)..];
                goals.clear();
                moves.goals(&mut goals);
                found.push(&goals).await?;
                pause().await;
            }
        }
    }
    Ok(found)
}

impl Puzzle {
    /// Each distance that is kept, with its number of positions.
    pub fn count(&self, metric: Metric, extent: Extent, resources: Resources) -> Result<Vec<(u32, u64)>, OutOfMemory> {
        resources.run(async |search| Exploration::new(self, metric, extent, Run::new(search)).await?.counts().await)
    }

    /// Gives `visit` each position that is kept, nearest first, until it breaks off.
    pub fn explore(
        &self,
        metric: Metric,
        extent: Extent,
        resources: Resources,
        mut visit: impl FnMut(Position) -> ControlFlow<()>,
    ) -> Result<(), OutOfMemory> {
        resources.run(async |search| {
            let mut exploration = Exploration::new(self, metric, extent, Run::new(search)).await?;
            while let Some(level) = exploration.next_list().await? {
                if level.into_positions().try_for_each(&mut visit).is_break() {
                    break;
                }
            }
            Ok(())
        })
    }
}
