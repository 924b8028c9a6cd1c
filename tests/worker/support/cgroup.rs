//! A real memory limit.

use std::{fs, path::PathBuf};

/// A cgroup below this process's own. It is removed when dropped, which must be after its processes have ended.
pub struct Cgroup(PathBuf);

impl Cgroup {
    /// None unless this process may make one, which takes root or a delegated memory controller.
    pub fn with_memory_limit(mib: usize) -> Option<Self> {
        let own = fs::read_to_string("/proc/self/cgroup").ok()?;
        let path_after = |controller: &str| own.lines().find_map(|line| Some(line.split_once(controller)?.1));
        let (parent, limit_file) = match path_after(":memory:") {
            Some(path) => (format!("/sys/fs/cgroup/memory{path}"), "memory.limit_in_bytes"),
            None => (format!("/sys/fs/cgroup{}", path_after("0::")?), "memory.max"),
        };
        let cgroup = Self(format!("{parent}/puzzled-{}-{mib}", std::process::id()).into());
        fs::create_dir(&cgroup.0).ok()?;
        fs::write(cgroup.0.join(limit_file), (mib << 20).to_string()).ok()?;
        Some(cgroup)
    }

    /// A command that moves a shell into the cgroup.
    pub fn enter(&self) -> String {
        format!("echo $$ > '{}/cgroup.procs'", self.0.display())
    }
}

impl Drop for Cgroup {
    fn drop(&mut self) {
        _ = fs::remove_dir(&self.0);
    }
}
