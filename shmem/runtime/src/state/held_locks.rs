//! The locks that this PE holds.
//!
//! A lock's word does not say who holds it, and writing that there would slow every handover. Only a lock's holder
//! touches its entry here, and the lock orders those accesses, so they are relaxed.

use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::base::locked;

/// Added to an address while its lock is held.
const HELD: usize = 1 << 63;

pub struct HeldLocks {
    /// Each entry belongs for good to the first lock that wants it, so that using it takes only a load and a store.
    quick: [AtomicUsize; 1024],
    others: Mutex<HashSet<usize>>,
}

impl Default for HeldLocks {
    fn default() -> Self {
        Self { quick: [const { AtomicUsize::new(0) }; _], others: Mutex::default() }
    }
}

impl HeldLocks {
    /// The entry of the lock at `address`, unless another lock has it.
    #[inline]
    fn entry(&self, address: usize) -> Option<&AtomicUsize> {
        let entry =
            &self.quick[address.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - self.quick.len().ilog2())];
        let owner = match entry.load(Relaxed) {
            0 => entry.compare_exchange(0, address, Relaxed, Relaxed).map_or_else(|owner| owner, |_| address),
            owner => owner,
        };
        (owner & !HELD == address).then_some(entry)
    }

    /// Notes that the lock at `address` has been taken.
    #[inline]
    pub fn insert(&self, address: usize) {
        match self.entry(address) {
            Some(entry) => entry.store(address | HELD, Relaxed),
            None => _ = locked(&self.others).insert(address),
        }
    }

    /// Notes that the lock at `address` is about to be released, and says whether it was held.
    #[inline]
    pub fn remove(&self, address: usize) -> bool {
        let Some(entry) = self.entry(address) else { return locked(&self.others).remove(&address) };
        let was_held = entry.load(Relaxed) & HELD != 0;
        entry.store(address, Relaxed);
        was_held
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_locks_than_entries_are_each_held_once() {
        let (held, addresses) = (HeldLocks::default(), (8..40_000).step_by(8));
        addresses.clone().step_by(2).for_each(|address| held.insert(address));
        assert!(addresses.clone().all(|address| held.remove(address) == (address % 16 == 8)));
        assert!(!addresses.into_iter().any(|address| held.remove(address)));
    }
}
