//! Ends the process. Nothing else in the library calls `exit` or `_exit` for a PE, or tells the launcher to end the job.
//!
//! Every ending takes the same steps:
//!
//! 1. One thread *claims* the ending, and so fixes its cause and status. Any other that wants to end the process
//!    stands by. So a failure cannot be overtaken by a successful exit, nor an exit cut short by the failures that
//!    follow as the peers go.
//! 2. It writes out the program's streams.
//! 3. It tells the launcher, if the ending is news.
//! 4. It *detaches* the process, after which calls that only tidy up do nothing.
//! 5. It leaves: after a failure by `_exit`, and otherwise by `exit`, with the program's handlers and destructors.
//!
//! | Cause | Claimed by |
//! |---|---|
//! | a mistake or a failed operation | the thread that meets it, in [`fail`] |
//! | `shmem_global_exit` | its caller, in [`end_job`] |
//! | that call on another PE | a thread that is waiting in the library, in [`exit_if_told`]; failing that, the watcher |
//! | a failure elsewhere | the watcher |
//! | `exit` before finalize | the exiting thread, in [`finish`], once `init/exit.rs` has finalized for it |
//!
//! The *watcher* is a thread that sleeps from init to finalize, unless oshrun gives it an order. It takes no signal, so
//! it works whatever the program blocks or handles.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{mem, thread};

use hooks::{BareThread, Uncancellable};
use modex::status::{self, Order};

use super::{launcher, locked, streams};

/// How long a failing PE leaves the report to the first that failed on its host.
const TURN: Duration = Duration::from_secs(5);

/// How long the watcher leaves a global exit to the program's threads: if one is waiting in the library, and if not.
const FOR_A_WAITER: Duration = Duration::from_secs(2);
const FOR_A_WAIT_TO_BEGIN: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Cause {
    Failure,
    GlobalExit,
    OwnExit,
}

struct Claim {
    cause: Cause,
    status: i32,
    thread: libc::pthread_t,
}

static CLAIM: OnceLock<Claim> = OnceLock::new();

/// The thread that is in `exit`, or 0.
static EXITING: AtomicU64 = AtomicU64::new(0);

/// See [`is_detached`]. It guards no data.
static DETACHED: AtomicBool = AtomicBool::new(false);

/// See [`report_once_a_host`].
static FIRST_ON_HOST: OnceLock<fn() -> bool> = OnceLock::new();

static WATCHER: Mutex<Option<BareThread>> = Mutex::new(None);
/// It guards no data.
static IS_STARTING_WATCHER: AtomicBool = AtomicBool::new(false);

fn this_thread() -> libc::pthread_t {
    // SAFETY: it has no preconditions.
    unsafe { libc::pthread_self() }
}

/// Says whether the ending is this thread's, which it may have been for another cause. If so it cannot be cancelled.
fn claim(cause: Cause, status: i32) -> bool {
    let is_ours =
        CLAIM.get_or_init(|| Claim { cause, status, thread: this_thread() }).thread == this_thread();
    if is_ours {
        mem::forget(Uncancellable::begin());
    }
    is_ours
}

fn cause() -> Option<Cause> {
    CLAIM.get().map(|claim| claim.cause)
}

/// Leaves the ending to the thread that claimed it, unless that is stuck, as it is if it waits for this one.
fn stand_by() -> ! {
    mem::forget(Uncancellable::begin());
    thread::sleep(2 * TURN);
    flush_and_leave(CLAIM.get().map_or(1, |claim| claim.status))
}

