//! Giving huge pages to the parts of the heap that the program has filled.
//!
//! Random access to a large table is nearly twice as fast on huge pages. But a huge page commits all of itself, so
//! only ranges that are already wholly in memory get one; that costs less than first touching them did. Programs
//! fill their arrays and then synchronize, so the heap is looked at in the first barriers after it has grown much,
//! and ever more rarely after that.

use std::collections::BTreeSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sshmem::{HUGE_PAGE, Pages, Span};

use crate::base::locked;

/// So many barriers in a row look. An array that other PEs fill may not be full when its owner enters the first, and
/// the pause for its pages should come in the program's set-up, not some rounds into its main loop.
const FIRST_BARRIERS: usize = 16;

fn is_time_to_look(barriers: usize) -> bool {
    barriers < FIRST_BARRIERS || barriers.is_power_of_two()
}

/// One thread at a time is in the world's collectives, so the count needs no ordering.
#[derive(Default)]
pub struct HugePages {
    barriers: AtomicUsize,
    candidates: Mutex<Candidates>,
}

#[derive(Default)]
struct Candidates {
    /// The addresses of the ranges that could have a huge page, but were not full when last looked at.
    starts: BTreeSet<usize>,
    /// How many have been added since the count of barriers last began again.
    added: usize,
}

impl HugePages {
    /// Notes that the huge pages which end within `span` are empty: never allocated before, or given back.
    pub fn watch(&self, span: Span) {
        let pages = span.start / HUGE_PAGE..span.end() / HUGE_PAGE;
        let mut candidates = locked(&self.candidates);
        candidates.added += pages.len();
        candidates.starts.extend(pages.map(|page| page * HUGE_PAGE));
    }

    /// Notes that a block has been allocated which may take in some of those.
    pub fn expect_filling(&self) {
        let mut candidates = locked(&self.candidates);
        // A look can cost as much as there are candidates, so looking after every allocation would be quadratic.
        if candidates.added > candidates.starts.len() / 4 {
            candidates.added = 0;
            self.barriers.store(0, Relaxed);
        }
    }

    /// Counts a barrier that this PE is about to enter.
    #[inline]
    pub fn before_barrier(&self, pages: &Pages) {
        let count = self.barriers.load(Relaxed) + 1;
        self.barriers.store(count, Relaxed);
        if is_time_to_look(count) {
            self.look(pages);
        }
    }

    #[cold]
    fn look(&self, pages: &Pages) {
        pages.collapse_full(&mut locked(&self.candidates).starts);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_cost_little_more_than_the_blocks_do() {
        let (pages, mut looked_at) = (HugePages::default(), 0);
        for block in 0..10_000 {
            pages.watch(Span { start: block * HUGE_PAGE, len: HUGE_PAGE });
            pages.expect_filling();
            let barriers = pages.barriers.fetch_add(1, Relaxed) + 1;
            looked_at += if is_time_to_look(barriers) { block + 1 } else { 0 };
        }
        assert!(looked_at < 150 * 10_000, "{looked_at}");
    }
}
