//! An engine behind its lock, shared by the program and the progress thread.

use std::os::fd::RawFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::task::Waker;
use std::thread;
use std::time::Duration;

use crate::engine::Engine;
use crate::environment::Environment;
use crate::lock::{self, BiasedLock};
use crate::pacing::{DOZE, Visits};
use crate::transport::Wakeup;
use crate::types::{Result, Wait};

pub type Guard<'a> = lock::Guard<'a, Engine>;

/// The flags are hints about who should do the work, and the lock orders the work itself, so all are relaxed.
pub struct LockedEngine {
    pub lock: BiasedLock<Engine>,
    env: Arc<Environment>,
    /// Set by each poll of the program's, and cleared when a wait ends and when the progress thread visits.
    polling: AtomicBool,
    /// Set when the program goes to sleep in a wait, and cleared when it polls or the wait ends.
    sleeping: AtomicBool,
    /// Set by the progress thread to have the program's next poll send all batches and check the deadlines.
    pub overdue: AtomicBool,
    /// Set by the progress thread while traffic will wake it, and before a long sleep.
    listening: AtomicBool,
    dozing: AtomicBool,
    /// The engine's count of operations when the program last tested for something.
    operations_at_test: AtomicU64,
    progress_thread: Waker,
}

impl LockedEngine {
    pub fn new(engine: Engine, env: Arc<Environment>, progress_thread: Waker) -> Arc<LockedEngine> {
        Arc::new(LockedEngine {
            lock: BiasedLock::new(engine),
            env,
            polling: false.into(),
            sleeping: false.into(),
            overdue: false.into(),
            listening: false.into(),
            dozing: true.into(),
            operations_at_test: 0.into(),
            progress_thread,
        })
    }

    /// Unlocks, and leaves whatever is unfinished to the progress thread.
    #[inline]
    pub fn leave(&self, engine: Guard<'_>) {
        self.leave_until(engine, false);
    }

    /// The same for a caller that says whether it `will_poll` next.
    #[inline]
    pub fn leave_until(&self, engine: Guard<'_>, will_poll: bool) {
        if self.dozing.load(Relaxed) && !engine.is_idle() {
            self.dozing.store(false, Relaxed);
            self.polling.store(will_poll, Relaxed);
            drop(engine);
            self.progress_thread.wake_by_ref();
        }
    }

    /// Keeps the progress thread away for a moment, since the program is about to poll.
    #[inline]
    pub fn expect_poll(&self) {
        self.polling.store(true, Relaxed);
    }

    /// Whether nothing is under way, and traffic will wake the progress thread.
    pub fn is_dozing(&self) -> bool {
        self.dozing.load(Relaxed) && self.listening.load(Relaxed)
    }

    /// Polls for the program.
    pub fn poll(&self, engine: &mut Engine) -> Result<bool> {
        self.polling.store(true, Relaxed);
        self.sleeping.store(false, Relaxed);
        if self.overdue.load(Relaxed) {
            self.overdue.store(false, Relaxed);
            engine.send_all_batches();
            engine.check_deadlines(self.env.job.now());
        }
        engine.poll()
    }

    /// Polls for a program that is starting operations, and a few times more if that `is_worthwhile` and things happen.
    #[inline]
    pub fn poll_while(&self, engine: &mut Engine, is_worthwhile: impl Fn(&Engine) -> bool) -> Result<()> {
        for _ in 0..4 {
            if !self.poll(engine)? || !is_worthwhile(engine) {
                break;
            }
        }
        Ok(())
    }

    /// Polls, unless another thread is at work here. Open batches leave first if the program `is_waiting`, or has
    /// started nothing since it last came here: one that tests between its puts still gets them batched.
    pub fn progress(&self, is_waiting: bool) -> Result<bool> {
        let Some(mut engine) = self.lock.try_lock() else {
            // If that is the progress thread, it can stand back now.
            self.polling.store(true, Relaxed);
            thread::yield_now();
            return Ok(false);
        };
        engine.prompt.stop();
        if is_waiting || self.operations_at_test.load(Relaxed) == engine.operations() {
            engine.send_all_batches();
        }
        self.operations_at_test.store(engine.operations(), Relaxed);
        let happened = self.poll(&mut engine).or_else(|_| self.env.check_due().map(|()| false))?;
        self.leave(engine);
        Ok(happened)
    }

    /// Does for the progress thread what the program has left undone. Says how long the thread may then rest, and what
    /// descriptor becomes readable if there is traffic before that.
    pub fn visit(&self, visits: &mut Visits) -> Result<(Duration, Option<RawFd>)> {
        let now = self.env.job.now();
        self.listening.store(false, Relaxed);
        let is_overdue = visits.begin(now, !self.dozing.swap(false, Relaxed));
        let is_polled = self.polling.swap(false, Relaxed);
        let Some(mut engine) = (!is_polled).then(|| self.lock.try_visit()).flatten() else {
            self.overdue.fetch_or(is_overdue, Relaxed);
            return Ok((visits.stand_back(is_polled), None));
        };

        let has_paused = visits.has_program_paused(now, engine.operations(), engine.round_trip);
        let sent = (has_paused || is_overdue) && engine.send_all_batches();
        if visits.has_burst_ended() && sent {
            engine.prompt.start(now);
        }
        engine.check_deadlines(now);
        let program_sleeps = self.sleeping.load(Relaxed);
        let Ok(mut happened) = engine.poll() else { return self.env.check_due().map(|()| (DOZE, None)) };
        // That may have woken the program. If it was all, the thread can rest as though the program still slept.
        if happened && program_sleeps {
            happened = engine.poll().unwrap_or(true);
        }
        if let Some(rest) = visits.after_poll(sent, happened, program_sleeps) {
            return Ok((rest, None));
        }
        let wakeup = engine.arm();
        let rest = visits.listen(wakeup, engine.is_idle(), engine.prompt.is_on() || program_sleeps);
        self.listening.store(true, Relaxed);
        self.dozing.store(rest == DOZE, Relaxed);
        Ok((rest, if let Wakeup::On(fd) = wakeup { Some(fd) } else { None }))
    }

    /// Says that the program is about to sleep, so that the progress thread must take the traffic.
    pub fn hand_over(&self) {
        self.polling.store(false, Relaxed);
        if !self.sleeping.swap(true, Relaxed) && !self.listening.load(Relaxed) {
            self.progress_thread.wake_by_ref();
        }
    }

    /// Polls for as long as `awaited` names a PE, and lets other threads have the engine in between.
    #[inline]
    pub fn wait<'a>(
        &'a self,
        mut engine: Guard<'a>,
        wait: &mut dyn Wait,
        mut awaited: impl FnMut(&mut Engine) -> Option<u32>,
    ) -> Result<Guard<'a>> {
        while awaited(&mut engine).is_some() {
            engine.prompt.stop();
            let busy = self.poll(&mut engine)?;
            let Some(pe) = awaited(&mut engine) else { break };
            drop(engine);
            if self.lock.is_wanted() {
                thread::yield_now();
            }
            wait.pause_for(pe, busy);
            engine = self.lock.lock();
        }
        self.end_wait();
        Ok(engine)
    }

    /// Says that the program goes back to its own work.
    #[inline]
    pub fn end_wait(&self) {
        self.polling.store(false, Relaxed);
        self.sleeping.store(false, Relaxed);
    }
}
