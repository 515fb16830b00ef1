//! Atomics on words of 4 and 8 bytes. Floating-point words can only be fetched and swapped.
//!
//! Like those of [`rma`](crate::rma), each tries the short path and then the general one.

use bytemuck::Pod;
use spml::window::Access;
use spml::{Atomic, AtomicOp, direct};

use super::contexts::Target;
use crate::base::Call;
use crate::state::Ctx;

/// An operation on a word of type `T`.
#[derive(Clone, Copy, Debug)]
pub struct Amo<T> {
    /// What to do. To set a word is to swap it and not fetch.
    pub op: AtomicOp,
    /// The value to store or combine.
    pub operand: T,
    /// What a compare-and-swap expects.
    pub compare: T,
}

impl<T: Pod> Amo<T> {
    /// Reads the word.
    #[inline(always)]
    pub fn read() -> Self {
        Self::new(AtomicOp::Fetch, T::zeroed())
    }

    /// An operation with one operand.
    #[inline(always)]
    pub fn new(op: AtomicOp, operand: T) -> Self {
        Self { op, operand, compare: T::zeroed() }
    }

    /// Stores `operand` if the word holds `compare`.
    #[inline(always)]
    pub fn compare_swap(compare: T, operand: T) -> Self {
        Self { op: AtomicOp::CompareSwap, operand, compare }
    }

    const WIDE: bool = match size_of::<T>() {
        8 => true,
        4 => false,
        _ => panic!("atomics work on 4 or 8 bytes"),
    };

    #[inline(always)]
    fn untyped(self) -> Atomic {
        let bits = |value: T| {
            if Self::WIDE { bytemuck::cast(value) } else { bytemuck::cast::<T, u32>(value).into() }
        };
        Atomic { op: self.op, wide: Self::WIDE, operand: bits(self.operand), compare: bits(self.compare) }
    }

    #[inline(always)]
    fn typed(bits: u64) -> T {
        if Self::WIDE { bytemuck::cast(bits) } else { bytemuck::cast(bits as u32) }
    }
}

#[inline]
fn target(call: Call, ctx: Ctx, word: *mut u8, atomic: Atomic, pe: i32) -> Target {
    let to = ctx.target(call, pe);
    let width = direct::width(atomic);
    to.require_aligned(word, width);
    to.tell(word, width, width);
    to
}

/// Updates the word at `dest`.
#[inline(always)]
pub unsafe fn update<T: Pod>(call: Call, ctx: Ctx, dest: *mut T, amo: Amo<T>, pe: i32) {
    #[cold]
    #[inline(never)]
    unsafe fn miss(dest: *mut u8, atomic: Atomic, pe: i32, ctx: Ctx, call: Call) {
        let to = target(call, ctx, dest, atomic, pe);
        // SAFETY: the caller's type makes the word aligned.
        call.expect(unsafe { to.context.atomic(&to.runtime.node, dest, atomic, to.pe) })
    }
    // SAFETY: the window gives only mapped memory.
    unsafe {
        match ctx.near(Access::Atomic, dest.cast(), 1, pe) {
            Some(word) => direct::update(word, amo.untyped()),
            None => miss(dest.cast(), amo.untyped(), pe, ctx, call),
        }
    }
}

/// Updates the word at `dest`, and returns what it held.
#[inline(always)]
pub unsafe fn fetch<T: Pod>(call: Call, ctx: Ctx, dest: *mut T, amo: Amo<T>, pe: i32) -> T {
    #[cold]
    #[inline(never)]
    unsafe fn miss(dest: *mut u8, atomic: Atomic, pe: i32, ctx: Ctx, call: Call) -> u64 {
        let to = target(call, ctx, dest, atomic, pe);
        let _waiting = to.runtime.network_stopwatch(call);
        // SAFETY: the caller's type makes the word aligned.
        call.expect(unsafe { to.context.fetch(&to.runtime.node, dest, atomic, to.pe) })
    }
    // SAFETY: the window gives only mapped memory.
    Amo::<T>::typed(unsafe {
        match ctx.near(Access::Atomic, dest.cast(), 1, pe) {
            Some(word) => direct::fetch(word, amo.untyped()),
            None => miss(dest.cast(), amo.untyped(), pe, ctx, call),
        }
    })
}

/// Like [`fetch`], with the result in `fetched` by the next quiet.
#[inline(always)]
pub unsafe fn fetch_nbi<T: Pod>(call: Call, ctx: Ctx, fetched: *mut T, dest: *mut T, amo: Amo<T>, pe: i32) {
    #[cold]
    #[inline(never)]
    unsafe fn miss(fetched: *mut u8, dest: *mut u8, atomic: Atomic, pe: i32, ctx: Ctx, call: Call) {
        let to = target(call, ctx, dest, atomic, pe);
        // SAFETY: the caller vouches for `fetched`.
        call.expect(unsafe { to.context.fetch_deferred(&to.runtime.node, fetched, dest, atomic, to.pe) })
    }
    // SAFETY: the window gives only mapped memory, and the caller vouches for `fetched`.
    unsafe {
        match ctx.near(Access::Atomic, dest.cast(), 1, pe) {
            Some(word) => fetched.write(Amo::<T>::typed(direct::fetch(word, amo.untyped()))),
            None => miss(fetched.cast(), dest.cast(), amo.untyped(), pe, ctx, call),
        }
    }
}
