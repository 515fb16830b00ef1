//! Atomics on words of 4 and 8 bytes. Floating-point words can only be fetched and swapped.
//!
//! Like those of [`rma`](crate::rma), each tries the short paths and then the general one.

use std::{hint, ptr};

use bytemuck::Pod;
use spml::address_map::Access;
use spml::net::{Channel, Remote};
use spml::{Atomic, AtomicOp, ByteStrides, Completion, Operations};

use super::path::{self, Posted, Target};
use crate::base::Call;
use crate::state::{Action, Ctx, Manner, Runtime};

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

/// Checks that the `word` of `atomic` is aligned, and has `operation` carry that out.
#[inline(always)]
fn generally<R>(
    to: &Target,
    (word, atomic, fetched): (*mut u8, Atomic, *mut u8),
    completion: Completion,
    operation: impl FnOnce(Operations) -> spml::Result<R>,
) -> R {
    to.require_aligned(word, atomic.width());
    to.operate(
        (Action::Atomic(atomic.op), completion),
        (word, fetched, ByteStrides::contiguous(atomic.width())),
        operation,
    )
}

/// An atomic that does not wait. What the word held goes to the pointer by the next quiet, unless that is null.
trait Deferred: Copy {
    fn parts(self) -> (Atomic, *mut u8);
}

impl<A: Deferred> Posted for A {
    const IS_ATOMIC: bool = true;

    #[inline(always)]
    fn extent(self, word: *const u8) -> Option<usize> {
        Some(self.parts().0.width()).filter(|&width| word.addr().is_multiple_of(width))
    }

    #[inline(always)]
    unsafe fn short<const BATCHED: bool>(self, channel: &Channel, at: Remote) -> bool {
        let (atomic, fetched) = self.parts();
        // SAFETY: `extent` has seen that the word is aligned, and `fetched` stays valid until the next quiet.
        unsafe { channel.try_atomic::<BATCHED>(at, atomic, fetched) }
    }

    unsafe fn general(self, to: Target, word: *mut u8) {
        let (atomic, fetched) = self.parts();
        // SAFETY: `fetched` stays valid until the next quiet.
        unsafe { start_generally(&to, word, atomic, fetched) }
    }
}

#[inline(never)]
unsafe fn start_generally(to: &Target, word: *mut u8, atomic: Atomic, fetched: *mut u8) {
    // SAFETY: the word is seen to be aligned first, and the caller vouches for the rest.
    unsafe {
        generally(to, (word, atomic, fetched), Completion::Deferred, |context| {
            context.atomic(word, atomic, fetched, to.pe)
        })
    }
}

/// An operand for the operation whose number is `OP`.
#[derive(Clone, Copy)]
struct Update<T, const OP: u8>(T);

impl<T: Pod, const OP: u8> Deferred for Update<T, OP> {
    #[inline(always)]
    fn parts(self) -> (Atomic, *mut u8) {
        (Amo::new(AtomicOp::ALL[OP as usize], self.0).untyped(), ptr::null_mut())
    }
}

impl Deferred for (Atomic, *mut u8) {
    #[inline(always)]
    fn parts(self) -> (Atomic, *mut u8) {
        self
    }
}

/// Updates the word at `dest`.
#[inline(always)]
pub unsafe fn update<T: Pod>(call: Call, ctx: Ctx, dest: *mut T, amo: Amo<T>, pe: i32) {
    const ADD: u8 = AtomicOp::Add as u8;
    const SET: u8 = AtomicOp::Swap as u8;
    const XOR: u8 = AtomicOp::Xor as u8;
    // SAFETY: the map gives only mapped memory, and nothing is fetched.
    unsafe {
        if let Some(word) = ctx.near(Access::Atomic, dest.cast(), 1, pe) {
            return amo.untyped().update(word);
        }
        hint::cold_path();
        // The operations that programs stream get code of their own.
        match amo.op as u8 {
            ADD => path::post(call, ctx, dest.cast(), Update::<T, ADD>(amo.operand), pe),
            SET => path::post(call, ctx, dest.cast(), Update::<T, SET>(amo.operand), pe),
            XOR => path::post(call, ctx, dest.cast(), Update::<T, XOR>(amo.operand), pe),
            _ => path::post(call, ctx, dest.cast(), (amo.untyped(), ptr::null_mut()), pe),
        }
    }
}

/// Updates the word at `dest`, and returns what it held.
#[inline(always)]
pub unsafe fn fetch<T: Pod>(call: Call, ctx: Ctx, dest: *mut T, amo: Amo<T>, pe: i32) -> T {
    #[cold]
    #[inline(never)]
    unsafe fn miss(dest: *mut u8, atomic: Atomic, pe: i32, ctx: Ctx, call: Call) -> u64 {
        // SAFETY: the map gives only mapped memory, and the general path first sees that the word is aligned.
        let held = unsafe {
            match ctx.near(Access::Atomic, dest, 1, pe) {
                Some(word) => atomic.fetch(word),
                None => {
                    let to = ctx.target(call, pe);
                    generally(&to, (dest, atomic, ptr::null_mut()), Completion::Blocking, |context| {
                        context.fetch(dest, atomic, to.pe)
                    })
                }
            }
        };
        Runtime::of(call).note_read(call, Manner::READ, (dest, pe as u32), held);
        held
    }
    let access = if amo.op == AtomicOp::Fetch { Access::Polled } else { Access::Awaited };
    // SAFETY: the map gives only mapped memory.
    Amo::<T>::typed(unsafe {
        match ctx.near(access, dest.cast(), 1, pe) {
            Some(word) => amo.untyped().fetch(word),
            None => miss(dest.cast(), amo.untyped(), pe, ctx, call),
        }
    })
}

/// Like [`fetch`], with the result in `fetched` by the next quiet.
#[inline(always)]
pub unsafe fn fetch_nbi<T: Pod>(call: Call, ctx: Ctx, fetched: *mut T, dest: *mut T, amo: Amo<T>, pe: i32) {
    // SAFETY: the map gives only mapped memory, and the caller vouches for `fetched`.
    unsafe {
        if let Some(word) = ctx.near(Access::Atomic, dest.cast(), 1, pe) {
            return fetched.write(Amo::<T>::typed(amo.untyped().fetch(word)));
        }
        hint::cold_path();
        path::post(call, ctx, dest.cast(), (amo.untyped(), fetched.cast()), pe)
    }
}
