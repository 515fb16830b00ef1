//! Vector clocks, and the past of each, which other processes can read.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

/// One epoch of one thread.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub(crate) thread: u16,
    pub(crate) epoch: u64,
}

impl Stamp {
    pub(crate) fn pack(self) -> u64 {
        self.epoch << 16 | u64::from(self.thread)
    }

    pub(crate) fn unpack(bits: u64) -> Self {
        Self { thread: bits as u16, epoch: bits >> 16 }
    }
}

/// For each thread, the last epoch that is known to have come before. Epochs count from 1.
#[derive(Clone, Debug, Default)]
pub struct Clock(Vec<u64>);

impl Clock {
    #[inline(always)]
    pub(crate) fn get(&self, thread: u16) -> u64 {
        self.0.get(usize::from(thread)).copied().unwrap_or(0)
    }

    #[inline(always)]
    pub(crate) fn includes(&self, stamp: Stamp) -> bool {
        self.get(stamp.thread) >= stamp.epoch
    }

    #[inline]
    pub(crate) fn include(&mut self, Stamp { thread, epoch }: Stamp) {
        let thread = usize::from(thread);
        if thread >= self.0.len() {
            self.0.resize(thread + 1, 0);
        }
        self.0[thread] = self.0[thread].max(epoch);
    }
}

/// A sequence lock. What it guards is atomic too, and relaxed: the fences here order it.
#[repr(transparent)]
pub(crate) struct SeqLock(AtomicU64);

impl SeqLock {
    /// Gives `read` the number of writes so far, until no write has overlapped it.
    #[inline]
    pub fn read<R>(&self, mut read: impl FnMut(usize) -> R) -> R {
        loop {
            let version = self.0.load(Acquire);
            if version.is_multiple_of(2) {
                let result = read(version as usize / 2);
                fence(Acquire);
                if self.0.load(Relaxed) == version {
                    return result;
                }
            }
            std::thread::yield_now();
        }
    }

    /// Runs `write` alone, with the number of writes before it.
    pub fn write(&self, write: impl FnOnce(usize)) {
        loop {
            let version = self.0.load(Relaxed) & !1;
            if self.0.compare_exchange(version, version + 1, Acquire, Relaxed).is_ok() {
                fence(Release);
                write(version as usize / 2);
                return self.0.store(version + 2, Release);
            }
            std::thread::yield_now();
        }
    }
}

const VERSIONS: usize = 64;

/// A thread's last few clocks. With them a [`Stamp`] stands for a whole clock, so that a put, any of which may turn out
/// to be a flag, need leave nothing else behind.
#[repr(C)]
pub(crate) struct History<const LINES: usize> {
    lock: SeqLock,
    /// The epoch from which each version held, and its length.
    headers: [[AtomicU64; 2]; VERSIONS],
    /// The versions are interleaved by cache lines, so that short ones share pages.
    lines: [[[AtomicU64; 8]; VERSIONS]; LINES],
}

impl<const LINES: usize> History<LINES> {
    /// Notes the thread's `clock` from `epoch` on.
    pub fn publish(&self, epoch: u64, clock: &Clock) {
        self.lock.write(|count| {
            let version = count % VERSIONS;
            self.headers[version][0].store(epoch, Relaxed);
            self.headers[version][1].store(clock.0.len() as u64, Relaxed);
            for (thread, &known) in clock.0.iter().enumerate() {
                self.lines[thread / 8][version][thread % 8].store(known, Relaxed);
            }
        });
    }

    /// Adds to `clock` what the thread knew at `stamp`; or at some time after, if that is forgotten.
    pub fn recall(&self, stamp: Stamp, clock: &mut Clock) {
        // A torn read mixes in later versions, which is no worse than forgetting.
        self.lock.read(|count| {
            let mut kept = (count.saturating_sub(VERSIONS)..count).map(|number| number % VERSIONS);
            let Some(oldest) = kept.next() else { return };
            let version = kept
                .rfind(|&version| self.headers[version][0].load(Relaxed) <= stamp.epoch)
                .unwrap_or(oldest);
            for thread in (0..self.headers[version][1].load(Relaxed) as usize).rev() {
                let epoch = self.lines[thread / 8][version][thread % 8].load(Relaxed);
                clock.include(Stamp { thread: thread as u16, epoch });
            }
        });
        clock.include(stamp);
    }
}
