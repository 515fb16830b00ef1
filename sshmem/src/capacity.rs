//! How much memory the host has to give, and how much this process may ask for.

use std::fs;
use std::path::Path;

use rustix::process::{Resource, getrlimit};

/// What bounds a host's symmetric memory, in bytes. No limit is `usize::MAX`.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The host's memory, or less if a control group (a container, a batch job) limits this process.
    pub memory: usize,
    /// `ulimit -v`.
    pub address_space: usize,
    /// `ulimit -f`, which also applies to memory files.
    pub file_size: usize,
}

impl Limits {
    /// The limits on this process.
    pub fn here() -> Self {
        let limit = |resource| getrlimit(resource).current.map_or(usize::MAX, |bytes| bytes as usize);
        Self {
            memory: host_capacity(),
            address_space: limit(Resource::As),
            file_size: limit(Resource::Fsize),
        }
    }
}

fn host_capacity() -> usize {
    let info = rustix::system::sysinfo();
    let installed = (info.totalram as usize).saturating_mul(info.mem_unit as usize);
    let groups = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
    groups.lines().filter_map(group_limit).fold(installed, usize::min)
}

/// The tightest limit on the group that one line of `/proc/self/cgroup` names, or on any group above it.
fn group_limit(line: &str) -> Option<usize> {
    let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
    let (root, file) = match controllers {
        "" => ("/sys/fs/cgroup", "memory.max"),
        "memory" => ("/sys/fs/cgroup/memory", "memory.limit_in_bytes"),
        _ => return None,
    };
    let limit =
        |group: &Path| fs::read_to_string(Path::new(root).join(group).join(file)).ok()?.trim().parse().ok();
    Path::new(group.trim_start_matches('/')).ancestors().filter_map(limit).min()
}
