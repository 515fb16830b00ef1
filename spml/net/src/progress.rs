//! The thread that serves peers and sends forgotten batches while the program computes.
//!
//! It shares the core of a bound PE, so it never spins, and each time that it wakes it interrupts the program. While
//! the program polls, the thread leaves the traffic alone and only looks in to see whether the polling has stopped.
//!
//! How often it looks is learnt. A look that finds work which the program has left undone makes the next ones come
//! soon, since the program may well be spinning on its own memory for the result. Looks in vain grow further apart.
//!
//! They must not come too soon either. Linux lets the thread interrupt the program only once that has run for as long
//! as the thread last did, and otherwise makes it wait for the next tick, some milliseconds off.

use std::mem;
use std::os::fd::{BorrowedFd, RawFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use crate::engine::BURST;
use crate::locked::LockedEngine;
use crate::transport::Wakeup;
use crate::types::{Error, Result};
use crate::wake::Waker;

/// The range of the time between looks.
const SHORTEST_INTERVAL: Duration = Duration::from_micros(40);
const LONGEST_INTERVAL: Duration = Duration::from_millis(2);
/// Until looks are this far apart, traffic may not wake the thread.
const LISTENING_INTERVAL: Duration = Duration::from_micros(100);
/// The longest time between looks if traffic cannot wake the thread.
const BLIND_INTERVAL: Duration = Duration::from_micros(400);
/// The sleep when there is nothing to do. Some providers do not signal every step of accepting a connection.
const DOZE: Duration = Duration::from_millis(50);
/// How long batches may stay open while the program is still adding to them.
const LINGER: Duration = Duration::from_millis(2);
/// A program that has started this many operations between two looks wants throughput, and will poll by itself.
const STREAMING: u64 = 64;

/// The running thread. Dropping this stops it.
pub struct Thread {
    handle: Option<JoinHandle<()>>,
    stop: Arc<AtomicBool>,
    waker: Arc<Waker>,
}

pub fn cannot_start(why: std::io::Error) -> Error {
    Error(format!("cannot start the network's progress thread: {why}"))
}

impl Thread {
    /// `engine` gives the engines by number. More may be added at any time.
    pub fn start(
        engine: impl Fn(usize) -> Option<Arc<LockedEngine>> + Send + 'static,
        waker: Arc<Waker>,
        fatal: fn(&Error) -> !,
    ) -> Result<Thread> {
        hooks::at_exit(hooks::Exit::StopProgress, stand_still);
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, woken) = (stop.clone(), waker.clone());
        let handle = hooks::spawn("shmem-progress", move || {
            run(engine, &woken, &stopped).unwrap_or_else(|why| fatal(&why))
        });
        Ok(Thread { handle: Some(handle.map_err(cannot_start)?), stop, waker })
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // Relaxed: the waker's system calls order this before the thread's next look.
        self.stop.store(true, Relaxed);
        self.waker.wake();
        if let Some(handle) = self.handle.take() {
            // A panic has been reported already.
            let _ = handle.join();
        }
    }
}

fn run(engine: impl Fn(usize) -> Option<Arc<LockedEngine>>, waker: &Waker, stop: &AtomicBool) -> Result<()> {
    ask_for_prompt_wakeups();
    let (mut tended, mut fds) = (Vec::new(), Vec::new());
    while !stop.load(Relaxed) {
        while let Some(engine) = engine(tended.len()) {
            tended.push(Tended {
                engine,
                interval: SHORTEST_INTERVAL,
                operations: 0,
                burst: 0,
                sent: Instant::now(),
                dozed: false,
            });
        }
        fds.clear();
        fds.push(PollFd::from_borrowed_fd(waker.fd(), PollFlags::IN));
        let mut at_most = DOZE;
        for tended in &mut tended {
            let Some(_working) = Working::begin() else { return Ok(()) };
            let (rest, fd) = tended.look()?;
            at_most = at_most.min(rest);
            // SAFETY: a worker's descriptor is open until the worker is destroyed, after this thread has ended.
            fds.extend(
                fd.map(|fd| PollFd::from_borrowed_fd(unsafe { BorrowedFd::borrow_raw(fd) }, PollFlags::IN)),
            );
        }
        if !at_most.is_zero() {
            let _ = rustix::event::poll(&mut fds, at_most.try_into().ok().as_ref());
            if !fds[0].revents().is_empty() {
                waker.reset();
            }
        }
    }
    Ok(())
}

