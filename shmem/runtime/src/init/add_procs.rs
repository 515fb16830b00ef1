//! Bringing up the network: opening a transport, registering memory and trading addresses.

use std::sync::{Arc, OnceLock};

use modex::{Identity, Launcher, Mode};
use settings::{Modex, Settings, Transport};
use spml::StaticsCheck;
use spml::net::{self, EventCount, Network, Opened};
use sshmem::{Memory, Segment, Span, statics};

use super::agreement;
use crate::base::{Error, fatal};
use crate::memory::Slots;

/// One allgatherv costs about what each PE's few fetches do in a small job, and less at 256 PEs. But its bytes grow
/// as hosts times PEs, and from here on they are megabytes.
const MOST_PES_TO_GATHER: u32 = 1024;

/// What `settings` ask of the network for `pe` of `n_pes`, which is the `local_pe`-th of its host.
pub fn network_config(settings: &Settings, (pe, n_pes): (u32, u32), local_pe: u32) -> net::Config {
    net::Config {
        pe,
        n_pes,
        local_pe,
        job_key: 0,
        choice: match settings.spml {
            Transport::Auto => net::Choice::Auto,
            Transport::Ucx => net::Choice::Ucx,
            Transport::Ofi => net::Choice::Ofi,
        },
        ofi_provider: settings.ofi_provider.clone(),
        batching: if settings.batch { net::Batching::Auto } else { net::Batching::Off },
        connect_timeout: settings.connect_timeout,
        link_timeout: settings.link_timeout,
        ofi_force: settings.ofi_force.clone(),
        fatal: |cause| fatal::fail(cause),
    }
}

/// Loads the transport that the settings choose.
pub fn open(launcher: &dyn Launcher, settings: &Settings) -> Result<Opened, Error> {
    let Identity { rank, size, neighbours, job_key, .. } = launcher.identity();
    let local_pe = neighbours.partition_point(|neighbour| neighbour < rank) as u32;
    let config = net::Config { job_key: *job_key, ..network_config(settings, (*rank, *size), local_pe) };
    let transport = net::open(config).map_err(Error::new)?;
    // PE 0 speaks for all. Hosts that differ from it in this find out at first contact.
    if let Some(warning) = (*rank == 0).then(|| transport.warning()).flatten() {
        fatal::print(fatal::line(format_args!("warning: {warning}")));
    }
    Ok(transport)
}

/// What the network is told about the other PEs.
///
/// Each publishes a blob: its executable's fingerprint, a line that says how it is set up, and its address. Peers must
/// be set up alike, which each checks at first contact.
pub struct Peers {
    pub pins_memory: bool,
    launcher: &'static dyn Launcher,
    generation: u32,
    setup: String,
    memory: Arc<Memory>,
    neighbours: Vec<u32>,
    shm: bool,
    /// Where a PE's sleepers are in the library's segment.
    sleepers_offset: usize,
    /// This PE's own address, which the launcher need not be asked for.
    address: OnceLock<Vec<u8>>,
}

impl Peers {
    /// Registers `memory`, which `neighbours` share, with `transport`.
    pub fn start(
        launcher: &'static dyn Launcher,
        (settings, generation): (&Settings, u32),
        transport: Opened,
        (memory, neighbours): (Arc<Memory>, Vec<u32>),
    ) -> Result<(Arc<Self>, Network), Error> {
        let statics = match launcher.sections() {
            1 => format!("\tthe size of the statics={}", statics::extent().len),
            _ => String::new(),
        };
        let setup = format!(
            "the network={}\twhat does atomics={}{statics}\t{}\tthe heap's size={}\n",
            transport.protocol(),
            if transport.cpu_atomics() { "the processor" } else { "the network" },
            settings.agreement(),
            memory.heap().len,
        );
        tracing::debug!(cpu_atomics = transport.cpu_atomics(), "network: {}", transport.describe());
        let (shm, address, pins_memory) = (settings.shm, OnceLock::new(), transport.pins_memory());
        let runtime = memory.runtime();
        let sleepers_offset = (&raw const Slots::new(runtime).notes().sleepers).addr() - runtime.start;
        let peers = Arc::new(Self {
            pins_memory,
            launcher,
            generation,
            setup,
            memory,
            neighbours,
            shm,
            sleepers_offset,
            address,
        });
        // SAFETY: the network keeps the peers, which keep the memory.
        let network = unsafe { transport.start(peers.clone()) }.map_err(Error::new)?;
        peers.address.get_or_init(|| network.address().to_vec());
        Ok((peers, network))
    }

