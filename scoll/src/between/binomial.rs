//! Broadcast down a binomial tree. Long messages go in segments, so that all levels work at once.

use super::{Peer, Peers};
use crate::TeamOps;

const SEGMENT: usize = 1 << 20;

impl<F: TeamOps> Peers<'_, F> {
    /// Copies `source`, any readable memory of the peer at `root`, to `dest` of every other.
    ///
    /// # Safety
    /// See the module above.
    pub unsafe fn binomial_broadcast(&self, dest: *mut u8, source: *const u8, len: usize, root: u32) {
        let distance = (self.index() + self.size() - root) % self.size();
        let parent = (distance > 0).then(|| distance.trailing_zeros());
        let held = if parent.is_some() { dest } else { source };
        for offset in (0..len).step_by(SEGMENT) {
            if let Some(k) = parent {
                self.receive(Peer::Below(k));
            }
            for k in (0..parent.unwrap_or(self.rounds())).rev().filter(|k| distance + (1 << k) < self.size())
            {
                // SAFETY: the segment lies within both arrays.
                unsafe {
                    self.send(Peer::Above(k), dest.add(offset), held.add(offset), SEGMENT.min(len - offset))
                }
            }
        }
    }
}
