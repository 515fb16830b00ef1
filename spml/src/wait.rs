//! The one way to wait: spin, then yield, then sleep.
//!
//! Spinning is best if the peer is running and about to answer, but in a crowd it only keeps the peer from its core.
//! Yielding suits a crowd, but loses a whole time slice to any work that does not yield in turn. A sleeper leaves the
//! network to the progress thread, and is woken by messages for its PE.

use std::cell::Cell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};
use std::{hint, thread};

use rustix::thread::futex;

use crate::net::Network;
use crate::node::Node;

/// Some tens of microseconds, with or without a network to poll.
const SPINS: u32 = 2000;
const NETWORK_SPINS: u32 = 100;

/// Over a network, a program that does nothing but poll yields once in so many failures.
const POLLS: u32 = 32;

/// The processor time that a loop with no work in it may take for each poll, not counting the network.
pub const BARE_POLL: Duration = Duration::from_nanos(300);

/// After traffic more is likely, so a wait spins again for a few round trips over TCP.
const SPIN_TIME: Duration = Duration::from_micros(50);

/// Waking takes tens of microseconds, so a wait yields for much longer than that before it sleeps.
const YIELD_TIME: Duration = Duration::from_millis(2);
const CROWDED_YIELD_TIME: Duration = Duration::from_micros(300);

/// After two yields in quick succession that take this long, so many pauses sleep instead, if traffic can wake them. One
/// alone is more likely an interrupt or a hypervisor's doing than a rival for the core.
const SLOW_YIELD: Duration = Duration::from_micros(700);
const SLEEPS: u32 = 100;

/// A neighbour's put wakes no one, so a sleeper looks again after this fraction of the time it has waited, up to a cap.
const NAP_FRACTION: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// Roughly what waking costs the host. In a crowd, naps lengthen until waking leaves most of it free.
const NAP_PER_PE: Duration = Duration::from_micros(20);

thread_local! {
    static POLLS_BEGAN: Cell<Option<Instant>> = const { Cell::new(None) };
    static SLOW_YIELD_ENDED: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// How far a wait has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// It has only spun.
    Spinning,
    /// It has been giving up the processor for this long.
    Blocked(Duration),
}

/// The state of one wait.
pub struct Backoff<'a> {
    node: &'a Node,
    spins_left: u32,
    blocked_since: Option<Instant>,
    /// How long it had been blocked when there was last traffic.
    traffic: Option<Duration>,
    /// What to sleep on, once the caller has looked again since the sleep was announced.
    announced: Option<u32>,
    has_polled: bool,
}

impl<'a> Backoff<'a> {
    /// A wait that is just beginning.
    #[inline]
    pub fn new(node: &'a Node) -> Self {
        let spins = if node.network().is_some() { NETWORK_SPINS } else { SPINS };
        let spins_left = if node.is_crowded() { 0 } else { spins };
        Self { node, spins_left, blocked_since: None, traffic: None, announced: None, has_polled: false }
    }

    /// Drives the network, and lets a little time pass.
    #[inline]
    pub fn pause(&mut self) -> Stage {
        let busy = self.poll();
        self.pause_after(busy)
    }

    /// Lets a little time pass, for a caller that drives the network itself and says whether it was `busy`.
    #[inline]
    pub fn pause_after(&mut self, busy: bool) -> Stage {
        self.pause_or(busy, Self::nap)
    }

    /// Like [`pause`](Self::pause), for a `word`, last `seen` to hold that, whose writer calls [`wake`].
    #[inline]
    pub fn pause_on(&mut self, word: &AtomicU32, seen: u32, sleepers: &AtomicU32) -> Stage {
        let busy = self.poll();
        self.pause_or(busy, |backoff, waited| {
            backoff.node.network().inspect(|network| network.hand_over());
            // The wait comes round now and then all the same, so that the caller can say what it is doing.
            let limit = (waited * 4).clamp(Duration::from_millis(50), Duration::from_secs(1));
            // SeqCst: either the writer sees this sleeper, or the kernel sees the new value.
            sleepers.fetch_add(1, SeqCst);
            let _ = futex::wait(word, futex::Flags::empty(), seen, limit.try_into().ok().as_ref());
            // Relaxed: a count that is too high costs only a system call.
            sleepers.fetch_sub(1, Relaxed);
        })
    }

