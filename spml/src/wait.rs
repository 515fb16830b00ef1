//! The one way to wait. [`Patience`] decides whether to spin, yield or sleep, and this carries that out.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::time::{Duration, Instant};
use std::{hint, thread};

use rustix::thread::futex;

use crate::net::{Network, Patience, Pause, Rivals};
use crate::node::Node;

/// The word that a thread last slept on, for up to a second.
static SLEPT_ON: AtomicPtr<u32> = AtomicPtr::new(std::ptr::null_mut());

thread_local! {
    static RIVALS: Cell<Rivals> = const { Cell::new(Rivals::UNKNOWN) };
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
    patience: Patience,
    /// What to sleep on, once the caller has looked again since the sleep was announced.
    announced: Option<u32>,
    has_polled: bool,
    /// Whether the progress thread keeps the network, which it was given for the last sleep.
    is_undisturbed: bool,
}

impl<'a> Backoff<'a> {
    /// A wait that is just beginning.
    #[inline]
    pub fn new(node: &'a Node) -> Self {
        let patience = Patience::new(node.crowding, node.network().is_some());
        Self { node, patience, announced: None, has_polled: false, is_undisturbed: false }
    }

    /// Says whether whoever ends the wait will notify the network's [sleepers](Network::sleepers).
    #[inline]
    pub fn expect_wakeup(&mut self, will_be_woken: bool) {
        self.patience.will_be_woken = will_be_woken;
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
        self.pause_or(busy, |backoff, _, nap| backoff.nap(nap))
    }

    /// Like [`pause`](Self::pause), for a `word`, last `seen` to hold that, whose writer then reads the number of
    /// `sleepers`, both with sequential consistency, and calls [`wake`] if there are any.
    #[inline]
    pub fn pause_on(&mut self, word: &AtomicU32, seen: u32, sleepers: &AtomicU32) -> Stage {
        let busy = self.poll();
        self.pause_or(busy, |backoff, waited, _| {
            backoff.node.network().inspect(|network| network.hand_over());
            // The wait comes round now and then all the same, so that the caller can say what it is doing.
            let limit = (waited * 4).clamp(Duration::from_millis(50), Duration::from_secs(1));
            // SeqCst: either the writer sees this sleeper, or the kernel sees the new value.
            sleepers.fetch_add(1, SeqCst);
            SLEPT_ON.store(word.as_ptr(), Relaxed);
            let _ = futex::wait(word, futex::Flags::empty(), seen, limit.try_into().ok().as_ref());
            // Relaxed: a count that is too high costs only a system call.
            sleepers.fetch_sub(1, Relaxed);
        })
    }

    #[inline]
    fn poll(&mut self) -> bool {
        self.node.network().filter(|_| !self.is_undisturbed).is_some_and(|network| {
            self.has_polled = true;
            !(RIVALS.get().is_drowsy() && network.is_dozing()) && network.progress(true)
        })
    }

    #[inline]
    fn pause_or(&mut self, busy: bool, sleep: impl FnOnce(&mut Self, Duration, Duration)) -> Stage {
        if self.patience.spins() {
            hint::spin_loop();
            return Stage::Spinning;
        }
        let now = Instant::now();
        let mut step = |rivals: &mut Rivals| self.patience.step(now, busy, rivals);
        // Only a network's traffic can end a sleep early, so without one there is no choice to learn about.
        let (pause, waited) =
            if self.node.network().is_some() { with_rivals(step) } else { step(&mut { Rivals::UNKNOWN }) };
        match pause {
            Pause::Spin => hint::spin_loop(),
            Pause::Yield => {
                self.is_undisturbed = false;
                thread::yield_now();
                if self.node.network().is_some_and(Network::wakes_sleepers) {
                    with_rivals(|rivals| rivals.yielded(now, Instant::now()));
                }
            }
            Pause::Sleep(nap) => sleep(self, waited, nap),
        }
        Stage::Blocked(waited)
    }

    fn nap(&mut self, nap: Duration) {
        let Some(network) = self.node.network() else { return thread::sleep(nap) };
        let Some(announced) = self.announced.take() else {
            self.announced = Some(network.sleepers().announce());
            return;
        };
        network.hand_over();
        self.is_undisturbed =
            !(network.sleepers().sleep(announced, nap) && self.patience.woken(Instant::now()));
    }
}

/// Has this thread, which shares a core with the program's computing, wake promptly and never yield.
pub fn work_in_background() {
    crate::net::ask_for_prompt_wakeups();
    RIVALS.set(Rivals::CERTAIN);
}

fn with_rivals<T>(work: impl FnOnce(&mut Rivals) -> T) -> T {
    let mut rivals = RIVALS.get();
    let result = work(&mut rivals);
    RIVALS.set(rivals);
    result
}

impl Drop for Backoff<'_> {
    #[inline]
    fn drop(&mut self) {
        if let Some(network) = self.node.network().filter(|_| self.has_polled) {
            network.end_wait();
        }
        if self.patience.has_stepped_in_crowd() {
            with_rivals(|rivals| self.patience.end(Instant::now(), rivals));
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
            Some(network) if !self.is_crowded() && failures.is_multiple_of(Rivals::POLLS) => {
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

#[inline(never)]
fn yield_if_idle(network: &Network) {
    let began = Instant::now();
    network.progress(false);
    if RIVALS.get().has_only_polled(began, Instant::now()) {
        thread::yield_now();
    }
    with_rivals(|rivals| rivals.begin_polls(Instant::now()));
}

/// Wakes those who [pause on](Backoff::pause_on) `word`.
pub fn wake(word: &AtomicU32) {
    let _ = futex::wake(word, futex::Flags::empty(), i32::MAX as u32);
}

/// Has a thread of this process that is [pausing on](Backoff::pause_on) a word come round now.
pub fn rouse() {
    // SAFETY: the kernel takes any address, and a sleeper that is woken for nothing sleeps again.
    unsafe { libc::syscall(libc::SYS_futex, SLEPT_ON.load(Relaxed), libc::FUTEX_WAKE, i32::MAX) };
}
