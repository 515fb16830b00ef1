//! A job whose PEs are threads of the test.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use sshmem::Span;

use crate::*;

/// The size of segments 0 and 2. The others are empty.
pub const SEGMENT: usize = 1 << 20;

/// What all PEs share.
pub struct Cluster {
    /// Each PE's host.
    pub hosts: Vec<u64>,
    memories: Vec<Box<[AtomicU64]>>,
    addresses: Mutex<Vec<Vec<u8>>>,
    sleepers: Vec<EventCount>,
    /// Whether to say that every PE is stopped.
    pub stopped: AtomicBool,
    pub barrier: Barrier,
}

impl Cluster {
    pub fn new(hosts: &[u64]) -> Arc<Cluster> {
        Arc::new(Cluster {
            hosts: hosts.into(),
            memories: hosts
                .iter()
                .map(|_| (0..2 * SEGMENT / 8).map(|_| AtomicU64::new(0)).collect())
                .collect(),
            addresses: Mutex::default(),
            sleepers: hosts.iter().map(|_| EventCount::default()).collect(),
            stopped: false.into(),
            barrier: Barrier::new(hosts.len()),
        })
    }

    pub fn word(&self, at: Remote) -> &AtomicU64 {
        &self.memories[at.pe as usize][(usize::from(at.segment) / 2 * SEGMENT + at.offset) / 8]
    }
}

/// The cluster as one PE sees it.
pub struct View(pub Arc<Cluster>, pub u32);

impl Job for View {
    fn host_of(&self, pe: u32) -> u64 {
        self.0.hosts[pe as usize]
    }

    fn is_neighbour(&self, pe: u32) -> bool {
        self.host_of(pe) == self.host_of(self.1)
    }

    fn address(&self, pe: u32) -> Result<Vec<u8>> {
        Ok(self.0.addresses.lock().unwrap()[pe as usize].clone())
    }

    fn is_stopped(&self, _: u32) -> bool {
        self.0.stopped.load(Relaxed)
    }

    fn segment(&self, pe: u32, segment: u8) -> Result<Span> {
        assert!(self.is_neighbour(pe));
        let start = || self.0.word(Remote { pe, segment, offset: 0 }).as_ptr() as usize;
        Ok(if matches!(segment, 0 | 2) { Span { start: start(), len: SEGMENT } } else { Span::default() })
    }

    fn sleepers(&self, pe: u32) -> &EventCount {
        &self.0.sleepers[pe as usize]
    }
}

pub struct Pe {
    pub me: u32,
    pub network: Network,
    pub cluster: Arc<Cluster>,
}

impl Pe {
    pub fn is_neighbour(&self, pe: u32) -> bool {
        self.cluster.hosts[pe as usize] == self.cluster.hosts[self.me as usize]
    }
}

/// A way to wait.
pub struct Yield;

impl Wait for Yield {
    fn pause_for(&mut self, _: u32, _: bool) {
        thread::yield_now();
    }
}

pub fn config(pe: u32, n_pes: u32) -> Config {
    Config {
        pe,
        n_pes,
        local_pe: 0,
        choice: Choice::Auto,
        ofi_provider: None,
        batching: Batching::Auto,
        connect_timeout: None,
        link_timeout: Duration::from_secs(30),
        ofi_force: None,
        // The failure is also returned to the next caller, which is where tests look for it.
        fatal: |why| panic!("{why}"),
    }
}

/// Starts a PE on each of `hosts`.
pub fn start(hosts: &[u64], open: impl Fn(Config) -> Opened) -> Vec<Pe> {
    let cluster = Cluster::new(hosts);
    let start = |me| {
        // SAFETY: the network keeps the view, which keeps the memory.
        let network =
            unsafe { open(config(me, hosts.len() as u32)).start(Arc::new(View(cluster.clone(), me))) }
                .unwrap();
        cluster.addresses.lock().unwrap().push(network.address().into());
        Pe { me, network, cluster: cluster.clone() }
    };
    (0..hosts.len() as u32).map(start).collect()
}

/// Runs `program` on every PE, then shuts down.
pub fn run(pes: &[Pe], program: impl Fn(&Pe) + Sync) {
    let finish = |pe: &Pe| {
        // Unwinding would leave the other PEs waiting for ever.
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| program(pe))).is_err() {
            eprintln!("PE {} failed", pe.me);
            std::process::exit(101);
        }
        let barrier = || {
            pe.cluster.barrier.wait();
            Ok(())
        };
        barrier().and_then(|()| pe.network.shutdown(&barrier)).unwrap();
    };
    thread::scope(|scope| pes.iter().for_each(|pe| drop(scope.spawn(|| finish(pe)))));
}
