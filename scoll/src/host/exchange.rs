//! Small collectives in one step: members post a few bytes in their mailboxes and read the others'.
//!
//! Nobody reads another's source, so there is no closing barrier. Every member stamps its mailbox on entering an
//! exchange, which also says that it has finished the one before. A mailbox's bytes are written again two exchanges
//! later at the earliest, and only once every member is known to have finished reading them.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Host;
use crate::TeamOps;
use crate::slot::MAILBOX_LEN;

/// Every member reads every mailbox, which stops paying as the team grows.
const MAX_MEMBERS: u32 = 32;

impl<F: TeamOps> Host<'_, F> {
    /// Whether the members can [`exchange`](Self::exchange) or [`announce`](Self::announce) `len` bytes.
    #[inline]
    pub fn can_exchange(&self, len: usize) -> bool {
        len <= MAILBOX_LEN && self.size() <= MAX_MEMBERS
    }

    /// Posts `len` bytes, then calls `read` with each member's index and bytes, in order.
    ///
    /// # Safety
    /// `source` must be readable for `len` bytes, few enough to exchange.
    #[inline]
    pub unsafe fn exchange(&self, source: *const u8, len: usize, mut read: impl FnMut(u32, *const u8)) {
        // SAFETY: the contract is the same.
        let stamp = unsafe { self.post(source, len) };
        (0..self.size()).for_each(|index| read(index, self.posted_by(index, stamp)));
        self.neighbours.finished.set(stamp - 1);
    }

    /// Gives every member the `len` bytes of `source` on the one at `root`, until their next exchange.
    /// The root waits for nobody, and the others only for the root.
    ///
    /// # Safety
    /// As for [`exchange`](Self::exchange).
    #[inline]
    pub unsafe fn announce(&self, source: *const u8, len: usize, root: u32) -> *const u8 {
        // SAFETY: the contract is the same.
        self.posted_by(root, unsafe { self.post(source, if self.index() == root { len } else { 0 }) })
    }

    /// Calls `read` with each member's index once that one has arrived, and returns when all members have finished.
    /// This member's own comes first, and so fills the time that the others' stamps take to arrive.
    #[inline]
    pub fn read_each(&self, mut read: impl FnMut(u32)) {
        if !self.can_exchange(0) {
            return self.together(|| self.staggered().for_each(read));
        }
        // SAFETY: there are no bytes.
        let stamp = unsafe { self.post(ptr::null(), 0) };
        for index in self.staggered() {
            self.posted_by(index, stamp);
            read(index);
        }
        self.barrier();
    }

    /// Enters the next exchange with `len` bytes, and returns its stamp.
    #[inline]
    unsafe fn post(&self, source: *const u8, len: usize) -> u64 {
        let stamp = self.neighbours.exchanges.next();
        let own = &self.slot.mailboxes[stamp as usize % 2];
        if len > 0 {
            if self.neighbours.finished.get() + 2 < stamp {
                (0..self.size()).for_each(|index| _ = self.posted_by(index, stamp - 1));
            }
            // SAFETY: the bytes fit, and nobody still reads this mailbox (see above).
            unsafe { self.ops.copy(own.bytes.as_ptr(), source, len) };
        }
        // Release, and Acquire below: the stamp publishes the bytes, and ends this member's earlier reads.
        own.stamp.store(stamp, Release);
        stamp
    }

    /// Waits for the member at `index` to enter an exchange, and returns its bytes.
    #[inline]
    fn posted_by(&self, index: u32, stamp: u64) -> *const u8 {
        if index == self.index() {
            return self.slot.mailboxes[stamp as usize % 2].bytes.as_ptr();
        }
        let mailbox = &self.slot_of(index).mailboxes[stamp as usize % 2];
        self.ops.wait(|| mailbox.stamp.load(Acquire) >= stamp);
        mailbox.bytes.as_ptr()
    }
}
