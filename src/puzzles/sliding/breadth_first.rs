//! Makes each level from the one before, on all threads.
//!
//! A move can be undone, so a neighbour is new unless it is in one of the last two levels. A level is made in rounds of
//! two steps. First the threads *expand* the frontier, each into its own outbox. Then they *merge* part by part: a
//! part is small enough for its duplicates to be found in the cache, and no two threads touch the same one. Only a
//! very large level takes more than one round, so that its neighbours need little memory.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use super::{
    key_set::KeySet,
    level::{Level, Part, Tickets, part_count, runs, total_words},
    moves::Moves,
    outbox::Outbox,
};
use crate::work::{Latest, Memory, NoRoom, Search, pause};

/// The outboxes of a round may always hold this many words. They hold more only in proportion to the levels.
const ROUND_WORDS: usize = 1 << 21;

/// How far a search has come.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Progress {
    /// No solution is this short, or all positions up to this distance have been seen.
    pub depth: u32,
    pub positions: u64,
}

/// Where a search runs, and who hears of it.
#[derive(Clone)]
pub(crate) struct Run {
    pub search: Search,
    pub progress: Latest<Progress>,
    /// Having seen more positions than this, it ends as if it had no more memory.
    pub most_positions: u64,
}

impl Run {
    pub fn new(search: Search) -> Self {
        Self { search, progress: Latest::default(), most_positions: u64::MAX }
    }

    fn count(&self, positions: usize) -> Result<(), NoRoom> {
        self.progress.update(|progress| progress.positions += positions as u64);
        if self.progress.get().positions > self.most_positions { Err(NoRoom) } else { Ok(()) }
    }
}

/// The last two levels of a search.
pub(super) struct Frontier {
    previous: Arc<Level>,
    pub current: Arc<Level>,
    /// The distance of the current level.
    pub depth: u32,
}

impl Frontier {
    pub fn new(run: &Run, start: Arc<Level>) -> Result<Self, NoRoom> {
        run.count(start.len)?;
        Ok(Self { previous: Level::new(vec![Part::new(&run.search)], start.words), current: start, depth: 0 })
    }
}

/// The threads' tools. They last from level to level, and can serve several frontiers.
pub(super) struct BreadthFirst {
    pub run: Run,
    pub moves: Box<dyn Moves>,
    expanders: Vec<Expander>,
    outboxes: Vec<Outbox>,
    mergers: Vec<Merger>,
    /// How many neighbours a position of the last level had, on average.
    branching: usize,
    memory: Memory,
}

impl BreadthFirst {
    pub async fn new(run: Run, moves: Box<dyn Moves>) -> Result<Self, NoRoom> {
        let mut memory = run.search.memory();
        memory.add(moves.bytes()).await?;
        Ok(Self { run, moves, expanders: Vec::new(), outboxes: Vec::new(), mergers: Vec::new(), branching: 8, memory })
    }

    /// Moves a frontier on by one level.
    pub async fn advance(&mut self, frontier: &mut Frontier) -> Result<(), NoRoom> {
        self.make_level(frontier, false).await.map(drop)
    }

    /// The same, unless the next level has a goal. Then it gives a goal's key, the same one on any threads.
    pub async fn advance_to_goal(&mut self, frontier: &mut Frontier) -> Result<Option<Vec<u64>>, NoRoom> {
        self.make_level(frontier, true).await
    }

