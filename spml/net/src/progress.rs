//! The thread that serves peers and sends forgotten batches while the program computes.
//!
//! It shares the core of a bound PE, so it never spins. While the program polls a lane, the thread leaves
//! that lane's traffic alone and only looks in now and then to see whether the polling has stopped.

use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::lane::Lane;
use crate::network::Shared;
use crate::transport::{Wakeup, signals};
use crate::{Error, Result};

/// How often the thread looks in on a lane that the program is polling. Each look interrupts the program.
const STANDBY: Duration = Duration::from_millis(3);
/// How long a batch may stay open while the program is not polling.
const LINGER: Duration = Duration::from_micros(200);
/// The first sleep after traffic, where more traffic cannot wake the thread. Sleeps double from there.
const SHORTEST_SLEEP: Duration = Duration::from_micros(25);
/// The longest sleep while something is under way, or traffic cannot wake the thread.
const LONGEST_BUSY_SLEEP: Duration = Duration::from_millis(1);
/// The longest sleep of all. Some providers do not signal every step of accepting a connection.
const LONGEST_SLEEP: Duration = Duration::from_millis(50);

/// Wakes those who sleep on its descriptor, until it is silenced.
pub struct Bell(File);

impl Bell {
    pub fn new() -> Result<Bell> {
        // SAFETY: no pointers are involved.
        match unsafe { libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK) } {
            -1 => Err(cannot_start(io::Error::last_os_error())),
            // SAFETY: the descriptor is new, and nobody else's.
            fd => Ok(Bell(unsafe { File::from_raw_fd(fd) })),
        }
    }

    #[cold]
    pub fn ring(&self) {
        // This fails only if the bell is ringing already.
        let _ = (&self.0).write(&1u64.to_ne_bytes());
    }

    pub fn fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }

    pub fn silence(&self) {
        // This fails only if the bell is silent already.
        let _ = (&self.0).read(&mut [0; 8]);
    }
}

fn cannot_start(why: io::Error) -> Error {
    Error(format!("cannot start the network's progress thread: {why}"))
}

/// Sleeps until one of `fds` is readable, and says whether the first one is.
pub fn sleep(fds: impl IntoIterator<Item = RawFd>, at_most: Duration) -> bool {
    let mut fds: Vec<_> =
        fds.into_iter().map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 }).collect();
    let timeout = libc::timespec { tv_sec: at_most.as_secs() as _, tv_nsec: at_most.subsec_nanos().into() };
    // SAFETY: the array has that many entries.
    unsafe { libc::ppoll(fds.as_mut_ptr(), fds.len() as _, &timeout, std::ptr::null()) };
    fds.first().is_some_and(|fd| fd.revents != 0)
}

/// The running thread. Dropping this stops it.
pub struct Thread {
    handle: Option<JoinHandle<()>>,
    stop: Arc<AtomicBool>,
    bell: Arc<Bell>,
}

impl Thread {
    pub fn start(shared: Arc<Shared>) -> Result<Thread> {
        let (stop, bell) = (Arc::new(AtomicBool::new(false)), shared.bell.clone());
        let stopped = stop.clone();
        let _inherited = signals::Blocked::all();
        let handle = thread::Builder::new().name("shmem-progress".into()).spawn(move || {
            if let Err(why) = run(&shared, &stopped) {
                (shared.config.fatal)(&why);
            }
        });
        Ok(Thread { handle: Some(handle.map_err(cannot_start)?), stop, bell })
    }
}

impl Drop for Thread {
    fn drop(&mut self) {
        // Relaxed: the bell's system calls order this before the thread's next look.
        self.stop.store(true, Relaxed);
        self.bell.ring();
        if let Some(handle) = self.handle.take() {
            // A panic has been reported already.
            let _ = handle.join();
        }
    }
}

fn run(shared: &Shared, stop: &AtomicBool) -> Result<()> {
    let mut backoff = Vec::new();
    while !stop.load(Relaxed) {
        let (mut fds, mut at_most) = (vec![shared.bell.fd()], LONGEST_SLEEP);
        {
            let Some(_working) = Working::begin() else { break };
            backoff.resize(shared.lanes().count(), SHORTEST_SLEEP);
            for (lane, backoff) in shared.lanes().zip(&mut backoff) {
                at_most = at_most.min(tend(lane, backoff, &mut fds)?);
            }
        }
        if !at_most.is_zero() && sleep(fds, at_most) {
            shared.bell.silence();
        }
    }
    Ok(())
}

/// Does what `lane` needs, adds its descriptor to `fds` if that is worth watching, and says how long the lane
/// can be left alone.
fn tend(lane: &Lane, backoff: &mut Duration, fds: &mut Vec<RawFd>) -> Result<Duration> {
    if lane.polled.swap(false, Relaxed) {
        match lane.try_lock() {
            // The polling may have stopped since.
            Some(mut engine) => {
                engine.send_all_batches();
                lane.poll_unnoticed(&mut engine)?;
            }
            None => lane.overdue.store(true, Relaxed),
        }
        return Ok(STANDBY);
    }
    if lane.is_wanted() {
        return Ok(SHORTEST_SLEEP);
    }
    let mut engine = lane.lock_unnoticed();
    engine.send_all_batches();
    if lane.poll_unnoticed(&mut engine)? {
        *backoff = SHORTEST_SLEEP;
        return Ok(Duration::ZERO);
    }
    *backoff = (*backoff * 2).min(LONGEST_BUSY_SLEEP);
    let mut rest = match engine.arm() {
        Wakeup::On(fd) => {
            fds.push(fd);
            if engine.is_idle() { LONGEST_SLEEP } else { *backoff }
        }
        Wakeup::Now => *backoff / 2,
        Wakeup::Never => *backoff,
    };
    if lane.used.swap(false, Relaxed) {
        rest = rest.min(LINGER);
    }
    lane.dozing.store(rest > LINGER, Relaxed);
    Ok(rest)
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

/// A destructor rather than an `atexit` handler, so that the program's own handlers can still communicate.
#[used]
#[unsafe(link_section = ".fini_array")]
static STAND_STILL: extern "C" fn() = {
    extern "C" fn stand_still() {
        EXITING.store(true, SeqCst);
        // Bounded, because a forked child inherits the count without the threads.
        let since = Instant::now();
        while WORKING.load(SeqCst) > 0 && since.elapsed() < Duration::from_millis(100) {
            thread::sleep(SHORTEST_SLEEP);
        }
    }
    stand_still
};