fn flush_and_leave(status: i32) -> ! {
    streams::flush();
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Has a failing PE speak only if it `is_first` on its host, since PEs tend to make the same mistake at once.
pub fn report_once_a_host(is_first: fn() -> bool) {
    let _ = FIRST_ON_HOST.set(is_first);
}

/// Returns at once for the first PE to fail on this host. Should that not manage to end the job, the others do later.
fn await_turn() {
    if cause() == Some(Cause::Failure) && FIRST_ON_HOST.get().is_some_and(|is_first| !is_first()) {
        thread::sleep(TURN);
    }
}

/// Ends the job with `status` and one `line`. The program's exit handlers are skipped, since they may call the library.
pub fn fail(status: i32, line: impl FnOnce() -> String) -> ! {
    if !claim(Cause::Failure, status) {
        stand_by();
    }
    streams::flush();
    await_turn();
    match launcher() {
        Ok(launcher) => launcher.abort(status, Some(&line())),
        Err(_) => eprintln!("{}", line()),
    }
    // SAFETY: it has no preconditions.
    unsafe { libc::_exit(status) }
}

/// Waits until a process that is about to die of a signal may say why. The signal does the rest.
pub fn before_crash_report() {
    if !is_detached() {
        if !claim(Cause::Failure, 1) {
            thread::sleep(TURN);
        }
        await_turn();
    }
}

/// Ends the job with `status`, and this process as `exit` does.
pub fn end_job(status: i32) -> ! {
    if !claim(Cause::GlobalExit, status) {
        stand_by();
    }
    streams::flush();
    if let Ok(launcher) = launcher() {
        launcher.abort(status, None);
    }
    exit(status)
}

/// Exits, if another PE has called `shmem_global_exit`. The caller must hold no lock that an exit handler could need.
#[inline]
pub fn exit_if_told() {
    if let Some(Order::Exit(status)) = status::slot().order()
        && !is_another_exiting()
        && claim(Cause::GlobalExit, status.into())
    {
        streams::flush();
        exit(status.into());
    }
}

/// Whether a thread has called `exit`.
pub fn is_exiting() -> bool {
    EXITING.load(SeqCst) != 0
}

fn is_another_exiting() -> bool {
    ![0, this_thread()].contains(&EXITING.load(SeqCst))
}

fn exit(status: i32) -> ! {
    detach();
    if is_another_exiting() {
        stand_by();
    }
    // SAFETY: no other thread is known to be exiting. Called from a handler, glibc's `exit` goes on with the others.
    unsafe { libc::exit(status) }
}

/// Notes that this thread has called `exit`.
pub fn note_exit() {
    EXITING.store(this_thread(), SeqCst);
    yield_to_failure();
}

/// Never returns if another thread has met a failure, so that no finalize or exit succeeds after one.
pub fn yield_to_failure() {
    if CLAIM.get().is_some_and(|claim| claim.cause == Cause::Failure && claim.thread != this_thread()) {
        stand_by();
    }
}

/// Lets an exit with `status` go on, now that no PE needs this one. Calls that other threads still make may fail.
pub fn finish(status: i32) {
    if !claim(Cause::OwnExit, status) {
        stand_by();
    }
    detach();
}

/// Has this PE exit with 1 where it would have exited with 0.
pub fn fail_at_exit() {
    hooks::at_exit(hooks::Exit::ChangeStatus, |status| {
        if status == 0 {
            // SAFETY: called from a handler, glibc's `exit` goes on with the others and the new status.
            unsafe { libc::exit(1) }
        }
    });
}

/// Starts the watcher, if oshrun started this process. Without one, oshrun can only kill it.
pub fn start_watcher() {
    let mut watcher = locked(&WATCHER);
    if watcher.is_none() && status::expect_order() {
        IS_STARTING_WATCHER.store(true, Relaxed);
        *watcher = BareThread::start(watch);
        IS_STARTING_WATCHER.store(false, Relaxed);
    }
}

/// Whether some thread is starting the watcher just now.
pub fn is_starting_watcher() -> bool {
    IS_STARTING_WATCHER.load(Relaxed)
}

/// Ends the watcher, which would keep a process alive whose own threads have all ended.
pub fn stop_watcher() {
    status::expect_no_order();
    locked(&WATCHER).take();
}

fn watch() {
    let status = match status::await_order() {
        None => return,
        Some(Order::Abandon) => flush_and_leave(1),
        Some(Order::Exit(status)) => status.into(),
    };
    let since = Instant::now();
    let time_allowed = || if status::slot().is_waiting() { FOR_A_WAITER } else { FOR_A_WAIT_TO_BEGIN };
    while cause().is_none() && !is_exiting() && since.elapsed() < time_allowed() {
        spml::rouse();
        thread::sleep(Duration::from_millis(1));
    }
    // The program's handlers cannot be run from here, while it is still using what they free.
    if cause() == Some(Cause::Failure) || (!is_exiting() && claim(Cause::GlobalExit, status)) {
        flush_and_leave(status);
    }
}

/// Whether no peer will answer this process: the job is ending, exit has finalized for the program, or it is a PE's
/// forked child. Exit handlers commonly quiet, free and finalize then, and those calls then do nothing.
#[inline]
pub fn is_detached() -> bool {
    DETACHED.load(Relaxed)
}

/// Notes that no peer will answer this process any more.
pub fn detach() {
    DETACHED.store(true, Relaxed);
}

/// Ends a detached process that wants a result from its peers. The job is left alone. It is no mistake to `complain`
/// of if the job was ended around the caller.
pub fn give_up(complain: impl FnOnce()) -> ! {
    if !claim(Cause::OwnExit, 1) {
        stand_by();
    }
    if let Some(Claim { cause: Cause::GlobalExit, status, .. }) = CLAIM.get() {
        exit(*status);
    }
    complain();
    flush_and_leave(1)
}
