//! The one way to wait: spin, then yield, then sleep, driving the network throughout.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::time::{Duration, Instant};
use std::{hint, thread};

use rustix::thread::futex;

use crate::Node;
use crate::net::Network;

/// Some tens of microseconds, with or without a network to poll.
const SPINS: u32 = 2000;
const NETWORK_SPINS: u32 = 100;

/// Waking takes tens of microseconds, so a wait yields for much longer than that before it sleeps.
const YIELD_TIME: Duration = Duration::from_millis(2);
const CROWDED_YIELD_TIME: Duration = Duration::from_micros(300);

/// A put wakes no one, so a sleeper looks again after this fraction of the time it has waited, up to a cap.
const NAP_FRACTION: u32 = 16;
const LONGEST_NAP: Duration = Duration::from_millis(1);

/// Roughly what waking costs the host. In a crowd, naps lengthen until waking leaves most of it free.
const NAP_PER_PE: Duration = Duration::from_micros(20);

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
}

impl<'a> Backoff<'a> {
    /// A wait that is just beginning. Where PEs outnumber processors, spinning would only delay the awaited one.
    #[inline]
    pub fn new(node: &'a Node) -> Self {
        let spins = if node.network().is_some() { NETWORK_SPINS } else { SPINS };
        Self { node, spins_left: if node.crowding > 1 { 0 } else { spins }, blocked_since: None }
    }

    /// Lets a little time pass.
    #[inline]
    pub fn pause(&mut self) -> Stage {
        self.pause_or(|node, waited| {
            let nap = (waited / NAP_FRACTION).min(LONGEST_NAP.max(NAP_PER_PE * node.crowding));
            node.network().map_or_else(|| thread::sleep(nap), |network| network.idle(nap));
        })
    }

    /// Like [`pause`](Self::pause), for a `word`, last `seen` to hold that, whose writer calls [`wake`].
    #[inline]
    pub fn pause_on(&mut self, word: &AtomicU32, seen: u32, sleepers: &AtomicU32) -> Stage {
        self.pause_or(|_, waited| {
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
    fn pause_or(&mut self, sleep: impl FnOnce(&Node, Duration)) -> Stage {
        let busy = self.node.network().is_some_and(|network| network.progress());
        if self.spins_left > 0 {
            self.spins_left -= 1;
            hint::spin_loop();
            return Stage::Spinning;
        }
        let waited = self.blocked_since.get_or_insert_with(Instant::now).elapsed();
        let early = waited < if self.node.crowding > 1 { CROWDED_YIELD_TIME } else { YIELD_TIME };
        match (busy, early) {
            (true, _) => {}
            (false, true) => self.node.network().map_or_else(thread::yield_now, Network::give_way),
            (false, false) => sleep(self.node, waited),
        }
        Stage::Blocked(waited)
    }
}

/// Wakes those who [pause on](Backoff::pause_on) `word`, just changed by a sequentially consistent operation.
#[inline]
pub fn wake(word: &AtomicU32, sleepers: &AtomicU32) {
    // SeqCst: see `pause_on`.
    if sleepers.load(SeqCst) != 0 {
        let _ = futex::wake(word, futex::Flags::empty(), i32::MAX as u32);
    }
}

impl Node {
    /// What a test that found nothing does for the loop that it is probably in.
    #[inline]
    pub fn poll(&self) {
        if let Some(network) = self.network() {
            network.progress();
        }
        if self.crowding > 1 {
            thread::yield_now();
        }
    }
}
