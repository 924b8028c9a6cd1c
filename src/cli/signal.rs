//! The signals that ask a command to stop.

use std::{
    fs, io,
    path::PathBuf,
    sync::{Mutex, MutexGuard, Once, PoisonError},
};

use futures_util::future::select_all;
use tokio::signal::unix::{SignalKind, signal};

use super::error::{FAILED, tell};

/// The files to remove if the command is stopped. It does not stop while this lock is held.
pub(super) fn unfinished_files() -> MutexGuard<'static, Vec<PathBuf>> {
    static FILES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
    FILES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Ends at SIGTERM, SIGINT or SIGHUP. The handlers are in place when this returns.
pub(super) fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let hangup = Some(SignalKind::hangup()).filter(|&hangup| !is_ignored(hangup));
    let kinds = [SignalKind::terminate(), SignalKind::interrupt()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<io::Result<Vec<_>>>()?;
    Ok(async move {
        select_all(signals.iter_mut().map(|signal| Box::pin(signal.recv()))).await;
    })
}

/// Whether the process was started with a signal ignored, as `nohup` does. A handler would undo that.
fn is_ignored(kind: SignalKind) -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|mask| mask >> (kind.as_raw_value() - 1) & 1 == 1)
}

/// From now on, a stop signal removes the unfinished files and ends the process.
pub(super) fn exit_when_stopped() -> io::Result<()> {
    static WATCHING: Once = Once::new();
    let stop = stop_signal()?;
    WATCHING.call_once(|| {
        tokio::spawn(async {
            stop.await;
            let files = unfinished_files();
            files.iter().for_each(|path| _ = fs::remove_file(path));
            tell("interrupted");
            std::process::exit(FAILED.into());
        });
    });
    Ok(())
}
