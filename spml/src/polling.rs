//! Noticing a program that waits by testing, or by reading a neighbour's memory, and driving the network for it.
//!
//! A poll costs as much as a hundred reads, so only reads that look like a wait get one: those that find the same
//! value at the same address again. A longer cycle of reads is left to the progress thread, as bare loads are.

use std::cell::Cell;
use std::thread;

use crate::node::Node;

/// A thread polls at most once in so many reads, which is also the longest cycle that is noticed.
const PERIOD: u32 = 32;

#[derive(Clone, Copy)]
struct Reads {
    /// The address and the value of the read that began this period.
    first: (usize, u64),
    is_repeated: bool,
    count: u32,
}

thread_local! {
    static READS: Cell<Reads> = const { Cell::new(Reads { first: (0, 0), is_repeated: false, count: 0 }) };
}

impl Node {
    /// What a test that found nothing does for the loop that it is probably in.
    #[inline]
    pub fn poll(&self) {
        if let Some(network) = self.network() {
            network.progress(false);
        }
        if self.crowding > 1 {
            thread::yield_now();
        }
    }

    /// Notes that the program has read `value` at `address`, a pointer into a neighbour.
    #[inline]
    pub fn note_read(&self, address: *const u8, value: u64) {
        let (read, mut reads) = ((address.addr(), value), READS.get());
        (reads.is_repeated, reads.count) = (reads.is_repeated | (reads.first == read), reads.count + 1);
        if reads.count < PERIOD {
            return READS.set(reads);
        }
        READS.set(Reads { first: read, is_repeated: false, count: 0 });
        if reads.is_repeated {
            self.poll();
        }
    }
}
