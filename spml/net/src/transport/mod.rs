//! The choice between the communication libraries.
//!
//! `worker` says what a library must provide, and `requests` has the memory that it holds. `ucx` and `ofi` are the
//! libraries. `force` and `signals` serve both.

pub mod signals;

mod force;
mod ofi;
mod requests;
mod ucx;
mod worker;

use std::path::Path;

pub use requests::{Buffers, Counter, REQUESTS, Request, Requests, SMALL};
pub use worker::*;

use crate::types::{Choice, Config, Error, Finding, Result};
use force::Force;

/// The kernel moves TCP's data in packets of just under 64 KiB, and each costs as much as 30 KiB of copying. So a full
/// batch is one packet, and a long transfer is cut into pieces of three, which the target copies as the next arrives.
const TCP_BATCH: usize = 65_024;
const TCP_ATTACHMENT: usize = 3 * TCP_BATCH;

/// Opens the library that `config` asks for.
pub fn open(config: &Config) -> Result<Box<dyn Transport>> {
    let force = Force::parse(config.ofi_force.as_deref().unwrap_or_default())?;
    let _signals = signals::Preserved::all();
    let ucx = || ucx::open(config.n_pes, force);
    let ofi = || ofi::open(config.ofi_provider.as_deref(), force);
    let set = |name| std::env::var_os(name).is_some();
    let ucx_or_ofi =
        |ucx: Error, ofi: Error| Error(format!("no network transport can be used: ucx: {ucx}; ofi: {ofi}"));
    match config.choice {
        Choice::Ucx => ucx().map_err(|why| unusable("ucx", why, ofi::describe)),
        Choice::Ofi => ofi().map_err(|why| unusable("ofi", why, ucx::describe)),
        // A library that the user has configured is never passed over in silence.
        Choice::Auto if config.ofi_provider.is_some() => ofi(),
        Choice::Auto if (set("UCX_TLS") || set("UCX_NET_DEVICES")) && ucx::load().is_ok() => ucx(),
        Choice::Auto if set("FI_PROVIDER") && ofi::load().is_ok() => ofi(),
        Choice::Auto if suits_libfabric(Path::new("/sys/class")) => {
            ofi().or_else(|ofi| ucx().map_err(|ucx| ucx_or_ofi(ucx, ofi)))
        }
        Choice::Auto => ucx().or_else(|ucx| ofi().map_err(|ofi| ucx_or_ofi(ucx, ofi))),
    }
}

fn unusable(name: &str, why: Error, other: fn() -> Finding) -> Error {
    let other = other();
    let alternative = match other.outcome {
        Ok(_) => format!("SHMEM_SPML={} is available", other.name),
        Err(_) => "no other transport is available".into(),
    };
    Error(format!("SHMEM_SPML={name}: {why}; {alternative}"))
}

/// Whether this host has Slingshot, EFA or Omni-Path, whose makers support libfabric first.
fn suits_libfabric(classes: &Path) -> bool {
    let devices = |class| classes.join(class).read_dir().into_iter().flatten().flatten();
    let driver = |device: std::fs::DirEntry| device.path().join("device/driver").read_link().ok();
    devices("cxi").next().is_some()
        || devices("infiniband")
            .filter_map(driver)
            .any(|driver| driver.ends_with("efa") || driver.ends_with("hfi1"))
}

/// Tries each library, and says what it offers here or why it cannot be used.
pub fn survey() -> Vec<Finding> {
    let _signals = signals::Preserved::all();
    vec![ucx::describe(), ofi::describe()]
}

/// Explains a failure to register `len` bytes.
fn registration_failed(len: usize, pinned: bool, why: Error) -> Error {
    let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
    // SAFETY: `limit` is valid for writing.
    unsafe { libc::getrlimit(libc::RLIMIT_MEMLOCK, &mut limit) };
    let advice = match limit.rlim_cur {
        _ if !pinned => String::new(),
        libc::RLIM_INFINITY => "; it must all fit in RAM, so lower SHMEM_SYMMETRIC_SIZE".into(),
        bytes => format!(
            "; `ulimit -l` allows {} KiB of pinned memory: raise it, or lower SHMEM_SYMMETRIC_SIZE",
            bytes >> 10
        ),
    };
    Error(format!("cannot register {} KiB with the network ({why}){advice}", len.div_ceil(1024)))
}

/// The variables among `names` that are set, as ` with A=1 and B=2`.
fn settings(names: &[&str]) -> String {
    let set: Vec<_> =
        names.iter().filter_map(|name| Some(format!("{name}={}", std::env::var(name).ok()?))).collect();
    if set.is_empty() { String::new() } else { format!(" with {}", set.join(" and ")) }
}

/// The first of each of `names`, as `a, b, c`.
fn distinct(names: impl IntoIterator<Item = String>) -> String {
    let mut list = Vec::new();
    for name in names {
        if !list.contains(&name) {
            list.push(name);
        }
    }
    if list.is_empty() { "none".into() } else { list.join(", ") }
}

#[cfg(test)]
mod tests {
    use std::fs;

    #[test]
    fn libfabric_is_preferred_for_its_own_hardware() {
        for (driver, expected) in [("mlx5_core", false), ("efa", true), ("hfi1", true)] {
            let classes = std::env::temp_dir().join(format!("spml-net-{}-{driver}", std::process::id()));
            let device = classes.join("infiniband/card0/device");
            fs::create_dir_all(&device).unwrap();
            std::os::unix::fs::symlink(format!("../drivers/{driver}"), device.join("driver")).unwrap();
            let suits = super::suits_libfabric(&classes);
            fs::remove_dir_all(&classes).unwrap();
            assert_eq!(suits, expected, "{driver}");
        }
    }
}
