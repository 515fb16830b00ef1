//! Ordering and completion.

use std::cell::Cell;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

use shmem_runtime::{Call, Ctx};

use crate::pe_number;

/// A stream of operations that is ordered and completed apart from others.
///
/// [`World::context`](crate::World::context) is the default one, and a [`Team`](crate::Team) makes more.
/// Operations go through one by [`Sym::via`](crate::Sym::via).
#[derive(Debug)]
pub struct Context<'t, K = Shared> {
    pub(crate) handle: Ctx,
    _team: PhantomData<(&'t (), K)>,
}

/// Marks a [`Context`] that any threads can use at once.
#[derive(Debug)]
pub struct Shared(());

/// Marks a [`Context`] that can move between threads, or lie behind a mutex, but that one thread uses at a time.
#[derive(Debug)]
pub struct Serialized(PhantomData<Cell<()>>);

/// Marks a [`Context`] that stays on the thread that made it, which on RDMA hardware spares it some contention.
#[derive(Debug)]
pub struct Private(PhantomData<*const ()>);

impl<K> Context<'_, K> {
    pub(crate) fn new(handle: Ctx) -> Self {
        Self { handle, _team: PhantomData }
    }

    /// Has earlier writes to each PE arrive before later ones to the same PE.
    #[inline]
    pub fn fence(&self) {
        self.handle.fence(Call(c"Context::fence"));
    }

    /// Completes all earlier operations.
    #[inline]
    pub fn quiet(&self) {
        self.handle.quiet(Call(c"Context::quiet"));
    }

    /// Completes the earlier operations to `pes`.
    pub fn quiet_pes(&self, pes: &[usize]) {
        self.handle
            .pe_quiet(Call(c"Context::quiet_pes"), &pes.iter().copied().map(pe_number).collect::<Vec<_>>());
    }

    /// Runs `body` in a session that lets small operations wait to be sent together, on any transport.
    pub fn batch<R>(&self, body: impl FnOnce() -> R) -> R {
        const CALL: Call = Call(c"Context::batch");
        self.handle.session_start(CALL, true);
        finally(body, || self.handle.session_stop(CALL))
    }

    /// Completes the context's operations and frees it. A context that is only dropped lasts as long as its team.
    pub fn destroy(self) {
        self.handle.destroy(Call(c"Context::destroy"));
    }
}

/// Runs `body` and then `last`, whether or not the first panics.
pub(crate) fn finally<R>(body: impl FnOnce() -> R, last: impl FnOnce()) -> R {
    let outcome = panic::catch_unwind(AssertUnwindSafe(body));
    last();
    outcome.unwrap_or_else(|panic| panic::resume_unwind(panic))
}
