//! Waking sleepers: a PE's waiting threads from any process of its host, and the progress thread.

use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, fence};
use std::task::Wake;
use std::time::Duration;

use rustix::event::EventfdFlags;
use rustix::thread::futex;

/// A word of shared memory on which a PE's threads sleep until there is news. It is odd while any may be asleep.
///
/// A sleeper [announces](Self::announce) itself, looks once more at what it is waiting for, and then sleeps.
/// Whoever changes that then [notifies](Self::notify), with a sequentially consistent fence or a lock that the
/// sleeper also takes in between. So either the sleeper sees the change, or the notifier sees the sleeper.
#[derive(Default)]
#[repr(transparent)]
pub struct EventCount(AtomicU32);

impl EventCount {
    /// Says that this thread is about to sleep, and gives what to pass to [`sleep`](Self::sleep).
    pub fn announce(&self) -> u32 {
        let announced = self.0.fetch_or(1, Relaxed) | 1;
        fence(SeqCst);
        announced
    }

    /// Sleeps for `at_most`, or until notified since it was `announced`; and says whether it was notified.
    pub fn sleep(&self, announced: u32, at_most: Duration) -> bool {
        let _ = futex::wait(&self.0, futex::Flags::empty(), announced, at_most.try_into().ok().as_ref());
        self.0.load(Relaxed) != announced
    }

    /// Wakes the sleepers, if there are any.
    #[inline]
    pub fn notify(&self) {
        let seen = self.0.load(Relaxed);
        if seen & 1 == 1 && self.0.compare_exchange(seen, seen.wrapping_add(1), Relaxed, Relaxed).is_ok() {
            let _ = futex::wake(&self.0, futex::Flags::empty(), i32::MAX as u32);
        }
    }
}

/// Wakes the thread that polls its descriptor, until it is reset.
pub struct Alarm(OwnedFd);

impl Alarm {
    pub fn new() -> std::io::Result<Alarm> {
        Ok(Alarm(rustix::event::eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?))
    }

    #[cold]
    pub fn ring(&self) {
        // This fails only if it is set already.
        let _ = rustix::io::write(&self.0, &1u64.to_ne_bytes());
    }

    pub fn reset(&self) {
        // This fails only if it is reset already.
        let _ = rustix::io::read(&self.0, &mut [0; 8]);
    }

    pub fn fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Wake for Alarm {
    fn wake(self: Arc<Self>) {
        self.ring();
    }
}
