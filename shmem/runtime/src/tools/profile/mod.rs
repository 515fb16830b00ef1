//! What `SHMEM_PROFILE` adds: counting calls, bytes and waiting, and reporting them at finalize.
//!
//! The counters guard no data, so they are relaxed.

mod gather;
mod report;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::base::table::{Key, Table};
use crate::base::{Call, Error};
use crate::state::{Action, Event, Runtime, Tool};

/// The traffic matrix has at most this many rows and columns. Beyond that, consecutive PEs share one.
const MOST_CELLS: u32 = 1024;

/// Message sizes are counted by power of two.
const SIZE_CLASSES: usize = 48;

/// One PE's counts. They last for the process, so a program that initializes again adds to its profile.
pub struct Profiler {
    folder: PathBuf,
    began: Instant,
    /// Room for every routine of the C interface.
    routines: Table<Call, Counters, 4096>,
    pes_per_cell: u32,
    traffic: Vec<AtomicU64>,
    sizes: [AtomicU64; SIZE_CLASSES],
    heap_peak: AtomicUsize,
}

#[derive(Default)]
struct Counters {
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
    pub fn get(folder: &Path, pe: u32, n_pes: u32) -> Result<Arc<Self>, Error> {
        static PROFILER: OnceLock<Arc<Profiler>> = OnceLock::new();
        let unusable = |cause| Error(format!("cannot write a profile to {}: {cause}", folder.display()));
        let absolute = std::path::absolute(folder).map_err(unusable)?;
        if pe == 0 {
            report::prepare(&absolute).map_err(unusable)?;
        }
        let pes_per_cell = n_pes.div_ceil(MOST_CELLS);
        let profiler = || Self {
            folder: absolute,
            began: Instant::now(),
            routines: Table::default(),
            pes_per_cell,
            traffic: (0..n_pes.div_ceil(pes_per_cell)).map(|_| AtomicU64::new(0)).collect(),
            sizes: [const { AtomicU64::new(0) }; _],
            heap_peak: AtomicUsize::new(0),
        };
        Ok(PROFILER.get_or_init(|| Arc::new(profiler())).clone())
    }

    fn routine(&self, call: Call) -> &Counters {
        self.routines.get(call).unwrap_or_else(|| self.routines.insert(call, Counters::default()))
    }

    /// Counts a call that moves `len` bytes.
    fn count(&self, call: Call, len: usize) {
        let routine = self.routine(call);
        routine.calls.fetch_add(1, Relaxed);
        routine.bytes.fetch_add(len as u64, Relaxed);
    }

    /// Counts a call that moves `len` bytes to or from `pe`.
    fn count_message(&self, call: Call, len: usize, pe: u32) {
        self.count(call, len);
        self.traffic[(pe / self.pes_per_cell) as usize].fetch_add(len as u64, Relaxed);
        let class = len.checked_next_power_of_two().map_or(SIZE_CLASSES, |size| size.ilog2() as usize);
        self.sizes[class.min(SIZE_CLASSES - 1)].fetch_add(1, Relaxed);
    }
}

impl Tool for Profiler {
    fn hear(&self, call: Call, event: &Event<'_>) {
        match *event {
            Event::Called => self.count(call, 0),
            Event::Collective { len, .. } => self.count(call, len),
            Event::Transfer(transfer) => {
                let least = if matches!(transfer.action, Action::PutSignal(_)) && transfer.bytes() == 0 {
                    size_of::<u64>()
                } else {
                    0
                };
                self.count_message(call, transfer.bytes().max(least), transfer.pe)
            }
            Event::Waited(time) => {
                _ = self.routine(call).waiting_ns.fetch_add(time.as_nanos() as u64, Relaxed)
            }
            Event::Allocated { used, .. } => _ = self.heap_peak.fetch_max(used, Relaxed),
            Event::Finalizing => self.finish(Runtime::of(call), call),
            _ => {}
        }
    }
}
