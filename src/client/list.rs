//! Spreads a list over the workers, and resumes on another the part of one that is lost.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future, stream, stream::BoxStream};
use prost::Message;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::{Code, Status, Streaming};

use super::{
    Client, Error, Listing, Method, check_plan, checked_shard,
    error::cut_short,
    retry::{Call, Retry},
};
use crate::{
    Shard,
    api::{ListEnd, ListOptions, Page},
};

/// The pages that are received while the caller works on an earlier one.
const PAGES_AHEAD: usize = 2;
/// The pages that a part may receive before its turn: about 12 MiB.
const PART_PAGES_AHEAD: usize = 32;
/// Parts aim at a size that fits in those pages, and at a time that keeps the workers evenly busy.
const PART_BYTES: usize = 8 << 20;
const PART_TIME: Duration = Duration::from_secs(2);

/// The responses of a list, in order. If it ends without an error, the list is whole.
pub type Pages<P> = BoxStream<'static, Result<P, Error>>;

impl Client {
    /// Lists on all workers, in the order that one worker would. If the request names a shard, this lists that shard.
    ///
    /// Each page's progress is that of the whole list. Pages have a resume token only if the list runs as one stream,
    /// which it does on a single worker, with a limit, as a sample, or from a token.
    pub fn list<L: Listing>(&self, mut request: L) -> Pages<L::Page> {
        let client = self.clone();
        // Parts could not know their share of a limit, and a token is of the shard as a whole.
        // Each part of a sample would have to take all of it.
        let ListOptions { limit, resume_token, sample, .. } = request.options();
        if self.pool.is_single() || limit.is_some() || !resume_token.is_empty() || sample.is_some() {
            spawn_pages(PAGES_AHEAD, |out| async move { Retry::new(&client).run(&mut Part::new(request, out)).await })
        } else {
            spawn_pages(PAGES_AHEAD, |out| spread(client, request, out))
        }
    }

    /// Reads a list that has no resume tokens. It is tried again only until its first page comes.
    pub fn stream<P: Page>(&self, request: impl Method<Response = Streaming<P>>) -> Pages<P> {
        let retry = Retry::new(self);
        spawn_pages(PAGES_AHEAD, |out| async move {
            let (mut page, mut responses) = retry.run(&mut FirstPage(request)).await?;
            while page.progress_mut().end() == ListEnd::Unspecified {
                _ = out.send(page).await;
                page = responses.message().await?.ok_or_else(cut_short)?;
            }
            // Reading the status lets the worker see the call end well.
            _ = responses.message().await;
            _ = out.send(page).await;
            Ok(())
        })
    }
}

/// Runs a producer of pages as a task, so that receiving goes on while the caller works.
fn spawn_pages<P: Send + 'static, F>(ahead: usize, producer: impl FnOnce(mpsc::Sender<P>) -> F) -> Pages<P>
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(ahead);
    let task = stream::once(AbortOnDropHandle::new(tokio::spawn(producer(sender))));
    let error = task.filter_map(|outcome| future::ready(outcome.map_err(Error::from).flatten().err()));
    ReceiverStream::new(receiver).map(Ok).chain(error.map(Err)).boxed()
}

struct FirstPage<M>(M);

impl<P: Page, M: Method<Response = Streaming<P>>> Call for FirstPage<M> {
    type Output = (P, Streaming<P>);

    async fn attempt(&mut self, retry: &mut Retry) -> Result<Self::Output, Status> {
        let mut responses = retry.send(&self.0).await?;
        Ok((responses.message().await?.ok_or_else(cut_short)?, responses))
    }
}

/// One shard of a list, which is resumed from the last page that it passed on.
struct Part<L: Listing> {
    request: L,
    out: mpsc::Sender<L::Page>,
    records: u64,
    is_done: bool,
    /// Tells the later parts of the list to give up their room on the workers.
    make_room: Arc<Notify>,
}

impl<L: Listing> Part<L> {
    fn new(request: L, out: mpsc::Sender<L::Page>) -> Self {
        Self { request, out, records: 0, is_done: false, make_room: Arc::default() }
    }

    /// Passes on the rest of the pages. It may be cancelled at any point, and loses none.
    async fn receive(&mut self, retry: &mut Retry) -> Result<(), Status> {
        let mut responses = retry.send(&self.request).await?;
        let earlier_records = self.records;
        let limit = self.request.options().limit;
        while !self.is_done {
            let mut page = responses.message().await?.ok_or_else(cut_short)?;
            retry.note_progress();
            let Ok(slot) = self.out.reserve().await else { return Ok(()) };
            let progress = page.progress_mut();
            if self.request.options().sample.is_some() && !progress.sampled {
                return Err(Status::failed_precondition("the worker is of a release that takes no samples"));
            }
            self.request.options().resume_token.clone_from(&progress.resume_token);
            self.request.options().limit = limit.map(|limit| limit.saturating_sub(progress.records));
            progress.records += earlier_records;
            self.records = progress.records;
            self.is_done = progress.end() != ListEnd::Unspecified;
            slot.send(page);
        }
        // Reading the status lets the worker see the call end well.
        _ = responses.message().await;
        Ok(())
    }

