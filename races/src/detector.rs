//! The tables that all PEs share. They are sparse: only the pages that are touched take memory.
//!
//! Everything here is an atomic for which zero is the initial value. Unless an ordering says otherwise, an entry is
//! published by what it describes: a cell of a shadow, or the program's own synchronization.

use std::any::Any;
use std::ptr::NonNull;
use std::slice;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU16, AtomicU64, AtomicUsize};

use crate::clock::{History, Stamp};
use crate::log::Log;
use crate::origin::{CONTEXTS, Origin};
use crate::shadow::{Cell, Location, PAGE, PrivateShadows, Shadow, WORD};

/// The most PEs in a job.
pub const MOST_PES: u32 = 256;
/// The most threads in a job, counting one for each PE.
pub const MOST_THREADS: usize = 1024;

const BUCKETS: usize = 1 << 14;
const LABEL_BYTES: usize = 256 << 20;
const REPORTS: usize = 1 << 16;
const MEETING_PLACES: usize = 1 << 17;

/// What the size of the shared memory depends on.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The PEs, up to [`MOST_PES`].
    pub pes: u32,
    /// The bytes of symmetric memory on each.
    pub symmetric_len: usize,
}

impl Layout {
    fn words(self) -> usize {
        self.symmetric_len.next_multiple_of(PAGE) / WORD
    }

    /// The bytes that the PEs must share.
    pub fn shared_len(self) -> usize {
        size_of::<Tables>() + self.pes as usize * (size_of::<PeTables>() + self.words() * size_of::<Shadow>())
    }
}

/// One thread's operations on one context.
#[repr(C, align(64))]
pub(crate) struct Usage {
    /// The epoch of the last that was left pending.
    pub last: AtomicU64,
    pub quiets: Log,
    pub fences: Log,
}

/// Those of a thread's operations on a context that go to one PE.
#[repr(C)]
pub(crate) struct Stream {
    pub quiets: Log,
    /// The operations that had a fence between them and a flag which was seen.
    pub fenced: Log,
    /// The flags that were seen.
    pub flags: Log,
}

/// For each of many keys, the last epoch at which each thread released it. Keys that collide are as one.
#[repr(transparent)]
pub(crate) struct Releases([[AtomicU64; BUCKETS]; MOST_THREADS]);

impl Releases {
    fn bucket(key: usize) -> usize {
        key.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (usize::BITS - BUCKETS.ilog2())
    }

    pub fn add(&self, key: usize, stamp: Stamp) {
        // Release: the thread's clock at that epoch is in its history.
        self.0[usize::from(stamp.thread)][Self::bucket(key)].fetch_max(stamp.epoch, Release);
    }

    pub fn last(&self, key: usize, thread: u16) -> Stamp {
        Stamp { thread, epoch: self.0[usize::from(thread)][Self::bucket(key)].load(Acquire) }
    }
}

#[repr(C, align(4096))]
pub(crate) struct Tables {
    threads: AtomicUsize,
    pe_of_thread: [AtomicU16; MOST_THREADS],
    origins_used: AtomicUsize,
    label_bytes_used: AtomicUsize,
    races: AtomicUsize,
    origins: [AtomicU64; Cell::ORIGINS],
    /// Where each origin's label starts and ends.
    label_bounds: [[AtomicUsize; 2]; Cell::ORIGINS],
    labels: [AtomicU8; LABEL_BYTES],
    reported: [AtomicU64; REPORTS],
    pub histories: [History<{ MOST_THREADS / 8 }>; MOST_THREADS],
    usages: [[Usage; CONTEXTS]; MOST_THREADS],
    /// By lock, or whatever else threads synchronize on.
    pub released: Releases,
    /// By word: the writes that its shadow had no room for.
    pub spilled: Releases,
}

