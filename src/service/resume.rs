//! What the long lists and counts share: shards, tokens and progress.

use std::{ops::Range, time::Duration};

use super::{Fault, fault::InField};
use crate::{
    api,
    engine::{Position, Stamp, TokenError},
    work::{Cursor, Shard},
};

/// A stream with nothing to send reports this often.
pub(super) const REPORT_INTERVAL: Duration = Duration::from_secs(1);

pub(super) fn shard(shard: Option<api::Shard>) -> Result<Shard, Fault> {
    shard.map_or(Ok(Shard::WHOLE), |shard| Shard::new(shard.index, shard.count).in_field("options.shard"))
}

/// Where a token leaves a job, or the start of its span if there is none.
pub(super) fn resume(stamp: &Stamp, token: &str, span: &Range<Cursor>) -> Result<Position, Fault> {
    let position = if token.is_empty() { Position { place: span.start, sum: 0 } } else { stamp.read(token)? };
    if (span.start..=span.end).contains(&position.place) { Ok(position) } else { Err(TokenError::Damaged.into()) }
}

/// How much of a span lies before a place.
pub(super) fn fraction(span: &Range<Cursor>, place: Cursor) -> f64 {
    if span.is_empty() { 1.0 } else { (place - span.start) as f64 / (span.end - span.start) as f64 }
}
