//! Small collectives in one step: members post a few bytes in their mailboxes and read the others'.
//!
//! Nobody reads another's source, so there is no closing barrier. Every member stamps its mailbox on entering an
//! exchange, which also says that it has finished the one before. A mailbox's bytes are written again two exchanges
//! later at the earliest, and only once every member is known to have finished reading them.

use std::ptr;
use std::sync::atomic::Ordering::{Acquire, Release};

use super::Host;
use crate::TeamOps;
use crate::slot::{MAILBOX_LEN, Mailbox};

/// Every member reads every mailbox, which stops paying as the team grows.
const MAX_MEMBERS: u32 = 32;

/// A stamp is the number of an exchange, above so many bits of the call's signature.
const SIGNED: u32 = 20;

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
    pub async unsafe fn exchange(&self, source: *const u8, len: usize, mut read: impl FnMut(u32, *const u8)) {
        // SAFETY: the caller vouches for the bytes.
        let number = unsafe { self.post(source, len) }.await;
        for index in 0..self.size() {
            let mailbox = self.mailbox(index, number);
            self.await_stamp(mailbox, number).await;
            read(index, mailbox.bytes.as_ptr());
        }
        self.neighbours.finished.set(number - 1);
    }

    /// Gives every member the `len` bytes of `source` on the one at `root`, until their next exchange.
    /// The root waits for nobody, and the others only for the root.
    ///
    /// # Safety
    /// As for [`exchange`](Self::exchange).
    #[inline]
    pub async unsafe fn announce(&self, source: *const u8, len: usize, root: u32) -> *const u8 {
        // SAFETY: the caller vouches for the bytes.
        let number = unsafe { self.post(source, if self.index() == root { len } else { 0 }) }.await;
        let mailbox = self.mailbox(root, number);
        self.await_stamp(mailbox, number).await;
        mailbox.bytes.as_ptr()
    }

    /// Calls `read` with each member's index once that one has arrived, and returns when all members have finished.
    /// This member's own comes first, and so fills the time that the others' stamps take to arrive.
    #[inline]
    pub async fn read_each(&self, mut read: impl FnMut(u32)) {
        if !self.can_exchange(0) {
            return self.together(|| self.staggered().for_each(read)).await;
        }
        // SAFETY: there are no bytes.
        let number = unsafe { self.post(ptr::null(), 0) }.await;
        for index in self.staggered() {
            self.await_stamp(self.mailbox(index, number), number).await;
            read(index);
        }
        self.barrier().await;
    }

    /// Enters the next exchange with `len` bytes, which must fit a mailbox, and returns its number.
    #[inline]
    pub(super) unsafe fn post(&self, source: *const u8, len: usize) -> impl Future<Output = u64> {
        let number = self.neighbours.exchanges.add(1);
        let own = &self.slot.mailboxes[number as usize % 2];
        async move {
            if len > 0 {
                if self.neighbours.finished.get() + 2 < number {
                    self.ops.wait(|| self.have_all_entered(number - 1)).await;
                }
                // SAFETY: the bytes fit, and nobody still reads this mailbox (see above).
                unsafe { self.ops.copy(own.bytes.as_ptr(), source, len) };
            }
            // Release, and Acquire below: the stamp publishes the bytes, and ends this member's earlier reads.
            own.stamp.store(self.stamp(number), Release);
            number
        }
    }

    #[inline]
    fn stamp(&self, number: u64) -> u64 {
        number << SIGNED | u64::from(self.signature >> (32 - SIGNED))
    }

    /// The mailbox that the member at `index` uses in the exchange of that `number`.
    #[inline]
    pub(super) fn mailbox(&self, index: u32, number: u64) -> &Mailbox {
        let slot = if index == self.index() { self.slot } else { self.slot_of(index) };
        &slot.mailboxes[number as usize % 2]
    }

    fn have_all_entered(&self, number: u64) -> bool {
        (0..self.size()).all(|index| self.mailbox(index, number).stamp.load(Acquire) >> SIGNED >= number)
    }

    /// Waits until the owner of `mailbox` has entered an exchange in the same call as this member, or a later exchange.
    #[inline]
    fn await_stamp(&self, mailbox: &Mailbox, number: u64) -> impl Future<Output = ()> {
        let wanted = self.stamp(number);
        self.ops.wait(move || {
            let stamp = mailbox.stamp.load(Acquire);
            stamp == wanted || stamp >> SIGNED > number
        })
    }
}
