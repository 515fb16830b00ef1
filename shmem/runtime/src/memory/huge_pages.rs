//! Giving huge pages to the parts of the heap that the program has filled.
//!
//! Random access to a large table is nearly twice as fast on huge pages. But a huge page commits all of itself, so
//! only ranges that are already wholly in memory get one; that costs less than first touching them did. Programs
//! fill their arrays and then synchronize, so the heap is looked at in the first barrier after it has grown, and
//! ever more rarely after that.

use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sshmem::{HUGE_PAGE, Span};

use crate::base::locked;

/// One thread at a time is in the world's collectives, so the count needs no ordering.
#[derive(Default)]
pub struct HugePages {
    barriers: AtomicUsize,
    /// The addresses of the ranges that could have a huge page, but were not full when last looked at.
    candidates: Mutex<Vec<usize>>,
}

impl HugePages {
    /// Notes that the part of `heap` that has ever been allocated has grown from `before` bytes to `after`.
    pub fn grown(&self, heap: Span, before: usize, after: usize) {
        let pages = before / HUGE_PAGE..after / HUGE_PAGE;
        if !pages.is_empty() {
            locked(&self.candidates).extend(pages.map(|page| heap.start + page * HUGE_PAGE));
            self.barriers.store(0, Relaxed);
        }
    }

    /// Counts a barrier that this PE is about to enter.
    #[inline]
    pub fn before_barrier(&self) {
        let count = self.barriers.load(Relaxed) + 1;
        self.barriers.store(count, Relaxed);
        if count.is_power_of_two() {
            self.look();
        }
    }

    #[cold]
    fn look(&self) {
        locked(&self.candidates).retain(|&start| !sshmem::collapse_if_full(start));
    }
}