    #[inline]
    fn poll(&mut self) -> bool {
        self.node.network().is_some_and(|network| {
            self.has_polled = true;
            network.progress(true)
        })
    }

    #[inline]
    fn pause_or(&mut self, busy: bool, sleep: impl FnOnce(&mut Self, Duration)) -> Stage {
        if self.spins_left > 0 {
            self.spins_left -= 1;
            hint::spin_loop();
            return Stage::Spinning;
        }
        let (node, waited) = (self.node, self.blocked_since.get_or_insert_with(Instant::now).elapsed());
        if busy {
            self.traffic = Some(waited);
        }
        let silence = waited.saturating_sub(self.traffic.unwrap_or_default());
        let (spin_time, yield_time) =
            if node.is_crowded() { (Duration::ZERO, CROWDED_YIELD_TIME) } else { (SPIN_TIME, YIELD_TIME) };
        if busy || (self.traffic.is_some() && silence < spin_time) {
            hint::spin_loop();
        } else if silence < yield_time && node.sleeps_left.load(Relaxed) == 0 {
            self.yield_now();
        } else {
            node.sleeps_left.store(node.sleeps_left.load(Relaxed).saturating_sub(1), Relaxed);
            sleep(self, waited);
        }
        Stage::Blocked(waited)
    }

    fn yield_now(&self) {
        let since = self.node.network().filter(|network| network.wakes_sleepers()).map(|_| Instant::now());
        thread::yield_now();
        if let Some(since) = since.filter(|since| since.elapsed() > SLOW_YIELD)
            && SLOW_YIELD_ENDED.replace(Some(Instant::now())).is_some_and(|ended| since - ended < SLOW_YIELD)
        {
            self.node.sleeps_left.store(SLEEPS, Relaxed);
        }
    }

    fn nap(&mut self, waited: Duration) {
        let nap = (waited / NAP_FRACTION).min(LONGEST_NAP.max(NAP_PER_PE * self.node.crowding));
        let Some(network) = self.node.network() else { return thread::sleep(nap) };
        let Some(announced) = self.announced.take() else {
            self.announced = Some(network.sleepers().announce());
            return;
        };
        network.hand_over();
        if network.sleepers().sleep(announced, nap.max(SPIN_TIME)) && !self.node.is_crowded() {
            self.traffic = self.blocked_since.map(|since| since.elapsed());
        }
    }
}

impl Drop for Backoff<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(network) = self.node.network().filter(|_| self.has_polled) {
            network.end_wait();
        }
    }
}

impl Node {
    /// Whether the host's PEs outnumber its processors.
    #[inline]
    pub fn is_crowded(&self) -> bool {
        self.crowding > 1
    }

    /// Drives the network for a thread whose polls have failed so many times, and in a crowd yields.
    #[inline]
    pub fn after_failed_poll(&self, failures: u32) {
        match self.network() {
            Some(network) if !self.is_crowded() && failures.is_multiple_of(POLLS) => {
                return yield_if_idle(network);
            }
            Some(network) => _ = network.progress(false),
            None => {}
        }
        if self.is_crowded() {
            thread::yield_now();
        }
    }
}

/// Drives the network, and yields if the last polls left no time for work between them. A PE that seems to have a core
/// to itself may share it with the progress thread, or with the PEs of another container. But to yield to those between
/// pieces of work would cost the program most of its share.
#[inline(never)]
fn yield_if_idle(network: &Network) {
    let began = Instant::now();
    network.progress(false);
    let idle_poll = 2 * began.elapsed() + BARE_POLL;
    if POLLS_BEGAN.get().is_some_and(|since| began - since < POLLS * idle_poll) {
        thread::yield_now();
    }
    POLLS_BEGAN.set(Some(Instant::now()));
}

/// Wakes those who [pause on](Backoff::pause_on) `word`, just changed by a sequentially consistent operation.
#[inline]
pub fn wake(word: &AtomicU32, sleepers: &AtomicU32) {
    // SeqCst: see `pause_on`.
    if sleepers.load(SeqCst) != 0 {
        let _ = futex::wake(word, futex::Flags::empty(), i32::MAX as u32);
    }
}
