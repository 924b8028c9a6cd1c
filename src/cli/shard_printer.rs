//! Prints a count or a list, and a shard's manifest after it.

use std::{io, path::PathBuf};

use sha2::{Digest, Sha256};

use super::{
    error::{CommandError, Result, refused, tell},
    manifest::{Contents, EXTENSION, FOOTER_KEY, Kind, Manifest},
    output::{Output, save_json},
    print::{Format, Printer},
};
use crate::Shard;

/// A printer that, if it writes a shard to a file, ends with a manifest.
pub(super) struct ShardPrinter {
    pub printer: Printer,
    /// The manifest's path, and the shard.
    manifest: Option<(PathBuf, Shard)>,
    columns: String,
}

impl ShardPrinter {
    pub fn new(mut printer: Printer, shard: Option<Shard>, columns: String) -> Result<Self> {
        let manifest = printer.out.companion(EXTENSION).zip(shard);
        if let Some((path, _)) = &manifest {
            if printer.format().is_drawing() {
                return Err(refused("drawings cannot be merged, so --shard with --output needs another format"));
            }
            // This finds out, before the work, whether the manifest can be written.
            Output::open(Some(path))?;
            printer.out.checksum = Some(Sha256::new());
        }
        Ok(Self { printer, manifest, columns })
    }

    /// Ends the command if an earlier run has written this very shard. Only a worker knows the plan to compare.
    pub fn stop_if_finished(&self, plan: &str) -> Result {
        let (Some((path, shard)), Some(file)) = (&self.manifest, self.printer.out.target()) else { return Ok(()) };
        let fits = |old: Manifest| {
            old.is_of(*shard, plan, self.printer.format(), &self.columns) && old.check_file(file).is_ok()
        };
        let (path, old) = match self.printer.format() {
            Format::Parquet => (file, Manifest::in_footer(file).ok().flatten()),
            _ => (&**path, Manifest::load(path).ok()),
        };
        if !old.is_some_and(fits) {
            return Ok(());
        }
        tell(format_args!("this shard is already finished, as {} shows, and is left as it is", path.display()));
        Err(CommandError::Needless)
    }

    pub fn finish(mut self, kind: Kind, plan: String, count: u64, whole: bool) -> Result {
        let format = self.printer.format();
        self.printer.end()?;
        let Some(((path, shard), checksum)) = self.manifest.zip(self.printer.out.checksum.take()) else {
            return self.printer.finish();
        };
        let file = (self.printer.out.file_len()?, hex::encode(checksum.finalize()));
        let manifest = Manifest::new(Contents { kind, plan, shard, format, columns: self.columns, count, whole }, file);
        if format == Format::Parquet {
            let text = serde_json::to_string(&manifest).map_err(io::Error::from)?;
            return self.printer.finish_with(Some((FOOTER_KEY, text)));
        }
        // Were the command killed between these steps, an older manifest would be refused for its file's checksum.
        self.printer.finish()?;
        save_json(&path, &manifest)
    }
}
