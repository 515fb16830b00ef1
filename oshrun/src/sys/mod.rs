//! The plumbing of an event loop.

pub mod cipher;
mod group;
mod poller;
pub mod process;
mod program;
pub mod signals;
mod socket;

use rustix::process::{Pid, Resource, Rlimit, WaitOptions, WaitStatus};

pub use group::{Group, KillOnDrop, vfork};
pub use poller::{Poller, Source};
pub use program::find_program;
pub use socket::{Disconnect, MessageSocket};

/// A child that has exited, if there is one.
pub fn reap() -> Option<(Pid, WaitStatus)> {
    rustix::process::wait(WaitOptions::NOHANG).ok().flatten()
}

/// Raises the limit on open files as far as it goes, and returns the limit as it was.
pub fn raise_file_limit() -> Rlimit {
    let limit = rustix::process::getrlimit(Resource::Nofile);
    let _ = rustix::process::setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit });
    limit
}

/// Random bytes from the kernel.
pub fn random<const N: usize>() -> std::io::Result<[u8; N]> {
    let mut bytes = [0; N];
    // A request of up to 256 bytes is never cut short.
    rustix::rand::getrandom(&mut bytes, rustix::rand::GetRandomFlags::empty())?;
    Ok(bytes)
}
