//! Resume tokens and plans. Users store both, so their bytes must not change.
//!
//! A token is URL-safe base64, without padding, of: the version (1 byte), the request and shard's
//! fingerprint (8), the plan's (8), the cursor (16), the sum (8), and a checksum of all that (4). Numbers
//! are little-endian, and fingerprints and checksum are the first bytes of a SHA-256.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use crate::work::{Cursor, Shard};

const VERSION: u8 = 1;
const BODY_LEN: usize = 1 + 8 + 8 + 16 + 8;
/// No count is larger, so a token's sum and the rest of its count always fit 64 bits together.
const MAX_SUM: u64 = u64::MAX / 2;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum TokenError {
    #[error("the token is damaged")]
    Damaged,
    #[error("the token has format version {0}, which a later release wrote")]
    Version(u8),
    #[error("the token belongs to another request or shard")]
    OtherRequest,
    #[error(
        "the token's plan divides this count differently; name no other plan, or finish on the release that began it"
    )]
    OtherPlan,
}

/// How far a job has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub cursor: Cursor,
    /// Of a count.
    pub sum: u64,
}

/// What a job's tokens are bound to.
pub struct Fingerprint {
    request: [u8; 8],
    plan: [u8; 8],
}

fn digest<const LEN: usize>(parts: &[&[u8]]) -> [u8; LEN] {
    let digest = parts.iter().fold(Sha256::new(), Sha256::chain_update).finalize();
    std::array::from_fn(|index| digest[index])
}

impl Fingerprint {
    /// `operation` and `identity` say what is asked, and `division` names the way it is divided.
    pub fn new(operation: &str, identity: impl Iterator<Item = u32>, division: &str, shard: Shard) -> Self {
        let identity: Vec<u8> = identity.flat_map(u32::to_le_bytes).collect();
        let asked: [u8; 32] = digest(&[operation.as_bytes(), b"\0", &identity]);
        let request = digest(&[&asked, &shard.index().to_le_bytes(), &shard.count().to_le_bytes()]);
        Self { request, plan: digest(&[&asked, division.as_bytes()]) }
    }

    /// The same for every shard of a job.
    pub fn plan(&self) -> String {
        hex::encode(self.plan)
    }

    pub fn token(&self, Position { cursor, sum }: Position) -> String {
        let body = [&[VERSION][..], &self.request, &self.plan, &cursor.to_le_bytes(), &sum.to_le_bytes()].concat();
        BASE64_URL_SAFE_NO_PAD.encode([&body[..], &digest::<4>(&[&body])].concat())
    }

    pub fn read(&self, token: &str) -> Result<Position, TokenError> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(token.trim()).map_err(|_| TokenError::Damaged)?;
        let (body, _) =
            bytes.split_last_chunk().filter(|(body, sum)| **sum == digest::<4>(&[body])).ok_or(TokenError::Damaged)?;
        match *body {
            [VERSION, ..] if body.len() == BODY_LEN => {}
            [version, ..] if version > VERSION => return Err(TokenError::Version(version)),
            _ => return Err(TokenError::Damaged),
        }
        if body[1..9] != self.request {
            return Err(TokenError::OtherRequest);
        }
        if body[9..17] != self.plan {
            return Err(TokenError::OtherPlan);
        }
        let number = |bytes: &[u8]| bytes.iter().rfold(0, |number, &byte| number << 8 | Cursor::from(byte));
        let position = Position { cursor: number(&body[17..33]), sum: number(&body[33..]) as u64 };
        if position.sum > MAX_SUM { Err(TokenError::Damaged) } else { Ok(position) }
    }

    /// Reads any text as a token. Then it reads the bytes as a token with a good checksum, which a fuzzer would not find.
    pub fn fuzz(bytes: &[u8]) {
        let fingerprint = Self { request: [0; 8], plan: [0; 8] };
        _ = fingerprint.read(&String::from_utf8_lossy(bytes));
        let token = BASE64_URL_SAFE_NO_PAD.encode([bytes, &digest::<4>(&[bytes])].concat());
        if let Ok(position) = fingerprint.read(&token) {
            assert_eq!(fingerprint.token(position), token);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_of_another_division_is_refused_as_such() {
        let fingerprint = |division| Fingerprint::new("count", [8].into_iter(), division, Shard::WHOLE);
        let position = Position { cursor: 1 << 100, sum: 92 };
        let token = fingerprint("old").token(position);
        assert_eq!(fingerprint("old").read(&token), Ok(position));
        assert_eq!(fingerprint("new").read(&token), Err(TokenError::OtherPlan));
        assert_ne!(fingerprint("old").plan(), fingerprint("new").plan());
    }
}
