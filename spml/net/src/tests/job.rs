//! A job whose PEs are threads of the test.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Barrier, Mutex};
use std::thread;
use std::time::Duration;

use crate::*;

/// The size of segments 0 and 2. Segment 1 is empty.
pub const SEGMENT: usize = 1 << 20;

pub struct Pe {
    pub me: u32,
    pub n_pes: u32,
    pub network: Network,
    pub barrier: Arc<Barrier>,
    words: Box<[AtomicU64]>,
}

impl Pe {
    /// The word of this PE's memory at the same place as `at`.
    pub fn word(&self, at: Remote) -> &AtomicU64 {
        &self.words[(usize::from(at.segment) / 2 * SEGMENT + at.offset) / 8]
    }
}

pub fn config(pe: u32, n_pes: u32) -> Config {
    Config {
        pe,
        n_pes,
        choice: Choice::Auto,
        ofi_provider: None,
        batching: Batching::Auto,
        connect_timeout: Duration::from_secs(30),
        ofi_force: None,
        // The failure is also returned to the next caller, which is where tests look for it.
        fatal: |why| panic!("{why}"),
    }
}

pub fn start(n_pes: u32, open: impl Fn(Config) -> Opened) -> Vec<Pe> {
    let blobs = Arc::new(Mutex::new(Vec::<Vec<u8>>::new()));
    let barrier = Arc::new(Barrier::new(n_pes as usize));
    let start = |me| {
        let words: Box<[_]> = (0..2 * SEGMENT / 8).map(|_| AtomicU64::new(0)).collect();
        let base = words.as_ptr().cast::<u8>().cast_mut();
        let regions = [(0, SEGMENT), (0, 0), (SEGMENT, SEGMENT)]
            .map(|(at, len)| Region { base: base.wrapping_add(at), len });
        let published = blobs.clone();
        let directory = Box::new(move |pe| Ok(published.lock().unwrap()[pe as usize].clone()));
        // SAFETY: the words are dropped after the network.
        let network = unsafe { open(config(me, n_pes)).start(regions, directory) }.unwrap();
        blobs.lock().unwrap().push(network.blob());
        Pe { me, n_pes, network, barrier: barrier.clone(), words }
    };
    (0..n_pes).map(start).collect()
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
            pe.barrier.wait();
            Ok(())
        };
        barrier().and_then(|()| pe.network.shutdown(&barrier)).unwrap();
    };
    thread::scope(|scope| pes.iter().for_each(|pe| drop(scope.spawn(|| finish(pe)))));
}
