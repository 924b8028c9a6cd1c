//! One piece of work in each of its forms.

use std::{cell::OnceCell, hint::black_box, ops::Range};

use bytes::Bytes;
use puzzled::{
    Divisible, Place,
    api::{self, Encoding, Page},
    finish,
};

use crate::{
    common::{
        client::{decode, encode},
        questions::Question,
    },
    line::Line,
};

pub const ALL_FORMATS: &[&str] = &["text", "jsonl", "csv", "packed"];
pub const TEXT_FORMATS: &[&str] = &["text", "jsonl", "csv"];
pub const BOTH_ENCODINGS: &[Encoding] = &[Encoding::Readable, Encoding::Packed];
pub const READABLE: &[Encoding] = &[Encoding::Readable];

/// Gives a list's number of records, or an answer's figure.
pub type Work = Box<dyn Fn() -> u64>;

pub struct Feature {
    pub library: Work,
    /// The same in AVX2, where the processor has something wider.
    pub avx2: Option<Work>,
    pub call: Call,
    /// Of the command. None if it has no such feature.
    pub formats: &'static [&'static str],
    /// For the command's `--input`.
    pub input: Option<String>,
}

pub enum Call {
    Question { question: Question, fits_batch: bool, track: Option<Track> },
    List(List),
}

/// A count's `Track…` method, which takes the same request, and how to read its sum.
pub struct Track(pub &'static str, pub fn(Bytes) -> u64);

pub struct List {
    pub method: &'static str,
    pub encodings: &'static [Encoding],
    pub request: Box<dyn Fn(api::ListOptions) -> Bytes>,
    pub progress: fn(Bytes) -> api::ListProgress,
}

impl Feature {
    pub fn new(call: Call, formats: &'static [&'static str], library: impl Fn() -> u64 + 'static) -> Self {
        Self { library: Box::new(library), avx2: None, call, formats, input: None }
    }

    pub fn reading(self, input: String) -> Self {
        Self { input: Some(input), ..self }
    }
}

impl Call {
    pub fn question(question: Question) -> Self {
        Self::Question { question, fits_batch: true, track: None }
    }

    pub fn list<Response: Page, Request: prost::Message>(
        method: &'static str,
        encodings: &'static [Encoding],
        request: impl Fn(api::ListOptions) -> Request + 'static,
    ) -> Self {
        let progress = |bytes| decode::<Response>(bytes).progress_mut().clone();
        Self::List(List { method, encodings, request: Box::new(move |options| encode(&request(options))), progress })
    }
}

pub fn count_options(line: Line) -> Option<api::CountOptions> {
    line.has("--shard").then(|| api::CountOptions { shard: Some(line.shard().into()), ..Default::default() })
}

/// Lists the line's part of a job. Only the first run looks for the place to resume from.
pub fn list_job<J: Divisible>(line: Line, job: impl Fn() -> J) -> impl Fn() -> u64 {
    let (shard, start) = (line.shard(), OnceCell::new());
    let (skipped, limit) = (line.get("after").unwrap_or(0), line.get("--limit").unwrap_or(u64::MAX));
    move || {
        let job = job();
        let span = shard.span(job.end());
        let start = *start.get_or_init(|| take(&job, span.clone(), skipped).1);
        take(&job, start..span.end, limit).0
    }
}

/// Gives the number of records, and where they ended.
fn take(job: &impl Divisible, mut span: Range<Place>, limit: u64) -> (u64, Place) {
    let mut records = 0;
    while !span.is_empty() && records < limit {
        let slice = black_box(finish(job.run(span.clone(), (limit - records).min(1 << 16))));
        (records, span.start) = (records + slice.records, slice.next);
    }
    (records, span.start)
}

/// Makes every record, and counts them.
pub fn made(records: impl Iterator) -> u64 {
    records.fold(0, |count, record| {
        black_box(record);
        count + 1
    })
}
