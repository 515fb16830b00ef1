//! Bringing up the network: opening a transport, registering memory and trading addresses.

use modex::{Launcher, Mode};
use settings::{Modex, Settings, Transport};
use spml::Link;
use spml::net::{self, Opened, Region};
use sshmem::Memory;

use crate::base::{Error, fatal};

/// One allgatherv costs about what each PE's few fetches do in a small job, and less at 256 PEs. But its bytes grow
/// as hosts times PEs, and from here on they are megabytes.
const MOST_PES_TO_GATHER: u32 = 1024;

/// Loads the transport that the settings choose.
pub fn open(launcher: &dyn Launcher, settings: &Settings) -> Result<Opened, Error> {
    let config = net::Config {
        pe: launcher.identity().rank,
        n_pes: launcher.identity().size,
        choice: match settings.spml {
            Transport::Auto => net::Choice::Auto,
            Transport::Ucx => net::Choice::Ucx,
            Transport::Ofi => net::Choice::Ofi,
        },
        ofi_provider: settings.ofi_provider.clone(),
        batching: if settings.batch { net::Batching::Auto } else { net::Batching::Off },
        connect_timeout: settings.connect_timeout,
        ofi_force: settings.ofi_force.clone(),
        fatal: |cause| fatal::fail(cause),
    };
    net::open(config).map_err(Error::new)
}

/// Registers `memory` and publishes this PE's blob: a line that says how it is set up, then its address and keys.
/// Peers must be set up alike, which each checks at first contact.
///
/// # Safety
/// The link must be shut down or dropped before the memory is.
pub unsafe fn add_procs(
    launcher: &'static dyn Launcher,
    settings: &Settings,
    generation: u32,
    transport: Opened,
    memory: &Memory,
) -> Result<Link, Error> {
    let spans = [memory.heap(), memory.statics_alias().map_err(Error::new)?, memory.runtime()];
    let cpu_atomics = transport.cpu_atomics();
    let setup = format!(
        "{}, atomics by the {}, {} bytes of heap and {} of statics{}{}\n",
        transport.protocol(),
        if cpu_atomics { "processor" } else { "network" },
        spans[0].len,
        spans[1].len,
        if settings.check { ", checks" } else { "" },
        if settings.profile.is_some() { ", a profile" } else { "" },
    );
    let (ours, description) = (setup.clone(), transport.describe());
    let directory = move |pe| {
        let blob = launcher.fetch(generation, pe).map_err(|cause| net::Error(cause.0))?;
        blob.strip_prefix(ours.as_bytes()).map(Vec::from).ok_or_else(|| {
            let theirs =
                String::from_utf8_lossy(blob.split(|&byte| byte == b'\n').next().unwrap_or_default());
            net::Error(format!(
                "all PEs must be set up alike, but this one has {}, and PE {pe} has {theirs}",
                ours.trim_end()
            ))
        })
    };
    let regions = spans.map(|span| Region { base: span.start as *mut u8, len: span.len });
    // SAFETY: the caller keeps the memory for as long as the network.
    let network = unsafe { transport.start(regions, Box::new(directory)) }.map_err(Error::new)?;

    let mode = match settings.modex {
        Modex::Full => Mode::Full,
        Modex::Auto if launcher.identity().size > MOST_PES_TO_GATHER => Mode::Direct,
        Modex::Auto | Modex::Async => Mode::Async,
        Modex::Direct => Mode::Direct,
    };
    tracing::debug!(modex = ?mode, cpu_atomics, "network: {description}");
    launcher.publish(generation, &[setup.as_bytes(), &network.blob()].concat(), mode).map_err(Error::new)?;
    Ok(Link { network, cpu_atomics })
}
