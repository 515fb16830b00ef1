//! Small collectives in one step: members post a few bytes in their outboxes and read the others'.
//!
//! Nobody reads another's source, so there is no closing barrier. Every member stamps its outbox on entering an
//! exchange, which also says that it has finished the one before. A outbox's bytes are written again two exchanges
//! later at the earliest, and only once every member is known to have finished reading them.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Host;
use crate::TeamOps;
use crate::slot::{OUTBOX_LEN, Outbox};

/// Every member reads every outbox, which stops paying as the team grows.
const MAX_MEMBERS: u32 = 32;

/// A stamp is the number of an exchange, above so many bits of the call's signature.
const SIGNED: u32 = 20;

impl<F: TeamOps> Host<'_, F> {
    /// Whether `len` bytes are few enough, and the members too, for all to read all outboxes.
    #[inline]
    pub fn can_exchange(&self, len: usize) -> bool {
        len <= OUTBOX_LEN && self.size() <= MAX_MEMBERS
    }

    /// Posts `len` bytes. Then calls `read` with the index and the bytes of `count` members in turn, from the `first` and
    /// round the host. It waits for no others, and the bytes stay until this member's next exchange.
    ///
    /// # Safety
    /// `source` must be readable for `len` bytes, which must fit an outbox.
    #[inline(always)]
    pub unsafe fn exchange(
        self,
        (source, len): (*const u8, usize),
        (first, count): (u32, u32),
        mut read: impl FnMut(u32, *const u8),
    ) -> impl Future<Output = ()> {
        let number = self.neighbours.exchanges.add(1);
        let (mut has_posted, mut next, mut left) = (false, first, count);
        self.ops.wait(
            #[inline(always)]
            move || {
                if !has_posted {
                    let own = &self.slot.outboxes[number as usize % 2];
                    if len > 0 {
                        if self.neighbours.finished.get() + 2 < number && !self.have_all_entered(number - 1) {
                            return false;
                        }
                        // SAFETY: the bytes fit, and nobody still reads this outbox (see above).
                        unsafe { self.ops.copy(own.bytes.as_ptr(), source, len) };
                    }
                    // Release, and Acquire below: the stamp publishes the bytes, and ends this member's earlier reads.
                    own.stamp.store(self.stamp(number), Release);
                    has_posted = true;
                }
                while left > 0 {
                    let outbox = self.outbox(next, number);
                    // The member must be in the same call, unless it has gone on to an exchange in which it posts nothing.
                    let stamp = outbox.stamp.load(Acquire);
                    if stamp != self.stamp(number) && stamp >> SIGNED <= number {
                        return false;
                    }
                    read(next, outbox.bytes.as_ptr());
                    (next, left) = (if next + 1 == self.size() { 0 } else { next + 1 }, left - 1);
                }
                if count == self.size() {
                    self.neighbours.finished.set(number - 1);
                }
                true
            },
        )
    }

    /// Calls `read` with each member's index once that one has arrived, and returns when all members have finished.
    /// This member's own comes first, and so fills the time that the others' stamps take to arrive.
    pub async fn read_each(self, mut read: impl FnMut(u32)) {
        if !self.can_exchange(0) {
            return self.together(|| self.staggered().for_each(read)).await;
        }
        // SAFETY: there are no bytes.
        unsafe { self.exchange((ptr::null(), 0), (self.index(), self.size()), |index, _| read(index)) }.await;
        self.barrier().await;
    }

    #[inline]
    fn stamp(&self, number: u64) -> u64 {
        number << SIGNED | u64::from(self.signature >> (32 - SIGNED))
    }

    /// The outbox that the member at `index` uses in the exchange of that `number`.
    #[inline]
    pub(super) fn outbox(&self, index: u32, number: u64) -> &Outbox {
        let slot = if index == self.index() { self.slot } else { self.slot_of(index) };
        &slot.outboxes[number as usize % 2]
    }

    #[inline(never)]
    fn have_all_entered(self, number: u64) -> bool {
        (0..self.size()).all(|index| self.outbox(index, number).stamp.load(Acquire) >> SIGNED >= number)
    }
}
