//! The init of old programs, whose exit finalizes.
//!
//! Such programs end with any status, so a nonzero one may be a failure or mean nothing. The PE therefore finalizes
//! if the others soon do too, and otherwise ends the job.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use scoll::TeamOps;

use super::{build, lifecycle};
use crate::base::{Call, fatal};
use crate::state::Runtime;

/// How long a PE that exits with a nonzero status waits for the others to finalize.
const GRACE_PERIOD: Duration = Duration::from_millis(500);
const CALL: Call = Call(c"shmem_finalize");

/// Initializes the library, unless that is done, and has exit finalize it.
pub fn start_pes(call: Call) {
    if Runtime::current().is_none() {
        lifecycle::init(call, false);
        hooks::at_exit(hooks::Exit::Finalize, finalize_at_exit);
    }
}

fn finalize_at_exit(status: i32) {
    let (_finished, finishing) = mpsc::channel::<()>();
    if let Some(runtime) = Runtime::current().filter(|_| status != 0 && !fatal::is_detached()) {
        thread::spawn(move || {
            if finishing.recv_timeout(GRACE_PERIOD) == Err(RecvTimeoutError::Timeout) {
                fatal::fail_with(status, format_args!("exited with status {status} while other PEs ran on"));
            }
        });
        await_next_to_leave(runtime);
    }
    // SAFETY: the program is over.
    unsafe { lifecycle::finalize(CALL) }
}

/// Keeps finalize's barrier from releasing PEs that wait for this one in a barrier of their own.
fn await_next_to_leave(runtime: &Runtime) {
    let (leaving, next) = (build::leaving(runtime), (runtime.pe() + 1) % runtime.world.members().size());
    leaving.store(1, Relaxed);
    // SAFETY: the word is symmetric.
    while unsafe { runtime.team_ops(CALL).read(leaving.as_ptr(), next) } == 0 {
        thread::sleep(Duration::from_millis(1));
    }
}
