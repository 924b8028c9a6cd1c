//! Who gives way when a worker is full. Room that a caller holds and does not use goes to one who needs it.

use std::{cmp::Reverse, collections::HashMap, sync::Arc, sync::atomic::Ordering::Relaxed, time::Duration};

use tokio::time::{Instant, sleep};

use super::{
    Account, Error,
    budget::{Activity, Owner},
};

/// A caller gives way only once it has kept the worker waiting, or has had more than its share, for this long.
pub(super) const GRACE: Duration = Duration::from_secs(1);
/// Long enough for a call to be told to give way, and for its connection to be closed if it does not.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// Most room is freed within this time by work that ends, and then nobody has to give way.
const RECLAIM_INTERVAL: Duration = Duration::from_millis(100);

/// What a worker can run out of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Resource {
    Memory,
    /// Memory again, but for so little that no call at work gives way for it.
    Overhead,
    Jobs {
        limit: usize,
    },
    Tables,
    Sockets,
}

/// Why a holder may have to give way, the best reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    /// Its peer has done nothing for a while.
    Idle,
    /// Its peer goes on, but the worker has long been waiting for it.
    Slow,
    /// It is the newest call of a connection that has more than an equal share.
    OverShare,
    /// One of the others will hold once the grace is over, if nothing changes.
    NotYet,
}

struct Holder {
    account: Arc<Account>,
    activity: Activity,
    amount: usize,
}

impl Account {
    /// Repeats an attempt while room is freed. An attempt that fails says by how much it fell short.
    pub(super) async fn wait_for<T>(
        &self,
        resource: Resource,
        attempt: impl FnMut() -> Result<T, usize>,
    ) -> Result<T, Error> {
        // This wait is the worker's doing, and must not be held against the peer.
        let was_waiting = self.activity().waiting_since.take().is_some();
        let outcome = self.repeat(resource, attempt).await;
        if was_waiting {
            self.activity().set_waiting(true);
        }
        outcome
    }

    async fn repeat<T>(&self, resource: Resource, mut attempt: impl FnMut() -> Result<T, usize>) -> Result<T, Error> {
        let refusal = match resource {
            Resource::Jobs { .. } => Error::TooManyJobs,
            Resource::Tables => Error::NoTableMemory,
            Resource::Memory | Resource::Overhead | Resource::Sockets => Error::NoBufferMemory,
        };
        let began = Instant::now();
        let mut waiter = None;
        let mut pause = Duration::from_millis(1);
        loop {
            let shortfall = match attempt() {
                Ok(granted) => return Ok(granted),
                Err(shortfall) => shortfall,
            };
            // Jobs may run for hours, so a caller is better off on another worker than in a queue behind them.
            if refusal == Error::TooManyJobs
                && !self.is_open_stream.load(Relaxed)
                && self.candidates(resource).is_empty()
            {
                return Err(refusal);
            }
            // Each waiter looks at every account now and then, so there must not be too many.
            if waiter.is_none() {
                waiter = Some(self.budget.waiters.try_acquire().map_err(|_| refusal)?);
            }
            if pause == RECLAIM_INTERVAL {
                self.reclaim(resource, shortfall);
            }
            {
                // The items of a batch may be waiting for each other, which takes as long as it takes.
                let mut activity = self.activity();
                activity.is_starved |= activity.last_release.unwrap_or(began).max(began).elapsed() > LONGEST_WAIT;
                if activity.is_starved {
                    return Err(refusal);
                }
            }
            self.must_give_way.run_until_cancelled(sleep(pause)).await.ok_or(Error::GaveWay)?;
            pause = (2 * pause).min(RECLAIM_INTERVAL);
        }
    }

    /// Has others give way until they cover a shortfall. If they cannot cover it, it spares them all.
    pub fn reclaim(&self, resource: Resource, shortfall: usize) {
        let mut due = self.candidates(resource);
        due.retain(|(reason, _)| *reason != Reason::NotYet);
        let mut covered = 0;
        let is_enough = |(_, holder): &(Reason, Holder)| {
            covered += holder.amount;
            covered >= shortfall
        };
        if let Some(last) = due.iter().position(is_enough) {
            due[..=last].iter().for_each(|(reason, holder)| holder.account.give_way(*reason, resource));
        }
    }

    fn give_way(&self, reason: Reason, resource: Resource) {
        let told = *self.activity().told_to_give_way.get_or_insert_with(Instant::now);
        self.must_give_way.cancel();
        // What the transport holds for a reader that does not read is freed only with its connection.
        if let Owner::Call { connection } = &self.owner
            && matches!(resource, Resource::Memory | Resource::Overhead)
            && reason == Reason::Idle
            && told.elapsed() >= GRACE
        {
            connection.must_give_way.cancel();
        }
    }

    fn connection_id(&self) -> u64 {
        if let Owner::Call { connection } = &self.owner { connection.id } else { self.id }
    }

    /// Those who may have to give way to this account, in the order in which they would.
    fn candidates(&self, resource: Resource) -> Vec<(Reason, Holder)> {
        let holders: Vec<_> =
            self.budget.accounts().into_iter().map(|account| Holder::new(account, resource)).collect();
        // For each connection with jobs: what those hold, and whether one has lasted the grace.
        let mut by_connection = HashMap::from([(self.connection_id(), (0, false))]);
        for Holder { account, amount, .. } in holders.iter().filter(|holder| holder.activity.has_job) {
            let (total, has_lasted) = by_connection.entry(account.connection_id()).or_default();
            *total += amount;
            *has_lasted |= account.began.elapsed() >= GRACE;
        }
        let share = match resource {
            Resource::Memory => self.budget.limit,
            Resource::Jobs { limit } => limit,
            Resource::Overhead | Resource::Tables | Resource::Sockets => usize::MAX,
        }
        .div_ceil(by_connection.len());
        let has_too_little = by_connection[&self.connection_id()].0 < share;

        let over_share = |holder: &Holder| {
            let &(total, has_lasted) = by_connection.get(&holder.account.connection_id())?;
            let can_spare_it = has_too_little && holder.activity.has_job && total - holder.amount >= share;
            can_spare_it.then_some(if has_lasted { Reason::OverShare } else { Reason::NotYet })
        };
        let with_reason =
            |holder: Holder| Some((holder.unused().into_iter().chain(over_share(&holder)).min()?, holder));
        let others = holders.into_iter().filter(|holder| holder.amount > 0 && holder.account.id != self.id);
        let mut candidates: Vec<_> = others.filter_map(with_reason).collect();
        candidates.sort_by_key(|(reason, Holder { account, activity, amount })| {
            (*reason, Reverse(*amount), activity.waiting_since, Reverse(account.began))
        });
        candidates
    }
}

impl Holder {
    fn new(account: Arc<Account>, resource: Resource) -> Self {
        let activity = *account.activity();
        let amount = match resource {
            Resource::Memory | Resource::Overhead => account.held(),
            Resource::Jobs { .. } => activity.has_job.into(),
            Resource::Tables => activity.has_tables.into(),
            Resource::Sockets => matches!(account.owner, Owner::Connection).into(),
        };
        Self { account, activity, amount }
    }

    /// The reason to give way that lies with its peer, if there is any.
    fn unused(&self) -> Option<Reason> {
        let waiting = self.activity.waiting_since?.elapsed();
        if matches!(self.account.owner, Owner::Worker) || self.activity.open_calls > 0 {
            None
        } else if waiting >= GRACE {
            Some(Reason::Idle)
        } else if self.activity.waited + waiting >= GRACE {
            Some(Reason::Slow)
        } else {
            Some(Reason::NotYet)
        }
    }
}
