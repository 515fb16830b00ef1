//! A combining-tree barrier.
//!
//! Members count themselves in, in groups of eight, and each group's last goes up to the next level. Everyone
//! watches the top counter. So a few PEs need only one cache line, and the last to arrive does not wait at all;
//! many do not queue for one line; and a crowd asleep on the top counter is woken by one system call.

use std::sync::atomic::Ordering::{AcqRel, Acquire, Release, SeqCst};

use super::Host;
use crate::TeamOps;
use crate::atomic::fence;

/// The model checker can afford only a few members, and they must make a tree too.
const FAN_IN: u32 = if cfg!(test) { 2 } else { 8 };

impl<F: TeamOps> Host<'_, F> {
    /// Waits for every member. What each wrote before is then visible to all.
    #[inline]
    pub fn barrier(&self) {
        if self.size() == 1 {
            // SeqCst: a barrier also completes this PE's stores to PEs outside the team, before any later load.
            return fence(SeqCst);
        }
        self.neighbours.finished.set(self.neighbours.exchanges.get());
        let epoch = self.neighbours.barriers.next() as u32;
        // At each level, `width` arrivals come from members `span` apart.
        let (mut level, mut span, mut width, mut climbing) = (0, 1, self.size(), true);
        while width > FAN_IN {
            if climbing {
                let first = self.index() / span / FAN_IN * FAN_IN;
                let count = &self.slot_of(first * span).arrivals[level].count;
                // AcqRel: the last of a group carries the others' writes up the tree.
                climbing = count.fetch_add(1, AcqRel).wrapping_add(1)
                    == epoch.wrapping_mul(FAN_IN.min(width - first));
            }
            (level, span, width) = (level + 1, span * FAN_IN, width.div_ceil(FAN_IN));
        }
        let (top, full) = (&self.slot_of(0).arrivals[level], epoch.wrapping_mul(width));
        // SeqCst: as above, and `wake` must not read the number of sleepers before this is visible.
        if climbing && top.count.fetch_add(1, SeqCst).wrapping_add(1) == full {
            self.ops.wake(&top.count, &top.sleepers);
        } else {
            // Those released first may already be counting themselves into the next barrier.
            self.ops.sleep_on(&top.count, &top.sleepers, |count| count.wrapping_sub(full) as i32 >= 0);
        }
    }

    /// After a last barrier, returns once no other member will touch this one's slot again.
    pub fn depart(&self) {
        let departed = &self.slot_of(0).departed;
        // Release and Acquire: the others' reads of the top counter come before the leader wipes it.
        if self.is_leader() {
            self.ops.wait(|| departed.load(Acquire) == self.size() - 1);
        } else {
            departed.fetch_add(1, Release);
        }
    }
}
