//! Contexts, sessions, fence and quiet.

use std::sync::atomic::Ordering::{AcqRel, Relaxed, SeqCst};
use std::sync::atomic::{AtomicUsize, fence};

use spml::address_map::{self, Access};
use spml::{ByteStrides, Completion, Operations};

use crate::base::{Call, locked};
use crate::state::{Action, Ctx, CtxState, Event, Manner, Mistake, Runtime, Team, Transfer};

impl CtxState {
    /// Where an operation goes that has left the short path, for a `pe` that [`Ctx::far`] gave.
    #[inline]
    pub(crate) fn target(&'static self, call: Call, pe: u32) -> Target {
        let runtime = Runtime::of(call);
        Target { runtime, state: self, pe: runtime.default.translate(call, pe as i32), call }
    }

    /// The job's number for the team's `pe`.
    #[inline(always)]
    fn translate(&self, call: Call, pe: i32) -> u32 {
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

/// Where an operation goes, on the general path.
pub(crate) struct Target {
    pub runtime: &'static Runtime,
    state: &'static CtxState,
    /// The PE, by the job's numbering.
    pub pe: u32,
    call: Call,
}

impl Target {
    /// Does one of the context's operations, and ends the job if it fails.
    #[inline]
    pub fn operate<T>(&self, operation: impl FnOnce(Operations) -> spml::Result<T>) -> T {
        self.runtime.operate(self.call, &self.state.context, operation)
    }

    /// What the tools are told of an `action` on blocks of `shape`, at a symmetric address and a local one.
    #[inline]
    pub fn transfer(
        &self,
        action: Action,
        (remote, local): (*const u8, *const u8),
        shape: ByteStrides,
        completion: Completion,
    ) -> Transfer<'static> {
        Transfer { action, context: self.state, pe: self.pe, remote, local, shape, completion }
    }

    /// Tells the tools, if there are any, of an `event`.
    #[inline(always)]
    pub fn tell(&self, event: impl FnOnce() -> Event<'static>) {
        if !self.runtime.tools.is_empty() {
            let event = event();
            self.runtime.tools.iter().for_each(|tool| tool.hear(self.call, &event));
        }
    }

    /// Where this process has the `len` bytes at `address`, if loads and stores are known to be all that it takes.
    /// They are fetched while the tools are at work.
    #[inline(always)]
    pub fn mapped(&self, address: *const u8, len: usize, writes: bool) -> Option<*mut u8> {
        self.runtime.node.mapped(address, len, self.pe).inspect(|&place| sshmem::prefetch(place, writes))
    }

    /// Notes a read that may be a poll. One from another host has waited for its answer, and needs no more.
    #[inline]
    pub fn note_read(&self, address: *const u8, value: u64) {
        if self.runtime.node.is_neighbour(self.pe) {
            self.runtime.note_read(self.call, Manner::READ, (address, self.pe), value);
        }
    }

    /// Ends the job unless the word of an atomic or a signal is aligned.
    #[inline]
    pub fn require_aligned(&self, word: *const u8, width: usize) {
        if word as usize & (width - 1) != 0 {
            let pe = self.pe;
            self.call.fail(format_args!(
                "the address {word:p} on PE {pe} is misaligned: an atomic needs a multiple of {width}"
            ));
        }
    }
}

impl Ctx {
    /// The job's number for the team's `pe`, if that is quickly known. For the default context it is not checked.
    #[inline(always)]
    fn pe_in_job(self, pe: i32) -> Option<u32> {
        match self {
            Self::DEFAULT => Some(pe as u32),
            Self::INVALID => None,
            _ => self.entry().summary().at(pe as u32),
        }
    }

    /// The short path to a neighbour: where the team's `pe` has `len` bytes at `address`, if that is quickly known.
    #[inline(always)]
    pub(crate) fn near(self, access: Access, address: *const u8, len: usize, pe: i32) -> Option<*mut u8> {
        address_map::find(access, address, len, self.pe_in_job(pe)?)
    }

    /// The short path to another host: the context, if it has a channel, and the job's number for its `pe`, if that is
    /// quickly known. For the default context the number is not checked.
    #[inline(always)]
    pub(crate) fn far(self, pe: i32) -> Option<(&'static CtxState, u32)> {
        match self {
            Self::DEFAULT => Some((Runtime::default_context_with_channel()?, pe as u32)),
            _ => {
                let (pe, state) = (self.pe_in_job(pe)?, self.entry().get()?);
                state.context.channel().map(|_| (state, pe))
            }
        }
    }

    /// The general path, which checks everything.
    #[inline(always)]
    pub(crate) fn target(self, call: Call, pe: i32) -> Target {
        let runtime = Runtime::of(call);
        let state =
            self.state(runtime, call).unwrap_or_else(|| call.fail("the context is SHMEM_CTX_INVALID"));
        Target { runtime, state, pe: state.translate(call, pe), call }
    }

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

    /// Runs `operation` on the context, unless it is the invalid one, and tells the tools of any `event`.
    #[cold]
    #[inline(never)]
    fn apply<'a>(
        self,
        call: Call,
        event: impl FnOnce(&'a CtxState) -> Option<Event<'a>>,
        operation: impl FnOnce(&CtxState, Operations) -> spml::Result<()>,
    ) {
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
