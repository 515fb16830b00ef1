//! What `/proc` says about other processes.

use procfs::process::{Process, Task};

fn threads(pid: i32) -> impl Iterator<Item = Task> {
    Process::new(pid).and_then(|process| process.tasks()).into_iter().flatten().flatten()
}

/// Whether `pid` is running, or has yet to be reaped.
pub fn exists(pid: i32) -> bool {
    Process::new(pid).is_ok()
}

/// Whether a signal or a debugger has stopped any thread of `pid`.
pub fn is_stopped(pid: i32) -> bool {
    threads(pid).flat_map(|thread| thread.stat()).any(|stat| matches!(stat.state, 'T' | 't'))
}

/// `pid` and its descendants.
pub fn tree(pid: i32) -> Vec<i32> {
    let children = threads(pid).flat_map(|thread| thread.children()).flatten();
    [pid].into_iter().chain(children.flat_map(|child| tree(child as i32))).collect()
}
