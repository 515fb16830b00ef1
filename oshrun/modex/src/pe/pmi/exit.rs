//! What the launcher hears when this process exits.
//!
//! A PE that has finalized says so. One that quits early ends the job, since its peers would wait for it
//! for ever and not every launcher takes a silent exit for a failure.

use std::ffi::{c_int, c_void};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Store;
use crate::pe::status::{self, Phase};

/// The connection, and the process that owns it: a forked child inherits the exit handler but not the job.
static CONNECTION: OnceLock<(&dyn Store, u32)> = OnceLock::new();
static ABORTED: AtomicBool = AtomicBool::new(false);
/// The status of an exit that began before the PE had finalized.
static UNFINISHED: OnceLock<c_int> = OnceLock::new();
/// They run first if a library's constructor called init. Only the exiting thread uses this.
static DESTRUCTORS_HAVE_RUN: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// Like `atexit`, but the handler learns the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub fn register(store: &'static dyn Store) {
    if CONNECTION.set((store, std::process::id())).is_ok() {
        // SAFETY: the handler ignores its argument, and the library is never unloaded.
        unsafe { on_exit(at_exit, std::ptr::null_mut()) };
    }
}

/// Ends the job, once however many threads ask.
pub fn abort(store: &dyn Store, status: i32, message: Option<&str>) {
    // Relaxed: the flag only picks one caller, and guards no data.
    if ABORTED.swap(true, Ordering::Relaxed) {
        return;
    }
    if let Some(message) = message {
        // One write, so that the lines of several PEs do not mix.
        let _ = std::io::stderr().write_all(format!("{}\n", message.trim_end()).as_bytes());
    }
    store.abort(status);
}

/// Finalizes the connection while the launcher's library is still whole, if the PE is ready to.
extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    match connection() {
        Some(store) if status::phase() == Phase::Finalized => store.finalize(),
        Some(_) => {
            let _ = UNFINISHED.set(status & 0xff);
            if DESTRUCTORS_HAVE_RUN.load(Ordering::Relaxed) {
                last_of_all();
            }
        }
        None => {}
    }
}

/// Runs after the program's own exit handlers and destructors, any of which may yet finalize.
#[used]
#[unsafe(link_section = ".fini_array.00100")]
static LAST_OF_ALL: extern "C" fn() = last_of_all;

extern "C" fn last_of_all() {
    DESTRUCTORS_HAVE_RUN.store(true, Ordering::Relaxed);
    let (Some(store), Some(&status)) = (connection(), UNFINISHED.get()) else { return };
    if status::phase() == Phase::Finalized {
        return store.finalize();
    }
    // `exit` does the same next, but the launcher may kill us first.
    crate::pe::flush_streams();
    let (rank, host) = (store.rank(), super::neighbours::host_name());
    let message =
        format!("shmem: PE {rank} on {host}: exited with status {status} without calling shmem_finalize");
    abort(store, status.max(1), Some(&message));
}

/// The connection, if this process still owes it a last word.
fn connection() -> Option<&'static dyn Store> {
    let &(store, owner) = CONNECTION.get()?;
    // Relaxed: a thread that aborted is normally this one, and otherwise the job is ending anyway.
    (owner == std::process::id() && !ABORTED.load(Ordering::Relaxed)).then_some(store)
}
