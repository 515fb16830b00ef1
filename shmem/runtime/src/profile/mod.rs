//! What `SHMEM_PROFILE` adds: counting calls, bytes and waiting, and reporting them at finalize.
//!
//! A profiled job keeps the short path closed, so every call comes by here and other jobs pay nothing.
//! The counters guard no data, so they are relaxed.

mod gather;
mod report;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::time::Instant;

use crate::runtime::Runtime;
use crate::table::{Key, Table};
use crate::{Call, Error};

/// The traffic matrix has at most this many rows and columns. Beyond that, consecutive PEs share one.
const MOST_CELLS: u32 = 1024;

/// Message sizes are counted by power of two.
const SIZE_CLASSES: usize = 48;

/// One PE's counts. They last for the process, so a program that initializes again adds to its profile.
pub struct Profiler {
    folder: PathBuf,
    began: Instant,
    /// Room for every routine of the C interface.
    routines: Table<Call, Routine, 4096>,
    pes_per_cell: u32,
    traffic: Vec<AtomicU64>,
    sizes: [AtomicU64; SIZE_CLASSES],
    heap_peak: AtomicUsize,
}

#[derive(Default)]
struct Routine {
    calls: AtomicU64,
    bytes: AtomicU64,
    waiting_ns: AtomicU64,
}

impl Key for Call {
    fn digest(self) -> usize {
        self.0.as_ptr() as usize
    }
}

impl Profiler {
    /// This process's profiler. PE 0 makes the folder now, so that a bad one does not waste a whole run.
    pub fn get(folder: &Path, pe: u32, n_pes: u32) -> Result<&'static Self, Error> {
        static PROFILER: OnceLock<Profiler> = OnceLock::new();
        let unusable = |cause| Error(format!("cannot write a profile to {}: {cause}", folder.display()));
        let absolute = std::path::absolute(folder).map_err(unusable)?;
        if pe == 0 {
            report::prepare(&absolute).map_err(unusable)?;
        }
        let pes_per_cell = n_pes.div_ceil(MOST_CELLS);
        Ok(PROFILER.get_or_init(|| Self {
            folder: absolute,
            began: Instant::now(),
            routines: Table::default(),
            pes_per_cell,
            traffic: (0..n_pes.div_ceil(pes_per_cell)).map(|_| AtomicU64::new(0)).collect(),
            sizes: [const { AtomicU64::new(0) }; _],
            heap_peak: AtomicUsize::new(0),
        }))
    }

    fn routine(&self, call: Call) -> &Routine {
        self.routines.get(call).unwrap_or_else(|| self.routines.insert(call, Routine::default()))
    }

    /// Counts a call that moves `len` bytes.
    #[cold]
    pub fn count(&self, call: Call, len: usize) {
        let routine = self.routine(call);
        routine.calls.fetch_add(1, Relaxed);
        routine.bytes.fetch_add(len as u64, Relaxed);
    }

    /// Counts a call that moves `len` bytes to or from `pe`.
    #[cold]
    pub fn count_message(&self, call: Call, len: usize, pe: u32) {
        self.count(call, len);
        self.traffic[(pe / self.pes_per_cell) as usize].fetch_add(len as u64, Relaxed);
        let class = len.checked_next_power_of_two().map_or(SIZE_CLASSES, |size| size.ilog2() as usize);
        self.sizes[class.min(SIZE_CLASSES - 1)].fetch_add(1, Relaxed);
    }

    /// Notes that `used` bytes of the heap are in use.
    pub fn note_heap(&self, used: usize) {
        self.heap_peak.fetch_max(used, Relaxed);
    }
}

/// Adds the time until it is dropped to a routine's waiting.
pub struct Stopwatch(&'static Routine, Instant);

impl Drop for Stopwatch {
    #[cold]
    fn drop(&mut self) {
        self.0.waiting_ns.fetch_add(self.1.elapsed().as_nanos() as u64, Relaxed);
    }
}

impl Runtime {
    /// Counts a call that moves `len` bytes, if the job is profiled.
    #[inline]
    pub fn count(&self, call: Call, len: usize) {
        if let Some(profiler) = self.profiler {
            profiler.count(call, len);
        }
    }

    /// Times a wait of `call`, if the job is profiled.
    #[inline]
    pub fn stopwatch(&self, call: Call) -> Option<Stopwatch> {
        self.profiler.map(|profiler| Stopwatch(profiler.routine(call), Instant::now()))
    }

    /// Like [`stopwatch`](Self::stopwatch), for an operation that has something to wait for only over a network.
    #[inline]
    pub fn network_stopwatch(&self, call: Call) -> Option<Stopwatch> {
        self.node.network().and_then(|_| self.stopwatch(call))
    }
}