    async fn make_level(&mut self, frontier: &mut Frontier, seeks_goal: bool) -> Result<Option<Vec<u64>>, NoRoom> {
        let search = self.run.search.clone();
        let Level { len, words, .. } = *frontier.current;
        let parts = part_count(len * (2 + self.branching) * words);
        let tasks = parts.min(search.threads());
        self.equip(tasks).await?;

        let tickets = Tickets::new(frontier.current.parts.len());
        let source = Arc::new(Source { level: frontier.current.clone(), tickets, seeks_goal, has_goal: false.into() });
        let mut next: Vec<_> = (0..parts).map(|_| Part::new(&search)).collect();
        let mut next_len = 0;
        let mut expanders: Vec<_> = self.expanders.drain(..tasks).collect();
        loop {
            let known = frontier.previous.len + len + next_len;
            let most = (known / 2).max(ROUND_WORDS / words) / tasks;
            // One thread may have to do much more than its share, if others are kept waiting.
            let expected = len * (self.branching + 1) * 2 / tasks.max(2);
            let mut outboxes: Vec<_> = self.outboxes.drain(..tasks).collect();
            for outbox in &mut outboxes {
                outbox.reset(parts, most.min(expected.max(next_len))).await?;
            }
            let expand = |(expander, outbox): (Expander, _)| expander.expand(source.clone(), outbox);
            (expanders, outboxes) =
                search.run(expanders.into_iter().zip(outboxes).map(expand)).await.into_iter().unzip();
            if !source.has_goal.load(Relaxed) {
                (next, outboxes) = self.merge(frontier, next, outboxes).await?;
            }
            self.outboxes.splice(..0, outboxes);
            let merged = total_words(&next) / words;
            self.run.count(merged - std::mem::replace(&mut next_len, merged))?;
            if expanders.iter().all(|expander| expander.neighbours.is_empty()) {
                break;
            }
        }

        let goal = expanders.iter_mut().filter_map(|expander| expander.goal.take()).min();
        let generated: usize = expanders.iter_mut().map(|expander| std::mem::take(&mut expander.generated)).sum();
        self.expanders.splice(..0, expanders);
        if goal.is_none() {
            self.branching = generated.div_ceil(len.max(1) * words);
            frontier.previous = std::mem::replace(&mut frontier.current, Level::new(next, words));
            frontier.depth += 1;
        }
        pause().await;
        Ok(goal.map(|(_, key)| key))
    }

    /// Makes sure that there are tools for so many tasks.
    async fn equip(&mut self, tasks: usize) -> Result<(), NoRoom> {
        let search = &self.run.search;
        let words = self.moves.words();
        while self.expanders.len() < tasks {
            self.memory.add(self.moves.bytes()).await?;
            self.expanders.push(Expander::new(self.moves.fork()));
            self.outboxes.push(Outbox::new(search, words));
            self.mergers.push(Merger { set: KeySet::new(search, words), fresh: Vec::new(), memory: search.memory() });
        }
        Ok(())
    }

    /// Adds what is new in the outboxes to the next level, and gives both back.
    async fn merge(
        &mut self,
        frontier: &Frontier,
        next: Vec<Part>,
        outboxes: Vec<Outbox>,
    ) -> Result<(Vec<Part>, Vec<Outbox>), NoRoom> {
        let mergers: Vec<_> = self.mergers.drain(..outboxes.len()).collect();
        let round = Arc::new(Round {
            known: [frontier.previous.clone(), frontier.current.clone()],
            tickets: Tickets::new(next.len()),
            next: next.into_iter().map(|part| Mutex::new(Some(part))).collect(),
            outboxes,
        });
        let mergers = self.run.search.run(mergers.into_iter().map(|merger| merger.merge(round.clone()))).await;
        self.mergers.splice(..0, mergers.into_iter().collect::<Result<Vec<_>, _>>()?);
        let Round { next, outboxes, .. } = Arc::into_inner(round).expect("the tasks have ended");
        Ok((next.iter().map(|slot| swap(slot, None).expect("every part was put back")).collect(), outboxes))
    }
}

/// What the expanders of a level share.
struct Source {
    level: Arc<Level>,
    tickets: Tickets,
    seeks_goal: bool,
    /// Once this is set, each expander only finishes its part. So the first part with a goal is always searched whole.
    has_goal: AtomicBool,
}

