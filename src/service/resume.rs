//! What the long lists and counts share: shards, tokens and progress.

use std::{ops::Range, time::Duration};

use super::{Error, error::InField};
use crate::{
    api::{self, limits::SHARD_FIELD},
    engine::{Fingerprint, Position, TokenError},
    work::{Cursor, Shard},
};

/// A stream with nothing to send reports this often.
pub(super) const REPORT_INTERVAL: Duration = Duration::from_secs(1);

pub(super) fn shard(shard: Option<api::Shard>) -> Result<Shard, Error> {
    shard.map_or(Ok(Shard::WHOLE), |shard| Shard::new(shard.index, shard.count).in_field(SHARD_FIELD))
}

/// Where a token leaves a job, or the start of its span if there is none.
pub(super) fn resume(fingerprint: &Fingerprint, token: &str, span: &Range<Cursor>) -> Result<Position, Error> {
    let position = if token.is_empty() { Position { cursor: span.start, sum: 0 } } else { fingerprint.read(token)? };
    if (span.start..=span.end).contains(&position.cursor) { Ok(position) } else { Err(TokenError::Damaged.into()) }
}

/// How much of a span lies before a cursor.
pub(super) fn fraction(span: &Range<Cursor>, cursor: Cursor) -> f64 {
    if span.is_empty() { 1.0 } else { (cursor - span.start) as f64 / (span.end - span.start) as f64 }
}
