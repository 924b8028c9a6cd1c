//! Where results go. A file is written under a hidden name, and takes its own only when it is whole.

use std::{
    fs::{self, File},
    io::{self, ErrorKind, IsTerminal, Seek, Write},
    os::{
        fd::AsFd,
        unix::fs::{MetadataExt, PermissionsExt, fchown},
    },
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};
use tempfile::TempPath;

use super::{
    error::{CommandError, Result, file_error},
    signal::{exit_when_stopped, unfinished_files},
};

/// An unbuffered destination.
pub(super) struct Output {
    file: File,
    /// Standard output, pipes and devices are written directly, and have none.
    pending: Option<Pending>,
    /// The checksum of what has been written, if it is wanted.
    pub checksum: Option<Sha256>,
}

struct Pending {
    hidden: TempPath,
    /// The path as the user gave it.
    name: PathBuf,
    /// Where that path leads, through any links.
    target: PathBuf,
    /// Whether the hidden file could take the owner of the file that it is to replace.
    has_right_owner: bool,
}

fn cannot_write(path: &Path, error: io::Error) -> CommandError {
    // The error's own text would name the hidden file.
    let reason = match error.kind() {
        ErrorKind::NotFound => "its folder does not exist".into(),
        kind => kind.to_string(),
    };
    file_error(format_args!("cannot write {}", path.display()), io::Error::new(error.kind(), reason))
}

/// The file that a path leads to. Neither that file nor the target of a link need exist yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    match fs::canonicalize(path) {
        Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => Err(ErrorKind::IsADirectory.into()),
        Err(error) if error.kind() == ErrorKind::NotFound => match fs::read_link(path) {
            Ok(target) => follow_links(&path.with_file_name(target)),
            Err(_) => std::path::absolute(path),
        },
        outcome => outcome,
    }
}

impl Output {
    /// Opens a path, or standard output. What cannot be written is refused here, before any work is done.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path else { return Ok(Self::direct(io::stdout().as_fd().try_clone_to_owned()?.into())) };
        // These may stand for a file that the shell has open, which must not be replaced.
        let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|it| path.starts_with(it));
        let output = if is_descriptor || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
            File::options().append(true).open(path).map(Self::direct)
        } else {
            exit_when_stopped()?;
            Self::hidden(path)
        };
        output.map_err(|error| cannot_write(path, error))
    }

    fn direct(file: File) -> Self {
        Self { file, pending: None, checksum: None }
    }

    fn hidden(path: &Path) -> io::Result<Self> {
        let target = follow_links(path)?;
        let old = fs::metadata(&target).ok();
        if let Some(old) = &old {
            // A rename would ignore the file's permissions, and so would root.
            File::options().write(true).open(&target)?;
            if old.permissions().readonly() {
                return Err(ErrorKind::PermissionDenied.into());
            }
        }
        let mut unfinished = unfinished_files();
        let (file, hidden) = tempfile::Builder::new()
            .prefix(".puzzled-")
            .suffix(".partial")
            .permissions(PermissionsExt::from_mode(0o666))
            .tempfile_in(target.parent().ok_or(ErrorKind::IsADirectory)?)?
            .into_parts();
        unfinished.push(hidden.to_path_buf());
        let mut has_right_owner = true;
        if let Some(old) = old {
            has_right_owner = fchown(&file, Some(old.uid()), Some(old.gid())).is_ok();
            file.set_permissions(old.permissions())?;
        }
        Ok(Self { pending: Some(Pending { hidden, name: path.into(), target, has_right_owner }), ..Self::direct(file) })
    }

    /// The file that will be replaced, if the output is one.
    pub fn target(&self) -> Option<&Path> {
        Some(&self.pending.as_ref()?.target)
    }

    /// The path of a file that goes with this one. It is beside the name that the user gave, even if that is a link.
    pub fn companion(&self, extension: &str) -> Option<PathBuf> {
        Some(self.pending.as_ref()?.name.with_added_extension(extension))
    }

    /// The bytes written to a file so far.
    pub fn file_len(&self) -> io::Result<u64> {
        Ok(self.file.metadata()?.len())
    }

    pub fn is_terminal(&self) -> bool {
        self.file.is_terminal()
    }

    /// Follows the terminal, `NO_COLOR` and `CLICOLOR_FORCE`.
    pub fn has_colour(&self) -> bool {
        anstream::AutoStream::choice(&self.file) != anstream::ColorChoice::Never
    }

    /// Gives a file its name, and waits until both are on the disk.
    pub fn finish(mut self) -> Result {
        let Some(pending) = self.pending else { return Ok(()) };
        let name = pending.name.clone();
        pending.commit(&mut self.file).map_err(|error| cannot_write(&name, error))
    }
}

impl Pending {
    fn commit(self, file: &mut File) -> io::Result<()> {
        file.sync_all()?;
        let mut unfinished = unfinished_files();
        unfinished.retain(|path| *path != *self.hidden);
        if self.has_right_owner {
            match self.hidden.persist(&self.target) {
                Ok(()) => return sync_folder(&self.target),
                Err(failed) if failed.error.kind() == ErrorKind::ResourceBusy => {}
                Err(failed) => return Err(failed.error),
            }
        }
        // A file that is mounted, or that is another user's, can be overwritten but not replaced.
        let mut target = File::options().write(true).truncate(true).open(&self.target)?;
        file.rewind()?;
        io::copy(file, &mut target)?;
        target.sync_all()
    }
}

fn sync_folder(file: &Path) -> io::Result<()> {
    match File::open(file.with_file_name(".")).and_then(|folder| folder.sync_all()) {
        // A folder may be writable but not readable, and some file systems cannot sync one.
        Err(error) if matches!(error.kind(), ErrorKind::PermissionDenied | ErrorKind::InvalidInput) => Ok(()),
        outcome => outcome,
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.file.write(bytes)?;
        if let Some(checksum) = &mut self.checksum {
            checksum.update(&bytes[..written]);
        }
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Replaces a small file, all at once, with a line of JSON.
pub(super) fn save_json(path: &Path, value: &impl serde::Serialize) -> Result {
    let mut out = Output::open(Some(path))?;
    out.write_all((serde_json::to_string(value).map_err(io::Error::from)? + "\n").as_bytes())?;
    out.finish()
}
