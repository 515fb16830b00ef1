//! Roughly which addresses the detector cares about, so that a load or a store elsewhere costs only a few instructions.
//!
//! While a PE has one thread, those are its symmetric memory and the buffers of its non-blocking calls. The marks guard
//! no data, and are never taken back.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

const GRANULE: usize = 1 << 14;
/// Granules that are a multiple of this apart share a mark.
const MARKS: usize = 1 << 18;

static MARKED: [AtomicBool; MARKS] = [const { AtomicBool::new(false) }; _];

#[inline(always)]
pub fn includes(address: usize) -> bool {
    MARKED[address / GRANULE % MARKS].load(Relaxed)
}

pub fn add(address: usize, len: usize) {
    let granules = address / GRANULE..address.saturating_add(len).div_ceil(GRANULE);
    granules.take(MARKS).for_each(|granule| MARKED[granule % MARKS].store(true, Relaxed));
}

pub fn add_all() {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if !IS_DONE.load(Relaxed) {
        add(0, usize::MAX);
        IS_DONE.store(true, Relaxed);
    }
}
