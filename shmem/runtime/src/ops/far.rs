//! What an operation that does not wait does when its PE is no known neighbour: the short path to another host, and
//! failing that the general path, which also finds any mistake in the arguments.
//!
//! Each step here is a function of its own, which takes its arguments in registers and ends by jumping to the next. So
//! none pays for the registers or the stack that a later one needs.

use std::ffi::{CStr, c_char};

use spml::address_map;
use spml::net::{Channel, Remote, SMALL};

use super::contexts::Target;
use crate::base::Call;
use crate::state::{Ctx, CtxState};

/// An operation, apart from its symmetric address and its PE. With two fields or fewer it is passed in registers.
///
/// Its local memory must be valid until it completes, which is the safety condition of all that follows.
pub trait Operation: Copy {
    const IS_ATOMIC: bool = false;

    /// How many bytes at `address` it works on, unless only the general path may take it.
    fn extent(self, address: *const u8) -> Option<usize>;

    /// Starts it by a short form of the channel's, and says whether it could.
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, at: Remote) -> bool;

    unsafe fn general(self, to: Target, address: *mut u8);
}

/// A call, in one register.
#[derive(Clone, Copy)]
struct Name(*const c_char);

impl Name {
    fn call(self) -> Call {
        // SAFETY: the pointer came from a call's name.
        Call(unsafe { CStr::from_ptr(self.0) })
    }
}

#[inline(always)]
pub unsafe fn start<O: Operation>(call: Call, ctx: Ctx, address: *mut u8, operation: O, pe: i32) {
    let name = Name(call.0.as_ptr());
    // SAFETY: the contract is the same.
    unsafe {
        match ctx.far(pe) {
            Some((state, pe)) => choose_route(address, operation, pe, state, name),
            None => general(address, operation, pe, ctx, name),
        }
    }
}

#[inline(always)]
unsafe fn choose_route<O: Operation>(
    address: *mut u8,
    operation: O,
    pe: u32,
    state: &'static CtxState,
    name: Name,
) {
    // SAFETY: the contract is the same.
    unsafe {
        match channel(state).is_batched(O::IS_ATOMIC) {
            true => short::<O, true, false>(address, operation, pe, state, name),
            false => short::<O, false, false>(address, operation, pe, state, name),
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
unsafe fn short<O: Operation, const BATCHED: bool, const STATICS: bool>(
    address: *mut u8,
    operation: O,
    pe: u32,
    state: &'static CtxState,
    name: Name,
) {
    // SAFETY: the contract is the same. The channel takes only small lengths.
    unsafe {
        let Some(len) = operation.extent(address) else {
            return declined(address, operation, pe, state, name);
        };
        match address_map::remote::<STATICS>(address, len, pe) {
            Some(at) if operation.short::<BATCHED>(channel(state), at) => {}
            None if !STATICS => short::<O, BATCHED, true>(address, operation, pe, state, name),
            _ => declined(address, operation, pe, state, name),
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn declined<O: Operation>(
    address: *mut u8,
    operation: O,
    pe: u32,
    state: &'static CtxState,
    name: Name,
) {
    // SAFETY: the contract is the same.
    unsafe {
        let is_short =
            operation.extent(address).is_some_and(|len| len <= SMALL && address_map::covers(address, len));
        if is_short && channel(state).make_ready(pe, O::IS_ATOMIC) {
            return choose_route(address, operation, pe, state, name);
        }
        operation.general(state.target(name.call(), pe), address)
    }
}

#[cold]
#[inline(never)]
unsafe fn general<O: Operation>(address: *mut u8, operation: O, pe: i32, ctx: Ctx, name: Name) {
    // SAFETY: the contract is the same.
    unsafe { operation.general(ctx.target(name.call(), pe), address) }
}
