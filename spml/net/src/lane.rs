//! An engine behind its lock, and how the program's threads and the progress thread share it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::thread;
use std::time::{Duration, Instant};

use crate::Result;
use crate::engine::{Engine, LinkId, Ticket};
use crate::patience::Patience;
use crate::progress::{Bell, sleep};
use crate::transport::Wakeup;

/// A waiter sleeps once nothing has happened for this long.
const SILENCE: Duration = Duration::from_micros(500);
/// The longest that a waiter sleeps, so that it notices deadlines.
const NAP: Duration = Duration::from_millis(1);
/// The longest that a waiter sleeps if traffic cannot wake it.
const BLIND_NAP: Duration = Duration::from_micros(200);

pub type Guard<'a> = MutexGuard<'a, Engine>;

/// The flags are hints about who should do the work, and the lock orders the work itself, so all are relaxed.
pub struct Lane {
    engine: Mutex<Engine>,
    /// Threads blocked on the lock. Pollers stand back for them, or would starve them.
    queued: AtomicU32,
    /// Whether the program has locked, or polled, since the progress thread last looked.
    pub used: AtomicBool,
    pub polled: AtomicBool,
    /// Set by the progress thread to have the program's next poll send all batches.
    pub overdue: AtomicBool,
    /// Set by the progress thread, under the lock, before a long sleep. The next to lock rings the bell.
    pub dozing: AtomicBool,
    bell: Arc<Bell>,
    /// Waiters that are asleep, and whether `chime` has been rung for them. Both change under the lock.
    sleepers: AtomicU32,
    chimed: AtomicBool,
    /// Wakes the sleepers when another thread has taken the traffic that would have.
    chime: Bell,
    pub patience: Patience,
}

impl Lane {
    pub fn new(engine: Engine, bell: Arc<Bell>) -> Result<Lane> {
        Ok(Lane {
            engine: Mutex::new(engine),
            queued: AtomicU32::new(0),
            used: AtomicBool::new(false),
            polled: AtomicBool::new(false),
            overdue: AtomicBool::new(false),
            dozing: AtomicBool::new(true),
            bell,
            sleepers: AtomicU32::new(0),
            chimed: AtomicBool::new(false),
            chime: Bell::new()?,
            patience: Patience::new(),
        })
    }

