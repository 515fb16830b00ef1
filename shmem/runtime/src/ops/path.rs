//! The three ways that an operation can take, in the order in which it tries them.
//!
//! 1. [`Ctx::near`] gives a pointer into a neighbour's memory, and the caller loads or stores.
//! 2. [`post`] hands a small operation that does not wait to the context's channel, for another host.
//! 3. A [`Target`] does anything, tells the tools of it, and finds any mistake in the arguments.
//!
//! Each step of the second way is a function of its own, which takes its arguments in registers and ends by jumping to
//! the next. So none pays for the registers or the stack that a later one needs.

use std::ffi::{CStr, c_char};

use spml::address_map::{self, Access};
use spml::net::{Channel, Remote, SMALL};
use spml::{ByteStrides, Completion, Operations};

use crate::base::Call;
use crate::state::{Action, Ctx, CtxState, Event, Runtime, Transfer};

impl Ctx {
    /// Where the team's `pe` has `len` bytes at `address`, if it is a neighbour that the address map knows.
    #[inline(always)]
    pub(crate) fn near(self, access: Access, address: *const u8, len: usize, pe: i32) -> Option<*mut u8> {
        address_map::find(access, address, len, self.pe_in_job(pe)?)
    }

    /// The context, if it has a channel, and the job's number for its `pe`, if that is quickly known.
    #[inline(always)]
    fn far(self, pe: i32) -> Option<(&'static CtxState, u32)> {
        match self {
            Self::DEFAULT => Some((Runtime::default_context_with_channel()?, pe as u32)),
            _ => {
                let (pe, state) = (self.pe_in_job(pe)?, self.entry().get()?);
                state.context.channel().map(|_| (state, pe))
            }
        }
    }

    /// The job's number for the team's `pe`, if that is quickly known. For the default context it is not checked.
    #[inline(always)]
    fn pe_in_job(self, pe: i32) -> Option<u32> {
        match self {
            Self::DEFAULT => Some(pe as u32),
            Self::INVALID => None,
            _ => self.entry().summary().at(pe as u32),
        }
    }

    /// Checks the context and the team's `pe`, for the general path.
    #[inline(always)]
    pub(crate) fn target(self, call: Call, pe: i32) -> Target {
        let runtime = Runtime::of(call);
        let state =
            self.state(runtime, call).unwrap_or_else(|| call.fail("the context is SHMEM_CTX_INVALID"));
        Target { runtime, state, pe: state.translate(call, pe), call }
    }
}

/// An operation that does not wait for an answer, apart from its symmetric address and its PE. With two fields or fewer
/// it is passed in registers.
///
/// Its local memory must be valid until it completes, which is the safety condition of all that takes one.
pub trait Posted: Copy {
    const IS_ATOMIC: bool = false;

    /// How many bytes at `address` it works on, unless only the general path may take it.
    fn extent(self, address: *const u8) -> Option<usize>;

    /// Starts it by a short form of the channel's, and says whether it could.
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, at: Remote) -> bool;

    unsafe fn general(self, to: Target, address: *mut u8);
}

/// A call, in one register.
#[derive(Clone, Copy)]
struct ThinCall(*const c_char);

impl ThinCall {
    fn call(self) -> Call {
        // SAFETY: the pointer came from a call's name.
        Call(unsafe { CStr::from_ptr(self.0) })
    }
}

/// Starts an operation for which [`Ctx::near`] had no pointer.
#[inline(always)]
pub unsafe fn post<P: Posted>(call: Call, ctx: Ctx, address: *mut u8, operation: P, pe: i32) {
    let call = ThinCall(call.0.as_ptr());
    // SAFETY: the caller keeps the local memory valid, and each path checks the address and the PE.
    unsafe {
        match ctx.far(pe) {
            Some((state, pe)) => choose_route(address, operation, pe, state, call),
            None => general(address, operation, pe, ctx, call),
        }
    }
}

#[inline(always)]
unsafe fn choose_route<P: Posted>(
    address: *mut u8,
    operation: P,
    pe: u32,
    state: &'static CtxState,
    call: ThinCall,
) {
    // SAFETY: the state has a channel, and the local memory is the caller's concern.
    unsafe {
        match channel(state).is_batched(P::IS_ATOMIC) {
            true => short::<P, true, false>(address, operation, pe, state, call),
            false => short::<P, false, false>(address, operation, pe, state, call),
        }
    }
}

#[inline(always)]
fn channel(state: &CtxState) -> &Channel {
    // SAFETY: the states here came from `Ctx::far`, which gives only those that have a channel.
    unsafe { state.context.channel().unwrap_unchecked() }
}

/// The short path by one route, to the heap or else to the `STATICS`.
#[inline(never)]
unsafe fn short<P: Posted, const BATCHED: bool, const STATICS: bool>(
    address: *mut u8,
    operation: P,
    pe: u32,
    state: &'static CtxState,
    call: ThinCall,
) {
    // SAFETY: the map has found room for any small operation at the address, and the channel declines longer ones.
    unsafe {
        let Some(len) = operation.extent(address) else {
            return declined(address, operation, pe, state, call);
        };
        match address_map::remote::<STATICS>(address, len, pe) {
            Some(at) if operation.short::<BATCHED>(channel(state), at) => {}
            None if !STATICS => short::<P, BATCHED, true>(address, operation, pe, state, call),
            _ => declined(address, operation, pe, state, call),
        }
    }
}

/// Tries the short path again if the channel can be made ready for it, and otherwise takes the general one.
#[cold]
#[inline(never)]
unsafe fn declined<P: Posted>(
    address: *mut u8,
    operation: P,
    pe: u32,
    state: &'static CtxState,
    call: ThinCall,
) {
    let is_short =
        operation.extent(address).is_some_and(|len| len <= SMALL && address_map::covers(address, len));
    // SAFETY: the short form did nothing, so the operation is started only once.
    unsafe {
        if is_short && channel(state).make_ready(pe, P::IS_ATOMIC) {
            return choose_route(address, operation, pe, state, call);
        }
        // The PE has the job's numbering by now, which is the default context's.
        operation.general(Target { state, ..Ctx::DEFAULT.target(call.call(), pe as i32) }, address)
    }
}

#[cold]
#[inline(never)]
unsafe fn general<P: Posted>(address: *mut u8, operation: P, pe: i32, ctx: Ctx, call: ThinCall) {
    // SAFETY: the target checks the context and the PE, and its operations check the address.
    unsafe { operation.general(ctx.target(call.call(), pe), address) }
}

/// Where an operation goes, on the general path.
pub(crate) struct Target {
    runtime: &'static Runtime,
    state: &'static CtxState,
    /// The PE, by the job's numbering.
    pub pe: u32,
    call: Call,
}

impl Target {
    /// Tells the tools of an `action` on blocks of `shape`, at a symmetric address and a local one, and carries it out
    /// by `operation`. It ends the job if that fails.
    #[inline(always)]
    pub fn operate<T>(
        &self,
        (action, completion): (Action, Completion),
        (remote, local, shape): (*const u8, *const u8, ByteStrides),
        operation: impl FnOnce(Operations) -> spml::Result<T>,
    ) -> T {
        let Self { runtime, state: context, pe, call } = *self;
        let transfer = || Transfer { action, context, pe, remote, local, shape, completion };
        runtime.tell(call, || Event::Transfer(transfer()));
        let result = runtime.operate(call, &context.context, operation);
        if matches!(action, Action::Atomic(_)) && (completion == Completion::Blocking || !local.is_null()) {
            runtime.tell(call, || Event::Fetched(transfer()));
        }
        result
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
