//! The ways to initialize, and which of them have exit finalize: `start_pes`, and in a lenient job all.
//!
//! Old programs end with any status, so a nonzero one may be a failure or mean nothing. Such a PE therefore finalizes
//! if the others soon do too, and otherwise ends the job.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use super::lifecycle;
use crate::base::{Call, Error, fatal};
use crate::state::{Mistake, Runtime};

/// How long a PE that exits with a nonzero status waits for the others to finalize.
const GRACE_PERIOD: Duration = Duration::from_millis(500);
const CALL: Call = Call(c"shmem_finalize");

/// Whether the program began with `start_pes`, and so is right to leave finalizing to its exit. It guards no data.
static IS_EXPECTED: AtomicBool = AtomicBool::new(false);

/// Initializes the library, or counts one more init. Any thread level is provided; `threaded` only says whether
/// the program asked for several threads in the library at once.
pub fn try_init(call: Call, threaded: bool) -> Result<(), Error> {
    lifecycle::try_init(call, threaded)?;
    if !Runtime::of(call).settings.strict {
        hooks::at_exit(hooks::Exit::Finalize, finalize_at_exit);
    }
    Ok(())
}

/// Like [`try_init`], ending the job if it fails.
pub fn init(call: Call, threaded: bool) {
    try_init(call, threaded).unwrap_or_else(|cause| call.fail(cause));
}

/// Initializes the library, unless that is done, and has exit finalize it.
pub fn start_pes(call: Call) {
    if Runtime::current().is_none() {
        init(call, false);
        IS_EXPECTED.store(true, Relaxed);
        hooks::at_exit(hooks::Exit::Finalize, finalize_at_exit);
    }
}

fn finalize_at_exit(status: i32) {
    let Some(runtime) = Runtime::current().filter(|_| !fatal::is_detached()) else { return };
    let (_finished, finishing) = mpsc::channel::<()>();
    match (IS_EXPECTED.load(Relaxed), status) {
        (true, 0) => {}
        (true, _) => {
            thread::spawn(move || {
                if finishing.recv_timeout(GRACE_PERIOD) == Err(RecvTimeoutError::Timeout) {
                    fatal::fail_with(
                        status,
                        format_args!("exited with status {status} while other PEs ran on"),
                    );
                }
            });
            await_next_to_leave(runtime);
        }
        (false, 0) => {
            Call(c"exit").tolerate(Mistake::NoFinalize, "shmem_finalize has not been called");
            while Runtime::current().is_some() {
                // SAFETY: the program is over.
                unsafe { lifecycle::finalize(CALL) }
            }
            // The program's remaining exit handlers may have meant to tidy up.
            return fatal::detach();
        }
        (false, _) => return,
    }
    // SAFETY: the program is over.
    unsafe { lifecycle::finalize(CALL) }
}

/// Keeps finalize's barrier from releasing PEs that wait for this one in a barrier of their own.
fn await_next_to_leave(runtime: &Runtime) {
    let (leaving, next) =
        (&runtime.slots.notes().leaving, (runtime.pe() + 1) % runtime.world.members().size());
    leaving.store(1, Relaxed);
    // SAFETY: the word is symmetric.
    while unsafe { runtime.team_ops(CALL).read(leaving.as_ptr(), next) } == 0 {
        thread::sleep(Duration::from_millis(1));
    }
}
