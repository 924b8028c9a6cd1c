//! Lists that survive their workers.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, future, stream, stream::BoxStream};
use prost::Message;
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tokio_util::task::AbortOnDropHandle;
use tonic::Streaming;

use super::{
    Error, Listing, Method, Workers, check_plan,
    retry::{Retry, cut_short},
};
use crate::{
    Shard,
    api::{ListEnd, Page},
};

/// The responses that a part may receive ahead of its turn: about 12 MiB.
const AHEAD: usize = 32;
/// Parts aim at a size that fits there.
const PART_BYTES: usize = 8 << 20;
/// And at a time that keeps the workers evenly busy.
const PART_TIME: Duration = Duration::from_secs(2);

pub type Pages<P> = BoxStream<'static, Result<P, Error>>;

/// Runs a producer as a task, so that receiving goes on while the caller writes.
fn produce<P: Send + 'static, F>(ahead: usize, producer: impl FnOnce(mpsc::Sender<P>) -> F) -> Pages<P>
where
    F: Future<Output = Result<(), Error>> + Send + 'static,
{
    let (sender, receiver) = mpsc::channel(ahead);
    let task = stream::once(AbortOnDropHandle::new(tokio::spawn(producer(sender))));
    let failure = task.filter_map(|outcome| {
        future::ready(outcome.unwrap_or_else(|panic| Err(Error::Failed(panic.to_string()))).err())
    });
    ReceiverStream::new(receiver).map(Ok).chain(failure.map(Err)).boxed()
}

/// The responses of a shard, as one worker would have sent them. Only their tokens may be those of parts.
pub fn list<L: Listing>(workers: &Workers, mut request: L, shard: Shard) -> Pages<L::Page> {
    let workers = workers.clone();
    // Parts could not know their share of a limit.
    if workers.is_single() || request.options().limit.is_some() {
        produce(2, |out| resume(workers, request, shard, out))
    } else {
        produce(2, |out| spread(workers, request, shard, out))
    }
}

/// A stream without tokens. It is tried again only until a worker takes it.
pub fn plain_list<P: Page, M: Method<Response = Streaming<P>>>(workers: &Workers, request: M) -> Pages<P> {
    let workers = workers.clone();
    produce(2, |out| async move {
        let mut responses = workers.call(request).await?;
        loop {
            let mut page = responses.message().await?.ok_or_else(cut_short)?;
            let is_last = page.progress_mut().end() != ListEnd::Unspecified;
            if out.send(page).await.is_err() || is_last {
                return Ok(());
            }
        }
    })
}

async fn resume<L: Listing>(
    workers: Workers,
    mut request: L,
    shard: Shard,
    out: mpsc::Sender<L::Page>,
) -> Result<(), Error> {
    request.options().shard = Some(shard.into());
    let (limit, mut retry, mut records) = (request.options().limit, Retry::new(&workers), 0);
    loop {
        let (mut responses, earlier) = (retry.call(&request).await?, records);
        let failure = loop {
            let mut page = match responses.message().await {
                Ok(Some(page)) => page,
                Ok(None) => break cut_short(),
                Err(status) => break status,
            };
            retry.note_progress();
            let progress = page.progress_mut();
            progress.records += earlier;
            records = progress.records;
            request.options().resume_token.clone_from(&progress.resume_token);
            request.options().limit = limit.map(|limit| limit - records);
            if progress.end() != ListEnd::Unspecified {
                // Reading the status lets the worker see the call end well.
                _ = responses.message().await;
                _ = out.send(page).await;
                return Ok(());
            }
            _ = out.send(page).await;
        };
        retry.recover(failure).await?;
    }
}

/// Cuts a shard into parts by halving. Parts of different sizes still tile it, since shards nest.
struct Cutter {
    /// The next part, as one of `1 << halvings`.
    next: u64,
    halvings: u32,
    most_halvings: u32,
    wanted_halvings: u32,
}

impl Cutter {
    const FIRST_HALVINGS: u32 = 6;
    /// Even a short list has parts for several workers.
    const FEWEST_HALVINGS: u32 = 3;
    /// A small part may be a sparse stretch, so the next is at most this many doublings larger.
    const MOST_DOUBLINGS: f64 = 2.0;

    fn new(shard: Shard) -> Self {
        let most_halvings = shard.count().leading_zeros();
        Self { next: 0, halvings: 0, most_halvings, wanted_halvings: Self::FIRST_HALVINGS }
    }

    fn cut(&mut self) -> Option<Shard> {
        let wanted = self.wanted_halvings.min(self.most_halvings);
        // A part can grow only where a larger one would begin.
        let halvings = wanted.max(self.halvings.saturating_sub(self.next.trailing_zeros()));
        (self.next, self.halvings) = ((self.next << halvings >> self.halvings) + 1, halvings);
        Shard::new((self.next - 1) as u32, 1 << halvings).ok()
    }

    /// Sizes later parts by one that has ended.
    fn learn(&mut self, part: Shard, bytes: usize, waited: Duration) {
        let load = (bytes as f64 / PART_BYTES as f64).max(waited.div_duration_f64(PART_TIME));
        let more_halvings = load.log2().ceil().max(-Self::MOST_DOUBLINGS) as i32;
        self.wanted_halvings = part.count().ilog2().saturating_add_signed(more_halvings).max(Self::FEWEST_HALVINGS);
    }
}

async fn spread<L: Listing>(
    workers: Workers,
    request: L,
    shard: Shard,
    out: mpsc::Sender<L::Page>,
) -> Result<(), Error> {
    let (mut cutter, mut window) = (Cutter::new(shard), VecDeque::new());
    let (mut earlier, mut plan) = (0, String::new());
    loop {
        while let Some(part) = (window.len() <= workers.count()).then(|| cutter.cut()).flatten() {
            let nested = shard.split(part).expect("the cutter keeps within the most shards");
            window.push_back((part, produce(AHEAD, |out| resume(workers.clone(), request.clone(), nested, out))));
        }
        let Some((part, mut pages)) = window.pop_front() else { return Ok(()) };
        let (mut bytes, mut waited, mut records) = (0, Duration::ZERO, 0);
        loop {
            let asked = Instant::now();
            let Some(mut page) = pages.next().await.transpose()? else { break };
            waited += asked.elapsed();
            bytes += page.encoded_len();

            let progress = page.progress_mut();
            check_plan(&mut plan, &progress.plan)?;
            records = progress.records;
            progress.records += earlier;
            progress.fraction = (f64::from(part.index()) + progress.fraction) / f64::from(part.count());
            if part.index() + 1 < part.count() {
                progress.set_end(ListEnd::Unspecified);
            }
            _ = out.send(page).await;
        }
        earlier += records;
        cutter.learn(part, bytes, waited);
    }
}
