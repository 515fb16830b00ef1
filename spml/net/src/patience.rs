//! Learns whether a waiter should spin, yield or sleep, from how each has been working out.
//!
//! Spinning is best if the peer is running and about to answer, but in a crowd it only keeps the peer from its
//! core. Yielding suits a crowd, but loses a whole time slice to any work that does not yield in turn, whereas a
//! sleeper is woken by its traffic at once. Everything here is a hint, so every access is relaxed.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::thread;
use std::time::{Duration, Instant};

/// A few round trips over TCP.
const SPIN: Duration = Duration::from_micros(50);
/// After this many spins in vain, only one wait in `RETRY` starts with a spin.
const MISSES: u32 = 4;
const RETRY: u32 = 16;
/// After a yield that takes this long, so many waits sleep instead.
const SLOW_YIELD: Duration = Duration::from_micros(700);
const SLEEPS: u32 = 100;

const NO_TRAFFIC_EXPECTED: u64 = 0;
const TRAFFIC_EXPECTED: u64 = 1;

pub struct Patience {
    origin: Instant,
    /// One of the two constants above, or when the current spin ends, in nanoseconds from the origin.
    spin: AtomicU64,
    misses: AtomicU32,
    sleeps_left: AtomicU32,
}

impl Patience {
    pub fn new() -> Patience {
        Patience {
            origin: Instant::now(),
            spin: NO_TRAFFIC_EXPECTED.into(),
            misses: 0.into(),
            sleeps_left: 0.into(),
        }
    }

    pub fn expect_traffic(&self) {
        self.spin.store(TRAFFIC_EXPECTED, Relaxed);
    }

    /// Traffic has come, so more is likely.
    pub fn rewarded(&self) {
        if self.spin.load(Relaxed) > TRAFFIC_EXPECTED {
            self.misses.store(0, Relaxed);
        }
        self.expect_traffic();
    }

    /// Whether to poll again at once.
    pub fn should_spin(&self) -> bool {
        let now = || self.origin.elapsed().as_nanos() as u64;
        let misses = self.misses.load(Relaxed);
        match self.spin.load(Relaxed) {
            NO_TRAFFIC_EXPECTED => return false,
            TRAFFIC_EXPECTED if misses < MISSES || misses.is_multiple_of(RETRY) => {
                self.spin.store(now() + SPIN.as_nanos() as u64, Relaxed);
                return true;
            }
            end if now() < end => return true,
            _ => {}
        }
        self.misses.store(misses.wrapping_add(1), Relaxed);
        self.spin.store(NO_TRAFFIC_EXPECTED, Relaxed);
        false
    }

    /// Whether to sleep where one would otherwise yield.
    pub fn should_sleep(&self) -> bool {
        self.sleeps_left.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(1)).is_ok()
    }

    pub fn yield_now(&self) {
        let since = Instant::now();
        thread::yield_now();
        if since.elapsed() > SLOW_YIELD {
            self.sleeps_left.store(SLEEPS, Relaxed);
        }
    }
}
