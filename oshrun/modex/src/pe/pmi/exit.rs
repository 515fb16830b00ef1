//! What the launcher hears when this process exits.
//!
//! A PE that has finalized says so. One that quits early ends the job, since its peers would wait for it
//! for ever and not every launcher takes a silent exit for a failure.

use std::io::Write;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use hooks::Exit;

use super::Store;
use crate::pe::status::{self, Phase};

static CONNECTION: OnceLock<&dyn Store> = OnceLock::new();

/// Whether the launcher has had its last word. Accesses are relaxed: the flag only picks one caller.
static IS_CLOSED: AtomicBool = AtomicBool::new(false);

pub fn register(store: &'static dyn Store) {
    if CONNECTION.set(store).is_ok() {
        hooks::at_exit(Exit::Disconnect, disconnect);
        hooks::at_exit(Exit::EndJob, end_job);
    }
}

/// Ends the job, once however many threads ask.
pub fn abort(store: &dyn Store, status: i32, message: Option<&str>) {
    if IS_CLOSED.swap(true, Ordering::Relaxed) {
        return;
    }
    if let Some(message) = message {
        // One write, so that the lines of several PEs do not mix.
        let _ = std::io::stderr().write_all(format!("{}\n", message.trim_end()).as_bytes());
    }
    if !store.abort(status) && message.is_some() {
        // MPI has told the launcher that this process is done, so no exit would make it end the PEs that wait for us.
        // SAFETY: `raise` takes no pointers.
        unsafe { libc::raise(libc::SIGKILL) };
    }
}

/// Finalizes the connection, if the PE has finalized.
fn disconnect(_status: i32) {
    if let Some(store) = CONNECTION.get()
        && status::phase() == Phase::Finalized
        && !IS_CLOSED.swap(true, Ordering::Relaxed)
    {
        store.finalize();
    }
}

fn end_job(status: i32) {
    disconnect(status);
    let Some(&store) = CONNECTION.get().filter(|_| !IS_CLOSED.load(Ordering::Relaxed)) else { return };
    // `exit` does the same next, but the launcher may kill us first.
    crate::pe::flush_streams();
    let (rank, host) = (store.rank(), super::neighbours::host_name());
    let is_harmless = status == 0 && status::phase() == Phase::Running;
    let hint = if is_harmless { " (SHMEM_STRICT=0 lets this pass)" } else { "" };
    let message = format!(
        "shmem: PE {rank} on {host}: exited with status {status} without calling shmem_finalize{hint}"
    );
    abort(store, status.max(1), Some(&message));
}