    /// Before its turn, a part gets one attempt, which it gives up if the part that is needed next has no room. So
    /// later parts never keep that one out, and never run out of time while they wait behind it.
    async fn run(mut self, client: Client, turn: oneshot::Receiver<()>) -> Result<(), Error> {
        let make_room = self.make_room.clone();
        let mut early = Retry::new(&client);
        tokio::select! {
            outcome = self.receive(&mut early) => outcome.unwrap_or_else(|status| early.note_failure(&status)),
            () = make_room.notified() => {}
        }
        drop(early);
        if self.is_done || turn.await.is_err() {
            return Ok(());
        }
        Retry::new(&client).run(&mut self).await
    }
}

impl<L: Listing> Call for Part<L> {
    type Output = ();

    async fn attempt(&mut self, retry: &mut Retry) -> Result<(), Status> {
        let outcome = self.receive(retry).await;
        if outcome.as_ref().is_err_and(|status| status.code() == Code::ResourceExhausted) {
            self.make_room.notify_waiters();
        }
        outcome
    }
}

/// Keeps a part under way for each worker and one more, and passes their pages on in order.
async fn spread<L: Listing>(client: Client, mut request: L, out: mpsc::Sender<L::Page>) -> Result<(), Error> {
    let shard = checked_shard(request.options().shard)?;
    let make_room = Arc::new(Notify::new());
    let mut splitter = Splitter::new(shard);
    let mut window = VecDeque::new();
    let mut earlier_records = 0;
    let mut plan = String::new();
    loop {
        while window.len() <= client.pool.size()
            && let Some(part) = splitter.next_part()
        {
            request.options().shard =
                Some(shard.split(part).expect("the splitter keeps within the most shards").into());
            let (give_turn, turn) = oneshot::channel();
            let pages = spawn_pages(PART_PAGES_AHEAD, |out| {
                Part { make_room: make_room.clone(), ..Part::new(request.clone(), out) }.run(client.clone(), turn)
            });
            window.push_back((part, give_turn, pages));
        }
        let Some((part, give_turn, mut pages)) = window.pop_front() else { return Ok(()) };
        _ = give_turn.send(());

        let mut bytes = 0;
        let mut records = 0;
        let mut waited = Duration::ZERO;
        loop {
            let asked = Instant::now();
            let Some(mut page) = pages.next().await.transpose()? else { break };
            waited += asked.elapsed();
            bytes += page.encoded_len();

            let progress = page.progress_mut();
            check_plan(&mut plan, &progress.plan)?;
            records = progress.records;
            progress.records += earlier_records;
            progress.fraction = (f64::from(part.index()) + progress.fraction) / f64::from(part.count());
            // The token is of the part, and so of no use to the caller.
            progress.resume_token.clear();
            if part.index() + 1 < part.count() {
                progress.set_end(ListEnd::Unspecified);
            }
            _ = out.send(page).await;
        }
        earlier_records += records;
        splitter.learn(part, bytes, waited);
    }
}

/// Splits a shard into parts by halving. Parts of different sizes still cover it exactly, because shard `i` of `k`
/// is the same as shards `2i` and `2i + 1` of `2k`.
struct Splitter {
    /// The index of the next part, as one of `1 << halvings`.
    next: u64,
    halvings: u32,
    most_halvings: u32,
    wanted_halvings: u32,
}

impl Splitter {
    const FIRST_HALVINGS: u32 = 6;
    /// Even a short list has parts for several workers.
    const FEWEST_HALVINGS: u32 = 3;
    /// A small part may be a sparse stretch, so the next is at most this many doublings larger.
    const MOST_DOUBLINGS: f64 = 2.0;

    fn new(shard: Shard) -> Self {
        let most_halvings = shard.count().leading_zeros();
        Self { next: 0, halvings: 0, most_halvings, wanted_halvings: Self::FIRST_HALVINGS }
    }

    fn next_part(&mut self) -> Option<Shard> {
        let wanted = self.wanted_halvings.min(self.most_halvings);
        // A part can grow only where a larger one would begin.
        let halvings = wanted.max(self.halvings.saturating_sub(self.next.trailing_zeros()));
        let index = self.next << halvings >> self.halvings;
        let part = Shard::new(index as u32, 1 << halvings).ok()?;
        self.next = index + 1;
        self.halvings = halvings;
        Some(part)
    }

    /// Sizes later parts by one that has ended.
    fn learn(&mut self, part: Shard, bytes: usize, waited: Duration) {
        let load = (bytes as f64 / PART_BYTES as f64).max(waited.div_duration_f64(PART_TIME));
        let more_halvings = load.log2().ceil().max(-Self::MOST_DOUBLINGS) as i32;
        self.wanted_halvings = part.count().ilog2().saturating_add_signed(more_halvings).max(Self::FEWEST_HALVINGS);
    }
}
