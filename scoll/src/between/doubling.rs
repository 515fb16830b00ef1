//! Reduction by recursive doubling, for short arrays: one message each way in each round.
//!
//! Peers beyond the largest power of two hand their values to one within it, and get the result back.
//! Messages land in the team's inbox, which has a box for each round, twice over: a peer can run at most one
//! reduction ahead, since it cannot finish that one without this peer.

use std::ptr;

use super::{Peer, Peers};
use crate::{Kernel, TeamOps};

impl<F: TeamOps> Peers<'_, F> {
    /// The longest array that [`doubling_reduce`](Self::doubling_reduce) takes.
    pub fn doubling_limit(&self, inbox: *mut [u8]) -> usize {
        inbox.len() / 2 / self.rounds() as usize / 16 * 16
    }

    /// Replaces every peer's `data` with the combination of them all.
    ///
    /// # Safety
    /// See the module above. `len` must be within the limit.
    pub unsafe fn doubling_reduce(&self, data: *mut u8, len: usize, kernel: Kernel, inbox: *mut [u8]) {
        let turn = self.set.small_reductions.next() as usize % 2;
        let landing = |k: u32| {
            inbox.cast::<u8>().wrapping_add(turn * inbox.len() / 2 + k as usize * self.doubling_limit(inbox))
        };
        let top = self.size().ilog2();
        let has_extra = self.index() + (1 << top) < self.size();
        // SAFETY: `len` bytes fit a box, and each box is read only after its signal.
        unsafe {
            if self.index() >> top > 0 {
                self.send(Peer::Below(top), landing(top), data, len);
                self.receive(Peer::Below(top));
                return ptr::copy_nonoverlapping(landing(top), data, len);
            }
            if has_extra {
                self.receive(Peer::Above(top));
                kernel.apply(data, data, landing(top), len);
            }
            for k in 0..top {
                self.send(self.across(k), landing(k), data, len);
                self.receive(self.across(k));
                // Both put the lower peer's operand first, so that both get the same bits.
                match self.across(k) {
                    Peer::Above(_) => kernel.apply(data, data, landing(k), len),
                    Peer::Below(_) => kernel.apply(data, landing(k), data, len),
                }
            }
            if has_extra {
                self.send(Peer::Above(top), landing(top), data, len);
            }
        }
    }
}
