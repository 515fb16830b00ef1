//! The choice between the communication libraries.
//!
//! `worker` says what a library must provide, and `requests` has the memory that it holds. `ucx` and `ofi` are the
//! libraries. `adapters`, `force` and `signals` serve both.

pub mod signals;

mod adapters;
mod force;
mod ofi;
mod requests;
mod ucx;
mod worker;

use rustix::process::{Resource, getrlimit};

pub use adapters::{Adapter, Port, adapters};
pub use force::Force;
pub use requests::{Buffers, Counter, REQUESTS, Request, Requests, SMALL};
pub use worker::*;

use crate::types::{Choice, Config, Error, Finding, Result};

/// The kernel moves TCP's data in packets of just under 64 KiB, and each costs as much as 30 KiB of copying. So a full
/// batch is one packet, and a long transfer is cut into pieces of three, which the target copies as the next arrives.
pub const TCP_BATCH: usize = 65_024;
pub const TCP_ATTACHMENT: usize = 3 * TCP_BATCH;

/// The longest piece of a native transfer. It bounds what one piece pins, and lets a long transfer be seen to get on.
pub const MAX_TRANSFER: usize = 64 << 20;

/// Opens the library that `config` asks for.
pub fn open(config: &Config) -> Result<Box<dyn Transport>> {
    let force = Force::parse(config.ofi_force.as_deref().unwrap_or_default())?;
    let _signals = signals::Preserved::all();
    let adapters = adapters();
    let ucx = |is_named| ucx::open(config, &adapters, force, is_named);
    let ofi = || ofi::open(config, &adapters, force);
    let set = |name| std::env::var_os(name).is_some();
    let neither = |why: Error| {
        Error(format!(
            "no network transport can be used: {why}; install libfabric (libfabric1 on Debian and Ubuntu), or set \
             UCX_TLS=tcp,self for UCX's TCP, which trusts whoever can reach it"
        ))
    };
    let both = |ucx: Error, ofi: Error| neither(Error(format!("ucx: {ucx}; ofi: {ofi}")));
    match config.choice {
        Choice::Ucx => ucx(true).map_err(|why| unusable("ucx", why, ofi::describe(config))),
        Choice::Ofi => ofi().map_err(|why| unusable("ofi", why, ucx::describe(config))),
        // A library that the user has configured is never passed over in silence.
        Choice::Auto if config.ofi_provider.is_some() => ofi(),
        Choice::Auto if (set("UCX_TLS") || set("UCX_NET_DEVICES")) && ucx::load().is_ok() => ucx(true),
        Choice::Auto if set("FI_PROVIDER") && ofi::load().is_ok() => ofi(),
        Choice::Auto if adapters.iter().all(|adapter| adapter.port.is_none()) => ofi().map_err(neither),
        Choice::Auto if adapters.iter().any(ofi::suits_libfabric) => {
            ofi().or_else(|ofi| ucx(false).map_err(|ucx| both(ucx, ofi)))
        }
        Choice::Auto => ucx(false).or_else(|ucx| ofi().map_err(|ofi| both(ucx, ofi))),
    }
}

fn unusable(name: &str, why: Error, other: Finding) -> Error {
    let alternative = match other.outcome {
        Ok(_) => format!("SHMEM_SPML={} is available", other.name),
        Err(_) => "no other transport is available".into(),
    };
    Error(format!("SHMEM_SPML={name}: {why}; {alternative}"))
}

/// What to tell a user who may not have meant to get `transport`, in one line.
pub fn warning(config: &Config, transport: &dyn Transport) -> Option<String> {
    let warnings: Vec<_> = unused_adapter(config, transport).into_iter().chain(transport.danger()).collect();
    (!warnings.is_empty()).then(|| warnings.join("; "))
}

fn unused_adapter(config: &Config, transport: &dyn Transport) -> Option<String> {
    let variables = ["UCX_TLS", "UCX_NET_DEVICES", "FI_PROVIDER"].map(|name| std::env::var(name).ok());
    if transport.uses_adapter()
        || variables.iter().chain([&config.ofi_provider]).flatten().any(|list| is_a_choice(list))
    {
        return None;
    }
    let (library, _) = transport.capabilities().description.split_once(" over ")?;
    let lockable = getrlimit(Resource::Memlock).current;
    let why = adapters::why_unused(&adapters(), library, lockable, adapters::has_device_files())?;
    Some(format!(
        "using TCP and not RDMA, since {why}; see oshinfo, or set SHMEM_OFI_PROVIDER=tcp if TCP is what you want"
    ))
}

/// Whether a user who gave this `list` of transports, devices or providers may have meant to do without RDMA.
fn is_a_choice(list: &str) -> bool {
    match list.strip_prefix('^') {
        Some(left_out) => !left_out.split(',').all(|name| ["sm", "shm", "mm", "tcp"].contains(&name)),
        None => !["", "all"].contains(&list),
    }
}

/// Tries each library, and says what it offers here or why it cannot be used.
pub fn survey(config: &Config) -> Vec<Finding> {
    let _signals = signals::Preserved::all();
    vec![ucx::describe(config), ofi::describe(config)]
}

/// What to add to a failure to pin memory, if there is a limit on that.
fn lockable() -> Option<String> {
    let bytes = getrlimit(Resource::Memlock).current?;
    Some(format!("; `ulimit -l` allows {} KiB of pinned memory: raise it", bytes >> 10))
}

/// The same for a failure to make queues, which only an adapter pins.
fn lockable_advice() -> String {
    lockable().filter(|_| !adapters().is_empty()).unwrap_or_default()
}

/// Explains a failure to register `len` bytes.
fn registration_failed(len: usize, pinned: bool, why: Error) -> Error {
    let advice = match lockable() {
        _ if !pinned => String::new(),
        None => "; it must all fit in RAM, so lower SHMEM_SYMMETRIC_SIZE".into(),
        Some(advice) => advice + ", or lower SHMEM_SYMMETRIC_SIZE",
    };
    Error(format!("cannot register {} KiB with the network ({why}){advice}", len.div_ceil(1024)))
}

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    // Up to 256 bytes come whole.
    rustix::io::retry_on_intr(|| {
        rustix::rand::getrandom(&mut bytes[..], rustix::rand::GetRandomFlags::empty())
    })
    .map_err(|why| Error(format!("cannot get a random key for the network: {why}")))?;
    Ok(bytes)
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
    #[test]
    fn leaving_out_shared_memory_is_no_choice_of_tcp() {
        assert!(["tcp,self", "eth0", "^ib", "^sm,verbs"].into_iter().all(super::is_a_choice));
        assert!(!["", "all", "^sm", "^shm,tcp"].into_iter().any(super::is_a_choice));
    }
}
