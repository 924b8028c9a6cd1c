//! A bounded mix of the largest requests, against a worker with default budgets under a memory limit.

use std::{
    cell::Cell,
    hash::{DefaultHasher, Hash, Hasher},
};

use bytes::Bytes;
use futures_util::future::join_all;
use prost::Message;
use puzzled::api::{BatchAnswer, FindSolutionsResponse, batch_answer::Response};
use tonic::{Code, Status};

use super::{
    MIB, calls,
    cgroup::Cgroup,
    is_clean_refusal, largest, soon,
    wire::{Call, Wire},
};
use crate::common::Process;

#[derive(Debug, Default)]
pub struct Outcome {
    /// Without a cgroup the budgets are set by hand, and only the peak shows what a limit would have done.
    pub had_cgroup: bool,
    pub peak_bytes: usize,
    /// Calls that ended as they do on an idle worker.
    pub right: usize,
    /// Calls that were told to try again, whole or for some of their items.
    pub refused: usize,
    /// Those of them that gave way by losing their connection.
    pub closed: usize,
}

/// Whether a status tells the truth about a full worker.
pub fn is_clean(status: &Status) -> bool {
    is_clean_refusal(status) || status.code() == Code::Unavailable && status.message().contains("gave way")
}

/// The fields of any streamed response. A list's progress is the last of them.
#[derive(Message)]
struct Fields {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    first: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "2")]
    second: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "3")]
    third: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "4")]
    fourth: Vec<Bytes>,
    #[prost(bytes = "bytes", repeated, tag = "5")]
    fifth: Vec<Bytes>,
}

/// A digest of how a call ends, wherever its stream is cut into responses. None if it was cleanly refused.
async fn digest(wire: &Wire, call: &Call, closed: &Cell<usize>) -> Option<u64> {
    let is_batch = call.method.ends_with("RunBatch");
    let is_list = ["/List", "/Explore", "/Mark"].iter().any(|name| call.method.contains(name));
    let mut columns: [DefaultHasher; 5] = Default::default();
    let mut has_refused_item = false;
    let take = |message: Bytes| {
        if call.method.ends_with("FindSolutions") {
            // How often a search reports its progress depends on the load.
            let pieces = FindSolutionsResponse::decode(message).unwrap().pieces;
            return pieces.iter().for_each(|piece| columns[0].write(&piece.encode_to_vec()));
        }
        if !is_batch && (!is_list || call.method.ends_with("ListTypes")) {
            return columns[0].write(&message);
        }
        let Fields { first, second, third, fourth, fifth } = Fields::decode(message).unwrap();
        let mut fields = [first, second, third, fourth, fifth];
        if is_batch {
            let mut short = fields[0].iter().filter(|answer| answer.len() < 256);
            has_refused_item |= short.any(|answer| match BatchAnswer::decode(answer.clone()).unwrap().response {
                Some(Response::Error(error)) => {
                    matches!(error.code.into(), Code::ResourceExhausted | Code::Unavailable)
                }
                _ => false,
            });
        } else {
            fields.iter_mut().rfind(|field| !field.is_empty()).unwrap().clear();
        }
        for (column, field) in columns.iter_mut().zip(fields) {
            field.iter().for_each(|bytes| column.write(bytes));
        }
    };
    let outcome = soon(async { wire.begin(call).await?.each_message(take).await }).await;
    let mut all = DefaultHasher::new();
    match outcome {
        Err(status) if is_clean(&status) => return None,
        // This one thread reads for many callers, and may leave one unread for long enough to lose its connection.
        Err(status) if status.code() == Code::Aborted => {
            closed.set(closed.get() + 1);
            return None;
        }
        Err(status) => {
            let codes = [Code::InvalidArgument, Code::OutOfRange, Code::FailedPrecondition];
            assert!(codes.contains(&status.code()), "{}: {status}", call.method);
            status.code().hash(&mut all);
        }
        Ok(()) => columns.iter().for_each(|column| all.write_u64(column.finish())),
    }
    (!has_refused_item).then(|| all.finish())
}

/// Makes each call `copies` times at once, then all of them together among streams that are never read.
/// It panics if the worker dies, or a call is neither right nor cleanly refused.
pub async fn run(limit_mib: usize, copies: usize) -> Outcome {
    let cgroup = Cgroup::with_memory_limit(limit_mib);
    let usable_mib = (limit_mib - 16) * 2 / 3;
    let table_mib = (usable_mib * 352 / 672).min(352);
    let budgets = [usable_mib - table_mib, table_mib].map(|mib| mib.to_string());
    let settings = [("server.threads", "8"), ("klotski.preload", "true")];
    let by_hand = [("limits.buffer_mib", &*budgets[0]), ("limits.table_mib", &*budgets[1])];
    let worker = match &cgroup {
        Some(cgroup) => Process::start_after(&cgroup.enter(), &settings),
        None => Process::start(&[&settings[..], &by_hand].concat()),
    };
    assert_eq!(worker.metric("puzzled_table_limit_bytes"), (table_mib * MIB) as f64);
    worker.until_at_rest().await;

    let mut outcome = Outcome { had_cgroup: cgroup.is_some(), ..Outcome::default() };
    let mut note = |call: &Call, expected: u64, found: Option<u64>| {
        assert!(found.is_none_or(|found| found == expected), "{} differs under load", call.method);
        *if found.is_some() { &mut outcome.right } else { &mut outcome.refused } += 1;
    };
    let closed = Cell::new(0);
    let connect_and_digest = async |call: &Call| digest(&Wire::connect(worker.address).await, call, &closed).await;

    let mut known = Vec::new();
    for call in largest::finite() {
        let expected = connect_and_digest(&call).await.unwrap_or_else(|| panic!("{} is refused alone", call.method));
        let forms = [call.gzipped(), call.in_zstd(), call];
        let found = join_all(forms.iter().cycle().take(copies).map(connect_and_digest)).await;
        found.into_iter().for_each(|found| note(&forms[0], expected, found));
        known.extend(forms.map(|form| (form, expected)));
    }

    let lasting = largest::lasting().into_iter().flat_map(|call| [call.in_zstd(), call]);
    let unread: Vec<_> = lasting.chain(known.iter().map(|(call, _)| call.clone())).collect();
    let mut held = Vec::new();
    let mut rng = fastrand::Rng::with_seed(12);
    for _ in 0..copies.div_ceil(4) {
        for call in unread.iter().chain([&calls::track_solutions(22)]) {
            let wire = Wire::with_window(worker.address, 1 << 14).await;
            held.push((wire.start_with(call, None).await, wire));
        }
        rng.shuffle(&mut known);
        for together in known.chunks(64) {
            let found = join_all(together.iter().map(|(call, _)| connect_and_digest(call))).await;
            together.iter().zip(found).for_each(|((call, expected), found)| note(call, *expected, found));
        }
    }
    drop(held);
    worker.until_empty().await;
    outcome.closed = closed.get();
    outcome.peak_bytes = worker.memory("VmHWM");
    outcome
}
