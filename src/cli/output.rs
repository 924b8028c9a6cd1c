//! Where results go. A file is written under a hidden name, and takes its own only when it is whole.

use std::{
    fs::{self, File},
    io::{self, BufWriter, IsTerminal, Write},
    os::{
        fd::AsFd,
        unix::{ffi::OsStrExt, fs::PermissionsExt},
    },
    path::{Path, PathBuf},
    sync::Mutex,
};

use serde::Serialize;
use tempfile::TempPath;

use super::{
    failure::{FAILED, Failure, Outcome, complain, file_fault, refused},
    input,
    signal::stop_signal,
};

/// Held while a small file is saved, so that a signal does not leave its hidden file behind.
static SAVING: Mutex<()> = Mutex::new(());

pub(super) struct Output {
    writer: BufWriter<File>,
    /// The hidden file and its final path. Standard output, pipes and devices have none.
    pending: Option<(TempPath, PathBuf)>,
}

fn cannot_write(path: &Path, error: io::Error) -> Failure {
    // The error's own text would name the hidden file.
    let reason = match error.kind() {
        io::ErrorKind::NotFound => "its folder does not exist".into(),
        kind => kind.to_string(),
    };
    file_fault(format_args!("cannot write {}", path.display()), io::Error::new(error.kind(), reason))
}

impl Output {
    pub fn open(path: Option<&Path>) -> Outcome<Self> {
        let Some(path) = path else { return Ok(Self::direct(io::stdout().as_fd().try_clone_to_owned()?.into())) };
        // These may stand for a file that the shell has open, which must not be replaced.
        let descriptors = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"];
        if descriptors.iter().any(|start| path.starts_with(start)) || fs::metadata(path).is_ok_and(|it| !it.is_file()) {
            return File::options()
                .append(true)
                .open(path)
                .map(Self::direct)
                .map_err(|error| cannot_write(path, error));
        }

        let stop = stop_signal()?;
        let output = Self::file(path).map_err(|error| cannot_write(path, error))?;
        let hidden = output.pending.as_ref().map(|(hidden, _)| hidden.to_path_buf());
        tokio::spawn(async move {
            stop.await;
            let _no_more_saves = SAVING.lock();
            hidden.map(fs::remove_file);
            complain("interrupted");
            std::process::exit(FAILED.into());
        });
        Ok(output)
    }

    fn direct(file: File) -> Self {
        Self { writer: BufWriter::with_capacity(1 << 16, file), pending: None }
    }

    /// A link is followed, and a file that is replaced keeps its permissions.
    fn file(path: &Path) -> io::Result<Self> {
        if path.as_os_str().as_bytes().ends_with(b"/") {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
        let mut builder = tempfile::Builder::new();
        let (file, hidden) = builder
            .prefix(".puzzled-")
            .suffix(".partial")
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(folder)?
            .into_parts();
        if let Ok(old) = fs::metadata(&path) {
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { pending: Some((hidden, path)), ..Self::direct(file) })
    }

    /// The path that a file will have.
    pub fn path(&self) -> Option<&Path> {
        self.pending.as_ref().map(|(_, path)| path.as_path())
    }

    /// The path of a file that goes with this one.
    pub fn companion(&self, suffix: &str) -> Option<PathBuf> {
        let mut path = self.path()?.as_os_str().to_owned();
        path.push(suffix);
        Some(path.into())
    }

    pub fn is_terminal(&self) -> bool {
        self.writer.get_ref().is_terminal()
    }

    /// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn has_colour(&self) -> bool {
        anstream::AutoStream::choice(self.writer.get_ref()) != anstream::ColorChoice::Never
    }

    /// Several times faster than `writeln!`.
    #[inline]
    pub fn line(&mut self, parts: &[&str]) -> io::Result<()> {
        parts.iter().chain(&["\n"]).try_for_each(|part| self.writer.write_all(part.as_bytes()))
    }

    pub fn json_line(&mut self, value: &impl Serialize) -> io::Result<()> {
        serde_json::to_writer(&mut self.writer, value)?;
        self.writer.write_all(b"\n")
    }

    /// Fields that are numbers, codes and other words of our own, so none needs quoting.
    pub fn csv_line(&mut self, fields: &[&dyn std::fmt::Display]) -> io::Result<()> {
        for (index, field) in fields.iter().enumerate() {
            write!(self.writer, "{}{field}", if index == 0 { "" } else { "," })?;
        }
        self.writer.write_all(b"\n")
    }

    pub fn finish(mut self) -> Outcome {
        self.writer.flush()?;
        if let Some((hidden, path)) = self.pending {
            self.writer.get_ref().sync_all()?;
            hidden.persist(path).map_err(io::Error::from)?;
        }
        Ok(())
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.writer.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Replaces a small file all at once.
pub(super) fn save_json(path: &Path, value: &impl Serialize) -> Outcome {
    let _saving = SAVING.lock();
    let mut file = Output::file(path).map_err(|error| cannot_write(path, error))?;
    file.json_line(value)?;
    file.finish()
}

/// Reads one back, if it is of the version that this release writes.
pub(super) fn load_json<T: serde::de::DeserializeOwned>(path: &Path, version: u32) -> Outcome<T> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        version: u32,
    }
    let text = input::text(path)?;
    let damaged = |error| refused(format_args!("{} is damaged: {}", path.display(), input::json_fault(&error)));
    match serde_json::from_str::<Versioned>(&text).map_err(damaged)?.version {
        found if found == version => serde_json::from_str(&text).map_err(damaged),
        found => Err(refused(format_args!(
            "{} has format version {found}, but this release reads {version}",
            path.display()
        ))),
    }
}