/// Asks that this thread's timers be exact, and that it may take the core from a thread that computes, which a short
/// time slice means from Linux 6.12 on. Without either it is only slower.
fn ask_for_prompt_wakeups() {
    let _ = rustix::thread::set_current_timer_slack(std::num::NonZero::new(1000));
    // SAFETY: the attributes are plain data, of the size given.
    unsafe {
        let mut attributes: libc::sched_attr = std::mem::zeroed();
        if libc::syscall(libc::SYS_sched_getattr, 0, &raw mut attributes, size_of_val(&attributes), 0) == 0
            && attributes.sched_policy == libc::SCHED_OTHER as u32
        {
            attributes.sched_runtime = 100_000;
            libc::syscall(libc::SYS_sched_setattr, 0, &raw const attributes, 0);
        }
    }
}

/// What the thread remembers about an engine.
struct Tended {
    engine: Arc<LockedEngine>,
    interval: Duration,
    /// The engine's count at the last look.
    operations: u64,
    /// How many operations there have been since a look found none.
    burst: u64,
    /// When all batches were last sent.
    sent: Instant,
    dozed: bool,
}

impl Tended {
    /// Does what the engine needs, and says how long it can be left alone, unless a descriptor becomes readable.
    fn look(&mut self) -> Result<(Duration, Option<RawFd>)> {
        let locked = &*self.engine;
        self.interval = (self.interval * 5 / 4).min(LONGEST_INTERVAL);
        let is_overdue = self.sent.elapsed() >= LINGER;
        if is_overdue {
            self.sent = Instant::now();
        }
        locked.listening.store(false, Relaxed);
        if mem::take(&mut self.dozed) & !locked.dozing.swap(false, Relaxed) {
            // The program has left work for this thread.
            self.interval = SHORTEST_INTERVAL;
        }
        let is_polled = locked.polling.swap(false, Relaxed);
        let Some(mut engine) = (!is_polled).then(|| locked.lock.try_visit()).flatten() else {
            locked.overdue.fetch_or(is_overdue, Relaxed);
            return Ok((self.interval, None));
        };

        let operations =
            engine.operations().abs_diff(mem::replace(&mut self.operations, engine.operations()));
        let sent = (operations == 0 || is_overdue) && engine.send_all_batches();
        self.burst += operations;
        if operations == 0 && mem::take(&mut self.burst) <= BURST.into() && sent {
            engine.prompt.start(Instant::now());
        }
        let happened = engine.poll()?;
        if (happened || sent) && operations < STREAMING {
            self.interval = SHORTEST_INTERVAL;
        }
        if happened {
            return Ok((Duration::ZERO, None));
        }
        if self.interval < LISTENING_INTERVAL && !locked.sleeping.load(Relaxed) {
            return Ok((self.interval, None));
        }
        let (rest, fd) = match engine.arm() {
            Wakeup::On(fd) if (operations == 0 || engine.prompt.is_on()) && engine.is_idle() => {
                (DOZE, Some(fd))
            }
            Wakeup::On(fd) => (self.interval, Some(fd)),
            Wakeup::Now => (SHORTEST_INTERVAL, None),
            Wakeup::Never => (self.interval.min(BLIND_INTERVAL), None),
        };
        locked.listening.store(true, Relaxed);
        self.dozed = rest == DOZE;
        locked.dozing.store(self.dozed, Relaxed);
        Ok((rest, fd))
    }
}

// A process may exit without shutting the network down, and the libraries' destructors then free what a
// progress thread is using. These two make the threads stand still first. Each side writes one and then reads
// the other, which needs sequential consistency.
static EXITING: AtomicBool = AtomicBool::new(false);
static WORKING: AtomicU32 = AtomicU32::new(0);

struct Working;

impl Working {
    fn begin() -> Option<Working> {
        WORKING.fetch_add(1, SeqCst);
        let working = Working;
        (!EXITING.load(SeqCst)).then_some(working)
    }
}

impl Drop for Working {
    fn drop(&mut self) {
        WORKING.fetch_sub(1, SeqCst);
    }
}

fn stand_still(_status: i32) {
    EXITING.store(true, SeqCst);
    // Bounded, because the progress thread may be the one that is exiting.
    let since = Instant::now();
    while WORKING.load(SeqCst) > 0 && since.elapsed() < Duration::from_millis(100) {
        thread::sleep(SHORTEST_INTERVAL);
    }
}
