//! The thread that serves peers and sends forgotten batches while the program computes.
//!
//! While the program polls, the thread leaves the traffic alone and only looks in to see whether the polling has stopped.
//! [`Visits`] decides when it comes.

use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags};

use crate::locked::LockedEngine;
use crate::pacing::{DOZE, SHORTEST_INTERVAL, Visits};
use crate::types::{Error, Result};
use crate::wake::Alarm;

/// The running thread. Dropping this stops it.
pub struct Thread {
    handle: Option<JoinHandle<()>>,
    stop: Arc<AtomicBool>,
    alarm: Arc<Alarm>,
}

pub fn cannot_start(why: std::io::Error) -> Error {
    Error(format!("cannot start the network's progress thread: {why}"))
}

impl Thread {
    /// `engine` gives the engines by number. More may be added at any time.
    pub fn start(
        engine: impl Fn(usize) -> Option<Arc<LockedEngine>> + Send + 'static,
        alarm: Arc<Alarm>,
        fatal: fn(&Error) -> !,
    ) -> Result<Thread> {
        hooks::at_exit(hooks::Exit::StopProgress, stand_still);
        let stop = Arc::new(AtomicBool::new(false));
        let (stopped, rung) = (stop.clone(), alarm.clone());
        let handle = hooks::spawn("shmem-progress", move || {
            run(engine, &rung, &stopped).unwrap_or_else(|why| fatal(&why))
        });
        Ok(Thread { handle: Some(handle.map_err(cannot_start)?), stop, alarm })
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // Relaxed: the alarm's system calls order this before the thread's next visit.
        self.stop.store(true, Relaxed);
        self.alarm.ring();
        if let Some(handle) = self.handle.take() {
            // A panic has been reported already.
            let _ = handle.join();
        }
    }
}

fn run(engine: impl Fn(usize) -> Option<Arc<LockedEngine>>, alarm: &Alarm, stop: &AtomicBool) -> Result<()> {
    ask_for_prompt_wakeups();
    let (mut engines, mut fds) = (Vec::new(), Vec::new());
    while !stop.load(Relaxed) {
        while let Some(engine) = engine(engines.len()) {
            engines.push((engine, Visits::new(Instant::now())));
        }
        fds.clear();
        fds.push(PollFd::from_borrowed_fd(alarm.fd(), PollFlags::IN));
        let mut at_most = DOZE;
        for (engine, visits) in &mut engines {
            let Some(_working) = Working::begin() else { return Ok(()) };
            let (rest, fd) = engine.visit(visits)?;
            at_most = at_most.min(rest);
            // SAFETY: a worker's descriptor is open until the worker is destroyed, after this thread has ended.
            fds.extend(
                fd.map(|fd| PollFd::from_borrowed_fd(unsafe { BorrowedFd::borrow_raw(fd) }, PollFlags::IN)),
            );
        }
        if !at_most.is_zero() {
            let _ = rustix::event::poll(&mut fds, at_most.try_into().ok().as_ref());
            if !fds[0].revents().is_empty() {
                alarm.reset();
            }
        }
    }
    Ok(())
}

/// Asks that this thread's timers be exact, and that it may take the core from a thread that computes, which a short
/// time slice means from Linux 6.12 on. Without either it is only slower.
pub fn ask_for_prompt_wakeups() {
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
