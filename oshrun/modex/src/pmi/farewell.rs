//! What the launcher hears when this process exits.
//!
//! A PE that has finalized says goodbye. One that quits early ends the job, since its peers would wait for it
//! for ever and not every launcher takes a silent exit for a failure.

use std::ffi::{c_int, c_void};
use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Store;
use crate::status::{self, Phase};

/// The connection, and the process that owns it: a forked child inherits the exit handler but not the job.
static CONNECTION: OnceLock<(&dyn Store, u32)> = OnceLock::new();
static ABORTED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    /// Like `atexit`, but the handler learns the status.
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
}

pub fn arrange(store: &'static dyn Store) {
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

extern "C" fn at_exit(status: c_int, _: *mut c_void) {
    let Some(&(store, owner)) = CONNECTION.get() else { return };
    // Relaxed: a thread that aborted is normally this one, and otherwise the job is ending anyway.
    if owner != std::process::id() || ABORTED.load(Ordering::Relaxed) {
        return;
    }
    if status::phase() == Phase::Finalized {
        return store.finalize();
    }
    // SAFETY: a null stream means every stream. The launcher may kill us before `exit` flushes them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let (rank, host, status) = (store.rank(), super::survey::host_name(), status & 0xff);
    let message =
        format!("shmem: PE {rank} on {host}: exited with status {status} without calling shmem_finalize");
    abort(store, status.max(1), Some(&message));
}
