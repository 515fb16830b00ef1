//! Keeps the program's signals its own. Both libraries install handlers as they load and start threads.

use std::ffi::c_int;
use std::{mem, ptr};

use hooks::BlockedSignals;

/// Blocks all signals, and when dropped puts back the actions that they had.
pub struct Preserved {
    actions: Vec<(c_int, libc::sigaction)>,
    _blocked: BlockedSignals,
}

fn action(signal: c_int) -> libc::sigaction {
    // SAFETY: an action is plain data, and this call only reads the signal's.
    unsafe {
        let mut action = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action);
        action
    }
}

impl Preserved {
    pub fn all() -> Preserved {
        Preserved {
            _blocked: BlockedSignals::all(),
            actions: (1..32).map(|signal| (signal, action(signal))).collect(),
        }
    }

    /// Leaves the library those signals that the program has no use for. libfabric's shm provider takes
    /// them to remove its files, and then lets them end the process.
    pub fn those_in_use() -> Preserved {
        let mut preserved = Preserved::all();
        preserved.actions.retain(|(_, action)| action.sa_sigaction != libc::SIG_DFL);
        preserved
    }
}

impl Drop for Preserved {
    fn drop(&mut self) {
        for (signal, before) in &self.actions {
            if action(*signal).sa_sigaction != before.sa_sigaction {
                // SAFETY: the action came from `sigaction`.
                unsafe { libc::sigaction(*signal, before, ptr::null_mut()) };
            }
        }
    }
}
