//! The hooks that `exit` runs.
//!
//! Only the exiting thread runs them, so the flags here need no ordering.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32, AtomicU32};

/// The places of the hooks, in the order in which they run.
///
/// The first three are exit handlers. Each runs before the handlers that were registered before it, and so while the
/// libraries that its owner has loaded are whole. The others follow the program's own handlers and destructors,
/// any of which may still communicate or finalize.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The runtime finalizes a program that began with `start_pes`, or that forgot to in a lenient job.
    Finalize,
    /// The modex takes leave of the launcher, if the PE has finalized.
    Disconnect,
    /// The profile, if it was lost, turns a status of 0 into a failure, by calling `exit` again.
    ChangeStatus,
    /// The progress threads stand still, before the network libraries' destructors free what they use.
    ///
    /// If a shared library's constructor called init, the C library runs destructors before those exit handlers.
    /// This hook then comes second, since finalizing needs the network whole.
    StopProgress,
    /// The modex ends the job if the PE has still not finalized, and otherwise takes leave.
    EndJob,
}

struct Hook {
    run: fn(i32),
    /// A forked child inherits the hooks, but is no PE.
    process: u32,
    done: AtomicBool,
}

static HOOKS: [OnceLock<Hook>; Exit::EndJob as usize + 1] = [const { OnceLock::new() }; _];
/// Negative until it is known.
static STATUS: AtomicI32 = AtomicI32::new(-1);
static HANDLERS_LEFT: AtomicU32 = AtomicU32::new(0);
static DESTRUCTOR_HAS_RUN: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// Like `atexit`, but the handler learns the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Learns the status in time for destructors that run before our handlers: `exit` begins by dropping its thread's
/// variables, and then runs the newest handler. It learns nothing if a thread that gave no hook calls `exit`.
struct Witness;

thread_local! {
    static WITNESS: Witness = const { Witness };
}

impl Drop for Witness {
    fn drop(&mut self) {
        extern "C" fn note_status(status: c_int, _: *mut c_void) {
            STATUS.store(status & 0xff, Relaxed);
        }
        // SAFETY: the handler is a plain function, which ignores its argument.
        unsafe { on_exit(note_status, std::ptr::null_mut()) };
    }
}

/// Has `exit` call `hook` once with its status, from 0 to 255, in this process but not in its forked children.
/// The first hook given for a place keeps it.
pub fn at_exit(place: Exit, hook: fn(i32)) {
    let _ = WITNESS.try_with(|_| {});
    let hook = Hook { run: hook, process: std::process::id(), done: AtomicBool::new(false) };
    if HOOKS[place as usize].set(hook).is_ok() {
        HANDLERS_LEFT.fetch_add(1, Relaxed);
        // SAFETY: the handler is a plain function, and its argument only a number.
        unsafe { on_exit(handler, std::ptr::without_provenance_mut(place as usize)) };
    }
}

fn run(place: Exit) {
    if let Some(hook) = HOOKS[place as usize].get()
        && hook.process == std::process::id()
        && !hook.done.swap(true, Relaxed)
    {
        (hook.run)(STATUS.load(Relaxed).max(0));
    }
}

extern "C" fn handler(status: c_int, place: *mut c_void) {
    STATUS.store(status & 0xff, Relaxed);
    // Counted first, since a hook may not return.
    HANDLERS_LEFT.fetch_sub(1, Relaxed);
    if place.addr() <= Exit::ChangeStatus as usize {
        [Exit::Finalize, Exit::Disconnect, Exit::ChangeStatus]
            .into_iter()
            .take(place.addr() + 1)
            .for_each(run);
    }
    run_last();
}

/// Destructors with low numbers run last, which matters where the library is linked into the program.
#[used]
#[unsafe(link_section = ".fini_array.00100")]
static DESTRUCTOR: extern "C" fn() = {
    extern "C" fn destructor() {
        if STATUS.load(Relaxed) >= 0 {
            run(Exit::Finalize);
        }
        run(Exit::StopProgress);
        DESTRUCTOR_HAS_RUN.store(true, Relaxed);
        run_last();
    }
    destructor
};

fn run_last() {
    if DESTRUCTOR_HAS_RUN.load(Relaxed) && HANDLERS_LEFT.load(Relaxed) == 0 {
        run(Exit::EndJob);
    }
}
