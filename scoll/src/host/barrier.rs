//! A combining-tree barrier.
//!
//! Members count themselves in, in groups of eight, and each group's last goes up to the next level. Everyone
//! watches the top counter. So a few PEs need only one cache line, and the last to arrive does not wait at all;
//! many do not queue for one line; and a crowd asleep on the top counter is woken by one system call.
//!
//! A member counts itself in by adding its call's signature, so a group is never full if its members' calls differ.

use std::ops::Range;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release, SeqCst};

use super::Host;
use crate::TeamOps;
use crate::atomic::fence;

/// The model checker can afford only a few members, and they must make a tree too.
pub const FAN_IN: u32 = if cfg!(test) { 2 } else { 8 };

impl<F: TeamOps> Host<'_, F> {
    /// Waits for every member. What each wrote before is then visible to all.
    #[inline(always)]
    pub fn barrier(self) -> impl Future<Output = ()> {
        self.climb(|_, _| {})
    }

    /// A barrier in which the last to arrive in each group below the top calls `full`. That is told which members the
    /// group covers, and how many of them each of its arrivals stands for.
    #[inline(always)]
    pub(super) fn climb(self, full: impl Fn(Range<u32>, u32)) -> impl Future<Output = ()> {
        let (size, neighbours) = (self.size(), self.neighbours);
        if size == 1 {
            // SeqCst: a barrier also completes this PE's stores to PEs outside the team, before any later load.
            fence(SeqCst);
        }
        neighbours.finished.set(neighbours.exchanges.get());
        let side = neighbours.barriers.add(1) as usize % 2;
        let own = neighbours.sums[side].add(self.signature.into()) as u32;
        // At each level, `width` arrivals come from members `span` apart.
        let (mut level, mut span, mut width, mut climbing) = (0, 1, size, true);
        while width > FAN_IN {
            if climbing {
                let first = self.index() / span / FAN_IN * FAN_IN;
                let sum = &self.slot_of(first * span).arrivals[level].sums[side];
                // AcqRel: the last of a group carries the others' writes up the tree.
                climbing = sum.fetch_add(self.signature, AcqRel).wrapping_add(self.signature)
                    == own.wrapping_mul(FAN_IN.min(width - first));
                if climbing {
                    full(first * span..((first + FAN_IN) * span).min(size), span);
                }
            }
            (level, span, width) = (level + 1, span * FAN_IN, width.div_ceil(FAN_IN));
        }
        let (top, all) = (&self.slot_of(0).arrivals[level], own.wrapping_mul(width));
        // SeqCst: as above, and `wake` must not read the number of sleepers before this is visible.
        if climbing && top.sums[side].fetch_add(self.signature, SeqCst).wrapping_add(self.signature) == all {
            self.ops.wake(&top.sums[side], &top.sleepers);
        }
        self.ops.sleep_on(&top.sums[side], &top.sleepers, all)
    }

    /// After a last barrier, returns once no other member will touch this one's slot again.
    pub async fn depart(&self) {
        let departed = &self.slot_of(0).departed;
        // Release and Acquire: the others' reads of the top counter come before the leader wipes it.
        if self.index() == 0 {
            self.ops.wait(|| departed.load(Acquire) == self.size() - 1).await;
        } else {
            departed.fetch_add(1, Release);
        }
    }
}
