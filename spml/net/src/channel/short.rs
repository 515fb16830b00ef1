//! The short forms of the operations that do not wait.
//!
//! Each says whether it did the operation. If not, it did nothing, and the caller may try [`Channel::make_ready`] or
//! must call the general form. That is so for any PE number that the general form has not been given before, so the
//! number need not be checked.
//!
//! Each takes its route as a constant, `BATCHED`, so that it is compiled with the code for one route alone.

use std::sync::atomic::Ordering::Relaxed;

use sshmem::Atomic;

use super::Channel;
use crate::engine::{Engine, Outstanding, Route};
use crate::transport::SMALL;
use crate::types::{Completion, Remote};

#[inline(always)]
fn route(is_batched: bool, is_atomic: bool) -> Route {
    match (is_batched, is_atomic) {
        (true, _) => Route::Message,
        (false, false) => Route::Transfer,
        (false, true) => Route::Atomic,
    }
}

#[expect(clippy::missing_safety_doc, reason = "the type's documentation covers them all")]
impl Channel {
    /// What `BATCHED` is to be for an atomic, or for any other operation.
    #[inline(always)]
    pub fn is_batched(&self, is_atomic: bool) -> bool {
        self.batching[usize::from(is_atomic)].load(Relaxed)
    }

    /// Says whether a short form that has just declined is worth another try.
    #[inline]
    pub fn make_ready(&self, pe: u32, is_atomic: bool) -> bool {
        let _whole = hooks::Uncancellable::begin();
        let Some(mut guard) = self.engine.lock.lock_by_bias() else { return false };
        let (engine, context) = self.unlocked(&mut guard);
        let is_ready =
            engine.make_ready(context, pe, route(self.is_batched(is_atomic), is_atomic), |engine| {
                self.engine.poll_while(engine, |engine| !engine.can_afford_full_credit()).is_ok()
            });
        self.leave(guard);
        is_ready
    }

    /// Writes `len` bytes.
    #[inline(always)]
    pub unsafe fn try_put<const BATCHED: bool>(
        &self,
        to: Remote,
        source: *const u8,
        len: usize,
        completion: Completion,
    ) -> bool {
        let route = route(BATCHED, false);
        // SAFETY: the length is small, and the caller vouches for the source.
        (1..=SMALL).contains(&len)
            && self.by_bias(
                #[inline(always)]
                |engine, context| unsafe { engine.try_put((context, route), to, (source, len), completion) },
            )
    }

    /// Starts to read `len` bytes, which are there by the next quiet.
    #[inline(always)]
    pub unsafe fn try_get<const BATCHED: bool>(&self, dest: *mut u8, from: Remote, len: usize) -> bool {
        let route = route(BATCHED, false);
        // SAFETY: the length is small, and the caller vouches for the destination.
        (1..=SMALL).contains(&len)
            && self.by_bias(
                #[inline(always)]
                |engine, context| unsafe { engine.try_get((context, route), from, (dest, len)) },
            )
    }

    /// Like [`atomic`](Self::atomic).
    #[inline(always)]
    pub unsafe fn try_atomic<const BATCHED: bool>(
        &self,
        at: Remote,
        atomic: Atomic,
        result: *mut u8,
    ) -> bool {
        if !BATCHED && !result.is_null() && self.is_own_bitwise(at, atomic) {
            return false;
        }
        let route = route(BATCHED, true);
        // SAFETY: the caller vouches for the result.
        self.by_bias(
            #[inline(always)]
            |engine, context| unsafe { engine.try_atomic((context, route), at, atomic, result) },
        )
    }

    #[inline(always)]
    fn by_bias(&self, start: impl FnOnce(&mut Engine, &Outstanding) -> Option<()>) -> bool {
        let Some(mut guard) = self.engine.lock.lock_by_bias() else { return false };
        let (engine, context) = self.unlocked(&mut guard);
        start(engine, context).is_some()
    }
}
