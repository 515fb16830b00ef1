//! Rabenseifner's reduction, for long arrays: a reduce-scatter by recursive halving, then an allgather that
//! retraces it. Each peer moves about twice the array, however many there are, and each element is computed once.
//!
//! Peers beyond the largest power of two hand their values to one within it, and get the result back.

use std::ops::Range;

use super::{Peer, Peers};
use crate::{Kernel, TeamOps};

impl<F: TeamOps> Peers<'_, F> {
    /// Sets every peer's `dest` to the combination of all their sources. The two may be the same array.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn halving_reduce(&self, dest: *mut u8, mut source: *const u8, len: usize, kernel: Kernel) {
        let top = self.size().ilog2();
        let has_extra = self.index() + (1 << top) < self.size();
        // SAFETY: every range lies within the arrays. A peer's range is touched only after it has signalled that
        // it is ready, and then only by that round's partner.
        unsafe {
            // Partners must read the same array, so if any has to fold a peer in first, all start from `dest`.
            if !self.size().is_power_of_two() && source != dest {
                std::ptr::copy_nonoverlapping(source, dest, len);
                source = dest;
            }
            if self.index() >> top > 0 {
                self.signal(Peer::Below(top));
                return self.receive(Peer::Below(top));
            }
            if has_extra {
                self.receive(Peer::Above(top));
                self.absorb(Peer::Above(top), dest, dest, len, kernel);
            }
            for k in 0..top {
                let (kept, partner) = (self.kept(k, len, kernel.size), self.across(k));
                let (out, own) = (dest.add(kept.start), source.add(kept.start));
                self.signal(partner);
                self.receive(partner);
                if source == dest {
                    self.absorb(partner, out, own, kept.len(), kernel);
                } else {
                    // In the first round `dest` is free to take the other half by a put, which beats a get.
                    let given = if let Peer::Above(_) = partner { kept.end..len } else { 0..kept.start };
                    self.send(partner, dest.add(given.start), source.add(given.start), given.len());
                    self.receive(partner);
                    kernel.apply(out, own, out, kept.len());
                }
                source = dest;
            }
            for k in (0..top).rev() {
                let kept = self.kept(k, len, kernel.size);
                self.send(self.across(k), dest.add(kept.start), dest.add(kept.start), kept.len());
                self.receive(self.across(k));
            }
            if has_extra {
                self.send(Peer::Above(top), dest, dest, len);
            }
        }
    }

    /// The bytes that this peer is still responsible for after `round`.
    fn kept(&self, round: u32, len: usize, element: usize) -> Range<usize> {
        (0..=round).fold(0..len, |range, k| {
            let middle = range.start + range.len() / element / 2 * element;
            match self.across(k) {
                Peer::Above(_) => range.start..middle,
                Peer::Below(_) => middle..range.end,
            }
        })
    }
}
