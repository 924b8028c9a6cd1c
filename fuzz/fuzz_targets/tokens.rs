//! No resume token makes the worker panic.

#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    puzzled::server::fuzz_token(bytes);
});
