//! No shard's manifest makes the command panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    puzzled::cli::fuzz::manifest(bytes);
});
