//! The init of old programs, whose exit finalizes.
//!
//! Such programs end with any status, so a nonzero one may be a failure or mean nothing. The PE therefore finalizes
//! if the others soon do too, and otherwise ends the job.

use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{ptr, thread};

use scoll::TeamOps;

use super::{build, lifecycle};
use crate::base::{Call, fatal};
use crate::state::Runtime;

/// How long a PE that exits with a nonzero status waits for the others to finalize.
const GRACE_PERIOD: Duration = Duration::from_millis(500);
const CALL: Call = Call(c"shmem_finalize");

/// Initializes the library, unless that is done, and has exit finalize it.
pub fn start_pes(call: Call) {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(i32, *mut libc::c_void), argument: *mut libc::c_void) -> i32;
    }
    static AT_EXIT: Once = Once::new();
    if Runtime::current().is_none() {
        lifecycle::init(call, false);
        // SAFETY: the handler is a plain function of a library that is never unloaded.
        AT_EXIT.call_once(|| _ = unsafe { on_exit(finalize_at_exit, ptr::null_mut()) });
    }
}

extern "C" fn finalize_at_exit(status: i32, _: *mut libc::c_void) {
    let (_finished, finishing) = mpsc::channel::<()>();
    let status = status & 0xff;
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
