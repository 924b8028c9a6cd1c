//! A shard's manifest, which says what its file holds. It is written last, beside that file, and `merge` reads it.
//!
//! A Parquet file has its manifest in its footer, since readers take every file in a folder for a part of the dataset.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
};

use parquet::file::metadata::ParquetMetaDataReader;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{
    error::{Result, file_error, refused},
    input,
    print::{Count, Eighths, Format, encode},
};
use crate::Shard;

pub(super) const EXTENSION: &str = "manifest.json";
pub(super) const FOOTER_KEY: &str = "puzzled.manifest";
const VERSION: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Kind {
    List,
    Count,
    /// A count whose total is to be divided by 8.
    Eighths,
}

/// The order of the fields is part of the format, since the checksum covers them in that order.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Manifest {
    version: u32,
    pub kind: Kind,
    pub plan: String,
    pub shard_index: u32,
    pub shard_count: u32,
    pub format: Format,
    /// What each record of a list holds, as its CSV header.
    pub columns: String,
    /// A list's records, or a count's sum.
    pub count: u64,
    /// False if a limit cut the list off.
    whole: bool,
    /// The bytes at the start that only the first shard gives to the merged file.
    pub header_bytes: u64,
    /// Of a Parquet file, this and the checksum cover only what comes before the footer.
    bytes: u64,
    sha256: String,
    /// Version 1 has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
}

/// What a command has written.
pub(super) struct Contents {
    pub kind: Kind,
    pub plan: String,
    pub shard: Shard,
    pub format: Format,
    pub columns: String,
    pub count: u64,
    pub whole: bool,
}

impl Manifest {
    /// The manifest of a file with this length and checksum.
    pub fn new(contents: Contents, (bytes, sha256): (u64, String)) -> Self {
        let Contents { kind, plan, shard, format, columns, count, whole } = contents;
        let mut manifest = Self {
            version: VERSION,
            kind,
            plan,
            shard_index: shard.index(),
            shard_count: shard.count(),
            format,
            columns,
            count,
            whole,
            header_bytes: 0,
            bytes,
            sha256,
            checksum: None,
        };
        manifest.header_bytes = manifest.own_header_bytes();
        manifest.checksum = Some(manifest.own_checksum());
        manifest
    }

    /// Whether it is surely of this shard, in this form. Without a checksum, the manifest may be what is damaged.
    pub fn is_of(&self, shard: Shard, plan: &str, format: Format, columns: &str) -> bool {
        self.checksum.is_some()
            && (self.shard_index, self.shard_count) == (shard.index(), shard.count())
            && (&*self.plan, self.format, &*self.columns) == (plan, format, columns)
    }

    pub fn load(path: &Path) -> Result<Self> {
        Self::parse(&input::name(path), &input::text(path)?)
    }

    /// The manifest in a file's footer, if the file is a Parquet shard.
    pub fn in_footer(path: &Path) -> Result<Option<Self>> {
        let mut magic = [0; 4];
        let open = || File::open(path).and_then(|mut file| file.read_exact(&mut magic).map(|()| file)).ok();
        let Some(file) = path.is_file().then(open).flatten().filter(|_| &magic == b"PAR1") else { return Ok(None) };
        let name = input::name(path);
        let footer = ParquetMetaDataReader::new().parse_and_finish(&file);
        let footer = footer.map_err(|error| refused(format_args!("{name} is cut off or damaged: {error}")))?;
        let entries = footer.file_metadata().key_value_metadata().into_iter().flatten();
        let text = entries.filter(|entry| entry.key == FOOTER_KEY).find_map(|entry| entry.value.as_deref());
        let manifest = text.map(|text| Self::parse(&name, text)).transpose()?;
        if manifest.as_ref().is_some_and(|manifest| manifest.count != footer.file_metadata().num_rows() as u64) {
            return Err(refused(format_args!("{name} is damaged: its number of rows is not the one in its manifest")));
        }
        Ok(manifest)
    }

    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let manifest: Self = input::parse_stored(name, text, VERSION)?;
        let damage = if manifest.checksum != (manifest.version > 1).then(|| manifest.own_checksum()) {
            "its checksum does not match its fields"
        } else if manifest.header_bytes != manifest.own_header_bytes() {
            "header_bytes is not the length of its header"
        } else if manifest.shard_index >= manifest.shard_count {
            "shard_index is not less than shard_count"
        } else {
            return Ok(manifest);
        };
        Err(refused(format_args!("{name} is damaged: {damage}")))
    }

    fn own_checksum(&self) -> String {
        let fields = serde_json::to_vec(&Self { checksum: None, ..self.clone() });
        hex::encode(Sha256::digest(fields.expect("a manifest has only strings, numbers and booleans")))
    }

    fn own_header_bytes(&self) -> u64 {
        if self.kind == Kind::List && self.format == Format::Csv { self.columns.len() as u64 + 1 } else { 0 }
    }

    /// Checks that a file is the whole shard that this manifest describes.
    pub fn check_file(&self, path: &Path) -> Result {
        let refuse = |reason: &str| Err(refused(reason).at(path.display()));
        if !self.whole {
            return refuse("the shard was cut off by --limit");
        }
        let most_bytes = if self.format == Format::Parquet { self.bytes } else { u64::MAX };
        let (bytes, checksum) = measure(path, most_bytes).map_err(|error| file_error(path.display(), error))?;
        if bytes != self.bytes {
            let sizes = format!("it has {bytes} bytes, and its manifest says {}", self.bytes);
            return refuse(&format!("the file is cut off or changed: {sizes}"));
        }
        if checksum != self.sha256 {
            return refuse("the file has changed: its checksum is not the one in its manifest");
        }
        let mut count = Vec::new();
        match self.kind {
            Kind::List => return Ok(()),
            Kind::Count => encode(self.format, true, [Count { count: self.count }], &mut count)?,
            Kind::Eighths => encode(self.format, true, [Eighths { eighths: self.count }], &mut count)?,
        }
        if hex::encode(Sha256::digest(count)) != checksum {
            return refuse("the count in the manifest is not the one in the file");
        }
        Ok(())
    }
}

/// The length and checksum of a file's first bytes.
fn measure(path: &Path, most_bytes: u64) -> io::Result<(u64, String)> {
    let mut file = File::open(path)?.take(most_bytes);
    let mut checksum = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    while let read @ 1.. = file.read(&mut buffer)? {
        checksum.update(&buffer[..read]);
    }
    Ok((most_bytes - file.limit(), hex::encode(checksum.finalize())))
}
