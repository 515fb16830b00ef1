//! The same programs over UCX and libfabric.

use std::process::Command;

use super::{job, programs};
use crate::*;

/// Moves this thread, and those it starts, to a network of their own that has only loopback.
fn isolate() -> Result<()> {
    // SAFETY: no pointers are involved.
    let unshared = unsafe { libc::unshare(libc::CLONE_NEWNET) } == 0;
    let up = unshared
        && Command::new("ip").args(["link", "set", "lo", "up"]).status().is_ok_and(|status| status.success());
    if up { Ok(()) } else { Err(Error("a network namespace needs root and iproute2".into())) }
}

fn exercise(choice: Choice, provider: Option<&str>, forced: &[&str]) {
    let config = |force: &str, config| Config {
        choice,
        ofi_provider: provider.map(Into::into),
        ofi_force: Some(force.into()),
        ..config
    };
    if let Err(why) = isolate().and_then(|()| open(config("", job::config(0, 1)))) {
        assert!(std::env::var_os("CI").is_none(), "{why}");
        return eprintln!("skipped: {why}");
    }
    for force in forced {
        let pes = job::start(&[0, 1], |base| open(config(force, base)).unwrap());
        job::run(&pes, |pe| programs::all(pe, 7, 200, &[8, 256, 1000, 4096, 8000, 16 << 10, 32_464, 60_000]));
    }
}

#[test]
fn over_ucx() {
    exercise(Choice::Ucx, None, &["", "hardware"]);
}

#[test]
fn over_libfabric_tcp() {
    exercise(
        Choice::Ofi,
        Some("tcp;ofi_rxm"),
        &["", "hardware,mr_local,mr_endpoint", "mr_local,max_msg_size=1000"],
    );
}
