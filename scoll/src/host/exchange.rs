//! Small collectives in one step: each member posts a few bytes in its mailbox and reads the others'.
//!
//! Nobody reads another's source, so there is no closing barrier. A mailbox is written again two exchanges later,
//! by when every member has stamped the exchange between, and so has finished reading.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Host;
use crate::Fabric;
use crate::slot::MAILBOX_LEN;

/// Every member reads every mailbox, which stops paying as the team grows.
const MAX_MEMBERS: u32 = 32;

impl<F: Fabric> Host<'_, F> {
    /// Whether the members can [`exchange`](Self::exchange) `len` bytes each.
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
        let stamp = self.neighbours.exchanges.next();
        let turn = stamp as usize % 2;
        let own = &self.slot.mailboxes[turn];
        // SAFETY: the bytes fit, and nobody still reads this mailbox (see above).
        unsafe { ptr::copy_nonoverlapping(source, own.bytes.as_ptr(), len) };
        // Release and Acquire: the stamp publishes the bytes.
        own.stamp.store(stamp, Release);
        for index in 0..self.size() {
            let mailbox = &self.slot_of(index).mailboxes[turn];
            self.fabric.wait(|| mailbox.stamp.load(Acquire) == stamp);
            read(index, mailbox.bytes.as_ptr());
        }
    }
}
