//! Streams of records: the big lists, which shard and resume, and the plain ones, which take a limit.

use std::{
    marker::PhantomData,
    ops::Range,
    time::{Duration, Instant},
};

use super::{
    Context, Encoded, Fault, Records, Source,
    fault::InField,
    resume::{REPORT_INTERVAL, fraction, resume, shard},
};
use crate::{
    api::{self, ListEnd, ListProgress, Page, wire::Content},
    engine::{Position, Reservation, Sink, Slices, Stamp, Stop},
    work::{Cursor, Divisible, SLICE_BYTES, Shard, Slice, pause},
};

/// Records are held back until there are this many bytes of them: small messages are slow.
const FULL_ENOUGH: usize = SLICE_BYTES / 4;
/// But no longer than this.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

pub(super) fn is_packed(encoding: i32, field: &str) -> Result<bool, Fault> {
    Ok(api::Encoding::try_from(encoding).in_field(field)? == api::Encoding::Packed)
}

/// A job whose output is put in another form, in the same turn.
pub(super) struct Worded<J, F>(pub J, pub F);

impl<J: Divisible, T: Send + 'static, F: Fn(J::Output) -> T + Send + Sync + 'static> Divisible for Worded<J, F> {
    type Output = T;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    fn reach(&self, from: Cursor, steps: u64) -> Cursor {
        self.0.reach(from, steps)
    }

    async fn run(&self, span: Range<Cursor>, max_records: u64) -> Slice<T> {
        self.0.run(span, max_records).await.map(&self.1)
    }
}

/// The checked options of a big list.
pub(super) struct Options {
    pub packed: bool,
    shard: Shard,
    stamp: Stamp,
    options: api::ListOptions,
}

impl Options {
    pub fn new(
        options: Option<api::ListOptions>,
        operation: &str,
        identity: impl Iterator<Item = u32>,
    ) -> Result<Self, Fault> {
        let options = options.unwrap_or_default();
        let shard = shard(options.shard)?;
        // A list's places follow from its order alone, so it has only ever one way of being divided.
        let stamp = Stamp::new(operation, identity, "in order", shard);
        // A bad token is refused now, before any table is built for the job.
        resume(&stamp, &options.resume_token, &(0..Cursor::MAX))?;
        Ok(Self { packed: is_packed(options.encoding, "options.encoding")?, shard, stamp, options })
    }

    pub fn list<J: Divisible>(self, job: J, record_bytes: usize) -> Result<List<J>, Fault> {
        let span = self.shard.span(job.end());
        let from = resume(&self.stamp, &self.options.resume_token, &span)?.place;
        Ok(List { span, from, stamp: Some(self.stamp), ..List::whole(job, record_bytes, self.options.limit) })
    }
}

/// A list that is worked in parallel.
pub(super) struct List<J> {
    job: J,
    span: Range<Cursor>,
    from: Cursor,
    /// The memory that a record takes in a response.
    record_bytes: usize,
    limit: Option<u64>,
    stamp: Option<Stamp>,
    /// For what the job itself holds.
    pub memory: Option<Reservation>,
}

impl<J: Divisible> List<J> {
    /// A list without shards or tokens.
    pub fn whole(job: J, record_bytes: usize, limit: Option<u64>) -> Self {
        Self { span: 0..job.end(), job, from: 0, record_bytes, limit, stamp: None, memory: None }
    }
}

impl<J: Divisible<Output = Encoded<R>>, R: Page> Source for List<J> {
    type Response = R;

    async fn pour(self, context: Context, sink: Sink<J::Output>) -> Result<(), Fault> {
        let Self { job, span, from, record_bytes, limit, stamp, memory: _memory } = self;
        let mut slices = Slices::of_list(context.call.clone(), job, from..span.end, record_bytes, limit);
        let (mut page, mut held, mut records) = (None::<J::Output>, 0, 0);
        let mut last_sent = Instant::now();
        loop {
            let is_draining = match slices.next().await {
                Ok(Some(slice)) => {
                    match &mut page {
                        Some(page) if held > 0 => page.append(slice.output),
                        _ => page = Some(slice.output),
                    }
                    held += slice.records;
                    false
                }
                Ok(None) => false,
                Err(Stop::Draining) => true,
                Err(stop) => return Err(stop.into()),
            };

            let is_due = match held {
                0 => last_sent.elapsed() >= REPORT_INTERVAL,
                _ => records == 0 || held as usize * record_bytes >= FULL_ENOUGH || last_sent.elapsed() >= LONGEST_HOLD,
            };
            if is_due || is_draining || slices.is_finished() {
                context.count_records(held);
                records += std::mem::take(&mut held);
                let (mut page, place) = (page.take().unwrap_or_default(), slices.rest().start);
                *page.progress_mut() = ListProgress {
                    records,
                    fraction: fraction(&span, place),
                    resume_token: stamp
                        .as_ref()
                        .map(|stamp| stamp.token(Position { place, sum: 0 }))
                        .unwrap_or_default(),
                    end: end(slices.rest().is_empty(), slices.is_finished()).into(),
                    plan: stamp.as_ref().map(Stamp::plan).unwrap_or_default(),
                };
                sink.send(page).await?;
                last_sent = Instant::now();
            }
            if is_draining {
                return Err(Stop::Draining.into());
            }
            if slices.is_finished() {
                return Ok(());
            }
        }
    }
}

fn end(is_exhausted: bool, is_at_limit: bool) -> ListEnd {
    match (is_exhausted, is_at_limit) {
        (true, _) => ListEnd::Exhausted,
        (false, true) => ListEnd::LimitReached,
        (false, false) => ListEnd::Unspecified,
    }
}

/// A reader takes in one response of a plain list while the next is made, and uses its memory again.
const MOST_RECORDS: u64 = 1024;

/// A list that one thread makes as fast as it can be sent.
pub(super) struct PlainList<I, R> {
    records: I,
    expected: usize,
    limit: Option<u64>,
    response: PhantomData<R>,
}

impl<I, R> PlainList<I, R> {
    /// `expected` is about how many records there are.
    pub fn new(records: I, expected: usize, limit: Option<u64>) -> Self {
        Self { records, expected, limit, response: PhantomData }
    }
}

impl<I: Iterator<Item: Content + Send> + Send + 'static, R: Page> Source for PlainList<I, R> {
    type Response = R;

    async fn pour(self, context: Context, sink: Sink<Encoded<R>>) -> Result<(), Fault> {
        let call = context.call.clone();
        let (mut rest, limit) = (self.records.peekable(), self.limit.unwrap_or(u64::MAX));
        call.run(async move {
            let mut records = 0;
            loop {
                let (mut some, earlier) = (Records::new(), records);
                let most = limit.min(earlier + MOST_RECORDS);
                while let Some(record) = rest.next_if(|_| records < most && !some.is_full()) {
                    some.push(&record);
                    records += 1;
                }
                context.count_records(records - earlier);
                let end = end(rest.peek().is_none(), records == limit);
                let fraction =
                    if end == ListEnd::Exhausted { 1.0 } else { (records as f64 / self.expected as f64).min(1.0) };
                let mut page = some.into_response::<R>();
                *page.progress_mut() = ListProgress { records, fraction, end: end.into(), ..ListProgress::default() };
                sink.send(page).await?;
                if end != ListEnd::Unspecified {
                    return Ok(());
                }
                pause().await;
            }
        })
        .await
    }
}
