//! Streams of records: the big lists, which shard and resume, and the plain ones, which take only a limit.

use std::{
    ops::Range,
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use super::{
    Context, Encoded, Error, Source,
    error::InField,
    resume::{REPORT_INTERVAL, fraction, resume, shard},
    source,
};
use crate::{
    api::{self, ListEnd, ListProgress, Page},
    engine::{self, Call, Fingerprint, Position, Purpose, Sink, Slices},
    work::{Cursor, Divisible, Shard, Slice, pause},
};

/// Records are held back until there are this many bytes of them: small messages are slow.
const FULL_ENOUGH: usize = 32 * 1024;
/// But no longer than this.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

pub(super) fn is_packed(encoding: i32, field: &str) -> Result<bool, Error> {
    Ok(api::Encoding::try_from(encoding).in_field(field)? == api::Encoding::Packed)
}

/// A job whose output is encoded in the turn that makes it.
struct Map<J, F>(J, F);

impl<J: Divisible, T: Send + 'static, F: Fn(J::Output) -> T + Send + Sync + 'static> Divisible for Map<J, F> {
    type Output = T;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    fn scratch_bytes(&self) -> usize {
        self.0.scratch_bytes()
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        self.0.reach(from, steps)
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<T> {
        self.0.run(span, max_records).await.map(&self.1)
    }
}

/// The checked options of a list that is worked in parallel.
pub(super) struct Options {
    pub packed: bool,
    limit: Option<u64>,
    shard: Shard,
    token: String,
    fingerprint: Option<Fingerprint>,
}

impl Options {
    /// `operation` and `identity` say which list it is, for its tokens.
    pub fn new(
        options: Option<api::ListOptions>,
        operation: &str,
        identity: impl Iterator<Item = u32>,
    ) -> Result<Self, Error> {
        let options = options.unwrap_or_default();
        let shard = shard(options.shard)?;
        // A list's cursors follow from its order alone, so it has only ever one way of being divided.
        let fingerprint = Fingerprint::new(operation, identity, "in order", shard);
        // A bad token is refused now, before any table is built for the job.
        resume(&fingerprint, &options.resume_token, &(0..Cursor::MAX))?;
        let packed = is_packed(options.encoding, "options.encoding")?;
        Ok(Self { packed, limit: options.limit, shard, token: options.resume_token, fingerprint: Some(fingerprint) })
    }

    /// For a list without shards or tokens.
    pub fn unsharded(packed: bool, limit: Option<u64>) -> Self {
        Self { packed, limit, shard: Shard::WHOLE, token: String::new(), fingerprint: None }
    }

    /// `encode` makes a response of a slice's output, in which a record takes up to `record_bytes`.
    pub async fn list<J: Divisible, P: Page>(
        self,
        context: &mut Context,
        job: J,
        record_bytes: usize,
        encode: impl Fn(J::Output) -> Encoded<P> + Send + Sync + 'static,
    ) -> Result<Source<P>, Error> {
        let span = self.shard.span(job.end());
        let from = match &self.fingerprint {
            Some(fingerprint) => resume(fingerprint, &self.token, &span)?.cursor,
            None => span.start,
        };
        context.reserve(job.scratch_bytes()).await?;
        let call = context.call.clone();
        let mut slices = Slices::of_list(call.clone(), Map(job, encode), from..span.end, record_bytes, self.limit);
        // So that a lack of memory refuses the call before its response headers.
        slices.start_next().await?;
        Ok(source(move |sink| send(call, slices, span, self.fingerprint, sink)))
    }
}

async fn send<J: Divisible<Output = Encoded<P>>, P: Page>(
    call: Call,
    mut slices: Slices<J>,
    span: Range<Cursor>,
    fingerprint: Option<Fingerprint>,
    sink: Sink<Encoded<P>>,
) -> Result<(), Error> {
    let mut page = Encoded::default();
    let mut records = 0;
    let mut sent_records = 0;
    let mut last_sent = Instant::now();
    loop {
        let outcome = slices.next().await.map(|next| {
            let Some((slice, memory)) = next else { return };
            if records > sent_records {
                page.append(slice.output);
            } else {
                page = slice.output;
            }
            page.keep(memory);
            records += slice.records;
        });

        let is_due = match records - sent_records {
            0 => last_sent.elapsed() >= REPORT_INTERVAL,
            _ => sent_records == 0 || page.len() >= FULL_ENOUGH || last_sent.elapsed() >= LONGEST_HOLD,
        };
        if is_due || slices.is_finished() || outcome == Err(engine::Error::Draining) {
            let cursor = slices.rest().start;
            let mut progress = progress(records, slices.rest().is_empty(), slices.is_finished());
            progress.fraction = fraction(&span, cursor);
            if let Some(fingerprint) = &fingerprint {
                progress.resume_token = fingerprint.token(Position { cursor, sum: 0 });
                progress.plan = fingerprint.plan();
            }
            *page.rest.progress_mut() = progress;
            call.account.records.fetch_add(records - sent_records, Relaxed);
            sent_records = records;
            sink.send(std::mem::take(&mut page)).await?;
            last_sent = Instant::now();
        }
        outcome?;
        if slices.is_finished() {
            return Ok(());
        }
        slices.wait_for_reader(&sink).await?;
    }
}

fn progress(records: u64, is_exhausted: bool, is_at_limit: bool) -> ListProgress {
    let end = match (is_exhausted, is_at_limit) {
        (true, _) => ListEnd::Exhausted,
        (false, true) => ListEnd::LimitReached,
        (false, false) => ListEnd::Unspecified,
    };
    ListProgress { records, end: end.into(), ..ListProgress::default() }
}

/// A response of a plain list ends with the record that brings it to this size.
const PLAIN_PAGE_BYTES: usize = 128 * 1024;

/// A list that one thread makes as fast as it can be sent. `expected` is about how many records there are.
pub(super) fn plain<P: Page>(
    context: &Context,
    records: impl Iterator<Item = P::Record> + Send + 'static,
    expected: usize,
    limit: Option<u64>,
) -> Source<P> {
    let call = context.call.clone();
    let limit = limit.unwrap_or(u64::MAX);
    let send = move |call: Call, sink: Sink<Encoded<P>>| async move {
        let mut rest = records.peekable();
        let mut count = 0;
        let mut one = P::default();
        loop {
            sink.ready().await?;
            let mut memory = call.account.reservation();
            memory.grow_to(2 * PLAIN_PAGE_BYTES, Purpose::Work).await?;
            let mut bytes = Vec::with_capacity(PLAIN_PAGE_BYTES * 3 / 2);
            let earlier = count;
            while let Some(record) = rest.next_if(|_| count < limit && bytes.len() < PLAIN_PAGE_BYTES) {
                one.records_mut().clear();
                one.records_mut().push(record);
                one.encode(&mut bytes).expect("a vector has room for any message");
                count += 1;
            }
            call.account.records.fetch_add(count - earlier, Relaxed);

            let is_exhausted = rest.peek().is_none();
            let mut page = Encoded::<P>::from_bytes(bytes);
            page.keep(memory);
            *page.rest.progress_mut() = ListProgress {
                fraction: if is_exhausted { 1.0 } else { (count as f64 / expected as f64).min(1.0) },
                ..progress(count, is_exhausted, count == limit)
            };
            sink.send(page).await?;
            if is_exhausted || count == limit {
                return Ok(());
            }
            pause().await;
        }
    };
    source(move |sink| async move { call.spawn(send(call.clone(), sink)).await? })
}