#[repr(C, align(4096))]
struct PeTables {
    /// Those that have this PE as their target.
    streams: [[Stream; MOST_THREADS]; CONTEXTS],
    /// The stamp and the length that the PE brought to each collective.
    arrivals: [[AtomicU64; 2]; MEETING_PLACES],
}

/// One PE's view of the job's tables.
pub struct Detector {
    tables: NonNull<Tables>,
    shadows: NonNull<Shadow>,
    pes: usize,
    words: usize,
    pub(crate) pe: u32,
    private: PrivateShadows,
    /// How many threads this PE has had.
    own_threads: AtomicUsize,
    is_threaded: AtomicBool,
    _memory: Box<dyn Any + Send + Sync>,
}

// SAFETY: the pointers are to atomics, which `_memory` keeps.
unsafe impl Send for Detector {}
// SAFETY: atomics may be used by any number of threads at once.
unsafe impl Sync for Detector {}

impl Detector {
    /// The detector of `pe`.
    ///
    /// # Safety
    /// At `start` there must be [`Layout::shared_len`] bytes of whole pages, which began as zeros, are used only by the
    /// detectors of one job, and stay until `memory` is dropped.
    pub unsafe fn new(layout: Layout, pe: u32, start: NonNull<u8>, memory: impl Any + Send + Sync) -> Self {
        let (tables, pes) = (start.cast::<Tables>(), layout.pes as usize);
        Self {
            tables,
            // SAFETY: the layout counts them.
            shadows: unsafe { tables.add(1).cast::<PeTables>().add(pes).cast() },
            pes,
            words: layout.words(),
            pe,
            private: PrivateShadows::new(),
            own_threads: AtomicUsize::new(0),
            is_threaded: AtomicBool::new(false),
            _memory: Box::new(memory),
        }
    }

    #[inline(always)]
    pub(crate) fn tables(&self) -> &Tables {
        // SAFETY: the promise made to `new`.
        unsafe { self.tables.as_ref() }
    }

    fn of_pe(&self, pe: u32) -> &PeTables {
        // SAFETY: `Layout` puts tables for each PE behind the common ones, and `_memory` keeps them.
        let all = unsafe { slice::from_raw_parts(self.tables.add(1).cast::<PeTables>().as_ptr(), self.pes) };
        &all[pe as usize]
    }

    /// The shadows of some words from `location` on. A private page gets them only if an access is `pending` or there
    /// is another thread, since otherwise all that follows comes after it.
    #[inline(always)]
    pub(crate) fn shadows(&self, location: Location, pending: bool) -> Option<&[Shadow]> {
        match location {
            Location::Private(address) => {
                self.private.from(address, pending || self.is_threaded.load(Relaxed))
            }
            Location::Symmetric { pe, offset } => {
                // SAFETY: `Layout` has room for that many shadows, and `_memory` keeps them.
                let all = unsafe { slice::from_raw_parts(self.shadows.as_ptr(), self.pes * self.words) };
                all.get(pe as usize * self.words + offset / WORD..)
            }
        }
    }

    /// Where the shadow of `location` is, for a prefetch.
    #[inline(always)]
    pub fn shadow_address(&self, location: Location) -> *const u8 {
        self.shadows(location, false).map_or(std::ptr::null(), |shadows| shadows.as_ptr().cast())
    }

    /// The shadows from `address` to the end of its page, if that has any.
    pub(crate) fn existing_shadows(&self, address: usize) -> Option<&[Shadow]> {
        self.private.from(address, false)
    }

    pub(crate) fn usage(&self, thread: u16, context: u8) -> &Usage {
        &self.tables().usages[usize::from(thread)][usize::from(context)]
    }

    pub(crate) fn stream(&self, thread: u16, context: u8, target: u32) -> &Stream {
        &self.of_pe(target).streams[usize::from(context)][usize::from(thread)]
    }

    pub(crate) fn add_thread(&self) -> Option<u16> {
        let thread = self.tables().threads.fetch_add(1, Relaxed);
        self.tables().pe_of_thread.get(thread)?.store(self.pe as u16 + 1, Relaxed);
        if self.own_threads.fetch_add(1, Relaxed) > 0 {
            self.expect_threads();
        }
        Some(thread as u16)
    }

