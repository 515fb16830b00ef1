//! The init of old programs, whose exit finalizes.
//!
//! Such programs end with any status, so a nonzero one may be a failure or mean nothing. The PE therefore finalizes
//! if the others soon do too, and otherwise ends the job.

use std::sync::Once;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;
use std::{ptr, thread};

use scoll::Fabric;

use crate::runtime::Runtime;
use crate::slots::Slots;
use crate::{Call, error, setup};

const PATIENCE: Duration = Duration::from_millis(500);
const CALL: Call = Call(c"shmem_finalize");

/// Initializes the library, unless that is done, and has exit finalize it.
pub fn start_pes(call: Call) {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(i32, *mut libc::c_void), argument: *mut libc::c_void) -> i32;
    }
    static AT_EXIT: Once = Once::new();
    if !setup::is_initialized() {
        setup::init(call, false);
        // SAFETY: the handler is a plain function of a library that is never unloaded.
        AT_EXIT.call_once(|| _ = unsafe { on_exit(finalize_at_exit, ptr::null_mut()) });
    }
}

extern "C" fn finalize_at_exit(status: i32, _: *mut libc::c_void) {
    let (_finished, finishing) = mpsc::channel::<()>();
    let status = status & 0xff;
    if let Some(runtime) = Runtime::current().filter(|_| status != 0 && !error::is_detached()) {
        thread::spawn(move || {
            if finishing.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                error::fail_with(status, format_args!("exited with status {status} while other PEs ran on"));
            }
        });
        runtime.await_next_to_leave();
    }
    // SAFETY: the program is over.
    unsafe { setup::finalize(CALL) }
}

impl Runtime {
    /// Nonzero once this PE is on its way to finalize. It guards no data.
    fn leaving(&self) -> &AtomicU64 {
        // SAFETY: the slot is reserved for this, and lives as long as the runtime.
        unsafe { self.slots.at(Slots::LEAVING).cast().as_ref() }
    }

    pub(crate) fn announce_leaving(&self) {
        self.leaving().store(1, Relaxed);
    }

    /// Keeps finalize's barrier from releasing PEs that wait for this one in a barrier of their own.
    fn await_next_to_leave(&self) {
        self.announce_leaving();
        let next = (self.pe() + 1) % self.world.members().size();
        // SAFETY: the word is symmetric.
        while unsafe { self.fabric(CALL).read(self.leaving().as_ptr(), next) } == 0 {
            thread::sleep(Duration::from_millis(1));
        }
    }
}
