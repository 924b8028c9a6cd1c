//! What the system says of this process.

use std::{sync::LazyLock, time::Duration};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

fn read<T>(what: ProcessRefreshKind, take: impl FnOnce(&Process) -> T) -> Option<T> {
    let pid = Pid::from_u32(std::process::id());
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, what.without_tasks());
    system.process(pid).map(take)
}

/// The memory limit of the process's cgroup, if it has one.
pub(super) static MEMORY_LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
    let limit = read(ProcessRefreshKind::nothing(), Process::cgroup_limits)??.total_memory;
    // A cgroup without a limit reports the machine's memory.
    (limit < machine_memory()?).then_some(limit)
});

pub(super) fn machine_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    Some(system.total_memory()).filter(|&bytes| bytes > 0)
}

#[derive(Default)]
pub(super) struct Usage {
    pub resident_bytes: usize,
    pub cpu_time: Duration,
}

pub(super) fn usage() -> Usage {
    let usage = |process: &Process| Usage {
        resident_bytes: process.memory() as usize,
        cpu_time: Duration::from_millis(process.accumulated_cpu_time()),
    };
    read(ProcessRefreshKind::nothing().with_memory().with_cpu(), usage).unwrap_or_default()
}
