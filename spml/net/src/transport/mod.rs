//! What a communication library must provide, and the choice between the libraries.
//!
//! A transport need not keep anything in order, retry, or be thread-safe: the engine sees to all that.

pub mod signals;

mod force;
mod ofi;
mod ucx;

use std::os::fd::RawFd;
use std::path::Path;

use crate::{Atomic, Choice, Config, Error, Finding, Region, Remote, Result};
use force::Force;

/// What the layers above need to know about an open library.
#[derive(Clone, Debug)]
pub struct Capabilities {
    /// The library, its version and what it runs over.
    pub description: String,
    /// The part of the description that must be the same at both ends.
    pub protocol: String,
    /// Whether native operations are cheap enough to use for everything, as on RDMA hardware.
    pub hardware: bool,
    /// Whether registering memory commits and pins it.
    pub pins_memory: bool,
    /// Whether atomics take the native route. If not, the target's CPU applies them.
    pub native_atomics: bool,
    /// Whether a finished [`Op::Put`] or [`Op::Atomic`] may still be on its way, until an [`Op::Flush`].
    pub needs_flush: bool,
    /// The size of a full batch.
    pub max_message: usize,
    /// The most that one native put or get may move.
    pub max_transfer: usize,
    /// The size above which a native put or get beats messages, where there is no hardware.
    pub bulk: usize,
}

/// An open library.
pub trait Transport: Send + Sync {
    fn capabilities(&self) -> &Capabilities;

    /// Makes a worker through which peers can reach `regions`.
    ///
    /// # Safety
    /// The regions must outlive it.
    unsafe fn worker(&self, regions: &[Region]) -> Result<Box<dyn Worker>>;
}

/// A worker's number for a peer.
pub type Endpoint = usize;
/// The engine's number for an operation.
pub type Token = usize;

/// An address on the network, with the queues behind it.
pub trait Worker: Send {
    /// All that a peer needs in order to [connect](Self::connect): the address and the regions' keys.
    fn card(&self) -> &[u8];

    fn connect(&mut self, card: &[u8]) -> Result<Endpoint>;

    /// Starts `op`, without blocking.
    ///
    /// # Safety
    /// Its memory must stay valid until it has finished.
    unsafe fn post(&mut self, to: Endpoint, op: Op, token: Token) -> Result<Posted>;

    /// Makes progress, without blocking, and says whether there was any.
    fn poll(&mut self, events: &mut Events) -> Result<bool>;

    /// Prepares for a sleep that traffic will end.
    fn arm(&mut self) -> Wakeup;
}

#[derive(Clone, Copy)]
pub enum Op {
    /// A message for the peer's [`Events`].
    Send {
        data: *const u8,
        len: usize,
    },
    Put {
        to: Remote,
        source: *const u8,
        len: usize,
    },
    Get {
        dest: *mut u8,
        from: Remote,
        len: usize,
    },
    Atomic {
        at: Remote,
        atomic: Atomic,
        fetching: bool,
        cell: *mut AtomicCell,
    },
    /// Finishes when all earlier operations have taken effect at the peer.
    Flush,
    /// The last operation on an endpoint.
    Close,
}

/// The memory of a native atomic. Each field is an [image](Atomic::image).
#[repr(C, align(8))]
pub struct AtomicCell {
    pub operand: [u8; 8],
    pub compare: [u8; 8],
    pub result: [u8; 8],
}

pub enum Posted {
    Finished,
    /// Its token will turn up in [`Events::finished`].
    Started,
    /// Nothing was done: poll, and post it again.
    Again,
}

pub enum Wakeup {
    /// This descriptor becomes readable when there is something to poll.
    On(RawFd),
    /// There is something to poll already.
    Now,
    /// The transport cannot tell.
    Never,
}

/// What polling found.
#[derive(Default)]
pub struct Events {
    pub finished: Vec<(Token, Result<()>)>,
    /// Endpoints that stopped working, and why.
    pub broken: Vec<(Endpoint, Error)>,
    /// The messages that arrived, each as a [field](crate::wire::write_field).
    pub messages: Vec<u8>,
}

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