    /// Locks if it can, without counting as use by the program.
    #[inline]
    pub fn try_lock(&self) -> Option<Guard<'_>> {
        match self.engine.try_lock() {
            Ok(engine) => Some(engine),
            Err(TryLockError::Poisoned(poisoned)) => Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => None,
        }
    }

    /// Locks without counting as use by the program.
    #[inline]
    pub fn lock_unnoticed(&self) -> Guard<'_> {
        self.try_lock().unwrap_or_else(|| {
            self.queued.fetch_add(1, Relaxed);
            let engine = self.engine.lock().unwrap_or_else(PoisonError::into_inner);
            self.queued.fetch_sub(1, Relaxed);
            engine
        })
    }

    #[inline]
    pub fn lock(&self) -> Guard<'_> {
        let engine = self.lock_unnoticed();
        self.note_use();
        engine
    }

    /// Whether a thread is blocked on the lock.
    pub fn is_wanted(&self) -> bool {
        self.queued.load(Relaxed) > 0
    }

    /// Locks unless another thread has the lock or wants it.
    fn lock_if_free(&self) -> Option<Guard<'_>> {
        let engine = (!self.is_wanted()).then(|| self.try_lock())??;
        self.note_use();
        Some(engine)
    }

    #[inline]
    fn note_use(&self) {
        self.used.store(true, Relaxed);
        if self.dozing.load(Relaxed) {
            self.dozing.store(false, Relaxed);
            self.bell.ring();
        }
    }

    fn poll(&self, engine: &mut Engine) -> Result<bool> {
        self.polled.store(true, Relaxed);
        if self.overdue.load(Relaxed) {
            self.overdue.store(false, Relaxed);
            engine.send_all_batches();
        }
        let happened = self.poll_unnoticed(engine)?;
        if happened {
            self.patience.rewarded();
        }
        Ok(happened)
    }

    /// Polls without counting as a poll by the program.
    pub fn poll_unnoticed(&self, engine: &mut Engine) -> Result<bool> {
        let happened = engine.poll()?;
        if happened && self.sleepers.load(Relaxed) > 0 && !self.chimed.swap(true, Relaxed) {
            self.chime.ring();
        }
        Ok(happened)
    }

    /// Sends all batches and polls, unless another thread is at work here.
    pub fn progress(&self) -> Result<bool> {
        let Some(mut engine) = self.lock_if_free() else {
            // If that is the progress thread, it can stand back now.
            self.polled.store(true, Relaxed);
            thread::yield_now();
            return Ok(false);
        };
        engine.send_all_batches();
        self.poll(&mut engine)
    }

    /// Sleeps for `at_most`, or until there is traffic.
    pub fn rest(&self, mut engine: Guard<'_>, at_most: Duration) {
        let (fd, at_most) = match engine.arm() {
            Wakeup::On(fd) => (Some(fd), at_most),
            Wakeup::Never => (None, at_most.min(BLIND_NAP)),
            Wakeup::Now => return,
        };
        if self.chimed.load(Relaxed) {
            // The chime rings until those it is for are up.
            drop(engine);
            return thread::yield_now();
        }
        self.sleepers.fetch_add(1, Relaxed);
        drop(engine);
        sleep(fd.into_iter().chain([self.chime.fd()]), at_most);
        let _engine = self.lock();
        if self.sleepers.fetch_sub(1, Relaxed) == 1 && self.chimed.swap(false, Relaxed) {
            self.chime.silence();
        }
    }

    /// Polls until `done`, letting other threads have the engine in between.
    pub fn wait<'a>(&'a self, mut engine: Guard<'a>, done: impl Fn(&Engine) -> bool) -> Result<Guard<'a>> {
        let mut silent_since = None;
        self.patience.expect_traffic();
        while !done(&engine) {
            engine.check()?;
            let happened = self.poll(&mut engine)?;
            if happened {
                silent_since = None;
            }
            let alone = !self.is_wanted();
            if done(&engine) || (alone && (happened || self.patience.should_spin())) {
                continue;
            }
            if !happened
                && (silent_since.get_or_insert_with(Instant::now).elapsed() > SILENCE
                    || self.patience.should_sleep())
            {
                self.rest(engine, NAP);
            } else {
                drop(engine);
                self.patience.yield_now();
            }
            engine = self.lock();
        }
        Ok(engine)
    }

    /// Waits until everything up to `ticket` has taken effect at the peer.
    pub fn complete<'a>(&'a self, mut engine: Guard<'a>, link: LinkId, ticket: Ticket) -> Result<Guard<'a>> {
        let ticket = engine.demand(link, ticket);
        self.reach(engine, link, ticket)
    }

    /// Waits until the engine [has reached](Engine::has_reached) `ticket`.
    pub fn reach<'a>(&'a self, mut engine: Guard<'a>, link: LinkId, ticket: Ticket) -> Result<Guard<'a>> {
        if !engine.has_reached(link, ticket) {
            // Another peer may be waiting for one of these, and the time is spare.
            engine.send_all_batches();
        }
        self.wait(engine, |engine| engine.has_reached(link, ticket))
    }

    /// Waits until another operation may start on `link`.
    #[inline]
    pub fn make_room<'a>(&'a self, mut engine: Guard<'a>, link: LinkId) -> Result<Guard<'a>> {
        if engine.has_room(link) {
            return Ok(engine);
        }
        if engine.awaits_too_much(link) {
            engine.send_all_batches();
        }
        self.wait(engine, |engine| engine.has_room(link))
    }
}
