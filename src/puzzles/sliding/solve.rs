//! Shortest solutions.
//!
//! The search goes out from the start, and also from the goal if that is a whole position. It keeps only some of its
//! large levels. The way back from one of those to the next is found by a short search of its own.

use std::sync::Arc;

use super::{
    Metric, Move, OutOfMemory, Puzzle, Run,
    breadth_first::{BreadthFirst, Frontier},
    classes::Classes,
    level::Level,
    moves,
    replay::replay,
};
use crate::work::{NoRoom, Resources};

/// Of the levels that have more than `SMALL_LEVEL` positions, one in this many is kept.
const KEEP_EVERY: u32 = 6;
const SMALL_LEVEL: usize = 2048;

type Key = Vec<u64>;

/// A search from one position.
struct Side {
    frontier: Frontier,
    /// The levels that are kept, with their distances, nearest first. The current one is always the last.
    kept: Vec<(u32, Arc<Level>)>,
    keeps_all: bool,
}

impl Side {
    async fn new(run: &Run, key: &[u64], keeps_all: bool) -> Result<Self, NoRoom> {
        let start = Level::of_key(&run.search, key).await?;
        Ok(Self { kept: vec![(0, start.clone())], frontier: Frontier::new(run, start)?, keeps_all })
    }

    /// Keeps the level that the frontier has just reached.
    fn note_level(&mut self) {
        // The level before stays for now, since the frontier holds it anyway.
        if let [.., (depth, level), _] = &self.kept[..]
            && !(self.keeps_all || depth.is_multiple_of(KEEP_EVERY) || level.len <= SMALL_LEVEL)
        {
            self.kept.remove(self.kept.len() - 2);
        }
        self.kept.push((self.frontier.depth, self.frontier.current.clone()));
    }

    /// The keys on a shortest way from a key at this distance back to the start.
    async fn way_back(self, engine: &mut BreadthFirst, key: Key, mut depth: u32) -> Result<Vec<Key>, NoRoom> {
        let Self { mut kept, frontier, .. } = self;
        drop(frontier);
        kept.retain(|&(earlier, _)| earlier < depth);
        let mut way = vec![key];
        // These positions were counted before.
        let run = Run::new(engine.run.search.clone());
        let counting = std::mem::replace(&mut engine.run, run.clone());
        while let Some((earlier, level)) = kept.pop() {
            let mut around = Self::new(&run, &way[way.len() - 1], true).await?;
            for _ in earlier..depth {
                engine.advance(&mut around.frontier).await?;
                around.note_level();
            }
            let reached = Level::least_common(&run.search, [&around.frontier.current, &level]).await?;
            let reached = reached.expect("a position is as far from each earlier level as their distances differ");
            match depth - earlier {
                1 => way.push(reached),
                gap => way.extend(Box::pin(around.way_back(engine, reached, gap)).await?.into_iter().rev().skip(1)),
            }
            depth = earlier;
        }
        engine.run = counting;
        Ok(way)
    }
}

/// The keys of a shortest solution to any position that meets the goal.
async fn to_any_goal(engine: &mut BreadthFirst, start: &[u64]) -> Result<Option<Vec<Key>>, NoRoom> {
    let mut side = Side::new(&engine.run, start, false).await?;
    while side.frontier.current.len > 0 {
        if let Some(goal) = engine.advance_to_goal(&mut side.frontier).await? {
            let depth = side.frontier.depth + 1;
            let mut way = side.way_back(engine, goal, depth).await?;
            way.reverse();
            return Ok(Some(way));
        }
        side.note_level();
        engine.run.progress.update(|progress| progress.depth += 1);
    }
    Ok(None)
}

/// The same to one position, from both ends.
async fn between(engine: &mut BreadthFirst, start: &[u64], goal: &[u64]) -> Result<Option<Vec<Key>>, NoRoom> {
    let mut forward = Side::new(&engine.run, start, false).await?;
    let mut backward = Side::new(&engine.run, goal, false).await?;
    let middle = loop {
        let is_forward = forward.frontier.current.len <= backward.frontier.current.len;
        let side = if is_forward { &mut forward } else { &mut backward };
        engine.advance(&mut side.frontier).await?;
        if side.frontier.current.len == 0 {
            return Ok(None);
        }
        side.note_level();
        let frontiers = [&forward.frontier.current, &backward.frontier.current];
        if let Some(middle) = Level::least_common(&engine.run.search, frontiers).await? {
            break middle;
        }
        engine.run.progress.update(|progress| progress.depth += 1);
    };
    let depths = [&forward, &backward].map(|side| side.frontier.depth);
    let mut way = forward.way_back(engine, middle.clone(), depths[0]).await?;
    way.reverse();
    way.extend(backward.way_back(engine, middle, depths[1]).await?.into_iter().skip(1));
    Ok(Some(way))
}

impl Puzzle {
    /// The moves of a shortest solution, or `None` if there is no solution.
    pub fn solve(&self, metric: Metric, resources: Resources) -> Result<Option<Vec<Move>>, OutOfMemory> {
        resources.run(async |search| self.solution(metric, Run::new(search)).await)
    }

    pub(crate) async fn solution(&self, metric: Metric, run: Run) -> Result<Option<Vec<Move>>, OutOfMemory> {
        let classes = Classes::new(self);
        if classes.is_solved(&classes.start) {
            return Ok(Some(Vec::new()));
        }
        let progress = run.progress.clone();
        let search = async {
            let mut engine = BreadthFirst::new(run, moves::new(&classes, metric, classes.mirror(), self.level)).await?;
            let start = engine.moves.encode(&classes.start);
            let way = match classes.whole_goal().map(|goal| engine.moves.encode(&goal)) {
                Some(goal) => between(&mut engine, &start, &goal).await?,
                None => to_any_goal(&mut engine, &start).await?,
            };
            let Some(way) = way else { return Ok(None) };
            replay(&classes, metric, &mut *engine.moves, &way, engine.run.search.memory()).await.map(Some)
        };
        search.await.map_err(|NoRoom| progress.get().into())
    }
}
