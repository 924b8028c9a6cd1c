//! What the proto files promise in words, and both the services and the commands rely on.

/// The longest id of a batch item.
pub const MAX_ID_BYTES: usize = 256;
/// The message for a refused token begins with this field and a colon.
pub const TOKEN_FIELD: &str = "options.resume_token";
pub(crate) const SHARD_FIELD: &str = "options.shard";
pub(crate) const PLAN_FIELD: &str = "options.plan";
pub(crate) const ESTIMATE_FIELD: &str = "options.estimate";
