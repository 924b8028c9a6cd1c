//! The messages and clients of the gRPC API, generated from `proto/puzzled/v1`, and how they cross the wire.

pub(crate) mod chess_board;
pub(crate) mod codec;
pub(crate) mod encoded;
pub(crate) mod limits;
mod page;
mod quick_prost;
pub(crate) mod wire;

pub use generated::*;
pub use page::Page;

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
