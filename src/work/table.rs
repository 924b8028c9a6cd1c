//! Tables that are costly to build and serve many calls. A puzzle says how to build them, and a worker keeps them.

use std::{any::Any, sync::Arc};

/// A built table. Its puzzle knows its type from its key.
pub(crate) type Table = Arc<dyn Any + Send + Sync>;

/// Names one of a puzzle's tables.
pub(crate) trait TableKey: Copy + Send + Sync + 'static {
    /// Tells this key from the others of its type.
    fn number(self) -> u32;

    /// The memory that the table takes.
    fn bytes(self) -> usize;

    /// The memory that building it takes, besides that.
    fn scratch_bytes(self) -> usize;

    /// The table that this one is built from.
    fn source(self) -> Option<Self>;

    /// Builds the table, given its source if it has one.
    fn build(self, source: Option<Table>) -> impl Future<Output = Table> + Send;
}
