//! The steps between hosts, one algorithm a file. Each works for any number of peers.
//!
//! Functions here take addresses that are valid for the lengths given. Those that peers write to are symmetric, and
//! free to be written on every peer.

mod bruck;
mod butterfly;
mod slices;
mod trees;

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Relaxed};

pub use trees::{fan_in, fan_out};

use crate::TeamOps;
use crate::atomic::AtomicU64;
use crate::slot::Flags;

/// The members that take a step together, usually one from each host.
pub struct Peers<'a, F> {
    pub ops: &'a F,
    pub flags: &'a Flags,
    pub signature: u32,
    /// Gives the PE at an index.
    pub pe: &'a dyn Fn(u32) -> u32,
    pub size: u32,
    pub index: u32,
}

impl<F: TeamOps> Peers<'_, F> {
    /// What a signal adds to a flag, whose lower half therefore counts signals.
    fn amount(&self) -> u64 {
        u64::from(self.signature) << 32 | 1
    }

    /// Sends `len` bytes to the peer at index `to`, and then signals its `flag`.
    ///
    /// # Safety
    /// See the module.
    pub unsafe fn send(&self, to: u32, flag: &AtomicU64, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the caller vouches for the arrays, and flags are in the team's slot.
        unsafe { self.ops.put_signal(dest, source, len, flag, self.amount(), (self.pe)(to)) }
    }

    /// Waits until `flag` has had at least `count` signals, and none from another call.
    fn await_signals(&self, flag: &AtomicU64, count: u32) -> impl Future<Output = ()> {
        self.ops.wait_for_signals(move || {
            // Acquire: what was sent before a signal is read after it.
            let sum = flag.load(Acquire);
            sum as u32 >= count && sum == u64::from(sum as u32).wrapping_mul(self.amount())
        })
    }

    /// Waits for all the signals that `flag` gets in this turn, which are `count`, and clears it.
    pub async fn receive(&self, flag: &AtomicU64, count: u32) {
        self.await_signals(flag, count).await;
        // Relaxed: peers signal this flag again only after they have heard from this member in a later turn.
        flag.store(0, Relaxed);
    }
}

/// A range of peers, cut into parts whose sizes differ by one at most.
#[derive(Clone, Copy)]
struct Cut {
    start: u32,
    size: u32,
    parts: u32,
}

impl Cut {
    /// Cuts into as many `parts` as there are peers, if that is fewer.
    fn new(peers: Range<u32>, parts: u32) -> Self {
        let size = peers.end - peers.start;
        Self { start: peers.start, size, parts: parts.min(size) }
    }

    fn part(self, part: u32) -> Range<u32> {
        let start =
            |part| self.start + (u64::from(part) * u64::from(self.size) / u64::from(self.parts)) as u32;
        start(part)..start(part + 1)
    }

    fn part_of(self, peer: u32) -> u32 {
        ((u64::from(peer - self.start + 1) * u64::from(self.parts) - 1) / u64::from(self.size)) as u32
    }
}

/// The numbers below `count` other than `own`, starting after it. If all send in this order, no two pick one receiver.
pub fn others(own: u32, count: u32) -> impl Iterator<Item = u32> {
    (own + 1..count).chain(0..own)
}

/// The bytes of the slice at `index`, when `len` bytes are cut into slices of `each`. The last ones may be empty.
pub fn slice(index: u32, each: usize, len: usize) -> Range<usize> {
    let start = (index as usize * each).min(len);
    start..(start + each).min(len)
}
