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
use sshmem::Segment;

use crate::base::Call;
use crate::state::{Action, Ctx, CtxState, Event, Runtime, Transfer};

impl Ctx {
    /// Where the team's `pe` has `len` bytes at `address`, if it is a neighbour that the address map knows.
    #[inline(always)]
    pub(crate) fn near(self, access: Access, address: *const u8, len: usize, pe: i32) -> Option<*mut u8> {
        address_map::find(access, address, len, self.pe_in_job(pe)?)
    }

    /// The context, the job's number for its `pe`, and the offset of `operation` in the heap or else the `STATICS`, if the
    /// job has a network and they are quickly known.
    #[inline(always)]
    fn far<const STATICS: bool>(
        self,
        address: *const u8,
        operation: impl Posted,
        pe: i32,
    ) -> Option<(&'static CtxState, u32, usize)> {
        let (pe, offset) =
            (self.pe_in_job(pe)?, address_map::far_offset::<STATICS>(address, operation.extent(address)?)?);
        let state = match self {
            // SAFETY: the map has just been seen to be open.
            Self::DEFAULT => unsafe { Runtime::default_context() },
            _ => self.entry().get()?,
        };
        Some((state, pe, offset))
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
        match ctx.far::<false>(address, operation, pe) {
            Some((state, pe, offset)) => choose_route::<P, false>(state, operation, pe, offset, call),
            None => outside_heap(address, operation, pe, ctx, call),
        }
    }
}

#[inline(never)]
unsafe fn outside_heap<P: Posted>(address: *mut u8, operation: P, pe: i32, ctx: Ctx, call: ThinCall) {
    // SAFETY: as in `post`.
    unsafe {
        match ctx.far::<true>(address, operation, pe) {
            Some((state, pe, offset)) => choose_route::<P, true>(state, operation, pe, offset, call),
            None => general(address, operation, pe, ctx, call),
        }
    }
}

/// From here on the arguments are those that [`Ctx::far`] gave, in much the order in which a worker takes them.
#[inline(always)]
unsafe fn choose_route<P: Posted, const STATICS: bool>(
    state: &'static CtxState,
    operation: P,
    pe: u32,
    offset: usize,
    call: ThinCall,
) {
    // SAFETY: the local memory is the caller's concern.
    unsafe {
        match channel(state).is_batched(P::IS_ATOMIC) {
            true => short::<P, true, STATICS>(state, operation, pe.into(), offset, call),
            false => short::<P, false, STATICS>(state, operation, pe.into(), offset, call),
        }
    }
}

#[inline(always)]
fn channel(state: &CtxState) -> &Channel {
    // SAFETY: in a job with a network, every context has a channel.
    unsafe { state.context.channel().unwrap_unchecked() }
}

#[inline(never)]
unsafe fn short<P: Posted, const BATCHED: bool, const STATICS: bool>(
    state: &'static CtxState,
    operation: P,
    pe: u64,
    offset: usize,
    call: ThinCall,
) {
    // SAFETY: it was widened only so that it is ready to be an index.
    let pe = unsafe { u32::try_from(pe).unwrap_unchecked() };
    let segment = if STATICS { Segment::Statics } else { Segment::Heap };
    // SAFETY: the map has found room for any small operation at the offset, and the channel declines longer ones.
    unsafe {
        if !operation.short::<BATCHED>(channel(state), Remote { pe, segment: segment as u8, offset }) {
            declined::<P, STATICS>(state, operation, pe, offset, call)
        }
    }
}

/// Tries the short path again if the channel can be made ready for it, and otherwise takes the general one.
#[cold]
#[inline(never)]
unsafe fn declined<P: Posted, const STATICS: bool>(
    state: &'static CtxState,
    operation: P,
    pe: u32,
    offset: usize,
    call: ThinCall,
) {
    let address = address_map::address_of::<STATICS>(offset);
    // SAFETY: the short form did nothing, so the operation is started only once.
    unsafe {
        if operation.extent(address).is_some_and(|len| (1..=SMALL).contains(&len))
            && channel(state).make_ready(pe, P::IS_ATOMIC)
        {
            return choose_route::<P, STATICS>(state, operation, pe, offset, call);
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
