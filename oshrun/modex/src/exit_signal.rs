//! The signal with which an agent ends a PE, so that what the PE's C streams have buffered is not lost.
//!
//! Flushing in the handler would write a buffer twice whenever the signal interrupts stdio itself. A new thread
//! flushes instead, and so waits for the streams' locks. Starting a thread is not async-signal-safe, but the worst
//! that can come of it is the loss of a process that the agent is about to kill anyway; a thread kept ready would
//! cost every job start-up time, and the program its single-threaded `malloc` and stdio.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{mem, ptr};

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn flockfile(stream: *mut libc::FILE);
}

/// Whether the flushing thread has had a processor yet. It guards no data.
static HAS_STARTED: AtomicBool = AtomicBool::new(false);

/// Takes a real-time signal that the program does not use, and returns its number, or 0 if none is free.
pub(crate) fn install() -> c_int {
    // Programs count up from SIGRTMIN, and valgrind keeps the last ones.
    let mut candidates = (libc::SIGRTMIN()..libc::SIGRTMAX() - 4).rev();
    // SAFETY: zeros are a valid `sigaction`, and the pointers are to a live one or null.
    let taken = candidates.find(|&signal| unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        if libc::sigaction(signal, ptr::null(), &mut action) != 0 || action.sa_sigaction != libc::SIG_DFL {
            return false;
        }
        action.sa_sigaction = on_signal as extern "C" fn(c_int) as usize;
        action.sa_flags = libc::SA_RESTART;
        libc::sigaction(signal, &action, ptr::null_mut()) == 0
    });
    taken.unwrap_or(0)
}

extern "C" fn on_signal(_: c_int) {
    // SAFETY: the arguments are valid; the module's comment covers calling this from a handler.
    unsafe {
        let mut thread = mem::zeroed();
        if libc::pthread_create(&mut thread, ptr::null(), flush_and_exit, ptr::null_mut()) != 0 {
            flush_and_exit(ptr::null_mut());
        }
        // The program must not run on, unless it holds a lock that the flush needs.
        while !HAS_STARTED.load(Relaxed) {
            libc::poll(ptr::null_mut(), 0, 1);
        }
        libc::poll(ptr::null_mut(), 0, 200);
    }
}

extern "C" fn flush_and_exit(_: *mut c_void) -> *mut c_void {
    HAS_STARTED.store(true, Relaxed);
    // SAFETY: `stdout` is the C library's stream, and null means all streams.
    unsafe {
        flockfile(stdout);
        libc::fflush(stdout);
        libc::fflush(ptr::null_mut());
        libc::_exit(1)
    }
}
