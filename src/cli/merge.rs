//! `puzzled merge`.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::{self, BufReader, Seek, Write},
    path::{Path, PathBuf},
};

use arrow_array::{RecordBatch, RecordBatchReader};
use arrow_ipc::reader::StreamReader;
use clap::Args;
use parquet::arrow::arrow_reader::ParquetRecordBatchReader;

use super::{
    Session,
    error::{Result, file_error, refused},
    manifest::{EXTENSION, Kind, Manifest},
    print::{Count, Format, Printer},
};

/// Join the outputs of a sharded run
///
/// The result is what one unsharded run would have written, in the shards' own format. Nothing is written
/// if a shard is missing, repeated, cut off, changed or of another job.
#[derive(Args)]
#[command(after_help = "\
Example:
  mkdir run
  for i in 0 1 2 3; do puzzled queens count 14 --shard $i/4 --output run/$i.txt; done
  puzzled merge run")]
pub(super) struct Merge {
    /// The folder with the shards' outputs and manifests
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Only check that the shards are all there and whole, as before using a folder of Parquet files as it is
    #[arg(long, conflicts_with = "output")]
    check: bool,
}

pub(super) struct ShardFile {
    pub path: PathBuf,
    pub manifest: Manifest,
}

impl Merge {
    pub fn run(self, session: &Session) -> Result {
        if session.has_client_options() {
            return Err(refused("merge only reads files, and takes no --server or --tls-…"));
        }
        let mut shards = find(&self.folder)?;
        if shards.is_empty() {
            return Err(refused(format_args!("there is no *.{EXTENSION} in it, and no Parquet shard"))
                .at(self.folder.display()));
        }
        check_set(&mut shards)?;
        let Manifest { kind, format, .. } = shards[0].manifest;
        if ![Format::Text, format].contains(&session.format) {
            return Err(refused(format_args!("the shards are {format}, and merge does not convert them")));
        }
        let mut out = session.open()?;
        for ShardFile { path, manifest } in &shards {
            if fs::canonicalize(path).is_ok_and(|path| out.target() == Some(&path)) {
                return Err(refused("--output names one of the shards"));
            }
            manifest.check_file(path)?;
        }

        if format == Format::Parquet {
            self.check_dataset(&shards, out.target())?;
        }
        if self.check {
            return Ok(writeln!(out, "all {} shards are whole", shards.len())?);
        }
        if format.is_columnar() {
            let mut printer = Printer::new(format, out);
            shards.iter().try_for_each(|shard| copy_batches(&shard.path, &mut printer))?;
            return printer.finish();
        }
        if kind == Kind::List {
            for ShardFile { path, manifest } in &shards {
                let mut file = BufReader::with_capacity(1 << 18, File::open(path)?);
                if manifest.shard_index > 0 {
                    file.seek(io::SeekFrom::Start(manifest.header_bytes))?;
                }
                io::copy(&mut file, &mut out)?;
            }
            return out.finish();
        }
        let divisor = if kind == Kind::Eighths { 8 } else { 1 };
        let sum = shards.iter().try_fold(0u64, |sum, shard| sum.checked_add(shard.manifest.count));
        let sum = sum.filter(|sum| sum % divisor == 0).ok_or_else(|| refused("the shards do not add up to a count"))?;
        Printer::new(format, out).print_last(Count { count: sum / divisor })
    }

    /// Readers take every file that is not hidden for a part of a dataset, and would count its rows too.
    fn check_dataset(&self, shards: &[ShardFile], output: Option<&Path>) -> Result {
        if output.and_then(Path::parent) == Some(&fs::canonicalize(&self.folder)?) {
            return Err(refused("--output is among the Parquet shards, where readers would take each row twice"));
        }
        if !self.check {
            return Ok(());
        }
        let shards: HashSet<_> = shards.iter().map(|shard| &shard.path).collect();
        for entry in fs::read_dir(&self.folder)? {
            let path = entry?.path();
            if path.is_file() && !is_hidden(&path) && !shards.contains(&path) {
                return Err(refused("it is no shard, but readers would take it for one").at(path.display()));
            }
        }
        Ok(())
    }
}

fn is_hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn copy_batches(path: &Path, printer: &mut Printer) -> Result {
    let file = File::open(path)?;
    let batches: Box<dyn RecordBatchReader> = match printer.format() {
        Format::Parquet => Box::new(ParquetRecordBatchReader::try_new(file, 1 << 14)?),
        _ => Box::new(StreamReader::try_new_buffered(file, None)?),
    };
    // Even a list without records has columns.
    printer.print_batch(RecordBatch::new_empty(batches.schema()))?;
    batches.into_iter().try_for_each(|batch| printer.print_batch(batch?))
}

fn find(folder: &Path) -> Result<Vec<ShardFile>> {
    let suffix = format!(".{EXTENSION}");
    let mut shards = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| file_error(folder.display(), error))? {
        let entry = entry?;
        let path = entry.path();
        let name = entry.file_name();
        if let Some(name) = name.to_str().and_then(|name| name.strip_suffix(&suffix)) {
            shards.push(ShardFile { path: folder.join(name), manifest: Manifest::load(&path)? });
        } else if !is_hidden(&path) && !path.with_added_extension(EXTENSION).exists() {
            shards.extend(Manifest::in_footer(&path)?.map(|manifest| ShardFile { path, manifest }));
        }
    }
    Ok(shards)
}

/// Puts shards in order, and checks that they are those of one job, each once.
pub(super) fn check_set(shards: &mut [ShardFile]) -> Result {
    shards.sort_by(|a, b| (a.manifest.shard_index, &a.path).cmp(&(b.manifest.shard_index, &b.path)));
    for [first, second] in shards.array_windows() {
        if let Some(clash) = clash(&first.manifest, &second.manifest) {
            return Err(refused(format_args!("{} and {} {clash}", first.path.display(), second.path.display())));
        }
    }

    const MOST_NAMED: usize = 20;
    let count = shards.first().map_or(0, |shard| shard.manifest.shard_count);
    let missing = count as usize - shards.len();
    if missing == 0 {
        return Ok(());
    }
    let is_missing = |index: &u32| shards.binary_search_by_key(index, |shard| shard.manifest.shard_index).is_err();
    let named: Vec<_> = (0..count).filter(is_missing).take(MOST_NAMED).map(|index| index.to_string()).collect();
    let more = if missing > MOST_NAMED { ", …" } else { "" };
    Err(refused(format_args!("{missing} of {count} shards missing: {}{more}", named.join(", "))))
}

fn clash(a: &Manifest, b: &Manifest) -> Option<String> {
    if a.plan != b.plan || a.kind != b.kind {
        Some("are mismatched: they are of different jobs or plans".into())
    } else if a.shard_count != b.shard_count {
        Some(format!("are mismatched: one is of {} shards and one of {}", a.shard_count, b.shard_count))
    } else if a.format != b.format || a.columns != b.columns {
        Some("are mismatched: their formats or columns differ".into())
    } else {
        (a.shard_index == b.shard_index).then(|| format!("are both shard {}: it is repeated", a.shard_index))
    }
}
