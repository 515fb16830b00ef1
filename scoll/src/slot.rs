//! The symmetric flags and mailboxes of one team.
//!
//! Every flag only counts up, and each member remembers privately how far it should have got, so collectives
//! run back to back with no reset. A slot is all zeros when its team begins.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;

use crate::atomic::{AtomicU32, AtomicU64};

/// Enough doublings for 2^24 PEs.
pub const ROUNDS: usize = 24;
/// Enough barrier levels for 8^6 PEs on a host.
pub const LEVELS: usize = 6;
/// What fits in a [`Mailbox`].
pub const MAILBOX_LEN: usize = 496;
/// The room for all small messages between hosts.
pub const INBOX_LEN: usize = 1536;
/// The room for values that come from private memory.
pub const STAGING_LEN: usize = 128;

/// One team's share of a PE's runtime segment.
#[cfg_attr(test, derive(Default))]
#[repr(C, align(4096))]
pub struct Slot {
    /// The host barrier's counters, by level. Each is used in the slot of its group's first member.
    pub(crate) arrivals: [Arrivals; LEVELS],
    /// What this member offers its host. Exchanges alternate, so one can be read while the next is written.
    pub(crate) mailboxes: [Mailbox; 2],
    /// Signals from other hosts' leaders.
    pub(crate) leaders: Flags,
    /// Signals from other members, for algorithms that follow rank order.
    pub(crate) ranks: Flags,
    /// Blocks received in all-to-alls between hosts, which alternate like the mailboxes.
    pub(crate) received: [AtomicU64; 2],
    /// The members of the host that have finished with the leader's slot for good.
    pub(crate) departed: AtomicU32,
    /// The length that this member gives to a collect.
    pub(crate) contribution: AtomicU64,
    pub(crate) inbox: Bytes<INBOX_LEN>,
    pub(crate) staging: Bytes<STAGING_LEN>,
}

#[cfg(not(test))]
const _: () = assert!(size_of::<Slot>() == 4096);

/// More room, which a few teams can be given to make their collectives between hosts faster. It need not be zeroed.
#[repr(C, align(4096))]
pub struct Scratch {
    pub(crate) inbox: Bytes<{ 64 << 10 }>,
    pub(crate) staging: Bytes<{ 8 << 10 }>,
}

#[cfg_attr(test, derive(Default))]
#[repr(C, align(64))]
pub struct Arrivals {
    pub count: AtomicU32,
    pub sleepers: AtomicU32,
}

/// The stamp shares a cache line with the first bytes, so a few words reach a reader in one transfer.
#[cfg_attr(test, derive(Default))]
#[repr(C, align(64))]
pub struct Mailbox {
    pub stamp: AtomicU64,
    pub bytes: Bytes<MAILBOX_LEN>,
}

/// A counter for each peer a power of two away: `[0][k]` is 2^k below, `[1][k]` is 2^k above.
pub type Flags = [[AtomicU64; ROUNDS]; 2];

/// Memory that peers write, aligned for any element type.
#[repr(C, align(16))]
pub struct Bytes<const LEN: usize>(UnsafeCell<[u8; LEN]>);

// SAFETY: the bytes are reached only through raw pointers, in the order that the slot's flags impose.
unsafe impl<const LEN: usize> Sync for Bytes<LEN> {}

#[cfg(test)]
impl<const LEN: usize> Default for Bytes<LEN> {
    fn default() -> Self {
        Self([0; LEN].into())
    }
}

impl<const LEN: usize> Bytes<LEN> {
    pub fn as_ptr(&self) -> *mut u8 {
        self.0.get().cast()
    }

    pub fn as_slice(&self) -> *mut [u8] {
        self.0.get()
    }
}

/// A private count of events. One thread at a time runs a team's collectives, so it needs no ordering.
#[derive(Default)]
pub struct Counter(std::sync::atomic::AtomicU64);

impl Counter {
    /// Counts one more, and returns the total.
    #[inline]
    pub fn next(&self) -> u64 {
        let total = self.get() + 1;
        self.set(total);
        total
    }

    #[inline]
    pub fn get(&self) -> u64 {
        self.0.load(Relaxed)
    }

    #[inline]
    pub fn set(&self, total: u64) {
        self.0.store(total, Relaxed);
    }
}
