//! The one budget for the memory that callers make a worker use, from the first byte read to the last sent.
//!
//! Every connection and every call has an [`Account`], and memory is had only as a [`Reservation`] on one.

use std::{
    collections::HashMap,
    sync::{
        Arc, Mutex, MutexGuard, Weak,
        atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use tokio::{sync::Semaphore, time::Instant};
use tokio_util::sync::CancellationToken;

use super::{Error, MIB, allocator::Pressure, lock, reclaim::Resource};

/// What the transport keeps for a connection, TLS included, and for a call with a small request.
const CONNECTION_BYTES: usize = 48 * 1024;
const CALL_BYTES: usize = 32 * 1024;
const MOST_WAITERS: usize = 512;

/// What memory is wanted for. Each value is the sixteenths of the budget that may be in use once it is granted.
/// The later uses always find some room, so a request that has been taken in can also be answered.
#[derive(Clone, Copy)]
pub enum Purpose {
    /// Larger responses, which travel faster.
    LargeResponses = 6,
    /// Slices beyond the one that a call needs next.
    WorkingAhead = 10,
    /// A large request that is still arriving.
    Request = 12,
    /// The start of such a request, while it waits for room.
    Waiting = 13,
    /// What a search takes as it goes. However large that grows, small calls still find room.
    Search = 14,
    /// What a call cannot go on without.
    Work = 15,
    /// The transport's own needs.
    Transport = 16,
}

pub struct Budget {
    pub limit: usize,
    used: AtomicUsize,
    pressure: Pressure,
    connections: AtomicUsize,
    /// A permit for each wait for room.
    pub(super) waiters: Semaphore,
    next_id: AtomicU64,
    accounts: Mutex<HashMap<u64, Weak<Account>>>,
}

impl Budget {
    pub fn new(limit: usize) -> Arc<Self> {
        Arc::new(Self {
            limit,
            used: 0.into(),
            pressure: Pressure::default(),
            connections: 0.into(),
            waiters: Semaphore::new(MOST_WAITERS),
            next_id: 0.into(),
            accounts: Mutex::default(),
        })
    }

    pub fn connections(&self) -> usize {
        self.connections.load(Relaxed)
    }

    /// The memory in use, apart from that of the connections themselves.
    pub fn used_by_calls(&self) -> usize {
        self.used.load(Relaxed).saturating_sub(self.connections() * CONNECTION_BYTES)
    }

    /// An account for the worker's own work, or for a command in the same process. It never has to give way.
    pub fn internal_account(self: &Arc<Self>) -> Arc<Account> {
        self.account(Owner::Worker)
    }

    /// The account of a new connection, which may wait for room.
    pub async fn connect(self: &Arc<Self>) -> Result<Arc<Account>, Error> {
        self.connections.fetch_add(1, Relaxed);
        let account = self.account(Owner::Connection);
        account.wait_for(Resource::Overhead, || account.take_overhead(CONNECTION_BYTES)).await?;
        Ok(account)
    }

    fn account(self: &Arc<Self>, owner: Owner) -> Arc<Account> {
        let id = self.next_id.fetch_add(1, Relaxed);
        let account = Arc::new(Account {
            budget: self.clone(),
            id,
            owner,
            began: Instant::now(),
            bytes: 0.into(),
            records: 0.into(),
            is_open_stream: false.into(),
            activity: Mutex::new(Activity { waiting_since: Some(Instant::now()), ..Activity::default() }),
            must_give_way: CancellationToken::new(),
        });
        lock(&self.accounts).insert(id, Arc::downgrade(&account));
        account
    }

    pub(super) fn accounts(&self) -> Vec<Arc<Account>> {
        lock(&self.accounts).values().filter_map(Weak::upgrade).collect()
    }

    fn ceiling(&self, purpose: Purpose) -> usize {
        self.limit / 16 * purpose as usize
    }

    /// How much must be freed before these bytes can be granted.
    pub(super) fn shortfall(&self, bytes: usize, purpose: Purpose) -> usize {
        (self.used.load(Relaxed) + bytes).saturating_sub(self.ceiling(purpose))
    }

    /// Refuses what one call could not have even on an idle worker.
    pub fn check_fit(&self, bytes: usize, purpose: Purpose) -> Result<(), Error> {
        // The caller's connection and its first response need a little too.
        let most = self.ceiling(purpose).saturating_sub(MIB / 2);
        if bytes <= most {
            return Ok(());
        }
        let needed = (bytes + MIB / 2) / purpose as usize * 16;
        Err(Error::NeverFits {
            setting: "limits.buffer_mib",
            needed_mib: needed / MIB + 1,
            limit_mib: self.limit / MIB,
        })
    }
}

pub(super) enum Owner {
    Worker,
    Connection,
    Call { connection: Arc<Account> },
}

/// What an account's owner is doing, which decides who gives way.
#[derive(Clone, Copy, Default)]
pub(super) struct Activity {
    /// Set whenever the worker is not working for it, so that only its peer can move it on.
    pub waiting_since: Option<Instant>,
    /// The earlier waits, since it last became a job or ceased to be one.
    pub waited: Duration,
    /// Of a connection.
    pub open_calls: usize,
    pub has_job: bool,
    pub has_tables: bool,
    /// Whether it has waited for room in vain. Then the other items of its batch do not wait again.
    pub is_starved: bool,
    /// When it last gave memory back.
    pub last_release: Option<Instant>,
    pub told_to_give_way: Option<Instant>,
}

impl Activity {
    pub fn set_waiting(&mut self, is_waiting: bool) {
        self.waited += self.waiting_since.map_or(Duration::ZERO, |since| since.elapsed());
        self.waiting_since = is_waiting.then(Instant::now);
    }
}

/// What one connection or one call holds. A call's account lasts until the last of its response is sent.
pub struct Account {
    pub(super) budget: Arc<Budget>,
    pub(super) id: u64,
    pub(super) owner: Owner,
    pub began: Instant,
    pub(super) bytes: AtomicUsize,
    /// The records that a call has returned.
    pub records: AtomicU64,
    /// Whether the call takes a stream of requests and has sent its response headers. Then it reserves for the
    /// requests that it has been given, and can no longer be sent to another worker by a refusal.
    pub is_open_stream: AtomicBool,
    activity: Mutex<Activity>,
    /// A call ends when this is cancelled, and a connection hangs up.
    pub must_give_way: CancellationToken,
}

impl Account {
    /// The account of a new call on this connection. Its memory is in use already, so it cannot wait for room.
    pub fn open_call(self: &Arc<Self>) -> Result<Arc<Self>, Error> {
        self.activity().open_calls += 1;
        let account = self.budget.account(Owner::Call { connection: self.clone() });
        account.take_overhead(CALL_BYTES).map_err(|_| Error::NoBufferMemory)?;
        Ok(account)
    }

    /// Room is made before the budget is full, for those who come next.
    fn take_overhead(&self, bytes: usize) -> Result<(), usize> {
        let shortfall = self.budget.shortfall(bytes, Purpose::Work);
        if shortfall > 0 {
            self.reclaim(Resource::Overhead, shortfall);
        }
        if self.take(bytes, self.budget.ceiling(Purpose::Transport)) { Ok(()) } else { Err(shortfall) }
    }

    /// Notes that the peer has sent or taken something, so that it is at worst slow and not idle.
    pub fn note_progress(&self) {
        let mut activity = self.activity();
        let is_waiting = activity.waiting_since.is_some();
        activity.set_waiting(is_waiting);
    }

    /// The memory of all its reservations.
    pub(super) fn held(&self) -> usize {
        self.bytes.load(Relaxed)
    }

    /// A reservation of nothing yet.
    pub fn reservation(self: &Arc<Self>) -> Reservation {
        Reservation { account: self.clone(), bytes: 0 }
    }

    pub(super) fn activity(&self) -> MutexGuard<'_, Activity> {
        lock(&self.activity)
    }

    fn take(&self, bytes: usize, ceiling: usize) -> bool {
        let within = |used: usize| Some(used + bytes).filter(|&used| used <= ceiling);
        let Ok(used) = self.budget.used.try_update(Relaxed, Relaxed, within) else { return false };
        self.bytes.fetch_add(bytes, Relaxed);
        self.budget.pressure.update(used + bytes, self.budget.ceiling(Purpose::LargeResponses));
        true
    }
}

impl Drop for Account {
    fn drop(&mut self) {
        self.budget.used.fetch_sub(*self.bytes.get_mut(), Relaxed);
        lock(&self.budget.accounts).remove(&self.id);
        match &self.owner {
            Owner::Worker => {}
            Owner::Connection => _ = self.budget.connections.fetch_sub(1, Relaxed),
            Owner::Call { connection } => {
                let mut activity = connection.activity();
                activity.open_calls -= 1;
                activity.waiting_since = Some(Instant::now());
            }
        }
    }
}

/// Memory of the budget, which is given back when this is dropped.
pub struct Reservation {
    account: Arc<Account>,
    bytes: usize,
}

impl Reservation {
    pub fn account(&self) -> &Account {
        &self.account
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// Grows to at least this size if there is room now, and says whether there was.
    pub fn try_grow_to(&mut self, bytes: usize, purpose: Purpose) -> bool {
        if bytes > self.bytes && self.account.take(bytes - self.bytes, self.account.budget.ceiling(purpose)) {
            self.bytes = bytes;
        }
        bytes <= self.bytes
    }

    /// Grows to at least this size. If there is no room, it waits a little while others finish or give way.
    pub async fn grow_to(&mut self, bytes: usize, purpose: Purpose) -> Result<(), Error> {
        if self.try_grow_to(bytes, purpose) {
            return Ok(());
        }
        let account = self.account.clone();
        account.budget.check_fit(bytes, purpose)?;
        let attempt = || match self.try_grow_to(bytes, purpose) {
            true => Ok(()),
            false => Err(account.budget.shortfall(bytes - self.bytes, purpose)),
        };
        // Boxed, so that the many futures which never wait stay small.
        Box::pin(account.wait_for(Resource::Memory, attempt)).await
    }

    /// Takes over another reservation of the same account.
    pub(super) fn absorb(&mut self, mut other: Self) {
        self.bytes += std::mem::take(&mut other.bytes);
    }

    /// Sets the size to that of memory which exists already, whatever the budget has left.
    pub fn set(&mut self, bytes: usize) {
        if bytes > self.bytes {
            self.account.take(bytes - self.bytes, usize::MAX);
        } else if bytes < self.bytes {
            self.account.budget.used.fetch_sub(self.bytes - bytes, Relaxed);
            self.account.bytes.fetch_sub(self.bytes - bytes, Relaxed);
        }
        self.bytes = bytes;
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        if self.bytes >= MIB {
            self.account.activity().last_release = Some(Instant::now());
        }
        self.set(0);
    }
}
