//! Takes resume tokens apart, as docs/formats.md lays them out.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

const CHECKSUM_LEN: usize = 4;

/// The bytes before the checksum. An empty token has none.
pub fn body(token: &str) -> Vec<u8> {
    let mut bytes = BASE64_URL_SAFE_NO_PAD.decode(token).unwrap();
    bytes.truncate(bytes.len().saturating_sub(CHECKSUM_LEN));
    bytes
}

/// The token with its body changed, and the checksum to match.
pub fn edited(token: &str, edit: impl FnOnce(&mut [u8])) -> String {
    let mut body = body(token);
    edit(&mut body);
    BASE64_URL_SAFE_NO_PAD.encode([&body[..], &Sha256::digest(&body)[..CHECKSUM_LEN]].concat())
}
