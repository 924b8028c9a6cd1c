//! The parsers of the commands' own file formats, for the fuzz targets. No input may make one panic.

use std::{io::Cursor, path::PathBuf};

use super::{count::Checkpoint, input::Lines, manifest::Manifest, merge};

/// Reads the bytes as a contest file of safe squares.
pub fn contest(bytes: &[u8]) {
    _ = super::puzzles::safe_squares::contest::read(Lines::new("input".into(), Cursor::new(bytes.to_vec())));
}

/// Reads each line as a checkpoint and as a manifest, and checks the manifests against each other.
pub fn manifest(bytes: &[u8]) {
    let mut shards = Vec::new();
    for line in String::from_utf8_lossy(bytes).lines() {
        _ = Checkpoint::parse("input", line);
        shards
            .extend(Manifest::parse("input", line).map(|manifest| merge::ShardFile { path: PathBuf::new(), manifest }));
    }
    _ = merge::check_set(&mut shards);
}