    /// Lets peers reach this PE, and through it its neighbours, which must all have got their memory.
    pub fn publish(&self, settings: &Settings, network: &Network) -> Result<(), Error> {
        let mode = match settings.modex {
            Modex::Full => Mode::Full,
            Modex::Auto if self.launcher.identity().size > MOST_PES_TO_GATHER => Mode::Direct,
            Modex::Auto | Modex::Async => Mode::Async,
            Modex::Direct => Mode::Direct,
        };
        tracing::debug!(modex = ?mode, "publishing the address");
        let blob = [&statics::fingerprint().to_le_bytes(), self.setup.as_bytes(), network.address()].concat();
        self.launcher.publish(self.generation, &blob, mode).map_err(Error::new)
    }

    /// The fingerprint and the address of `pe`.
    fn fetch(&self, pe: u32) -> net::Result<(u64, Vec<u8>)> {
        let blob = self.launcher.fetch(self.generation, pe).map_err(|cause| net::Error(cause.to_string()))?;
        let (fingerprint, rest) = blob.split_first_chunk().unwrap_or((&[0; 8], &[]));
        let (setup, address) =
            rest.split_at(rest.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1));
        agreement::check(self.setup.trim_end(), pe, String::from_utf8_lossy(setup).trim_end())
            .map_err(|cause| net::Error(cause.0))?;
        Ok((u64::from_le_bytes(*fingerprint), address.to_vec()))
    }

    /// In a job of several sections, what refuses the statics of those that run another executable.
    pub fn statics_check(self: &Arc<Self>) -> Option<StaticsCheck> {
        let (peers, sections) = (self.clone(), self.launcher.sections());
        let fingerprints: Vec<_> = (0..sections).map(|_| OnceLock::new()).collect();
        let check = move |pe| {
            let fingerprint = fingerprints[peers.launcher.section_of(pe) as usize]
                .get_or_init(|| peers.fetch(pe).map(|(fingerprint, _)| fingerprint));
            match fingerprint.clone()? == statics::fingerprint() {
                true => Ok(()),
                false => Err(spml::Error::Memory { pe, cause: sshmem::Error::DifferentStatics }),
            }
        };
        (sections > 1).then(|| Box::new(check) as StaticsCheck)
    }

    fn base(&self, pe: u32, segment: Segment) -> Result<usize, sshmem::Error> {
        self.memory.base(segment, self.neighbours.binary_search(&pe).expect("the PE is on this host"))
    }
}

impl net::Job for Peers {
    /// A PE can map the statics only of its own executable, so each section on a host counts as a host.
    fn host_of(&self, pe: u32) -> u64 {
        let host = if self.shm { self.launcher.host_of(pe) } else { pe };
        u64::from(host) << 32 | u64::from(self.launcher.section_of(pe))
    }

    fn is_neighbour(&self, pe: u32) -> bool {
        self.neighbours.binary_search(&pe).is_ok()
    }

    fn address(&self, pe: u32) -> net::Result<Vec<u8>> {
        let own = self.address.get().filter(|_| pe == self.launcher.identity().rank);
        own.map_or_else(|| self.fetch(pe).map(|(_, address)| address), |own| Ok(own.clone()))
    }

    fn is_stopped(&self, pe: u32) -> Option<bool> {
        self.launcher.is_stopped(pe)
    }

    fn segment(&self, pe: u32, segment: u8) -> net::Result<Span> {
        let Some(&segment) = Segment::ALL.get(usize::from(segment)) else { return Ok(Span::default()) };
        let find = || match self.memory.region(segment)? {
            own if own.len == 0 || pe == self.launcher.identity().rank => Ok(own),
            own => Ok(Span { start: self.base(pe, segment)?, len: own.len }),
        };
        find().map_err(|cause| net::Error(spml::Error::Memory { pe, cause }.to_string()))
    }

    fn sleepers(&self, pe: u32) -> &EventCount {
        let base = self.base(pe, Segment::Runtime).expect("the runtime's segments are always mapped");
        // SAFETY: the word is at that offset on every PE, and lives as long as the memory.
        unsafe { &*((base + self.sleepers_offset) as *const EventCount) }
    }
}
