//! What the collective algorithms run on.

use std::ptr;
use std::sync::atomic::Ordering::Acquire;
use std::sync::atomic::{AtomicU32, AtomicU64};

use scoll::AlltoallShape;
use spml::Completion::Blocking;
use spml::{Atomic, AtomicOp, ByteStrides, Context, Operations, address_map};
use sshmem::Caller;

use super::runtime::Runtime;
use super::waiting::Waiting;
use crate::base::Call;

/// The runtime, for the length of one collective.
pub struct SpmlOps<'a> {
    runtime: &'a Runtime,
    call: Call,
}

impl Runtime {
    #[inline]
    pub fn team_ops(&self, call: Call) -> SpmlOps<'_> {
        SpmlOps { runtime: self, call }
    }
}

impl SpmlOps<'_> {
    #[cold]
    #[inline(never)]
    fn near_generally(&self, address: *const u8, pe: u32) -> *mut u8 {
        let pointer = self.runtime.node.pointer(Caller::Library, address, pe);
        self.call.expect(pointer).expect("the PE is a neighbour")
    }

    #[inline]
    fn operate(&self, context: &Context, operation: impl FnOnce(Operations) -> spml::Result<()>) {
        self.runtime.operate(self.call, context, operation);
    }
}

fn add(amount: u64) -> Atomic {
    Atomic { op: AtomicOp::Add, wide: true, operand: amount, compare: 0 }
}

impl scoll::TeamOps for SpmlOps<'_> {
    #[inline(always)]
    fn near(&self, address: *const u8, pe: u32) -> *mut u8 {
        address_map::find_any(address, pe).unwrap_or_else(|| self.near_generally(address, pe))
    }

    #[inline]
    unsafe fn copy(&self, dest: *mut u8, source: *const u8, len: usize) {
        // SAFETY: the contract is the same.
        unsafe { sshmem::copy(dest, source, len) }
    }

    unsafe fn put(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        self.operate(&self.runtime.own, |own| unsafe {
            own.put(dest, source, ByteStrides::contiguous(len), pe, Blocking)
        });
    }

    unsafe fn put_signal(
        &self,
        dest: *mut u8,
        source: *const u8,
        len: usize,
        flag: &AtomicU64,
        amount: u64,
        pe: u32,
    ) {
        let signal = (flag.as_ptr().cast(), add(amount));
        // SAFETY: the contract is the same.
        self.operate(&self.runtime.own, |own| unsafe {
            own.put_signal((dest, source, len), signal, pe, Blocking)
        });
    }

    unsafe fn send_to_each(
        &self,
        parts: impl Iterator<Item = (u32, *mut u8, *const u8)> + Clone,
        shape: AlltoallShape,
        flag: &AtomicU64,
    ) {
        let (batched, AlltoallShape { size, count, dest, source }) = (&self.runtime.batched, shape);
        let shape = match (dest, source) == (size, size) {
            true => ByteStrides::contiguous(size * count),
            false => ByteStrides { block: size, count, local: source as isize, remote: dest as isize },
        };
        for (pe, dest, source) in parts.clone() {
            // SAFETY: the contract is the same.
            self.operate(batched, |batched| unsafe { batched.put(dest, source, shape, pe, Blocking) });
        }
        self.operate(batched, |batched| batched.fence());
        for (pe, ..) in parts {
            // SAFETY: the flag is symmetric and aligned, and nothing is fetched.
            self.operate(batched, |batched| unsafe {
                batched.atomic(flag.as_ptr().cast(), add(1), ptr::null_mut(), pe)
            });
        }
        self.operate(batched, |batched| batched.dispatch());
    }

    unsafe fn get(&self, dest: *mut u8, source: *const u8, len: usize, pe: u32) {
        // SAFETY: the contract is the same.
        self.operate(&self.runtime.own, |own| unsafe {
            own.get(dest, source, ByteStrides::contiguous(len), pe, Blocking)
        });
    }

    fn fence(&self) {
        self.operate(&self.runtime.own, |own| own.fence());
    }

    #[inline]
    fn wait(&self, done: impl FnMut() -> bool) {
        self.runtime.wait(self.call, done);
    }

    #[inline]
    fn sleep_on(&self, word: &AtomicU32, sleepers: &AtomicU32, done: impl Fn(u32) -> bool) {
        let mut waiting = Waiting::new(self.runtime, self.call);
        // Acquire: the word publishes what its writers did before.
        while let Some(seen) = Some(word.load(Acquire)).filter(|&seen| !done(seen)) {
            let stage = waiting.backoff.pause_on(word, seen, sleepers);
            waiting.note(stage, || None);
        }
    }

    #[inline]
    fn wake(&self, word: &AtomicU32, sleepers: &AtomicU32) {
        spml::wake(word, sleepers);
    }
}
