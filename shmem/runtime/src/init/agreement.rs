//! Finding PEs of one host whose settings differ in a way that would hang the job. Other hosts find out at first contact.
//!
//! PEs that share memory compare notes there. Those that disagree on whether to share it never meet, so each kind
//! holds an abstract socket's name and then looks for the other kind's. Whichever comes second sees the first.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use modex::Identity;
use nix::sys::socket::getsockopt;
use nix::sys::socket::sockopt::PeerCredentials;
use settings::{SHM, Settings};

use crate::base::{Call, Error, locked};
use crate::state::Runtime;

static CLAIM: Mutex<Option<UnixListener>> = Mutex::new(None);

/// Says whether this PE will share memory, and fails if another on the host has said otherwise.
pub fn claim(identity: &Identity, settings: &Settings, generation: u32) -> Result<(), Error> {
    if identity.neighbours.len() == 1 {
        return Ok(());
    }
    let address = |shm: bool| {
        SocketAddr::from_abstract_name(format!("ferrite-shm/{}/{generation}/{shm}", identity.host_key))
    };
    // If this fails, a PE of the same kind holds the name.
    *locked(&CLAIM) = address(settings.shm).and_then(|ours| UnixListener::bind_addr(&ours)).ok();
    let other = address(!settings.shm).and_then(|theirs| UnixStream::connect_addr(&theirs));
    let owner = other.ok().and_then(|stream| getsockopt(&stream, PeerCredentials).ok());
    match owner.filter(|owner| owner.uid() == rustix::process::geteuid().as_raw()) {
        Some(_) => Err(differs(SHM.name(), settings.shm, "another PE of this host")),
        None => Ok(()),
    }
}

/// Gives the name up, once all of the host's PEs are known to have made their claims.
pub fn withdraw() {
    locked(&CLAIM).take();
}

/// Waits for the PEs that share memory with this one, and fails unless the first has the same settings.
pub fn meet_neighbours(runtime: &Runtime, call: Call) -> Result<(), Error> {
    let ours = (0..).zip(runtime.settings.must_agree());
    // Relaxed: the barrier publishes it.
    runtime
        .slots
        .notes()
        .settings
        .store(ours.clone().map(|(bit, (_, on))| u64::from(on) << bit).sum(), Relaxed);
    runtime.shared.sync(runtime, call, scoll::Kind::Sync);
    if runtime.settings.shm {
        withdraw();
    }
    let theirs = runtime.notes_of_first_neighbour(call).settings.load(Relaxed);
    match ours.into_iter().find(|&(bit, (_, on))| u64::from(on) != theirs >> bit & 1) {
        Some((_, (name, on))) => Err(differs(name, on, &format!("PE {}", runtime.node.neighbours()[0]))),
        None => Ok(()),
    }
}

fn differs(name: &str, on: bool, other: &str) -> Error {
    let (ours, theirs) = if on { ("on", "off") } else { ("off", "on") };
    Error(format!("{name} must be the same on all PEs, but is {ours} here and {theirs} on {other}"))
}
