//! When some of one thread's pending operations were completed, or fenced.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::clock::{Clock, SeqLock, Stamp};

const ENTRIES: usize = 31;

/// Each entry says that the operations up to an epoch were dealt with at a stamp, which may be any thread's.
#[repr(C)]
pub(crate) struct Log {
    lock: SeqLock,
    /// The greatest epoch of the entries that have been pushed out. Everyone counts as coming after those.
    forgotten: AtomicU64,
    entries: [[AtomicU64; 2]; ENTRIES],
}

impl Log {
    /// The epochs of the entries that `clock` comes after, the newest first.
    #[inline]
    fn known(&self, count: usize, clock: &Clock) -> impl Iterator<Item = u64> {
        let entries =
            (count.saturating_sub(ENTRIES)..count).rev().map(|number| &self.entries[number % ENTRIES]);
        let known = entries.filter(|[_, stamp]| clock.includes(Stamp::unpack(stamp.load(Relaxed))));
        known.map(|[epoch, _]| epoch.load(Relaxed)).chain([self.forgotten.load(Relaxed)])
    }

    /// An epoch from `epoch` on, up to which `clock` knows the operations to have been dealt with.
    #[inline]
    pub fn covering(&self, epoch: u64, clock: &Clock) -> Option<u64> {
        self.lock.read(|count| self.known(count, clock).find(|&known| known >= epoch))
    }

    /// The last epoch up to which it does.
    pub fn reach(&self, clock: &Clock) -> u64 {
        self.lock.read(|count| self.known(count, clock).max().unwrap_or(0))
    }

    /// Notes that the operations up to `epoch` are dealt with at `stamp`, unless its `clock` knew that.
    pub fn note(&self, epoch: u64, stamp: Stamp, clock: &Clock) {
        if epoch > 0 && self.covering(epoch, clock).is_none() {
            self.lock.write(|count| {
                let entry = &self.entries[count % ENTRIES];
                self.forgotten.store(self.forgotten.load(Relaxed).max(entry[0].load(Relaxed)), Relaxed);
                entry[0].store(epoch, Relaxed);
                entry[1].store(stamp.pack(), Relaxed);
            });
        }
    }
}
