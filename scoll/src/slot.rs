//! The symmetric flags and outboxes of one team. A slot is all zeros when its team begins.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;

use crate::Calls;
use crate::atomic::{AtomicU32, AtomicU64};

/// The most rounds in a step between hosts.
pub const ROUNDS: usize = 16;
/// Enough barrier levels for 8^6 PEs on a host.
pub const LEVELS: usize = 6;
/// What fits in an [`Outbox`].
pub const OUTBOX_LEN: usize = 496;
/// The longest broadcast that may run ahead between hosts.
pub const ANNOUNCEMENT_LEN: usize = 256;

/// One team's share of a PE's runtime segment.
#[cfg_attr(test, derive(Default))]
#[repr(C, align(4096))]
pub struct Slot {
    /// The host barrier's counters, by level. Each is used in the slot of its group's first member.
    pub(crate) arrivals: [Arrivals; LEVELS],
    /// What this member offers its host. Exchanges alternate, so one can be read while the next is written.
    pub(crate) outboxes: [Outbox; 2],
    pub(crate) calls: Bytes<{ size_of::<Calls>() }>,
    /// The members of the host that have finished with the leader's slot for good.
    pub(crate) departed: AtomicU32,
    /// The length that this member gives to a collect.
    pub(crate) contribution: AtomicU64,
    /// Signals from other hosts, by turn. A sender is at most one turn ahead.
    pub(crate) flags: [Flags; 2],
    /// The signal and the data of a broadcast that runs ahead.
    pub(crate) announced: AtomicU64,
    pub(crate) announcement: Bytes<ANNOUNCEMENT_LEN>,
    /// The scratch space of a team that has no other of its own.
    pub(crate) scratch: Bytes<1968>,
}

#[cfg(not(test))]
const _: () = assert!(size_of::<Slot>() == 4096);

#[cfg_attr(test, derive(Default))]
#[repr(C, align(64))]
pub struct Arrivals {
    /// The sums of the signatures of all arrivals. Barriers alternate, so a sum stands still until all have seen it.
    pub sums: [AtomicU32; 2],
    pub sleepers: AtomicU32,
}

/// The stamp shares a cache line with the first bytes, so a few words reach a reader in one transfer.
#[cfg_attr(test, derive(Default))]
#[repr(C, align(64))]
pub struct Outbox {
    pub stamp: AtomicU64,
    pub bytes: Bytes<OUTBOX_LEN>,
}

/// Each adds up the signals of one turn, and is cleared by its owner once they have all come.
#[cfg_attr(test, derive(Default))]
pub struct Flags {
    pub rounds: [AtomicU64; ROUNDS],
    /// For data that this member has yet to work on, or to pass on.
    pub inputs: AtomicU64,
    /// For data that is final.
    pub results: AtomicU64,
}

/// Memory that peers read or write, aligned for any element type.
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
    /// Counts `amount` more, and returns the total.
    #[inline]
    pub fn add(&self, amount: u64) -> u64 {
        let total = self.get().wrapping_add(amount);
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
