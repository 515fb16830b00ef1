//! Mistakes that can be passed over without harm, as `SHMEM_STRICT=0` asks.

use std::fmt::Display;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use modex::status::{self, Phase};
use scoll::TeamOps;

use super::runtime::Runtime;
use crate::base::{Call, ending, fatal, launcher};
use crate::memory::Notes;

/// It outlasts the runtime, for calls after finalize. It guards no data.
static LENIENT: AtomicBool = AtomicBool::new(false);

/// A kind of mistake. Each is warned of once on a host.
#[derive(Clone, Copy)]
pub enum Mistake {
    BadFree,
    NotAMember,
    BadDestroy,
    UnheldLock,
    AfterFinalize,
}

/// Says whether mistakes are to be passed over.
pub fn set_lenient(lenient: bool) {
    LENIENT.store(lenient, Relaxed);
}

impl Runtime {
    /// The notes of the first PE that shares memory with this one.
    pub fn notes_of_first_neighbour(&self, call: Call) -> &Notes {
        let own = std::ptr::from_ref(self.slots.notes()).cast();
        // SAFETY: the notes are symmetric.
        unsafe { &*self.team_ops(call).near(own, self.node.neighbours()[0]).cast() }
    }
}

impl Call {
    /// Ends the job for `reason`, unless it is lenient. The caller then goes on as if it had not been called.
    #[cold]
    pub(crate) fn tolerate(self, mistake: Mistake, reason: impl Display) {
        if !LENIENT.load(Relaxed) {
            self.fail(format_args!("{reason} (SHMEM_STRICT=0 lets this pass)"));
        }
        static WARNED_AFTER_FINALIZE: AtomicU64 = AtomicU64::new(0);
        let warned = match Runtime::current() {
            Some(runtime) => &runtime.notes_of_first_neighbour(self).warned,
            // The PEs share no memory any more, so the first speaks for its host.
            None if launcher().is_ok_and(|it| it.identity().neighbours[0] != it.identity().rank) => return,
            None => &WARNED_AFTER_FINALIZE,
        };
        let bit = 1 << mistake as u32;
        if warned.fetch_or(bit, Relaxed) & bit == 0 {
            fatal::print(fatal::line(format_args!("warning: {self}: {reason}")));
        }
    }

    /// The runtime, for a call that only gives something up; none if there is nothing left to do.
    #[inline]
    pub(crate) fn runtime_to_release(self) -> Option<&'static Runtime> {
        if ending::is_detached() {
            return None;
        }
        if Runtime::current().is_none() && status::phase() == Phase::Finalized {
            self.tolerate(Mistake::AfterFinalize, "called after shmem_finalize");
            return None;
        }
        Some(Runtime::of(self))
    }
}
