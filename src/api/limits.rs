//! What the proto files promise in words, and both the services and the commands rely on.

/// The most cases in a `DescribeCasesRequest`. Their answer is about half of the 4 MiB that clients accept.
pub const MAX_DESCRIBED: usize = 5000;
/// The longest id of a batch item.
pub const MAX_ID_BYTES: usize = 256;
/// The message for a refused token begins with this field and a colon.
pub const TOKEN_FIELD: &str = "options.resume_token";