    /// Notes that this PE is about to have a second thread, with which any access from now on may race.
    pub fn expect_threads(&self) {
        self.is_threaded.store(true, Relaxed);
    }

    /// How many threads this PE has had.
    pub fn own_threads(&self) -> usize {
        self.own_threads.load(Relaxed)
    }

    pub(crate) fn threads(&self) -> std::ops::Range<u16> {
        0..self.tables().threads.load(Relaxed).min(MOST_THREADS) as u16
    }

    /// The threads of the PE that `thread` is in.
    pub(crate) fn siblings(&self, thread: u16) -> impl Iterator<Item = u16> {
        let pe_of = |thread| self.tables().pe_of_thread[usize::from(thread)].load(Relaxed);
        let pe = pe_of(thread);
        self.threads().filter(move |&other| pe_of(other) == pe)
    }

    /// Gives an origin a number, which is not 0, unless there are too many.
    pub(crate) fn add_origin(&self, origin: Origin, label: &str) -> Option<u32> {
        let tables = self.tables();
        let number = tables.origins_used.fetch_add(1, Relaxed) + 1;
        let start = tables.label_bytes_used.fetch_add(label.len(), Relaxed);
        let room = tables.labels.get(start..start + label.len())?;
        room.iter().zip(label.bytes()).for_each(|(place, byte)| place.store(byte, Relaxed));
        tables.origins.get(number)?.store(bytemuck::cast(origin), Relaxed);
        tables.label_bounds[number][0].store(start, Relaxed);
        tables.label_bounds[number][1].store(start + label.len(), Relaxed);
        Some(number as u32)
    }

    #[inline(always)]
    pub(crate) fn origin(&self, cell: Cell) -> Origin {
        bytemuck::cast(self.tables().origins[cell.origin() as usize].load(Relaxed))
    }

    pub(crate) fn label(&self, cell: Cell) -> String {
        let [start, end] =
            self.tables().label_bounds[cell.origin() as usize].each_ref().map(|it| it.load(Relaxed));
        let bytes: Vec<u8> = self.tables().labels[start..end].iter().map(|byte| byte.load(Relaxed)).collect();
        String::from_utf8_lossy(&bytes).into()
    }

    /// Says what this PE brings to a collective: its `stamp`, and `len` bytes. The `place`, below 2¹⁷, must not be used
    /// again until the other members have looked.
    pub fn arrive(&self, place: usize, stamp: Stamp, len: usize) {
        let arrival = &self.of_pe(self.pe).arrivals[place];
        arrival[0].store(stamp.pack(), Relaxed);
        arrival[1].store(len as u64, Relaxed);
    }

    /// What `pe` brought to that place.
    pub fn arrival(&self, place: usize, pe: u32) -> (Stamp, usize) {
        let [stamp, len] = &self.of_pe(pe).arrivals[place];
        (Stamp::unpack(stamp.load(Relaxed)), len.load(Relaxed) as usize)
    }

    /// Counts a race with this `digest`, and says so, unless some PE already has or there have been very many.
    pub fn is_first_report(&self, digest: u64) -> bool {
        let (tables, digest) = (self.tables(), digest | 1);
        let places = (0..REPORTS).map(|step| &tables.reported[((digest >> 1) as usize + step) % REPORTS]);
        let mut outcomes = places.map(|place| place.compare_exchange(0, digest, Relaxed, Relaxed));
        let is_first =
            outcomes.find(|outcome| outcome.err().is_none_or(|held| held == digest)) == Some(Ok(0));
        tables.races.fetch_add(is_first.into(), Relaxed);
        is_first
    }

    /// How many races have been counted.
    pub fn races(&self) -> usize {
        self.tables().races.load(Relaxed)
    }
}
