//! The hooks that `exit` runs.
//!
//! Only the exiting thread runs them, so the flags here need no ordering.

use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicI32};

/// The places of the hooks, in the order in which they run.
///
/// The program's own handlers and destructors may still communicate or finalize, so most hooks follow them, in the
/// library's destructor. That comes before the destructors of the libraries that it has loaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// The runtime learns that the process is exiting, before any of the program's handlers. If the exiting thread
    /// has given no hook, the handlers that were registered after this one come first.
    Begin,
    /// The runtime finalizes for `start_pes`, and takes leave of the launcher if the PE has finalized,
    /// before the exit handlers of PMIx and MPI.
    Disconnect,
    /// A tool that has failed turns a status of 0 into 1, by calling `exit` again. This is an exit handler too, so one
    /// that `Finalize` gives runs after the destructors.
    ChangeStatus,
    /// The runtime finalizes a program that has not, and settles how the process ends.
    Finalize,
    /// The progress threads stand still, before the network libraries' destructors free what they use.
    StopProgress,
}

struct Hook {
    run: fn(i32),
    /// A forked child inherits the hooks, but is no PE.
    process: u32,
    done: AtomicBool,
}

static HOOKS: [OnceLock<Hook>; Exit::StopProgress as usize + 1] = [const { OnceLock::new() }; _];
/// Negative until it is known.
static STATUS: AtomicI32 = AtomicI32::new(-1);
static DESTRUCTOR_HAS_RUN: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// Like `atexit`, but the handler learns the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

/// Gets ahead of every other handler: `exit` begins by dropping its thread's variables, and then runs the newest one.
struct FirstHandler;

thread_local! {
    static FIRST_HANDLER: FirstHandler = const { FirstHandler };
}

impl Drop for FirstHandler {
    fn drop(&mut self) {
        register(Exit::Begin);
    }
}

fn register(place: Exit) {
    // SAFETY: the handler is a plain function, and its argument only a number.
    unsafe { on_exit(handler, std::ptr::without_provenance_mut(place as usize)) };
}

/// Has `exit` call `hook` once with its status, from 0 to 255, in this process but not in its forked children.
/// The first hook given for a place keeps it.
pub fn at_exit(place: Exit, hook: fn(i32)) {
    let _ = FIRST_HANDLER.try_with(|_| {});
    let hook = Hook { run: hook, process: std::process::id(), done: AtomicBool::new(false) };
    if HOOKS[place as usize].set(hook).is_ok() {
        register(place);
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
    let early = [Exit::Begin, Exit::Disconnect, Exit::ChangeStatus];
    early.into_iter().take(if place.addr() < early.len() { place.addr() + 1 } else { 1 }).for_each(run);
    // If a shared library's constructor called init, the C library has run the destructors before these handlers.
    if DESTRUCTOR_HAS_RUN.load(Relaxed) {
        run(Exit::Finalize);
    }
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
    }
    destructor
};