/// One thread's place in the level that is being expanded.
struct Expander {
    moves: Box<dyn Moves>,
    /// A part, a run of it, and the words of that which have been loaded.
    place: Option<(usize, usize, usize)>,
    /// Those that have not gone to an outbox yet. There are none left when the expander is done with a level.
    neighbours: Vec<u64>,
    /// The least goal that it has reached from the first part that has any, with that part.
    goal: Option<(usize, Vec<u64>)>,
    /// The words of all neighbours so far.
    generated: usize,
}

impl Expander {
    fn new(moves: Box<dyn Moves>) -> Self {
        Self { moves, place: None, neighbours: Vec::new(), goal: None, generated: 0 }
    }

    /// Goes on until the level is used up or the outbox is full.
    async fn expand(mut self, source: Arc<Source>, mut outbox: Outbox) -> (Self, Outbox) {
        let mut goals = Vec::new();
        loop {
            if source.has_goal.load(Relaxed) {
                self.neighbours.clear();
            }
            outbox.take_from(&mut self.neighbours);
            if !self.neighbours.is_empty() {
                return (self, outbox);
            }
            pause().await;
            if let Some((part, ..)) = self.place {
                self.moves.neighbours(&mut self.neighbours, &mut goals);
                self.generated += self.neighbours.len();
                if let Some(key) = goals.chunks_exact(source.level.words).min().filter(|_| source.seeks_goal) {
                    self.goal = self.goal.take().into_iter().chain([(part, key.into())]).min();
                    source.has_goal.store(true, Relaxed);
                }
                goals.clear();
            }
            if self.neighbours.is_empty() && !self.load(&source) {
                return (self, outbox);
            }
        }
    }

    /// Loads the next batch, and says whether there was one.
    fn load(&mut self, source: &Source) -> bool {
        loop {
            if self.place.is_none() && !source.has_goal.load(Relaxed) {
                self.place = source.tickets.take().map(|part| (part, 0, 0));
            }
            let Some((part, run, loaded)) = self.place else { return false };
            match source.level.parts[part].runs().get(run) {
                None => self.place = None,
                Some(keys) if loaded == keys.len() => self.place = Some((part, run + 1, 0)),
                Some(keys) => {
                    self.place = Some((part, run, loaded + self.moves.load(&keys[loaded..])));
                    return true;
                }
            }
        }
    }
}

/// What the mergers of a round share.
struct Round {
    known: [Arc<Level>; 2],
    outboxes: Vec<Outbox>,
    /// A merger takes a part out while it adds to it.
    next: Vec<Mutex<Option<Part>>>,
    tickets: Tickets,
}

fn swap(slot: &Mutex<Option<Part>>, part: Option<Part>) -> Option<Part> {
    std::mem::replace(&mut slot.lock().expect("a swap cannot panic"), part)
}

struct Merger {
    set: KeySet,
    fresh: Vec<u64>,
    memory: Memory,
}

impl Merger {
    async fn merge(mut self, round: Arc<Round>) -> Result<Self, NoRoom> {
        while let Some(index) = round.tickets.take() {
            let mut part = swap(&round.next[index], None).expect("only one merger has this ticket");
            let [previous, current] = round.known.each_ref().map(|level| level.overlapping(index, round.next.len()));
            let known = [previous, current, std::slice::from_ref(&part)];
            let neighbours: Vec<_> = round.outboxes.iter().map(|outbox| outbox.part(index)).collect();
            let neighbour_words: usize = neighbours.iter().map(|keys| keys.len()).sum();

            self.set.reset(known.map(total_words).iter().sum::<usize>() + neighbour_words).await?;
            for parts in known {
                self.set.insert(runs(parts)).await;
            }
            self.fresh.clear();
            self.memory.grow_to(neighbour_words * size_of::<u64>()).await?;
            self.fresh.reserve_exact(neighbour_words);
            self.set.insert_new(neighbours.into_iter(), &mut self.fresh).await;
            part.push(&self.fresh).await?;
            swap(&round.next[index], Some(part));
            pause().await;
        }
        Ok(self)
    }
}
