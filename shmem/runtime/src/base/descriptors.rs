//! Telling that a failure came from a want of file descriptors.
//!
//! The network libraries and the launchers report that in many ways, some of them silent about the cause. So the
//! state of the process is asked, besides the message.

use std::os::fd::OwnedFd;

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::{Resource, getrlimit};

/// A step that fails gives back the descriptors that it had opened, so this many free ones still count as none.
const FEW: usize = 12;

/// Whether the process has hardly any descriptors left.
pub fn are_short() -> bool {
    let open = |_| rustix::fs::open("/", OFlags::PATH | OFlags::CLOEXEC, Mode::empty());
    (0..FEW).map(open).collect::<Result<Vec<OwnedFd>, _>>().err() == Some(Errno::MFILE)
}

/// What to add to the `message` of a failure; nothing unless descriptors have run out.
pub fn advice(message: &str) -> String {
    match getrlimit(Resource::Nofile).current {
        Some(limit) if are_short() || message.contains("Too many open files") => {
            format!("; file descriptors are short, so raise `ulimit -n` from {limit}")
        }
        _ => String::new(),
    }
}
