//! Lists that are worked in parallel. The big ones also shard, resume and give samples.

use std::{
    ops::Range,
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use super::{
    Context, Encoded, Error, Source,
    arrow::{self, Column},
    error::InField,
    resume::{REPORT_INTERVAL, fraction, resume, shard},
    search::with_reports,
    source,
};
use crate::{
    api::{self, BulkPage, Encoding, ListEnd, ListProgress},
    engine::{self, Call, Fingerprint, PoolRunner, Position, Sink, Slices},
    work::{Cursor, Divisible, Drawable, SAMPLE_PLAN, Sampler, Shard, Slice},
};

/// Records are held back until there are this many bytes of them: small messages are slow.
const FULL_ENOUGH: usize = 32 * 1024;
/// But no longer than this.
const LONGEST_HOLD: Duration = Duration::from_millis(100);

/// A job whose output is encoded in the turn that makes it.
pub(super) struct Map<J: Divisible, T>(J, Box<dyn Fn(J::Output) -> T + Send + Sync>);

impl<J: Divisible, T> Map<J, T> {
    pub fn new(job: J, encode: impl Fn(J::Output) -> T + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self(job, Box::new(encode)))
    }
}

impl<J: Divisible, T: Send + 'static> Divisible for Map<J, T> {
    type Output = T;

    fn end(&self) -> Cursor {
        self.0.end()
    }

    fn scratch_bytes(&self) -> usize {
        self.0.scratch_bytes()
    }

    fn turns_per_slice(&self) -> u32 {
        self.0.turns_per_slice()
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
    pub encoding: Encoding,
    /// In the Arrow encoding, what a response without records holds.
    no_rows: Option<api::ArrowBatch>,
    limit: Option<u64>,
    shard: Shard,
    token: String,
    fingerprint: Option<Fingerprint>,
    /// The size and the seed.
    sample: Option<(u64, u64)>,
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
        let sample = options.sample.map(|size| (size, options.seed));
        let fingerprint = match sample {
            // A list's cursors follow from its order alone, so it has only ever one way of being divided.
            None if options.seed == 0 => Fingerprint::new(operation, identity, "in order", shard),
            None => return Err(Error::invalid("options.seed", "it chooses a sample, so set options.sample too")),
            Some((size, seed)) => Fingerprint::new(&format!("{operation} {size} {seed}"), identity, SAMPLE_PLAN, shard),
        };
        // A bad token is refused now, before any table is built for the job.
        resume(&fingerprint, &options.resume_token, &(0..Cursor::MAX))?;
        let encoding = Encoding::try_from(options.encoding).in_field("options.encoding")?;
        let api::ListOptions { limit, resume_token: token, .. } = options;
        Ok(Self { shard, token, fingerprint: Some(fingerprint), sample, ..Self::unsharded(encoding, limit) })
    }

    /// For a list without shards, tokens or samples.
    pub fn unsharded(encoding: Encoding, limit: Option<u64>) -> Self {
        let token = String::new();
        Self { encoding, no_rows: None, limit, shard: Shard::WHOLE, token, fingerprint: None, sample: None }
    }

    /// The Arrow encoder of a list whose output has these columns.
    pub fn arrow<T: Default, P: BulkPage, F: Fn(T) -> Vec<Column>>(
        &mut self,
        columns: F,
    ) -> impl Fn(T) -> Encoded<P> + use<T, P, F> {
        self.no_rows = Some(arrow::encode(columns(T::default())));
        move |output| {
            let mut page = P::default();
            *page.arrow_mut() = Some(arrow::encode(columns(output)));
            Encoded::unencoded(page)
        }
    }

    /// Lists a big list, or its sample. `encode` makes a response of a slice's output, in which a record takes up to
    /// `record_bytes`.
    pub async fn list<J: Drawable, P: BulkPage>(
        self,
        context: &mut Context,
        job: J,
        record_bytes: usize,
        encode: impl Fn(J::Output) -> Encoded<P> + Send + Sync + 'static,
    ) -> Result<Source<P>, Error> {
        let Some((size, seed)) = self.sample else { return self.list_all(context, job, record_bytes, encode).await };
        let sampler = Sampler::new(job, size, seed);
        let (span, from) = self.span_and_start(sampler.end())?;
        context.reserve(sampler.bytes()).await?;
        let call = context.call.clone();
        Ok(source(move |sink| async move {
            let runner = PoolRunner { call: call.clone(), record_bytes: record_bytes.max(size_of::<J::Key>()) };
            let no_records = || {
                let mut page = P::default();
                self.complete(&mut page, ListProgress::default(), &span, from);
                page
            };
            let sample = with_reports(&call, &sink, sampler.take(runner), no_records).await??;
            let slices =
                Slices::of_list(call.clone(), Map::new(sample, encode), from..span.end, record_bytes, self.limit);
            send(call, slices, span, self, sink).await
        }))
    }

    /// The same as [`list`](Self::list), for a list that has no samples.
    pub async fn list_all<J: Divisible, P: BulkPage>(
        self,
        context: &mut Context,
        job: J,
        record_bytes: usize,
        encode: impl Fn(J::Output) -> Encoded<P> + Send + Sync + 'static,
    ) -> Result<Source<P>, Error> {
        let (span, from) = self.span_and_start(job.end())?;
        context.reserve(job.scratch_bytes()).await?;
        let call = context.call.clone();
        let mut slices = Slices::of_list(call.clone(), Map::new(job, encode), from..span.end, record_bytes, self.limit);
        // So that a lack of memory refuses the call before its response headers.
        slices.start_next().await?;
        Ok(source(move |sink| send(call, slices, span, self, sink)))
    }

    /// The cursors of the shard, and the one at which this call begins.
    fn span_and_start(&self, end: Cursor) -> Result<(Range<Cursor>, Cursor), Error> {
        let span = self.shard.span(end);
        let from = match &self.fingerprint {
            Some(fingerprint) => resume(fingerprint, &self.token, &span)?.cursor,
            None => span.start,
        };
        Ok((span, from))
    }

    /// Adds what every response has: where the list stands, and in Arrow its schema.
    fn complete(&self, page: &mut impl BulkPage, mut progress: ListProgress, span: &Range<Cursor>, cursor: Cursor) {
        progress.fraction = fraction(span, cursor);
        progress.sampled = self.sample.is_some();
        if let Some(fingerprint) = &self.fingerprint {
            progress.resume_token = fingerprint.token(Position { cursor, sum: 0 });
            progress.plan = fingerprint.plan();
        }
        *page.progress_mut() = progress;
        if page.arrow_mut().is_none() {
            page.arrow_mut().clone_from(&self.no_rows);
        }
    }
}

async fn send<J: Divisible<Output = Encoded<P>>, P: BulkPage>(
    call: Call,
    mut slices: Slices<J>,
    span: Range<Cursor>,
    options: Options,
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
            // A response has one record batch, to which nothing can be added.
            _ if options.encoding == Encoding::Arrow => true,
            _ => sent_records == 0 || page.len() >= FULL_ENOUGH || last_sent.elapsed() >= LONGEST_HOLD,
        };
        if is_due || slices.is_finished() || outcome == Err(engine::Error::Draining) {
            let progress = progress(records, slices.rest().is_empty(), slices.is_finished());
            options.complete(&mut page.rest, progress, &span, slices.rest().start);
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

pub(super) fn progress(records: u64, is_exhausted: bool, is_at_limit: bool) -> ListProgress {
    let end = match (is_exhausted, is_at_limit) {
        (true, _) => ListEnd::Exhausted,
        (false, true) => ListEnd::LimitReached,
        (false, false) => ListEnd::Unspecified,
    };
    ListProgress { records, end: end.into(), ..ListProgress::default() }
}
