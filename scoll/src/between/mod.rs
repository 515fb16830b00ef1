//! The steps between hosts, one algorithm a file.
//!
//! All of them talk only to peers a power of two away, so a PE needs a logarithmic number of flags and of
//! endpoints. Each flag has one sender, whose signals arrive in order and are awaited in that order, so the
//! algorithms can share the flags and follow each other with no barrier.
//!
//! Functions here take symmetric addresses, valid for the lengths given, on every peer.

mod binomial;
mod bruck;
mod dissemination;
mod doubling;
mod halving;
mod prefix;

use std::ptr;
use std::sync::atomic::Ordering::Acquire;

use crate::slot::{Counter, Flags, ROUNDS};
use crate::{Kernel, Members, TeamOps};

/// The most that is fetched at a time to be combined, which bounds private memory.
const FETCH_LEN: usize = 1 << 20;

/// What one PE remembers about the peers it signals.
pub struct PeerSet {
    pes: Members,
    index: u32,
    awaited: [[Counter; ROUNDS]; 2],
    small_reductions: Counter,
}

impl PeerSet {
    pub fn new(pes: Members, index: u32) -> Self {
        Self { pes, index, awaited: Default::default(), small_reductions: Counter::default() }
    }
}

/// The peer 2^k places above or below, wrapping around.
#[derive(Clone, Copy)]
enum Peer {
    Above(u32),
    Below(u32),
}

/// A set of peers, for the length of one collective.
pub struct Peers<'a, F> {
    pub ops: &'a F,
    pub flags: &'a Flags,
    pub set: &'a PeerSet,
}

impl<F: TeamOps> Peers<'_, F> {
    fn size(&self) -> u32 {
        self.set.pes.size()
    }

    fn index(&self) -> u32 {
        self.set.index
    }

    /// How many doublings reach everyone.
    fn rounds(&self) -> u32 {
        self.size().next_power_of_two().ilog2()
    }

    /// The peer whose index differs from this one's in bit `k`.
    fn across(&self, k: u32) -> Peer {
        if self.index() >> k & 1 == 0 { Peer::Above(k) } else { Peer::Below(k) }
    }

    fn pe(&self, peer: Peer) -> u32 {
        let ahead = match peer {
            Peer::Above(k) => 1 << k,
            Peer::Below(k) => self.size() - (1 << k),
        };
        self.set.pes.at((self.index() + ahead) % self.size())
    }

    /// Sends `len` bytes to `peer`, then signals it, after all that was sent to it before.
    unsafe fn send(&self, peer: Peer, dest: *mut u8, source: *const u8, len: usize) {
        let flag = match peer {
            Peer::Above(k) => &self.flags[0][k as usize],
            Peer::Below(k) => &self.flags[1][k as usize],
        };
        self.ops.fence();
        // SAFETY: the caller vouches for the arrays, and the flag is in the team's slot.
        unsafe { self.ops.put_signal(dest, source, len, flag, 1, self.pe(peer)) }
    }

    fn signal(&self, peer: Peer) {
        // SAFETY: no bytes are sent.
        unsafe { self.send(peer, ptr::null_mut(), ptr::null(), 0) }
    }

    /// Waits for the next signal from `peer`.
    fn receive(&self, peer: Peer) {
        let (side, k) = match peer {
            Peer::Below(k) => (0, k as usize),
            Peer::Above(k) => (1, k as usize),
        };
        let due = self.set.awaited[side][k].next();
        // Acquire: what was sent before the signal is read after it.
        self.ops.wait(|| self.flags[side][k].load(Acquire) >= due);
    }

    /// Sets `len` bytes at `out` to the combination of `data` here and `data` on `peer`.
    unsafe fn absorb(&self, peer: Peer, out: *mut u8, data: *const u8, len: usize, kernel: Kernel) {
        let mut fetched = Vec::<u128>::with_capacity(len.min(FETCH_LEN).div_ceil(16));
        let fetched = fetched.as_mut_ptr().cast();
        for offset in (0..len).step_by(FETCH_LEN) {
            let len = FETCH_LEN.min(len - offset);
            // SAFETY: the range lies within the caller's arrays, and fits the buffer.
            unsafe {
                self.ops.get(fetched, data.add(offset), len, self.pe(peer));
                kernel.apply(out.add(offset), data.add(offset), fetched, len);
            }
        }
    }
}
