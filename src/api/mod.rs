//! The messages and client stubs of the gRPC API, generated from `proto/puzzled/v1`.

mod json;
pub(crate) mod limits;
mod page;

pub use generated::*;
pub(crate) use json::{JsonError, from_json, json_memory};
pub use page::{BulkPage, Page};

use crate::blokus::game;

#[allow(missing_docs, clippy::all)]
mod generated {
    tonic::include_proto!("puzzled.v1");
    tonic::include_proto!("puzzled.v1.serde");
}

/// The API's file descriptors, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = tonic::include_file_descriptor_set!("descriptors");

/// The innermost error, which is the one that says what happened.
pub(crate) fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

/// What to change, if an error's text is rustls's for a certificate that was made in one of the usual wrong ways.
pub(crate) fn certificate_advice(error: &str) -> Option<&'static str> {
    const ADVICE: [(&str, &str); 3] = [
        (
            "CaUsedAsEndEntity",
            "it is an authority's own certificate: issue another from it, with basicConstraints=CA:FALSE",
        ),
        (
            "UnsupportedCertVersion",
            "it is of X.509 version 1: issue it again with extensions, such as a subjectAltName",
        ),
        ("certificate expired", "renew it"),
    ];
    ADVICE.into_iter().find(|(sign, _)| error.contains(sign)).map(|(_, advice)| advice)
}

impl From<crate::Square> for Square {
    fn from(crate::Square { row, column }: crate::Square) -> Self {
        Self { row, column }
    }
}

impl From<&Square> for crate::Square {
    fn from(&Square { row, column }: &Square) -> Self {
        Self { row, column }
    }
}

impl From<crate::Shard> for Shard {
    fn from(shard: crate::Shard) -> Self {
        Self { index: shard.index(), count: shard.count() }
    }
}

impl RandomGame {
    pub(crate) fn new(start: &game::Position, game: &game::RandomGame) -> Self {
        Self {
            index: game.index,
            moves: game.moves().map(|(_, next)| start.variant().number(next)).collect(),
            colours: game.moves().map(|(colour, _)| colour as u32).collect(),
            scores: game.scores().iter().map(|&score| score.into()).collect(),
            record: start.record(game.moves()).unwrap_or_default(),
        }
    }
}
