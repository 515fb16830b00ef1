//! What every collective begins with, and the world's barrier.

use std::sync::atomic::Ordering::Relaxed;

use modex::status;
use scoll::{Kind, Mismatch};

use crate::base::{Call, fatal};
use crate::state::{Argument, Collective, Effect, Event, Runtime, TeamState};

impl Call {
    /// The result of a step that works only if all members are in this call.
    pub(crate) fn agreed<T>(self, outcome: Result<T, Mismatch>) -> T {
        outcome.unwrap_or_else(|Mismatch| {
            self.fail("collectives differ: another member is in another call (--check says which)")
        })
    }
}

/// Counts `call` as a collective on `team`, and ends the job if this thread may make none.
#[inline]
pub(super) fn admit(call: Call, team: &TeamState) {
    fatal::require_peers(call);
    super::mailboxes::refuse_in_handler(call);
    status::enter(call.0);
    team.entered.store(team.entered.load(Relaxed) + 1, Relaxed);
}

/// Tells the tools when a collective is over.
#[must_use]
pub(crate) struct Entered<'a>(&'a Runtime, Call);

impl Drop for Entered<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.tell(self.1, || Event::Left);
    }
}

impl Runtime {
    /// Notes that this PE has entered a collective on `team`, to which it gives `len` bytes, and whose
    /// `arguments` must be the same on all members.
    #[inline]
    pub(crate) fn enter<const N: usize>(
        &self,
        call: Call,
        team: &TeamState,
        len: usize,
        effect: impl FnOnce() -> Effect,
        arguments: impl FnOnce() -> [(&'static str, Argument); N],
    ) -> Entered<'_> {
        admit(call, team);
        super::requests::finish_all(self, call, team);
        if !self.tools.is_empty() {
            let arguments = &arguments();
            self.tell(call, || Event::Collective(Collective { team, len, effect: effect(), arguments }));
        }
        Entered(self, call)
    }

    /// Quiets the default context, and waits for all PEs to make a call of the same `kind`.
    #[inline]
    pub(crate) fn barrier(&self, call: Call, kind: Kind) {
        self.prepare_barrier(call);
        self.world.sync(self, call, kind);
    }

    /// What a PE does before it waits for all the others.
    #[inline]
    pub(crate) fn prepare_barrier(&self, call: Call) {
        self.complete(call);
        self.heap.huge_pages.before_barrier(self.node.memory().pages());
    }

    /// The quiet before a barrier. Stores to neighbours need none: the barrier itself publishes them.
    #[inline]
    pub(crate) fn complete(&self, call: Call) {
        if self.node.network().is_some() {
            self.quiet(call, &self.default.context);
        }
    }
}
