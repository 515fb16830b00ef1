//! What `/proc` says about other processes.

use std::fs;
use std::path::PathBuf;

fn threads(pid: i32) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Whether `pid` is running, or has yet to be reaped.
pub fn exists(pid: i32) -> bool {
    threads(pid).next().is_some()
}

/// Whether a signal or a debugger has stopped any thread of `pid`.
pub fn is_stopped(pid: i32) -> bool {
    threads(pid).flat_map(|thread| fs::read(thread.join("stat"))).any(|stat| {
        // The state follows the program's name, which is in brackets and may hold any bytes.
        matches!(stat.rsplit(|&byte| byte == b')').next(), Some([b' ', b'T' | b't', ..]))
    })
}

/// `pid` and its descendants.
pub fn tree(pid: i32) -> Vec<i32> {
    let mut found = vec![pid];
    for list in threads(pid).flat_map(|thread| fs::read_to_string(thread.join("children"))) {
        found.extend(list.split_whitespace().flat_map(str::parse).flat_map(tree));
    }
    found
}
