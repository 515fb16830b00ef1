//! Contexts, sessions, fence and quiet.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};

use spml::{Operations, address_map};

use crate::base::{Call, ending, locked};
use crate::state::{Ctx, CtxState, Event, Mistake, Runtime, Team};

impl CtxState {
    /// The job's number for the team's `pe`.
    #[inline(always)]
    pub(super) fn translate(&self, call: Call, pe: i32) -> u32 {
        let size = self.members.size();
        if pe as u32 >= size {
            let whose = if self.team == Team::WORLD { "job" } else { "context's team" };
            call.fail(format_args!(
                "there is no PE {pe} (the {whose} has {size} PE{})",
                if size == 1 { "" } else { "s" }
            ));
        }
        self.members.at(pe as u32)
    }
}

impl Ctx {
    /// Makes a context on `team`. An `exclusive` one is private or serialized.
    pub fn create(call: Call, team: Team, exclusive: bool) -> Option<Self> {
        static MADE: AtomicUsize = AtomicUsize::new(0);
        let runtime = Runtime::of(call);
        let owner = team.state(runtime, call)?;
        let mut state = CtxState::new(&runtime.node, team, owner.members().clone(), exclusive);
        // Relaxed: it is only a count.
        (state.serial, state.in_shared_domain) = (MADE.fetch_add(1, Relaxed) + 1, owner.in_shared_domain);
        let handle = Self(std::ptr::from_ref(runtime.contexts.insert(state)) as usize);
        locked(&owner.contexts).insert(handle.0);
        Some(handle)
    }

    /// Completes the context's operations and destroys it.
    pub fn destroy(self, call: Call) {
        let Some(runtime) = call.runtime_to_release() else { return };
        let state = match self {
            Self::INVALID => return,
            Self::DEFAULT => {
                return call.tolerate(Mistake::BadDestroy, "SHMEM_CTX_DEFAULT cannot be destroyed");
            }
            _ => self.entry().get(),
        };
        let Some(state) = state else {
            return call.tolerate(Mistake::BadDestroy, "the context has been destroyed");
        };
        runtime.tell(call, || Event::Quiet { context: state, pes: None });
        runtime.quiet(call, &state.context);
        if let Some(owner) = state.team.state(runtime, call) {
            locked(&owner.contexts).remove(&self.0);
        }
        runtime.contexts.remove(self.entry());
    }

    /// The context's team; the invalid one for the invalid context.
    pub fn team(self, call: Call) -> Team {
        self.state(Runtime::of(call), call).map_or(Team::INVALID, |state| state.team)
    }

    /// Starts a session. One in which operations may be batched lasts until [`session_stop`](Self::session_stop).
    pub fn session_start(self, call: Call, batch: bool) {
        self.apply(call, |_| None, |_, context| if batch { context.session(true) } else { Ok(()) });
    }

    /// Ends the session, if there is one.
    pub fn session_stop(self, call: Call) {
        self.apply(call, |_| None, |_, context| context.session(false));
    }

    /// Has earlier writes to each PE arrive before later ones to the same PE.
    #[inline(always)]
    pub fn fence(self, call: Call) {
        // Stores to neighbours are all there is to order.
        if self.is_local() {
            fence(AcqRel)
        } else {
            self.apply(call, |context| Some(Event::Fence(context)), |_, context| context.fence())
        }
    }

    /// Completes all earlier operations.
    #[inline(always)]
    pub fn quiet(self, call: Call) {
        // SeqCst: a completed put is visible before any later load.
        if self.is_local() {
            fence(SeqCst)
        } else {
            self.apply(
                call,
                |context| Some(Event::Quiet { context, pes: None }),
                |_, context| context.quiet(None),
            )
        }
    }

    /// Completes the earlier operations to `pes`.
    pub fn pe_quiet(self, call: Call, pes: &[i32]) {
        self.apply(
            call,
            |context| Some(Event::Quiet { context, pes: Some(pes) }),
            |state, context| {
                context.quiet(Some(&pes.iter().map(|&pe| state.translate(call, pe)).collect::<Vec<_>>()))
            },
        );
    }

    #[inline(always)]
    fn is_local(self) -> bool {
        address_map::is_local()
            && (matches!(self, Self::DEFAULT | Self::INVALID) || self.entry().get().is_some())
    }

    /// Runs `operation` on the context, unless it is the invalid one or no peer would answer, and tells the tools of any `event`.
    #[cold]
    #[inline(never)]
    fn apply<'a>(
        self,
        call: Call,
        event: impl FnOnce(&'a CtxState) -> Option<Event<'a>>,
        operation: impl FnOnce(&CtxState, Operations) -> spml::Result<()>,
    ) {
        // An exit handler may quiet whether or not the program has finalized.
        if ending::is_detached() || (Runtime::current().is_none() && ending::is_exiting()) {
            return;
        }
        let runtime = Runtime::of(call);
        let state = self.state(runtime, call);
        if !runtime.tools.is_empty() {
            runtime.tell(call, || Event::Called);
            state.and_then(event).into_iter().for_each(|event| runtime.tell(call, || event));
        }
        if let Some(state) = state {
            runtime.operate(call, &state.context, |context| operation(state, context));
        }
    }
}
